"""How a ring comes to know tests by meeting them again."""

from collections import defaultdict

import numpy as np

from ...core.arrays import Bools, Ints


class RepeatMemory:
    def __init__(self) -> None:
        self.known: Ints = np.empty(0, dtype=np.int64)
        """The contents that the ring recognises."""
        self._meetings: defaultdict[int, set[int]] = defaultdict(set)

    def meet(self, contents: Ints, occasions: Ints) -> Bools:
        """Note what the ring has been shown, and say which of it is known already."""
        is_known = np.isin(contents, self.known)
        new = zip(contents[~is_known].tolist(), occasions[~is_known].tolist(), strict=True)
        for content, occasion in new:
            self._meetings[content].add(occasion)
        return is_known

    def learn(self, after: int) -> None:
        learnt = [content for content, met in self._meetings.items() if len(met) >= after]
        self.known = np.union1d(self.known, np.array(learnt, dtype=np.int64))
        for content in learnt:
            del self._meetings[content]
