"""The survey's figures: `python benchmarks/survey.py [speed] [bots] [library]`."""

import sys
from pathlib import Path

import pandas as pd
from timing import best_seconds, verdict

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
            print(name, table[["bad_kept", "good_rejected", "bias"]].round(3).to_string(), sep="\n")
    return True


if __name__ == "__main__":
    parts = {"speed": speed, "bots": bots, "library": library_sweeps}
    verdicts = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(verdicts))
