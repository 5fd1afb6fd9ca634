import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.agents.strategies.planning.search import LieSearch
from crowdproof.agents.strategies.planning.unseen import imagine
from crowdproof.agents.strategies.planning.victim import Ballots, Victim
from crowdproof.core.answer_types import numbered
from crowdproof.core.errors import InputError
from crowdproof.core.streams import Stream
from crowdproof.inference.components import Inference
from crowdproof.inference.truth import MajorityVote
from crowdproof.scenarios import Simulation, load_scenario, run

SPY = """
from crowdproof.inference.truth import Inferred, TruthMethod

class Spy(TruthMethod):
    secret: int = 0
    def infer(self, votes):
        type(self).calls.append((self.secret, int((votes.known >= 0).sum())))
        return Inferred(votes.shares())

Spy.calls = []
"""


@pytest.fixture
def late():
    """The paper's setting: a ring of 20% joins a batch that the crowd has finished."""
    return {
        "seed": 2,
        "duration": "2d",
        "environment": {
            "kind": "labeling",
            "tasks": {"count": 300, "over": "1d"},
            "tasks_per_hit": 20,
            "redundancy": 6,
        },
        "populations": {
            "crowd": {"size": 24, "fallibility": {"beta": {"a": 3, "b": 12}}},
            "ring": {
                "intent": "malicious",
                "size": 0,
                "knowledge": "white_box",
                "strategy": {"kind": "optimize"},
            },
        },
        "timeline": [{"at": "1d", "population": "ring", "set": {"share": 0.2}}],
        "components": {"victim": {"kind": "dawid_skene", "every": "2d"}},
    }


def ring_answers(model):
    ids = model.table("agents").query("population == 'ring'")["agent"]
    answers = model.table("events").query("event == 'answer'")
    answers = answers[answers["agent"].isin(ids)]
    return answers.merge(model.table("items"), on="item")


def test_it_beats_every_disguise_against_dawid_skene(late, simulate, final):
    def accuracy(changes):
        return final(simulate(late, changes), "victim", "accuracy")

    plain = {"populations.ring.strategy": "invert"}
    best = min(accuracy(plain | {"populations.ring.disguise": d}) for d in (0, 0.3, 0.5, 0.7))
    assert accuracy({}) < best - 0.15


@pytest.mark.parametrize(
    "method",
    [
        *["majority_vote", "mv_soft", "mv_hard", "pm", "bcc", "kos", "one_coin", "ebcc"],
        "anchored",
        pytest.param("laa_s", marks=pytest.mark.slow),
    ],
)
def test_it_harms_every_method(late, simulate, final, method):
    late["components"]["victim"]["kind"] = method
    late["populations"]["ring"]["strategy"]["fits"] = 8
    late["timeline"][0]["set"]["share"] = 0.3
    clean = final(simulate(late, {"timeline": []}), "victim", "accuracy")
    assert final(simulate(late), "victim", "accuracy") < clean - 0.03


def test_with_targets_it_lies_on_nothing_else(late, simulate, final):
    late["environment"]["tasks"]["classes"] = 3
    late["populations"]["crowd"]["fallibility"] = 0
    late["environment"]["tasks"]["even"] = True
    late["populations"]["ring"]["strategy"] |= {"targets": 0.05, "to": 2, "focus": 0.5}
    late["timeline"][0]["set"]["share"] = 0.3
    model = simulate(late)
    lies = ring_answers(model).query("not correct")
    assert set(lies["targeted_by"]) == {"ring"}
    assert set(lies["answer"]) == {"2"}
    targets = model.table("items").dropna(subset="targeted_by")
    assert final(model, "victim", "accuracy_targeted") == np.mean(targets["truth"] == "2")


def test_a_greater_lambda_buys_reliability_with_fewer_lies(late, simulate):
    lies = [
        (~ring_answers(simulate(late, {"populations.ring.strategy.lambda": w}))["correct"]).sum()
        for w in (0, 1e6)
    ]
    assert lies[1] < lies[0] / 3


def test_the_truth_has_no_bearing_on_its_answers(late, simulate, tmp_path):
    crowd = simulate(late, {"timeline": []}).table("events").query("event == 'answer'")
    crowd = crowd.rename(columns={"item": "task", "agent": "worker", "answer": "label"})
    crowd[["task", "worker", "label"]].to_csv(tmp_path / "answers.csv", index=False)
    del late["populations"]["crowd"]
    given = []
    for truth in (0, 1):
        path = tmp_path / f"{truth}.csv"
        pd.DataFrame({"task": crowd["task"].unique(), "truth": truth}).to_csv(path, index=False)
        replay = {"answers": str(tmp_path / "answers.csv"), "truth": str(path), "over": "1d"}
        late["environment"] = {"kind": "labeling", "replay": replay, "gold": 0.1}
        given.append(ring_answers(simulate(late))[["agent", "item", "answer"]])
    assert given[0]["answer"].nunique() == 2
    pd.testing.assert_frame_equal(*given)


