"""The cases of benchmarks/inspection.py that each need some part of the detectors."""

from importlib import import_module
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

from crowdproof.inference.inspection import inspect_answers

pytestmark = pytest.mark.slow


@pytest.fixture
def cases(data, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "benchmarks")
    return import_module("inspection")


def in_rings(answers, **options):
    """How many added accounts are put in rings, and how many real ones."""
    members = inspect_answers(answers, **options).workers.dropna(subset="bloc")["worker"]
    added = members.str.startswith("added").sum()
    return added, len(members) - added


@pytest.mark.parametrize(("name", "least"), [("amazon", 0.85), ("otc", 0.85)])
def test_real_bad_raters_rank_high_and_no_honest_one_is_named(cases, name, least):
    bad = cases.read(f"raters/{name}", "bad").set_index("worker")
    workers = inspect_answers(cases.answers_of(f"raters/{name}"), type="scale").workers
    workers = workers.join(bad, "worker", how="inner")
    assert roc_auc_score(workers["bad"], workers["suspicion"]) > least
    named = workers["bad"][workers["reasons"] != ""]
    assert named.sum() == len(named) > 25


@pytest.mark.parametrize(
    ("name", "seed", "accounts", "tasks", "cover"),
    [
        ("duck", 2029, 30, 60, True),
        ("cf", 2057, 30, 10, True),
        ("zencrowd", 2098, 4, 20, False),
        ("zencrowd", 7055, 4, 10, True),
        ("zencrowd", 7057, 4, 60, True),
        ("dog", 7039, 4, 60, True),
        ("product", 2160, 4, 10, False),
        ("product", 2170, 8, 20, False),
        ("product", 2185, 30, 10, True),
    ],
)
def test_a_planted_ring_is_found_without_bystanders(cases, name, seed, accounts, tasks, cover):
    answers = cases.with_planted(f"labels/{name}", seed, accounts, tasks, cover)
    assert in_rings(answers) == (accounts, 0)


@pytest.mark.parametrize(
    ("folder", "ring", "least"),
    [
        ("labels/cf", "plain", 50),
        ("labels/possent", "copying", 36),
        ("labels/zencrowd", "noisy", 33),
        ("features/music", "noisy", 17),
        ("features/music", "copying", 0),
        ("features/music", "uneven", 10),
        ("ratings/stars", "copying", 4),
    ],
)
def test_a_ring_with_random_tasks_is_not_taken_for_the_honest_side(cases, folder, ring, least):
    answers = cases.with_ring(folder, 0, **cases.RINGS[ring])
    added, real = in_rings(answers, type=cases.type_of(folder))
    assert added >= least
    assert real == 0


@pytest.mark.parametrize(
    ("folder", "camps", "most_named"),
    [
        ("labels/duck", 0, 4),
        ("labels/zencrowd", 0, 2),
        ("labels/possent", 0, 11),
        ("pairs/llmfao", 0, 4),
        ("opinions/seattle", 1, 0),
        ("opinions/brexit", 1, 0),
    ],
)
def test_a_clean_set_has_no_ring(cases, folder, camps, most_named):
    found = inspect_answers(cases.answers_of(folder), type=cases.type_of(folder))
    assert (found.ring, len(found.camps)) == (False, camps)
    assert (found.workers["reasons"] != "").sum() <= most_named


@pytest.mark.parametrize("seed", [11, 13, 50, 53, 145])
def test_people_who_differ_by_degrees_are_a_camp_and_not_suspect(cases, seed):
    answers, kind = cases.divided(seed)
    found = inspect_answers(answers, type=kind)
    assert not found.ring
    assert 0 < 2 * found.camps["accounts"].sum() < len(found.workers)


def test_a_camp_of_opinion_does_not_rank_as_suspect(cases):
    workers = inspect_answers(cases.answers_of("opinions/brexit").drop(columns="time")).workers
    assert workers["suspicion"].quantile(0.9) < 0.01


def test_a_loose_ring_ranks_first_without_being_named(cases):
    found = cases.scores(cases.with_ring("labels/dog", 1, noise=None), "labels/dog")
    assert found["auc"] > 0.9
    assert found["real named"] == 0


def test_workers_who_paste_half_of_their_votes_rank_high(cases):
    model = cases.read(cases.PAIRS, "gpt4-crowd-comparisons").assign(worker="gpt-4")
    votes = cases.with_pasters(cases.PAIRS, model, 1, 0.5)
    assert cases.scores(votes, cases.PAIRS, models=model)["auc"] > 0.85


def test_voters_who_agree_with_most_others_about_a_contestant_are_no_ring(cases):
    votes = cases.answers_of(cases.PAIRS)
    half = votes["task"].drop_duplicates().sample(frac=0.5, random_state=1)
    assert in_rings(votes[votes["task"].isin(half)], type="pair") == (0, 0)
