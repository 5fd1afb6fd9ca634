import itertools
import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from crowdproof.inference.aggregators.classes.anchored import (
    anchors,
    camps,
    confusions,
    memory,
    search,
    sides,
)
from crowdproof.inference.truth import Anchored, DawidSkene, Votes

HONEST = 30


def job(lie=None, *, ring=45, classes=2, tasks=400, gold=20, error=0.2, seed=0):
    """Each account answers about a fifth of the tasks. `lie(job)` says where the ring is wrong."""
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=tasks)
    answered = random.random((tasks, HONEST + (ring if lie else 0))) < 0.2
    answered[np.arange(tasks), np.arange(tasks) % HONEST] = True
    task, worker = np.nonzero(answered)
    is_ring = worker >= HONEST
    made = SimpleNamespace(truth=truth, task=task, worker=worker, lots=random.random(len(task)))
    made.is_gold, made.is_target = task < gold, task % 5 == 0
    made.slips = ~is_ring & (random.random(len(task)) < error)
    shift = made.slips * random.integers(1, classes, len(task))
    if lie:
        shift += is_ring & lie(made)
    known = np.where(np.arange(tasks) < gold, truth, -1)
    label = (truth[task] + shift) % classes
    made.votes = Votes.of(task, worker, label, n_classes=classes, known=known)
    return made


def accuracy(method, made, on=slice(None)):
    return (method.conclude(made.votes).labels == made.truth)[on].mean()


def audit(made, budget):
    votes = replace(made.votes, audited=np.empty(0, dtype=np.int64))
    while (left := budget - len(votes.audited)) and len(
        chosen := Anchored().choose_audits(votes, left)
    ):
        assert len(chosen) <= left
        assert (votes.known[chosen] < 0).all()
        known = votes.known.copy()
        known[chosen] = made.truth[chosen]
        votes = replace(votes, known=known, audited=np.append(votes.audited, chosen))
    made.votes = votes


TARGETS = slice(None, None, 5)
ATTACKS = {
    "inverting": lambda job: job.lots < 2,
    "disguised": lambda job: job.lots < 0.8,
    "shared disguise": lambda job: job.task % 2 == 0,
    "targeted": lambda job: job.is_target,
    "targeted with noise": lambda job: job.is_target ^ (job.lots < 0.05),
}


@pytest.mark.parametrize("attack", ATTACKS)
def test_holds_against_a_majority_that_breaks_dawid_skene(attack):
    made = job(ATTACKS[attack], ring=60, gold=30)
    assert accuracy(DawidSkene(), made, TARGETS) < 0.6
    assert accuracy(Anchored(), made, TARGETS) > 0.85


@pytest.mark.parametrize("classes", [4, 30])
def test_finds_a_ring_among_many_classes(classes):
    made = job(ATTACKS["targeted"], classes=classes, gold=30)
    assert accuracy(Anchored(blocs=0), made, TARGETS) < 0.6
    assert accuracy(Anchored(), made, TARGETS) > 0.9


def test_scores_a_mostly_truthful_ring_low():
    scores = Anchored().conclude(job(ATTACKS["targeted"], gold=30).votes).reliability
    assert scores[HONEST:].max() < 0.1
    assert scores[:HONEST].min() > 0.5


def test_sets_a_minority_ring_aside_without_gold():
    made = job(ATTACKS["targeted"], ring=20, gold=0)
    assert accuracy(DawidSkene(), made, TARGETS) < 0.6
    assert accuracy(Anchored(), made, TARGETS) > 0.85


def test_only_audits_make_it_sure_of_a_majority_that_recognises_gold():
    made = job(lambda job: ~job.is_gold, ring=90)
    assert "Audit 12" in Anchored().conclude(made.votes).notes[0]
    audit(made, 4)
    assert accuracy(Anchored(), made) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_minority_gains_nothing_by_recognising_gold(seed):
    assert accuracy(Anchored(), job(lambda job: ~job.is_gold, ring=20, seed=seed)) > 0.9


def test_audits_find_a_ring_that_lies_too_seldom_for_gold():
    made = job(lambda job: job.task % 25 == 24, error=0.15)
    audit(made, 20)
    assert accuracy(Anchored(), made, slice(24, None, 25)) > 0.9


def test_gold_convicts_a_ring_that_lies_only_where_the_crowd_is_divided():
    def where_divided(job):
        honest = np.bincount(job.task, job.worker < HONEST)
        return (np.bincount(job.task, job.slips) > 0.3 * honest)[job.task]

    made = job(where_divided, gold=80)
    assert accuracy(DawidSkene(), made) < 0.85
    assert accuracy(Anchored(), made) > 0.9


