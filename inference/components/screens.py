"""Components that screen submissions: questionnaires, HITs or visits. Each scores one
from 0 to 1."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from ...core import needs
from ...core.arrays import Bools, Floats, Ints, compact
from ...core.units import Period, Share
from ..screening.cutoffs import INDICES, Cutoffs, Index, all_indices
from .answers import Answers
from .component import Findings, Observed, Periodic


@dataclass(frozen=True)
class AnswerKey:
    """What a requester knows of its own questionnaire. Opinion items have the first ids."""

    points: Ints
    """How many options each opinion item has."""
    reverse: Bools
    scales: Sequence[Sequence[int]]
    """The items of each topic that has two or more."""
    right: Bools
    """[check, option]. The checks' ids follow the items', and run on for each rewording."""

    def is_check(self, items: Ints) -> Bools:
        return items >= len(self.points)

    def check_of(self, items: Ints) -> Ints:
        return (items - len(self.points)) % max(len(self.right), 1)

    def passes(self, items: Ints, answers: Ints) -> Bools:
        """For answers to checks."""
        return self.right[self.check_of(items), answers]

    def opinions(self, answers: Answers, submission: Ints) -> Floats:
        """[submission, opinion item], in scale points from 1. `submission` numbers the answers."""
        rows = ~self.is_check(answers.item)
        matrix = np.full((submission.max(initial=-1) + 1, len(self.points)), np.nan)
        matrix[submission[rows], answers.item[rows]] = answers.answer[rows] + 1
        return matrix


class Screen(Periodic):
    """A screen implements `score`. An account's score is the mean of its submissions'."""

    requires: ClassVar[tuple[str, ...]] = (needs.QUESTIONNAIRE,)

    window: Period | None = None
    """Screen what was submitted this recently. By default, `every`."""
    threshold: Share = 1.0
    """A submission is objected to when its score is below this."""

    _key: AnswerKey

    @property
    def key(self) -> AnswerKey:
        return self._key

    def start(self, briefing: AnswerKey) -> None:
        self._key = briefing

    @abstractmethod
    def score(self, answers: Answers, submission: Ints) -> Floats:
        """A score for each submission. `submission` gives each answer's, counted from 0."""

    def fit(self, seen: Observed) -> Findings:
        answers = seen.with_withheld()
        if len(answers) == 0:
            return Findings()
        assignments, submission = compact(answers.assignment)
        scores = self.score(answers, submission)
        accounts, account = compact(answers.account)
        return Findings(
            accounts=accounts,
            trust=np.bincount(account, scores[submission]) / np.bincount(account),
            flagged=assignments[scores < self.threshold],
        )


class AttentionChecks(Screen, kind="attention_checks"):
    """Scores a submission by the share of its attention checks that it passed."""

    def score(self, answers: Answers, submission: Ints) -> Floats:
        rows, count = self.key.is_check(answers.item), submission.max() + 1
        passed = self.key.passes(answers.item[rows], answers.answer[rows])
        asked = np.bincount(submission[rows], minlength=count)
        right = np.bincount(submission[rows], passed, minlength=count)
        return np.where(asked > 0, right / np.maximum(asked, 1), 1.0)


class Speeders(Screen, kind="speeders"):
    """Scores a submission by the time that it took, as a share of the usual time."""

    requires = (needs.TIMES,)
    changeable: ClassVar[tuple[str, ...]] = (*Screen.changeable, "usual")

    threshold: Share = 0.5
    """A submission is objected to when it took less than this share of the usual time."""
    usual: Period | None = None
    """For a submission of the usual length. By default the median, which bots can drag down."""

    def score(self, answers: Answers, submission: Ints) -> Floats:
        # Submissions differ in length, and a window can cut one short.
        sizes = np.bincount(submission)
        seconds = np.bincount(submission, answers.seconds) * (np.median(sizes) / sizes)
        return np.minimum(seconds / (self.usual or np.median(seconds)), 1.0)


class Careless(Screen, Cutoffs, kind="careless"):
    """Scores a submission by the share of the careless-response indices that do not object."""

    changeable: ClassVar[tuple[str, ...]] = (*Screen.changeable, "indices", *INDICES)

    indices: tuple[Index, ...] = Field(INDICES, min_length=1)
    """Which of `longstring`, `irv`, `evenodd` and `mahalanobis` have a say."""

    def score(self, answers: Answers, submission: Ints) -> Floats:
        key = self.key
        opinions = key.opinions(answers, submission)
        keyed = np.where(key.reverse, key.points + 1 - opinions, opinions)
        found = all_indices(opinions, keyed, key.scales)
        objections = self.objections(found, opinions, len(key.scales))
        return np.asarray(np.mean([~objections[name] for name in self.indices], axis=0))
