"""The rankings that a platform publishes, for the populations that choose by them."""

from array import array
from collections.abc import Mapping, Sequence

import numpy as np

from ...agents.choice import POPULARITY, Choice, Listing
from ...agents.group import LivePopulation
from ...core import needs
from ...core.answer_types import AnswerType, Numeric
from ...core.arrays import Floats, Ints, compact, known, positions
from ...core.errors import InputError, SettingError, suggest
from ...core.units import HOUR, format_duration
from ...inference.components import Component, Findings
from ...inference.components.component import Periodic


class PublishedRanking:
    """A score for some items. Each publication replaces the last, and has the next `edition`."""

    def __init__(self) -> None:
        self.edition = 0
        self.last = -1
        """No item with a higher id has a score."""

    def current(self, now: float) -> int:
        """The edition that an agent sees at this time."""
        return self.edition

    def scores(self, items: Ints) -> Floats | Ints:
        return np.zeros(len(items))


class ByLabel(PublishedRanking):
    def __init__(self) -> None:
        super().__init__()
        self._items, self._scores = np.empty(0, np.int64), np.array([-np.inf])

    def publish(self, items: Ints, scores: Floats) -> None:
        """An item that is named several times gets the mean."""
        self._items, place = compact(items)
        self._scores = np.append(np.bincount(place, scores) / np.bincount(place), -np.inf)
        self.edition, self.last = self.edition + 1, int(items.max(initial=-1))

    def scores(self, items: Ints) -> Floats:
        return self._scores[positions(self._items, items)]


class ByAnswers(PublishedRanking):
    """Brought up to date only when somebody answers or looks, which comes to the same."""

    def __init__(self, every: float) -> None:
        super().__init__()
        self._every = self._due = every
        self._counts = np.zeros(1, np.int64)  # The last entry stays 0, for the items beyond.
        self._fresh = array("q")

    def count(self, now: float, items: Sequence[int]) -> None:
        if now >= self._due:
            self.current(now)
        self._fresh.extend(items)

    def current(self, now: float) -> int:
        if now >= self._due:
            self._due = (now // self._every + 1) * self._every
            if self._fresh:
                items, self._fresh = np.array(self._fresh), array("q")
                self._counts = counted(self._counts, items)
                self.edition, self.last = self.edition + 1, max(self.last, int(items.max()))
        return self.edition

    def scores(self, items: Ints) -> Ints:
        return self._counts.take(items, mode="clip")


def counted(counts: Ints, items: Ints) -> Ints:
    """`counts` with one more for each of these items, lengthened so that its last entry is 0."""
    if (end := int(items.max(initial=0)) + 2) > len(counts):
        counts = np.pad(counts, (0, max(end - len(counts), len(counts))))
    np.add.at(counts, items, 1)
    return counts


def gini(counts: Ints) -> float:
    """Half the mean gap between two items' counts, over the mean count."""
    items_with = np.bincount(counts)
    below, total = np.cumsum(items_with)[:-1].astype(float), float(counts.sum())
    return float(below @ (len(counts) - below)) / (len(counts) * total) if total else 0.0


class Rankings:
    def __init__(self) -> None:
        self._all: dict[tuple[str | None, float | None], PublishedRanking] = {
            (None, None): PublishedRanking()
        }
        self.by_answers: list[ByAnswers] = []

    def foresee(
        self, choice: Choice, components: Mapping[str, Component], now: float, duration: float
    ) -> None:
        if (choice.by, choice.every) in self._all:
            return
        if now:
            raise InputError("only a timeline that was there at time 0 can set this")
        if choice.by == POPULARITY:
            if POPULARITY in components:
                raise SettingError(("by",), "this means popularity. Rename the component")
            if (every := choice.every or HOUR) >= duration:
                problem = f"the run ends before the first counts, after {format_duration(every)}"
                raise SettingError(("every",), problem)
            self.by_answers.append(ByAnswers(every))
            self._all[choice.by, choice.every] = self.by_answers[-1]
            return
        if (source := components.get(str(choice.by))) is None:
            hint = suggest(choice.by, [*components, POPULARITY])
            raise SettingError(("by",), f"no component is named {choice.by!r}. {hint}")
        if isinstance(source, Periodic) or needs.GUIDE in source.requires:
            raise SettingError(("by",), f"{source.kind_name} gives no labels to rank by")
        self._all[choice.by, None] = ByLabel()

    def of(self, choice: Choice) -> PublishedRanking:
        return self._all[choice.by, choice.every]

    def of_component(self, name: str) -> ByLabel | None:
        """If any population follows it."""
        ranking = self._all.get((name, None))
        return ranking if isinstance(ranking, ByLabel) else None

    def count(self, now: float, items: Sequence[int]) -> None:
        """These items have just got an answer each."""
        for ranking in self.by_answers:
            ranking.count(now, items)

    def weights(self, group: LivePopulation, items: Ints) -> Floats:
        """How a population's choice weighs these items."""
        if (choice := group.choice) is None or not len(items):
            return np.ones(len(items))
        listing = Listing(items, self.of(choice).scores(items), group.brief)
        weights = np.asarray(choice.weights(listing), dtype=np.float64)
        if weights.shape != items.shape or not 0 <= weights.min() <= weights.sum() < np.inf:
            problem = "must give each item a finite weight of 0 or more"
            raise InputError(f"the choice {choice.kind_name} {problem}")
        return weights


def label_scores(findings: Findings, kind: AnswerType, best: int) -> tuple[Ints, Floats]:
    """The labelled items, each with its rating, or with how surely it is of the class `best`."""
    rows = known(findings.labels)
    labels, sure = findings.labels[rows], np.nan_to_num(findings.confidence[rows], nan=1.0)
    scores = labels if isinstance(kind, Numeric) else np.where(labels == best, sure, -sure)
    # Equal means must tie, in whatever order they were summed.
    return findings.items[rows], scores.astype(np.float64).round(9)
