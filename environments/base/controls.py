"""What the operator can ask of a world, and do to it."""

from typing import Any

import numpy as np

from ...core import needs
from ...core.arrays import Floats, Ints, Values, compact
from ...core.errors import InputError, SettingError, suggest
from ...inference.components import Answers, Component, Findings
from ...inference.components.answer_key import AnswerKey
from ...inference.components.library import Library
from ...inference.components.operator_view import Purchase
from .answering import Answering


class Controls(Answering):
    answer_key: AnswerKey | None = None
    """What a survey's requester knows of its questionnaire, which components are shown."""
    library: Library | None = None
    """The questions and answers of a museum's guide, which components are shown."""

    def foresee_component(self, component: Component) -> None:
        """Before the run: a component will have these settings at some time."""
        needs.check(component.kind_name, component.requires, self.offers)
        if component.buy and not self.sells_answers:
            problem = "more answers can only be bought in an open market for labels"
            raise SettingError(("buy",), problem)
        if (name := component.trait) is not None and name not in (names := self._item_traits.names):
            raise InputError(
                f"{component.kind_name} needs items with the trait {name!r}, which this "
                f"environment lacks. {suggest(name, names) if names else ''}".strip()
            )

    def trait(self, name: str, items: Ints) -> Floats:
        """These items' values of one of their traits."""
        return self._item_traits.column(name, items)

    def audit(self, items: Ints) -> Values:
        """What an expert finds the right answers to be."""
        return self.truth(items)

    def concluded(self, name: str, findings: Findings) -> None:
        """A component has been fitted."""
        self._publish_ranking(name, findings)
        for exposure in self._exposures.all:
            exposure.concluded(name, findings)

    def publish(self, name: str, value: Any) -> None:
        """Make something public from now on."""
        self.model.clock.settle()
        self.public[name] = value

    def adopt(self, name: str, component: Component, findings: Findings) -> None:
        """Put a component's findings to use, as when a system is retrained."""

    def reject(self, work: Answers) -> Ints:
        """Refuse some work. Returns the assignments that could still be refused."""
        return compact(work.assignment)[0]

    def rejection_columns(self, assignments: Ints) -> dict[str, Any]:
        """Further columns for the rows in `events` of the work that has just been rejected."""
        return {}

    def suspend(self, accounts: Ints, until: float) -> Ints:
        """Returns those that were still there, and not suspended already."""
        active = [one for one in self.crowd.present(accounts.tolist()) if not one.is_suspended]
        for account in active:
            account.suspend(until)
        return np.array([account.unique_id for account in active], dtype=np.int64)

    def rejected(self, accounts: Ints) -> None:
        """Tell the author of each assignment that has just been rejected."""
        self.crowd.rejected(accounts)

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
