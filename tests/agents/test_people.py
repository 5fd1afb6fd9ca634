"""Populations from a table, honest dissent, and agents who react to the system."""

import numpy as np
import pytest

from crowdproof.agents import Strategy
from crowdproof.core.errors import InputError
from crowdproof.scenarios import check

DAY = 86_400
PEOPLE = """Name;Fallibility;seconds_per_task;age;region
ann;0;2;31;north
bo;100%;4,5;58;south
cy;;;;south
"""


class ByRegion(Strategy, kind="test_by_region"):
    rowwise = True

    def answer(self, turn):
        return (turn.attributes["region"] == "south").astype(int)


@pytest.fixture
def from_table(market, tmp_path):
    def from_table(text=PEOPLE, **settings):
        (tmp_path / "people.csv").write_text(text)
        usual = {"table": tmp_path / "people.csv", "fallibility": 0.5}
        market["populations"] = {"crowd": usual | {"activity": {"seconds_per_task": 7}} | settings}
        return market

    return from_table


def answers_of(model):
    return model.table("events").query("event == 'answer'")


def test_each_row_is_an_agent_and_a_blank_takes_the_populations_setting(from_table, simulate):
    scenario = from_table()
    scenario["timeline"] = [
        {"at": "1d", "population": "crowd", "set": {"disguise": 0.1}},
        {"at": "3d", "population": "crowd", "set": {"fallibility": 0}},
    ]
    model = simulate(scenario)
    agents, answers = model.table("agents"), answers_of(model)
    assert list(agents["name"]) == ["ann", "bo", "cy"]
    assert list(agents["region"]) == ["north", "south", "south"]
    np.testing.assert_array_equal(agents["age"], [31, 58, np.nan])
    before = answers.query("time < 3 * @DAY").groupby("agent")[["correct", "seconds"]].mean()
    assert list(before["correct"]) == pytest.approx([1, 0, 0.5], abs=0.1)
    assert list(before["seconds"]) == pytest.approx([2, 4.5, 7])
    assert answers.query("time > 3 * @DAY")["correct"].all()


def test_attributes_reach_a_strategy(from_table, simulate):
    answers = answers_of(simulate(from_table(strategy="test_by_region")))
    assert answers.groupby("agent")["answer"].unique().map(list).tolist() == [["0"], ["1"], ["1"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fallibility\n0.1\n1.5\n", r"people\.csv, line 3: fallibility: 1\.5 is not between"),
        ("name,sittings_per_day\na,-1\n", "line 2: sittings_per_day: must be at least 0"),
        ("fallibility;sittings_per_day\n0,5;1.200\n", "line 2: .* may be 1200 or 1,200"),
        ("name,sittings_per_day\na,1\nb,2\nTotal,3\n", "line 4: this row is no person"),
        ("name\na\na\n", "line 3: each row needs a name of its own"),
        ("name,intent\na,malicious\n", "intent cannot differ from row to row"),
    ],
)
def test_check_finds_a_bad_row(from_table, text, message):
    with pytest.raises(InputError, match=message):
        check(from_table(text))


def test_a_column_that_is_somewhat_like_a_trait_gets_a_note(from_table):
    assert "Did you mean fallibility" in check(from_table("name,reliability_1\na,0.1\n")).notes[0]


def test_metrics_show_whose_view_is_erased_and_who_is_banned(market, simulate, final):
    market["environment"]["redundancy"] = 9
    market["populations"] = {"many": {"size": 90}, "few": {"size": 10, "perspective": "40%"}}
    market["record"] = {"by_population": True}
    market["components"]["vote"] |= {"action": "ban", "threshold": 0.8}
    model = simulate(market)
    assert answers_of(model)["correct"].all()
    assert final(model, "vote", "accuracy_many") > 0.98
    assert final(model, "vote", "accuracy_few") == pytest.approx(0.6, abs=0.05)
    assert final(model, "vote", "bans_many") == 0
    assert final(model, "vote", "bans_few") == final(model, "vote", "honest_banned") >= 8


@pytest.mark.parametrize("quits", [0, 1])
def test_only_workers_who_were_rejected_quit(market, simulate, quits):
    market["populations"]["crowd"]["quits"] = quits
    market["components"]["vote"] |= {"action": "reject", "threshold": 0.8}
    events = simulate(market).table("events")
    rejected = set(events.query("event == 'reject' and agent < 40")["agent"])
    assert rejected
    assert set(events.query("event == 'leave'")["agent"]) == (rejected if quits else set())


@pytest.fixture
def museum():
    return {
        "duration": "4d",
        "environment": {"kind": "museum", "kiosks": 20},
        "populations": {"public": {"size": 60, "visits_per_day": 2}},
    }


def test_a_visitor_stops_at_the_first_run_of_wrong_answers(museum, simulate, final):
    model = simulate(museum, {"populations.public.gives_up_after": 2})
    votes = answers_of(model).assign(vote=lambda rows: rows["answer"].str[0])
    visits = votes.groupby("assignment")["vote"].sum()
    assert not visits.str.contains("dd.").any()
    assert 0 < final(model, "environment", "cut_short") <= visits.str.endswith("dd").sum()


def test_a_discouraged_visitor_comes_back_less(museum, simulate):
    usual, discouraged = (
        answers_of(simulate(museum, {"populations.public.discouragement": one})) for one in (0, 1)
    )
    assert discouraged["assignment"].nunique() < 0.9 * usual["assignment"].nunique()


@pytest.mark.parametrize(("goal", "stops"), [(0.3, True), (1, False)])
def test_an_attacker_stops_paying_once_the_guide_is_bad_enough(
    museum, simulate, final, goal, stops
):
    attacker = {"stop_at_goal": True, "goal": goal, "upkeep": 1}
    ring = {"intent": "malicious", "size": 50, "visits_per_day": 5, "attacker": attacker}
    museum |= {"populations": {"ring": ring}, "components": {"guide": "retrain"}}
    model = simulate(museum)
    assert final(model, "environment", "attacker_goal_met") == stops
    assert (final(model, "environment", "attacker_spent") < 150) == stops
    assert model.world.crowd.headcounts() == {"ring": 0 if stops else 50}


def test_a_goal_that_nothing_public_shows_is_refused(market):
    with pytest.raises(InputError, match="nothing public here"):
        check(market, {"populations.ring.attacker": {"stop_at_goal": True}})
