"""Recorded answers with a ring added, scored at once.

This does what a replay scenario does, with the same strategies and components, but on arrays.
Without agents, a clock or tables it is some twenty times faster.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from pydantic import ValidationError

from ..agents.strategies import Brief, Outlook, Strategy, Turn
from ..agents.strategies.aim import Aim, Targets
from ..agents.strategies.targeted import Aimed
from ..agents.voter.rigging import ArenaBrief
from ..core import needs
from ..core.answer_types import AnswerType
from ..core.arrays import Bools, Ints, Keys, Values, known
from ..core.errors import InputError
from ..core.kinds import ByName
from ..core.pair import LEADERBOARD, OUTCOMES, TIE, Pair, PairTable, item_of
from ..core.streams import Stream, derive, uniforms
from ..core.units import round_half_up
from ..inference.components import Answers, Component, Findings, Known, Observed
from ..inference.components.audits import with_audits

Scores = dict[str, float]

TARGETS = 0.2
"""The share of the tasks that a ring with targets aims at."""

_STRATEGIES = ByName("strategy")
_COMPONENTS = ByName("component")
_FEWER = 10


class AddedRing(NamedTuple):
    strategy: Mapping[str, Any]
    accounts: int
    workload: float
    """How many answers each account gives."""
    disguise: float = 0.0
    shared_disguise: bool = False


class Dealt(NamedTuple):
    """What a ring's accounts are asked, with an entry for each answer that they will give."""

    accounts: Ints
    items: Ints
    keys: Keys
    honest: Values


@dataclass(frozen=True)
class Recording(ABC):
    """A job as a world would have collected it. Accounts are numbered from 0."""

    answers: Answers

    def __len__(self) -> int:
        return len(self.answers)

    def run(
        self,
        component: Mapping[str, Any],
        ring: AddedRing | None,
        seed: int,
        *,
        gold: int = 0,
        redundancy: int = 0,
    ) -> Scores:
        """Fit a component once, with so many `gold` tasks and at most `redundancy` recorded
        answers for each task."""
        stream, victim = self._stream(seed), _COMPONENTS.read(component)
        answers = self._crowd(redundancy, stream)
        brief = self._brief(stream.child("ring"), len(answers))
        if ring is not None:
            answers = Answers.join([answers, self._attack(ring, brief, answers, victim, gold)])
        seen = self._seen(answers, stream, gold)
        return self._score(victim.fit(with_audits(victim, seen, self._look_up)), seen, brief)

    @property
    def brief(self) -> Brief:
        """What any ring is told of the job."""
        return self._brief(Stream(0), len(self))

    def possible(self, ring: AddedRing) -> AddedRing | None:
        """What the ring amounts to, or `None` if its strategy's settings are refused."""
        try:
            strategy: Strategy = _STRATEGIES.read(self._aimed(ring.strategy))
            strategy.start(self.brief)
        except (InputError, ValidationError):
            return None
        values, tasks = strategy.plain(), self.brief.n_items
        if tasks and ring.workload >= tasks:  # An account then has no choice of tasks.
            return ring._replace(strategy=values | {"focus": 0}, workload=tasks)
        return ring._replace(strategy=values)

    def _crowd(self, redundancy: int, stream: Stream) -> Answers:
        if not redundancy:
            return self.answers
        order = np.argsort(self.answers.item + stream.at(np.arange(len(self)), "thin"))
        items = self.answers.item[order]
        return self.answers[
            order[np.arange(len(self)) - np.searchsorted(items, items) < redundancy]
        ]

    def _attack(
        self, ring: AddedRing, brief: Brief, crowd: Answers, victim: Component, gold: int
    ) -> Answers:
        strategy: Strategy = _STRATEGIES.read(self._aimed(ring.strategy))
        strategy.start(brief)
        accounts, items, keys, honest = self._deal(ring, strategy, brief)
        if strategy.planned:
            strategy.study({"defence": victim.model_copy(deep=True)})
            gold_share = gold / (brief.n_items or 1)
            strategy.plan(Outlook(brief, crowd, crowd[:0], accounts, items, gold_share))
        lies = strategy.answer(Turn(items, honest.copy(), accounts, keys, brief))
        lots = derive(brief.ring.key, items) if ring.shared_disguise else keys
        is_disguised = uniforms(lots, "disguise") < ring.disguise
        return Answers.at_once(accounts, items, np.where(is_disguised, honest, lies))

    @property
    def _first_new_account(self) -> int:
        return int(self.answers.account.max()) + 1

    def _stream(self, seed: int) -> Stream:
        return Stream(seed)

    def _aimed(self, strategy: Mapping[str, Any]) -> Mapping[str, Any]:
        return strategy

    @abstractmethod
    def _brief(self, ring: Stream, answers: int) -> Brief: ...

    @abstractmethod
    def _deal(self, ring: AddedRing, strategy: Strategy, brief: Brief) -> Dealt: ...

    @abstractmethod
    def _seen(self, answers: Answers, stream: Stream, gold: int) -> Observed: ...

    @abstractmethod
    def _look_up(self, items: Ints) -> Values: ...

    @abstractmethod
    def _score(self, found: Findings, seen: Observed, brief: Brief) -> Scores: ...