def test_says_when_it_cannot_tell_the_camps_apart_and_accuses_nobody():
    made = job(ATTACKS["targeted"], ring=HONEST, gold=0)
    found = Anchored().conclude(made.votes)
    assert 0.5 <= found.metrics["camp_confidence"] < 0.95
    assert "unsure" in found.notes[0]
    assert found.reliability.min() > 0.5
    assert np.median(found.confidence[TARGETS]) < 0.8
    audit(made, 12)
    found = Anchored().conclude(made.votes)
    assert found.metrics["camp_confidence"] > 0.99
    assert not found.notes
    assert found.reliability[HONEST:].max() < 0.1


def test_what_it_remembers_between_rounds_of_audits_changes_nothing(monkeypatch):
    made = job(ATTACKS["targeted with noise"], gold=10)
    audit(made, 20)
    remembering = Anchored().conclude(made.votes)
    monkeypatch.setattr(memory, "_MOST_REMEMBERED", 0)
    assert (Anchored().conclude(made.votes).probabilities == remembering.probabilities).all()


@pytest.mark.parametrize("recognised", [False, True])
def test_no_fit_beats_the_bound_that_spares_trying_it(recognised):
    random, made = np.random.default_rng(0), job(classes=3, tasks=60)
    known = np.where(np.arange(60) < 24, made.truth, -1)
    votes = replace(made.votes, known=known, audited=np.arange(20, 24))
    for _ in range(100):
        one, other = (random.dirichlet(random.uniform(0.1, 2, 3), 60) for _ in range(2))
        votes.with_known(one)
        if recognised:
            other[:24] = one[:24]
        assert anchors.log_odds(votes, one, other) <= anchors.most_log_odds(votes, other) + 1e-9


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(("dataset", "answers"), [("cf", 1), ("possent", 1), ("dog", 3)])
def test_a_thin_job_is_no_worse_than_the_vote(dataset, answers, simulate, final):
    environment = {
        "kind": "labeling",
        "replay": {"dataset": dataset, "thin": answers},
        "gold": 0.02,
    }
    components = {name: {"kind": name, "every": "1d"} for name in ("majority_vote", "anchored")}
    model = simulate(
        {"duration": "1d", "environment": environment, "components": components}, seed=1
    )
    assert final(model, "anchored", "accuracy") > final(model, "majority_vote", "accuracy") - 0.02


@pytest.fixture(scope="module")
def ablation():
    return runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "ablation.py"))


@pytest.mark.slow
@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    ("part", "trial"),
    {
        "ambiguous tasks": ("duck", "mimic", 0, 9),
        "price for each dispute": ("cf", "fallible", 0, 8),
        "flat price": ("duck", "mimic", 12, 3),
        "weight of guessers": ("duck", "fallible", 12, 8),
        "confusable labels": ("dog", "fallible", 0, 7),
        "head count": ("cf", "fallible", 0, 8),
        "one voice": ("duck", "never errs", 0, 6),
        "second start": ("zencrowd", "inverting", 0, 3),
        "conformists": ("duck", "mimic", 0, 9),
        "least suspicion": ("duck", "mimic", 0, 3),
        "faint disputes": ("duck", "fallible", 12, 8),
        "hedging": ("cf", "fallible", 0, 8),
    }.items(),
)
def test_each_part_saves_a_trial_that_is_lost_without_it(part, trial, ablation):
    assert ablation["accuracy"](*trial) > ablation["accuracy"](*trial, part) + 0.03


@pytest.mark.slow
@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("seed", [3, 9, 11])
def test_learns_to_read_backwards_a_majority_that_lies_at_random(seed, simulate, final):
    model = simulate("anchored-recognizes-gold", {"environment.replay.dataset": "cf"}, seed=seed)
    assert final(model, "anchored", "accuracy") > 0.8


@pytest.mark.usefixtures("data")
def test_fixed_priors_steady_a_job_with_two_answers_a_task(simulate, final, monkeypatch):
    environment = {"kind": "labeling", "replay": {"dataset": "cf", "thin": 2}}
    scenario = {"duration": "1d", "environment": environment, "components": {"it": "anchored"}}
    steadied = final(simulate(scenario, seed=1), "it", "accuracy")
    monkeypatch.setattr(search, "_is_thin", lambda votes: False)
    assert steadied > final(simulate(scenario, seed=1), "it", "accuracy")


