"""The plain vote."""

from typing import Any

from .method import Inferred, TruthMethod
from .votes import Votes


class MajorityVote(TruthMethod, kind="majority_vote"):
    """The label with most answers wins.

    A label's probability is its share of the task's answers, and `seed` breaks ties. It is the best
    rule if workers are equally good and independent, and classes equally common.

    >>> import pandas as pd
    >>> rows = zip("111222333", "abcabcabc", "xxyyyxxxy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> MajorityVote().fit(answers).confidence_.round(2).tolist()
    [0.67, 0.67, 0.67]
    """

    itemwise = True

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.itemwise = vars(cls).get("itemwise", False)  # A subclass may weigh the answers.

    def infer(self, votes: Votes) -> Inferred:
        return Inferred(votes.shares())
