import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.decomposition import FactorAnalysis
from sklearn.metrics import roc_auc_score

from crowdproof.core.errors import InputError
from crowdproof.inference.detectors.careless.fit import FactorModel
from crowdproof.inference.detectors.careless.score import suspicion
from crowdproof.inference.screening import screen


def test_the_likelihood_is_the_t_distributions_of_the_answers_given(clean):
    answers = clean.to_numpy(float, na_value=np.nan)
    model = FactorModel.fitted(answers)
    assert len(model.loadings) == 3
    covariance = (model.loadings.T @ model.loadings + np.diag(model.noise)) * np.outer(
        model.spread, model.spread
    )
    for row in (0, 3):
        given = ~np.isnan(answers[row])
        shape = covariance[np.ix_(given, given)] * 18 / 20
        expected = stats.multivariate_t(model.mean[given], shape, 20).logpdf(answers[row, given])
        assert model.log_likelihood(answers)[row] == pytest.approx(expected)


def test_the_factor_model_is_scikit_learns(clean):
    answers = clean.dropna().to_numpy(float)
    model = FactorModel.fitted(answers)
    theirs = FactorAnalysis(3, svd_method="lapack", tol=1e-4).fit(stats.zscore(answers))
    np.testing.assert_allclose(model.noise, theirs.noise_variance_, atol=0.02)


def test_the_score_of_attentive_people_is_nearly_uniform():
    random = np.random.default_rng(0)
    score = suspicion(random.lognormal(size=4000), random.normal(size=4000))
    assert 0.02 < (score > 0.95).mean() < 0.06


def one_topic(rows, items, cuts, seed=0):
    """Honest answers to one scale, whose points begin at these cuts."""
    random = np.random.default_rng(seed)
    noise = random.normal(size=(rows, items)) * random.lognormal(0, 0.3, (rows, 1))
    views = 0.8 * random.normal(size=(rows, 1)) + 0.6 * noise + random.normal(0, 0.2, items)
    return pd.DataFrame(np.digitize(views, cuts) + 1).add_prefix("a")


@pytest.mark.parametrize("careless", [30, 200])
def test_on_a_short_scale_the_score_is_as_good_as_mahalanobis(careless):
    table = one_topic(400, 14, [-3, -2.3, -1.6, -0.8, 0, 0.9])
    table.iloc[:careless] = np.random.default_rng(1).integers(1, 8, (careless, 14))
    found, bad = screen(table).table, np.arange(400) < careless
    assert roc_auc_score(bad, found["score"]) > roc_auc_score(bad, found["mahalanobis"]) - 0.02


@pytest.mark.parametrize("rows", [25, 300])
@pytest.mark.parametrize("cuts", [[0], [1], [0.5, 1.3, 1.9], [-2.5, -1.7, -0.8, 0.7]])
def test_few_honest_people_are_flagged_on_skewed_and_yes_no_scales(rows, cuts):
    found = screen(one_topic(rows, 9, cuts)).table
    assert (found["longstring"] > 4.5).mean() > 0.2
    assert (found["flags"] != "").mean() <= 0.1


def test_straight_liners_are_flagged_however_many(clean):
    clean.iloc[:18] = np.tile([2, 3, 4], 6)[:, np.newaxis].repeat(12, axis=1)
    assert screen(clean).table["flags"][:18].str.contains("longstring").all()


def test_one_column_and_random_answers_both_misfit(clean):
    clean.iloc[0] = 4
    clean.iloc[1] = [1, 5, 2, 5, 5, 5, 1, 2, 1, 4, 5, 1]
    assert set(screen(clean).table["score"].nlargest(2).index) == {0, 1}


@pytest.mark.parametrize(
    ("usual", "quick"),
    [
        (1200, 300),
        ("1,200", "300"),
        ("12,5", "3,125"),
        ("1.201,0", "300,25"),
        ("0:20:00", "0:05:00"),
    ],
)
def test_times(clean, assert_clean, usual, quick):
    result = screen(clean.assign(took=[quick, "", *[usual] * 58]), seconds=["took"])
    assert_clean(result)
    np.testing.assert_allclose(result.table["pace"][:3], [0.25, np.nan, 1])
    assert result.table["score"].between(0, 1).all()


def test_timers_are_found_and_are_never_items(clean, assert_clean):
    timers = {f"seconds{n}": [n, *[2 * n] * 59] for n in (1, 2, 3)}
    timers["seconds3"][0] = 900  # A break does not hide the hurry.
    result = screen(clean.assign(**timers))
    assert_clean(result)
    assert result.table["pace"][0] == 0.5
    assert screen(clean.assign(duration=range(1, 61)), seconds=[]).table["pace"].isna().all()
    with pytest.raises(InputError, match="'slow' under took is not a time"):
        screen(clean.assign(took="slow"), seconds=["took"])
    assert "'slow' under duration is not" in " ".join(screen(clean.assign(duration="slow")).notes)


def test_the_estimate_of_honest_people_flagged():
    random = np.random.default_rng(2)
    topics = random.normal(size=(1500, 4)).repeat(5, axis=1)
    noise = random.normal(size=(1500, 20)) * random.lognormal(0, 0.3, (1500, 1))
    result = screen(pd.DataFrame(np.clip(np.rint(3 + 0.7 * topics + 0.8 * noise), 1, 5)), scales=5)
    flagged = (result.table["flags"] != "").mean()
    assert 0.01 < flagged < 0.1
    assert result.honest_flagged == pytest.approx(flagged, abs=0.015)
    assert f"about {result.honest_flagged:.0%} of honest" in result.notes[-1]


def test_real_careless_respondents(data):
    folder = data / "survey" / "instructed"
    result, arms = screen(folder / "responses.csv"), pd.read_csv(folder / "arms.csv")
    careless, diligent = (
        arms["complied"] & (arms["arm"] == arm) for arm in ("careless", "diligent")
    )
    both = careless | diligent
    assert roc_auc_score(careless[both], result.table["score"][both]) >= 0.69
    flagged = (result.table["flags"][diligent] != "").mean()
    assert result.honest_flagged == pytest.approx(flagged, abs=0.03)


def test_mahalanobis_is_blank_where_gaps_leave_no_covariance(clean):
    result = screen(clean.mask(np.random.default_rng(0).random(clean.shape) < 0.6))
    assert result.table["mahalanobis"].isna().all()
    assert "mahalanobis is blank: too few" in " ".join(result.notes)


def test_one_answer_throughout_is_flagged_only_where_honest_people_seldom_give_it():
    table = one_topic(300, 12, [-3, -2.3, -1.6, -0.8, 0, 0.7])
    table.iloc[:3] = [[2] * 12, [5] * 12, [7] * 12]
    assert screen(table).table["flags"][:3].tolist() == ["longstring irv"] * 2 + [""]


def test_many_straight_liners_do_not_hide_each_other_on_one_topic():
    table = one_topic(300, 12, [-3, -2.3, -1.6, -0.8, 0, 0.7])
    table.iloc[:60] = np.tile([1, 2, 3, 4], 15)[:, np.newaxis].repeat(12, axis=1)
    assert (screen(table).table["flags"][:60] != "").all()


def test_those_at_the_floor_of_a_skewed_scale_do_not_score_highest():
    table = one_topic(300, 9, [0.5, 1.3, 1.9])
    at_the_floor = (table == 1).all(axis=1)
    assert at_the_floor.mean() > 0.2
    assert screen(table).table["score"][at_the_floor].max() < 0.5
