"""What a world does for populations that pick their own items."""

from collections.abc import Mapping

import numpy as np

from ...agents.group import LivePopulation
from ...agents.lottery import Lottery
from ...core.arrays import Bools, Ints
from ...core.errors import InputError
from ...core.model import Model
from ...inference.components import Findings
from .items import Items
from .rankings import Rankings, counted, gini, label_scores


class Choosing(Items):
    """A world that offers `needs.CHOICE` defines `_choices`, and asks `_lottery` at each pick."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._rankings = Rankings()
        self._lotteries: dict[str, tuple[object, int, Lottery]] = {}
        self._attention: Ints | None = None
        """The honest answers to each item, once the world counts them."""

    def _choices(self) -> Ints:
        """The ids of all that there is to pick from. A lottery's places are among these."""
        raise NotImplementedError

    def _choices_of(self, items: Ints) -> Ints:
        """What was picked, for items that were answered. It is negative where nothing was."""
        return items

    def _targeted_choices(self, choices: Ints) -> Bools | None:
        """Which of these some ring is after, if any has targets."""
        return None

    def _best_class(self) -> int:
        return len(self.classes) - 1

    def _lottery(self, group: LivePopulation) -> Lottery:
        choice = group.choice
        edition = self._rankings.of(choice).current(self.model.now) if choice else 0
        known = self._lotteries.get(group.name)
        if known is None or known[0] is not choice or known[1] != edition:
            lottery = Lottery(self._rankings.weights(group, self._choices()))
            known = self._lotteries[group.name] = choice, edition, lottery
        return known[2]

    def _publish_ranking(self, name: str, findings: Findings) -> None:
        if ranking := self._rankings.of_component(name):
            if len(findings.accounts) and not len(findings.items):
                raise InputError(
                    f"a population chooses by {name}, which gives no labels to rank by"
                )
            items, scores = label_scores(findings, self.answer_type, self._best_class())
            choices = self._choices_of(items)
            ranking.publish(choices[choices >= 0], scores[choices >= 0])

    def _count_attention(self) -> None:
        if self._attention is None:
            self._attention = np.zeros(1, np.int64)

    def _attend(self, items: Ints) -> None:
        assert self._attention is not None
        choices = self._choices_of(items)
        self._attention = counted(self._attention, choices[choices >= 0])

    def _measure_attention(self) -> Mapping[str, float]:
        if self._attention is None:
            return {}
        counts = self._attention
        values = {"attention_gini": gini(counts.take(self._choices(), mode="clip"))}
        answered = np.flatnonzero(counts)
        if (targeted := self._targeted_choices(answered)) is not None:
            values["attention_targeted"] = counts[answered[targeted]].sum() / max(counts.sum(), 1)
        return values
