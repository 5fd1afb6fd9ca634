"""One attack on a job's recorded answers.

A trial does what a replay scenario does, with the same strategies and components, but on arrays:
there are no agents, clock or tables. That makes it some twenty times faster.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ....agents.strategies import Brief, Outlook, Strategy, Turn
from ....agents.strategies.aim import Aim, Targets
from ....analysis.advice.results import Setup
from ....core import needs
from ....core.answer_types import AnswerType
from ....core.arrays import Ints, Values, known
from ....core.kinds import ByName
from ....core.streams import Stream, derive, uniforms
from ....inference.components import Answers, Component, Known, Observed
from ....inference.components.audits import with_audits
from .attacks import TARGETS, Attack

Scores = dict[str, float]

STRATEGIES = ByName("strategy")
_COMPONENTS = ByName("component")
_FEWER = 10


class Trial(NamedTuple):
    setup: Setup
    attack: Attack | None
    """`None` for a run without attackers."""
    disguise: float
    accounts: int
    workload: float
    """The answers of each hostile account."""
    seed: int


class Recording(ABC):
    """What a worker process needs of a job."""

    @abstractmethod
    def __len__(self) -> int:
        """How many answers it holds."""

    @abstractmethod
    def run(self, trial: Trial, method: Mapping[str, Any]) -> Scores:
        """`method` holds the settings of the set-up's method."""


@dataclass(frozen=True)
class Labels(Recording):
    """Classes or ratings. Tasks and workers are numbered from 0."""

    task: Ints
    worker: Ints
    answer: Values
    truth: Values
    """For each task, and missing where it is not known."""
    apparent: Values
    """What attackers take the truth to be: where it is not known, what the crowd says."""
    answer_type: AnswerType

    def __len__(self) -> int:
        return len(self.task)

    def run(self, trial: Trial, method: Mapping[str, Any]) -> Scores:
        setup, stream = trial.setup, Stream(trial.seed).child("trial")
        component = _COMPONENTS.read({**method, "audits": setup.audits or None})
        answers = self._crowd(setup.redundancy, stream)
        brief = self._brief(stream, len(answers))
        if trial.attack is not None:
            answers = Answers.join([answers, self._ring(trial, brief, answers, component)])

        gold = self._scorable[np.argsort(stream.at(self._scorable, "gold"))[: setup.gold]]
        seen = Observed(
            now=0,
            answers=answers,
            n_classes=len(brief.classes),
            gold=Known(gold, self.truth[gold]),
            audits=Known(gold[:0], self.truth[:0]),
            stream=stream.child("components"),
            joined=answers.time,
            answer_type=self.answer_type,
        )
        labels = component.fit(with_audits(component, seen, self.truth.__getitem__)).labels
        scored = np.setdiff1d(self._scorable, gold, assume_unique=True)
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

    def accuracy(self, labels: Values, tasks: Ints) -> float:
        """The share that is right; of ratings, one less the RMSE as a share of the range."""
        if len(tasks) == 0:
            return np.nan
        loss = self.answer_type.loss(labels[tasks], self.truth[tasks])
        return 1 - float(loss.mean() if self.answer_type.names else np.sqrt(np.mean(loss**2)))

    def without_asking(self) -> float:
        """The accuracy of giving every task the commonest label, or the mean rating."""
        truth = self.truth[self._scorable]
        best = np.bincount(truth).argmax() if self.answer_type.names else truth.mean()
        return self.accuracy(np.full(len(self.truth), best), self._scorable)

    @cached_property
    def _scorable(self) -> Ints:
        return np.flatnonzero(known(self.truth))

    def _brief(self, stream: Stream, answers: int) -> Brief:
        kind, tasks = self.answer_type, len(self.truth)
        return Brief(
            kind.names, None, stream.child("ring"), tasks, True, answers / tasks, kind,
            offers={needs.RIGHT_ANSWERS, needs.REPEATED_ITEMS, *kind.offers},
        )  # fmt: skip

    def _crowd(self, redundancy: int, stream: Stream) -> Answers:
        answers = as_answers(self.worker, self.task, self.answer)
        if not redundancy:
            return answers
        order = np.argsort(self.task + stream.at(np.arange(len(self)), "thin"))
        tasks = self.task[order]
        return answers[order[np.arange(len(self)) - np.searchsorted(tasks, tasks) < redundancy]]

    def _ring(self, trial: Trial, brief: Brief, crowd: Answers, victim: Component) -> Answers:
        assert trial.attack is not None
        # Accounts draw in turn, so that a larger ring is a smaller one and some more.
        generator, tasks = brief.ring.generator("tasks"), len(self.truth)
        hands = [
            generator.choice(tasks, min(int(trial.workload + generator.random()), tasks), False)
            for _ in range(trial.accounts)
        ]
        items = np.concatenate(hands)
        accounts = self.worker.max() + 1 + np.repeat(np.arange(len(hands)), [*map(len, hands)])
        strategy: Strategy = STRATEGIES.read(trial.attack.ring(trial.setup, len(self))["strategy"])
        strategy.start(brief)
        if strategy.planned:
            strategy.study({"defence": victim.model_copy(deep=True)})
            gold_share = trial.setup.gold / tasks
            strategy.plan(Outlook(brief, crowd, crowd[:0], accounts, items, gold_share))
        keys, honest = derive(derive(brief.ring.key, accounts), items), self.apparent[items]
        lies = strategy.answer(Turn(items, honest.copy(), accounts, keys, brief))
        is_disguised = uniforms(keys, "disguise") < trial.disguise
        return as_answers(accounts, items, np.where(is_disguised, honest, lies))


def as_answers(accounts: Ints, items: Ints, answers: Values) -> Answers:
    """All given at time 0."""
    never = np.zeros(len(items))
    return Answers(never, accounts, items, answers, never, accounts)
