"""The plain vote."""

from .method import Inferred, TruthMethod
from .votes import Votes


class MajorityVote(TruthMethod, kind="majority_vote"):
    """The label with most answers wins."""

    def infer(self, votes: Votes) -> Inferred:
        return Inferred(votes.shares())
