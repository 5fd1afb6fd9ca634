"""What figures and reports are made from: a run, several runs, or a sweep."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from . import sweep
from .run import Run, load_run
from .sweep import Sweep, load_sweep

Source = Run | Sequence[Run] | Sweep


def load(source: str | Path | Run | Sweep) -> Run | Sweep:
    """A folder as whichever it holds."""
    if isinstance(source, Run | Sweep):
        return source
    return load_sweep(source) if Path(source, sweep.MANIFEST).exists() else load_run(source)


def span_of(source: Source) -> tuple[float, float]:
    """The first and the last second."""
    if isinstance(source, Sweep):
        return 0.0, float(source.results["time"].max())
    starts, ends = zip(*(run.span for run in _each(source)), strict=True)
    return min(starts), max(ends)


def peaks(source: Source, most: int = 200) -> list[dict[str, Any]]:
    """The timeline's intervals that have begun and that all runs share. Of very many, none."""
    start, end = span_of(source)
    first, *others = (one.info.get("intervals", []) for one in _each(source))
    begun = [one for one in first if one["start"] <= end and (one["end"] or one["start"]) >= start]
    shared = [{(one["start"], one["end"]) for one in other} for other in others]
    return [
        one | {"name": one["name"] or one["description"]}
        for one in (begun if len(begun) <= most else ())
        if all((one["start"], one["end"]) in times for times in shared)
    ]


def _each(source: Source) -> Sequence[Any]:
    return [source] if isinstance(source, Run | Sweep) else source


def names(runs: Sequence[Run]) -> list[str]:
    """Each run's folder, with as few of its parents as tell it from the others."""
    paths = [run.path.resolve().parts for run in runs]
    for depth in range(1, max(map(len, paths))):
        found = ["/".join(parts[-depth:]) for parts in paths]
        if len(set(found)) == len(set(paths)):
            break
    return [
        f"{name} ({place + 1})" if found.count(name) > 1 else name
        for place, name in enumerate(found)
    ]


def variants(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """Runs that differ in nothing but their seed go together, under the name of the first."""
    groups: dict[str, tuple[str, list[Run]]] = {}
    for name, run in zip(names(runs), runs, strict=True):
        lines = [line for line in run.scenario.splitlines() if not line.startswith("seed:")]
        key = "\n".join(lines)
        if key in groups and run.info["seed"] in [one.info["seed"] for one in groups[key][1]]:
            key = name  # The same seed again is not more evidence.
        groups.setdefault(key, (name, []))[1].append(run)
    return {
        name if len(group) == 1 else f"{name} and {len(group) - 1} more": group
        for name, group in groups.values()
    }


def differences(runs: Sequence[Run]) -> pd.DataFrame:
    """A row for each setting that is not the same in all the runs, and a column for each run."""
    settings = pd.DataFrame([dict(_flat(run.settings)) for run in runs], names(runs)).fillna("")
    return settings.loc[:, settings.nunique() > 1].T.rename_axis("setting")


def _flat(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and any(isinstance(one, dict) for one in value):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flat(inner, f"{path}.{key}" if path else str(key))
    else:
        yield path, str(value)
