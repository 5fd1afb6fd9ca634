import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from crowdproof.analysis import load_run
from crowdproof.core import recorder, run_folder
from crowdproof.core.document import dump
from crowdproof.core.errors import InputError
from crowdproof.scenarios import fork, recording, resume, run

DAY = 86_400


@pytest.fixture(autouse=True)
def short_slices(monkeypatch):
    monkeypatch.setattr(recording, "_EVENTS_PER_SLICE", 200)


def stop_at(share, number=signal.SIGINT):
    return lambda done: os.kill(os.getpid(), number) if done > share else None


def interrupted(scenario, folder, **options):
    with pytest.raises(KeyboardInterrupt, match="crowdproof resume"):
        run(scenario, folder, progress=stop_at(0.4), **options)
    return folder


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_run_that_resumes(busy, simulate, assert_same_tables, tmp_path, number):
    with pytest.raises(KeyboardInterrupt):
        run(busy, tmp_path, progress=stop_at(0.4, number))
    stopped = json.loads((tmp_path / "run.json").read_text())
    assert stopped["status"] == "interrupted"
    assert 0 < pd.read_parquet(tmp_path / "events")["time"].max() <= stopped["time"] < 4 * DAY
    shares = []
    resumed = resume(tmp_path, progress=shares.append)
    assert shares[0] > 0.4
    assert resumed.status == "finished"
    assert_same_tables(resumed, simulate(busy))


@pytest.mark.slow
def test_resume_from_a_kill_at_every_write(
    busy, simulate, assert_same_tables, tmp_path, monkeypatch
):
    """A copy of the folder, taken as a file is about to be renamed, is what kill -9 leaves."""
    rename, copies = type(tmp_path).replace, []

    def copy_then_rename(self, target):
        copies.append(shutil.copytree(tmp_path / "run", tmp_path / f"copy-{len(copies)}"))
        return rename(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(type(tmp_path), "replace", copy_then_rename)
        patch.setattr(recording, "_EVENTS_PER_SLICE", 700)
        run(busy, tmp_path / "run", checkpoint_every="0s")
    whole = simulate(busy)
    assert len(copies) > 20
    for copy in copies[1:3] + random.Random(0).sample(copies[3:-1], 7) + copies[-1:]:
        assert_same_tables(resume(copy), whole)


@pytest.mark.slow
def test_resume_after_real_kills(busy, simulate, assert_same_tables, tmp_path):
    busy |= {"duration": "60d"}
    (tmp_path / "busy.yaml").write_text(dump(busy))
    folder, lots, kills = tmp_path / "out", random.Random(1), 0
    for arguments in (["run", "busy.yaml", "--out", "out"], *[["resume", "out"]] * 3):
        reached = run_folder.read_manifest(folder)["time"] if folder.exists() else 0
        command = [sys.executable, "-m", "crowdproof.cli", *arguments, "--checkpoint-every", "0s"]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not (
                (folder / "run.json").exists()
                and run_folder.read_manifest(folder)["time"] > reached + 2 * DAY
            ):
                time.sleep(0.01)
            time.sleep(lots.random() / 20)
            process.kill()
        kills += load_run(folder).status == "interrupted"
    assert kills >= 2
    assert_same_tables(resume(folder), simulate(busy))


def test_a_full_disk_is_named_and_survived(
    busy, simulate, assert_same_tables, tmp_path, monkeypatch
):
    write = recorder.Table._write

    def fill_up(self, table, sink):
        if self.parts >= 3:
            sink.write_bytes(b"PAR1 half a file")
            raise OSError(errno.ENOSPC, "No space left on device")
        write(self, table, sink)

    with monkeypatch.context() as patch:
        patch.setattr(recorder.Table, "_write", fill_up)
        with pytest.raises(OSError, match=r"disk is full.*crowdproof resume"):
            run(busy, tmp_path, checkpoint_every="0s")
    assert load_run(tmp_path).status == "failed"
    assert len(pd.read_parquet(tmp_path / "events")) > 0
    assert_same_tables(resume(tmp_path), simulate(busy))


@pytest.mark.parametrize("checkpoint_every", ["0s", "1h"])
def test_extending_equals_a_longer_run(
    busy, simulate, assert_same_tables, tmp_path, checkpoint_every
):
    run(busy, tmp_path, checkpoint_every=checkpoint_every)
    extended = resume(tmp_path, extend="2d 5h")
    assert_same_tables(extended, simulate(busy, {"duration": "6d 5h"}))
    assert extended.info["duration"] == 6 * DAY + 5 * 3600
    assert "duration: 6d 5h" in (tmp_path / "scenario.yaml").read_text()


def test_a_finished_run_is_left_alone(market, tmp_path):
    run(market, tmp_path)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*.parquet")}
    assert resume(tmp_path).status == "finished"
    assert before == {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*.parquet")}


def test_a_second_process_is_refused(market, tmp_path):
    refusals = []

    def intrude(done):
        if not refusals:
            assert load_run(tmp_path).status == "running"
            with pytest.raises(InputError, match="another process") as refusal:
                resume(tmp_path)
            with pytest.raises(InputError, match="another process"):
                run(market, tmp_path, force=True)
            refusals.append(refusal)

    assert run(market, tmp_path, progress=intrude).status == "finished"
    assert refusals


def test_a_changed_input_is_refused(tmp_path):
    answers = tmp_path / "answers.csv"
    answers.write_text(
        "task,worker,label\n" + "".join(f"{n},{n % 7},{n % 2}\n" for n in range(2000))
    )
    scenario = {
        "duration": "1d",
        "environment": {"kind": "labeling", "replay": {"answers": answers}},
    }
    folder = interrupted(scenario, tmp_path / "run")
    answers.write_text(answers.read_text() + "x,1,0\n")
    with pytest.raises(InputError, match=r"answers\.csv has changed"):
        resume(folder)
    with pytest.raises(InputError, match=r"answers\.csv has changed"):
        fork(folder, "1h", {"environment.reward": 1}, tmp_path / "fork")
    assert len(resume(folder, from_start=True).table("events")) == 2001


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("run.json", b'"mesa": "', b'"mesa": "0', "another version.*mesa was 0"),
        ("scenario.yaml", b"seed: 1", b"seed: 2", "has been edited"),
        ("checkpoint/model.pickle", b"Simulation", b"Sinulation", "cannot be read"),
    ],
)
def test_a_checkpoint_that_does_not_fit_offers_a_fresh_start(
    busy, tmp_path, file, old, new, message
):
    path = interrupted(busy, tmp_path) / file
    path.write_bytes(path.read_bytes().replace(old, new))
    events = pd.read_parquet(tmp_path / "events")
    with pytest.raises(InputError, match=f"{message}.*--from-start"):
        resume(tmp_path)
    assert pd.read_parquet(tmp_path / "events").equals(events)
    assert resume(tmp_path, from_start=True).status == "finished"


