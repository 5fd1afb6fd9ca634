"""How a bot tells an attention check from an ordinary item, by its text."""

import re
from collections.abc import Sequence

from ..word_vectors import split_words

_GIVEAWAYS = re.compile(
    r"\b(?:attention (?:check|test|filter|question)|(?:test|check\w*) (?:of )?your attention"
    r"|(?:you are|you're|are you|(?:participants|people|respondents) are)(?: \w+){0,2}"
    r" (?:paying(?: \w+)? attention|reading (?:th|each|every|careful))"
    r"|(?:show|prove|demonstrate|confirm)(?: us)?(?: that)? you(?:'ve| have)?(?: \w+)? read"
    r"|(?:ignore|disregard) (?:the|this)(?: \w+)? question|quality (?:control|check|assurance)"
    r"|not a (?:ro)?bot|\d+ (?:\+|plus|minus|times) \d+)\b"
)
_COMMANDS = frozenset(
    {"select", "choose", "pick", "click", "mark", "tick", "check", "answer", "respond", "press"}
    | {"selecting", "choosing", "picking", "clicking", "marking", "ticking", "answering"}
)
_REACH = 5
"""The most words between a command and the option that it names."""


def looks_like_check(text: str, options: Sequence[str] = ()) -> bool:
    """Whether the text speaks of attention, sets a sum, or tells the reader which option to take.

    Bogus items ("I was born on the moon") read like any other, and mostly go unnoticed.
    """
    words = split_words(text)
    if _GIVEAWAYS.search(" ".join(words)):
        return True
    names = [name for option in options if (name := split_words(option))]
    ordered = {
        start
        for place, word in enumerate(words)
        if word in _COMMANDS and "i" not in words[max(place - 2, 0) : place]
        for start in range(place + 1, place + 2 + _REACH)
    }
    if not any(words[start : start + len(name)] == name for start in ordered for name in names):
        return False
    # "Select 1 for poor and 5 for excellent" explains a scale.
    return not all(f" {' '.join(names[end])} " in f" {' '.join(words)} " for end in (0, -1))
