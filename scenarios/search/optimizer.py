"""Proposes behaviours, and learns from the harm that each did.

It begins with the given starts. After those, most proposals change one key of a leading behaviour:
they nudge a number, or have Optuna's tree-structured Parzen estimator choose again. The rest leave
every key to the estimator. A key is changed more often while that adds to the harm, and seldom once
it has been seen to have no effect.
"""

import json
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...agents.strategies import Between
from .space import Behaviour, Space

_AT_ONCE = 4
"""Proposals between two updates. It is fixed, so that the number of cores changes no result."""
_AFRESH, _NUDGED = 0.1, 0.7
_STEPS = (0.04, 0.1, 0.25)
"""The sizes of a nudge, as shares of a range."""
_PARENTS = 4
_MAIN = 8
"""How much likelier a change is at first to a number that sets how much the ring lies, unless it
is at an end of its range."""
_IDLE = 6
"""A change that has no effect counts against its key as so many that do less harm."""
_ATTEMPTS = 50
"""At a proposal that is new and possible, after which the space counts as exhausted."""


class Tried(NamedTuple):
    behaviour: Behaviour
    harm: float
    """Minus infinity if it could not be measured."""


class _Proposal(NamedTuple):
    behaviour: Behaviour
    trial: Any
    parent: int | None = None
    """The place of the trial that it differs from."""
    changed: str = ""


class Search:
    """Iterating gives batches of behaviours. Each batch must be answered with `tell`."""

    def __init__(
        self,
        space: Space,
        starts: Iterable[Behaviour],
        trials: int,
        written: Callable[[Behaviour], Any],
        seed: int,
    ) -> None:
        """`written` gives what a behaviour amounts to as plain values, or `None` if it is
        impossible. No two trials amount to the same. Each start is taken only when it is due, and
        its keys with the value `...` are drawn."""
        import optuna  # It takes 0.2 s, which other commands are spared.

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(
            seed=seed % 2**32, n_startup_trials=4, n_ei_candidates=4, multivariate=False
        )
        self._study = optuna.create_study(direction="maximize", sampler=sampler)
        self._unusable = optuna.trial.TrialState.FAIL
        self._space, self._written, self._trials = space, written, trials
        self._starts, self._random = iter(starts), np.random.default_rng(seed)
        self.is_starting = True
        self._seen = {json.dumps(None)}
        self._batch: list[_Proposal] = []
        self._tried: list[Tried] = []
        self._as_told: list[float] = []
        self._gains: Counter[tuple[str, str]] = Counter()
        self._losses: Counter[tuple[str, str]] = Counter()
        """Each by strategy and key."""

    def __iter__(self) -> Iterator[list[Behaviour]]:
        while (left := self._trials - len(self._tried)) > 0:
            proposals = (self._next() for _ in range(min(_AT_ONCE, left)))
            self._batch = [one for one in proposals if one]
            if not self._batch:
                return
            yield [one.behaviour for one in self._batch]

    def tell(self, harms: Sequence[float]) -> None:
        """NaN stands for a behaviour that could not be measured."""
        for proposal, harm in zip(self._batch, harms, strict=True):
            harm = -math.inf if math.isnan(harm) else harm
            self._tried.append(Tried(proposal.behaviour, harm))
            self._as_told.append(harm)
            self._study.tell(proposal.trial, harm)
            if (parent := proposal.parent) is None:
                continue
            change = self._tried[parent].behaviour["strategy"], proposal.changed
            if harm == self._as_told[parent]:
                self._losses[change] += _IDLE
            else:
                (self._gains if harm > self._as_told[parent] else self._losses)[change] += 1

    def revise(self, behaviour: Behaviour, harm: float) -> None:
        """A behaviour has been measured more closely. With NaN, it is not varied any more."""
        place = [one.behaviour for one in self._tried].index(behaviour)
        self._tried[place] = Tried(behaviour, -math.inf if math.isnan(harm) else harm)

    def ranked(self) -> list[Tried]:
        """The most harmful first."""
        return sorted(self._tried, key=lambda one: -one.harm)

    def _next(self) -> _Proposal | None:
        for start in self._starts:
            kept = {key: value for key, value in start.items() if value is not ...}
            if proposal := self._propose(kept, start.keys() - kept.keys()):
                return proposal
        self.is_starting = False
        for _ in range(_ATTEMPTS):
            is_fresh = not self._tried or self._random.random() < _AFRESH
            if proposal := self._propose({}, None) if is_fresh else self._variant():
                return proposal
        return None

    def _variant(self) -> _Proposal | None:
        # One of each strategy, or a plateau of equals would crowd out the second-best idea.
        leaders = {one.behaviour["strategy"]: one for one in reversed(self.ranked())}
        parents = sorted(leaders.values(), key=lambda one: -one.harm)[:_PARENTS]
        parent = parents[min(self._random.geometric(0.6), len(parents)) - 1]
        old, ranges = parent.behaviour, self._space.ranges(parent.behaviour["strategy"])
        weights = np.array([self._promise(old, key, one) for key, one in ranges.items()])
        key = str(self._random.choice(list(ranges), p=weights / weights.sum()))
        if (span := _span(ranges[key])) and self._random.random() < _NUDGED:
            step = self._random.choice(_STEPS) * self._random.uniform(0.5, 1.5)
            moved = _place(span, old.get(key)) + step * self._random.choice((-1, 1))
            proposal = self._propose(old | {key: _at(span, 1 - abs(1 - abs(moved)))}, ())
        else:
            proposal = self._propose({one: old[one] for one in old if one != key}, [key])
        return proposal and proposal._replace(parent=self._tried.index(parent), changed=key)

    def _promise(self, parent: Behaviour, key: str, values: Between | Sequence[Any]) -> float:
        span, change = _span(values), (parent["strategy"], key)
        is_main = key.startswith("strategy.") or key in ("disguise", "accounts", "answers")
        is_inside = span is not None and 0 < _place(span, parent.get(key)) < 1
        record = (1 + self._gains[change]) / (1 + self._losses[change])
        return record * (_MAIN if is_main and is_inside else 1)

    def _propose(self, kept: Behaviour, free: Collection[str] | None) -> _Proposal | None:
        """Keep some choices and draw the `free` ones, or with `None` all others."""
        space = self._space
        shared = {key: one for key, one in space.general.items() if not key.startswith("strategy.")}
        known = space.ranges(kept["strategy"]) if "strategy" in kept else shared
        fixed = {
            key: _encoded(_name(kept, key), known[key], kept[key]) for key in kept.keys() & known
        }
        self._study.enqueue_trial(
            {name: one for part in fixed.values() for name, one in part.items()}
        )
        trial, behaviour = self._study.ask(), dict(kept)
        if "strategy" not in kept:
            behaviour["strategy"] = _drawn(trial, "strategy", list(space.strategies))
            keys = space.ranges(behaviour["strategy"])
            behaviour = {key: value for key, value in behaviour.items() if key in keys}
        for key, values in space.ranges(behaviour["strategy"]).items():
            is_free = key not in behaviour and (free is None or key in free)
            if is_free or fixed.get(key):
                behaviour.setdefault(key, _drawn(trial, _name(behaviour, key), values))
        behaviour = space.completed(behaviour)
        if (text := json.dumps(self._written(behaviour), sort_keys=True)) in self._seen:
            self._study.tell(trial, state=self._unusable)
            return None
        self._seen.add(text)
        return _Proposal(behaviour, trial)


