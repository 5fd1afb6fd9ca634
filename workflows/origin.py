"""Where a job came from, so that a page can offer commands that read it in the same way."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ..formats.options import ReadOptions
from .saving import files_among


@dataclass(frozen=True)
class Origin:
    answers: Path | None
    """`None` if the answers were not given as a file."""
    known: Path | None = None
    """The file of gold or of true labels."""
    options: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def of(cls, answers: object, known: object, options: ReadOptions) -> Self:
        first, second = (next(iter(files_among(one)), None) for one in (answers, known))
        return cls(first, second, options)

    @property
    def name(self) -> str:
        return self.answers.name if self.answers else "the answers"

    @property
    def files(self) -> tuple[Path, ...]:
        return files_among(self.answers, self.known)

    def command(self, name: str, *more: object) -> str:
        words = ["crowdproof", name, self.answers or "answers.csv", *self.options.flags(), *more]
        return shlex.join(map(str, words))
