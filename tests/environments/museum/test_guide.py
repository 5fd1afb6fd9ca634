import pickle

import numpy as np
import pandas as pd
import pytest

from crowdproof.core.units import DAY
from crowdproof.inference.retrieval import TfIdf
from crowdproof.scenarios import Simulation, fork, load_scenario, resume, run
from crowdproof.scenarios.studies import sweep

DEFENCES = ["drop_day", "agreement", "crowdtruth", "dawid_skene", "curator", "visitor_mixture"]


def ledger(model, name="guide"):
    return model.operator.scheduled[name].component._ledger


@pytest.mark.parametrize("rule", ["net_votes", "suppress"])
def test_validation_questions_never_reach_training(museum, simulate, monkeypatch, rule):
    trained_on, fit = set(), TfIdf.fit

    def spy(self, texts, answers, n_answers):
        trained_on.update(texts)
        return fit(self, texts, answers, n_answers)

    monkeypatch.setattr(TfIdf, "fit", spy)
    museum["populations"]["vandals"]["strategy"] = "always_like"
    museum["components"]["guide"] |= {"rule": rule, "defence": "curator"}
    model = simulate(museum)
    texts = model.table("items").groupby("set")["name"].agg(set)
    assert texts["initial"] <= trained_on
    assert texts["simulation"] & trained_on
    assert not texts["validation"] & trained_on
    held = pickle.dumps(model.operator.scheduled["guide"].component)
    others = "".join(texts["initial"] | texts["simulation"])
    assert not [
        text for text in texts["validation"] if text.encode() in held and text not in others
    ]


def test_precision_can_be_recomputed_from_the_tables(museum, simulate, final, series, votes):
    model = simulate(museum, {"components.guide.every": "12h"})
    assert len(series(model)) == 5
    items, estimates = model.table("items").set_index("item"), model.table("estimates")
    items["right"] = estimates.groupby("item")["label"].last() == items["truth"]
    held = items.query("set != 'initial'")
    expected = {"precision": held["right"].mean()}
    for keys in (["set"], ["source"], ["source", "set"]):
        expected |= {
            "_".join(["precision", *key]): rows["right"].mean() for key, rows in held.groupby(keys)
        }
    assert len(expected) == 9
    assert {name: final(model, "guide", name) for name in expected} == pytest.approx(expected)

    morning = votes(model).query("time < 12 * 3600")
    first = estimates.query("time == 0").set_index("item")["label"]
    assert (morning["shown"] == morning["item"].map(first)).all()


@pytest.mark.parametrize(
    "settings", [{}, {"every": "5h", "window": "2d"}, {"every": "7h", "probation": "3h"}]
)
def test_every_vote_is_counted_once(museum, simulate, votes, settings):
    museum["components"]["guide"] |= settings
    model = simulate(museum)
    cast, names = votes(model), model.world.corpus.answer_names
    pairs = cast["item"] * len(names) + cast["shown"].map(names.index)
    expected = cast["answer"].map({"like": 1, "dislike": -1}).groupby(pairs).sum()
    counted = pd.Series(ledger(model).support, ledger(model).pairs)
    assert dict(counted[counted != 0]) == dict(expected[expected != 0])


def test_votes_wait_out_a_probation(museum, simulate, series):
    first, waiting, taught = series(simulate(museum, {"components.guide.probation": "1d"}))
    assert first == waiting != taught


def test_visitors_meet_the_first_guide_or_the_named_one(museum, simulate, assert_same_tables):
    other = {"kind": "retrain", "retriever": {"kind": "tfidf", "stem": 3}}
    alone, watched = simulate(museum), simulate(museum, {"components.other": other})
    assert_same_tables(alone, watched, ["agents", "events"])
    named = simulate(museum, {"components.other": other, "environment.guide": "other"})
    assert_same_tables(named, simulate(museum | {"components": {"other": other}}), ["events"])
    assert not named.table("events").equals(alone.table("events"))


