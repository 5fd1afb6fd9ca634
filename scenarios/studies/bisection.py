"""The smallest value of a setting at which a metric crosses a threshold.

Each seed is searched by itself: a coarse scan finds where the condition first holds, and whether
it stops holding again, and bisection narrows that step.
"""

import json
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import median_high
from typing import Any, Literal, Self

import numpy as np

from ...analysis.run import WORLD
from ...analysis.statistics import mean_interval
from ...analysis.sweep import WHEN, outcomes
from ...core.errors import InputError, suggest
from ...core.outputs import Folder
from ...core.units import parse_number
from ..loader import Source
from ..recording import Progress
from .axes import Varied, axis_of
from .cells import Cell
from .execution import Execution
from .outcomes import By
from .points import Point, Variations, check_variable
from .store import BREAKPOINT
from .study import Study, open_study

Status = Literal["found", "several", "some_seeds", "none", "already", "failed"]

_SEEDS = 5
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CONDITION = re.compile(
    r"((?P<component>[^.<>]+)\.)?(?P<metric>[^<>]+)(?P<sign>[<>]=?)(?P<number>.+)"
)


@dataclass(frozen=True)
class Breakpoint:
    """The content of `breakpoint.json`. Durations are in seconds, as are dates, from 1970."""

    value: float | None
    """The mean over seeds of the smallest value at which the condition held."""
    low: float | None
    high: float | None
    """With `low`, a 95% interval across seeds, widened by the search's last step."""
    runs: int
    status: Status
    message: str
    parameter: str
    until: str
    seeds: dict[int, float | None]
    """Each seed's own value. A seed with a failed run is left out."""


@dataclass(frozen=True)
class Condition:
    component: str
    metric: str
    sign: str
    threshold: float
    by: str = "last"

    @classmethod
    def parse(cls, text: str, by: By = "last") -> Self:
        """With a function of the user's, `text` may name it without a component."""
        is_function = callable(by) or by not in WHEN
        match = _CONDITION.fullmatch(text.strip())
        if not match or not (match["component"] or is_function):
            raise InputError(
                f'--until: expected COMPONENT.METRIC < X, as in "vote.accuracy < 0.5", not {text!r}'
            )
        try:
            threshold = parse_number(match["number"])
        except InputError as error:
            raise InputError(f"--until: {error}") from None
        component, statistic = match["component"] or WORLD, "last" if is_function else str(by)
        return cls(component, match["metric"].strip(), match["sign"], threshold, statistic)

    def __str__(self) -> str:
        when = "" if self.by == "last" else f" {WHEN[self.by]}"
        return f"{self.component}.{self.metric}{when} {self.sign} {self.threshold:.12g}"


@dataclass
class Bisection:
    """What is known of one seed."""

    holds: dict[float, bool] = field(default_factory=dict)

    @property
    def first(self) -> float | None:
        return min((value for value, holds in self.holds.items() if holds), default=None)

    @property
    def before(self) -> float:
        """The greatest value tried below `first`, or else the least of all."""
        first = math.inf if self.first is None else self.first
        return max((value for value in self.holds if value < first), default=min(self.holds))

    @property
    def recoveries(self) -> list[float]:
        steps = pairwise(sorted(self.holds))
        return [later for earlier, later in steps if self.holds[earlier] and not self.holds[later]]

    def next_value(self, axis: Varied, tolerance: float) -> float | None:
        if self.first is None or self.first - self.before <= tolerance * (axis.high - axis.low):
            return None
        middle = axis.at((self.before + self.first) / 2)
        return None if middle in self.holds else middle


def find_breakpoint(
    scenario: Source,
    out: str | Path,
    vary: Mapping[str, Sequence[float | str]],
    until: str,
    seeds: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    by: By | None = None,
    scan: int = 6,
    tolerance: float = 0.02,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    traces: bool = False,
    force: bool = False,
    progress: Progress | None = None,
) -> Breakpoint:
    """Search `vary`, which is `{path: (low, high)}`, for where `until` first holds.

    It is judged at a run's end, unless `by` is `worst`, `mean` or a function that `until` names.
    `scan` evenly spaced values are tried, then the first step over which the condition comes to
    hold is halved down to `tolerance`, a share of the range. The rest is as in `sweep`.
    """
    if len(vary) != 1 or len(ends := next(iter(vary.values()))) != 2:
        raise InputError("vary takes one path, with a low and a high value")
    if not 2 <= scan <= 1000 or not 1e-9 <= tolerance <= 1:
        raise InputError("--scan must be from 2 to 1,000, and --tolerance from 1e-9 to 1")
    (path,), folder = vary, Path(out)
    execution = Execution(jobs, scheduler, timeout, traces)
    check_variable(path, "--vary", overrides)
    variations = Variations(scenario, overrides)
    counted = {} if seeds is None else {"sweep.seeds": seeds}
    base = variations.scenario(counted, {"sweep.seeds": "--seeds"})
    count = base.sweep.seeds if base.sweep and "seeds" in base.sweep.model_fields_set else _SEEDS
    by = by or (base.sweep.by if base.sweep else "last")
    condition = Condition.parse(until, by)
    if condition.component not in (names := [*base.components, "environment"]):
        hint = suggest(condition.component, names)
        raise InputError(f"--until: there is no component '{condition.component}'. {hint}")
    axis = axis_of(variations, path, ends)

    @cache
    def point(value: float) -> Point:
        setting = axis.setting(value)
        return variations.point({path: setting}, {path: setting}, {path: "--vary"})

    coarse = list(dict.fromkeys(map(axis.at, np.linspace(axis.low, axis.high, scan).tolist())))
    points = [point(value) for value in coarse]
    numbers = range(base.seed, base.seed + count)
    design = {"study": "breakpoint", "range": str(axis)}
    _check_question(folder / BREAKPOINT, condition, force=force)
    with open_study(
        folder, base, design, points, numbers, execution, force=force, by=by, writes=[BREAKPOINT]
    ) as study:
        searches = {seed: Bisection() for seed in numbers}
        wanted = [(value, seed) for value in coarse for seed in numbers]
        halvings = max(0, math.ceil(-math.log2(tolerance * (scan - 1))))
        most = len(wanted) + halvings * count
        while wanted:
            cells = [Cell(point(value), seed) for value, seed in wanted]
            study.run(cells, _part_of(progress, len(study.cells), len(cells), most))
            for (value, seed), holds in zip(wanted, _judge(study, cells, condition), strict=True):
                if holds is None:
                    searches.pop(seed, None)
                elif seed in searches:
                    searches[seed].holds[value] = holds
            wanted = [
                (middle, seed)
                for seed, search in searches.items()
                if (middle := search.next_value(axis, tolerance)) is not None
            ]
        found = conclude(searches, axis, path, str(condition), len(study.cells))
        study.files.write(BREAKPOINT, json.dumps(asdict(found), indent=2) + "\n")
    return found


