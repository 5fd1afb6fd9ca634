"""The survey's figures: `python benchmarks/survey.py [PART...]`.

`careless`, `short` and `slant` read `survey/` under the folder that CROWDPROOF_DATA names.
"""

import os
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score
from timing import best_seconds, verdict

from crowdproof.inference.screening import screen
from crowdproof.scenarios import Simulation, load_scenario
from crowdproof.scenarios.loader import library

FIGURE = Path(__file__).parent.parent / "docs" / "images" / "survey-bias.png"
POLL = {
    "duration": "14d",
    "environment": {"kind": "survey", "assignments": 300, "reward": 0.8},
    "populations": {
        "panel": {"size": 2000, "fallibility": 0.03},
        "rushers": {"intent": "careless", "share": 0.1},
        "bots": {
            "intent": "malicious",
            "strategy": {"kind": "push", "solver": "ac_easypass"},
            "recognizes": 1,
            "share": 0,
        },
    },
    "timeline": [{"at": "5d", "for": "4d", "population": "bots", "set": {"share": 0.3}}],
    "components": {"screen": {"kind": "attention_checks", "action": "reject"}},
}


def metrics(scenario, changes, seed=1) -> pd.DataFrame:
    model = Simulation(load_scenario(scenario, changes, seed=seed))
    model.run_to(model.duration)
    return model.table("metrics")


def speed() -> bool:
    """Over 100,000 questionnaires under all three screens, written to disk."""
    from tempfile import TemporaryDirectory

    from crowdproof.scenarios import run

    changes = {
        "environment.assignments": 1500,
        "environment.hits_per_day": 5,
        "components.speeders": "speeders",
        "components.careless": "careless",
    }
    metrics(POLL, {"duration": "6d"})  # Trains the solver, or loads it.
    with TemporaryDirectory() as folder:
        runs = []
        job = {"run": lambda: runs.append(run(POLL, folder, changes, force=True))}
        seconds = best_seconds(job, rounds=1)["run"]
        count = runs[0].metrics.query("metric == 'submissions'")["value"].sum()
    print(f"{count:,.0f} questionnaires in {seconds:.1f} s")
    return verdict("seconds for 100,000", seconds * 100_000 / count, 30, at_most=True)


def bots() -> bool:
    """The daily bias of a poll that bots raid, over five seeds."""
    solver = "populations.bots.strategy.solver"
    cases = {
        "ac_easypass": {},
        "ac_easypass, checks with typos": {"environment.checks.harden": ["typos"]},
        "guessing": {solver: "random"},
    }
    bias = pd.concat(
        metrics(POLL, changes, seed).assign(bots=name, seed=seed)
        for name, changes in cases.items()
        for seed in range(1, 6)
    ).query("component == 'screen' and metric == 'bias'")
    peaks = bias.groupby(["bots", "seed"])["value"].max().groupby("bots").mean()
    print(peaks.round(3).to_string())
    draw(bias)
    return verdict("peak bias, solving / guessing", peaks["ac_easypass"] / peaks["guessing"], 2)


def draw(bias: pd.DataFrame) -> None:
    import seaborn as sns
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.axvspan(5.5, 9.5, color="0.93")
    days = bias.assign(day=bias["time"] / 86_400).reset_index()
    sns.lineplot(
        days, x="day", y="value", hue="bots", errorbar=("pi", 100), palette="colorblind", ax=axes
    )
    axes.set(ylabel="bias (scale points)", ylim=(0, None), xticks=range(1, 15))
    sns.move_legend(axes, "upper left", title=None, frameon=False, fontsize="small")
    sns.despine(figure)
    FIGURE.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(FIGURE, dpi=100)


def power() -> bool:
    """The share of significant results among 100 people, beside the t-test's formula."""
    experiment = {
        "duration": "1d",
        "environment": {"kind": "survey", "questionnaire": {"items": 10}, "checks": {"count": 0}},
        "populations": {"panel": {"size": 100, "activity": {"sittings_per_day": 12}}},
        "components": {"study": "compare_arms"},
    }
    gaps = []
    for effect, seeds in ((0, 1000), (0.3, 400), (0.6, 400)):
        arms = {"environment.arms": {"control": {}, "treatment": {"effect": effect}}}
        rows = pd.concat(metrics(experiment, arms, seed) for seed in range(seeds))
        means = rows.query("component == 'study'").groupby("metric")["value"].mean()
        critical, shift = stats.t.isf(0.025, 98), effect * np.sqrt(100 / 4)
        formula = stats.nct.sf(critical, 98, shift) + stats.nct.sf(critical, 98, -shift)
        print(
            f"effect {effect}: estimated {means['effect']:.3f}, significant in "
            f"{means['significant']:.3f} of {seeds} seeds, by the formula {formula:.3f}"
        )
        gaps.append(abs(means["significant"] - formula) / np.sqrt(formula * (1 - formula) / seeds))
    return verdict("largest gap, in standard errors", max(gaps), 3, at_most=True)


