"""A sweep's folder as pandas frames."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pyarrow import csv

from ..core.dates import EPOCH, parse_date
from ..core.errors import InputError, suggest
from ..core.units import parse_duration, parse_number
from ..formats.spreadsheet import as_text
from . import statistics
from .counts import with_zero_counts
from .sensitivity import INDICES, sobol_indices

FORMAT = 1
MANIFEST = "sweep.json"
RESULTS = "results.csv"
RUNS = "runs.csv"
SUMMARY = "summary.csv"
SENSITIVITY = "sensitivity.csv"
WHEN = {"last": "at the end", "worst": "at its worst", "mean": "on average"}
"""The values of a run's readings that a sweep can go by, each in words."""

Label = int | float | str


class Sweep:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.info = read_manifest(path)
        """The content of `sweep.json`."""

    @property
    def parameters(self) -> list[str]:
        """The columns that tell settings apart: `case` if there are cases, then each path."""
        return list(self.info["values"])

    @property
    def headline(self) -> str:
        return str(self.info["headline"])

    @property
    def lower_is_better(self) -> list[str]:
        return list(self.info["lower_is_better"])

    @property
    def notes(self) -> list[str]:
        """What to know before reading the results, such as a varied path that changes nothing."""
        return list(self.info.get("notes", []))

    @property
    def by(self) -> str:
        """Which of a run's values counts: the `last`, the `worst` or the `mean`."""
        return str(self.info.get("by", "last"))

    @property
    def sample(self) -> str | None:
        """`lhs` or `sobol`, if the settings are a sample from ranges and not a grid."""
        return self.info["design"].get("sample")  # type: ignore[no-any-return]

    @property
    def is_sampled(self) -> bool:
        return self.sample is not None

    @cached_property
    def results(self) -> pd.DataFrame:
        """The parameters, then `seed`, `time`, `component`, `metric` and `value`."""
        return self._read(RESULTS, ["component", "metric"], ["time", "value"])

    @cached_property
    def readings(self) -> pd.DataFrame:
        """`results`, with a 0 for each count, such as bans, that a run did not record."""
        return with_zero_counts(self.results, [*self.parameters, "seed"])

    @cached_property
    def runs(self) -> pd.DataFrame:
        """The parameters, then `seed`, `status`, `seconds`, `error` and the `trace`'s folder."""
        return self._read(RUNS, ["status", "error", "trace"], ["seconds"])

    @property
    def failures(self) -> pd.DataFrame:
        """The rows of `runs` for the runs that failed."""
        return self.runs[self.runs["status"] == "failed"]

    def final(self, metric: str | None = None, *, by: str | None = None) -> pd.DataFrame:
        """Each run's value of one metric, or of every metric.

        That is the `last`, `worst` or `mean` value, as `by` says or else as the sweep was told.
        """
        rows = self.readings if metric is None else self._rows_of(metric)
        keys = [*self.parameters, "seed", "component", "metric"]
        return outcomes(rows, keys, by or self.by, self.lower_is_better)

    def summary(self, metric: str | None = None, *, by: str | None = None) -> pd.DataFrame:
        """The `mean` of `final` over `seeds`, with a 95% interval from `low` to `high`."""
        keys = [*self.parameters, "component", "metric"]
        return statistics.summarize_outcomes(self.final(metric, by=by), keys)

    def sensitivity(self, metric: str | None = None) -> pd.DataFrame:
        """Sobol' indices of `summary`'s means: `parameter`, `component` and `metric`, then `first`
        and `total`, each with a 95% interval. A metric that does not vary has no rows."""
        if metric is None:
            return self._indices
        self._rows_of(metric)
        return self._indices[self._indices["metric"] == metric].reset_index(drop=True)

    @cached_property
    def _indices(self) -> pd.DataFrame:
        if self.sample != "sobol":
            raise InputError("Sobol' indices need a sweep that was made with --sample sobol")
        paths = [name for name in self.parameters if name != "case"]
        keys = [*(name for name in self.parameters if name == "case"), "component", "metric"]
        order, found = list(map(tuple, self.info["sample"])), []
        summary = self.summary()
        # A mean over other seeds than its neighbours' would pass the seeds' noise for an effect.
        summary = summary[summary["seeds"] == len(self.info["seeds"])]
        for group, rows in summary.groupby(keys, sort=False):
            means = dict(zip(map(tuple, rows[paths].to_numpy(object)), rows["mean"], strict=True))
            values = np.array([means.get(setting, np.nan) for setting in order])
            if (indices := sobol_indices(values, len(paths))) is not None:
                labels: dict[str, Any] = dict(zip(keys, group, strict=True))
                found.append(indices.assign(parameter=paths, **labels))
        columns = ["parameter", *keys, *INDICES]
        return (
            pd.concat(found, ignore_index=True)[columns] if found else pd.DataFrame(columns=columns)
        )

    def positions(self, parameter: str) -> dict[Label, float] | None:
        """The values as numbers for an axis (times in seconds), or `None` if any is not one."""
        labels = self._values_of(parameter)
        for parse in () if parameter == "case" else (parse_number, parse_duration, _since_epoch):
            try:
                return {label: parse(label) for label in labels}
            except InputError:
                continue
        return None

    def auc(
        self,
        parameter: str,
        metric: str | None = None,
        *,
        low: float | None = None,
        high: float | None = None,
    ) -> pd.DataFrame:
        """The area under a metric along a parameter, divided by the parameter's range.

        The columns are those of `summary`. A seed that lacks a point of the curve is left out.
        """
        positions = self.positions(parameter)
        if positions is None:
            raise InputError(f"an area needs numbers or durations, and {parameter} has others")
        keys = [*(name for name in self.parameters if name != parameter), "component", "metric"]
        areas = []
        for group, rows in self.final(metric or self.headline).groupby(keys, sort=False):
            curves = rows.pivot(index="seed", columns=parameter, values="value")
            curves = curves.reindex(columns=list(positions)).dropna()
            areas += [
                (*group, statistics.normalized_auc(list(positions.values()), curve, low, high))
                for curve in curves.to_numpy()
            ]
        if not areas:
            raise InputError(f"no seed has {metric or self.headline} at every {parameter}")
        return statistics.summarize(pd.DataFrame(areas, columns=[*keys, "value"]), keys)

    def susceptibility(
        self,
        parameter: str,
        metric: str | None = None,
        *,
        low: float | None = None,
        high: float | None = None,
    ) -> pd.DataFrame:
        """1 - `auc`. Lower is more robust."""
        areas = self.auc(parameter, metric, low=low, high=high)
        return areas.assign(mean=1 - areas["mean"], low=1 - areas["high"], high=1 - areas["low"])

    def difference(self, column: str, baseline: Label, metric: str | None = None) -> pd.DataFrame:
        """Each value minus that of the same seed with `column` at `baseline`, as in `summary`.

        `column` is a parameter or `component`.
        """
        rows = self.final(metric or self.headline)
        is_baseline = self._matching(rows, {column: baseline})
        keys = [*self.parameters, "component", "metric"]
        pairs = rows[~is_baseline].merge(
            rows[is_baseline].drop(columns=[column, "time"]).rename(columns={"value": "baseline"})
        )
        return statistics.summarize(pairs.assign(value=pairs["value"] - pairs["baseline"]), keys)

    def curve(self, where: Mapping[str, Label], metric: str | None = None) -> pd.DataFrame:
        """A metric over time, averaged over seeds, at one setting of parameters and `component`."""
        rows = self._rows_of(metric or self.headline)
        rows = rows[self._matching(rows, where)]
        keys = [*self.parameters, "component", "metric"]
        if loose := [name for name in keys if rows[name].nunique() > 1]:
            raise InputError(f"{dict(where)} fits several curves. Also give {' and '.join(loose)}.")
        means = rows.groupby([*keys, "time"], as_index=False)[["value"]].mean()
        return means[["time", "component", "metric", "value"]]

    def _matching(self, rows: pd.DataFrame, where: Mapping[str, Label]) -> "pd.Series[bool]":
        matches = pd.Series(True, index=rows.index)
        for column, value in where.items():
            choices = rows[column].unique() if column == "component" else self._values_of(column)
            if value not in list(choices):
                raise InputError(f"no {column} is {value!r}. {suggest(value, map(str, choices))}")
            matches &= rows[column] == value
        return matches

    def _values_of(self, parameter: str) -> list[Label]:
        if parameter not in self.parameters:
            hint = suggest(parameter, self.parameters)
            raise InputError(f"the sweep does not vary '{parameter}'. {hint}")
        return list(self.info["values"][parameter])

    def _rows_of(self, metric: str) -> pd.DataFrame:
        rows = self.readings[self.readings["metric"] == metric]
        if rows.empty:
            hint = suggest(metric, self.results["metric"].unique())
            raise InputError(f"the sweep has no metric '{metric}'. {hint}")
        return rows

    def _read(self, name: str, texts: list[str], numbers: list[str]) -> pd.DataFrame:
        if not (self.path / name).exists():
            raise InputError(f"{self.path} has no {name} yet. It is written when the sweep stops.")
        types = dict.fromkeys([*self.parameters, *texts], "string") | {"seed": "int64"}
        frame: pd.DataFrame = csv.read_csv(
            self.path / name,
            parse_options=csv.ParseOptions(newlines_in_values=True),
            convert_options=csv.ConvertOptions(
                column_types=types | dict.fromkeys(numbers, "float64")
            ),
        ).to_pandas()
        # Left to guess, a reader would take the case `007` for 7, and `null` for a missing value.
        for parameter, labels in self.info["values"].items():
            frame[parameter] = frame[parameter].map({str(as_text(one)): one for one in labels})
        if "component" in frame:
            names = {as_text(one): one for one in self.info["components"] if as_text(one) != one}
            frame["component"] = frame["component"].replace(names)
        return frame


