from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.analysis import flips
from crowdproof.analysis.detection import Detection, area_under
from crowdproof.analysis.measures import (
    Bins,
    fair_shares,
    gathered,
    sample_each,
    thinned,
)
from crowdproof.analysis.palette import INTENT_COLOURS


def test_the_area_is_the_share_of_pairs_that_trust_ranks_rightly(hijack):
    detection, everyone = Detection.of(hijack), hijack.table("scores", attach=True)
    assert detection.suspects == {"lazy": "careless", "ring": "malicious"}
    curves = detection.curves("ring")
    for name, rows in everyone[everyone["population"] != "lazy"].groupby("component"):
        scores, honest = rows["score"].round(4).to_numpy(), (rows["intent"] == "honest").to_numpy()
        lead = np.sign(scores[honest][:, None] - scores[~honest])
        assert area_under(curves[name]) == pytest.approx((lead.mean() + 1) / 2)


def test_only_what_a_lie_turned_counts_as_flipped(handmade):
    # By item: the honest answer is right, the malicious one is, the labels before and after.
    cases = {
        "flipped": (True, False, "cat", "dog"),
        "held": (True, False, "cat", "cat"),
        "the crowd was wrong too": (False, False, "cat", "dog"),
        "nobody lied": (True, True, "cat", "dog"),
        "wrong from the start": (True, False, "dog", "dog"),
    }
    numbered = list(enumerate(cases.values()))
    run = handmade(
        agents=[{"agent": 0, "intent": "honest"}, {"agent": 1, "intent": "malicious"}],
        items=[
            {"item": n, "name": name, "truth": "cat", "gold": False} for n, name in enumerate(cases)
        ],
        events=[
            {"time": 2, "agent": agent, "event": "answer", "item": item, "correct": case[agent]}
            for item, case in numbered
            for agent in (0, 1)
        ],
        estimates=[
            {"time": time, "component": "judge", "item": item, "label": case[place]}
            for time, place in ((1, 2), (3, 3))
            for item, case in numbered
        ],
    )
    found = flips(run, "judge").set_index("name")
    assert list(found.index[found["flipped"]]) == ["flipped"]
    assert list(found.index[~found["wrong"]]) == ["held"]
    assert (found["malicious"] == 0.5).all()


@given(st.lists(st.floats(-9, 9), min_size=1, max_size=200), st.integers(4, 30))
def test_a_thinned_line_keeps_its_ends_and_extremes(heights, most):
    line = pd.DataFrame({"x": range(len(heights)), "y": heights})
    kept = thinned(line, "y", most)
    assert len(kept) <= most
    assert kept["x"].is_monotonic_increasing
    assert {0, len(heights) - 1} <= set(kept["x"])
    assert (kept["y"].min(), kept["y"].max()) == (min(heights), max(heights))


@given(st.lists(st.integers(0, 50), max_size=8), st.integers(0, 200))
def test_shares_are_fair(sizes, total):
    shares = fair_shares(sizes, total)
    assert shares.sum() == min(total, sum(sizes))
    assert (shares <= sizes).all()
    assert all(share >= shares.max() - 1 for share in shares[shares < sizes])


@given(st.floats(0, 1e9), st.floats(0, 1e10), st.integers(5, 200))
def test_bins_cover_their_span(start, length, most):
    bins = Bins.over(start, start + length, most)
    assert bins.count <= most + 1
    assert bins.edges[0] <= start
    assert start + length <= bins.edges[-1] * (1 + 1e-12)


def test_a_sample_keeps_a_small_group_whole():
    rows = pd.DataFrame({"group": ["big"] * 1000 + ["small"] * 3})
    assert dict(sample_each(rows, ["group"], 20)["group"].value_counts()) == {"big": 17, "small": 3}


def test_gathering_many_pieces_equals_grouping_once():
    rows = pd.DataFrame({"key": np.arange(80) % 7, "total": np.arange(80), "latest": np.arange(80)})
    found = gathered(
        (rows[n : n + 2] for n in range(0, 80, 2)), ["key"], total="sum", latest="last"
    )
    expected = rows.groupby("key").agg({"total": "sum", "latest": "last"}).reset_index()
    pd.testing.assert_frame_equal(found, expected)


def test_intents_differ_even_without_red_against_green():
    """Each pair differs in lightness or along blue and yellow, which most colour-blind eyes see."""
    seen = []
    for colour in INTENT_COLOURS.values():
        linear = (np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255) ** 2.2
        lightness = (linear @ [0.2126, 0.7152, 0.0722]) ** (1 / 3)
        seen.append(np.array([lightness, linear[2] ** (1 / 3) - lightness]))
    assert min(np.abs(one - other).max() for one, other in combinations(seen, 2)) > 0.18
