"""Turns the words of the usual English rating scales into scale points."""

import re
from collections import defaultdict
from collections.abc import Iterable

_POLES = {
    "agree": "disagree", "satisfied": "dissatisfied", "likely": "unlikely", "true": "false",
    "accurate": "inaccurate", "comfortable": "uncomfortable", "happy": "unhappy", "good": "bad",
    "positive": "negative", "support": "oppose", "approve": "disapprove", "easy": "difficult",
}  # fmt: skip
_SIDES = {pole: (pole, 1) for pole in _POLES} | {
    opposite: (pole, -1) for pole, opposite in _POLES.items()
}
_STRENGTHS = {
    "slightly": 1, "a little": 1, "mildly": 1, "somewhat": 2, "tend to": 2, "probably": 2,
    "moderately": 3, "mostly": 3, "": 4, "very": 5, "strongly": 5, "very strongly": 6,
    "extremely": 6, "completely": 6, "totally": 6, "definitely": 6,
}  # fmt: skip
_NEUTRAL = re.compile(r"neither\b.*|neutral\b.*|undecided")
_LADDERS = (
    ("never", "almost never|very rarely", "rarely|seldom", "occasionally", "sometimes",
     "about half the time", "fairly often", "often|frequently", "most of the time|usually",
     "very often|very frequently", "almost always", "always|all of the time"),
    ("(?:not|none) at all.*", "not very .+", "slightly.*|a little.*", "somewhat.*",
     "moderately.*|a moderate amount", "quite.*", "very.*|a lot", "extremely.*|a great deal"),
)  # fmt: skip
_NUMBERED = re.compile(r"(\d+)(?:\s*[-=.:)]\s*|\s+)[^\W\d]\D*|\D+?[\s(]+(\d+)\)?")

Rung = tuple[str, int]
"""A family of labels, and a place in its order."""


def numbered(label: str) -> float | None:
    """The number in `7 Very much` or `Never (1)`."""
    found = _NUMBERED.fullmatch(label)
    return float(found[1] or found[2]) if found and len(found[1] or found[2]) < 4 else None


def rungs(labels: Iterable[str]) -> dict[str, Rung] | None:
    """Each of one column's labels in its family, if they all belong to one."""
    texts = {label: " ".join(label.casefold().split()) for label in labels}
    sided = {label: _sided(text) for label, text in texts.items() if not _NEUTRAL.fullmatch(text)}
    families = {rung[0] if rung else None for rung in sided.values()} or {"agree"}
    if len(families) == 1 and (family := families.pop()):
        return {label: sided.get(label) or (family, 0) for label in texts}
    for ladder in _LADDERS:
        places = {
            label: (ladder[0], place)
            for label, text in texts.items()
            for place, pattern in enumerate(ladder)
            if re.fullmatch(pattern, text)
        }
        if len(places) == len(texts):
            return places
    return None


def scale_points(used: Iterable[Rung]) -> dict[Rung, float]:
    """Numbers the rungs that a file uses. A two-sided scale is taken to be symmetric."""
    places: defaultdict[str, set[int]] = defaultdict(set)
    for family, place in used:
        places[family] |= {place, -place} if family in _POLES else {place}
    return {
        (family, place): float(point)
        for family, found in places.items()
        for point, place in enumerate(sorted(found), start=1)
    }


def _sided(text: str) -> Rung | None:
    words = text.removeprefix("i ").split()
    for word in words:
        strength = _STRENGTHS.get(" ".join(other for other in words if other != word))
        if word in _SIDES and strength:
            family, sign = _SIDES[word]
            return family, sign * strength
    return None
