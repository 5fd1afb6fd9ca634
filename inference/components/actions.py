"""How a component's findings feed back into the world."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Bools, Ints, among, compact, positions
from ...core.errors import InputError
from ...core.model import Model
from ...core.units import WEEK, format_duration
from .answers import Answers
from .component import Buy, Component, Findings, Observed
from .operator_view import OperatorView
from .tally import ActionCounts


def distrusted_work(component: Component, seen: Observed, findings: Findings) -> Ints:
    """The assignments that the component holds against their authors."""
    if findings.flagged is not None:
        return findings.flagged
    suspects = findings.accounts[findings.trust < component.threshold]
    answers = seen.with_withheld()
    return compact(answers.assignment[among(answers.account, suspects)])[0]


@dataclass
class Actions:
    """Those of one component."""

    model: Model
    world: OperatorView
    name: str
    tally: ActionCounts

    def take(self, component: Component, seen: Observed, findings: Findings) -> None:
        self.world.adopt(self.name, component, findings)
        if component.action != "none":
            answers = seen.with_withheld()
            work = answers[among(answers.assignment, distrusted_work(component, seen, findings))]
            if component.action == "flag":
                self.log("flag", agent=np.unique(work.account))
            elif len(work):
                authors = self._reject(work)
                for watcher in self.world.watchers:
                    watcher.rejected(authors)
                if component.action == "ban":
                    self._ban(np.unique(work.account))
                elif component.action == "suspend":
                    self._suspend(np.unique(work.account), component.suspend_for or WEEK)
                self.world.rejected(authors)
        if component.buy is not None:
            self._buy(component.buy, seen, findings)

    def audit(self, component: Component, items: Ints) -> Ints:
        self.tally.audits += len(items)
        self.tally.on_audits += len(items) * component.audit_cost
        self.log("audit", **self.world.item_columns(items))
        return self.world.audit(items)

    def log(self, event: str, **columns: Any) -> None:
        rows = len(next(iter(columns.values())))
        self.model.recorder["events"].extend(
            rows, time=self.model.now, event=event, component=self.name, **columns
        )

    def _reject(self, work: Answers) -> Ints:
        """Returns the author of each assignment that could still be refused."""
        assignments, firsts = np.unique(work.assignment, return_index=True)
        rejected = np.isin(assignments, self.world.reject(work))
        authors = work.account[firsts][rejected]
        self.world.log.discard(assignments)
        self.tally.rejections += len(authors)
        refused = assignments[rejected]
        unfair = self._count("rejections", authors)
        self._count("unfair_rejections", authors[unfair])
        more = self.world.rejection_columns(refused)
        self.log("reject", agent=authors, assignment=refused, unfair=unfair, **more)
        self.tally.discarded += len(assignments) - len(authors)
        return authors

    def _count(self, action: str, accounts: Ints) -> Bools:
        """Returns which of these accounts are honest."""
        names = self.world.populations_of(accounts)
        self.tally.by_population.update(f"{action}_{name}" for name in names)
        return np.isin(accounts, self.world.honest_among(accounts))

    def _suspend(self, accounts: Ints, seconds: float) -> None:
        suspended = self.world.suspend(accounts, self.model.now + seconds)
        honest = self._count("suspensions", suspended)
        self.tally.suspensions += len(suspended)
        self.tally.honest_suspended += int(honest.sum())
        self.log("suspend", agent=suspended, unfair=honest, value=format_duration(seconds))

    def _ban(self, accounts: Ints) -> None:
        banned = self.world.ban(accounts)
        honest = self._count("bans", banned)
        self.tally.bans += len(banned)
        self.tally.honest_banned += int(honest.sum())
        self.log("ban", agent=banned, unfair=honest)
        for watcher in self.world.watchers if len(banned) else ():
            watcher.banned(banned)

    def _buy(self, buy: Buy, seen: Observed, findings: Findings) -> None:
        if np.isnan(findings.confidence).any():
            raise InputError(f"{self.name} gives no confidence, so it cannot buy answers")
        places = positions(findings.items, seen.with_withheld().item)
        answers = np.bincount(places[places >= 0], minlength=len(findings.items))
        doubtful = (findings.confidence < buy.below) & (answers + buy.answers <= buy.up_to)
        purchase = self.world.buy(findings.items[doubtful], buy.answers)
        self.tally.bought += purchase.assignments
        self.tally.on_answers += purchase.cost
        self.log("buy", item=purchase.items)
