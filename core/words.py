"""Splits text into words, and lists names in a sentence."""

import re
import unicodedata
from collections.abc import Sequence

# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_LETTER = r"[^\W\u3040-\u30ff\u3400-\u9fff]"
_WORD = re.compile(rf"\d+(?:[.,]\d+)+|{_LETTER}+(?:'{_LETTER}+)*|\S")


def split_words(text: str) -> list[str]:
    """The words of a text, in lower case. Numbers, emoji and signs count; punctuation does not."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return [
        word
        for word in _WORD.findall(plain.replace("_", " "))
        if word[0].isalnum() or unicodedata.category(word[0]).startswith("S")
    ]


def some_of(names: Sequence[str], most: int = 12) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more} more" if more > 0 else "")
