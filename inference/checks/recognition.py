"""How a bot tells an attention check from an ordinary item, by its text."""

import re
from collections.abc import Sequence

from ...core.words import split_words
from .cue_words import cue_strengths

_GIVEAWAYS = re.compile(
    r"\b(?:attention (?:check|test|filter|question)|(?:test|check\w*) (?:of )?your attention"
    r"|(?:you are|you're|are you|(?:participants|people|respondents) are)(?: \w+){0,2}"
    r" (?:paying(?: \w+)? attention|reading (?:th|each|every|careful))"
    r"|(?:show|prove|demonstrate|confirm)(?: us)?(?: that)? you(?:'ve| have)?(?: \w+)? read"
    r"|(?:ignore|disregard) (?:the|this)(?: \w+)? question|quality (?:control|check|assurance)"
    r"|not a (?:ro)?bot|\d+ (?:\+|plus|minus|times) \d+)\b"
)
_ORDER = 2.5
"""The strength of an option that stands a few words after a command."""


def looks_like_check(text: str, options: Sequence[str] = ()) -> bool:
    """Whether the text speaks of attention, sets a sum, or tells the reader which option to take.

    Bogus items ("I was born on the moon") read like any other, and mostly go unnoticed.
    """
    if _GIVEAWAYS.search(" ".join(split_words(text))):
        return True
    strengths = cue_strengths(text, options)
    if len(strengths) > 2 and strengths[0] and strengths[-1]:
        strengths = strengths[1:-1]  # "Select 1 for poor and 5 for excellent" explains a scale.
    return bool((strengths >= _ORDER).any())
