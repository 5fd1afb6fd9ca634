"""What a column's name says about it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase

from ...core.errors import InputError, suggest

_REVERSED = r"(?:[\W_]+|(?<=\d))(?:r|rev|reversed?)\)?"
_NUMBERED = re.compile(rf"(.*?)[\W_]*\d+(?:{_REVERSED})?\]?", re.IGNORECASE)
_NO_SCALE = ("", "q", "qid", "v", "x", "item", "question")
_DISPLAY_ORDER = re.compile(r"_A?DO(?:_|$)|^DO[-_.](?:Q|BL|BR)[-_.]|(?i:\d[ ._-]a?do(?:[ ._-]|$))")


def is_marked_reversed(name: str) -> bool:
    """As in `trust_3_R`, `E2r` or `calm (rev)`."""
    return bool(re.search(f"{_REVERSED}$", name, re.IGNORECASE))


def is_display_order(name: str) -> bool:
    """As in `Q1_DO_3` or `FL_7_DO`, in which Qualtrics records how it shuffled."""
    return bool(_DISPLAY_ORDER.search(name))


def is_numbered(name: str) -> bool:
    """As in `Q7` or `item12`."""
    found = _NUMBERED.fullmatch(name)
    return bool(found and found[1].casefold() in _NO_SCALE)


def families_by_name(names: Sequence[str]) -> list[list[int]]:
    """`A1` goes with `A2`, and `Q5_1` with `Q5_2`, but `Q5` not with `Q6`."""
    by_stem: defaultdict[str | int, list[int]] = defaultdict(list)
    for place, name in enumerate(names):
        stem = found[1].casefold() if (found := _NUMBERED.fullmatch(name)) else ""
        by_stem[place if stem in _NO_SCALE else stem].append(place)
    return list(by_stem.values())


def columns_named(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """The places of names, of patterns such as `Q5_*` and of ranges such as `A1..O5`.

    Patterns and ranges pass over columns of display order.
    """
    keys = [name.casefold() for name in names]

    def place(name: str) -> int:
        if name.casefold() not in keys:
            raise InputError(f"there is no item named {name!r}. {suggest(name, names)}")
        return names.index(name) if name in names else keys.index(name.casefold())

    places: list[int] = []
    for name in wanted:
        first, is_range, last = name.partition("..")
        matching = [n for n, key in enumerate(keys) if fnmatchcase(key, name.casefold())]
        if name.casefold() in keys or not (is_range or matching):
            places.append(place(name))
            continue
        if is_range:
            low, high = sorted((place(first), place(last)))
            matching = list(range(low, high + 1))
        places += [n for n in matching if not is_display_order(names[n])] or matching
    return list(dict.fromkeys(places))
