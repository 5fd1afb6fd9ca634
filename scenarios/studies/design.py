"""The settings that a sweep tries: its cases, crossed with a grid or with a sample."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from ...analysis.sweep import Label
from ...core.errors import InputError
from ..recording import Progress
from ..schema import SweepSettings
from . import sampling
from .axes import Varied, axis_of
from .cells import Cell
from .points import Point, Variations, check_variable, label_of
from .precision import Precision, run_until_precise
from .study import Study

_REHEARSED = 10
_PROBES = 3


class SweepDesign:
    def __init__(
        self, variations: Variations, grid: SweepSettings, seed: int, *, from_flags: bool
    ) -> None:
        self._variations, self._grid = variations, grid
        self._cases = grid.cases or {"": {}}
        written = variations.document.places
        self._places = {
            path: "--vary" if from_flags else written.get(("sweep", "vary", path), "sweep.vary")
            for path in grid.vary
        }
        for path, place in self._places.items():
            check_variable(path, place)
        self.description: dict[str, Any] = {"study": "sweep"}
        """What must be the same for a folder's earlier runs to be of use."""
        self._axes: dict[str, Varied] = {}
        self._settings = self._sample(seed) if grid.sample else self._combinations()
        self.points = [point for case in self._cases for point in self._points_of(case)]

    def run(
        self,
        study: Study,
        seeds: Sequence[int],
        precision: Sequence[Precision],
        progress: Progress | None,
    ) -> None:
        grid = self._grid
        if grid.sample == "sobol":
            study.manifest["sample"] = [list(setting.values()) for setting in self._settings]
            if grid.points and grid.points.bit_count() > 1:
                study.notes.append(
                    f"Sobol' points are evenly spread only at powers of 2, and {grid.points} is "
                    f"none. {1 << grid.points.bit_length()} would give steadier indices."
                )
        if precision:
            run_until_precise(study, self.points, seeds, precision, progress)
        else:
            study.run([Cell(point, seed) for point in self.points for seed in seeds], progress)
        if grid.sample == "lhs" and len(self._axes) > 1:
            for path in self._axes:
                for one, other in self._probes(path, seeds[0]):
                    if study.changes_something(one, other):
                        break

    def _combinations(self) -> list[dict[str, Any]]:
        vary = self._grid.vary
        for path, values in vary.items():
            labels = [label_of(value) for value in values]
            if len({*labels}) < len(labels) or len({*map(str, labels)}) < len(labels):
                raise InputError(f"{self._places[path]}: {path} has the same value twice")
        return [dict(zip(vary, values, strict=True)) for values in product(*vary.values())]

    def _sample(self, seed: int) -> list[dict[str, Any]]:
        grid, first_case = self._grid, next(iter(self._cases.values()))
        for path, ends in grid.vary.items():
            self._axes[path] = axis_of(self._variations, path, ends, first_case)
        self.description |= {"sample": grid.sample} | {p: str(a) for p, a in self._axes.items()}
        return sampling.sample(str(grid.sample), grid.points or 0, self._axes, seed)

    def _points_of(self, case: str) -> Iterator[Point]:
        for path, place in self._places_in(case).items():
            check_variable(path, place)
            if path in self._grid.vary:
                raise InputError(f"{place}: the case '{case}' sets {path}, which is also varied")
        if not self._axes:
            yield from (self._point(case, setting) for setting in self._settings)
            return
        # A sample can be large. Its mistakes show at the ends of its ranges, if anywhere.
        for path, axis in self._axes.items():
            for end in (axis.quantile(0.001), axis.quantile(0.999)):
                self._point(case, self._settings[0] | {path: axis.setting(end)})
        distinct = {tuple(setting.values()): setting for setting in self._settings}
        for number, setting in enumerate(distinct.values()):
            yield self._point(case, setting, rehearse=number < _REHEARSED)

    def _probes(self, path: str, seed: int) -> Iterator[tuple[Cell, Cell]]:
        """No two points of a hypercube differ in one path alone, so these pairs are made to."""
        axis, cases = self._axes[path], list(self._cases)
        ends = [axis.setting(axis.quantile(share)) for share in (0.001, 0.999)]
        for setting, case in product(self._settings[:_PROBES], cases):
            for end in (one for one in ends if one != setting[path]):
                with suppress(InputError):  # The ends may not go with these other values.
                    one, other = (
                        Cell(self._point(case, values, rehearse=False), seed)
                        for values in (setting, setting | {path: end})
                    )
                    yield one, other

    def _point(self, case: str, setting: Mapping[str, Any], *, rehearse: bool = True) -> Point:
        labels: dict[str, Label] = {"case": case} if self._grid.cases else {}
        labels |= {path: label_of(value) for path, value in setting.items()}
        changes, places = {**self._cases[case], **setting}, self._places | self._places_in(case)
        return self._variations.point(labels, changes, places, rehearse=rehearse)

    def _places_in(self, case: str) -> dict[str, str]:
        written = self._variations.document.places
        return {
            path: written.get(("sweep", "cases", case, path), "cases") for path in self._cases[case]
        }
