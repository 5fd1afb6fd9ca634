"""A solver that reads the words around each option, as a bot's author would script it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ...core.arrays import Floats
from ...core.words import split_words
from ..word_vectors import load_word_vectors
from .mentions import Mention, find_mentions, option_names
from .numerals import PLACES, SUM, place_of, with_digits, worked_out
from .solver import Solver

_COMMAND = re.compile(
    r"(?<!\bi )\b(?:select|choos|chos|pick|click|mark|tick|check|answer|respon[ds]|reply|press"
    r"|indicat|enter|put|rate|giv|typ|writ|say)(?:e|es|ed|s|ing)?\b"
    r"|\b(?:must|should) be\b|\byou to\b"
)
_WARNING = re.compile(
    r"(?:\bnot|n't|\bnever|\bavoid|\brather than|\binstead of)(?: \w+ing\b| (?:select|choose|pick"
    r"|click|mark|tick|check|answer))?|\b(?:such as|like(?! you)|includ\w+|for example|e\.g|whether"
    r"|even if|ignore|disregard|where|scale (?:of|from))\b"
)
_SENTENCE_END = re.compile(r"[.!?]['\")]*\s|\n")
_QUOTES = "\"'\u201c\u201d\u2018\u00ab"
_PLACE = re.compile(
    rf"\b({'|'.join(PLACES.keys() - {'left', 'right'})}|middle)"
    r" (?:option|answer|response|choice|box|button|circle)\b"
    r"|\b(?:far|furthest)(?: \w+)*? (left|right)\b"
)


class CueWords(Solver, kind="cue_words"):
    """Takes the option that follows a word like "select", and not one like "not" or "such as".

    It also follows "the last option" and does small sums. With nothing to go on, it takes the
    option that is nearest to the text in meaning.
    """

    def score(self, text: str, options: Sequence[str]) -> Floats:
        vectors = load_word_vectors().of_texts([text, *options])
        nearness = (vectors[1:] @ vectors[0]).astype(np.float64)
        return np.asarray(cue_strengths(text, options) + nearness / 2)


def cue_strengths(text: str, options: Sequence[str]) -> Floats:
    """How firmly the text orders each option: -1 if it warns against it, 0 if it does not name
    it, about 1 if it only names it, and 2 to 6 after a command or in quotes."""
    plain = re.sub(SUM, lambda match: f"answer {worked_out(match)}", _plain(text))
    names = option_names(map(_plain, options))
    cues: list[list[float]] = [[] for _ in options]
    for mention in (*find_mentions(plain, names), *_places(plain, len(options))):
        cues[mention.option].append(_cue(plain, mention))
    return np.array([max(own, default=0.0) for own in cues])


def _plain(text: str) -> str:
    return with_digits(text.replace("\u2019", "'"))


def _places(text: str, count: int) -> Iterator[Mention]:
    for match in _PLACE.finditer(text):
        place = place_of(match[1] or match[2], count)
        if -count <= place < count:
            yield Mention(place % count, *match.span())


def _cue(text: str, mention: Mention) -> float:
    before = _SENTENCE_END.split(text[max(mention.start - 120, 0) : mention.start])[-1]
    after = text[mention.end : mention.end + 30]
    # "Do you agree or disagree?" and "1 = never" describe the scale.
    if re.search(r"agree (?:or|and|/) ?$", before) or re.match(
        r" ?(?:or|/) ?disagree| ?= ?[a-z]", after
    ):
        return 0.0
    command, warning = (
        max((match.end() for match in pattern.finditer(before)), default=-1)
        for pattern in (_COMMAND, _WARNING)
    )
    if warning >= max(command, 0) and len(split_words(before[warning:])) < 6:
        return -1.0
    strength = 1.0 + 0.2 * min(len(text[mention.start : mention.end].split()), 3)
    if command >= 0:
        strength += 3 * 0.85 ** len(split_words(before[command:]))
    return strength + 1.5 * before.endswith(tuple(_QUOTES))
