import itertools
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.agents import Listing
from crowdproof.agents.choice import Ranked
from crowdproof.agents.lottery import Lottery, Picker
from crowdproof.core.errors import InputError
from crowdproof.environments.base.rankings import gini
from crowdproof.scenarios import Simulation, check, load_scenario

DAY = 86400
BY_CHART = {"kind": "ranked", "by": "chart", "power": 1}


def chart(chooses=BY_CHART, **listeners):
    return {
        "duration": "2d",
        "environment": {
            "kind": "labeling",
            "answer_type": "number",
            "tasks": {"count": 6, "over": "1h"},
            "stay_open": True,
        },
        "populations": {
            "listeners": {
                "size": 0, "arrivals_per_day": 600, "lifetime": "1h", "workload": 1,
                "chooses": chooses, **listeners,
            }
        },
        "components": {"chart": {"kind": "mean", "every": "1d"}},
    }  # fmt: skip


def backlog(chooses):
    return {
        "duration": "3d",
        "environment": {"kind": "labeling", "tasks": {"per_day": 100}, "redundancy": 6},
        "populations": {"crowd": {"size": 8, "chooses": chooses}},
    }


def museum(chooses):
    return {
        "duration": "3d",
        "environment": {"kind": "museum", "visitors_per_day": 40},
        "populations": {"visitors": {"chooses": chooses}},
    }


def answers(model):
    return model.table("events").query("event == 'answer'")


def test_tied_items_share_their_ranks():
    for score in (np.array([5, 9, 5, 0]), np.array([0.5, 0.9, 0.5, -np.inf])):
        weights = Ranked().weights(Listing(np.arange(4), score, None))
        assert weights == pytest.approx([5 / 12, 1, 5 / 12, 1 / 4])


@pytest.mark.parametrize("weights", [[4, 2, 1, 1], [1e6, 2, 1, 1]])
def test_two_picks_follow_the_law_of_sampling_without_replacement(weights):
    lottery, total = Lottery(np.array(weights, float)), sum(weights)
    seen = Counter(tuple(Picker(key, 2).pick(lottery, 2)) for key in range(1500))
    for first, second in itertools.permutations(range(4), 2):
        expected = weights[first] / total * weights[second] / (total - weights[first])
        assert seen[first, second] / 1500 == pytest.approx(expected, abs=0.035)


@given(st.lists(st.sampled_from([0, 1e-30, 1, 1e9]), min_size=1, max_size=12), st.integers(1, 5))
def test_a_picker_ends_with_each_weighted_place_once(weights, turn):
    picker, lottery = Picker(1, turn), Lottery(np.array(weights, float))
    picked = [place for _ in weights for place in picker.pick(lottery, turn)]
    assert sorted(picked) == np.flatnonzero(weights).tolist()


@given(st.lists(st.integers(0, 30), min_size=1, max_size=20).filter(any))
def test_gini_is_half_the_relative_mean_gap(counts):
    counts = np.array(counts)
    assert gini(counts) == pytest.approx(abs(counts - counts[:, None]).mean() / 2 / counts.mean())


def test_listeners_follow_the_chart_only_once_it_is_published(simulate, final):
    model = simulate(chart())
    rows, best_first = answers(model), np.argsort(-model.table("items")["truth"].to_numpy())
    before, after = (
        np.bincount(part["item"])[best_first] / len(part)
        for _, part in rows.groupby(rows["time"] >= DAY)
    )
    assert before == pytest.approx([1 / 6] * 6, abs=0.05)
    assert after == pytest.approx(1 / np.arange(1, 7) / 2.45, abs=0.05)
    counts = np.bincount(rows["item"])
    assert final(model, "environment", "attention_gini") == pytest.approx(gini(counts))


def test_a_ring_keeps_its_focus_and_takes_cover_from_the_chart(simulate, final):
    scenario = chart(BY_CHART | {"power": 20}, arrivals_per_day=50)
    strategy = {"kind": "targeted", "targets": {"items": [2]}, "to": 0, "focus": 0.5}
    ring = {"intent": "malicious", "size": 0, "workload": 2, "strategy": strategy}
    scenario["populations"]["ring"] = ring | {"chooses": BY_CHART | {"power": 20}}
    scenario["timeline"] = [{"at": "25h", "population": "ring", "arrive": 5}]
    model = simulate(scenario)
    rows = answers(model).merge(model.table("agents"), on="agent")
    top = model.table("items").drop(2)["truth"].idxmax()
    assert Counter(rows.query("population == 'ring'")["item"]) == {2: 5, top: 5}
    honest = rows.query("population == 'listeners'")["item"]
    assert final(model, "environment", "attention_targeted") == pytest.approx((honest == 2).mean())


@pytest.mark.parametrize("world", [backlog, museum])
@pytest.mark.slow
def test_popularity_draws_attention_to_a_few(world, simulate, final):
    drawn, spread = (
        simulate(world({"kind": "ranked", "power": power, "every": "10m"})) for power in (2, -2)
    )
    ginis = [final(model, "environment", "attention_gini") for model in (drawn, spread)]
    assert ginis[0] > ginis[1] + 0.15
    assert not answers(drawn).duplicated(["agent", "item"]).any()
    assert world is museum or answers(drawn)["item"].value_counts().max() == 6


@pytest.mark.parametrize("world", [chart, backlog, museum])
@pytest.mark.slow
def test_a_run_that_is_pickled_on_the_way_has_the_same_rows(world, simulate, assert_same_tables):
    scenario = world("ranked") if world is not chart else chart(workload=3, arrivals_per_day=40)
    model = Simulation(load_scenario(scenario))
    for hour in range(7, 80, 11):
        model.run_to(hour * 3600)
        model = pickle.loads(pickle.dumps(model))
    assert_same_tables(model, simulate(scenario))


def test_accounts_that_are_at_work_begin_to_choose_when_the_timeline_says(simulate):
    scenario = chart(None, size=30, arrivals_per_day=0, lifetime=None, workload=10)
    scenario["environment"]["tasks"] = {"count": 100}
    change = {"chooses": BY_CHART | {"power": 3}}
    scenario["timeline"] = [{"at": "1d", "population": "listeners", "set": change}]
    rows = answers(simulate(scenario))
    assert rows.query(f"time < {DAY}")["item"].value_counts().max() < 8
    assert rows.query(f"time > {DAY}")["item"].value_counts().max() > 20
    assert len(rows.drop_duplicates(["agent", "item"])) == 300


@pytest.mark.parametrize("world", [chart, backlog, museum])
@pytest.mark.slow
def test_a_choice_of_ones_own(world, simulate, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from crowdproof.agents import Choice\n"
        "class Even(Choice):\n"
        "    def weights(self, listing):\n"
        "        return listing.items % 2 == 0\n"
    )
    model = simulate(world(f"{tmp_path / 'mine.py'}:Even"))
    items = answers(model)["item"].to_numpy(int)
    if world is museum:
        items = model.world.questions.first_answers()[items]
    assert len(items) > 100
    assert not (items % 2).any()


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        (chart(BY_CHART | {"by": "chrat"}), "Did you mean 'chart'"),
        (chart(BY_CHART | {"every": "1h"}), "publishes at each of its fits"),
        (chart({"kind": "ranked", "every": "2d"}), "ends before the first counts"),
        (chart({"kind": "random", "by": "chart"}), "follows no ranking"),
        (
            backlog("ranked") | {"environment": {"kind": "arena", "contestants": 4}},
            "needs items that agents can pick",
        ),
    ],
)
def test_a_choice_that_could_have_no_effect_is_refused(scenario, message):
    with pytest.raises(InputError, match=message):
        check(scenario)