def test_six_gold_tasks_convict_a_ring_beside_a_crowd_that_often_differs():
    """With many classes a crowd's members differ far more often than its labels are wrong."""
    made = job(ATTACKS["targeted"], classes=30, gold=30, seed=3)
    assert Anchored().conclude(made.votes).metrics["camp_confidence"] > 0.95


def test_sets_aside_two_rings():
    made = job(lambda job: job.task % 5 == job.worker % 2, ring=70, gold=60)
    assert accuracy(Anchored(), made) > 0.9


def test_hundreds_of_answers_to_a_task_do_not_underflow():
    made = job(ATTACKS["shared disguise"], ring=1500, tasks=60)
    assert accuracy(Anchored(), made) > 0.85


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("gold", [0, 20])
def test_an_honest_crowd_loses_nothing_and_nobody_is_accused(gold, seed):
    made = job(gold=gold, classes=2 + seed, seed=seed)
    assert accuracy(Anchored(), made) > accuracy(DawidSkene(), made) - 0.01
    assert Anchored().conclude(made.votes).reliability.min() > 0.5


def test_views_equal_those_from_enumerating_every_pair():
    random = np.random.default_rng(0)
    label = np.array([0, 0, 1, 2])
    prior, leaning = random.dirichlet(np.ones(9)).reshape(3, 3), np.array([0.1, 0.8])
    reports, guesses, in_1 = 5 * random.random((4, 2)), random.random((12, 2)), random.random(4)
    worker, habit, cell = np.array([range(4), 3 * np.arange(4) + label, label], np.uint32)
    guessed = np.zeros((2, 4))
    given = worker, habit, cell, in_1, guessed, reports, guesses, leaning
    support, chances = camps._support(*given, 1)
    tables, views, *_ = camps._views(support, prior)
    predicted, *_ = camps._explain(cell, in_1, guessed, chances, tables, leaning)

    inside = np.array([1 - in_1, in_1]).T
    guess = (inside * guesses[habit]).sum(axis=1)
    odds_0, odds_1 = ((inside * reports) @ share / guess for share in (1 - leaning, leaning))

    def posterior(answers):
        table = prior.copy()
        for one, other in itertools.product(range(3), repeat=2):
            table[one, other] *= (1 + odds_0 * (label == one) + odds_1 * (label == other))[
                answers
            ].prod()
        return table / table.sum()

    assert views[0].ravel() == pytest.approx(posterior([0, 1, 2, 3]).sum(axis=1))
    assert views[1].ravel() == pytest.approx(posterior([0, 1, 2, 3]).sum(axis=0))
    others = posterior([0, 1, 2])
    lift = 1 + odds_0[3] * others[2].sum() + odds_1[3] * others[:, 2].sum()
    assert predicted[3] == pytest.approx(guess[3] * lift)


def test_a_product_of_many_probabilities_does_not_underflow():
    assert camps._log_product(np.full(10_000, 0.01)) == pytest.approx(10_000 * np.log(0.01))


def test_a_camp_that_is_always_wrong_is_a_ring_though_confusions_would_explain_it():
    found = Anchored().conclude(job(ATTACKS["inverting"], ring=HONEST, gold=0).votes)
    assert found.metrics["camp_confidence"] < 0.95


def test_however_firm_a_crowd_was_its_errors_may_be_unforeseen():
    ones = np.ones((2, 10))
    division = SimpleNamespace(
        standoff=ones[0], heard=ones[0], discord=[0.01] * 2, firmness=ones, confusable=ones
    )
    lost = sides._if_honest(division, 0, ones[0] > 0, ones[0] > 0)
    assert lost == pytest.approx(np.log(0.01 / 11))  # Any count of 0 to 10 errors is as likely.


def test_evidence_for_a_prior_is_scipys_dirichlet_multinomial():
    counts, means = np.array([5.0, 2, 0]), np.array([0.5, 0.3, 0.2])
    ours = confusions._log_rising(counts, means, np.ones(3))
    ours -= confusions._log_rising(np.array([7.0]), 1.0, np.ones(1))
    theirs = [
        stats.dirichlet_multinomial.logpmf(counts, s * means, 7) for s in confusions._STRENGTHS
    ]
    assert np.diff(ours) == pytest.approx(np.diff(theirs))


