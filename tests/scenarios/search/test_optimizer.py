from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

from crowdproof.agents.strategies import Between, Strategy
from crowdproof.core.units import Share
from crowdproof.scenarios.search.optimizer import Search, _at, _place
from crowdproof.scenarios.search.space import Space


def searched(space, harm, trials, seed=0):
    search = Search(space, space.starts(), trials, dict, seed)
    for batch in search:
        search.tell([harm(one) for one in batch])
    return search.ranked()


def test_ranges_follow_from_the_types_of_keys():
    class Mine(Strategy):
        share: Share = 0.5
        maybe: Share | None = None
        side: Literal["a", "b"] = "a"
        switch: bool = False
        count: int = Field(3, gt=0, le=9)
        open_ended: float = Field(1, ge=0)

    assert Mine.ranges(None) == {
        "share": Between(0.0, 1.0),
        "maybe": Between(0.0, 1.0),
        "side": ("a", "b"),
        "switch": [False, True],
        "count": Between(1, 9),
    }


def test_it_climbs_a_hill_that_random_draws_would_miss():
    ranges = {"x": Between(0.0, 1.0), "y": Between(0.0, 1.0)}
    space = Space({"disguise": [0]}, {"flat": ranges, "hill": ranges}, {})

    def harm(one):
        x, y = one.get("strategy.x", 0), one.get("strategy.y", 0)
        return -2 if one["strategy"] == "flat" else -max(abs(x - 0.3), abs(y - 0.8))

    # One of 80 random draws comes this near with probability 1 - (1 - 0.06^2 / 2)^80, or 13%.
    assert sum(searched(space, harm, 80, seed)[0].harm > -0.03 for seed in range(3)) >= 2


def test_few_trials_go_to_keys_without_effect():
    span = Between(0.0, 1.0)
    space = Space({"disguise": [0]}, {"only": dict.fromkeys("xabc", span)}, {})
    start = {"strategy": "only"} | {f"strategy.{key}": 0.5 for key in "xabc"}
    search = Search(space, [start], 60, dict, 0)
    for batch in search:
        search.tell([-abs(one["strategy.x"] - 0.123) for one in batch])
    # Chosen evenly, the keys would give about 20 values of x.
    assert len({one.behaviour["strategy.x"] for one in search.ranked()}) > 30


def test_the_strategy_can_change_where_all_strategies_share_a_key():
    general = {"disguise": [0], "strategy.pace": [None, 1]}
    space = Space(general, {"a": {}, "b": {"pace": Between(0.1, 0.9)}}, {})
    found = searched(space, lambda one: one["strategy.pace"] or 0, 30)
    assert (len(found), found[0].harm) == (30, 1)


def test_a_small_space_is_tried_once_and_the_search_ends():
    space = Space({"disguise": [0, Between(0, 0)]}, {"only": {"side": ["a", "b"]}}, {})
    sides = [one.behaviour.get("strategy.side") for one in searched(space, lambda one: 0, 50)]
    assert sorted(map(str, sides)) == ["None", "a", "b"]


@given(st.floats(0, 1), st.booleans())
def test_a_place_in_a_range_reads_back(place, log):
    span = Between(0.5, 30.0, log)
    assert _place(span, _at(span, place)) == pytest.approx(place, abs=0.005)
