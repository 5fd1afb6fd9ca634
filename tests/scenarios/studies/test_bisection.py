import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.core.errors import InputError
from crowdproof.scenarios.studies import find_breakpoint
from crowdproof.scenarios.studies.axes import Varied
from crowdproof.scenarios.studies.bisection import Bisection

X = "environment.x"
pytestmark = pytest.mark.usefixtures("inline")


@pytest.fixture
def search(toy, tmp_path):
    def search(until, vary=None, seeds=1, **settings):
        overrides = {f"environment.{key}": value for key, value in settings.items()}
        vary = vary or {X: (0, 1)}
        return find_breakpoint(
            toy, tmp_path / "out", vary, f"environment.{until}", seeds, overrides
        )

    return search


@given(st.floats(0.001, 1), st.floats(1e-6, 0.5))
def test_bisection_brackets_any_step(step, tolerance):
    search = Bisection({0: False, 1: True})
    while (value := search.next_value(Varied(0, 1, "number"), tolerance)) is not None:
        search.holds[value] = value >= step
    assert search.before < step <= search.first <= search.before + tolerance * 1.000001


def test_the_interval_covers_the_seeds_spread(search, inline, tmp_path):
    found = search("level > 0.43", seeds=3, per_seed=0.05)  # at 0.43, 0.38 and 0.33
    assert found.status == "found"
    assert list(found.seeds.values()) == pytest.approx([0.4375, 0.3875, 0.3375])
    margin = 4.302653 * 0.05 / 3**0.5
    assert (found.low, found.value, found.high) == pytest.approx(
        (0.375 - margin, 0.3875, 0.3875 + margin)
    )
    assert found.runs == len(inline) == 30  # A grid this fine has 243.
    assert json.loads((tmp_path / "out" / "breakpoint.json").read_text())["value"] == found.value
    assert search("level > 0.43", seeds=3, per_seed=0.05) == found
    assert len(inline) == 30
    with pytest.raises(InputError, match="another condition"):
        search("level > 0.5", seeds=3, per_seed=0.05)


def test_whole_numbers_stay_whole(search):
    found = search("level >= 17", {"environment.count": (0, 40)})
    assert (found.low, found.value, found.high) == (16, 17, 17)


def test_a_duration_is_searched_in_seconds(search):
    found = search("level >= 1.3", {"duration": ("1d", "6d")})
    assert found.low < 2.3 * 86400 <= found.value < 2.4 * 86400
    assert "duration = 2d 7h 30m" in found.message


@pytest.mark.parametrize(
    ("until", "status", "words"),
    [("level > 2", "none", "never held"), ("level >= 0", "already", "already holds")],
)
def test_no_crossing_gives_no_value(search, until, status, words):
    found = search(until)
    assert (found.status, found.value, found.low, found.high) == (status, None, None, None)
    assert words in found.message


def test_a_second_crossing_is_reported_with_the_first(search):
    found = search("level > 0.2", hump=True)  # from 0.276 to 0.724
    assert found.status == "several"
    assert found.low < 0.2764 < found.value < 0.3
    assert "more than one crossing" in found.message


def test_seeds_that_never_cross_leave_the_interval_open(search):
    found = search("level > 1.25", seeds=3, per_seed=0.4)  # never, at 0.85 and at 0.45
    assert (found.status, found.high) == ("some_seeds", None)
    assert found.value == pytest.approx(0.85, abs=0.013)


def test_a_misspelt_metric_costs_no_second_scan(search, inline):
    with pytest.raises(InputError, match="Did you mean 'level'"):
        search("levl > 2")
    search("level > 2")
    assert len(inline) == 6


def test_failed_runs_give_no_value_and_status_1(cli, toy, tmp_path):
    flags = ["--vary", f"{X}=0..1", "--until", "environment.level > 0.5", "--seeds", 1]
    result = cli("breakpoint", toy, *flags, "--set", "environment.trouble=raise", "--out", "out")
    assert result.status == 1
    assert json.loads((tmp_path / "out" / "breakpoint.json").read_text())["value"] is None


@pytest.mark.parametrize(
    ("vary", "until", "message"),
    [
        ("share=0,0.5", "vote.accuracy < 0.5", "expected PATH=LOW..HIGH"),
        ("share=0.5..0.1", "vote.accuracy < 0.5", "is not below"),
        ("share=0..100%", "vote.accuracy < 0.5", "leaves no room"),
        ("share=0..0.5", "accuracy < 0.5", "expected COMPONENT.METRIC"),
        ("share=0..0.5", "vot.accuracy < 0.5", "Did you mean 'vote'?"),
        ("share=0..0.5", "vote.accuracy < half", "expected a number"),
    ],
)
def test_mistakes(cli, inline, vary, until, message):
    flags = ["--vary", f"populations.ring.{vary}", "--until", until]
    result = cli("breakpoint", "demo", *flags, "--out", "out")
    assert (result.status, inline) == (2, [])
    assert message in result.err


@pytest.mark.slow
def test_dawid_skene_falls_between_20_and_30_percent_on_possent(cli, contract_scenarios, tmp_path):
    flags = ["--vary", "populations.ring.share=0..0.6", "--until", "ds.accuracy < 0.5"]
    scenario = contract_scenarios / "labeling-replay.yaml"
    assert cli("breakpoint", scenario, *flags, "--seeds", 2, "--out", "out").status == 0
    found = json.loads((tmp_path / "out" / "breakpoint.json").read_text())
    assert 0.2 < found["low"] <= found["value"] <= found["high"] < 0.3
