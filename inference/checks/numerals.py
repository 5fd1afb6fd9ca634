"""Numbers, positions and sums that are written in words."""

import operator
import re

NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SPELT = re.compile(
    rf"\b(?:(?P<tens>{'|'.join(_TENS)})(?:[- ]?(?P<units>{'|'.join(NUMBER_WORDS[1:10])}))?"
    rf"|(?P<small>{'|'.join(NUMBER_WORDS)}))\b"
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh")
PLACES = {
    **{word: place for place, word in enumerate(_ORDINALS)},
    **dict.fromkeys(["top", "leftmost", "left"], 0),
    **dict.fromkeys(["second to last", "second last"], -2),
    **dict.fromkeys(["last", "final", "bottom", "rightmost", "right"], -1),
}
_OPERATIONS = {
    **dict.fromkeys(["+", "plus"], operator.add),
    **dict.fromkeys(["-", "minus"], operator.sub),
    **dict.fromkeys(["x", "*", "\u00d7", "times", "multiplied by"], operator.mul),
}
SUM = rf"\b(\d{{1,9}}) ?({'|'.join(map(re.escape, _OPERATIONS))})(?<!\d-) ?(\d{{1,9}})\b"


def place_of(word: str, count: int) -> int:
    """Where "first", "last" or "middle" points among so many options. The last is -1."""
    return PLACES.get(word, count // 2)


def worked_out(match: re.Match[str]) -> int:
    """The result of a match of `SUM`."""
    return int(_OPERATIONS[match[2]](int(match[1]), int(match[3])))


def with_digits(text: str) -> str:
    """The text in lower case, with the numbers from zero to ninety-nine in digits."""

    def digits(match: re.Match[str]) -> str:
        tens = 20 + 10 * _TENS.index(match["tens"]) if match["tens"] else 0
        return str(tens + NUMBER_WORDS.index(match["units"] or match["small"] or "zero"))

    return _SPELT.sub(digits, text.lower())
