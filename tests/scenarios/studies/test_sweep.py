import shutil
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from crowdproof.analysis.sweep import load_sweep
from crowdproof.core.errors import InputError
from crowdproof.scenarios import studies
from crowdproof.scenarios.studies.precision import FIRST_SEEDS, seeds_needed

X = "environment.x"
sweep = partial(studies.sweep, figures=False)
pytestmark = pytest.mark.usefixtures("inline")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_a_cell_is_the_run_with_that_setting_and_seed(market, out, simulate):
    market["duration"] = "2d"
    result = sweep(market, out, {"populations.ring.size": [0, 30]}, 2)
    plain = pd.read_csv(out / "results.csv")
    assert list(plain) == ["populations.ring.size", "seed", "time", "component", "metric", "value"]
    assert result.info["seeds"] == [1, 2]
    cell = result.results.query("`populations.ring.size` == 30 and seed == 2")
    alone = simulate(market, {"populations.ring.size": 30}, seed=2).table("metrics")
    pd.testing.assert_frame_equal(cell.iloc[:, 2:].reset_index(drop=True), alone, check_exact=True)


def test_traces_are_whole_runs_and_change_no_result(market, out, inline):
    market["duration"] = "1d"
    without = sweep(market, out).results
    assert not (out / "traces").exists()
    result = sweep(market, out, traces=True)
    pd.testing.assert_frame_equal(result.results, without, check_exact=True)
    events = pd.read_parquet(out / result.runs["trace"][0] / "events")
    answers = without.query("metric == 'answers'")["value"].iloc[-1]
    assert (events["event"] == "answer").sum() == answers > 0
    sweep(market, out, traces=True)
    assert len(inline) == 2


def test_the_files_cases_cross_with_its_values(toy, out):
    block = "sweep:\n  seeds: 2\n  vary: {environment.x: [0, 0.5]}\n"
    cases = "  cases: {'007': {}, '=big': {environment.count: 10}, NA: {environment.count: 20}}\n"
    toy.write_text(toy.read_text() + block + cases)
    summary = sweep(toy, out).summary()
    assert summary[["case", X, "mean", "seeds"]].to_numpy().tolist() == [
        [case, x, count + x, 2]
        for case, count in (("007", 0), ("=big", 10), ("NA", 20))
        for x in (0, 0.5)
    ]
    assert "\n'=big," in (out / "results.csv").read_text()
    pinned = sweep(toy, out, overrides={X: 3}, seeds=1, force=True)
    assert pinned.parameters == ["case"]
    assert pinned.summary()["mean"].tolist() == [3, 13, 23]


def test_the_summary_has_students_interval(toy, out):
    sweep(toy, out, seeds=3, overrides={"environment.per_seed": 1})
    (row,) = pd.read_csv(out / "summary.csv").itertuples()
    margin = 4.302653 / 3**0.5  # of 0, 1 and 2
    assert (row.mean, row.low, row.high) == pytest.approx((1, 1 - margin, 1 + margin))


def test_again_it_does_only_what_is_missing(toy, out, inline):
    first = sweep(toy, out, {X: [0, 1]}, 2).results
    assert sweep(toy, out, {X: [0, 1]}, 2).results.equals(first)
    assert len(inline) == 4
    lost, cut, *_ = (out / "cells").iterdir()
    lost.unlink()
    cut.write_bytes(b"")
    assert sweep(toy, out, {X: [0.0, 1.0]}, 2).results.equals(first)
    assert len(inline) == 6
    assert sweep(toy, out, {X: [2, 1, 0]}, 3).info["runs"]["new"] == 5


def test_a_project_can_move_between_sittings(toy, tmp_path, inline):
    sweep(toy, tmp_path / "out")
    moved = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-moved"))
    assert sweep(moved / "toy.yaml", moved / "out").info["runs"]["new"] == 0


