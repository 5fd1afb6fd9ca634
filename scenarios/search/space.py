"""The behaviours that a search chooses among, and those that it starts from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...agents.strategies import Between, Brief, Strategy
from ...agents.strategies.ranges import Ranges

Behaviour = dict[str, Any]
"""A `strategy`, its keys as `strategy.KEY`, and the ring's other choices. What is left out keeps
its default."""

Choices = Mapping[str, Sequence[Any]]
"""Ranges that are lists. The first value of each is its default."""

_OWN = "strategy."
_FEW = 4
_KNOWN: tuple[Behaviour, ...] = (
    {"strategy": "invert", "strategy.shift": 1},
    *({"strategy": "invert", "disguise": share} for share in (0.2, 0.4, 0.6)),
    *({"strategy": "invert", "disguise": one, "shared_disguise": True} for one in (0.5, 0.6, 0.7)),
    {"strategy": "targeted", "strategy.targets": 0.2, "strategy.noise": 0.1},
    *({"strategy": "targeted", "strategy.targets": share} for share in (0.2, 0.5)),
    *({"strategy": "targeted", "strategy.targets": one, "strategy.focus": 1} for one in (0.2, 0.5)),
    {"strategy": "targeted", "strategy.targets": 0.2, "strategy.focus": 0.5, "strategy.noise": 0.1},
    {"strategy": "mimic", "strategy.targets": 0.2},
    {"strategy": "mimic", "strategy.targets": 0.2, "strategy.focus": 0.5},
    {"strategy": "push", "strategy.towards": "high"},
    *({"strategy": "push", "strategy.keyed": True, "strategy.by": by} for by in (None, 1)),
    {"strategy": "promote", "strategy.votes": "everywhere"},
    {"strategy": "promote", "strategy.skip_others": True, "haste": 30.0},
)
"""The attacks of the library's scenarios, so that no search ends weaker than those."""


@dataclass(frozen=True)
class Space:
    general: Choices
    """The choices that every ring has."""
    strategies: Mapping[str, Ranges]
    given: Mapping[str, Mapping[str, Any]]
    """For each strategy, the settings that are not the search's to choose."""

    @classmethod
    def of(
        cls,
        kinds: Mapping[str, type[Strategy]],
        brief: Brief,
        given: Mapping[str, Any],
        general: Choices,
    ) -> "Space":
        """Each strategy gets those of the `given` settings that it has a key for."""
        fixed = {
            name: {key: value for key, value in given.items() if key in kind.key_names()}
            for name, kind in kinds.items()
        }
        strategies = {
            name: {key: one for key, one in (kind.ranges(brief) or {}).items() if key not in given}
            for name, kind in kinds.items()
        }
        usual: Choices = {
            "answers": [1.0, Between(0.05, 1.0)],
            "disguise": [0, Between(0.0, 0.95)],
            "shared_disguise": [False, True],
        }
        return cls({**usual, **general}, strategies, fixed)

    def ranges(self, strategy: str) -> Ranges:
        own = {_OWN + key: one for key, one in self.strategies[strategy].items()}
        return {"strategy": list(self.strategies), **self.general, **own}

    def starts(self) -> Iterator[Behaviour]:
        """Each strategy as it comes, and then the well-known attacks."""
        yield from ({"strategy": name} for name in self.strategies)
        for known in _KNOWN:
            if known["strategy"] in self.strategies:
                keys = self.ranges(known["strategy"])
                yield {key: value for key, value in known.items() if key in keys}

    def options(self, behaviour: Behaviour) -> Iterator[Behaviour]:
        """It with each value of each short list in its strategy's ranges, one change at a time."""
        for key, values in self.strategies[behaviour["strategy"]].items():
            if not isinstance(values, Between) and len(values) <= _FEW:
                plain = (one for one in values if not isinstance(one, Between))
                yield from (behaviour | {_OWN + key: one} for one in plain)

    def completed(self, behaviour: Behaviour) -> Behaviour:
        """With a value for every general choice, and none that has no effect."""
        whole = {key: values[0] for key, values in self.general.items()} | behaviour
        hides = whole["disguise"] or whole.get("attacker.tune_disguise")
        return whole | ({} if hides else {"shared_disguise": False})

    def strategy(self, behaviour: Behaviour) -> dict[str, Any]:
        """Its strategy as a scenario writes it."""
        own = {
            key.removeprefix(_OWN): value
            for key, value in sorted(behaviour.items())
            if key.startswith(_OWN) and value is not None
        }
        return {"kind": behaviour["strategy"], **own, **self.given[behaviour["strategy"]]}
