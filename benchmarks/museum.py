"""The museum: Galinkin's findings, the defences, speed, and ten years' memory.

    python benchmarks/museum.py [study] [defences] [variations] [speed] [decade] [--out DIR]

It uses the heritage corpus under CROWDPROOF_DATA, or else the built-in one, on which the targets
do not apply. Sweeps are kept in DIR, and `study` draws DIR/museum-study.png. The exit status is 1
if a target is missed.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
from timing import verdict

from crowdproof.analysis.statistics import compare_runs, mean_interval
from crowdproof.core.units import DAY
from crowdproof.scenarios import run
from crowdproof.scenarios.studies import sweep

SHARE, RULE = "populations.vandals.share", "components.guide.rule"
DEFENCE = "components.guide.defence"
RULES = ["net_votes", "suppress"]
PEAKS = {"day_1": 1, "day_3": 3, "day_12": 12}


def corpus():
    folder = Path(os.environ.get("CROWDPROOF_DATA", ""), "museum", "heritage").resolve()
    files = {name: str(folder / f"{name}.csv") for name in ("questions", "answers")}
    return {"environment.corpus": files} if folder.is_dir() else {}


def swept(scenario, out, **options):
    result = sweep(scenario, out / scenario, overrides=corpus(), jobs=1, figures=False, **options)
    assert result.failures.empty, result.failures
    return result


def by_day(result, metric="precision"):
    """In percent, with a row for each run and a column for each day."""
    rows = result.results.query("metric == @metric and component == 'guide'")
    rows = rows.assign(day=(rows["time"] / DAY).astype(int))
    return 100 * rows.pivot_table("value", [*result.parameters, "seed"], "day", sort=False)


def over_seeds(table):
    return table.groupby(table.index.names[:-1], sort=False).mean()


def show(title, table):
    print(f"\n{title}\n{table.to_string(float_format='{:.3g}'.format)}\n")


def study(out):
    shares = swept("museum-shares", out, vary={RULE: RULES, SHARE: [n / 10 for n in range(7)]})
    for metric in shares.results.query("component == 'guide'")["metric"].unique():
        means = over_seeds(by_day(shares, metric))
        table = means[14].unstack()
        table.insert(0, "day 0", means[0].groupby(RULE).mean())
        show(f"{metric} on day 14", table)
    means = over_seeds(by_day(shares)).loc["net_votes"]
    show("net_votes by day", means)
    met = verdict("largest rise with the share", means[14].diff().max(), 0, at_most=True)
    met &= verdict("left at 60%", means[14].iloc[-1] / means[0].iloc[-1], 0.5, at_most=True)

    peaks = swept("museum-peaks", out, vary={RULE: RULES})
    for rule in RULES:
        days = by_day(peaks).xs(rule, level=RULE)
        calm, costs = days.loc["no_peak"], {}
        for case, day in PEAKS.items():
            peaked = days.loc[case]
            cost = mean_interval(calm[day] - peaked[day])
            fall, end = (peaked[day - 1] - peaked[day]).mean(), (calm[14] - peaked[14]).mean()
            costs[case] = {"fall": fall, **cost._asdict(), "on day 14": end}
        costs = pd.DataFrame(costs).T
        show(f"{rule}: a peak's fall in one day, and its cost against no peak", costs)
        met &= verdict("largest rise with the day", costs["mean"].diff().max(), 0, at_most=True)
        show(f"{rule}: Kolmogorov-Smirnov", table_3(peaks, rule))
    draw(shares, peaks, out / "museum-study.png")
    return met


def table_3(peaks, rule):
    windows = [("0d", "2d"), ("0d", "11d"), ("12d", "14d"), ("0d", "14d")]
    rows = {}
    for cases in combinations(["no_peak", "day_3", "day_12"], 2):
        curves = [peaks.curve({"case": case, RULE: rule}, "precision") for case in cases]
        rows[cases] = compare_runs(*curves, windows, metric="precision", exact=False)["p_value"]
    return pd.DataFrame(rows).T.set_axis(["-".join(window) for window in windows], axis=1)


def draw(shares, peaks, path):
    import seaborn as sns
    from matplotlib.figure import Figure

    from crowdproof.analysis.figures.drawing import style

    with style():
        figure = Figure(figsize=(9, 6), layout="constrained")
        panels = figure.subplots(2, 2, sharex=True)
        for row, result, title in zip(panels, (shares, peaks), ("Malicious", "Peak"), strict=True):
            for ax, rule in zip(row, RULES, strict=True):
                curves = over_seeds(by_day(result)).xs(rule, level=RULE)
                colours = sns.color_palette(
                    "flare" if result is shares else "colorblind", len(curves)
                )
                for (name, curve), colour in zip(curves.iterrows(), colours, strict=True):
                    label = f"{name:.0%}" if result is shares else name.replace("_", " ")
                    ax.plot(curve, color=colour, label=label)
                ax.set(title=rule, ylabel="Precision (%)", xlabel="Day" if result is peaks else "")
            row[1].set_xticks(range(0, 15, 2))
            row[1].legend(title=title, loc="upper left", bbox_to_anchor=(1, 1))
        figure.savefig(path, dpi=90)


def defences(out):
    means = over_seeds(by_day(swept("museum-defences", out)))
    change = means.sub(means[0], axis=0)
    show(f"day 14, from {means[0].mean():.1f} on day 0", means[14].unstack("case", sort=False))
    mixture = change.xs("visitor_mixture", level=DEFENCE)
    show("mixture, against day 0", mixture)
    attacked, calm = mixture.drop("no_attack"), change.loc["no_attack"][14]
    met = verdict("worst fall", -attacked.min().min(), 1.5, at_most=True)
    met &= verdict("least gain on day 14", attacked[14].min(), 1e-9)
    return met & verdict("cost in peace", calm["none"] - calm["visitor_mixture"], 1, at_most=True)


def variations(out):
    camouflaged = {SHARE: 0.8, "populations.vandals.recognizes": 1, RULE: "suppress"}
    targeted = {SHARE: 0.6, "populations.vandals.strategy": "targeted", RULE: "suppress"}
    cases = {
        "equally likely sets": {SHARE: 0.1, "environment.equally_likely": "sets"},
        "nugget judge": {SHARE: 0.1, "environment.judge": "nugget"},
        "word vectors": {SHARE: 0.1, "components.guide.retriever": "word_vectors"},
        "pollute": {SHARE: 0.6, "populations.vandals.strategy": "pollute"},
        "targeted": targeted,
        "targeted, mixture": targeted | {DEFENCE: "visitor_mixture"},
        "no checks": camouflaged | {DEFENCE: {"kind": "visitor_mixture", "audits": 0}},
        "fallible checks": camouflaged | {DEFENCE: {"kind": "visitor_mixture", "fallibility": 0.1}},
    }
    result = swept("museum-shares", out / "variations", vary={}, cases=cases)
    for metric in ("precision", "precision_targeted"):
        show(metric, over_seeds(by_day(result, metric))[[0, 14]])
    return True


def timed(duration, defence, **options):
    changes = {"duration": duration, "components.defended": None, DEFENCE: defence}
    changes |= {"environment.kiosks": 4, "environment.rhythm": [1], **corpus()}
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        result = run("museum", folder, changes, **options)
        seconds = time.process_time() - start
        answers = result.metrics.query("metric == 'answers'")["value"].iloc[-1]
    print(f"{duration} with defence {defence}: {answers:,.0f} votes in {seconds:.3g} s")
    return seconds


def speed(out):
    seconds = [timed("14d", defence) for defence in ("none", "visitor_mixture")]
    return verdict("seconds, for the slower", max(seconds), 3, at_most=True)


def decade(out):
    met = []
    for defence in ("none", "visitor_mixture"):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # For a peak of its own.
            seconds = fresh.submit(_ten_years, defence).result()
        met.append(verdict("seconds", seconds, 300, at_most=True))
    return all(met)


def _ten_years(defence):
    megabytes = {}

    def note(done):
        megabytes[int(done * 10) + 1] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10

    seconds = timed("10y", defence, progress=note)
    print("peak MB by year:", megabytes)
    return seconds


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, decade, study, defences, variations)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--out", type=Path, default=Path("runs/museum-benchmark"))
    arguments = parser.parse_args()
    results = [parts[name](arguments.out) for name in arguments.parts]
    sys.exit(not all(results))