def careless() -> bool:
    """Each screen's AUC on real careless respondents, and on simulated ones."""
    folder = Path(os.environ["CROWDPROOF_DATA"], "survey", "instructed")
    real = pd.read_csv(folder / "responses.csv").merge(pd.read_csv(folder / "arms.csv"))
    # Every sixth item belongs to one scale. Only even-odd takes the items in that order.
    by_scale = [f"q{item}" for first in range(1, 7) for item in range(first, 61, 6)]
    found = screen(real, items=["q1..q60"], seconds=["seconds*"])
    scaled = screen(real, items=by_scale, scales=10)
    table = found.table.assign(evenodd=scaled.table["evenodd"])
    table["flags"] += np.where(scaled.table["flags"].str.contains("evenodd"), " evenodd", "")
    arms = {name: real["complied"] & (real["arm"] == name) for name in real["arm"].unique()}
    aucs = {
        f"real, {name}": screens(table, arms[name], arms["diligent"])
        for name in ("careless", "quick_credible")
    }
    for name, result in (("without scales", found), ("with scales", scaled)):
        flagged = (result.table["flags"] != "")[arms["diligent"]].mean()
        print(f"{name}: {result.honest_flagged:.3f} estimated, {flagged:.3f} of the diligent")
    for strategy, items, per_topic in (
        ("inattentive", 60, 10), ("inattentive", 20, 5), ("random", 60, 10), ("speeding", 60, 10),
    ):  # fmt: skip
        seeds = [simulated_screens(strategy, items, per_topic, seed) for seed in (1, 2, 3)]
        aucs[f"{strategy}, {items}"] = pd.concat(seeds, axis=1).mean(axis=1)
    aucs = pd.DataFrame(aucs)
    print(aucs.round(3).to_string())
    gap = aucs.filter(like="inattentive").sub(aucs["real, careless"], axis=0).abs().max(axis=None)
    return verdict("score's AUC", aucs["real, careless"]["score"], 0.67) & verdict(
        "largest gap between simulated and real", gap, 0.05, at_most=True
    )


def short() -> bool:
    """Honest people flagged, and the score's AUC, on short, skewed and yes/no scales."""
    bfi = pd.read_csv(Path(os.environ["CROWDPROOF_DATA"], "survey", "careless", "bfi.csv"))
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(1000, 14)) * rng.lognormal(0, 0.3, (1000, 1))
    views = 0.8 * rng.normal(size=(1000, 1)) + 0.6 * noise + rng.normal(0, 0.2, 14)
    honest = {
        "bfi": bfi,
        "bfi, 10 items": bfi.iloc[:, :10],
        "bfi, yes/no": (bfi > 3).astype(float).where(bfi.notna()),
        "one topic, mostly high": pd.DataFrame(np.digitize(views, [-3, -2.3, -1.6, -0.8, 0, 0.9])),
        "one topic, mostly 0": pd.DataFrame(np.digitize(views, [0.5, 1.3, 1.9])),
        "one topic, yes/no": pd.DataFrame(np.digitize(views, [0.5])),
    }
    rows = {}
    for name, table in honest.items():
        table = table.head(1000).astype(float).rename(columns=str)
        rows[name] = {"flagged": (screen(table, items=["*"]).table["flags"] != "").mean()}
        bad, ends = np.arange(1000) < 200, (table.min(axis=None), table.max(axis=None) + 1)
        for kind, columns in (("random", table.shape[1]), ("straight", 1)):
            table[bad] = rng.integers(*ends, (200, columns)) * np.ones(table.shape[1])
            found = screen(table, items=["*"]).table
            rows[name][f"{kind} flagged"] = (found["flags"][bad] != "").mean()
            for column in ("score", "mahalanobis"):
                rows[name][f"{kind} {column}"] = roc_auc_score(bad, found[column])
    rows = pd.DataFrame(rows).T
    print(rows.round(3).to_string())
    return verdict("most honest people flagged", rows["flagged"].max(), 0.1, at_most=True)


