"""Charts of who answered in a run, whom its components trusted, and what they got wrong."""

import math

import numpy as np
import pandas as pd

from ..core.errors import suggest
from ..core.units import DAY
from .chart import DOTTED, Axis, Chart, NothingToDrawError, Series
from .detection import Detection, area_under
from .measures import (
    Bins,
    answers_by_group,
    flips,
    known_items,
    last_labels,
    sample_each,
    without_comb,
)
from .palette import INK, MUTED, OUTCOME_COLOURS, series_colours
from .run import Run
from .series import smoothed
from .sources import colours_of, timeline_of
from .targets import has_numbers
from .wording import group_name, number, phrase

_SCORES = 1_000_000
_ITEMS = 500_000
_SHARES = (-0.02, 1.02)


def load(run: Run) -> Chart:
    """The answers of each population."""
    bins = Bins.whole_days(*run.span)
    counts, bins = without_comb(answers_by_group(run, bins), bins)
    if not (colours := colours_of(run, [(group[0], group[1]) for group in counts.columns])):
        raise NothingToDrawError(f"{run.path} has no recorded answers")
    edges, answers = bins.edges.clip(*run.span) / DAY, run.words.plural(run.words.answer)
    series = [
        Series(group_name(*group), edges, counts[group], colour, mark="stack")
        for group, colour in colours.items()
    ]
    height = Axis(f"{phrase(answers)} per {bins.name}")
    return Chart(f"Who gave the {answers}", Axis(), height, series, timeline=timeline_of(run))


