"""A run folder as pandas frames. Reading one never unpickles anything."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import copy, deepcopy
from functools import cached_property, lru_cache
from numbers import Real
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from ruamel.yaml import YAML

from ..core.errors import InputError, suggest
from ..core.recorder import COLUMNS
from ..core.run_folder import SCENARIO, read_manifest
from ..core.units import parse_duration
from .history import TRAITS, History
from .parts import ColumnRange, Condition, OneOf, Parts
from .words import Words

Moment = float | str | None
WORLD = "environment"
"""The component of the world's own metrics."""


class Filters(TypedDict, total=False):
    """A filter takes one value or several, and applies to each table that has its column."""

    agent: int | str | Iterable[int | str] | None
    """Ids, or as text the names that a replay recorded."""
    population: str | Iterable[str] | None
    """The rows of agents who were in it at the row's time."""
    event: str | Iterable[str] | None
    item: int | Iterable[int] | None
    component: str | Iterable[str] | None
    time: tuple[Moment, Moment] | None
    """From and to, both included: seconds, text such as `6d`, or `None` for no bound."""
    attach: bool | Sequence[str]
    """Add to events and scores the population and intent of that time, or the traits listed."""


class Run:
    """A run as it stood when it was loaded. A table is read each time that it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.info: dict[str, Any] = read_manifest(path)
        """The content of `run.json`."""
        # Agents are written first and listed last, so a run in progress has no unknown agents.
        self._parts = {name: Parts(path / name, COLUMNS[name]) for name in reversed(COLUMNS)}
        self._conditions: tuple[Condition, ...] = ()
        self._populations: frozenset[str] | None = None
        self._attach: Sequence[str] = ()
        self._histories: dict[tuple[Condition, ...], History] = {}

    @property
    def status(self) -> str:
        """`running`, `finished`, `interrupted` or `failed`."""
        return str(self.info["status"])

    @property
    def headline(self) -> str:
        return str(self.info["headline"])

    @property
    def lower_is_better(self) -> list[str]:
        return list(self.info.get("lower_is_better", []))

    @cached_property
    def words(self) -> Words:
        """What its environment calls agents, items and answers, and what each metric means."""
        return Words.of(self.info, self.settings, self._population_names())

    @property
    def scenario(self) -> str:
        """The text of `scenario.yaml`."""
        return (self.path / SCENARIO).read_text("utf-8")

    @property
    def settings(self) -> dict[str, Any]:
        """The scenario, as plain Python values."""
        return deepcopy(_parsed(self.scenario))

    @property
    def span(self) -> tuple[float, float]:
        """The first and last second that has been simulated and passes the filters."""
        bounds = [one for one in self._conditions if isinstance(one, ColumnRange)]
        start = max([0.0, *(bound.start for bound in bounds)])
        return start, max(start, min([self.info["time"], *(bound.end for bound in bounds)]))

    @property
    def agents(self) -> pd.DataFrame:
        """A row for each agent, as it joined."""
        return self.table("agents")

    @property
    def items(self) -> pd.DataFrame:
        """A row for each task, question or survey item."""
        return self.table("items")

    @property
    def events(self) -> pd.DataFrame:
        """A row for each action, such as an answer or a ban."""
        return self.table("events")

    @property
    def scores(self) -> pd.DataFrame:
        """Each component's trust in each agent, at each fit."""
        return self.table("scores")

    @property
    def estimates(self) -> pd.DataFrame:
        """A row for each change in a component's label or confidence."""
        return self.table("estimates")

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each measurement."""
        return self.table("metrics")

    def where(self, **filters: Unpack[Filters]) -> Self:
        """The same run, narrowed further."""
        if unknown := filters.keys() - Filters.__annotations__.keys():
            name = min(unknown)
            raise TypeError(
                f"there is no filter '{name}'. {suggest(name, Filters.__annotations__)}"
            )
        view, conditions = copy(self), list[Condition]()
        if (agents := filters.get("agent")) is not None:
            conditions.append(OneOf("agent", self._ids(_several(agents))))
        if (events := filters.get("event")) is not None:
            conditions.append(OneOf("event", frozenset(map(str, _several(events)))))
        if (items := filters.get("item")) is not None:
            conditions.append(OneOf("item", frozenset(map(int, _several(items)))))
        if (components := filters.get("component")) is not None:
            known = [*self.info["components"], WORLD]
            conditions.append(OneOf("component", _among(components, known, "component")))
        if (time := filters.get("time")) is not None:
            conditions.append(_between(time))
        view._conditions += tuple(conditions)
        if (populations := filters.get("population")) is not None:
            named = _among(populations, self._population_names(), "population")
            view._populations = named if self._populations is None else named & self._populations
            view._conditions += (OneOf("agent", view._history().ever_in(named)),)
        if (attach := filters.get("attach")) is not None:
            asked = _among(
                TRAITS[: 2 * attach] if isinstance(attach, bool) else attach, TRAITS, "trait"
            )
            view._attach = [trait for trait in TRAITS if trait in asked]
        return view

    def table(
        self, name: str, columns: Sequence[str] | None = None, **filters: Unpack[Filters]
    ) -> pd.DataFrame:
        """A table, or some of its columns. Only the rows that pass the filters are ever held."""
        view = self.where(**filters)
        wanted, read = view._columns(name, columns)
        stored = self._parts[name].schema
        schema = pa.schema([stored.field(column) for column in read], stored.metadata)
        pieces = [piece.cast(schema) for piece in view._read(name, read)]
        rows = pa.concat_tables([schema.empty_table(), *pieces])
        only_by_agent = all(one.column == "agent" for one in view._conditions)
        if name == "events" and columns is None and view._attach and only_by_agent:
            view._history(rows)  # They hold the changes too, which saves a second pass.
        return view._finish(rows, schema, wanted).reset_index(drop=True)

    def chunks(
        self, name: str, columns: Sequence[str] | None = None, **filters: Unpack[Filters]
    ) -> Iterator[pd.DataFrame]:
        """A table too large for memory, in order and in pieces. Text comes as categories."""
        view = self.where(**filters)
        wanted, read = view._columns(name, columns)
        schema = self._parts[name].schema
        return (view._finish(piece, schema, wanted) for piece in view._read(name, read))

    def rows(self, name: str) -> int:
        """How many rows a table has before any filter."""
        self._columns(name, None)
        return self._parts[name].rows

    def find_agent(self, text: str) -> int:
        """The agent with this id, or failing that with this recorded name."""
        agents = self.table("agents", ["agent", "name"])
        is_id = text.isdecimal() and len(text) < 19 and str(int(text)) == text
        found = agents["agent"][agents["agent"] == int(text)] if is_id else ()
        if not len(found):
            found = agents["agent"][agents["name"] == text]
        if not len(found):
            ids = f" Ids run from {agents['agent'].min()} to {agents['agent'].max()}."
            raise InputError(f"{self.path} has no agent '{text}'.{ids if len(agents) else ''}")
        return int(next(iter(found)))

    def summary(self) -> pd.DataFrame:
        """The last value of each metric, with a row for each component and then `environment`."""
        metrics = self.metrics
        metrics = metrics.iloc[(metrics["component"] == WORLD).argsort(kind="stable")]
        return metrics.pivot_table("value", "component", "metric", aggfunc="last", sort=False)

    def __repr__(self) -> str:
        return f"<Run {self.path}: {self.status}>"

    def _columns(self, name: str, columns: Sequence[str] | None) -> tuple[list[str], list[str]]:
        """Those to give, and those that it takes to give them."""
        if name not in COLUMNS:
            raise InputError(f"a run has no table '{name}'. {suggest(name, COLUMNS)}")
        stored = self._parts[name].schema.names
        wanted = list(stored) if columns is None else _several(columns)
        traced = name in ("events", "scores")
        _among(wanted, [*stored, *(TRAITS if traced else ())], f"{name} column")
        if traced:
            wanted += [trait for trait in self._attach if trait not in wanted]
        read = [column for column in wanted if column in stored]
        if traced and (self._populations is not None or read != wanted):
            read += ["time", "agent", "component"]
        return wanted, list(dict.fromkeys(read))

    def _read(self, name: str, columns: Sequence[str]) -> Iterator[pa.Table]:
        conditions = [one for one in self._conditions if one.column in COLUMNS[name]]
        return self._parts[name].read(columns, conditions)

    def _finish(self, rows: pa.Table, schema: pa.Schema, wanted: list[str]) -> pd.DataFrame:
        frame: pd.DataFrame = rows.replace_schema_metadata(schema.metadata).to_pandas()
        if self._populations is not None and {"time", "agent"} <= set(frame):
            frame = frame[self._history().at(frame, "population").isin(self._populations)]
        traits = {name: self._history().at(frame, name) for name in wanted if name not in frame}
        return frame.assign(**traits)[wanted]

    def _whole(self, conditions: tuple[Condition, ...] = ()) -> Self:
        view = copy(self)
        view._conditions, view._populations, view._attach = conditions, None, ()
        return view

    def _history(self, events: pa.Table | None = None) -> History:
        """Of the agents that pass the filters. Views of one run share what has been read."""
        agents = tuple(one for one in self._conditions if one.column == "agent")
        for length in range(len(agents) + 1):
            if agents[:length] in self._histories:
                return self._histories[agents[:length]]
        whole = self._whole(agents)
        columns = ["time", "agent", "field", "value"]
        if events is None:
            changes = whole.table("events", columns, event="change")
        else:
            changes = events.filter(pc.field("event") == "change").select(columns).to_pandas()
        self._histories[agents] = History(whole.table("agents", ["agent", *TRAITS]), changes)
        return self._histories[agents]

    def _population_names(self) -> list[str]:
        """From the scenario too, since a population may have had no agent yet."""
        joined = self._whole().table("agents", ["population"])["population"].dropna().unique()
        named = self.settings.get("populations") or ()
        return list(dict.fromkeys([*map(str, named), *joined]))

    def _ids(self, agents: list[int | str]) -> frozenset[int]:
        ids = [int(agent) for agent in agents if not isinstance(agent, str)]
        if names := [agent for agent in agents if isinstance(agent, str)]:
            named = self._whole().table("agents", ["agent", "name"]).dropna()
            _among(names, named["name"].tolist(), "agent named")
            ids += named["agent"][named["name"].isin(names)].tolist()
        return frozenset(one for one in ids if 0 <= one < 2**63)


def load_run(path: str | Path, **filters: Unpack[Filters]) -> Run:
    """Open a run folder, finished or still going. Filters apply before any table is loaded."""
    return Run(Path(path)).where(**filters)


@lru_cache(maxsize=32)
def _parsed(scenario: str) -> dict[str, Any]:
    return dict(YAML(typ="safe").load(scenario))


def _several(values: Any) -> list[Any]:
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)


def _among(values: str | Iterable[str], known: Sequence[str], noun: str) -> frozenset[str]:
    asked = frozenset(_several(values))
    if unknown := asked.difference(known):
        name = min(map(str, unknown))
        raise InputError(f"the run has no {noun} '{name}'. {suggest(name, known)}")
    return asked


def _between(time: tuple[Moment, Moment]) -> ColumnRange:
    def seconds(moment: Moment, unbounded: float) -> float:
        if moment is None:
            return unbounded
        return float(moment) if isinstance(moment, Real) else parse_duration(moment)

    if len(bounds := _several(time)) != 2:
        raise InputError(f"time takes a start and an end, as in ('6d', '9d'), not {time!r}")
    start, end = seconds(bounds[0], 0.0), seconds(bounds[1], math.inf)
    if start > end:
        raise InputError(f"time ends at {bounds[1]}, before it starts at {bounds[0]}")
    return ColumnRange("time", start, end)
