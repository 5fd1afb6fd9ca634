"""Errors that a user can mend. The command line prints them without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice

KeyPath = tuple[str | int, ...]


class InputError(ValueError):
    """A file, setting or argument that cannot be used. The message names the cause."""


class SettingError(InputError):
    """A mistake at a key of a scenario. The loader adds the file and the line."""

    def __init__(self, path: KeyPath, problem: str) -> None:
        super().__init__(path, problem)
        self.path = path
        self.problem = problem

    def __str__(self) -> str:
        return f"{dotted(self.path)}: {self.problem}" if self.path else self.problem

    def under(self, *parents: str | int) -> "SettingError":
        return SettingError((*parents, *self.path), self.problem)


@contextmanager
def keys_under(*parents: str | int) -> Iterator[None]:
    """Place any mistake that is found inside the block under these keys."""
    try:
        yield
    except SettingError as error:
        raise error.under(*parents) from None
    except InputError as error:
        raise SettingError(parents, str(error)) from None


def dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def nearest(word: object, choices: Iterable[str]) -> str | None:
    """The choice that `word` is likeliest to be a misspelling of, if any is close."""
    by_lower_case = {choice.lower(): choice for choice in islice(choices, 10_000)}
    matches = get_close_matches(str(word).lower()[:200], by_lower_case, n=1)
    return by_lower_case[matches[0]] if matches else None


def suggest(word: object, choices: Iterable[str]) -> str:
    """A sentence that gives the nearest valid spelling, or else the choices."""
    options = list(choices)
    if match := nearest(word, options):
        return f"Did you mean '{match}'?"
    if not options:
        return "There are none to choose from."
    return f"Choose from: {', '.join(options[:25])}{', ...' if len(options) > 25 else '.'}"
