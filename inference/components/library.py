"""What the owner of a question-answering guide holds, which a museum shows its components."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.arrays import Ints


@dataclass(frozen=True)
class Library:
    """An item is a pair of a question and an answer: `question * len(answers) + answer`."""

    questions: Sequence[str]
    """By id, the texts that visitors can type. The others are blank."""
    answers: Sequence[str]
    """By id, the texts that the guide can show."""
    curated: Ints
    """The pairs that are known to be right, in rising order."""
