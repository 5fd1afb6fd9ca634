"""What the operator needs of an environment."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from ...core.answer_types import AnswerType
from ...core.arrays import Bools, Ints, Values
from ...core.items import ItemTable
from .answer_key import AnswerKey
from .answers import AnswerLog, Answers
from .component import Component, Findings, Observed
from .library import Library


class Purchase(NamedTuple):
    items: Ints
    """Those that will get more answers."""
    assignments: int
    cost: float


class Watcher(Protocol):
    """Somebody who follows what happens to accounts, such as the attacker who owns some."""

    def answered(self, answers: Answers) -> None:
        """Answers come in batches of any size, so nothing may depend on where a batch ends."""

    def rejected(self, accounts: Ints) -> None:
        """The author of each assignment that has just been rejected."""

    def banned(self, accounts: Ints) -> None:
        """These have just left the model."""


class OperatorView(Protocol):
    """`environments.World` implements this, and documents it."""

    watchers: list[Watcher]

    @property
    def answer_type(self) -> AnswerType: ...
    @property
    def item_table(self) -> ItemTable: ...
    @property
    def scoring_revision(self) -> int | None: ...
    @property
    def log(self) -> AnswerLog: ...
    @property
    def answer_key(self) -> AnswerKey | None: ...
    @property
    def library(self) -> Library | None: ...
    def gold(self, items: Ints) -> Ints: ...
    def audit(self, items: Ints) -> Ints: ...
    def still_open(self, units: Ints) -> Bools: ...
    def label_column(self, labels: Values) -> Any: ...
    def concluded(self, name: str, findings: Findings) -> None: ...
    def item_columns(self, items: Ints) -> dict[str, Any]: ...
    def adopt(self, name: str, component: Component, findings: Findings) -> None: ...
    def reject(self, work: Answers) -> Ints: ...
    def ban(self, accounts: Ints) -> Ints: ...
    def buy(self, items: Ints, answers: int) -> Purchase: ...
    def rejected(self, accounts: Ints) -> None: ...
    def populations_of(self, accounts: Ints) -> list[str]: ...
    def measure_populations(
        self, findings: Findings, punished: Mapping[str, int]
    ) -> Mapping[str, float]: ...
    def honest_among(self, accounts: Ints) -> Ints: ...
    def measure(
        self, component: Component, seen: Observed, findings: Findings
    ) -> Mapping[str, float]: ...
