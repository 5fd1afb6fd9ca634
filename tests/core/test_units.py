import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.core.errors import InputError
from crowdproof.core.units import (
    format_duration,
    format_moment,
    parse_duration,
    parse_share,
    round_half_up,
)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90s", 90),
        ("5m", 300),
        ("0.7d", 60_480),
        ("1.5h", 5400),
        ("2w", 1_209_600),
        ("1y", 31_536_000),
        ("1d 12h", 129_600),
        ("1d12h", 129_600),
        ("3 days", 259_200),
        ("1 hour 30 min", 5400),
        ("2 minutes 5 seconds", 125),
        (0, 0),
    ],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    "text", [10, "10", "-1d", "d", "1 month", "5ms", "1M", "", True, "1001y", "1e999s"]
)
def test_what_is_not_a_duration(text):
    with pytest.raises(InputError):
        parse_duration(text)


@given(st.floats(0, 3e10) | st.integers(0, 3 * 10**10).map(float))
def test_a_written_duration_reads_back_exactly(seconds):
    assert parse_duration(format_duration(seconds)) == seconds


def test_percentages_equal_the_decimals_that_people_mean():
    assert [parse_share(f"{n}%") for n in range(100)] == [float(f"0.{n:02}") for n in range(100)]
    with pytest.raises(InputError, match="write 30%"):
        parse_share(30)


def test_halves_round_up():
    assert [round_half_up(x) for x in (0.5, 2.5, 0.3 / 0.7 * 3.5, 2.49)] == [1, 3, 2, 2]


def test_time_zero_is_the_start_of_day_one():
    assert format_moment(parse_duration("1d 14h"), "sunday") == "day 2, Monday 14:00"