def test_a_plain_simpy_process_turns_checkpoints_off(market, tmp_path, caplog):
    (tmp_path / "ticking.py").write_text(
        "from crowdproof.environments.labeling import Labeling\n"
        "def tick(clock):\n"
        "    while True:\n"
        "        yield clock.timeout(3600)\n"
        "class Ticking(Labeling):\n"
        "    def build(self, model):\n"
        "        model.clock.process(tick(model.clock))\n"
        "        return super().build(model)\n"
    )
    market["environment"]["kind"] = f"{tmp_path}/ticking.py:Ticking"
    result = run(market, tmp_path / "run", checkpoint_every="0s")
    assert result.status == "finished"
    [note] = result.info["notes"]
    assert "Checkpoints are off: a plain SimPy process" in note
    assert caplog.messages[-1:] == [note]


def test_a_failed_run_leaves_readable_tables(market, tmp_path):
    (tmp_path / "broken.py").write_text(
        "from crowdproof.inference.components import Component\n"
        "class Broken(Component):\n"
        "    def fit(self, seen):\n"
        "        return 1 / 0\n"
    )
    market["components"]["broken"] = {"kind": f"{tmp_path}/broken.py:Broken", "every": "2d"}
    with pytest.raises(ZeroDivisionError):
        run(market, tmp_path / "run")
    failed = load_run(tmp_path / "run")
    assert (failed.status, failed.info["time"]) == ("failed", 2 * DAY)
    assert "ZeroDivisionError" in failed.info["error"]
    assert failed.table("events")["time"].max() > 1.9 * DAY


def test_a_fork_shares_the_history_and_then_departs(market, assert_same_tables, tmp_path):
    parent = run(market, tmp_path / "parent")
    child = fork(
        parent.path,
        "2d",
        {"populations.ring.size": 60, "components.vote.every": "12h"},
        tmp_path / "child",
    )
    for name in ("events", "scores", "estimates", "metrics"):
        before = [one.table(name).query("time < 2 * @DAY") for one in (parent, child)]
        pd.testing.assert_frame_equal(*before)
    assert len(child.table("agents")) == 100
    assert list(child.metrics.query("metric == 'accuracy'")["time"] / DAY) == [1, 2, 2.5, 3, 3.5, 4]
    assert_same_tables(run(child.path / "scenario.yaml", tmp_path / "again"), child)
    grandchild = fork(child.path, "3d", {"populations.ring.size": 0}, tmp_path / "grandchild")
    assert [interval["name"] for interval in grandchild.info["intervals"]] == ["fork", "fork-2"]


@pytest.mark.parametrize(
    ("at", "path", "message"),
    [
        ("2d", "seed", "--set.*seed: cannot change in the middle"),
        ("2d", "environment.tasks_per_hit", "tasks_per_hit: cannot change in the middle"),
        ("2d", "populations.rign.size", "Did you mean 'ring'"),
        ("9d", "populations.ring.size", "--at.*not before the run's end"),
    ],
)
def test_a_fork_refuses(market, tmp_path, at, path, message):
    run(market, tmp_path / "parent")
    with pytest.raises(InputError, match=message):
        fork(tmp_path / "parent", at, {path: 3}, tmp_path / "child")
    assert not (tmp_path / "child").exists()


def test_nothing_is_overwritten_without_force(market, tmp_path):
    run(market, tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        run(market, tmp_path)
    assert run(market, tmp_path, seed=2, force=True).info["seed"] == 2
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_force_spares_a_folder_that_is_not_a_run(market, tmp_path):
    (tmp_path / "scenario.yaml").write_text("mine")
    with pytest.raises(InputError, match=r"would overwrite its scenario\.yaml"):
        run(market, tmp_path, force=True)
    assert (tmp_path / "scenario.yaml").read_text() == "mine"


def test_force_spares_another_programs_run(market, tmp_path):
    (tmp_path / "run.json").write_text('{"format": 1}')
    with pytest.raises(InputError, match="not a run folder"):
        run(market, tmp_path, force=True)


@pytest.mark.parametrize(("old", "new"), [("seed: 1", "seed: 2"), ("duration: 4d", "duration: 1d")])
def test_an_edit_is_noticed_without_a_checkpoint(market, tmp_path, old, new):
    saved = run(market, tmp_path).path / "scenario.yaml"
    saved.write_text(saved.read_text().replace(old, new))
    with pytest.raises(InputError, match="--from-start"):
        resume(tmp_path, extend="1d")
