"""What visitors ask about. A question's topic is its first right answer."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from ...agents.lottery import Lottery
from ...core.arrays import UNKNOWN, Ints
from ...core.errors import InputError, SettingError, suggest
from ...core.streams import Stream
from .questions import Questions
from .split import VALIDATION

_TRIES = 20


class Topics:
    def __init__(self, questions: Questions) -> None:
        self._questions = questions

    @cached_property
    def of_question(self) -> Ints:
        """An irrelevant question has none."""
        irrelevant = np.full(len(self._questions.corpus.irrelevant), UNKNOWN)
        return np.append(self._questions.first_answers(), irrelevant)

    @cached_property
    def askable(self) -> Ints:
        """The topics that have a question outside the validation set."""
        return np.unique(self._questions.first_answers()[self._questions.sets != VALIDATION])

    @cached_property
    def _pools(self) -> dict[str, list[int]]:
        """The questions of each askable topic, in the same order."""
        names = self._questions.corpus.answer_names
        pools: dict[str, list[int]] = {names[topic]: [] for topic in self.askable.tolist()}
        for question in np.flatnonzero(self._questions.sets != VALIDATION).tolist():
            pools[names[self.of_question[question]]].append(question)
        return pools

    def check(self, shares: Mapping[str, float]) -> None:
        for name in shares:
            if name not in self._pools:
                problem = f"visitors have no question about this. {suggest(name, self._pools)}"
                raise SettingError((name,), problem)
        if (total := sum(shares.values())) > 1 + 1e-9:
            raise InputError(f"the shares add up to {total * 100:g}%")

    def steer(
        self, asked: list[int], shares: Mapping[str, float], chosen: Lottery | None, lots: Stream
    ) -> None:
        """Replace a visitor's usual questions with ones on the topics of the day, and the rest
        with ones on the topics that it chooses. No question is asked twice."""
        for place, usual in enumerate(asked):
            for _ in range(_TRIES if self.of_question[usual] >= 0 else 0):
                if (topic := self._draw(shares, chosen, lots)) is None:
                    break
                left = [one for one in self._pools[topic] if one == usual or one not in asked]
                if left:
                    asked[place] = left[int(lots.uniform() * len(left))]
                    break

    def _draw(
        self, shares: Mapping[str, float], chosen: Lottery | None, lots: Stream
    ) -> str | None:
        lot = lots.uniform()
        for name, share in shares.items():
            if (lot := lot - share) < 0:
                return name
        if chosen is None or chosen.is_empty:
            return None
        return self._questions.corpus.answer_names[int(self.askable[chosen.place(lots.uniform())])]
