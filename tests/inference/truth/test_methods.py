"""Each method against something outside it: a case worked by hand, a slow and plain version,
brute force, or a published figure."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdproof.core.errors import InputError
from crowdproof.formats.frames import job_of
from crowdproof.inference.aggregators.classes.semi_matching import optimal_semi_matching
from crowdproof.inference.truth import (
    BCC,
    EBCC,
    KOS,
    LAAS,
    PM,
    DawidSkene,
    MajorityVote,
    MVHard,
    MVSoft,
    OneCoin,
    Votes,
)


def grid(**workers):
    """Each worker's answers to tasks 0, 1, ... as a string, with a space for none."""
    rows = [
        (task, worker, int(label))
        for worker, labels in workers.items()
        for task, label in enumerate(labels)
        if label != " "
    ]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


def random_votes(seed, n_tasks=30, n_workers=8, each=4):
    rng = np.random.default_rng(seed)
    worker = np.concatenate([rng.choice(n_workers, each, replace=False) for _ in range(n_tasks)])
    task = np.arange(n_tasks).repeat(each)
    return Votes.of(task, worker, (task % 2) ^ (rng.random(len(task)) < 0.3), n_classes=2)


@given(
    st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=1), st.sampled_from([1, 2**14, 2**28])
)
def test_votes_are_sorted_and_the_last_repeat_counts(rows, spacing):
    rows = [(task * spacing, worker * spacing, label) for task, worker, label in rows]
    last = {(task, worker): label for task, worker, label in rows}
    nothing = np.empty(0, dtype=int)
    votes = Votes.of(*np.array(rows).T, n_classes=5, known=nothing, task_ids=nothing)
    found = np.column_stack([votes.task, votes.worker, votes.label]).tolist()
    assert found == sorted([*pair, label] for pair, label in last.items())


def test_soft_penalties_by_hand():
    votes = Votes.from_job(job_of(grid(a="000", b="010", c="110", d="1 0", e="1  ")))
    rows = np.flatnonzero(votes.task < 2)
    expected = [(1 / 2 + 1) / 2, 1 / 2, (1 / 3 + 1 / 2) / 2, 1 / 3, 1 / 3]
    np.testing.assert_allclose(MVSoft().penalties(votes, rows), expected)


@pytest.mark.parametrize("kind", [MVSoft, MVHard])
def test_dropping_the_lone_dissenter_settles_a_tie_and_keeps_its_own_task(kind):
    answers = grid(a="00000", b="0000", c="0000", liar="111111")
    method = kind(drops=1).fit(answers)
    assert method.labels_.tolist() == [0, 0, 0, 0, 0, 1]
    assert method.probabilities_.loc[4, 0] == 1


def test_lower_load_can_side_with_the_minority():
    # On task 4, a stands alone against x and y, who are each charged with at least four answers.
    answers = grid(a="00001", b="0000", c="0000", d="0000", x="1111" + "0" * 5, y="    01111")
    assert MVHard(rule="lower_load").fit_predict(answers)[:5].tolist() == [0, 0, 0, 0, 1]
    assert MajorityVote().fit_predict(answers)[4] == 0


