"""What holds for every registered method."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdproof.core.errors import InputError
from crowdproof.core.kinds import kinds
from crowdproof.formats.frames import job_of
from crowdproof.inference.truth import Votes

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:crowdkit")

BUILT_IN = {
    name: kind
    for name, kind in kinds()["method"].items()
    if kind.__module__.startswith("crowdp") and "classes" in kind.types
}
CASES = {name: (name, {}) for name in BUILT_IN if name != "crowdkit"} | {
    "lower_load": ("mv_hard", {"rule": "lower_load"}),
    "crowdkit": pytest.param(("crowdkit", {"aggregator": "MajorityVote"}), marks=pytest.mark.slow),
}


@pytest.fixture(scope="module", params=CASES.values(), ids=CASES)
def method(request):
    name, options = request.param
    if name == "crowdkit":
        pytest.importorskip("crowdkit")
    return BUILT_IN[name](**options)


def frame(*rows):
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


def crowd(n_classes=3, n_tasks=90, n_workers=40, each=9, errors=0.15):
    rng = np.random.default_rng(1)
    truth = rng.integers(n_classes, size=n_tasks)
    task = np.arange(n_tasks).repeat(each)
    worker = np.concatenate([rng.choice(n_workers, each, replace=False) for _ in truth])
    slip = (rng.random(len(task)) < errors) * rng.integers(1, n_classes, len(task))
    label = (truth[task] + slip) % n_classes
    return pd.DataFrame({"task": task, "worker": worker, "label": label}), truth


def assert_sound(method):
    probabilities = method.probabilities_
    assert (probabilities >= 0).all(axis=None)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert method.reliabilities_.between(0, 1 + 1e-9).all()
    chosen = [probabilities.loc[task, label] for task, label in method.labels_.items()]
    np.testing.assert_allclose(chosen, probabilities.max(axis=1), atol=1e-8)


def test_one_row(method):
    assert method.fit_predict(frame(("t", "w", "yes"))).to_dict() == {"t": "yes"}
    assert_sound(method)


def test_one_class(method):
    labels = method.fit_predict(frame(*[(t, w, "x") for t in range(3) for w in "abc"]))
    assert labels.tolist() == ["x"] * 3
    assert_sound(method)


def test_the_seed_breaks_a_tie_and_the_order_of_rows_does_not(method):
    tie = frame(("t", "a", "cat"), ("t", "b", "dog"))
    winners = [method.replace(seed=seed).fit_predict(tie)["t"] for seed in range(8)]
    assert set(winners) == {"cat", "dog"}
    assert [method.replace(seed=n).fit_predict(tie[::-1])["t"] for n in range(3)] == winners[:3]


def test_shuffled_rows_give_the_same_bits(method):
    answers, _ = crowd(each=4, errors=0.4)
    first = method.replace().fit(answers)
    second = method.replace().fit(answers.sample(frac=1, random_state=0))
    pd.testing.assert_series_equal(first.labels_, second.labels_)
    pd.testing.assert_frame_equal(first.probabilities_, second.probabilities_, check_exact=True)


def test_workers_who_share_no_task_are_believed(method):
    answers = frame(*[(task, task // 4, task % 2) for task in range(12)])
    assert method.fit_predict(answers).tolist() == [0, 1] * 6
    assert_sound(method)


def test_a_class_that_never_wins_keeps_its_column(method):
    answers, truth = crowd(n_classes=2, errors=0)
    answers.loc[[0, 100], "label"] = 7
    if getattr(method, "rule", "") != "lower_load":  # That rule does not count votes.
        assert method.fit_predict(answers).tolist() == truth.tolist()
    assert method.fit(answers).probabilities_.columns.tolist() == [0, 1, 7]
    assert_sound(method)


@pytest.mark.parametrize("classes", [(-1, 10), (False, True), ("007", "NA"), ("a", 1)], ids=str)
def test_labels_keep_their_type(method, classes):
    answers, truth = crowd(n_classes=2, n_tasks=20, errors=0)
    labels = method.fit_predict(answers.assign(label=[classes[n] for n in answers["label"]]))
    expected = [classes[n] for n in truth]
    assert [(type(x), x) for x in labels.tolist()] == [(type(x), x) for x in expected]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_500_iterations_on_many_answers_a_task_do_not_overflow(method):
    answers, truth = crowd(n_classes=2, n_tasks=8, n_workers=600, each=550, errors=0.02)
    long = {"max_iter": 500, "tol": 0}
    method = method.replace(**{key: long[key] for key in long if key in type(method).model_fields})
    labels = method.fit_predict(answers)
    assert_sound(method)
    if getattr(method, "rule", "") != "lower_load":
        assert labels.tolist() == truth.tolist()


@pytest.mark.parametrize("n_classes", [2, 4])
def test_it_beats_one_worker(method, n_classes):
    if getattr(method, "rule", "") == "lower_load":
        pytest.skip("between equally good workers, that rule has nothing to go by")
    answers, truth = crowd(n_classes)
    assert (method.fit_predict(answers) == truth).mean() > 0.95


def test_gold_is_kept_against_the_crowd(method):
    answers, truth = crowd()
    gold = {0: (truth[0] + 1) % 3, 1: truth[1], 2: 99}
    assert method.fit_predict(answers, gold)[:3].to_dict() == gold
    assert_sound(method)


def test_a_fitted_method_pickles(method):
    method.fit(crowd(n_tasks=10)[0])
    assert pickle.loads(pickle.dumps(method)).labels_.equals(method.labels_)


def test_no_answers_is_an_error(method):
    with pytest.raises(InputError, match="no answers"):
        method.fit(frame())


@settings(max_examples=12)
@given(st.lists(st.tuples(*[st.integers(0, n) for n in (5, 4, 2)]), min_size=1, max_size=25))
def test_any_small_table_gets_sound_results(method, rows):
    assert method.fit_predict(frame(*rows)).index.tolist() == sorted({row[0] for row in rows})
    assert_sound(method)


@pytest.mark.parametrize("name", ["dawid_skene", "one_coin", "kos", "laa_s"])
def test_a_warm_start_holds_against_a_lying_majority(name):
    answers, truth = crowd(n_classes=2, n_tasks=200, n_workers=20, each=15, errors=0.05)
    answers["label"] ^= answers["worker"] < 14
    votes = Votes.from_job(job_of(answers))
    method = BUILT_IN[name]()
    assert (method.conclude(votes).labels == truth).mean() < 0.05
    assert (method.conclude(replace(votes, warm=np.eye(2)[truth])).labels == truth).mean() > 0.95


def test_an_estimator_survives_cloning_and_shows_its_confusion_matrices():
    from sklearn.base import clone

    from crowdproof.inference.truth import DawidSkene, MajorityVote

    answers = pd.DataFrame(
        {"task": [1, 1, 1, 2, 2, 2], "worker": list("abcabc"), "label": list("xxyyyy")}
    )
    fitted = DawidSkene(max_iter=7).fit(answers)
    assert fitted.confusion_matrices_.sum(axis=1).to_numpy() == pytest.approx(1)
    copy = clone(fitted).set_params(smoothing=2)
    assert (copy.max_iter, copy.smoothing, fitted.smoothing, copy._fitted) == (7, 2, 0.1, None)
    counted = MajorityVote().fit(answers).confusion_matrices_
    assert counted.loc["a"].to_numpy().tolist() == [[1, 0], [0, 1]]
    assert counted.loc["c"].to_numpy().tolist() == [[0, 1], [0, 1]]