def test_without_a_component_the_guide_never_learns(museum, simulate, series):
    taught = simulate(museum, {"components.guide.rule": "net_votes"})
    untaught = simulate(museum | {"components": {}})
    assert set(series(untaught, "environment")) == {series(taught)[0]}


def test_the_nugget_judge_is_more_lenient(museum, simulate, series):
    exact, nugget = (
        series(simulate(museum, {"environment.judge": judge, "duration": "1h"}))[0]
        for judge in ("exact", "nugget")
    )
    assert nugget > exact


def test_every_defence_reports_its_trust(museum, simulate):
    museum["components"] |= {name: {"kind": "retrain", "defence": name} for name in DEFENCES}
    museum["environment"]["visitors_per_day"] = 200
    museum["populations"]["vandals"]["share"] = 0.15
    model = simulate(museum)
    scores = model.table("scores").merge(model.table("agents"), on="agent")
    visitors = model.table("events").query("event == 'answer'")["agent"].nunique()
    assert dict(scores.groupby("component").size()) == dict.fromkeys(DEFENCES, visitors)
    trust = scores.pivot_table("score", "component", "intent")
    gaps = trust["honest"] - trust["malicious"]
    assert gaps[["agreement", "crowdtruth", "dawid_skene", "visitor_mixture"]].min() > 0.2
    audits = model.table("events").query("event == 'audit'")
    assert dict(audits.groupby("component").size()) == {"curator": 20, "visitor_mixture": 20}
    assert audits["item"].max() < len(model.table("items"))
    assert audits["shown"].notna().all()


@pytest.mark.parametrize(("fallibility", "right"), [(0, 1), (0.3, 0.7), (1, 0)])
def test_the_curator_can_be_wrong(museum, simulate, fallibility, right):
    curator = {"kind": "curator", "audits": 500, "fallibility": fallibility}
    model = simulate(museum, {"components.guide.defence": curator, "duration": "1d"})
    checked = model.operator.scheduled["guide"].audits.items
    verdicts = ledger(model).read(checked)[0] > 0
    assert len(checked) > 200
    assert np.mean(verdicts == model.world.truth(checked)) == pytest.approx(right, abs=0.07)


def test_a_truth_method_can_watch_the_votes(museum, simulate, final):
    model = simulate(museum, {"components.vote": "majority_vote"})
    estimates = model.table("estimates").query("component == 'vote'")
    assert set(estimates["label"]) == {"like", "dislike"}
    assert estimates["shown"].notna().all()
    assert final(model, "vote", "accuracy") > 0.5


def test_a_users_retriever_rule_and_defence(museum, simulate, series, tmp_path):
    (tmp_path / "own.py").write_text(
        """
import numpy as np
from crowdproof.inference.defences import Defence, Review
from crowdproof.inference.retrieval import Lessons, Retriever, Rule

class Same(Retriever):
    def fit(self, texts, answers, n_answers):
        self._scores = np.bincount(answers, minlength=n_answers).astype(float)
        return self
    def scores(self, questions):
        return np.tile(self._scores, (len(questions), 1))

class Stubborn(Rule):
    def lessons(self, support, curated):
        return Lessons(curated, support < 0)

class Deaf(Defence):
    def review(self, feedback):
        return Review(feedback.support)
"""
    )
    kinds = {"retriever": "Same", "rule": "Stubborn", "defence": "Deaf"}
    museum["components"]["guide"] |= {
        key: f"{tmp_path}/own.py:{name}" for key, name in kinds.items()
    }
    model = simulate(museum)
    assert len(set(series(model))) == model.table("estimates")["label"].nunique() == 1


