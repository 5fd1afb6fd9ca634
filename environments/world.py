"""A running environment. It alone holds the truth."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from ..agents import Account, Brief, Population
from ..agents.answering import Response, Shown, respond
from ..agents.crowd import Crowd, Group
from ..core.arrays import UNKNOWN, Bools, Floats, Ints, compact
from ..core.errors import keys_under
from ..core.model import Agent, Model
from ..core.recorder import Coded
from ..inference.components import Answers, Component, Findings, Observed
from ..inference.components.answers import AnswerLog, WindowUnit
from ..inference.components.site import Purchase, Watcher
from .environment import Environment, Record, Spell
from .turns import TurnQueue, Turns, assignment_id

_WAITING_ANSWERS = 20_000
"""Enough to spread NumPy's overhead thin, and few enough to stay in the processor's cache."""


class World(ABC):
    """A subclass says what its agents are and what is true; the rest has defaults.

    An agent hands in a turn with `submit`. Turns wait in a queue and are answered many at a time
    by `settle`, which runs before anything can look at them. Draws are keyed by account and item,
    so the answers are the same as if each turn had been answered at once.
    """

    window_unit: ClassVar[WindowUnit] = "item"
    """What a component's window selects, each with all of its answers."""

    classes: Sequence[str]
    """The possible answers. Inside the engine an answer is a position in this list."""
    item_names: Sequence[str] | None = None
    crowd: Crowd

    def __init__(self, model: Model, settings: Environment) -> None:
        self.model = model
        self.settings = settings
        self.record = Record()
        self.log = AnswerLog(self.window_unit)
        self.watchers: list[Watcher] = []
        self.components: dict[str, Component] = {}
        """Their settings as they stand, for an attacker whose knowledge grants them."""
        self.answers_given = 0
        self._remembered = 0
        self._queue = TurnQueue()

    # Agents

    @abstractmethod
    def new_account(self) -> Account:
        """A blank agent of this world's class. `Crowd` gives it its population and traits."""

    def own_populations(self) -> dict[str, Population]:
        """Populations that come with the environment, each with its size."""
        return {}

    def populate(self, populations: Mapping[str, Population]) -> None:
        self.crowd = Crowd(self.model, populations, self.new_account, self.brief, self.settle)
        self.model.on_removal.append(self._strike_off)
        self.crowd.arena = self
        for name, population in populations.items():
            with keys_under("populations", name):
                self.foresee(name, population)

    def foresee(self, name: str, population: Population) -> None:
        """Before the run: a population will have these settings at some time."""
        self.crowd.check(name, population)

    def foresee_settings(self, settings: Environment) -> None:  # noqa: B027
        """Before the run: the environment will have these settings at some time."""

    def upcoming(self, account: Account) -> Ints:
        """The items that an account has yet to answer, where it can know them ahead."""
        return np.empty(0, dtype=np.int64)

    def _strike_off(self, agent: Agent) -> None:
        """Mesa users remove agents themselves, and `Crowd` must not go on counting those."""
        if isinstance(agent, Account):
            self.crowd.groups[agent.population].members.pop(agent.unique_id, None)

    def brief(self, population: str) -> Brief:
        return Brief(self.classes, self.item_names, self.model.stream.child("ring", population))

    def start(self, sizes: Mapping[str, int]) -> None:
        """Time 0: the first accounts join."""
        for name, size in sizes.items():
            self.crowd.join(name, size)
            self.crowd.schedule_arrivals(name)

    def arrive(self, population: str, count: int, leaves_at: float = math.inf) -> list[Account]:
        """Extra arrivals, together."""
        return self.crowd.join(population, count, leaves_at=leaves_at)

    def tidy(self) -> None:
        """Forget those who have left and whose answers nobody can still look at."""
        if len(self.model.joined) > 2 * max(len(self.model.agents_by_id), self._remembered):
            self.settle()
            self.crowd.forget_departed(except_for=self.log.all().account)
            self._remembered = len(self.model.joined)

    def configure(self, settings: Environment) -> None:
        """The timeline has changed a key that the settings list as `changeable`."""
        self.settle()
        self.settings = settings

    def expected_answers(self, spells: Sequence[Spell]) -> float | None:
        """Roughly how many answers the run will have, for `check`. Nobody has joined yet."""
        return None

    # Items

    @abstractmethod
    def truth(self, items: Ints) -> Ints:
        """Each item's right answer, or -1 where it is not known."""

    def gold(self, items: Ints) -> Ints:
        """The right answer where the operator knows it, and -1 elsewhere."""
        return np.full(len(items), UNKNOWN)

    def gold_share(self) -> float:
        """The share of items that are gold, which a white-box attacker knows."""
        return 0.0

    def record_items(self, items: Ints, **columns: Any) -> None:
        """Write these items to `items`, once each and in order, with any further columns."""
        truth, gold = Coded(self.truth(items), self.classes), self.gold(items) >= 0
        self.model.recorder["items"].extend(
            len(items), item=items, truth=truth, gold=gold, **columns
        )

    def show(self, turns: Turns) -> Shown:
        """The items of some turns, as agents meet them."""
        items = turns.slots
        return Shown(items, self.truth(items), turns.drift, self.gold(items) >= 0)

    # Answers

    def submit(
        self, account: Account, first: int, size: int, seconds: float, sitting: float = 0.0
    ) -> int:
        """Hand in a turn, now, on the items `first` to `first + size - 1`. Returns its assignment.

        `seconds` is how long it took, and `sitting` how long the agent has been at work.
        """
        alone = not self.crowd.groups[account.population].strategy.rowwise
        if alone or self._queue.answers >= _WAITING_ANSWERS:
            self.settle()
        assignment = assignment_id(account)
        drift = account.drifted(sitting) if account.drift else 0.0
        self._queue.add(account, (self.model.clock._now, assignment, first, size, seconds, drift))
        account.turns += 1
        if alone:
            self.settle()
        return assignment

    def settle(self) -> None:
        """Answer and record the turns that are waiting."""
        if not self._queue.answers:
            return
        turns, self._queue = self._queue.unpack(), TurnQueue()
        shown = self.show(turns)
        answers, disguised = np.empty(len(shown.items), np.int64), np.empty(len(shown.items), bool)
        for population, agents, who, rows in turns.by_population():
            group = self.crowd.groups[population]
            answers[rows], disguised[rows] = self.respond(
                group, agents, who, shown[rows], turns.slots[rows]
            )
        given = Answers(
            turns.time, turns.account, shown.items, answers, turns.seconds, turns.assignment
        )
        truth = self.truth(shown.items) if shown.guessed else shown.truth
        self.record_answers(given, np.where(truth < 0, UNKNOWN, answers == truth), disguised)

    def respond(
        self, group: Group, agents: Sequence[Account], who: Ints, shown: Shown, slots: Ints
    ) -> Response:
        return respond(group, agents, who, shown, self.others(group))

    def others(self, group: Group) -> Answers | None:
        """What a population's knowledge shows it of others' answers, if its strategy needs that."""
        if group.strategy.needs == "black_box" or group.strategy.planned:
            return None
        answers = self.log.all()
        return group.visible(answers[~np.isin(answers.account, list(group.members))])

    def record_answers(self, answers: Answers, correct: Ints, disguised: Bools, **own: Any) -> None:
        """Put answers before the components and into `events`, with any columns of one's own."""
        self.log.append(answers)
        for watcher in self.watchers:
            watcher.answered(answers)
        self.answers_given += len(answers)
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

    def answer_column(self, answers: Ints) -> Coded | Ints:
        return Coded(answers, self.classes)

    # What the operator can ask and do

    def briefing(self, component: Component) -> Any:
        """What a component is told before the first answer. Never truth that is not gold."""
        return None

    def audit(self, items: Ints) -> Ints:
        return self.truth(items)

    def still_open(self, units: Ints) -> Bools:
        """Which items (or assignments) can get more answers. The rest can be forgotten."""
        return np.full(len(units), self.window_unit == "item")

    def estimate_names(self) -> Sequence[str]:
        """The text for the labels in a component's findings."""
        return self.classes

    def item_columns(self, items: Ints) -> dict[str, Any]:
        """How the items that a component speaks of are written in the tables."""
        return {"item": items}

    def adopt(self, name: str, component: Component, findings: Findings) -> None:  # noqa: B027
        """Put a component's findings to use, as when a system is retrained."""

    def reject(self, work: Answers) -> Ints:
        """Refuse some work. Returns the assignments that could still be refused."""
        return compact(work.assignment)[0]

    def ban(self, accounts: Ints) -> Ints:
        """Returns those that were still there."""
        present = self.crowd.present(accounts.tolist())
        for account in present:
            self.crowd.leave(account, event=None)
        return np.array([account.unique_id for account in present], dtype=np.int64)

    @property
    def sells_answers(self) -> bool:
        """Whether `buy` works here."""
        return False

    def buy(self, items: Ints, answers: int) -> Purchase:
        """Ask for so many more answers to each of these items."""
        raise NotImplementedError

    # Metrics see everything and change nothing

    def honest_among(self, accounts: Ints) -> Ints:
        present = self.crowd.present(accounts.tolist())
        return np.array([one.unique_id for one in present if one.intent == "honest"], np.int64)

    def scored(self, findings: Findings) -> Bools:
        """Which of the findings' items count: the truth is known, and not to the operator."""
        return (self.truth(findings.items) >= 0) & (self.gold(findings.items) < 0)

    def measure(self, component: Component, seen: Observed, findings: Findings) -> dict[str, float]:
        """A component's metrics after a fit."""
        right: Floats = (findings.labels == self.truth(findings.items))[self.scored(findings)]
        return {"accuracy": float(right.mean())} if len(right) else {}

    def measure_world(self) -> dict[str, float]:
        """The environment's own metrics."""
        return {"answers": self.answers_given, "accounts": sum(self.crowd.headcounts().values())}


def _rows_of(column: Any, rows: Bools) -> Any:
    return Coded(column.codes[rows], column.names) if isinstance(column, Coded) else column[rows]
