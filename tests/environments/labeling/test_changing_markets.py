import pytest

from crowdproof.core.errors import InputError


def test_a_batch_that_starts_empty_needs_workloads(market, simulate):
    market["environment"]["tasks"] = {"count": 50}
    market["populations"] = {"crowd": {"size": 0}}
    market["timeline"] = [{"at": "0s", "population": "crowd", "set": {"size": 4}}]
    with pytest.raises(InputError, match=r"populations\.crowd: needs a workload"):
        simulate(market)
    assert simulate(market, {"populations.crowd.workload": 10}).world.answers_given == 40


def test_redundancy_ramps_in_whole_steps(market, simulate):
    market["timeline"] = [{"at": "1d", "ramp": "1d", "set": {"environment.redundancy": 7}}]
    steps = simulate(market).table("events").query("field == 'environment.redundancy'")["value"]
    assert {"4", "5", "6", "7"} <= set(steps) <= set("34567")


def test_the_newest_leave_first_though_others_have_been_away(market, simulate):
    market["timeline"] = [
        {"at": "1h", "for": "1h", "population": "crowd", "move": {"share": 0.5, "to": "ring"}},
        {"at": "3h", "population": "crowd", "set": {"size": 30}},
    ]
    left = simulate(market).table("events").query("event == 'leave'")["agent"]
    assert sorted(left) == list(range(30, 40))
