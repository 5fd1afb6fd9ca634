"""Samples from ranges, what a study goes by, and paths that change nothing."""

import json
from functools import partial
from math import pi

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.analysis import load_sweep
from crowdproof.analysis.sensitivity import sobol_indices
from crowdproof.core.errors import InputError
from crowdproof.scenarios import studies
from crowdproof.scenarios.studies import sampling
from crowdproof.scenarios.studies.axes import Varied

pytestmark = pytest.mark.usefixtures("inline")
sweep = partial(studies.sweep, figures=False)

# Ishigami's function with a = 7 and b = 0.1: the variances of its terms, from its formula.
X, Y, XZ = (1 + 0.1 * pi**4 / 5) ** 2 / 2, 49 / 8, 0.01 * pi**8 * 8 / 225
FIRST, TOTAL = np.array([[X, Y, 0], [X + XZ, Y, XZ]]) / (X + Y + XZ)


def ishigami_indices(points, seed):
    settings = sampling.sample(
        "sobol", points, dict.fromkeys("xyz", Varied(-pi, pi, "number")), seed
    )
    x, y, z = pd.DataFrame(settings).to_numpy().T
    return sobol_indices(np.sin(x) * (1 + 0.1 * z**4) + 7 * np.sin(y) ** 2, 3)


def test_the_indices_of_ishigamis_function():
    found = ishigami_indices(2048, seed=0)
    assert found["first"].tolist() == pytest.approx(FIRST, abs=0.02)
    assert found["total"].tolist() == pytest.approx(TOTAL, abs=0.02)


def test_the_intervals_cover_the_true_indices():
    covered = [
        (found[f"{name}_low"] <= truth) & (truth <= found[f"{name}_high"])
        for found in (ishigami_indices(64, seed) for seed in range(20))
        for name, truth in (("first", FIRST), ("total", TOTAL))
    ]
    assert np.mean(covered) >= 0.93


@pytest.mark.slow
def test_a_sobol_sweep_splits_a_sum_by_its_terms_variances(cli, toy, inline):
    command = ["sweep", toy, "--out", "out", "--sample", "sobol", "--vary", "environment.x=0..2"]
    command += ["--vary", "environment.count=0..1", "--vary", "environment.z=-1..1"]
    done = cli(*command, "--points", 32)
    assert done.status == 0, done.err
    table = pd.read_csv("out/sensitivity.csv")
    assert list(table)[:4] == ["parameter", "component", "metric", "first"]
    # The variance of x is 1/3, and that of a fair coin 1/4.
    for index in ("first", "total"):
        assert table[index].tolist() == pytest.approx([4 / 7, 3 / 7, 0], abs=0.08)
    result = load_sweep("out")
    assert set(result.results["environment.count"]) == {0, 1}
    assert [note.split(":")[0] for note in result.notes] == [
        "Varying environment.z changes nothing"
    ]
    assert result.notes[0] in done.out
    assert (result.path / "figures" / "sensitivity.png").exists()


def test_a_larger_sobol_sample_reuses_the_smaller(toy, tmp_path, inline):
    vary = {"environment.x": (0, 1), "environment.y": (0, 1)}
    for points in (2, 4):
        sweep(toy, tmp_path / "out", vary, sample="sobol", points=points)
    assert len(inline) == 16
    with pytest.raises(InputError, match="another study"):
        sweep(toy, tmp_path / "out", vary | {"environment.y": (0, 2)}, sample="sobol", points=4)


def test_a_failed_run_costs_its_block_only():
    outcomes = np.random.default_rng(0).random(40)
    broken = np.concatenate([[1, np.nan, 2, 3], outcomes])
    pd.testing.assert_frame_equal(sobol_indices(broken, 2), sobol_indices(outcomes, 2))
    assert sobol_indices(np.full(40, 0.1), 2) is None


@given(st.integers(2, 40), st.integers(0, 2**63 - 1))
def test_a_hypercube_has_a_point_in_each_slice_of_each_range(points, seed):
    axes = {"number": Varied(0, 1, "number"), "whole": Varied(1, points, "whole")}
    found = pd.DataFrame(sampling.sample("lhs", points, axes, seed))
    assert sorted(found["whole"]) == list(range(1, points + 1))
    assert np.sort(found["number"]) * points == pytest.approx(np.arange(points) + 0.5, abs=0.501)


