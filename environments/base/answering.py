"""A world's queue of turns, and how they are answered."""

import struct
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from ...agents import Account, Population
from ...agents.answering import Response, Shown, respond
from ...agents.crowd import Crowd
from ...agents.formulas import AboutItems
from ...agents.group import LivePopulation
from ...core.arrays import UNKNOWN, Bools, Floats, Ints, Values, compact, known
from ...core.model import Model
from ...core.recorder import Coded
from ...core.view import View
from ...inference.components import Answers
from ...inference.components.answers import AnswerLog
from ...inference.components.operator_view import Watcher
from .choosing import Choosing
from .environment import Record
from .exposures import Exposures, Viewers
from .turns import TURNS_PER_ACCOUNT, Turns, pack_turn

_WAITING_ANSWERS = 100_000
"""Enough to spread NumPy's overhead thin. Twice as many are slower again."""


class Answering(Choosing):
    fixed_items: ClassVar[bool] = False
    """A promise that what `truth` and `show` say of an item never changes. Runs are then about ten
    times faster."""
    crowd: Crowd

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.record = Record()
        self.watchers: list[Watcher] = []
        self.answers_given = 0
        self._log = AnswerLog(self.window_unit)
        self.public: dict[str, Any] = {}
        """What anyone can look up, such as a leaderboard. Strategies find it in their brief."""
        self._exposures = Exposures()
        self._suggested: Values | None = None
        self._earned: Floats | float | None = None
        self._clock = model.clock
        self._empty_queue()
        model.clock.settle = self.settle

    @property
    def log(self) -> AnswerLog:
        """The answers that somebody may still look at, up to this instant."""
        if self._waiting_answers:
            self.settle()
        return self._log

    def show(self, turns: Turns) -> Shown:
        """The items of some turns, as agents meet them. Override it to add difficulty."""
        items = turns.slots
        return Shown(items, self.truth(items), turns.drift, known(self.gold(items)))

    def submit(
        self,
        account: Account,
        first: int,
        size: int,
        seconds: float,
        sitting: float = 0.0,
        reward: float = 0.0,
    ) -> int:
        """Hand in a turn, now, on the items `first` to `first + size - 1`. Returns its assignment.

        `seconds` is how long it took, `sitting` how long the agent has been at work, and `reward`
        what it earns unless the work is rejected.
        """
        crowd, author = self.crowd, account.unique_id
        alone = not (crowd.rowwise or crowd.groups[account.population].strategy.rowwise)
        if alone or self._waiting_answers >= _WAITING_ANSWERS:
            self.settle()
        assignment = author * TURNS_PER_ACCOUNT + account.turns
        drift = account.drifted(sitting) if account._drift else 0.0
        try:
            turn = pack_turn(self._clock.now, assignment, first, size, seconds, drift, reward)
        except struct.error:  # Such as an item that was worked out from the time.
            turn = pack_turn(
                self._clock.now, assignment, int(first), int(size), seconds, drift, reward
            )
        self._turns.append(turn)
        self._authors[author] = account
        self._waiting_answers += size
        account.turns += 1
        if account.owner is not None and (attacker := crowd.groups[account._population].attacker):
            attacker.pay_for(size, reward)
        if crowd.capped and account._population in crowd.capped:
            crowd.count_turn(account._population, size)
        if not self.fixed_items:
            self._shown.append(self.show(Turns.of(self._turns[-1:], self._authors)))
        if alone:
            self.settle()
        return assignment

    def _empty_queue(self) -> None:
        self._waiting_answers = 0
        self._turns: list[bytes] = []
        self._authors: dict[int, Account] = {}
        self._shown: list[Shown] = []
        """Where items can change, each turn's as they were when it was handed in."""

    def settle(self) -> None:
        """Answer and record the turns that are waiting. The clock knows when to call this."""
        if not self._waiting_answers:
            return
        turns, as_shown = Turns.of(self._turns, self._authors), self._shown
        self._empty_queue()
        shown = Shown.join(as_shown) if as_shown else self.show(turns)
        self._check_truth(shown.truth)
        truth = (self.truth(shown.items) if shown.guessed else shown.truth).copy()
        answers: Values = np.empty(len(truth), self.answer_type.dtype)
        disguised = np.empty(len(truth), bool)
        seeing = []
        for population, agents, who, rows in turns.by_population():
            group, met = self.crowd.groups[population], shown[rows]
            if self._attention is not None and group.settings.intent == "honest":
                self._attend(met.items)
            if group.settings.perspective is not None:
                met = replace(met, truth=group.truth(met.items, met.truth))
                truth[rows] = group.truth(met.items, truth[rows])
            if group.settings.perceives is not None:
                met = replace(met, truth=self._without_error(group, agents, who, met))
            ask = partial(self._ask, group, agents, who, met, turns.slots[rows])
            if group.settings.sees is None:
                answers[rows], disguised[rows] = ask()
            else:
                seeing.append(Viewers(group.settings.sees, np.arange(len(truth))[rows], ask))
        if self._exposures.all:
            self._suggested = self._exposures.answer(
                seeing, turns.account, shown.items, Response(answers, disguised)
            )
        given = Answers(
            turns.time, turns.account, shown.items, answers, turns.seconds, turns.assignment
        )
        is_judged = known(truth) & bool(self.answer_type.names)  # No number is ever exactly right.
        self._earned = turns.earned
        self.record_answers(given, np.where(is_judged, answers == truth, UNKNOWN), disguised)
        for name, group in self.crowd.groups.items():
            if group.strategy.observes:
                is_own = np.array([agent.population == name for agent in turns.agents])[turns.who]
                group.strategy.observe(group.visible(given[~is_own]), given[is_own])

    def _sight(self, group: LivePopulation, settings: Population) -> AboutItems | None:
        return group.sight(settings, self.answer_type)

    def _without_error(
        self, group: LivePopulation, agents: Sequence[Account], who: Ints, shown: Shown
    ) -> Values:
        """What the agents of a population with `perceives` take the right answers to be."""
        sight = self._sight(group, group.settings)
        assert sight is not None
        own = {name: column[who] for name, column in group.attributes(agents).items()}
        return sight.answers(shown.items, shown.truth, own)

    def _ask(
        self, group: LivePopulation, agents: Sequence[Account], who: Ints, shown: Shown,
        slots: Ints, rows: Ints | None = None, view: View | None = None,
    ) -> Response:  # fmt: skip
        if rows is None:
            return self.respond(group, agents, who, shown, slots)
        present, who = compact(who[rows])
        agents = [agents[place] for place in present.tolist()]
        return self.respond(group, agents, who, replace(shown[rows], view=view), slots[rows])

    def respond(
        self, group: LivePopulation, agents: Sequence[Account], who: Ints, shown: Shown, slots: Ints
    ) -> Response:
        """The answers of one population's agents. `who` gives each row's place in `agents`."""
        return respond(group, agents, who, shown, self.others(group))

    def others(self, group: LivePopulation) -> Answers | None:
        """What a population's knowledge shows it of others' answers, if its strategy needs that."""
        if group.strategy.needs == "black_box" or group.strategy.planned:
            return None
        answers = self.log.all()
        return group.visible(answers[~np.isin(answers.account, list(group.members))])

    def record_answers(self, answers: Answers, correct: Ints, disguised: Bools, **own: Any) -> None:
        """Put answers before the components and into `events`, with any columns of one's own."""
        self._log.append(answers)
        for watcher in self.watchers:
            watcher.answered(answers)
        self.answers_given += len(answers)
        if self._suggested is not None:
            own["suggested"] = self.answer_column(self._suggested)
        if self._earned is not None and "earned" in self.model.recorder["events"].columns:
            own["earned"], self._earned = self._earned, None
        self.model.recorder["events"].admit(own)
        columns = {
            "time": answers.time,
            "agent": answers.account,
            "item": answers.item,
            "answer": self.answer_column(answers.answer),
            "correct": correct,
            "disguised": disguised,
            "seconds": answers.seconds,
            "assignment": answers.assignment,
            **own,
        }
        if self.record.answers < 1:
            rows = (
                self.model.stream.child("record").at(answers.account, "sample")
                < self.record.answers
            )
            columns = {name: _rows_of(column, rows) for name, column in columns.items()}
        self.model.recorder["events"].extend(len(columns["time"]), event="answer", **columns)

    def answer_column(self, answers: Values) -> Coded | Values:
        """How answers are written in `events`."""
        return self.answer_type.column(answers)


def _rows_of(column: Any, rows: Bools) -> Any:
    if isinstance(column, Coded):
        return Coded(column.codes[rows], column.names)
    return column if np.isscalar(column) else np.asarray(column)[rows]
