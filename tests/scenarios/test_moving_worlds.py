"""Items that drift, and timeline entries that wait for a condition."""

import pickle

import pytest

from crowdproof.core.errors import InputError
from crowdproof.scenarios import Simulation, check, fork, load_scenario, run

DAY = 86400
MORE = {"environment.redundancy": 7}


def normal(mean):
    return {"normal": {"mean": mean, "sd": 0.1}}


def test_new_tasks_follow_the_ramp_and_old_ones_stay(market, simulate):
    market["environment"]["tasks"] = {"per_day": 2000, "traits": {"age": normal(0)}}
    changes = {"prior": [0.1, 0.9], "difficulty": normal(2), "traits.age": normal(4)}
    changes = {f"environment.tasks.{key}": value for key, value in changes.items()}
    model = simulate(market | {"timeline": [{"at": "1d", "ramp": "2d", "set": changes}]})
    items = model.table("items").astype({"truth": int})
    daily = items.groupby(items["posted"] // DAY)[["truth", "difficulty", "age"]].mean()
    assert daily["truth"].tolist() == pytest.approx([0.5, 0.6, 0.8, 0.9], abs=0.03)
    assert daily["difficulty"].tolist() == pytest.approx([0, 0.5, 1.5, 2], abs=0.03)
    assert daily["age"].tolist() == pytest.approx([0, 1, 3, 4], abs=0.06)
    assert (model.world.truth(items["item"].to_numpy()) == items["truth"]).all()
    rows = model.table("events").query("event == 'answer'").merge(items, on="item")
    assert (rows["correct"] == (rows["answer"].astype(int) == rows["truth"])).all()


@pytest.mark.slow
def test_visitors_come_to_ask_about_a_topic(simulate):
    museum = {
        "duration": "3d",
        "environment": {"kind": "museum", "visitors_per_day": 100, "kiosks": 9},
        "populations": {"visitors": {"questions": 2}},
    }
    topic = simulate(museum, {"duration": "1h"}).table("items")["truth"].iloc[0]
    museum["environment"]["topics"] = {topic: 0}
    change = {"environment.topics": {topic: 0.6}}
    model = simulate(museum | {"timeline": [{"at": "1d", "ramp": "28h", "set": change}]})
    rows = model.table("events").query("event == 'answer'").merge(model.table("items"), on="item")
    shares = (rows["truth"] == topic).groupby(rows["time"] // DAY).mean()
    assert shares.tolist() == pytest.approx([0, 0.3, 0.6], abs=0.09)
    with pytest.raises(InputError, match="no question about this"):
        check(museum, {"environment.topics": {"nothing": 0.1}})


@pytest.fixture
def reacting(market):
    market["components"]["vote"]["window"] = "1d"
    market["populations"]["crowd"]["reservation_wage"] = {"uniform": {"low": 0, "high": 3}}
    market["timeline"] = [
        {"at": "1d", "ramp": "2d", "set": {"environment.tasks.difficulty": 3}},
        {"name": "more", "when": "vote.accuracy < 65%", "for": "1d", "set": MORE},
    ]
    return market | {"duration": "5d"}


def test_an_entry_happens_once_when_its_condition_first_holds(
    reacting, simulate, assert_same_tables
):
    model = simulate(reacting)
    first = model.table("metrics").query("metric == 'accuracy' and value < 0.65")["time"].iloc[0]
    fired = model.table("events").query("event == 'when'")
    assert fired[["time", "field"]].to_numpy().tolist() == [[first, "timeline.more"]]
    assert DAY < first < 4 * DAY

    stopped = Simulation(load_scenario(reacting))
    while stopped.running:
        stopped.run_to(stopped.now + DAY / 2)
        stopped = pickle.loads(pickle.dumps(stopped))
    assert_same_tables(stopped, model)

    reacting["timeline"][1] = {"at": f"{first:.0f}s", "for": "1d", "set": MORE}
    assert_same_tables(simulate(reacting), model, ["items", "scores", "estimates", "metrics"])


@pytest.mark.slow
def test_a_fork_shares_the_history_of_a_moving_world(reacting, tmp_path):
    parent = run(reacting, tmp_path / "run")
    child = fork(tmp_path / "run", "4d", {"environment.tasks.prior": [0, 1]}, tmp_path / "fork")
    before = (one.table("events").query(f"time < {4 * DAY}") for one in (parent, child))
    assert next(before).equals(next(before))
    assert set(child.table("items").query(f"posted >= {4 * DAY}")["truth"]) == {"1"}


def test_an_entry_waits_while_another_holds_its_key(market, simulate):
    market["timeline"] = [
        {"at": "12h", "for": "2d", "set": {"environment.redundancy": 5}},
        {"when": "environment.answers > 0", "set": MORE},
        {"when": "environment.bans_ring > 0", "population": "ring", "arrive": 5},
    ]
    model = simulate(market)
    assert model.timeline.runner.fired == {1: 2.5 * DAY}
    assert any("timeline.2 never happened" in note for note in model.notes)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"when": "vote.acuracy < 0.8"}, "Did you mean 'accuracy'"),
        ({"when": "vote.rmse < 0.8"}, "no metric 'rmse'"),
        ({"when": "vot.accuracy < 0.8"}, "Did you mean 'vote'"),
        ({"when": "accuracy < 0.8"}, "as in vote.accuracy"),
        ({"when": "vote.accuracy"}, "expected a condition"),
        ({"when": "vote.accuracy < 0.8", "at": "1d"}, "neither at nor every"),
        ({"when": "vote.accuracy < 0.8", "set": {"environment.redundancy": -1}}, "greater than"),
        (
            {"when": "vote.f1 < 0.8", "for": "1d", "set": {"environment.reward": 2}},
            "may still hold",
        ),
        ({"at": "1d", "set": {"environment.tasks.traits.new": 1}}, "names cannot change"),
    ],
)
def test_mistakes_are_found_before_the_run(market, entry, message):
    market["timeline"] = [{"at": "3d", "set": {"environment.reward": 1}}, {"set": MORE} | entry]
    with pytest.raises(InputError, match=message):
        check(market)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["moving-market", "notes-bridging", "ranked-choice"])
def test_scenario_files_run_as_written(name, contract_scenarios, simulate):
    model = simulate(contract_scenarios / "next" / f"{name}.yaml")
    assert not [note for note in model.notes if "never happened" in note]
    assert len(model.table("estimates"))
