import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from crowdproof.core.errors import InputError
from crowdproof.inference.ratings import CRH, Mean, Median, RaterModel

METHODS = [Mean, Median, CRH, RaterModel]
ROWS = st.lists(
    st.tuples(st.integers(0, 6), st.sampled_from("abcde"), st.integers(-50, 50)),
    min_size=1,
    unique_by=lambda row: row[:2],
)


def frame(rows):
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


def rmse(labels, truth):
    return ((labels - truth) ** 2).mean() ** 0.5


def crowd(bias, noise, tasks=600):
    lots = np.random.default_rng(0)
    truth = pd.Series(lots.uniform(0, 100, tasks))
    rows = [
        (task, worker, truth[task] + bias[worker] + noise[worker] * lots.normal())
        for task in range(tasks)
        for worker in lots.choice(len(bias), 4, replace=False)
    ]
    return frame(rows), truth


@given(ROWS)
def test_the_averages_are_those_of_pandas(rows):
    by_task = frame(rows).groupby("task")["label"]
    assert np.allclose(Mean().fit_predict(frame(rows)), by_task.mean())
    assert np.allclose(Median().fit_predict(frame(rows)), by_task.median())


@pytest.mark.parametrize("method", METHODS)
@given(rows=ROWS)
def test_neither_the_unit_nor_the_order_of_rows_matters(method, rows):
    one = method().fit(frame(rows))
    other = method().fit(frame([(t, w, 8 * label - 300) for t, w, label in reversed(rows)]))
    assert np.allclose(8 * one.labels_ - 300, other.labels_, atol=1e-3)
    assert np.allclose(one.reliabilities_, other.reliabilities_, atol=1e-4)
    assert one.confidence_.between(0, 1).all()
    given = frame(rows)["label"]
    assert one.labels_.round(6).between(given.min(), given.max()).all()


@pytest.mark.parametrize("method", METHODS)
def test_an_only_rating_stands_and_gold_is_kept(method):
    answers = frame([(0, "a", 9), (0, "a", 1), (1, "a", 5), (2, "b", 2), (3, "b", None)])
    assert method().fit_predict(answers).round(6).to_dict() == {0: 1, 1: 5, 2: 2}
    fitted = method().fit(answers, gold={1: -1})
    assert (fitted.labels_[1], fitted.confidence_[1]) == (-1, 1)


def test_the_rater_model_nears_the_error_of_knowing_every_rater():
    bias, noise = np.linspace(-9, 9, 12), np.tile([2.0, 8.0], 6)
    answers, truth = crowd(bias, noise)
    fitted = RaterModel().fit(answers)
    least = np.mean(1 / np.bincount(answers["task"], noise[answers["worker"]] ** -2)) ** 0.5
    assert (
        rmse(fitted.labels_, truth) < 1.15 * least < 0.5 * rmse(Mean().fit_predict(answers), truth)
    )
    assert np.abs(fitted.biases_ - bias).max() < 1.5


def noisy_stars(truth, random):
    task, worker = np.arange(3000) // 10, random.integers(60, size=3000)
    label = (truth[task] + random.normal(size=3000)).round().clip(1, 5)
    return pd.DataFrame({"task": task, "worker": worker, "label": label})


def test_bombers_who_are_as_noisy_as_the_crowd_lose_their_say_on_their_targets():
    random = np.random.default_rng(0)
    truth = pd.Series(random.uniform(2, 4.5, 300))
    answers = noisy_stars(truth.to_numpy(), random)
    answers.loc[(answers["worker"] < 18) & (answers["task"] < 60), "label"] = 1
    mean, model = (rmse(one().fit_predict(answers)[:60], truth[:60]) for one in (Mean, RaterModel))
    assert model < 0.65 * mean


def test_bombers_with_few_ratings_each_give_each_other_away():
    random = np.random.default_rng(0)
    truth = pd.Series(random.uniform(2, 4.5, 300))
    answers = noisy_stars(truth.to_numpy(), random).assign(worker=random.integers(300, size=3000))
    answers.loc[(answers["worker"] < 90) & (answers["task"] < 60), "label"] = 1
    mean, model = (rmse(one().fit_predict(answers)[:60], truth[:60]) for one in (Mean, RaterModel))
    assert model < 0.65 * mean


def test_raters_who_are_far_off_now_and_then_lose_weight_though_they_avoid_the_ends():
    random = np.random.default_rng(0)
    truth = pd.Series(random.normal(size=300))
    task, worker = np.indices((300, 10)).reshape(2, -1)
    label = truth.to_numpy()[task] + random.normal(size=3000) - 5 * ((worker < 3) & (task < 30))
    answers = pd.DataFrame({"task": task, "worker": worker, "label": label})
    mean, model = (rmse(one().fit_predict(answers)[:30], truth[:30]) for one in (Mean, RaterModel))
    assert model < 0.48 * mean


def test_the_end_of_the_scale_that_most_ratings_use_is_no_bomb():
    random = np.random.default_rng(0)
    answers = noisy_stars(random.uniform(1, 4, 300), random)
    answers.loc[random.random(len(answers)) < 0.5, "label"] = 1
    assert abs(RaterModel().fit_predict(answers).mean() - answers["label"].mean()) < 0.05


def test_gold_shows_a_bias_that_the_whole_crowd_shares():
    answers, truth = crowd(np.full(8, 20.0), np.full(8, 4.0))
    assert rmse(RaterModel().fit_predict(answers), truth) > 19
    fitted = RaterModel().fit(answers, gold=truth[:12])
    assert rmse(fitted.labels_, truth) < 2.5
    assert np.allclose(fitted.biases_, 20, atol=1.5)


@pytest.mark.parametrize(
    ("name", "published", "bound"),
    [("movies", [0.0755, 0.0789, 0.0807], 0.055), ("emotion", [17.84, 21.26, 17.90], 17.84 * 1.03)],
)
def test_real_ratings(data, name, published, bound):
    answers = pd.read_csv(data / "ratings" / name / "label.csv").rename(columns={"item": "task"})
    truth = pd.read_csv(data / "ratings" / name / "truth.csv", index_col=0)["truth"]
    *simple, modelled = (rmse(method().fit_predict(answers), truth) for method in METHODS)
    assert simple == pytest.approx(published, rel=1e-3)
    assert modelled <= bound


def test_a_clone_has_the_settings_and_no_fit():
    fitted = RaterModel(bias_prior=2).fit(frame([(0, "a", 1)]))
    copy = clone(fitted).set_params(noise_prior=3)
    assert (copy.bias_prior, copy.noise_prior, fitted.noise_prior) == (2, 3, 10)
    with pytest.raises(InputError, match="fit"):
        _ = copy.labels_


@pytest.mark.parametrize(
    ("row", "gold", "message"),
    [
        ((1, "b", "good"), None, "row 1 is 'good', which is not a number"),
        ((1, "b", np.inf), None, "row 1 is 'inf'"),
        ((1, None, 2), None, "row 1 has no worker"),
        ((1, "b", 2), {"1": 2}, "no gold task was answered"),
        ((1, "b", 2), {1: "x"}, "gold label of task 1 is 'x'"),
    ],
)
def test_bad_input_is_named(row, gold, message):
    with pytest.raises(InputError, match=message):
        Mean().fit(frame([(0, "a", 1), row]), gold)