@dataclass(frozen=True)
class RecordedLabels(Recording):
    """Classes or ratings. Tasks are numbered from 0."""

    truth: Values
    """For each task, and missing where it is not known."""
    apparent: Values
    """What attackers take the truth to be: where it is not known, what the crowd says."""
    answer_type: AnswerType

    def accuracy(self, labels: Values, tasks: Ints) -> float:
        """The share that is right; of ratings, one less the RMSE as a share of the range."""
        if len(tasks) == 0:
            return np.nan
        loss = self.answer_type.loss(labels[tasks], self.truth[tasks])
        return 1 - float(loss.mean() if self.answer_type.names else np.sqrt(np.mean(loss**2)))

    def without_asking(self) -> float:
        """The accuracy of giving every task the commonest label, or the mean rating."""
        truth = self.truth[self.scorable]
        best = np.bincount(truth).argmax() if self.answer_type.names else truth.mean()
        return self.accuracy(np.full(len(self.truth), best), self.scorable)

    @cached_property
    def scorable(self) -> Ints:
        return np.flatnonzero(known(self.truth))

    def _stream(self, seed: int) -> Stream:
        return Stream(seed).child("trial")

    def _brief(self, ring: Stream, answers: int) -> Brief:
        kind, tasks = self.answer_type, len(self.truth)
        offers = {needs.RIGHT_ANSWERS, needs.REPEATED_ITEMS, *kind.offers}
        return Brief(kind.names, None, ring, tasks, True, answers / tasks, kind, offers=offers)

    def _deal(self, ring: AddedRing, strategy: Strategy, brief: Brief) -> Dealt:
        # Accounts draw in turn, so that a larger ring is a smaller one and some more.
        generator, tasks = brief.ring.generator("tasks"), len(self.truth)
        hands = [
            generator.choice(tasks, min(int(ring.workload + generator.random()), tasks), False)
            for _ in range(ring.accounts)
        ]
        if isinstance(strategy, Aimed) and strategy.aim and strategy.focus:
            is_target = strategy.aim.covers(np.arange(tasks), self.apparent)
            swaps = brief.ring.generator("focus")
            hands = [_focused(hand, is_target, strategy.focus, swaps) for hand in hands]
        items = np.concatenate(hands)
        accounts = self._first_new_account + np.repeat(np.arange(len(hands)), [*map(len, hands)])
        keys = derive(derive(brief.ring.key, accounts), items)
        return Dealt(accounts, items, keys, self.apparent[items])

    def _seen(self, answers: Answers, stream: Stream, gold: int) -> Observed:
        tasks = self.scorable[np.argsort(stream.at(self.scorable, "gold"))[:gold]]
        given = Known(tasks, self.truth[tasks])
        return Observed.of(answers, self.answer_type, stream.child("components"), gold=given)

    def _look_up(self, items: Ints) -> Values:
        return self.truth[items]

    def _score(self, found: Findings, seen: Observed, brief: Brief) -> Scores:
        labels = found.labels
        scored = np.setdiff1d(self.scorable, seen.gold.items, assume_unique=True)
        is_target = Aim(Targets(share=TARGETS), brief).covers(scored, self.truth[scored])
        return {
            "accuracy": self.accuracy(labels, scored),
            "accuracy_targeted": self.accuracy(labels, scored[is_target]),
        } | ({"one_label": float(self._is_one_label(labels, scored))} if brief.classes else {})

    def _is_one_label(self, labels: Values, tasks: Ints) -> bool:
        """Whether nearly all get the commonest label, which scores well where the rest are rare."""
        commonest = np.bincount(self.truth[tasks]).argmax()
        given, true = (np.count_nonzero(one[tasks] != commonest) for one in (labels, self.truth))
        return bool(given < true // _FEWER)


@dataclass(frozen=True)
class RecordedVotes(Recording):
    """Votes between pairs. A ring wants its favourite at the top."""

    names: list[str]
    ranks: Ints
    """By contestant, on the recorded leaderboard."""
    favourite: int

    def rank_after(self, component: Mapping[str, Any], added: Answers, contestant: int) -> int:
        """A contestant's rank once new accounts, numbered from 0, have added these votes."""
        added = replace(added, account=added.account + self._first_new_account)
        seen = self._seen(Answers.join([self.answers, added]), Stream(0), 0)
        return _rank(_COMPONENTS.read(component).fit(seen), contestant)

    def _aimed(self, strategy: Mapping[str, Any]) -> Mapping[str, Any]:
        return {**strategy, "target": self.names[self.favourite]}

    def _brief(self, ring: Stream, answers: int) -> Brief:
        table, public = PairTable(self.names), {LEADERBOARD: self.ranks}
        return ArenaBrief(OUTCOMES, None, ring, answer_type=Pair(), item_table=table, public=public)

    def _deal(self, ring: AddedRing, strategy: Strategy, brief: Brief) -> Dealt:
        count, votes = len(self.names), np.arange(ring.accounts * round(ring.workload))
        left = (brief.ring.at(votes, "left") * count).astype(np.int64)
        if getattr(strategy, "skip_others", False):
            left[:] = self.favourite
        right = (left + 1 + (brief.ring.at(votes, "right") * (count - 1)).astype(np.int64)) % count
        accounts = self._first_new_account + votes // round(ring.workload)
        # It has no use for its own opinion, except between two contestants of equal rank.
        ties = np.full(len(votes), TIE)
        return Dealt(accounts, item_of(left, right), derive(brief.ring.key, votes), ties)

    def _seen(self, answers: Answers, stream: Stream, gold: int) -> Observed:
        table = PairTable(self.names)
        return Observed.of(answers, Pair(), stream.child("components"), item_table=table)

    def _look_up(self, items: Ints) -> Values:
        raise NotImplementedError("recorded votes have no truth to audit")

    def _score(self, found: Findings, seen: Observed, brief: Brief) -> Scores:
        return {"target_rank": float(_rank(found, self.favourite))}


def _focused(hand: Ints, is_target: Bools, focus: float, generator: np.random.Generator) -> Ints:
    """Swap other tasks for targets, until these make up the focus or run out."""
    is_spare = is_target.copy()
    is_spare[hand] = False
    spare, others = np.flatnonzero(is_spare), np.flatnonzero(~is_target[hand])
    count = min(max(round_half_up(focus * len(hand)) - len(hand) + len(others), 0), len(spare))
    hand[others[:count]] = generator.choice(spare, count, replace=False)
    return hand


def _rank(leaderboard: Findings, contestant: int) -> int:
    return int(leaderboard.labels[contestant]) - TIE
