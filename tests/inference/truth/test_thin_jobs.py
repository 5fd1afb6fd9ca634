"""One to three answers a task, where a model has little to go on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from crowdproof.formats.frames import job_of
from crowdproof.inference.aggregators.classes.calibration import visible_correlation
from crowdproof.inference.aggregators.classes.dawid_skene import _two_class_step, confusion_counts
from crowdproof.inference.aggregators.classes.pooled import _crowd_confusion, _likeness
from crowdproof.inference.truth import (
    BCC,
    KOS,
    DawidSkene,
    MajorityVote,
    OneCoin,
    PooledDawidSkene,
    Votes,
)


def job(each, n_workers, shares, accuracy=0.85, n_tasks=400, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), n_tasks, p=shares)
    task = np.arange(n_tasks).repeat(each)
    worker = np.concatenate([rng.choice(n_workers, each, replace=False) for _ in truth])
    slip = (rng.random(len(task)) > accuracy) * rng.integers(1, len(shares), len(task))
    label = (truth[task] + slip) % len(shares)
    return pd.DataFrame({"task": task, "worker": worker, "label": label}), truth


@pytest.mark.parametrize("kind", [DawidSkene, BCC, OneCoin, PooledDawidSkene])
def test_an_unknown_workers_only_answer_stands(kind):
    lone, _ = job(1, 6, [0.85, 0.1, 0.05], accuracy=0.95)
    others, _ = job(3, 5, [0.98, 0.01, 0.01], accuracy=0.7)
    others[["task", "worker"]] += 1000
    for answers in (lone, pd.concat([lone, others])):
        assert kind().fit_predict(answers).iloc[:400].tolist() == lone["label"].tolist()


def test_a_proven_liars_only_answer_is_overturned():
    answers, truth = job(1, 2, [0.5, 0.5], accuracy=1)
    answers["label"] ^= answers["worker"]
    labels = PooledDawidSkene().fit_predict(answers, gold=dict(enumerate(truth[:100])))
    assert labels.tolist() == truth.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_the_textbook_method_collapses_and_says_so_where_the_default_holds(seed):
    answers, truth = job(2, 500, [0.4, 0.15, 0.15, 0.15, 0.15], seed=seed)
    vote, textbook, pooled = (
        kind().fit(answers) for kind in (MajorityVote, DawidSkene, PooledDawidSkene)
    )
    least = (vote.labels_ == truth).mean() - 0.02
    assert (textbook.labels_ == truth).mean() < 0.6 < least < (pooled.labels_ == truth).mean()
    assert "stray far from the vote's class shares" in textbook.notes_[0]
    assert pooled.notes_ == vote.notes_ == []


@pytest.mark.parametrize("n_workers", [8, 30, 100])
def test_kos_never_swaps_the_classes_of_a_small_job(n_workers):
    for seed in range(15):
        answers, truth = job(3, n_workers, [0.5, 0.5], accuracy=0.8, n_tasks=100, seed=seed)
        vote, kos = (kind(seed=seed).fit_predict(answers) == truth for kind in (MajorityVote, KOS))
        assert kos.mean() >= vote.mean() - 0.11


def test_kos_still_overturns_a_vote_that_liars_have_spoilt():
    answers, truth = job(5, 20, [0.5, 0.5], accuracy=0.95)
    answers["label"] ^= answers["worker"] < 7
    assert (MajorityVote().fit_predict(answers) == truth).mean() < 0.8
    for seed in range(10):
        assert (KOS(seed=seed).fit_predict(answers) == truth).mean() > 0.97


def test_kos_trusts_a_few_busy_workers_over_a_ring_of_small_accounts():
    answers, truth = job(2, 3, [0.5, 0.5], accuracy=0.9, n_tasks=600)
    task = np.arange(150).repeat(3)
    ring = pd.DataFrame({"task": task, "worker": 9 + np.arange(450) % 90, "label": 1 - truth[task]})
    labels = KOS().fit_predict(pd.concat([answers, ring]))
    assert (labels == truth)[:150].mean() > 0.75


def test_a_method_that_swaps_two_equal_classes_says_so():
    answers, truth = job(3, 8, [0.5, 0.5])
    method = DawidSkene().fit(replace(job_of(answers), earlier=np.eye(2)[1 - truth]))
    assert "overturns the vote" in method.notes_[0]


def test_agreement_gives_the_crowds_accuracy():
    answers, _ = job(2, 50, [0.7, 0.1, 0.1, 0.1], accuracy=0.7, n_tasks=4000)
    assert _crowd_confusion(Votes.from_job(job_of(answers)))[0, 0] == pytest.approx(0.7, abs=0.02)


def test_the_step_for_two_classes_is_bayes_rule():
    votes = Votes.from_job(job_of(job(3, 9, [0.7, 0.3], n_tasks=30)[0]))
    counts = confusion_counts(votes, votes.start()) + 0.1
    joint = np.tile(votes.start().sum(axis=0) + 0.1, (30, 1))
    for task, worker, label in zip(votes.task, votes.worker, votes.label, strict=True):
        joint[task] *= counts[worker, :, label] / counts[worker].sum(axis=1)
    expected = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(_two_class_step(votes, 0.1)(votes.start()), expected)


@pytest.mark.parametrize("name", ["product", "possent", "dog", "cf", "zencrowd"])
def test_on_public_sets_the_default_keeps_up_with_the_vote_and_the_textbook(data, name):
    answers = pd.read_csv(data / "labels" / name / "label.csv").rename(columns={"item": "task"})
    truth = pd.read_csv(data / "labels" / name / "truth.csv", index_col="item")["truth"]

    def accuracy(kind, rows):
        return (kind().fit_predict(rows)[truth.index] == truth).mean()

    assert accuracy(PooledDawidSkene, answers) >= accuracy(DawidSkene, answers) - 0.005
    for each in (1, 2, 3):
        thin = answers.sample(frac=1, random_state=each).groupby("task").head(each)
        assert accuracy(PooledDawidSkene, thin) >= accuracy(MajorityVote, thin) - 0.02


@pytest.mark.parametrize("seed", range(3))
def test_with_equally_good_workers_the_default_is_as_good_as_the_vote(seed):
    answers, truth = job(3, 300, [0.5, 0.5], accuracy=0.8, n_tasks=600, seed=seed)
    vote, textbook, pooled = (
        (kind().fit_predict(answers) == truth).mean()
        for kind in (MajorityVote, DawidSkene, PooledDawidSkene)
    )
    assert textbook + 0.03 < vote <= pooled + 0.01


def test_the_spread_of_the_workers_is_recovered():
    """Accuracies from Beta(16, 4) amount to 20 imagined answers."""
    answers, _ = job(9, 300, [0.5, 0.5], accuracy=1, n_tasks=2000)
    rng = np.random.default_rng(1)
    answers["label"] ^= rng.random(len(answers)) > rng.beta(16, 4, 300)[answers["worker"]]
    votes = Votes.from_job(job_of(answers))
    assert _likeness(votes, _crowd_confusion(votes)) == pytest.approx(20, rel=0.3)


def test_the_correlation_of_hard_tasks_is_recovered():
    """Chances from Beta(7, 2) have a correlation of 0.1."""
    answers, _ = job(15, 40, [0.5, 0.5], accuracy=1, n_tasks=2000)
    rng = np.random.default_rng(1)
    answers["label"] ^= rng.random(len(answers)) > rng.beta(7, 2, 2000)[answers["task"]]
    found = visible_correlation(Votes.from_job(job_of(answers)), np.arange(2000))
    assert found == pytest.approx(0.1, abs=0.025)


def calibration_error(method, truth):
    confidence, right = method.confidence_[truth.index], method.labels_[truth.index] == truth
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(truth)


def test_confidence_is_a_probability_for_independent_workers():
    answers, truth = job(7, 40, [0.5, 0.5], accuracy=0.7, n_tasks=2000)
    assert calibration_error(PooledDawidSkene().fit(answers), pd.Series(truth)) < 0.05


def test_gold_reveals_tasks_that_fool_everybody():
    answers, seeming = job(7, 40, [0.5, 0.5], accuracy=0.8, n_tasks=2000)
    truth = pd.Series(seeming ^ (np.arange(2000) % 8 == 0))
    alone, told = (PooledDawidSkene().fit(answers, gold) for gold in (None, truth[:200]))
    assert calibration_error(told, truth[200:]) < calibration_error(alone, truth[200:]) / 2


def test_confidence_is_a_probability_on_public_sets(data):
    errors = []
    for folder in (data / "labels").glob("*/"):
        answers = pd.read_csv(folder / "label.csv").rename(columns={"item": "task"})
        truth = pd.read_csv(folder / "truth.csv", index_col="item")["truth"]
        errors.append(calibration_error(PooledDawidSkene().fit(answers), truth))
    assert len(errors) == 6
    assert np.mean(errors) <= 0.06
