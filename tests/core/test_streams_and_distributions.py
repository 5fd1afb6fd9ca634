from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from crowdproof.core.arrays import compact, positions, ranges
from crowdproof.core.distributions import PROBABILITY, Range
from crowdproof.core.streams import Stream, derive, key_of, uniforms

KEYS = derive(key_of("test"), np.arange(20_000))


def test_keys_follow_splitmix64():
    # The reference generator's first outputs for the seed 1234567.
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert derive(1234567, np.arange(3)).tolist() == expected


@given(st.integers(0, 2**64 - 1))
def test_single_draws_equal_those_made_in_bulk(key):
    stream = Stream(key)
    bulk = ((derive(key, np.arange(300)) >> np.uint64(12)) + 0.5) / 2**52
    assert [stream.uniform() for _ in range(300)] == bulk.tolist()


def test_names_do_not_run_together():
    assert len({key_of("ab", "c"), key_of("a", "bc"), key_of("abc"), key_of("abc", "")}) == 4


def test_purposes_and_neighbours_are_uncorrelated():
    one, other = uniforms(KEYS, "one"), uniforms(KEYS, "other")
    assert stats.kstest(one, "uniform").pvalue > 0.01
    assert abs(np.corrcoef(one, other)[0, 1]) < 0.02
    assert abs(np.corrcoef(one[1:], one[:-1])[0, 1]) < 0.02


@pytest.mark.parametrize(
    ("written", "reference"),
    [
        ({"beta": {"a": 3, "b": 17}}, stats.beta(3, 17)),
        ({"normal": {"mean": 2, "sd": 3}}, stats.norm(2, 3)),
        ({"uniform": {"low": "10%", "high": "1m"}}, stats.uniform(0.1, 59.9)),
        ({"lognormal": {"median": 7, "sigma": 1.2}}, stats.lognorm(1.2, scale=7)),
        ({"gamma": {"shape": 0.5, "scale": 4}}, stats.gamma(0.5, scale=4)),
        (
            {"power_law": {"exponent": 2.5, "low": 2, "high": 80}},
            stats.truncpareto(1.5, 40, scale=2),
        ),
        ({"empirical": {"quantiles": [0, 2, 4]}}, stats.uniform(0, 4)),
    ],
)
def test_distributions_match_scipy(written, reference):
    trait = Range().read(written)
    assert stats.kstest(trait.draw(KEYS, "trait"), reference.cdf).pvalue > 0.01
    assert trait.mean() == pytest.approx(reference.mean(), rel=0.02)
    assert Range().read(Range().plain(trait)) == trait


def test_draws_are_clipped_to_the_traits_range():
    draws = PROBABILITY.read({"normal": {"mean": 0.5, "sd": 2}}).draw(KEYS, "trait")
    assert (draws.min(), draws.max()) == (0, 1)


@given(
    st.lists(st.integers(-5, 10**12) | st.integers(0, 9), max_size=30), st.lists(st.integers(0, 12))
)
def test_index_arithmetic_matches_plain_python(ids, wanted):
    distinct, places = compact(np.array(ids, dtype=np.int64))
    assert distinct.tolist() == sorted(set(ids))
    assert distinct[places].tolist() == ids
    expected = [distinct.tolist().index(one) if one in ids else -1 for one in wanted]
    assert positions(distinct, np.array(wanted, dtype=np.int64)).tolist() == expected
    sizes = np.array(wanted, dtype=np.int64)
    assert ranges(sizes * 7, sizes).tolist() == [7 * n + i for n in wanted for i in range(n)]


def test_the_private_normal_quantile_is_the_public_one():
    lots, draws = Stream(3), Stream(3)
    for _ in range(100):
        assert draws.normal() == NormalDist().inv_cdf(lots.uniform())