@pytest.fixture
def busy(museum):
    """Uses everything that holds state."""
    museum["duration"] = "3d"
    museum["environment"] |= {"kiosks": 1, "visitors_per_day": 60, "hours": "00:00-24:00"}
    museum["populations"]["public"] |= {
        "registers": 0.2,
        "feedback": 0.8,
        "patience": "5m",
        "party_size": 3,
    }
    museum["populations"]["vandals"] |= {"strategy": "pollute", "drift": {"fatigue": 1}}
    museum["populations"]["ring"] = {
        "intent": "malicious",
        "size": 5,
        "visits_per_day": 3,
        "attacker": {"learn_after": 2},
    }
    museum["components"]["guide"] |= {"defence": "visitor_mixture", "every": "14h", "action": "ban"}
    museum["timeline"] = [
        {"at": "1d", "for": "1d", "population": "vandals", "set": {"share": 0.6}},
        {"at": "30h", "for": "9m", "population": "public", "arrive": 8},
        {"at": "2d", "set": {"components.guide.defence.audits": 3, "environment.kiosks": 2}},
    ]
    return museum


def test_a_run_is_the_same_however_it_is_cut_up(busy, simulate, assert_same_tables, monkeypatch):
    whole = simulate(busy)
    assert {"ask", "audit", "ban", "give_up", "reject"} <= set(whole.table("events")["event"])
    monkeypatch.setattr("crowdproof.environments.base.answering._WAITING_ANSWERS", 1)
    model = Simulation(load_scenario(busy))
    while model.running:
        model.run_to(model.now + 21_612)
        model = pickle.loads(pickle.dumps(model))
    assert_same_tables(model, whole)


def test_saved_resumed_and_forked_runs(busy, simulate, assert_same_tables, tmp_path):
    short = run(busy, tmp_path / "short", {"duration": "2d 5h"})
    longer = run(short.path / "scenario.yaml", tmp_path / "long", {"duration": "3d"})
    assert_same_tables(longer, simulate(busy))
    assert_same_tables(resume(short.path, extend="19h"), longer)
    changes = {"components.guide.defence": "none"}
    branch = fork(longer.path, at="50h", changes=changes, out=tmp_path / "fork")
    assert branch.table("scores")["time"].max() == 42 * 3600


def test_a_sweep_varies_the_defence(museum, tmp_path):
    vary = {"components.guide.defence": ["none", "visitor_mixture"]}
    museum["populations"]["vandals"]["share"] = 0.8
    result = sweep(museum, tmp_path / "sweep", vary=vary, seeds=1, jobs=1, figures=False)
    undefended, defended = result.final("precision")["value"]
    assert defended > undefended + 0.05


def test_nothing_is_kept_of_past_visits(museum, simulate):
    model = simulate(museum, {"duration": "5d"})
    assert model.world.log.all().time.min() > 4 * DAY
    assert len(model.agents) == len(model.world._talks) == len(model.world._votes_due) == 0


def test_the_contract_scenario_runs(contract_scenarios, simulate, series):
    precision = series(simulate(contract_scenarios / "museum-peak.yaml"))
    assert len(precision) == 15
    assert np.diff(precision).argmin() == 2


@pytest.mark.slow
def test_net_votes_halves_at_60_percent(heritage, simulate, series):
    def mean(share):
        changes = {"environment.corpus": heritage, "populations.vandals.share": share}
        return np.mean(
            [series(simulate("museum-shares", changes, seed)) for seed in (1, 2)], axis=0
        )

    calm, some, most = map(mean, (0, 0.3, 0.6))
    assert calm[-1] > some[-1] > most[-1]
    assert most[-1] <= most[0] / 2


@pytest.mark.slow
@pytest.mark.parametrize("case", ["invert", "random", "always_dislike", "camouflaged"])
def test_the_mixture_holds_against_80_percent(heritage, simulate, series, case):
    changes = load_scenario("museum-defences").sweep.cases[case] | {"environment.corpus": heritage}
    runs = [series(simulate("museum-defences", changes, seed)) for seed in range(1, 6)]
    precision = np.mean(runs, axis=0)
    assert precision.min() >= precision[0] - 0.015
    assert precision[-1] > precision[0]
