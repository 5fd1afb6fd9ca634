import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.agents import Attacker
from crowdproof.agents.attacker.memory import RepeatMemory
from crowdproof.core.units import DAY
from crowdproof.scenarios import Simulation, load_scenario


@pytest.fixture
def policed(market):
    """A ring of six plain liars, and an operator who bans liars every day."""
    market["environment"]["redundancy"] = 5
    market["populations"] = {
        "crowd": {"size": 30, "activity": {"sittings_per_day": 6}},
        "ring": {
            "intent": "malicious",
            "size": 6,
            "activity": {"sittings_per_day": 6},
            "attacker": {"account_cost": 2},
        },
    }
    market["components"] = {"ds": {"kind": "dawid_skene", "window": "1d", "action": "ban"}}
    return market


def ring_of(model):
    return model.table("agents").query("population == 'ring'")


def answers_of(model):
    answers = model.table("events").query("event == 'answer'")
    return answers.merge(ring_of(model), on="agent").merge(model.table("items"), on="item")


def attacker_of(model):
    [attacker] = model.agents.select(agent_type=Attacker)
    return attacker


def test_it_owns_its_accounts_and_replaces_each_banned_one(policed, simulate, final):
    model = simulate(policed)
    agents, ring = model.table("agents"), ring_of(model)
    assert set(ring["owner"]) == set(agents.query("name == 'ring'")["agent"])
    assert agents.query("population == 'crowd'")["owner"].isna().all()
    bans = model.table("events").query("event == 'ban' and agent in @ring.agent")
    assert len(bans) > 12
    assert list(ring["joined"][6:]) == [time for time in bans["time"] if time < model.duration]
    assert final(model, "environment", "attacker_banned") == len(bans)
    assert final(model, "environment", "attacker_spent") == 2 * len(ring)


@pytest.mark.parametrize(
    ("attacker", "accounts"),
    [
        ({"budget": 17}, 8),
        ({"budget": 5}, 2),
        ({"budget": 0}, 0),
        ({"budget": 0.7, "account_cost": 0.1}, 7),
        ({"register_again": False}, 6),
    ],
)
def test_it_buys_what_it_can_afford(policed, simulate, final, attacker, accounts):
    policed["populations"]["ring"]["attacker"] |= attacker
    model = simulate(policed)
    assert len(ring_of(model)) == final(model, "environment", "attacker_registered") == accounts


@pytest.mark.parametrize("entry", [{"arrive": 6}, {"set": {"size": 6}}])
def test_replacements_leave_when_the_peak_ends(policed, simulate, entry):
    policed["populations"]["ring"]["size"] = 0
    policed["timeline"] = [{"at": "0s", "for": "2d", "population": "ring", **entry}]
    model = simulate(policed)
    assert len(ring_of(model)) > 6
    assert answers_of(model)["time"].max() <= 2 * DAY
    assert model.world.crowd.headcounts()["ring"] == 0


def test_each_account_lies_low_and_then_strikes(policed, simulate):
    answers = answers_of(simulate(policed, {"populations.ring.attacker.lie_low": "1d"}))
    is_young = answers["time"] - answers["joined"] < DAY
    assert answers["joined"].nunique() > 1
    assert 0.3 < is_young.mean() < 0.7
    assert (answers["correct"] == is_young).all()


def test_a_hijacked_account_is_free_and_changes_owner(policed, simulate, final):
    policed["components"] = {}
    move = {"count": 4, "to": "ring"}
    policed["timeline"] = [{"at": "1d", "for": "1d", "population": "crowd", "move": move}]
    model = simulate(policed)
    owners = model.table("events").query("field == 'owner'")["value"]
    assert list(owners) == [str(attacker_of(model).unique_id)] * 4 + ["None"] * 4
    assert final(model, "environment", "attacker_spent") == 12


def test_it_learns_the_gold_that_it_met_on_several_hits(policed, simulate, final):
    policed["components"] = {}
    policed["environment"] |= {"gold": "20%", "gold_pool": 30}
    model = simulate(policed, {"populations.ring.attacker.learn_after": 2})
    items = model.table("items")
    assert (items["copy_of"].notna() == items["gold"]).all()
    assert set(items.groupby("copy_of")["truth"].nunique()) == {1}
    answers = answers_of(model)
    for day in range(4):
        met = answers[answers["time"] < day * DAY].groupby("copy_of")["item"].nunique()
        today = answers[answers["time"] // DAY == day]
        assert (today["correct"] == today["copy_of"].isin(met.index[met >= 2])).all()
    assert final(model, "environment", "attacker_learnt") == (met >= 2).sum() > 5


def test_gold_that_never_repeats_is_never_learnt(policed, simulate):
    changes = {"populations.ring.attacker.learn_after": 2, "environment.gold": "20%"}
    assert not answers_of(simulate(policed, changes))["correct"].any()


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3))), st.integers(0, 20))
def test_what_is_learnt_does_not_depend_on_batches(meetings, cut):
    rows = np.array(meetings, dtype=np.int64).reshape(-1, 2)
    memory = RepeatMemory()
    for part in (rows[:cut], rows[cut:]):
        memory.meet(*part.T)
    memory.learn(2)
    contents = [content for content, _ in set(meetings)]
    assert set(memory.known) == {content for content in contents if contents.count(content) >= 2}


