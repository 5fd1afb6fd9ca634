"""The cases of benchmarks/inspection.py that each need some part of the detectors."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

from crowdproof.formats.frames import job_of, with_gold
from crowdproof.inference.detectors.guessers import Gold, Guessing
from crowdproof.inference.detectors.pasters import Pasting
from crowdproof.inference.detectors.timing import Change
from crowdproof.inference.inspection import inspect_answers
from crowdproof.inference.ratings import Mean, RaterModel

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


@pytest.mark.parametrize("seed", [11, 13, 50, 53, 55, 145])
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


def named_by(detector, answers, **more):
    """How many added accounts one detector names, and how many real ones."""
    job = job_of(answers, "pair" if "winner" in answers else "classes")
    job = with_gold(job, more.pop("gold")) if "gold" in more else job
    job = replace(job, **{key: job_of(table, job.type) for key, table in more.items()})
    names = job.workers[detector.evidence(job).named]
    return (added := names.str.startswith("added").sum()), len(names) - added


def test_gold_names_inverters_but_not_workers_who_are_only_weak(cases):
    folder = "labels/zencrowd"
    assert named_by(Gold(), cases.answers_of(folder), gold=cases.truth_of(folder)) == (0, 0)
    gold = cases.truth_of("labels/dog").sample(frac=0.2, random_state=0)
    added, real = named_by(Gold(), cases.with_ring("labels/dog", 0, targets=1), gold=gold)
    assert added >= 38
    assert real == 0


def test_a_weak_worker_who_does_better_than_a_guess_is_no_guesser(cases):
    answers = cases.answers_of("features/music")
    assert named_by(Guessing(), answers) == (0, 3)


def test_nobody_has_changed_if_the_tasks_became_easier(cases):
    answers = cases.answers_of("labels/duck").sample(frac=1, random_state=0)
    is_right = answers["label"] == answers["task"].map(cases.truth_of("labels/duck"))
    time = is_right.groupby(answers["task"]).transform("mean").rank(method="first")
    assert named_by(Change(), answers.assign(time=time)) == (0, 0)


@pytest.mark.parametrize(
    ("name", "accuracy", "pasted", "least"),
    [("duck", 1, 1, 10), ("product", 1, 0, 0), ("possent", 0.8, 0.9, 20)],
)
def test_pasters_of_an_accurate_model_are_told_from_good_workers(
    cases, name, accuracy, pasted, least
):
    folder = f"labels/{name}"
    model = cases.model_of(folder, accuracy)
    answers = cases.with_pasters(folder, model, 0, pasted) if pasted else cases.answers_of(folder)
    added, real = named_by(Pasting(), answers, models=model)
    assert added >= least
    assert real == 0


def test_one_vote_puts_nobody_in_a_ring(cases):
    votes = cases.with_riggers(0, rank=55)
    found = inspect_answers(votes, type="pair")
    favourite = found.blocs["habit"][0].removeprefix("all vote for ")
    battles = votes[(votes["left"] == favourite) | (votes["right"] == favourite)]
    members = found.workers.dropna(subset="bloc")["worker"]
    assert battles["worker"].value_counts()[members].min() > 1


def test_sincere_ratings_at_the_ends_of_the_scale_cost_rater_model_little(cases):
    answers, truth = cases.answers_of("ratings/emotion"), cases.truth_of("ratings/emotion")
    mean, model = (((one().fit_predict(answers) - truth) ** 2).mean() for one in (Mean, RaterModel))
    assert (model / mean) ** 0.5 < 1.02


def test_voters_who_agree_with_most_others_about_a_contestant_are_no_ring(cases):
    votes = cases.answers_of(cases.PAIRS)
    half = votes["task"].drop_duplicates().sample(frac=0.5, random_state=1)
    assert in_rings(votes[votes["task"].isin(half)], type="pair") == (0, 0)
