"""An attention check."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from ..core.errors import InputError


@dataclass(frozen=True)
class Check:
    """A multiple-choice question whose answer any attentive person knows."""

    id: str
    kind: str
    """`imc` (an instruction hidden in a long text), `instructed`, `bogus`, `arithmetic`, or any
    other word."""
    text: str
    options: tuple[str, ...]
    correct: tuple[int, ...]
    """The positions of the right options, from 0."""
    need: Literal["any", "all"] = "any"
    """Whether any one of the right options passes, or only all of them together."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", tuple(self.options))
        object.__setattr__(self, "correct", tuple(sorted(set(self.correct))))
        if not self.options:
            raise InputError("a check needs options")
        if not self.correct:
            raise InputError("a check needs a correct option")
        for place in self.correct:
            if not 0 <= place < len(self.options):
                last = len(self.options) - 1
                raise InputError(f"there is no option {place}: they are counted from 0 to {last}")
        if self.need not in ("any", "all"):
            raise InputError(f"need is 'any' or 'all', not {self.need!r}")

    @property
    def wrong(self) -> tuple[int, ...]:
        return tuple(place for place in range(len(self.options)) if place not in self.correct)

    @property
    def needs_several(self) -> bool:
        return self.need == "all" and len(self.correct) > 1

    def is_passed_by(self, chosen: Collection[int]) -> bool:
        if self.need == "all":
            return set(chosen) == set(self.correct)
        return bool(chosen) and set(chosen) <= set(self.correct)
