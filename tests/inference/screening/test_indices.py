import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy import nan
from numpy.testing import assert_allclose
from scipy.spatial import distance

from crowdproof.inference.screening import evenodd, irv, longstring, mahalanobis, screen

PAIRS = [[0, 1], [2, 3], [4, 5]]
TABLES = arrays(float, (12, 6), elements=st.sampled_from([1, 2, 3, 4, 5, nan]))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("careless_dataset", {}),
        ("bfi", {}),
        ("bfi", {"scales": 5, "reverse": ["A1", "C4..C5", "E1", "E2", "O2", "O5"], "ends": (1, 6)}),
    ],
)
def test_the_figures_of_the_r_package(data, name, options):
    folder = data / "survey" / "careless"
    found = screen(folder / f"{name}.csv", **options).table
    expected = pd.read_csv(folder / f"{name}_expected.csv").rename(
        columns={"mahad_d2": "mahalanobis"}
    )
    for index in ("longstring", "irv", "evenodd", "mahalanobis"):
        assert_allclose(found[index], expected[index], rtol=0, atol=1e-9)


def test_a_gap_ends_a_run():
    assert list(longstring([[3, 3, nan, 3, 3, 3], [nan, nan, nan, 1, 2, 2]])) == [3, 2]


def test_evenodd_by_hand():
    answers = [
        [1, 1, 2, 3, 3, 2],  # r = 0.5, stepped up to 2/3
        [1, 3, 2, 2, 3, 1],  # r = -1
        [2, 1, 2, 3, 2, 5],  # one half never varies
        [1, 2, nan, 5, 3, 4],  # two scales are left
    ]
    assert_allclose(evenodd(answers, PAIRS), [-2 / 3, 1, nan, -1])


def test_mahalanobis_agrees_with_scipy_and_ignores_an_item_that_never_varies():
    answers = np.random.default_rng(0).integers(1, 6, (30, 4))
    precision = np.linalg.inv(np.cov(answers.T))
    expected = [distance.mahalanobis(row, answers.mean(axis=0), precision) ** 2 for row in answers]
    assert_allclose(mahalanobis(np.column_stack([answers, np.ones(30)])), expected)
    assert np.isnan(mahalanobis(answers[:5])).all()


@given(TABLES)
def test_irv_agrees_with_pandas(answers):
    assert_allclose(irv(answers), pd.DataFrame(answers).std(axis=1), atol=1e-12)


@given(TABLES)
def test_no_index_depends_on_which_end_of_the_scale_is_which(answers):
    for index in (longstring, irv, lambda values: evenodd(values, PAIRS), mahalanobis):
        assert_allclose(index(6 - answers), index(answers), atol=1e-6, rtol=1e-6)
