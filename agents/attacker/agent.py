"""The agent behind a ring of accounts."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ...core.arrays import Ints
from ...core.clock import Phase
from ...core.model import Agent
from ...core.units import DAY, HOUR
from ...inference.components import Answers, Component
from ...inference.components.answers import AnswerLog
from ...inference.components.operator_view import Watcher
from ..account import Account
from ..campaign import Campaign
from ..group import LivePopulation
from ..strategies import Outlook
from .memory import RepeatMemory
from .victims import disclosed

if TYPE_CHECKING:
    from ..crowd import Crowd

_IDLE = Campaign(register_again=False)
"""For an attacker whose block the timeline has taken away."""


class AttackerView(Protocol):
    """What an attacker needs of an environment. `World` implements this, and documents it."""

    watchers: list[Watcher]
    components: dict[str, Component]

    @property
    def log(self) -> AnswerLog: ...
    def arrive(self, population: str, count: int, leaves_at: float = ...) -> list[Account]: ...
    def upcoming(self, account: Account) -> Ints: ...
    def gold_share(self) -> float: ...
    def goal_met(self, group: LivePopulation, goal: float) -> bool | None: ...


class Attacker(Agent):
    """Buys a population's accounts, plans their answers and reacts to what befalls them.

    It changes course only at its reviews, so nothing depends on how answers were batched.
    """

    intent = "malicious"
    population = None

    def __init__(self, crowd: "Crowd", arena: AttackerView, group: LivePopulation) -> None:
        super().__init__(crowd.model)
        self._crowd, self._world, self._group = crowd, arena, group
        self.spent = 0.0
        self.earned = 0.0
        self._last_turn = 0, 0.0  # Its size and its reward.
        self.registered = 0
        self.bans = 0
        self.goal_met = self._has_stopped = self._is_broke = False
        self.disguise: float | None = None
        """What tuning has arrived at. Without it, each account has its own."""
        self.memory = RepeatMemory()
        self._ever: set[int] = set()
        self._leaves_at: dict[int, float] = {}  # Of the accounts present since the last review.
        self._lying_low: set[int] = set()
        self._vacancies: list[float] = []  # When each banned account was due to leave.
        self._working: set[int] = set()
        self._punished: set[int] = set()
        self._planned_for = 0
        self._planning_since = self.model.now
        self._has_news = False
        self._reviewed = self.model.now
        arena.watchers.append(self)
        self.model.recorder["agents"].add(
            agent=self.unique_id,
            name=group.name,
            joined=self.model.now,
            intent=group.settings.intent,
            knowledge=str(group.settings.knowledge),
            strategy=group.strategy.kind_name,
        )
        self.wake_at(self.model.now)

    @property
    def campaign(self) -> Campaign:
        return self._group.settings.campaign or _IDLE

    @property
    def _funds(self) -> float:
        campaign = self.campaign
        if campaign.budget is None:
            return math.inf
        return campaign.budget + campaign.reinvests * self.earned - self.spent

    # What the crowd asks of it

    def buy(self, wanted: int) -> int:
        """Pay for as many of these accounts as the budget allows. Returns how many."""
        cost, count = self.campaign.account_cost, wanted
        if self._has_stopped:
            return 0
        if cost:
            count = max(math.floor(min(wanted, self._funds / cost + 1e-9)), 0)
        self.spent += count * cost
        self.registered += count
        self._watch_funds()
        return count

    def pay_for(self, answers: int, reward: float) -> None:
        """One of its accounts has handed in a turn."""
        self.earned += reward
        if cost := self.campaign.answer_cost:
            self.spent += answers * cost
            self._last_turn = answers, reward
            self._watch_funds()

    def forfeit(self, rewards: float) -> None:
        self.earned -= rewards
        self._watch_funds()

    def _watch_funds(self) -> None:
        campaign, (answers, reward) = self.campaign, self._last_turn
        due = max(answers, 1) * campaign.answer_cost
        may_earn = campaign.reinvests and (not answers or self._funds + reward >= due - 1e-9)
        if due and not (may_earn or self._funds >= due - 1e-9 or self._is_broke):
            self._is_broke = True  # Accounts cannot leave in the middle of their own step.
            self.model.clock.wake(_OutOfMoney(self), self.model.now, Phase.TIMELINE)

    def stop(self, reason: str) -> None:
        """Close all accounts for good."""
        if not self._has_stopped:
            self._has_stopped = True
            self.log("stop", value=reason)
            for account in list(self._group.members.values()):
                self._crowd.leave(account)

    def enlist(self, accounts: Sequence[Account]) -> None:
        """Take over accounts, new or hijacked."""
        ids = [account.unique_id for account in accounts]
        self._ever.update(ids)
        self._leaves_at |= {account.unique_id: account.leaves_at for account in accounts}
        self._has_news |= bool(ids)
        if ids and self.campaign.lie_low:
            self._lying_low.update(ids)
            self.model.clock.wake(_Strike(self, ids), self.model.now + self.campaign.lie_low)
        if ids and self._group.strategy.planned and len(self._leaves_at) >= 2 * self._planned_for:
            self.start_over()

    def release(self, accounts: Sequence[Account]) -> None:
        """Give up accounts that move to another population."""
        for account in accounts:
            self._ever.discard(account.unique_id)
            self._lying_low.discard(account.unique_id)
            self._leaves_at.pop(account.unique_id, None)

    def dress(self, accounts: Sequence[Account]) -> None:
        """Overrule the disguise that accounts have drawn."""
        for account in accounts:
            if account.unique_id in self._lying_low:
                account._disguise = 1.0
            elif self.disguise is not None and self.campaign.tune_disguise:
                account._disguise = self.disguise

    def start_over(self) -> None:
        """Plan before the next turn: there is a new strategy, or the ring has doubled."""
        self._has_news, self._planning_since = True, self.model.now
        self.wake_at(self.model.now)

    def forget_vacancies(self) -> None:
        self._vacancies = []

    # What it watches

    def answered(self, answers: Answers) -> None:
        group = self._group
        if not (group.strategy.planned or self.campaign.tune_disguise):
            return
        is_own = np.array([account in self._ever for account in answers.account.tolist()], bool)
        self._working.update(set(answers.account[is_own].tolist()) - self._lying_low)
        if group.strategy.planned:
            self._has_news |= (
                not group.brief.picks_items or len(group.visible(answers[~is_own])) > 0
            )

    def rejected(self, accounts: Ints) -> None:
        self._punished.update(self._leaves_at.keys() & set(accounts.tolist()))

    def banned(self, accounts: Ints) -> None:
        own = [account for account in accounts.tolist() if account in self._leaves_at]
        self.bans += len(own)
        self._punished.update(own)
        self._vacancies += [self._leaves_at[account] for account in own]

    # What it does

    def step(self) -> None:
        now, every = self.model.now, self.campaign.every
        if now >= self._reviewed + every:
            self._pay_or_stop(now - self._reviewed)
            self._reviewed = now
            self._review()
        due = self._reviewed + every
        if self._group.strategy.planned:
            self._plan()
            # A young plan rests on few answers, so it is revised each time that its age doubles.
            due = min(due, now + max(now - self._planning_since, HOUR))
        self.wake_at(due)

    def strike(self, ids: list[int]) -> None:
        self._lying_low.difference_update(ids)
        members = self._group.members
        self._crowd.renew(self._group.name, [members[one] for one in ids if one in members])

    def _pay_or_stop(self, seconds: float) -> None:
        """It stops when its goal is met, or when it can no longer keep its accounts running."""
        campaign, members = self.campaign, self._group.members
        due = campaign.upkeep * len(members) * seconds / DAY
        left = self._funds
        self.spent += min(due, max(left, 0))
        if campaign.stop_at_goal and members:
            self.goal_met = bool(self._world.goal_met(self._group, campaign.goal))
        if members and (self.goal_met or (due and due >= left)):
            self.stop("goal met" if self.goal_met else "out of money")
        self._watch_funds()

    def _review(self) -> None:
        if self.campaign.learn_after:
            self.memory.learn(self.campaign.learn_after)
        self._tune()
        self._working, self._punished = set(), set()
        self._leaves_at = {one: self._leaves_at[one] for one in self._group.members}
        vacancies, self._vacancies = self._vacancies, []
        if self.campaign.register_again:
            for leaves_at, count in Counter(vacancies).items():
                if leaves_at > self.model.now:
                    for account in self._world.arrive(self._group.name, count, leaves_at):
                        self._crowd.schedule_departure(account)

    def _tune(self) -> None:
        tuning, group = self.campaign.tune_disguise, self._group
        punished = self._punished - self._lying_low
        if tuning is None or not (self._working or punished):
            return
        is_hurt = len(punished) > tuning.tolerance * len(self._working | punished)
        was = group.settings.disguise.mean() if self.disguise is None else self.disguise
        self.disguise = round(min(max(was + (tuning.up if is_hurt else -tuning.down), 0), 1), 9)
        self._crowd.renew(group.name, list(group.members.values()))

    def _plan(self) -> None:
        group = self._group
        if self._has_news and group.members:
            self._has_news, self._planned_for = False, len(group.members)
            group.strategy.study(disclosed(self._world.components, group.settings))
            group.strategy.plan(self.outlook())

    def outlook(self) -> Outlook:
        """All that it knows now."""
        group, answers = self._group, self._world.log.all()
        is_own = np.isin(answers.account, list(self._ever))
        upcoming = [self._world.upcoming(account) for account in group.members.values()]
        is_white_box = group.settings.knowledge.grants("white_box")
        return Outlook(
            brief=group.brief,
            others=group.visible(answers[~is_own]),
            own=answers[is_own],
            accounts=np.repeat(np.array([*group.members], np.int64), [*map(len, upcoming)]),
            items=np.concatenate([np.empty(0, np.int64), *upcoming]),
            gold_share=self._world.gold_share() if is_white_box else 0.0,
        )

    def figures(self) -> dict[str, float]:
        """For metrics."""
        figures = {"spent": self.spent, "registered": self.registered, "banned": self.bans}
        if self.campaign.reinvests or self.campaign.answer_cost:
            figures["earned"] = round(self.earned, 6)
        if self.campaign.stop_at_goal:
            figures["goal_met"] = self.goal_met
        if self.campaign.learn_after:
            figures["learnt"] = len(self.memory.known)
        if self.campaign.tune_disguise:
            start = self._group.settings.disguise.mean()
            figures["disguise"] = start if self.disguise is None else self.disguise
        return figures


@dataclass
class _OutOfMoney:
    attacker: Attacker

    def step(self) -> None:
        self.attacker.stop("out of money")


@dataclass
class _Strike:
    attacker: Attacker
    accounts: list[int]

    def step(self) -> None:
        self.attacker.strike(self.accounts)