def cost(holders):
    loads = np.bincount(holders)
    return (loads * (loads + 1) // 2).sum()


def match(options, seed=0):
    job, worker = np.array([(j, w) for j, workers in enumerate(options) for w in workers]).T
    holders = optimal_semi_matching(job, worker, np.random.default_rng(seed))
    assert all(holder in workers for holder, workers in zip(holders, options, strict=True))
    return holders


@settings(max_examples=150)
@given(st.lists(st.sets(st.integers(0, 4), min_size=1, max_size=3), min_size=1, max_size=7))
def test_the_semi_matching_equals_brute_force(options):
    assert cost(match(options)) == min(map(cost, product(*options)))


@pytest.mark.parametrize("seed", range(10))
def test_a_larger_semi_matching_equals_the_cheapest_assignment(seed):
    from scipy.optimize import linear_sum_assignment

    rng = np.random.default_rng(seed)
    busy = rng.dirichlet(np.full(15, 0.5))
    options = [set(rng.choice(15, rng.integers(1, 4), p=busy)) for _ in range(80)]
    # A worker's nth job costs n.
    costs = np.array(
        [[n if w in o else 1e6 for w in range(15) for n in range(1, 81)] for o in options]
    )
    assert cost(match(options, seed)) == costs[linear_sum_assignment(costs)].sum()


def test_pm_by_hand():
    method = PM(max_iter=1).fit(grid(a="00001", b="00010", c="11100"))
    np.testing.assert_allclose(method.probabilities_[0], [1, 1, 1, 0.5, 0.5], atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_kos_equals_passing_every_message(seed):
    votes, method = random_votes(seed), KOS(max_iter=seed + 1)
    signs, from_worker = 2 * votes.label - 1, method.first_messages(votes)
    others = ~np.eye(len(signs), dtype=bool)
    same_task = others & (votes.task == votes.task[:, None])
    same_worker = others & (votes.worker == votes.worker[:, None])
    for _ in range(method.max_iter):
        from_worker = same_worker @ (signs * (same_task @ (signs * from_worker)))
    expected = np.bincount(votes.task, signs * from_worker) > 0
    assert (method._lean(votes, 1, method.first_messages(votes)) > 0).tolist() == expected.tolist()


def test_kos_is_the_vote_where_its_messages_die_out():
    tree = grid(a="10", b="1", c="0", d=" 0", e=" 1")
    np.testing.assert_allclose(KOS().fit(tree).probabilities_[1], [2 / 3, 1 / 3])


def test_one_round_of_one_coin_by_hand():
    # Each is right 3/2 times in 2, so the odds are (1.5 + 1) / (0.5 + 1); the prior is 2.5 : 1.5.
    method = OneCoin(max_iter=1).fit(grid(a="00", b="01"))
    odds = np.array([(5 / 3) ** 3, 5 / 3])
    np.testing.assert_allclose(method.probabilities_[0], odds / (1 + odds))


def test_ebcc_with_one_subtype_is_bcc():
    votes = random_votes(0, n_tasks=400, n_workers=12, each=12)
    simple, plain = EBCC(subtypes=1).infer(votes), BCC().infer(votes)
    np.testing.assert_allclose(
        simple.probabilities, plain.probabilities, atol=0.02
    )  # Class priors differ.


@pytest.mark.parametrize("kind", [DawidSkene, BCC])
def test_confusion_matrices_are_recovered(kind):
    rng = np.random.default_rng(0)
    true = 0.6 * np.eye(3) + 0.4 * rng.dirichlet(np.ones(3), (6, 3))
    task, worker = np.divmod(np.arange(36_000), 6)
    label = (true[worker, task % 3].cumsum(axis=1) < rng.random((len(task), 1))).sum(axis=1)
    found = kind().infer(Votes.of(task, worker, label, n_classes=3))
    np.testing.assert_allclose(found.confusion, true, atol=0.04)


@pytest.mark.parametrize("kind", [DawidSkene, BCC, EBCC, LAAS])
def test_confusion_matrices_past_the_memory_are_refused(kind):
    ids = np.arange(1000)
    with pytest.raises(InputError, match="1,000 workers and 1,000 classes"):
        kind().infer(Votes.of(ids // 10, ids, ids, n_classes=1000))


SETS = ("product", "possent", "duck", "dog", "cf", "zencrowd")
# From crowd-kit 1.4.2, the code of Zheng et al. 2017, and the published output of Li et al. 2019.
PUBLISHED = {
    MajorityVote: (0.897, 0.934, 0.759, 0.822, 0.882, 0.830),
    DawidSkene: (0.940, 0.960, 0.889, 0.843, 0.830, 0.803),
    BCC: (0.938, 0.960, 0.889, 0.839, 0.883, 0.795),
    EBCC: (0.935, 0.961, 0.861, 0.840, 0.883, 0.862),
    PM: (0.898, 0.950, None, None, None, None),
    KOS: (0.896, 0.933, 0.722, None, None, 0.854),
}


@pytest.fixture(scope="module")
def accuracy(data):
    def accuracy(method, name, seeds=3):
        answers = pd.read_csv(data / "labels" / name / "label.csv").rename(columns={"item": "task"})
        truth = pd.read_csv(data / "labels" / name / "truth.csv", index_col="item")["truth"]
        fits = [method.replace(seed=seed).fit_predict(answers) for seed in range(seeds)]
        return np.mean([labels[truth.index] == truth for labels in fits]), len(truth)

    return accuracy


@pytest.mark.parametrize("kind", PUBLISHED)
def test_clean_accuracy_is_that_of_other_implementations(accuracy, kind):
    for name, figure in zip(SETS, PUBLISHED[kind], strict=True):
        if figure:
            ours, tasks = accuracy(kind(), name)
            assert ours >= figure - max(0.01, 2 / tasks), name


def test_laa_s_needs_its_class_prior_only_where_classes_are_skewed(accuracy):
    for name, vote in (("product", 0.897), ("possent", 0.934)):
        assert accuracy(LAAS(), name, 1)[0] > vote
        assert (accuracy(LAAS(class_prior=False), name, 1)[0] > vote) == (name == "possent")
