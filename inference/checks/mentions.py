"""Finds where a check's text names its options."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_PIECE = re.compile(r"\w+|[^\w\s]")
_PART_BREAK = re.compile(r"[():=]| [-\u2013] |(?<=^\d)[.\s]+(?=[^\W\d])")


class Mention(NamedTuple):
    option: int
    start: int
    end: int


def option_names(options: Iterable[str]) -> list[tuple[int, str]]:
    """Each way to name each option, with its position.

    "Other (please specify)" is also "Other", and "Agree strongly" is also "strongly Agree".
    """
    found = []
    for place, option in enumerate(options):
        names = [option, *filter(None, map(str.strip, _PART_BREAK.split(option, maxsplit=2)))]
        names += [" ".join(words[::-1]) for name in names if len(words := name.split()) == 2]
        found += [(place, name) for name in dict.fromkeys(names)]
    return found


def find_mentions(text: str, names: Iterable[tuple[int, str]]) -> list[Mention]:
    """Each place where the text has one of these names, each given with its option's position.

    "Agree" is not mentioned in "strongly agree" if that is a name too.
    """
    folded = text.casefold()
    found = {
        Mention(option, *match.span())
        for option, name in names
        if (pieces := _PIECE.findall(name.strip().rstrip(".")))
        and all(piece.casefold() in folded for piece in pieces)  # Cheaper than a new pattern.
        for match in re.finditer(
            r"(?<!\w)" + r"[\s-]*".join(map(re.escape, pieces)) + r"(?!\w|'t\b)",
            text,
            re.IGNORECASE,
        )
    }
    kept: list[Mention] = []
    for mention in sorted(found, key=lambda one: (one.start, -one.end, one.option)):
        if not kept or mention.end > kept[-1].end or mention[1:] == kept[-1][1:]:
            kept.append(mention)
    return kept
