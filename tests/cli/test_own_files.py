"""No command loses a user's file, with or without --force."""

import shutil
from pathlib import Path

import pytest

from crowdproof.core.document import dump
from crowdproof.core.outputs import LEDGER

pytestmark = pytest.mark.usefixtures("inline")

RUN = "run s.yaml"
SWEEP = "sweep s.yaml --traces --set environment.tasks.per_day=50"
BREAKPOINT = "breakpoint s.yaml --vary populations.ring.size=0..1 --until vote.accuracy<0 --seeds 1"
MATRIX = "matrix s.yaml"


@pytest.fixture(autouse=True)
def scenario(cli, market, monkeypatch):
    cases = {"attack/a": {}, "defence/d": {}}
    Path("s.yaml").write_text(dump(market | {"duration": "1d", "sweep": {"cases": cases}}))
    monkeypatch.setattr("crowdproof.analysis.figures.plot_sweep", lambda *_, **__: [])


def plant(*names):
    for name in names:
        Path("out", name).parent.mkdir(parents=True, exist_ok=True)
        Path("out", name).write_text("mine")
    return lambda: all(Path("out", name).read_text() == "mine" for name in names)


@pytest.mark.parametrize(
    ("command", "names"),
    [
        (RUN, "checkpoint/model.pickle"),
        (RUN, "checkpoint/lock"),
        (RUN, "checkpoint/README.txt events/raw.csv"),
        (RUN, "events/part-00000000.parquet"),
        (SWEEP, "summary.csv"),
        (SWEEP, "sweep.json"),
        (SWEEP, ".lock"),
        (BREAKPOINT, "breakpoint.json"),
        (MATRIX, "matrix.csv"),
        (MATRIX, "figures/matrix.png"),
    ],
)
def test_a_file_in_the_way_is_refused_and_force_is_not_advised(cli, command, names):
    is_intact = plant(*names.split())
    for force in ([], ["--force"]):
        done = cli(*command.split(), "--out", "out", *force)
        assert (done.status, "--force" in done.err) == (2, False)
        assert is_intact()


@pytest.mark.parametrize(
    ("command", "names"),
    [
        (RUN, "checkpoint/README.txt events/raw.csv events/mine.parquet figures/accuracy.png"),
        (RUN, "plugins/mine.py report.html"),
        (SWEEP, "cells/mine.parquet errors/mine.txt traces/mine/run.json matrix.csv report.html"),
    ],
)
@pytest.mark.parametrize("has_ledger", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_force_leaves_what_a_user_has_added(cli, command, names, has_ledger):
    assert cli(*command.split(), "--out", "out").status == 0
    if not has_ledger:  # As 0.1.0 wrote it.
        Path("out", LEDGER).unlink()
    is_intact = plant(*names.split())
    assert cli(*command.split(), "--out", "out", "--force").status == 0
    assert is_intact()


def test_a_model_of_the_users_survives_in_a_runs_folder(cli):
    cli(*RUN.split(), "--out", "out")
    is_intact = plant("checkpoint/model.pickle")
    assert cli(*RUN.split(), "--out", "out", "--force").status == 2
    done = cli("resume", "out", "--from-start", "--checkpoint-every", "0s")
    assert (done.status, "Checkpoints are off" in done.out, is_intact()) == (0, True, True)


def test_a_stored_run_of_the_first_release_is_replaced_and_replayed(cli):
    stored = Path(__file__).parents[1] / "analysis" / "stored" / "format-1"
    assert cli("resume", shutil.copytree(stored, "one"), "--from-start").status == 0
    assert cli(*RUN.split(), "--out", shutil.copytree(stored, "two")).status == 2
    assert cli(*RUN.split(), "--out", "two", "--force").status == 0


def test_force_replaces_a_run_whose_manifest_was_cut_short(cli):
    cli(*RUN.split(), "--out", "out")
    Path("out/run.json").write_text(Path("out/run.json").read_text()[:-20])
    assert cli(*RUN.split(), "--out", "out", "--force").status == 0


def test_new_keeps_its_source_and_finds_its_data_from_another_folder(cli):
    Path("a.csv").write_text("task,worker,label\n1,a,x\n1,b,y\n")
    Path("r.yaml").write_text(
        "duration: 1d\nenvironment: {kind: labeling, replay: {answers: a.csv}}"
    )
    assert "is an input" in cli("new", "r", "--from", "r.yaml", "--force").err
    assert cli("new", "deep/copy", "--from", "r.yaml").status == 0
    assert cli("check", "deep/copy.yaml").status == 0
