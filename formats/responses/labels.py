"""What a cell says: a number, no answer, or a word of one of the usual English rating scales."""

import re
from collections import defaultdict
from collections.abc import Iterable

NUMBER = re.compile(r"[-+]?\d{1,15}(?:\.\d*|,0+)?(?:[eE][-+]?\d{1,2})?")
_NO_ANSWER = re.compile(
    r"|na|#?n/a|<na>|nan|null|#(?:null|ref|value|num|div/0)!|#name\?|\.|-+|-99|-999"
    r"|not applicable|(?:n/a )?does not apply"
    r"|(?:i )?(?:(?:don't|do not) know|prefer not to (?:say|answer))|no answer|refused|missing"
)
_POLES = {
    "agree": "disagree", "satisfied": "dissatisfied", "likely": "unlikely", "true": "false",
    "accurate": "inaccurate", "comfortable": "uncomfortable", "happy": "unhappy", "good": "bad",
    "positive": "negative", "support": "oppose", "approve": "disapprove", "easy": "difficult",
    "yes": "no", "important": "unimportant", "appropriate": "inappropriate",
}  # fmt: skip
_SIDES = {pole: (pole, 1) for pole in _POLES} | {
    opposite: (pole, -1) for pole, opposite in (*_POLES.items(), ("true", "untrue"))
}
_STRENGTHS = {
    "slightly": 1, "a little": 1, "mildly": 1, "possibly": 1, "somewhat": 2, "tend to": 2,
    "probably": 2, "moderately": 3, "mostly": 3, "": 4, "very": 5, "strongly": 5,
    "very strongly": 6, "extremely": 6, "completely": 6, "totally": 6, "definitely": 6,
}  # fmt: skip
_NEUTRAL = re.compile(
    r"neither\b.*|neutral\b.*|undecided|unsure|not sure|uncertain|might or might not"
)
_DENIED = re.compile(r"(possibly|somewhat|probably|mostly|definitely) not(?: (\w+))?")
_LADDERS = (
    ("never", "almost never|very rarely", "rarely|seldom", "occasionally", "sometimes",
     "about half the time", "fairly often", "often|frequently", "most of the time|usually",
     "very often|very frequently", "almost always", "always|all of the time"),
    ("none|(?:not|none) at all.*", "not very .+", "slightly.*|a little.*", "some|somewhat.*",
     "moderately.*|a moderate amount", "quite.*", "very(?! little| few).*|a lot",
     "extremely.*|a great deal"),
    ("none|not at all", "very mild", "mild", "moderate", "severe", "very severe|extreme"),
    ("very poor|terrible", "poor", "fair|average", "good", "very good", "excellent"),
)  # fmt: skip
_POINT = r"([-+]?\d{1,3})"
_NUMBERED = re.compile(
    rf"[(\[]?{_POINT}[-\s=.:)\]]*[(\[]?[^\W\d]\D*|[^\W\d]\D*?(?:(?<=\w)-)?{_POINT}[)\].]?"
)

Rung = tuple[str, int]
"""A family of labels, and a place in its order. A two-sided family has its middle at 0."""


def plain(label: str) -> str:
    """A label without what tools and typists vary: case, spacing, and the shape of signs."""
    text = label.casefold().translate({0x2019: "'", 0x2212: "-", 0x2013: "-", 0x2014: "-"})
    return re.sub(r"(?<=\d)\.0+$", "", " ".join(text.split()))


def is_no_answer(label: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(plain(label)))


def numbered(label: str) -> float | None:
    """The number in `7`, `7 Very much`, `-3 = Very bad` or `Never (1)`."""
    text = plain(label)
    if NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    found = _NUMBERED.fullmatch(text)
    return float(found[1] or found[2]) if found else None


def rungs(labels: Iterable[str]) -> dict[str, Rung] | None:
    """Each label's place in its family, if they all belong to one and no two share a place."""
    texts = {label: plain(label) for label in labels}
    sided = {label: _sided(text) for label, text in texts.items() if not _NEUTRAL.fullmatch(text)}
    families = {rung[0] if rung else None for rung in sided.values()} or {"agree"}
    readings = [
        {
            label: (ladder[-1], place)
            for label, text in texts.items()
            for place, pattern in enumerate(ladder)
            if re.fullmatch(pattern, text)
        }
        for ladder in _LADDERS
    ]
    # A bare yes or no is a fact about the respondent more often than it is a rating.
    is_graded = not set(texts.values()) & {"yes", "no"} or len(sided) > 2
    if len(families) == 1 and (family := families.pop()) and is_graded:
        readings.insert(0, {label: sided.get(label) or (family, 0) for label in texts})
    for places in readings:
        if len(places) == len(texts) and len(set(places.values())) == len(set(texts.values())):
            return places
    return None


def is_denial(label: str) -> bool:
    """As in `Not at all like me` or `Very unfriendly`."""
    return bool(re.search(r"\b(?:not|no|never|none|(?:un|dis)\w{3,})\b", label))


def is_two_sided(rung: Rung) -> bool:
    return rung[0] in _POLES


def scale_points(used: Iterable[Rung]) -> dict[Rung, float]:
    """Numbers the rungs that are used. A two-sided scale is taken to be symmetric."""
    places: defaultdict[str, set[int]] = defaultdict(set)
    for family, place in used:
        places[family] |= {place, -place} if family in _POLES else {place}
    return {
        (family, place): float(point)
        for family, found in places.items()
        for point, place in enumerate(sorted(found), start=1)
    }


def _sided(text: str) -> Rung | None:
    if denied := _DENIED.fullmatch(text):
        pole = denied[2] or "yes"
        return (pole, -_STRENGTHS[denied[1]]) if pole in _POLES else None
    words = text.removeprefix("i ").removesuffix(" of me").split()
    for word in words:
        strength = _STRENGTHS.get(" ".join(other for other in words if other != word))
        if word in _SIDES and strength:
            family, sign = _SIDES[word]
            return family, sign * strength
    return None
