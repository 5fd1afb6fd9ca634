"""The colours of every figure and report, chosen for colour-blind readers too."""

from collections.abc import Iterable, Sequence
from itertools import cycle

import numpy as np

INTENT_COLOURS = {"honest": "#0072B2", "careless": "#E69F00", "malicious": "#C42E1B"}
"""Okabe and Ito's blue and orange, and a red that is well darker than the orange."""

SERIES_COLOURS = (
    "#332288", "#44AA99", "#AA4499", "#999933", "#222222", "#88CCEE", "#882255", "#117733",
    "#CC6677",
)  # fmt: skip
"""For components, cases and runs: Paul Tol's muted set, with black for its palest."""

_RAMP = np.array([[122, 209, 81], [34, 168, 132], [42, 120, 142], [65, 68, 135], [68, 1, 84]])
"""Viridis, without its yellow end, which is faint on white."""

OUTCOME_COLOURS = {
    "right": "#A9B4BF", "disguised": "#AA4499", "wrong": "#222222", "not scored": "#88CCEE",
}  # fmt: skip

INK = "#1F2933"
MUTED = "#616E7C"
GRID = "#DFE3E8"
SHADE = "#EBEDF1"
"""Behind a timeline entry that is in force."""


def series_colours(names: Iterable[object]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(map(str, names)), cycle(SERIES_COLOURS)))


def ordered_colours(names: Sequence[object]) -> dict[str, str]:
    """From light to dark, for the values of a number."""
    places = np.linspace(0, len(_RAMP) - 1, len(names))
    channels = [np.interp(places, range(len(_RAMP)), channel) for channel in _RAMP.T]
    colours = np.column_stack(channels).astype(np.uint8)
    return {str(name): f"#{rgb.tobytes().hex()}" for name, rgb in zip(names, colours, strict=True)}