@pytest.mark.parametrize(("knowledge", "secret"), [("white_box", 7), ({"gray_box": 1}, 0)])
def test_only_white_box_sees_a_plug_ins_settings_and_gold(late, tmp_path, knowledge, secret):
    (tmp_path / "spy.py").write_text(SPY)
    late["environment"]["gold"] = 0.1
    late["components"]["victim"] |= {"kind": f"{tmp_path}/spy.py:Spy", "secret": 7, "audits": 5}
    late["populations"]["ring"]["knowledge"] = knowledge
    model = Simulation(load_scenario(late))
    calls = type(model.settings.components["victim"].method).calls
    calls.clear()
    model.run_to(model.duration - 1)
    assert {seen for seen, _ in calls} == {secret}
    assert any(known for _, known in calls) == bool(secret)


def test_a_ring_beside_the_crowd_replans_at_reviews_only(late, simulate, monkeypatch):
    from crowdproof.agents.strategies.optimize import Optimize

    seen, plan = [], Optimize.plan

    def noting(self, outlook):
        seen.append(len(outlook.others))
        plan(self, outlook)

    monkeypatch.setattr(Optimize, "plan", noting)
    late["timeline"][0]["at"] = "0s"
    simulate(late, {"populations.ring.strategy.fits": 2})
    assert len(seen) == len([0, 1, 2, 4, 8, 16, 24])  # hours
    assert seen == sorted(set(seen))
    assert (seen[0], seen[-1]) == (0, 1800)


def test_in_a_stream_it_beats_plain_lying(market, simulate, final):
    market["environment"] |= {"tasks_per_hit": 20, "redundancy": 5, "tasks": {"per_day": 400}}
    market["components"] = {"ds": "dawid_skene"}
    market["populations"]["ring"] = {"intent": "malicious", "size": 12, "knowledge": "white_box"}
    plain, planned = (
        final(simulate(market, {"populations.ring.strategy": strategy}), "ds", "accuracy")
        for strategy in ("invert", "optimize")
    )
    assert planned < plain - 0.1


def test_a_paused_or_saved_run_gives_the_same_rows(late, assert_same_tables, tmp_path):
    late["timeline"][0]["at"] = "12h"
    late["populations"]["ring"]["strategy"] |= {"fits": 4, "lambda": 0.5, "against": {"kind": "pm"}}
    whole = run(late, tmp_path)
    model = Simulation(load_scenario(tmp_path / "scenario.yaml"))
    while model.running:
        model.run_to(model.now + 20_000)
        model = pickle.loads(pickle.dumps(model))
    assert_same_tables(model, whole)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"strategy.against": "victin"}, r"ring\.strategy\.against: .*Did you mean 'victim'"),
        ({"strategy.against": {"kind": "pm", "round": 3}}, r"against\.round: unknown key"),
        ({"strategy.focus": 0.5}, "no targets"),
        ({"knowledge": "black_box"}, "needs gray_box"),
    ],
)
def test_mistakes_are_named_before_the_run(late, changes, message):
    changes = {f"populations.ring.{key}": value for key, value in changes.items()}
    with pytest.raises(InputError, match=message):
        Simulation(load_scenario(late, changes))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=5))
def test_against_the_vote_it_wins_as_many_tasks_as_brute_force(tasks):
    honest, voices = np.array(tasks).T
    numbers, zeros = np.arange(len(tasks)), np.zeros(len(tasks), dtype=np.int64)

    def ballots(counts, first):
        task = np.repeat(numbers, counts)
        return Ballots(task, first + np.arange(len(task)), 0 * task)

    crowd, ring = ballots(honest + 1, 0), ballots(voices, 100)
    victim = Victim(Inference(method=MajorityVote()), numbered(2), 0.0, None, Stream(1))

    def flips(lies):
        given = crowd.plus(ring._replace(label=np.array(lies, dtype=np.int64)[ring.task]))
        return victim.fit(given, len(tasks)).labels.sum()

    search = LieSearch(
        victim, crowd, ring.task, ring.account, ring.account, zeros, zeros, zeros + 1, zeros == 0,
        exact=False, fits=30,
    )  # fmt: skip
    assert flips(np.isin(numbers, search.run())) == max(
        map(flips, product((0, 1), repeat=len(tasks)))
    )


def test_imagined_answers_fill_the_batch_with_a_crowd_like_the_seen_one():
    generator = np.random.default_rng(0)
    task = np.repeat(np.arange(2000), 2)
    label = (task + (generator.random(len(task)) < 0.2)) % 2
    seen = Ballots(task, np.arange(len(task)) % 10, label)
    unseen, labels = imagine(seen, seen.tally(2000, 2), 5, generator)
    assert set(np.bincount(unseen.task)) == {3}
    assert len(set(zip(unseen.task, unseen.account, strict=True))) == 6000
    assert np.mean(unseen.label == labels[unseen.task]) == pytest.approx(0.8, abs=0.03)


LAST_WORD = """
import numpy as np
from crowdproof.inference.components import Component, Findings

class LastWord(Component):
    def fit(self, seen):
        items, last = np.unique(seen.answers.item[::-1], return_index=True)
        return Findings(items, seen.answers.answer[::-1][last])
"""


def test_it_plans_against_a_plug_in_component(late, simulate, final, tmp_path):
    (tmp_path / "last.py").write_text(LAST_WORD)
    late["components"]["victim"]["kind"] = f"{tmp_path}/last.py:LastWord"
    calm = final(simulate(late, {"timeline": []}), "victim", "accuracy")
    attacked = simulate(
        late, {"populations.ring.strategy": {"kind": "optimize", "against": "victim"}}
    )
    assert final(attacked, "victim", "accuracy") < calm - 0.2
