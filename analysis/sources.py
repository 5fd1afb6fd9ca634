"""What figures and reports are made from: a run, several runs, or a sweep."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import cycle
from pathlib import Path
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

from ..core.run_folder import SCENARIO
from . import sweep
from .chart import Timeline
from .entries import paired
from .palette import SHADES, population_colours
from .run import Run, load_run
from .sweep import Sweep, load_sweep
from .times import Calendar
from .words import Words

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


def words_of(source: Source) -> Words:
    """Those of the first run."""
    return _sweep_words(source) if isinstance(source, Sweep) else _each(source)[0].words


@lru_cache(maxsize=1)
def _sweep_words(source: Sweep) -> Words:
    scenario = settings_of(source)
    return Words.of(source.info, scenario, map(str, scenario.get("populations") or ()))


@lru_cache(maxsize=8)
def settings_of(source: Run | Sweep) -> dict[str, Any]:
    """Its scenario as plain values, before any is varied."""
    if isinstance(source, Run):
        return source.settings
    return dict(YAML(typ="safe").load((source.path / SCENARIO).read_text("utf-8")))


def calendar_of(source: Source) -> Calendar:
    """It has dates only if all the runs start on the same one."""
    first, *others = (Calendar.of(one.info) for one in _each(source))
    return first if all(other.start == first.start for other in others) else Calendar()


def components_of(source: Source) -> list[str]:
    """Those of all the runs, in the order that gives each its colour."""
    return list(dict.fromkeys(name for one in _each(source) for name in one.info["components"]))


def colours_of(run: Run, groups: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """For pairs of a population and an intent."""
    return population_colours(groups, run.words.populations, intents_of(run))


def intents_of(run: Run) -> dict[str, str]:
    """Each population's, as the scenario begins."""
    settings = run.settings.get("populations") or {}
    return {str(name): one.get("intent", "honest") for name, one in settings.items()}


def timeline_of(source: Source, span: tuple[float, float] | None = None) -> Timeline:
    """With the intervals that all the runs share."""
    first, *others = (
        paired(one.info.get("intervals", []), settings_of(one)) for one in _each(source)
    )
    shared = [{(one["start"], one["end"]) for one in other} for other in others]
    common = [one for one in first if all((one["start"], one["end"]) in own for own in shared)]
    return shaded(common, span or span_of(source), calendar_of(source))


def shaded(
    intervals: Iterable[Mapping[str, Any]], span: tuple[float, float], calendar: Calendar
) -> Timeline:
    """Up to 30 of the intervals within the span get a shade, the longest first."""
    most, named = 30, dict[str, list[Mapping[str, Any]]]()
    for one in intervals:
        if one["start"] <= span[1] and (one["end"] or one["start"]) >= span[0]:
            named.setdefault(one["name"] or one["description"], []).append(one)

    def priority(name: str) -> tuple[float, int]:
        longest = max((one["end"] or one["start"]) - one["start"] for one in named[name])
        return -longest, len(named[name])

    shades, colours = {}, cycle(SHADES)
    for name in sorted(named, key=priority):
        if len(named[name]) <= most:
            most -= len(named[name])
            shades[name] = next(colours)
    marked = [
        {**one, "name": name, "shade": shades.get(name)} for name in named for one in named[name]
    ]
    return Timeline(span, calendar, marked)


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
