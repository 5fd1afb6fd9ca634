"""The colours of every figure and report, chosen for colour-blind readers too."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

import numpy as np

INTENT_COLOURS = {"honest": "#0072B2", "careless": "#E69F00", "malicious": "#C42E1B"}
"""Okabe and Ito's blue and orange, and a red that is well darker than the orange."""

_INTENT_SHADES = {
    "honest": ("#7FC4EE", "#003A5C", "#4E9A9A"),
    "careless": ("#F5D76E", "#8F6200", "#C9B58A"),
    "malicious": ("#F29C8F", "#6B130A", "#D9608C"),
}
"""For further populations of the same intent."""

SERIES_COLOURS = (
    "#332288", "#44AA99", "#AA4499", "#999933", "#222222", "#88CCEE", "#882255", "#117733",
    "#CC6677",
)  # fmt: skip
"""For components, cases and runs: Paul Tol's muted set, with black for its palest."""

_RAMP = np.array([[122, 209, 81], [34, 168, 132], [42, 120, 142], [65, 68, 135], [68, 1, 84]])
"""Viridis, without its yellow end, which is faint on white."""

OUTCOME_COLOURS = {
    "right": "#A9B4BF", "disguised": "#8E6BD8", "wrong": "#222222", "not scored": "#88CCEE",
}  # fmt: skip

INK = "#1F2933"
MUTED = "#616E7C"
GRID = "#DFE3E8"
SHADE = "#EBEDF1"
"""Behind a timeline entry that is in force."""
SHADES = (SHADE, "#FBF0DC", "#E3F2E6", "#F1E8F7")
"""For several entries."""


def series_colours(names: Iterable[object]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(map(str, names)), cycle(SERIES_COLOURS)))


def setting_colours(names: Sequence[object], components: Sequence[str]) -> dict[str, str]:
    """For runs or cases. While there are enough colours, none is also a component's."""
    taken = len(components) if len(components) + len(names) <= len(SERIES_COLOURS) else 0
    return dict(zip(map(str, names), cycle(SERIES_COLOURS[taken:])))


def population_colours(
    groups: Iterable[tuple[str, str]], populations: Sequence[str], intents: Mapping[str, str]
) -> dict[tuple[str, str], str]:
    """A shade of its intent's colour for each population and intent, with the honest first.

    A shade goes by the population's place among those that the scenario gives that intent, so it
    is the same in every chart.
    """
    groups, colours = list(groups), {}
    for intent, colour in INTENT_COLOURS.items():
        own = [name for name in populations if intents.get(name, "honest") == intent]
        own += sorted(str(name) for name, other in groups if other == intent and name not in own)
        for name, shade in zip(own, cycle([colour, *_INTENT_SHADES[intent]])):
            if (name, intent) in groups:
                colours[name, intent] = shade
    return colours


def ordered_colours(names: Sequence[object]) -> dict[str, str]:
    """From light to dark, for the values of a number."""
    places = np.linspace(0, len(_RAMP) - 1, len(names))
    channels = [np.interp(places, range(len(_RAMP)), channel) for channel in _RAMP.T]
    colours = np.column_stack(channels).astype(np.uint8)
    return {str(name): f"#{rgb.tobytes().hex()}" for name, rgb in zip(names, colours, strict=True)}
