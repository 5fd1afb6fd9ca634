"""What a requester knows of its own questionnaire, which a survey tells its components."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.streams import Stream
from .answers import Answers


@dataclass(frozen=True)
class ExperimentArms:
    """The arms of an experiment, without their true effects."""

    arms: Sequence[str]
    shares: Floats
    outcome: Bools
    """Which opinion items are averaged into the outcome."""
    stream: Stream

    def arm_of(self, assignments: Ints) -> Ints:
        """Each submission is dealt to an arm by a draw of its own."""
        return np.searchsorted(np.cumsum(self.shares)[:-1], self.stream.at(assignments, "arm"))


@dataclass(frozen=True)
class AnswerKey:
    """Opinion items have the first ids, and checks the rest."""

    points: Ints
    """How many options each opinion item has."""
    reverse: Bools
    scales: Sequence[Sequence[int]]
    """The items of each topic that has two or more."""
    right: Bools
    """[check, option]. The checks' ids follow the items', and run on for each rewording."""
    design: ExperimentArms | None = None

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

    def keyed(self, opinions: Floats) -> Floats:
        """With the reverse-keyed items turned round."""
        return np.where(self.reverse, self.points + 1 - opinions, opinions)