def slant() -> bool:
    """What each screen leaves of the bias from a ring with a quarter of the accounts."""
    push = {"kind": "push", "pace": 1}
    rings = {
        "no ring": {"share": 0},
        "push": {"strategy": push},
        "keyed": {"strategy": push | {"keyed": True}},
        "keyed, by 1": {"strategy": push | {"keyed": True, "by": 1}},
        "people of another opinion": {"strategy": "truthful", "opinion": -1},
    }
    one_day = {
        "duration": "1d",
        "environment": {"kind": "survey", "assignments": 200},
        "populations": {"panel": {"size": 800, "fallibility": 0.03}},
        "components": {"careless": "careless", "pace_and_fit": "pace_and_fit"},
    }
    for name, keys in rings.items():
        changes = {"populations.ring": {"intent": "malicious", "share": 0.25} | keys}
        rows = pd.concat(metrics(one_day, changes, seed) for seed in range(1, 11))
        means = rows.pivot_table("value", "component", "metric")
        print(name, means.filter(["bias", "bad_kept", "good_rejected"]).round(2), sep="\n")

    # The ring hands in what other real people answered: the lowest quarter on one scale.
    bfi = pd.read_csv(Path(os.environ["CROWDPROOF_DATA"], "survey", "careless", "bfi.csv"))
    is_ring, found = np.arange(1200) >= 900, []
    for scale in range(5):
        people = bfi.sample(2100, random_state=scale).reset_index(drop=True)
        items = people.iloc[:, 5 * scale : 5 * scale + 5]
        signs = np.sign(items.corr().iloc[-1])
        scores = ((items - 3.5) * signs).mean(axis=1)
        rows = [*range(900), *scores[900:].nsmallest(300).index]
        table = screen(people.loc[rows], items=["*"]).table
        kept = ((table["flags"] == "") & (table["score"] < 0.97)).to_numpy()
        bias = scores[:900].mean() - scores[rows][kept].mean()
        found.append([kept[~is_ring].mean(), kept[is_ring].mean(), bias])
    print(pd.DataFrame(found, columns=["honest kept", "ring kept", "bias"]).describe().round(2))
    return True


def screens(table: pd.DataFrame, bad: pd.Series, good: pd.Series) -> pd.Series:
    signs = table.assign(pace=-table["pace"], irv=-table["irv"])
    signs["flags"] = table["flags"].str.split().str.len()
    signs = signs.drop(columns=["respondent", "answered"])[bad | good]
    return signs.apply(lambda sign: roc_auc_score(bad[sign.dropna().index], sign.dropna()))


def simulated_screens(strategy: str, items: int, per_topic: int, seed: int) -> pd.Series:
    people = {"size": 800, "fallibility": 0.03, "activity": {"sittings_per_day": 8}}
    questionnaire = {"items": items, "items_per_topic": per_topic}
    scenario = {
        "duration": "1d",
        "environment": {"kind": "survey", "questionnaire": questionnaire, "assignments": 1600},
        "populations": {"good": people, "bad": people | {"strategy": strategy}},
    }
    model = Simulation(load_scenario(scenario, seed=seed))
    model.run_to(model.duration)
    rows = model.table("events").query("event == 'answer' and item < @items")
    answers = rows.pivot(index="agent", columns="item", values="answer").add_prefix("q")
    answers["seconds"] = rows.groupby("agent")["seconds"].sum()
    population = model.table("agents").set_index("agent")["population"][answers.index]
    bad = pd.Series(population.to_numpy() == "bad")
    return screens(screen(answers, scales=per_topic).table, bad, ~bad)


def pace() -> bool:
    """The screen `speeders` beside the detector `speed`."""
    for strategy, kind in product(("random", "speeding", "inattentive"), ("speeders", "speed")):
        changes = {"populations.bad.strategy": strategy, "components.speeders.kind": kind}
        runs = pd.concat(metrics("survey-screens", changes, seed) for seed in (1, 2, 3))
        runs = runs.query("component == 'speeders' and metric in ['bad_kept', 'good_rejected']")
        print(
            strategy, kind, runs.groupby("metric", observed=True)["value"].mean().round(3).to_dict()
        )
    return True


def library_sweeps() -> bool:
    """What `crowdproof sweep` gives for each of the library's surveys."""
    from tempfile import TemporaryDirectory

    from crowdproof.scenarios.studies import sweep

    for name in library():
        if name.startswith("survey-"):
            with TemporaryDirectory() as folder:
                done = sweep(name, folder, jobs=1, figures=False)
                means = done.summary().query("component != 'environment'")
                table = means.pivot_table("mean", [*done.parameters, "component"], "metric")
            shown = table.filter(["bad_kept", "good_rejected", "bias", "effect", "significant"])
            print(name, shown.round(3).to_string(), sep="\n")
    return True


if __name__ == "__main__":
    parts = {"speed": speed, "bots": bots, "power": power, "careless": careless, "short": short}
    parts |= {"slant": slant, "pace": pace, "library": library_sweeps}
    verdicts = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(verdicts))