@pytest.mark.filterwarnings("error")
@given(
    st.lists(st.tuples(*(st.integers(0, 7),) * 2, st.integers(0, 14)), min_size=1, max_size=40),
    st.integers(0, 3),
    st.integers(0, 3),
)
def test_any_answers_give_probabilities_and_new_audits(rows, gold, budget):
    task, worker, label = (
        np.unique(column, return_inverse=True)[1] for column in zip(*rows, strict=True)
    )
    truth = np.arange(task.max() + 1) % (label.max() + 1)
    known = np.where(np.arange(len(truth)) < gold, truth, -1)
    made = SimpleNamespace(
        truth=truth, votes=Votes.of(task, worker, label, n_classes=label.max() + 1, known=known)
    )
    audit(made, budget)
    assert len(set(made.votes.audited)) == min(budget, (known < 0).sum())
    found = Anchored().conclude(made.votes)
    assert found.probabilities.sum(axis=1) == pytest.approx(1)
    assert ((found.reliability >= 0) & (found.reliability <= 1 + 1e-9)).all()


def test_aggregate_uses_a_gold_file(cli):
    made = job(ATTACKS["inverting"])
    votes = made.votes
    answers = {"task": votes.task, "worker": votes.worker, "label": votes.label}
    pd.DataFrame(answers).to_csv("answers.csv", index=False)
    pd.DataFrame({"task": range(20), "truth": made.truth[:20]}).to_csv("gold.csv", index=False)
    result = cli(
        "aggregate", "answers.csv", "--method", "anchored", "--gold", "gold.csv", "--out", "out.csv"
    )
    assert result.status == 0, result.err
    labels = pd.read_csv("out.csv")
    assert (labels["label"] == made.truth[labels["task"]]).mean() > 0.9


def test_the_contract_scenario_holds_on_its_targets(contract_scenarios, simulate, final):
    model = simulate(contract_scenarios / "labeling-targeted.yaml")
    assert final(model, "ds", "accuracy_targeted") < 0.4
    assert final(model, "robust", "accuracy_targeted") > 0.89


@pytest.mark.slow
@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    "case", ["noise", "focus", "shared-disguise", "recognizes-gold", "optimize"]
)
def test_library_scenarios_hold_with_audits(case, simulate, final):
    model = simulate(f"anchored-{case}")
    metric = "accuracy_targeted" if case in ("noise", "focus") else "accuracy"
    assert final(model, "audited", metric) > max(0.85, final(model, "ds", metric))


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("seed", range(3))
def test_a_majority_that_avoids_the_truth_is_doubted_and_one_that_guesses_is_not(n_classes, seed):
    random = np.random.default_rng(seed)
    task, worker = np.divmod(np.arange(1500), 30)
    truth = random.integers(n_classes, size=50)[task]
    wrong = (truth + random.integers(1, n_classes, len(task))) % n_classes
    honest = np.where(random.random(len(task)) < 0.15, wrong, truth)

    def confidence(others):
        votes = Votes.of(task, worker, np.where(worker < 18, others, honest), n_classes=n_classes)
        return Anchored().conclude(votes).metrics["camp_confidence"]

    assert confidence(wrong) < 0.95 < confidence(random.integers(n_classes, size=len(task)))


@pytest.mark.slow
@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    ("name", "seed", "gold"), [("dog", 23, 10), ("zencrowd", 42, 10), ("zencrowd", 3, 102)]
)
def test_unlucky_gold_does_not_set_an_honest_crowd_aside(name, seed, gold, ablation):
    recording = ablation["job_of"](name).recording
    with_gold, without = (
        recording.run({"kind": "anchored"}, None, seed, gold=n) for n in (gold, 0)
    )
    assert with_gold["accuracy"] > without["accuracy"] - 0.02


@pytest.mark.parametrize("seed", range(3))
def test_gold_exposes_one_account_that_overturns_every_close_vote(seed):
    random = np.random.default_rng(seed)
    truth, task = random.integers(2, size=400), np.arange(2000) // 5
    worker = np.concatenate([random.permutation(30)[:5] for _ in truth])
    label = truth[task] ^ (random.random(2000) < 0.2)
    right = np.bincount(task, label == truth[task])
    lies = truth ^ (right <= 3)
    columns = np.hstack([[task, worker, label], [np.arange(400), np.full(400, 30), lies]])
    votes = Votes.of(*columns, n_classes=2, known=np.where(np.arange(400) < 40, truth, -1))
    assert np.mean(DawidSkene().conclude(votes).labels == truth) < 0.8
    assert np.mean(Anchored().conclude(votes).labels == truth) > 0.87


@pytest.mark.slow
@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(("case", "seed"), [("recognizes-gold", 6), ("shared-disguise", 2)])
def test_says_that_it_is_unsure_where_it_loses_on_four_classes(case, seed, simulate, final):
    model = simulate(f"anchored-{case}", {"environment.replay.dataset": "dog"}, seed=seed)
    assert final(model, "anchored", "camp_confidence") < 0.95
    assert final(model, "audited", "accuracy") > 0.83