def trust(run: Run, component: str | None = None) -> Chart:
    component, words = component or _first_in(run, "scores"), run.words
    view, sampled, agents = run.where(component=component), "", words.plural(words.agent)
    if (rows := run.rows("scores")) > _SCORES:
        known = run.table("agents", ["agent", "population"])
        sample = sample_each(known, ["population"], max(len(known) * _SCORES // rows, 30))
        view = view.where(agent=sample["agent"])
        sampled = f" From {len(sample):,} of {words.counted(len(known), words.agent)}."
    scores = view.table("scores", ["time", "score", "population", "intent"])
    scores = scores.dropna(subset=["score", "intent"]).astype({"population": object})
    if scores.empty:
        raise NothingToDrawError(f"{component} scored no agent in {run.path}")
    if len(fits := scores["time"].unique()) < 3:
        scores = scores[scores["time"] == fits.max()]
    grouped = scores.fillna({"population": ""}).groupby(["population", "intent"], observed=True)
    groups = {(str(population), str(intent)): own for (population, intent), own in grouped}
    title, axis, series = f"Whom {component} trusted", Axis("Trust (0 to 1)", limits=_SHARES), []
    for group, colour in colours_of(run, groups).items():
        own, name = groups[group], group_name(*group)
        if len(fits) < 3:
            counts, edges = np.histogram(own["score"], 25, (0, 1))
            series.append(Series(name, edges.repeat(2)[1:-1], counts.repeat(2) / len(own), colour))
        else:
            by_fit = own.groupby("time")["score"]
            low, mid, high = (by_fit.quantile(at).reindex(fits) for at in (0.25, 0.5, 0.75))
            series.append(
                Series(name, fits / DAY, mid, colour, low=low, high=high, symbol="circle")
            )
    if len(fits) < 3:
        share = Axis(f"Share of those {agents}", percent=True)
        return Chart(title, axis, share, series, f"At its last fit.{sampled}")
    series, step = smoothed(series)
    averaged = f", averaged over each {step}" if step else ""
    note = f"Lines are medians, and bands hold the middle half of the {agents}{averaged}.{sampled}"
    return Chart(title, Axis(), axis, series, note, timeline=timeline_of(run))


def detection(run: Run, scores: Detection, population: str | None = None) -> Chart:
    """Each component's ROC curve for one population, or for each that is not honest."""
    suspects = scores.suspects
    if population is not None and population not in suspects:
        hint = suggest(population, suspects)
        raise NothingToDrawError(f"no careless or malicious '{population}' was scored. {hint}")
    chosen = list(suspects) if population is None else [population]
    if not (found := {name: curves for name in chosen if (curves := scores.curves(name))}):
        raise NothingToDrawError(f"no component scored both honest and other agents in {run.path}")
    colours, first, is_one = (
        series_colours(run.info["components"]),
        next(iter(found)),
        len(found) == 1,
    )
    series = [
        Series(
            f"{component}{'' if is_one else f', {name}'} (AUC {area_under(curve):.2f})",
            curve["false"], curve["true"], colours[component], dash=place,
        )
        for place, (name, curves) in enumerate(found.items())
        for component, curve in curves.items()
    ]  # fmt: skip
    agents = run.words.plural(run.words.agent)
    return Chart(
        f"Detecting {group_name(first, suspects[first]) if is_one else 'each population'}",
        Axis(f"Honest {agents} wrongly caught", limits=_SHARES, percent=True),
        Axis(f"Share of {first if is_one else 'each'} caught", limits=_SHARES, percent=True),
        [*series, Series("chance", [0, 1], [0, 1], MUTED, dash=DOTTED)],
        "Distrusting every score below a threshold, over all fits. Top left is best.",
    )


def items(run: Run, component: str | None = None) -> Chart:
    """The items that end with a wrong class, or each estimate against the truth."""
    component, view, sampled = component or _first_in(run, "estimates"), run, ""
    if (step := math.ceil(run.rows("items") / _ITEMS)) > 1 and not run.words.ranks:
        ids = pd.concat(rows["item"].iloc[::step] for rows in run.chunks("items", ["item"]))
        view, sampled = run.where(item=ids), f" From 1 {run.words.item} in {step:,}."
    if has_numbers(run):
        labels = last_labels(view.where(component=component)).dropna()
        rows = known_items(view, labels["item"]).merge(labels)
    else:
        rows = flips(view, component)
    if rows.empty:
        raise NothingToDrawError(f"{component} labelled no item of known truth in {run.path}")
    return (_estimates if has_numbers(run) else _classes)(run, component, rows, sampled)


def _classes(run: Run, component: str, rows: pd.DataFrame, sampled: str) -> Chart:
    if not rows["malicious"].any():
        raise NothingToDrawError(f"no malicious account answered those items in {run.path}")
    words, targeted, wrong = run.words, rows["targeted_by"].notna(), rows["wrong"]
    # Shares of a few answers fall on a few values, so the dots are spread a little.
    spread = np.random.default_rng(0).uniform(-1, 1, len(rows))
    rows["y"] = rows["malicious"] + spread * min(0.2 / rows["answers"].median(), 0.04)
    rows["x"], across = rows["item"], Axis(phrase(words.plural(words.item)))
    if count := targeted.sum():
        rows["x"] = (~targeted).rank(method="first")
        label = f"Left of the line, the targets: {wrong[targeted].sum():,} of {count:,} are wrong"
        across = Axis(label, rule=count + 0.5)
    share = f"{phrase(words.plural(words.answer))} from malicious {words.plural(words.agent)}"
    return Chart(
        f"{component} ends wrong on {wrong.sum():,} of {words.counted(len(rows), words.item)}",
        across,
        Axis(share, percent=True),
        _dots(rows, wrong, "right", "wrong"),
        f"This does not say who caused an error: crowdproof explain does.{sampled}",
    )


def _estimates(run: Run, component: str, rows: pd.DataFrame, sampled: str) -> Chart:
    rows["x"], rows["y"] = rows["truth"].astype(float), rows["label"].astype(float)
    gap, noun = (rows["y"] - rows["x"]).abs().mean(), "rank" if run.words.ranks else "value"
    if len(points := np.unique(rows["x"])) in range(2, 12):
        rows["x"] += np.random.default_rng(0).uniform(-0.2, 0.2, len(rows)) * np.diff(points).min()
    exact = Series("exactly right", points[[0, -1]], points[[0, -1]], MUTED, dash=DOTTED)
    return Chart(
        f"{component}: the last {noun}s against the truth",
        Axis(f"True {noun}"),
        Axis(f"Estimated {noun}"),
        [*_dots(rows, rows["targeted_by"].notna(), "not targeted", "targeted"), exact],
        f"The mean gap is {number(gap)}.{sampled}",
    )


def _dots(rows: pd.DataFrame, marked: "pd.Series[bool]", usual: str, unusual: str) -> list[Series]:
    groups = (usual, rows[~marked], OUTCOME_COLOURS["right"]), (unusual, rows[marked], INK)
    size = 0.6 if len(rows) > 1000 else 1
    return [
        Series(f"{name} ({len(own):,})", own["x"], own["y"], colour, mark="points", size=size)
        for name, own, colour in groups
        if len(own)
    ]


def _first_in(run: Run, table: str) -> str:
    """The first component with a row in a table."""
    for rows in run.chunks(table, ["component"]):
        return str(rows["component"].iloc[0])
    raise NothingToDrawError(f"{run.path} has no {table}")
