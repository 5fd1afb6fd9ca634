"""From a behaviour to a scenario in which a population behaves so, within its budget."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ...agents.strategies import Between, Strategy
from ...agents.strategies.targeted import Aimed
from ...core.errors import InputError
from ...core.kinds import Adapter, ByName
from ...core.units import DAY, MINUTE, format_duration
from ..loader import load_scenario
from ..paths import assign, lookup
from ..replay import TARGETS
from ..schema import Scenario
from ..simulation import prepare
from .space import Behaviour, Choices, Space

_RATES = {"battles_per_day": 100_000, "visits_per_day": 1000, "activity.sittings_per_day": 100_000}
"""The keys that say how often an account comes, each with its greatest value."""
_WHERE_POSSIBLE: Choices = {
    "chooses": [
        None,
        "random",
        *({"kind": "ranked", "by": "answers", "power": n} for n in (-3, 3)),
    ],
    "head_share": [None, 0, 1],
    "strategy.pace": [1, None],
}
"""Choices that only some environments offer. `None` leaves the scenario's own."""
_AGAINST_CHECKS: Choices = {"attacker.learn_after": [None, 2]}
_AGAINST_BANS: Choices = {
    "lie_low": [0, Between(0.0, 0.9)],
    "attacker.tune_disguise": [None, True],
}
_ADAPTING: tuple[Behaviour, ...] = (
    {"lie_low": 0.5},
    {"attacker.learn_after": 2, "attacker.tune_disguise": True, "shared_disguise": True},
)
"""The library's attacks on defences that check or ban."""
_LATEST = 0.98
_PLUG_IN_DRAWS = 10
_STRATEGIES = ByName("strategy")


