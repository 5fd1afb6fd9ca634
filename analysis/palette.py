"""The colours of every figure and report. All can be told apart with colour-blindness."""

from collections.abc import Iterable
from itertools import cycle

INTENT_COLOURS = {"honest": "#0072B2", "careless": "#E69F00", "malicious": "#D55E00"}
"""From Okabe and Ito's set. Nothing but an intent takes one of these."""

SERIES_COLOURS = (
    "#332288", "#44AA99", "#AA4499", "#999933", "#222222", "#88CCEE", "#882255", "#117733",
    "#CC6677",
)  # fmt: skip
"""For components, cases and runs: Paul Tol's muted set, with black for its palest."""

OUTCOME_COLOURS = {
    "right": "#A9B4BF", "disguised": "#AA4499", "wrong": "#222222", "not scored": "#999933",
}  # fmt: skip

INK = "#1F2933"
MUTED = "#616E7C"
GRID = "#E7EAEE"
SHADE = "#F6E9DC"
"""Behind a timeline entry that is in force."""


def series_colours(names: Iterable[object]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(map(str, names)), cycle(SERIES_COLOURS)))
