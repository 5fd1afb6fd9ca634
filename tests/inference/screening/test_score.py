import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from crowdproof.core.errors import InputError
from crowdproof.inference.detectors.careless.fit import FactorModel
from crowdproof.inference.detectors.careless.score import suspicion
from crowdproof.inference.screening import screen


def test_the_likelihood_is_the_normal_one_of_the_answers_given(clean):
    answers = clean.to_numpy(float, na_value=np.nan)
    model = FactorModel.fitted(answers)
    assert len(model.loadings) == 3
    covariance = (model.loadings.T @ model.loadings + np.diag(model.noise)) * np.outer(
        model.spread, model.spread
    )
    for row in (0, 3):
        given = ~np.isnan(answers[row])
        normal = stats.multivariate_normal(model.mean[given], covariance[np.ix_(given, given)])
        expected = normal.logpdf(answers[row, given]) + given.sum() * np.log(2 * np.pi) / 2
        assert model.log_likelihood(answers)[row] == pytest.approx(expected)


def test_the_score_is_the_mean_rank():
    one, other, same = np.array([[1, 2, 3, 4], [np.nan, 9, 8, 7], [5, 5, 5, 5]])
    expected = (np.array([1, 3, 5, 7]) / 8 + np.array([3, 5, 3, 1]) / 6) / 2
    np.testing.assert_allclose(suspicion(one, other, same), expected)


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
    assert flagged > 0.1
    assert result.honest_flagged == pytest.approx(flagged, abs=0.03)
    assert f"about {result.honest_flagged:.0%} of honest" in result.notes[-1]


def test_real_careless_respondents(data):
    folder = data / "survey" / "instructed"
    result, arms = screen(folder / "responses.csv"), pd.read_csv(folder / "arms.csv")
    careless, diligent = (
        arms["complied"] & (arms["arm"] == arm) for arm in ("careless", "diligent")
    )
    both = careless | diligent
    assert roc_auc_score(careless[both], result.table["score"][both]) >= 0.67
    flagged = (result.table["flags"][diligent] != "").mean()
    assert result.honest_flagged == pytest.approx(flagged, abs=0.03)
