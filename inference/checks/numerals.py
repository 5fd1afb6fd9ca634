"""Numbers that are written as words."""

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


def with_digits(text: str) -> str:
    """The text in lower case, with the numbers from zero to ninety-nine in digits."""

    def digits(match: re.Match[str]) -> str:
        tens = 20 + 10 * _TENS.index(match["tens"]) if match["tens"] else 0
        return str(tens + NUMBER_WORDS.index(match["units"] or match["small"] or "zero"))

    return _SPELT.sub(digits, text.lower())
