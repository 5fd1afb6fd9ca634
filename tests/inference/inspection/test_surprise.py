import numpy as np
import pytest
from scipy import stats

from crowdproof.inference.detectors.surprise import best_of, combined, named, of_outliers


def test_the_rule_is_the_better_of_fisher_and_tippett():
    for p in ([0.04, 0.03, 0.05], [1e-6, 0.9, 0.8]):
        least = min(stats.combine_pvalues(p, one).pvalue for one in ("fisher", "tippett"))
        found = combined([-np.log([one]) for one in [*p, np.nan]])
        assert np.exp(-found[0]) == pytest.approx(1 - (1 - least) ** 2)


def test_honest_accounts_are_surprising_no_more_often_than_stated():
    surprise = combined(list(np.random.default_rng(0).exponential(size=(4, 100_000))))
    for p in (0.3, 0.01):
        assert p / 2 < np.mean(surprise > -np.log(p)) < p


def test_a_huge_surprise_keeps_its_size():
    assert best_of(np.array([5000.0]), 10)[0] == pytest.approx(5000 - np.log(10))
    assert combined([np.array([5000.0])] * 2)[0] == pytest.approx(10_000 - np.log(2 * 10_001))


def test_naming_is_benjamini_and_hochberg():
    p = np.random.default_rng(0).random(200) ** 5
    assert (named(-np.log(p)) == (stats.false_discovery_control(p) <= 0.01)).all()


def test_outliers_do_not_hide_each_other():
    values = np.append(np.random.default_rng(0).normal(size=90), np.full(10, 8.0))
    assert np.flatnonzero(named(of_outliers(values))).tolist() == list(range(90, 100))