def test_a_hypercube_of_durations_and_dates_from_a_file(cli, toy):
    toy.write_text(
        toy.read_text().replace("1d", "5d") + "start: 2027-01-01\n"
        "timeline: [{name: tick, at: 0, population: crowd, arrive: 0}]\n"
        "populations: {crowd: {size: 0}}\n"
        "sweep: {sample: lhs, points: 4, vary: {duration: 5d..9d, timeline.tick.at: "
        "2027-01-01..2027-01-04}}\n"
    )
    done = cli("sweep", toy, "--out", "out")
    result = load_sweep("out")
    assert sorted(result.runs["timeline.tick.at"]) == [f"2027-01-0{day}" for day in range(1, 5)]
    assert done.out.splitlines()[1].split() == ["duration", "environment", "1.000"]
    [note] = result.notes
    assert "timeline.tick.at changes nothing" in note
    assert not (result.path / "sensitivity.csv").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--vary environment.x=0..1", "--sample lhs or sobol"),
        ("--vary environment.x=0..1 --sample lhs", "--points N"),
        ("--vary environment.x=0,1 --sample lhs --points 4", "environment.x=LOW..HIGH"),
        ("--sample lhs --points 4", "at least one range"),
        ("--vary environment.x=1..0 --sample lhs --points 4", "1 is not below 0"),
        ("--vary environment.x=0..1 --sample sobel --points 4", "Did you mean 'sobol'"),
        ("--vary environment.x=0..1 --sample sobol --points 900000", "past the limit"),
        ("--vary record.answers=0.5..1.01 --sample lhs --points 2", "not between 0 and 1"),
        ("--by wrost", "Did you mean 'worst'"),
        ("--by toy.py:level", "has no function level"),
    ],
)
def test_a_design_that_cannot_be_run_is_refused_at_once(cli, toy, inline, flags, message):
    done = cli("sweep", toy, "--out", "out", *flags.split())
    assert (done.status, inline) == (2, [])
    assert message in done.err


def test_a_sweep_goes_by_the_worst_or_the_mean_without_new_runs(toy, tmp_path, inline):
    study = partial(sweep, toy, tmp_path / "out", {"environment.x": [0, 10]}, 1, {"duration": "3d"})
    for by, values in {"last": [2, 12], "worst": [0, 10], "mean": [1, 11]}.items():
        assert pd.read_csv(study(by=by).path / "summary.csv")["mean"].tolist() == values
    assert len(inline) == 2
    result = load_sweep(tmp_path / "out")
    result.info["lower_is_better"] = ["level"]
    assert result.final(by="worst")["value"].tolist() == [2, 12]


def test_a_breaking_point_goes_by_the_mean(toy, tmp_path):
    found = studies.find_breakpoint(
        toy, tmp_path, {"environment.count": (0, 8)}, "environment.level >= 5", 1,
        {"duration": "3d"}, by="mean", scan=2,
    )  # fmt: skip
    assert found.value == 4
    assert "level on average >= 5" in found.message


def test_a_breaking_point_goes_by_a_function_in_a_file(cli, toy, tmp_path):
    (tmp_path / "own.py").write_text("def area(run):\n    return run.metrics['value'].sum()\n")
    done = cli(
        "breakpoint", toy, "--out", "out", "--vary", "environment.count=0..8", "--seeds", 1,
        "--set", "duration=3d", "--scan", 2, "--by", "own.py:area", "--until", "area >= 18",
    )  # fmt: skip
    assert done.status == 0, done.err
    assert json.loads((tmp_path / "out" / "breakpoint.json").read_text())["value"] == 5


def test_results_are_not_reused_once_the_function_has_changed(toy, tmp_path, inline):
    def misfit_to(observed):
        def misfit(run):
            return abs(run.metrics["value"].iloc[-1] - observed)

        return misfit

    study = partial(sweep, toy, tmp_path / "out", {"environment.x": [1, 5]})
    assert study(by=misfit_to(4)).summary("misfit")["mean"].tolist() == [3, 1]
    assert study(by=misfit_to(4)).headline == "misfit"
    assert len(inline) == 2
    with pytest.raises(InputError, match="another function"):
        study(by=misfit_to(2))
    failed = study(by=lambda run: "high", force=True).failures
    assert "must return a number, not str" in failed["error"][0]


def test_a_path_that_leaves_the_headline_alone_is_noted(market, tmp_path):
    vary = {"environment.fee": [0.1, 0.3], "populations.ring.size": [0, 30]}
    [note] = sweep(market | {"duration": "1d"}, tmp_path, vary).notes
    assert note.startswith("Varying environment.fee moves other metrics, but leaves accuracy")
