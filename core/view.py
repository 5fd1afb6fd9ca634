"""What a platform shows an agent beside its items."""

from dataclasses import dataclass

from .arrays import Floats, Ints, Values


@dataclass(frozen=True)
class View:
    """Arrays with one entry for each answer that is due."""

    suggested: Values
    """The answer that going along would give. It is missing where nothing is shown, or a tie."""
    count: Ints
    """How many answers are shown."""
    tally: Floats | None = None
    """[row, class]: how many of each, where others' answers from a list are shown."""

    def __getitem__(self, rows: Ints | slice) -> "View":
        tally = None if self.tally is None else self.tally[rows]
        return View(self.suggested[rows], self.count[rows], tally)