def disguises(model):
    return list(model.table("metrics").query("metric == 'attacker_disguise'")["value"])


@pytest.mark.parametrize("action", ["reject", "ban"])
def test_disguise_rises_until_the_punishment_stops(policed, simulate, action):
    tuning = {"up": 0.4, "down": 0.05}
    changes = {"populations.ring.attacker.tune_disguise": tuning, "components.ds.action": action}
    model = simulate(policed, changes | {"duration": "5d"})
    # Each reading comes just before that day's review.
    assert disguises(model) == pytest.approx([0, 0.4, 0.8, 0.75, 0.7])
    third_day = answers_of(model).query(f"time // {DAY} == 2")
    assert third_day["disguised"].mean() == pytest.approx(0.8, abs=0.1)


def test_it_does_not_see_what_befalls_others_or_is_only_flagged(policed, simulate):
    policed["populations"]["ring"] |= {"disguise": 1, "attacker": {"tune_disguise": True}}
    policed["populations"]["vandals"] = {"intent": "malicious", "size": 5}
    model = simulate(policed)
    assert (model.table("events")["event"] == "ban").sum() >= 4
    assert disguises(model) == pytest.approx([1, 0.99, 0.98, 0.97])
    changes = {"populations.ring.disguise": 0.1, "components.ds.action": "flag"}
    assert disguises(simulate(policed, changes))[-1] == pytest.approx(0.07)


@pytest.mark.parametrize(
    ("knowledge", "share", "gold"), [({"gray_box": 0.3}, 0.3, 0), ("white_box", 1, 0.1)]
)
def test_it_sees_what_its_knowledge_grants(policed, simulate, knowledge, share, gold):
    changes = {"populations.ring.knowledge": knowledge, "environment.gold": 0.1}
    model = simulate(policed, changes | {"components.ds": "dawid_skene"})
    outlook = attacker_of(model).outlook()
    assert len(outlook.own) == len(answers_of(model))
    others = model.world.answers_given - len(outlook.own)
    assert len(outlook.others) / others == pytest.approx(share, abs=0.03)
    assert outlook.gold_share == gold


def test_a_black_box_attacker_sees_no_answer_but_its_own(policed, simulate):
    outlook = attacker_of(simulate(policed, {"components.ds": "dawid_skene"})).outlook()
    assert len(outlook.others) == 0 < len(outlook.own)


def test_several_attackers_are_measured_apart_and_together(policed, simulate, final):
    policed["components"] = {}
    policed["populations"]["rival"] = policed["populations"]["ring"] | {"size": 2}
    model = simulate(policed)
    names = ("attacker_spent", "attacker_spent_ring", "attacker_spent_rival")
    assert [final(model, "environment", name) for name in names] == [16, 12, 4]


def test_an_attacker_can_take_over_for_a_while(policed, simulate):
    del policed["populations"]["ring"]["attacker"]
    policed["timeline"] = [
        {"at": "0s", "for": "2d 12h", "population": "ring", "set": {"attacker": {"every": "1d"}}}
    ]
    assert set(ring_of(simulate(policed))["joined"]) == {0, DAY, 2 * DAY}


@pytest.mark.parametrize("strategy", ["invert", {"kind": "optimize", "fits": 3}])
def test_rows_do_not_depend_on_pauses_or_batches(
    policed, simulate, assert_same_tables, monkeypatch, strategy
):
    policed["duration"] = "3d"
    policed["environment"] |= {"gold": "20%", "gold_pool": 10, "tasks": {"per_day": 60}}
    attacker = {"every": "7h", "lie_low": "5h", "learn_after": 2, "tune_disguise": True}
    policed["populations"]["ring"] |= {
        "attacker": attacker,
        "strategy": strategy,
        "knowledge": {"gray_box": 0.7},
    }
    whole = simulate(policed)
    monkeypatch.setattr("crowdproof.environments.base.answering._WAITING_ANSWERS", 40)
    model = Simulation(load_scenario(policed))
    while model.running:
        model.run_to(model.now + 41_234.5)
        model = pickle.loads(pickle.dumps(model))
    assert_same_tables(model, whole)


def test_in_the_museum_a_budget_limits_the_vandals_who_come(simulate, final):
    attacker = {"account_cost": 2, "budget": 21, "learn_after": 2}
    changes = {"duration": "2d", "timeline": [], "populations.vandals.attacker": attacker}
    model = simulate("museum", changes | {"components.defended": None})
    assert len(model.table("agents").query("population == 'vandals'")) == 10
    assert final(model, "environment", "attacker_spent") == 20
