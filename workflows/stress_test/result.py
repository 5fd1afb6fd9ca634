"""What the results of `stress` and `plan` have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Self, cast

from ...analysis.advice.results import Step
from ...analysis.sweep import Sweep


@dataclass(frozen=True, kw_only=True)
class AdviceReport:
    path: Path | None = None
    """The folder that it was saved in, if any."""
    findings: list[str]
    """The report's opening, as plain text."""
    notes: list[str]
    """What was read and what was left out."""
    runs: Sweep
    """Every trial, as a sweep."""
    steps: list[Step] = field(default_factory=list)
    """How to carry out the advice, once it is saved: each step's `purpose` and any `command`."""
    _save: Callable[[Path, bool], Self] = field(repr=False)

    @property
    def commands(self) -> list[str]:
        """The commands among `steps`."""
        return [step.command for step in self.steps if step.command]

    def save(self, folder: str | PathLike[str], *, force: bool = False) -> Self:
        """Write the report, its tables and a scenario into a folder, and return the result with
        the commands that go on from there."""
        return cast(Self, self._save(Path(folder), force))