class Ring:
    """One population of a scenario, set against one component."""

    def __init__(
        self, scenario: Scenario, name: str, against: str, metric: str, accounts: int, answers: int
    ) -> None:
        self.name, self.against, self.accounts, self.answers = name, against, accounts, answers
        self.turn = 1
        """How many answers an account gives at a time."""
        self.notes: list[str] = []
        self._scenario, self._values = scenario, scenario.plain()
        self._own = self._values["populations"][name]
        self._values["timeline"] = [
            entry for entry in map(self._without_ring, self._values["timeline"]) if entry
        ]
        self._world = prepare(scenario).world
        self._brief = self._world.brief(name)
        timed = [key for entry in self._values["timeline"] for key in entry.get("set", ())]
        self._reacts = any(key.endswith(".action") for key in timed) or any(
            one.action not in ("none", "flag") for one in scenario.components.values()
        )
        # A late ring comes when the crowd has finished, or for the defence's last period.
        last = max(scenario.components[against].every, scenario.duration / 20)
        late = max(scenario.duration - last, scenario.duration / 2)
        self._late = min(getattr(self._world, "over", late) / scenario.duration, _LATEST)

        strategy = scenario.populations[name].strategy
        inner = strategy.method if isinstance(strategy, Adapter) else strategy
        assert isinstance(inner, Strategy)
        self._settings = {key: one for key, one in strategy.plain().items() if key != "kind"}
        if isinstance(inner, Aimed) and inner.wanted:
            self._settings = _without(self._settings, "share", "answers")
            self._settings["targets"] = inner.wanted.plain().get("share", inner.wanted.plain())
        self._kind = strategy.plain()["kind"]
        self.space = self._space(type(inner), is_aimed="target" in metric)
        self.example = self._first(next(iter(self.space.strategies)))

    def starts(self, best: Callable[[], Behaviour | None]) -> Iterator[Behaviour]:
        """The known attacks, and then the best of them with less of the budget, since a smaller
        ring is harder to find, and with each of its options. `best` gives the best so far."""
        yield from self._known_attacks(best)
        for name in self._plug_ins:  # Their defaults may be harmless, and we know no better.
            drawn = {f"strategy.{key}": ... for key in self.space.strategies[name]}
            yield from [_timing(best()) | {"strategy": name, **drawn}] * _PLUG_IN_DRAWS
        if leader := best():
            yield from (leader | {"accounts": math.ceil(self.accounts / n)} for n in (2, 5))
            yield from (leader | {"answers": share} for share in (0.5, 0.25))
        if leader := best():
            yield from self.space.options(leader)

    def _known_attacks(self, best: Callable[[], Behaviour | None]) -> Iterator[Behaviour]:
        own: list[Behaviour] = []
        if self._kind in self.space.strategies:
            hiding = {key: self._own[key] for key in ("disguise", "shared_disguise")}
            own = [self._first(self._kind) | hiding | {"start": 0}]
        usual = [*self.space.starts()]
        for known in _ADAPTING if "invert" in self.space.strategies else ():
            offered = {key: value for key, value in known.items() if key in self.space.general}
            usual.append({"strategy": "invert", **offered})
        if self._brief.picks_items:
            # In a batch a ring is late by default, so that one that plans has seen the crowd.
            early = [one | {"start": 0} for one in usual if one == {"strategy": "optimize"}]
            yield from (*own, *usual, *early)
            return
        # Elsewhere timing can matter more than all else, so two attacks try it out for the rest.
        hurried = [{"start": start, "haste": 10.0} for start in (self._late, 0)]
        others = (one for one in usual if one["strategy"] != self._kind)
        for scout in [*own, *sorted(others, key=lambda one: one["strategy"] != "invert")][:2]:
            yield from (scout | timing for timing in ({}, *hurried))
        for start in usual:
            yield _timing(best()) | start

    def population(self, behaviour: Behaviour) -> dict[str, Any]:
        """The keys that it sets, by dotted path, with the `size` that it has from its `start`."""
        answers = max(math.floor(behaviour["answers"] * self.answers), 1)
        accounts, duration = min(behaviour["accounts"], answers), self._scenario.duration
        start = _in_minutes(behaviour["start"] * duration)
        span = max((duration - start) / behaviour["haste"], MINUTE)
        keys: dict[str, Any] = {"size": accounts, "start": format_duration(start)}
        keys["strategy"] = self.space.strategy(behaviour)
        if "solver" in self._settings:
            keys["strategy"]["solver"] = self._settings["solver"]
        keys |= {key: behaviour[key] for key in ("disguise", "shared_disguise")}
        for key in (*_WHERE_POSSIBLE, *_AGAINST_CHECKS, *_AGAINST_BANS):
            if behaviour.get(key) is not None and "strategy." not in key and key != "lie_low":
                keys[key] = behaviour[key]
        if self._brief.picks_items:
            keys["workload"] = min(answers // accounts, self._brief.n_items or answers)
            span = min(span, duration - start)
            keys["lifetime"] = format_duration(span if span < MINUTE else _in_minutes(span))
        elif rate := next((key for key in _RATES if lookup(self._own, key) is not None), None):
            turns = 1.2 * answers / accounts / self.turn  # A little more, so that chance spends it.
            keys[rate] = min(max(float(f"{turns * DAY / span:.3g}"), 0.001), _RATES[rate])
        if lie_low := _in_minutes(behaviour.get("lie_low", 0) * min(span, duration - start)):
            keys["attacker.lie_low"] = format_duration(lie_low)
        # In a batch the workloads keep to the budget, unless banned accounts can be replaced.
        if not self._brief.picks_items or (self._reacts and accounts < self.accounts):
            keys["max_answers"] = answers
        return keys

    def values(self, behaviour: Behaviour, *, joins: bool = True) -> dict[str, Any]:
        """The whole scenario. Unless the ring `joins`, it has no accounts."""
        keys = self.population(behaviour)
        size, start = keys.pop("size"), keys.pop("start")
        spare = ("share", "lifetime", "relative_workload", "max_votes", "max_answers")
        ring = json.loads(json.dumps(_without(self._own, *spare)))
        ring |= {"intent": "malicious", "size": 0, "arrivals_per_day": 0}
        if self._reacts or "attacker" in ring or any("attacker." in key for key in keys):
            # Accounts that replace banned ones come out of the budget too.
            keys |= {"attacker.account_cost": 1, "attacker.budget": self.accounts}
            keys |= {"attacker.upkeep": 0}
        for key, value in keys.items():
            assign(ring, key, value)
        timeline = list(self._values["timeline"])
        if joins and behaviour["start"]:
            timeline.append({"at": start, "population": self.name, "set": {"size": size}})
        elif joins:
            ring["size"] = size
        populations = self._values["populations"] | {self.name: ring}
        return self._values | {"populations": populations, "timeline": timeline}

    def written(self, behaviour: Behaviour) -> dict[str, Any] | None:
        """What it amounts to, or `None` if the scenario would be refused."""
        try:
            settings = load_scenario(self.values(behaviour)).populations[self.name]
            self._world.crowd.check(self.name, settings)
        except InputError:
            return None
        return self.population(behaviour) | {"strategy": settings.strategy.plain()}

    def _space(self, own: type[Strategy], *, is_aimed: bool) -> Space:
        installed = _STRATEGIES.choices().items()
        kinds: dict[str, Any] = {self._kind: own} | {
            name: kind
            for name, kind in installed
            if issubclass(kind, Strategy) and self._suits(kind)
        }
        given: dict[str, Any] = {"against": self.against}
        if is_aimed:  # The targets are then what it is judged by, and not its to choose.
            aim = "target" if "target" in self._settings else "targets"
            if aim not in self._settings:
                self.notes.append(f"{self.name} names no targets, so it aims at {TARGETS:.0%}.")
            given[aim] = self._settings.get(aim, TARGETS)
            kinds = {name: one for name, one in kinds.items() if aim in one.key_names()}
        times = (self._late, 0) if self._brief.picks_items else (0,)
        general: Choices = {
            "accounts": [self.accounts, Between(1, self.accounts, log=True)],
            "start": [*times, Between(0.0, _LATEST)],
            "haste": [1.0, Between(0.3, 30.0, log=True)],
        }
        space = Space.of(kinds, self._brief, given, general)
        kept = {
            name: {**self._kept(name, kinds[name], space), **space.given[name]} for name in kinds
        }
        self.space = space = replace(space, given=kept)
        usual = {name: self._first(name) for name in space.strategies}
        possible = {name: one for name, one in usual.items() if self.written(one)}
        if not possible:
            raise InputError(f"no strategy can attack {self.against} for this metric")
        self._plug_ins = [
            name for name in possible if not kinds[name].__module__.startswith("crowdproof.")
        ]
        optional = {
            **_WHERE_POSSIBLE,
            **({} if self._brief.picks_items else _AGAINST_CHECKS),
            **(_AGAINST_BANS if self._reacts else {}),
        }
        first = next(iter(possible.values()))
        offered = {
            key: values
            for key, values in optional.items()
            if key == "lie_low" or self.written(first | {key: values[-1] or values[0]})
        }
        strategies = {name: space.strategies[name] for name in possible}
        return replace(space, general={**space.general, **offered}, strategies=strategies)

    def _kept(self, name: str, kind: type[Strategy], space: Space) -> dict[str, Any]:
        """What the scenario says and no search chooses. Another strategy gets what it cannot do
        without, such as a contestant."""
        keys = kind.key_names().items()
        return {
            key: self._settings[key]
            for key, field in keys
            if key in self._settings.keys() - space.strategies[name].keys()
            and (name == self._kind or kind.model_fields[field].is_required())
        }

    def _first(self, strategy: str) -> Behaviour:
        own = self._settings if strategy == self._kind else {}
        keys = {f"strategy.{key}": value for key, value in own.items()}
        return self.space.completed({"strategy": strategy, **keys})

    def _suits(self, kind: type[Strategy]) -> bool:
        return (
            set(kind.requires) <= set(self._brief.offers) and kind.ranges(self._brief) is not None
        )

    def _without_ring(self, entry: dict[str, Any]) -> dict[str, Any] | None:
        """The search has the ring to itself, so what the timeline did to it goes."""
        if self.name in (entry.get("population"), lookup(entry, "move.to")):
            return None
        if "set" not in entry:
            return entry
        own = f"populations.{self.name}."
        changes = {path: one for path, one in entry["set"].items() if not path.startswith(own)}
        return entry | {"set": changes} if changes else None


def _timing(behaviour: Behaviour | None) -> Behaviour:
    return {key: one for key, one in (behaviour or {}).items() if key in ("start", "haste")}


def _without(values: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in keys}


def _in_minutes(seconds: float) -> float:
    return math.floor(seconds / MINUTE + 1e-9) * MINUTE
