"""What an English dictionary tells: how a word is spelt, and how rare it is."""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from ...core.words import split_words

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)*")
_NUMBER = re.compile(r"\d+(st|nd|rd|th|s|am|pm|k)?")


def correct_spelling(text: str, options: Sequence[str] = ()) -> str:
    """Replace each unknown word with an English word one letter away, if there is one.

    The options are the context: their words count as known, and are preferred as corrections.
    """
    dictionary = _dictionary()
    context = {word for option in options for word in split_words(option)}

    def corrected(match: re.Match[str]) -> str:
        word = match[0].lower().replace("\u2019", "'")
        if word in context or word in dictionary or not 1 < len(word) < 30 or word.isdigit():
            return match[0]
        near = dictionary.edit_distance_1(word)
        candidates = {other for other in near & context if not other.isdigit()}
        if not candidates and not _NUMBER.fullmatch(word):
            candidates = dictionary.known(near)
        if not candidates:
            return match[0]
        best = max(
            candidates, key=lambda other: (len(other) == len(word), dictionary[other], other)
        )
        if match[0].isupper():
            return best.upper()
        return best.capitalize() if match[0][0].isupper() else best

    return _WORD.sub(corrected, text)


def rarity(word: str) -> float:
    """From near 0 for "the" to 1 for a word that occurs at most once in a million."""
    share = _dictionary().word_usage_frequency(word)
    return min(math.log10(0.05 / max(share, 1e-6)) / math.log10(0.05 / 1e-6), 1.0)


@cache
def _dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker(distance=1)