def test_an_interrupted_sweep_keeps_what_it_has(toy, out, inline):
    def stop_halfway(done):
        if done == 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(toy, out, {X: [0, 1, 2, 3]}, progress=stop_halfway)
    part = load_sweep(out)
    assert part.info["status"] == "interrupted"
    assert part.runs["status"].tolist() == ["finished"] * 2 + ["missing"] * 2
    assert sweep(toy, out, {X: [0, 1, 2, 3]}).results["value"].tolist() == [0, 1, 2, 3]
    assert len(inline) == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"overrides": {"environment.count": 1}}, "the scenario has changed"),
        ({"vary": {X: [0]}}, "settings that this study leaves out"),
        ({"vary": {"environment.count": [0, 1]}}, "settings that this study leaves out"),
        ({"seeds": 1}, "seed 1, which"),
        ({}, r"toy\.py has changed"),
    ],
)
def test_earlier_results_are_neither_mixed_nor_lost(toy, out, change, message):
    arguments = {"vary": {X: [0, 1]}, "seeds": 2}
    sweep(toy, out, **arguments)
    before = (out / "results.csv").read_bytes()
    if not change:
        toy.with_suffix(".py").write_text(toy.with_suffix(".py").read_text() + "# edited\n")
    with pytest.raises(InputError, match=message):
        sweep(toy, out, **arguments | change)
    assert (out / "results.csv").read_bytes() == before
    (out / "notes.txt").write_text("mine")
    runs = sweep(toy, out, **arguments | change, force=True).info["runs"]
    assert runs["new"] == runs["planned"]
    assert (out / "notes.txt").exists()


def test_a_file_that_changes_meanwhile_fails_the_later_runs(toy, out):
    def edit(done):
        toy.with_suffix(".py").write_text(toy.with_suffix(".py").read_text() + "# edited\n")

    runs = sweep(toy, out, seeds=2, progress=edit).runs
    assert runs["status"].tolist() == ["finished", "failed"]
    assert "toy.py has changed" in runs["error"][1]


def test_someone_elses_results_are_left_alone(toy, out):
    out.mkdir()
    (out / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="not a sweep's folder"):
        sweep(toy, out, force=True)
    assert (out / "results.csv").read_text() == "mine"


def test_a_failed_run_is_tried_again(toy, out, tmp_path):
    diary = {"environment.diary": str(tmp_path / "later" / "diary")}
    failed = sweep(toy, out, overrides=diary)
    assert failed.failures["error"].str.startswith("FileNotFoundError").all()
    assert failed.info["status"] == "failed"
    assert failed.summary().empty
    (tmp_path / "later").mkdir()
    assert sweep(toy, out, overrides=diary).info["status"] == "finished"
    assert not list((out / "errors").iterdir())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--vary", "populations.ring.share=0.1,2"], "--vary: populations.ring.share: 2 is not"),
        (["--vary", "populations.ring.share=0.1,1"], "(with populations.ring.share=1)"),
        (["--vary", "populations.ring.shar=0.1"], "Did you mean 'share'?"),
        (["--vary", "populations.ring.share=0.3,30%"], "the same value twice"),
        (["--vary", "populations.ring.share"], "expected PATH=A,B"),
        (["--vary", "seed=1,2"], "Use --seeds"),
        (["--vary", "duration=8d", "--set", "duration=9d"], "both set and varied"),
        (["--seeds", "0"], "--seeds: "),
        (["--seeds", "100000", "--vary", "duration=" + "8d," * 11], "past the limit"),
        (["--jobs", "0"], "--jobs must be"),
        (["--timeout", "soon"], "not a duration"),
    ],
)
def test_a_mistake_stops_everything_before_any_run(cli, out, inline, flags, message):
    result = cli("sweep", "demo", "--out", out, *flags)
    assert result.status == 2
    assert message in result.err
    assert not inline
    assert not out.exists()


def test_a_mistake_in_the_files_block_has_its_line(cli, toy, out):
    toy.write_text(toy.read_text() + "sweep:\n  cases:\n    odd: {environment.count: 1.5}\n")
    assert "toy.yaml, line 5: environment.count" in cli("sweep", toy, "--out", out).err


