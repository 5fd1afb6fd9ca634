"""Components that screen submissions: questionnaires, HITs or visits. Each scores one
from 0 to 1."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from ...core import needs
from ...core.arrays import Floats, Ints, compact
from ...core.units import Period, Share
from ..detectors.careless.cutoffs import INDICES, Cutoffs, Index, all_indices
from ..detectors.careless.fit import misfit
from ..detectors.careless.score import suspicion
from .answer_key import AnswerKey
from .answers import Answers
from .component import Findings, Observed, Periodic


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

    def labeller(self) -> None:
        return None

    def start(self, seen: Observed) -> None:
        if seen.answer_key is not None:
            self._key = seen.answer_key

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
    """Which of `longstring`, `irv`, `evenodd` and `mahalanobis` count."""

    def score(self, answers: Answers, submission: Ints) -> Floats:
        key = self.key
        opinions = key.opinions(answers, submission)
        found = all_indices(opinions, key.keyed(opinions), key.scales)
        objections = self.objections(found, opinions, len(key.scales))
        return np.asarray(np.mean([~objections[name] for name in self.indices], axis=0))


class PaceAndFit(Screen, kind="pace_and_fit"):
    """Scores a submission by its time, and by its fit to the other answers in the window.

    This is 1 less the `score` that the command `screen` gives real respondents: the probability
    that an attentive person would look as bad.
    """

    requires = (needs.QUESTIONNAIRE, needs.TIMES)

    threshold: Share = 0.03
    """A submission is objected to when that probability is below this."""

    def score(self, answers: Answers, submission: Ints) -> Floats:
        rows = ~self.key.is_check(answers.item)  # The checks differ in length.
        seconds = np.bincount(submission[rows], answers.seconds[rows]).astype(np.float64)
        return 1 - suspicion(seconds, misfit(self.key.opinions(answers, submission)))