def _name(behaviour: Behaviour, key: str) -> str:
    """Optuna's name for a choice. Two strategies may give one key different ranges."""
    return f"{behaviour['strategy']}:{key}" if key.startswith("strategy.") else key


def _span(values: Between | Sequence[Any]) -> Between | None:
    among = [values] if isinstance(values, Between) else values
    return next((one for one in among if isinstance(one, Between)), None)


def _drawn(trial: Any, name: str, values: Between | Sequence[Any]) -> Any:
    value = values
    if not isinstance(values, Between):
        value = values[trial.suggest_categorical(f"{name}?", range(len(values)))]
    if not isinstance(value, Between):
        return value
    return _at(value, trial.suggest_float(name, 0, 1))


def _at(span: Between, place: float) -> float:
    """The number at a place from 0 to 1, in few enough digits to be read."""
    low, high = span.low, span.high
    number = low * (high / low) ** place if span.log else low + (high - low) * place
    is_whole = isinstance(low, int) and isinstance(high, int)
    return min(max(round(number) if is_whole else float(f"{number:.3g}"), low), high)


def _place(span: Between, value: Any) -> float:
    """The inverse of `_at`. A value that is no number counts as the lowest."""
    if not isinstance(value, int | float) or value <= span.low:
        return 0.0
    if value >= span.high:
        return 1.0
    scale = math.log if span.log else float
    return float((scale(value) - scale(span.low)) / (scale(span.high) - scale(span.low)))


def _encoded(name: str, values: Between | Sequence[Any], value: Any) -> dict[str, Any]:
    """What makes `_drawn` give this value. Nothing if it is out of range."""
    if isinstance(values, Between):
        is_within = isinstance(value, int | float) and values.low <= value <= values.high
        return {name: _place(values, value)} if is_within else {}
    for place, one in enumerate(values):
        inner = _encoded(name, one, value) if isinstance(one, Between) else {}
        if inner or one == value:
            return {f"{name}?": place} | inner
    return {}
