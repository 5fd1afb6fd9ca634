"""Adds seeds to each setting of a sweep until its 95% interval is as narrow as asked."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from ...analysis.counts import with_zero_counts
from ...analysis.run import WORLD
from ...analysis.statistics import summarize_outcomes
from ...analysis.sweep import outcomes
from ...core.errors import InputError, suggest
from ...core.units import parse_number
from ..recording import Progress
from .cells import Cell
from .points import Point, describe
from .study import Study

MOST_SEEDS = 200
"""The limit if the user gives none."""
FIRST_SEEDS = 15
"""With fewer, a spread that is small by chance stops the sweep too often."""
_SEEDS_IF_ALL_AGREE = 60
"""An outcome that one run in 20 has is missed by this many less than 5% of the time."""
_NAMED = 20
_WRITTEN = re.compile(r"(?P<component>[^.]+)\.(?P<metric>.+)=(?P<within>[^=]+)")


@dataclass(frozen=True)
class Precision:
    component: str
    metric: str
    within: float

    @classmethod
    def parse(cls, text: str, points: Sequence[Point]) -> Self:
        if not (match := _WRITTEN.fullmatch(text.strip())):
            raise InputError(
                f"--precision: expected COMPONENT.METRIC=H, as in vote.accuracy=0.01, not {text!r}"
            )
        try:
            within = parse_number(match["within"].strip())
        except InputError as error:
            raise InputError(f"--precision: {error}") from None
        if not within > 0:
            raise InputError(f"--precision: the half-width must be above 0, not {within:g}")
        names = [*{name: 0 for one in points for name in one.scenario.components}, WORLD]
        if (name := match["component"]) not in names:
            raise InputError(f"--precision: there is no component '{name}'. {suggest(name, names)}")
        return cls(name, match["metric"].strip(), within)


def seeds_needed(seeds: int, half_width: float, within: float) -> int:
    """How many seeds to have next, given the interval of those so far. It is `seeds` to stop."""
    if not half_width > within * 1e-9:  # The values agree, or there is only one.
        return max(seeds, _SEEDS_IF_ALL_AGREE)
    if half_width <= within:
        return seeds
    # Each look is a chance to stop on a lucky spread, so it takes few and long steps.
    return math.ceil(seeds * min(max(half_width / within, 1.1), 3) ** 2)


def run_until_precise(
    study: Study,
    points: Sequence[Point],
    seeds: Sequence[int],
    wanted: Sequence[Precision],
    progress: Progress | None,
) -> None:
    """Each point takes the first so many of `seeds`. A note names those that fall short."""
    counts = [min(FIRST_SEEDS, len(seeds))] * len(points)
    stored = [
        max((n for n, seed in enumerate(seeds, 1) if study.has(Cell(point, seed))), default=0)
        for point in points
    ]
    while True:
        cells = [
            Cell(one, seed) for one, n in zip(points, counts, strict=True) for seed in seeds[:n]
        ]
        study.cells.clear()  # The tables list each setting's runs together.
        study.run(cells, progress)
        widths = {one: _half_widths(study, points, one) for one in wanted}
        needed = list(counts)
        for one, known in widths.items():
            for place, width in known.items():
                needed[place] = max(needed[place], seeds_needed(counts[place], width, one.within))
        needed = [min(count, len(seeds)) for count in needed]
        # An earlier sweep's runs join last, so that a sweep that was killed takes the same steps.
        needed = list(map(max, counts, stored)) if needed == counts else needed
        if needed == counts:
            break
        counts = needed
    study.manifest["seeds"] = list(seeds[: max(counts)])
    study.manifest["precision"] = []
    for one, known in widths.items():
        missed = [n for n in range(len(points)) if not known.get(n, math.nan) <= one.within]
        study.manifest["precision"].append(
            vars(one) | {"missed": [points[n].labels for n in missed]}
        )
        named = [_shortfall(points[n], known.get(n, math.nan), counts[n]) for n in missed]
        study.notes.append(_note(one, named, counts))


def _half_widths(study: Study, points: Sequence[Point], wanted: Precision) -> dict[int, float]:
    """For each point that has the metric, by its place, how far its interval reaches."""
    places = {point: place for place, point in enumerate(points)}
    runs = [
        rows[rows["component"] == wanted.component].assign(place=places[cell.point], seed=cell.seed)
        for cell in study.cells.values()
        if (rows := study.metrics(cell)) is not None
    ]
    if not runs:
        return {}
    rows = with_zero_counts(pd.concat(runs, ignore_index=True), ["place", "seed"])
    if wanted.metric not in (names := list(rows["metric"].unique())):
        hint = suggest(wanted.metric, names)
        raise InputError(f"--precision: {wanted.component} has no '{wanted.metric}'. {hint}")
    rows, about = rows[rows["metric"] == wanted.metric], study.manifest
    values = outcomes(rows, ["place", "seed"], about["by"], about["lower_is_better"])
    means = summarize_outcomes(values, ["place", "metric"]).set_index("place")
    widths = means[["low", "high"]].sub(means["mean"], axis=0).abs().max(axis=1)
    return dict(zip(means.index, widths, strict=True))


def _shortfall(point: Point, width: float, seeds: int) -> str:
    interval = "no interval" if math.isnan(width) else f"±{width:.2g}"
    return f"{describe(point.labels) or 'the scenario'} ({interval} after {seeds:,} seeds)"


def _note(wanted: Precision, missed: Sequence[str], counts: Sequence[int]) -> str:
    name, within = f"{wanted.component}.{wanted.metric}", f"±{wanted.within:g}"
    if not missed:
        used = " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
        return f"Every interval of {name} is within {within}, with {used} seeds."
    more = f"; and {len(missed) - _NAMED:,} more" if len(missed) > _NAMED else ""
    return (
        f"{name} did not reach {within} in {len(missed):,} of {len(counts):,} settings: "
        f"{'; '.join(missed[:_NAMED])}{more}. A larger --seeds goes on from here."
    )
