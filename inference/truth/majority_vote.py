"""The plain vote."""

from typing import Any

from .method import Inferred, TruthMethod
from .votes import Votes


class MajorityVote(TruthMethod, kind="majority_vote"):
    """The label with most answers wins."""

    itemwise = True

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.itemwise = vars(cls).get("itemwise", False)  # A subclass may weigh the answers.

    def infer(self, votes: Votes) -> Inferred:
        return Inferred(votes.shares())
