"""A small scenario for each environment, in which every strategy and component is tried."""

from collections.abc import Iterator
from typing import Any

from crowdproof.core.errors import InputError
from crowdproof.core.kinds import ByName
from crowdproof.scenarios import check

_MARKET = {"kind": "labeling", "tasks_per_hit": 5, "gold": 0.1}
ENVIRONMENTS: dict[str, dict[str, Any]] = {
    "labeling, two classes": _MARKET | {"tasks": {"per_day": 40, "features": {}}},
    "labeling, more": _MARKET | {"tasks": {"count": 40, "classes": 3, "features": {}}},
    "ratings": _MARKET | {"tasks": {"per_day": 40, "features": {}}, "answer_type": "scale"},
    "numbers": _MARKET | {"tasks": {"count": 40, "features": {}}, "answer_type": "number"},
    "survey": {
        "kind": "survey",
        "assignments": 30,
        "questionnaire": {"items": 8},
        "arms": {"control": {}, "treatment": {}},
    },
    "museum": {"kind": "museum", "visitors_per_day": 10},
    "arena": {"kind": "arena", "contestants": 6},
}
_REQUIRED_KEYS = {
    "crowdkit": {"aggregator": "Wawa"},
    "demote": {"target": {"rank": 2}},
    "prefer": {"by": "0"},
    "promote": {"target": {"rank": 2}},
}
_MODEL = {"traits": {"model": 1}}
_CLASSES = {"labeling, more": 3, "ratings": 5, "arena": 3}


def cells() -> Iterator[tuple[str, str, str]]:
    """Family, kind and environment."""
    for family in ("strategy", "component"):
        for kind in ByName(family).choices():
            yield from ((family, kind, environment) for environment in ENVIRONMENTS)


def scenario(family: str, kind: str, environment: str) -> dict[str, Any]:
    settings = {"kind": kind, **_REQUIRED_KEYS.get(kind, {})}
    if kind == "confusion":
        count = _CLASSES.get(environment, 2)
        settings["matrix"] = [[1 / count] * count] * count
    if (kind, environment) == ("train", "numbers"):
        settings["labels"] = "mean"
    place = ENVIRONMENTS[environment]
    if kind == "pasting" and "tasks" in place:
        place = place | {"tasks": place["tasks"] | _MODEL}
    elif (kind, environment) == ("pasting", "arena"):
        place = place | _MODEL
    ring = {"intent": "malicious", "size": 6, "knowledge": "white_box"}
    crowd = {"fallibility": 0.1} | ({} if environment == "museum" else {"size": 20})
    return {
        "duration": "2d",
        "environment": place,
        "populations": {
            "crowd": crowd,
            "ring": ring | ({"strategy": settings} if family == "strategy" else {}),
        },
        "components": {"tried": settings} if family == "component" else {},
    }


def works(family: str, kind: str, environment: str) -> bool:
    try:
        check(scenario(family, kind, environment))
    except InputError:
        return kind == "crowdkit" and works(family, "dawid_skene", environment)  # It is optional.
    return True