def conclude(
    searches: Mapping[int, Bisection], axis: Varied, path: str, until: str, runs: int
) -> Breakpoint:
    crossed = [search for search in searches.values() if search.first is not None]
    firsts = [search.first for search in crossed if search.first is not None]
    start, end = axis.text(axis.low), axis.text(axis.high)
    value = low = high = None
    status: Status
    if not searches:
        status, message = "failed", "There is no result: every seed had a run that failed."
    elif not crossed:
        status, message = (
            "none",
            f"No crossing: {until} never held for {path} from {start} to {end}.",
        )
    elif all(search.first == axis.low for search in searches.values()):
        status, message = "already", f"No crossing: {until} already holds at {path} = {start}."
    elif len(crossed) < len(searches):
        # A mean of only those that crossed would be too low. The median can still be known.
        median = median_high(firsts + [math.inf] * (len(searches) - len(crossed)))
        value, low = median if median < math.inf else None, min(one.before for one in crossed)
        status = "some_seeds"
        message = (
            f"{until} came to hold for only {len(crossed)} of {len(searches)} seeds, at {path} "
            f"from {axis.text(min(firsts))} to {axis.text(max(firsts))}. Search beyond {end}."
        )
    else:
        upper, lower = mean_interval(firsts), mean_interval([one.before for one in crossed])
        alone = len(crossed) == 1
        value = float(f"{upper.mean:.12g}")
        low = max(axis.low, lower.mean if alone else lower.low)
        high = min(axis.high, max(value, upper.mean if alone else upper.high))
        status = "found"
        message = (
            f"{until} first holds at {path} = {axis.text(value)} "
            f"({'one seed:' if alone else f'95% interval over {len(crossed)} seeds:'} "
            f"{axis.text(low)} to {axis.text(high)})."
        )
    if recoveries := [one.recoveries[0] for one in crossed if one.recoveries]:
        status = "several" if status == "found" else status
        message += (
            f" There is more than one crossing: for {len(recoveries)} of {len(searches)} seeds it "
            f"stops holding again, from {axis.text(min(recoveries))} at the earliest."
        )
    by_seed = {seed: search.first for seed, search in searches.items()}
    return Breakpoint(value, low, high, runs, status, message, path, until, by_seed)


def _judge(study: Study, cells: Sequence[Cell], condition: Condition) -> list[bool | None]:
    """`None` for a failed run. Where a run lacks the metric, the condition does not hold."""
    verdicts: list[bool | None] = []
    names: set[str] = set()
    for cell in cells:
        metrics = study.metrics(cell)
        if metrics is None:
            verdicts.append(None)
            continue
        own = metrics[metrics["component"] == condition.component]
        own = outcomes(own, ["metric"], condition.by, study.manifest["lower_is_better"])
        last = dict(zip(own["metric"], own["value"], strict=True))
        names |= last.keys()
        compare = _COMPARISONS[condition.sign]
        verdicts.append(bool(compare(last.get(condition.metric, math.nan), condition.threshold)))
    is_scan = len(cells) == len(study.cells)
    if is_scan and condition.metric not in names and any(one is not None for one in verdicts):
        hint = suggest(condition.metric, sorted(names))
        raise InputError(f"--until: {condition.component} has no '{condition.metric}'. {hint}")
    return verdicts


def _check_question(answer: Path, condition: Condition, *, force: bool) -> None:
    if force or not Folder(answer.parent).wrote(answer.name):
        return
    if json.dumps(str(condition)) not in answer.read_text("utf-8"):
        raise InputError(
            f"{answer} is for another condition. Choose another folder, or use --force."
        )


def _part_of(
    progress: Progress | None, done: int, size: int, total: int
) -> Callable[[float], None] | None:
    return progress and (lambda share: progress(min(1, (done + share * size) / total)))