@pytest.mark.slow
def test_the_command_prints_draws_and_reports_failures(cli, toy, out):
    flags = ["--vary", f"{X}=0,0.25", "--vary", "environment.trouble=none,raise"]
    result = cli("sweep", toy, *flags, "--out", out)
    assert result.status == 1
    assert result.out.splitlines()[2].split() == ["0.25", "none", "environment", "0.250", "1"]
    assert "environment.trouble=raise, seed=0: ZeroDivisionError: on purpose" in result.err
    assert "in measure_world" in next((out / "errors").iterdir()).read_text()
    assert list((out / "figures").glob("*.png"))


def test_areas_and_differences_pair_by_seed(toy, out):
    vary = {X: [0, 0.2, 1], "duration": ["1d", "3d"]}
    result = sweep(toy, out, vary, 3, {"environment.per_seed": 0.1})
    assert result.auc(X)["mean"].tolist() == pytest.approx([0.6, 2.6])
    assert result.auc("duration")["mean"].tolist() == pytest.approx([1.1, 1.3, 2.1])
    first = result.susceptibility(X, high=0.5).iloc[0]
    assert first["low"] < first["mean"] == pytest.approx(0.65)
    # The seeds differ by far more than this interval is wide.
    gaps = result.difference("duration", "1d")[["mean", "low", "high"]]
    assert gaps.to_numpy().ravel().tolist() == pytest.approx([2] * 9)
    curve = result.curve({X: 1, "duration": "3d"})
    assert curve["value"].tolist() == pytest.approx([1.1, 2.1, 3.1])
    with pytest.raises(InputError, match="Also give duration"):
        result.curve({X: 1})


def test_precision_gives_each_setting_the_seeds_that_it_needs(cli, toy, inline):
    """With `per_seed` p, the levels are 0, p, 2p, ..., so the interval grows with the seeds."""
    command = "sweep", toy, "--vary", "environment.per_seed=0.001,1", "--out", "out", "--seeds"
    done = cli(*command, 20, "--precision", "environment.level=0.1")
    assert done.status == 0
    assert "in 1 of 2 settings: environment.per_seed=1 (±2.8 after 20 seeds)" in done.out
    assert load_sweep("out").summary("level")["seeds"].tolist() == [15, 20]
    looser = sweep(
        toy, "out", {"environment.per_seed": [0.001, 1]}, precision="environment.level=5"
    )
    assert len(inline) == 35
    assert looser.summary("level")["seeds"].tolist() == [15, 20]
    assert looser.info["precision"][0]["missed"] == []


@pytest.mark.slow
def test_a_precise_sweep_that_was_stopped_takes_the_same_steps(toy, out, tmp_path):
    def stop(done):
        if len(list(out.glob("cells/*.parquet"))) > 16:
            raise KeyboardInterrupt

    study = partial(sweep, toy, overrides={"environment.per_seed": 1}, seeds=25)
    study = partial(study, precision="environment.level=2.4")
    with pytest.raises(KeyboardInterrupt):
        study(out, progress=stop)
    pd.testing.assert_frame_equal(study(out).results, study(tmp_path / "whole").results)


@pytest.mark.parametrize(
    ("precision", "message"),
    [
        ("level=1", "expected COMPONENT.METRIC=H"),
        ("enviroment.level=1", "Did you mean 'environment'"),
        ("environment.level=0", "above 0"),
        ("environment.levle=1", "Did you mean 'level'"),
    ],
)
def test_a_precision_that_means_nothing_is_refused(toy, out, precision, message):
    with pytest.raises(InputError, match=message):
        sweep(toy, out, seeds=2, precision=precision)


def test_the_stopping_rule_keeps_the_coverage_of_a_known_mean():
    held = []
    quantiles = stats.t.ppf(0.975, np.arange(400))
    for values in np.random.default_rng(0).normal(size=(2000, 400)):
        seeds, needed = 0, FIRST_SEEDS
        while needed > seeds:
            seeds = needed
            half = quantiles[seeds - 1] * values[:seeds].std(ddof=1) / seeds**0.5
            needed = seeds_needed(seeds, half, 0.3)
        assert half <= 0.3
        held.append(abs(values[:seeds].mean()) <= half)
    assert 0.93 < np.mean(held) < 0.965