def outcomes(
    rows: pd.DataFrame, keys: list[str], by: str, lower_is_better: Sequence[str]
) -> pd.DataFrame:
    """A row for each group of readings. A mean has the time of the last, and weighs all alike."""
    if by not in WHEN:
        raise InputError(f"a run cannot go by its {by!r} value. {suggest(by, WHEN)}")
    rows = rows.reset_index(drop=True)
    if by == "worst":
        goodness = rows["value"].where(~rows["metric"].isin(lower_is_better), -rows["value"])
        groups = goodness.fillna(np.inf).groupby([rows[key] for key in keys], sort=False)
        return rows.loc[groups.idxmin()].reset_index(drop=True)
    if by == "mean":
        rows["value"] = rows.groupby(keys, sort=False)["value"].transform("mean")
    return rows.drop_duplicates(keys, keep="last").reset_index(drop=True)


def _since_epoch(label: object) -> float:
    return (parse_date(label) - EPOCH).total_seconds()


def load_sweep(path: str | Path) -> Sweep:
    """Open the folder of a sweep, or of a search for a breaking point."""
    return Sweep(Path(path))


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] <= FORMAT:
            return manifest
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{folder} is not a sweep's folder: it has no {MANIFEST}") from None
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged: {error!r}") from None
    raise InputError(f"a newer crowdproof wrote {folder}. Upgrade crowdproof.")
