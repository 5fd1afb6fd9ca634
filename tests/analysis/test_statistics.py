import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from crowdproof.analysis import statistics
from crowdproof.core.errors import InputError
from crowdproof.scenarios import run

DAY = 86400


def test_intervals_cover_the_truth_95_times_in_100():
    draws = np.random.default_rng(0).normal(3, 2, (4000, 4))
    frame = pd.DataFrame({"group": np.repeat(np.arange(4000), 4), "value": draws.ravel()})
    summary = statistics.summarize(frame, ["group"])
    assert ((summary["low"] < 3) & (summary["high"] > 3)).mean() == pytest.approx(0.95, abs=0.01)


def test_one_value_has_no_interval():
    estimate = statistics.mean_interval([0.5, np.nan])
    assert (estimate.mean, estimate.seeds) == (0.5, 1)
    assert np.isnan([estimate.low, estimate.high]).all()


def test_a_paired_difference_is_scipys_and_pairs_by_index():
    first, second = (pd.Series(row) for row in np.random.default_rng(1).random((2, 8)))
    estimate = statistics.paired_difference(first, second[::-1])
    expected = stats.ttest_rel(first, second).confidence_interval()
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected))
    with pytest.raises(InputError, match="cannot pair"):
        statistics.paired_difference([1, 2], [1])


def test_an_area_worked_by_hand():
    x, y = [0.5, 0, 0.1], [0, 1, 1]
    assert statistics.normalized_auc(x, y) == pytest.approx(0.6)
    assert statistics.susceptibility(x, y, high=0.3) == pytest.approx(1 / 6)
    with pytest.raises(InputError, match="not an interval within"):
        statistics.normalized_auc(x, y, high=0.6)


@given(st.dictionaries(st.integers(0, 100), st.floats(0, 1), min_size=2))
def test_an_area_lies_within_the_curve_whatever_the_unit(curve):
    x, y = np.array(list(curve)), list(curve.values())
    area = statistics.normalized_auc(x, y)
    assert min(y) - 1e-9 <= area <= max(y) + 1e-9
    assert statistics.normalized_auc(x / 100, y) == pytest.approx(area)


@pytest.mark.parametrize(
    ("days", "gap", "published"),
    [(3, 1, 0.976), (12, 8, 0.005), (12, 4, 0.433), (12, 7, 0.019), (4, 4, 0.011), (15, 7, 0.051)],
)
def test_the_approximation_gives_each_p_value_of_galinkins_table_3(days, gap, published):
    result = statistics.kolmogorov_smirnov(range(days), range(gap, days + gap), exact=False)
    assert result == pytest.approx((gap / days, published), abs=5e-4)


def test_windows_include_both_ends():
    steady = pd.DataFrame({"time": np.arange(6) * DAY, "value": np.arange(6.0)})
    steady = steady.assign(component="system", metric="precision")
    hit = steady.assign(value=[0, 1, 2, -1, -2, -3])
    table = statistics.compare_runs(steady, hit, [("0d", "2d"), ("3d", "5d")])
    # Of the 20 ways to interleave three values with three, two keep them apart.
    assert table[["readings", "p_value"]].to_numpy().ravel() == pytest.approx([3, 1, 3, 2 / 20])


def test_runs_are_compared_on_their_headline(market, tmp_path):
    calm, stormy = (run(market, tmp_path / str(n), {"populations.ring.size": n}) for n in (0, 80))
    (row,) = statistics.compare_runs(calm, stormy).itertuples()
    assert (row.component, row.readings, row.statistic) == ("vote", 4, 1)


def test_a_rate_of_significance_has_wilsons_interval():
    rows = pd.DataFrame(
        {"hits": hits, "metric": metric, "value": float(seed < hits)}
        for metric in ("significant", "other") for hits in (0, 3, 8) for seed in range(8)
    )  # fmt: skip
    summary = statistics.summarize_outcomes(rows, ["metric", "hits"]).set_index(["metric", "hits"])
    for hits in (0, 3, 8):
        theirs = stats.binomtest(hits, 8).proportion_ci(method="wilson")
        assert list(summary.loc[("significant", hits), ["low", "high"]]) == pytest.approx(theirs)
    assert summary.loc[("other", 0), "high"] == 0
