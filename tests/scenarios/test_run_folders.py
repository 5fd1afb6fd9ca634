"""A run goes on only from what is its own, wherever its project has moved."""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import uuid
from pathlib import Path

import pandas as pd
import pytest

from crowdproof.core.errors import InputError
from crowdproof.core.recorder import Recorder, Table
from crowdproof.scenarios import fork, recording, resume, run


@pytest.fixture(autouse=True)
def short_slices(monkeypatch):
    monkeypatch.setattr(recording, "_EVENTS_PER_SLICE", 20)


def interrupted(scenario, folder, overrides=None, share=0.3):
    def stop(done):
        if done > share:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        run(scenario, folder, overrides, progress=stop)
    return folder


@pytest.fixture
def project(tmp_path):
    """Its files are read again late in the run, when the timeline changes the settings."""
    folder = tmp_path / "project"
    (folder / "data").mkdir(parents=True)
    rows = "".join(f"{n // 5},{n % 7},{n % 2}\n" for n in range(500))
    (folder / "data" / "answers.csv").write_text("task,worker,label\n" + rows)
    (folder / "liar.py").write_text(
        f"# {uuid.uuid4()}\n"
        "from crowdproof.agents.strategies import Strategy\n"
        "class Liar(Strategy):\n"
        "    def answer(self, turn): return turn.perceived * 0\n"
    )
    (folder / "replay.yaml").write_text(
        "duration: 1d\n"
        "environment: {kind: labeling, replay: {answers: data/answers.csv}}\n"
        "populations: {ring: {intent: malicious, size: 2, workload: 10, strategy: liar.py:Liar}}\n"
        "timeline:\n"
        "  - {at: 2h, for: 18h, population: ring, set: {strategy: invert}}\n"
        "  - {at: 21h, set: {populations.ring.size: 4, environment.reward: 0.5}}\n"
        "components: {vote: {kind: majority_vote, every: 6h}}\n"
    )
    return folder


@pytest.mark.parametrize("other", [{"seed": 2}, {"populations.ring.size": 11}, {"duration": "9d"}])
def test_a_checkpoint_of_another_run_is_refused(market, tmp_path, other):
    ours = interrupted(market, tmp_path / "ours")
    theirs = interrupted(market, tmp_path / "theirs", other)
    shutil.copytree(theirs / "checkpoint", ours / "checkpoint", dirs_exist_ok=True)
    with pytest.raises(InputError, match=r"belongs to another run.*--from-start"):
        resume(ours)


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(path.read_bytes()[:99] + b"??" + path.read_bytes()[101:]),
        lambda path: pd.read_parquet(path)[1:].to_parquet(path),
        lambda path: path.unlink(),
    ],
)
def test_a_damaged_table_is_noticed_before_anything_changes(market, tmp_path, harm):
    harm(interrupted(market, tmp_path) / "events" / "part-00000001.parquet")
    before = (tmp_path / "run.json").read_bytes()
    with pytest.raises(InputError, match=r"part-00000001\.parquet is (damaged|gone).*--from-start"):
        resume(tmp_path)
    assert (tmp_path / "run.json").read_bytes() == before


def test_a_file_that_was_given_a_column_is_still_the_tables_own(tmp_path):
    table = Table("events", {"time": "float"})
    table.add(time=1.0)
    table.write(tmp_path)
    saved = Table("events", {"time": "float"})
    saved.digests = list(table.digests)
    for column in ("one", "two"):
        table.admit({column: 1})
        table.write(tmp_path)
    assert list(pd.read_parquet(tmp_path).columns) == ["time", "one", "two"]
    saved.verify(tmp_path)

    pd.DataFrame({"time": [2.0]}).to_parquet(tmp_path / "part-00000000.parquet")
    table.admit({"three": 1})
    table.write(tmp_path)
    with pytest.raises(InputError, match="damaged"):
        saved.verify(tmp_path)


def test_a_moved_project_resumes_and_forks(project, tmp_path, assert_same_tables):
    whole = run(project / "replay.yaml", tmp_path / "whole")
    interrupted(project / "replay.yaml", project / "runs" / "one")
    (tmp_path / "deeper").mkdir()
    new = project.rename(tmp_path / "deeper" / "renamed")
    forked = fork(new / "runs" / "one", "23h", {"environment.reward": 1}, new / "runs" / "two")
    assert len(forked.table("agents")) == len(whole.table("agents"))
    resumed = resume(new / "runs" / "one")
    assert_same_tables(resumed, whole)
    assert set(resumed.info["inputs"]) == {"./plugins/liar.py", "../../data/answers.csv"}

    again = new.rename(tmp_path / "again") / "runs" / "one"
    assert resume(again, extend="1h").status == "finished"
    assert resume(again, from_start=True).status == "finished"


def test_an_edited_plug_in_counts_only_from_the_start(project, caplog):
    def answers(found):
        return set(found.table("events", population="ring", time=("21h", None))["answer"].dropna())

    folder = interrupted(project / "replay.yaml", project / "run")
    (project / "liar.py").write_text((project / "liar.py").read_text().replace("* 0", "* 0 + 1"))
    assert answers(resume(folder)) == {"0"}
    assert "liar.py has been edited" in caplog.text
    assert answers(resume(folder, from_start=True)) == {"1"}


def test_a_run_folder_stands_alone(project, tmp_path, assert_same_tables):
    whole = run(project / "replay.yaml", tmp_path / "whole")
    sent = shutil.move(interrupted(project / "replay.yaml", project / "run"), tmp_path / "sent")
    data = (project / "data" / "answers.csv").read_bytes()
    shutil.rmtree(project)
    for path in filter(Path.is_file, sent.rglob("*")):
        assert data not in path.read_bytes()
        assert path.suffix == ".pickle" or str(tmp_path).encode() not in path.read_bytes()
    with pytest.raises(InputError, match=r"answers\.csv has changed or gone"):
        resume(sent)
    (sent / "answers.csv").write_bytes(data)
    assert_same_tables(run(sent / "scenario.yaml", tmp_path / "again"), whole)
    assert_same_tables(resume(sent), whole)
    assert_same_tables(run(sent / "scenario.yaml", sent, force=True), whole)
    assert (sent / "plugins" / "liar.py").exists()


def test_two_plug_ins_of_one_name_are_both_kept(project, tmp_path):
    (project / "other").mkdir()
    other = project / "other" / "liar.py"
    other.write_text((project / "liar.py").read_text().replace("* 0", "* 0 + 1"))
    second = {"intent": "malicious", "size": 1, "workload": 5, "strategy": f"{other}:Liar"}
    folder = run(project / "replay.yaml", tmp_path / "run", {"populations.second": second}).path
    assert len({path.read_text() for path in (folder / "plugins").rglob("liar.py")}) == 2


@pytest.fixture
def theirs(project, tmp_path, monkeypatch):
    """A finished run by another user, whose plug-in has not yet run in this process."""
    with (project / "liar.py").open("a") as file:
        file.write(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n")
    with monkeypatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path / "their-home"))
        folder = run(project / "replay.yaml", project / "run", checkpoint_every="0s").path
    for name in [name for name in sys.modules if name.startswith("crowdproof_plugin_")]:
        monkeypatch.delitem(sys.modules, name)
    (tmp_path / "ran").unlink()
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "resume RUN --extend 1h",
        pytest.param("resume RUN --from-start", marks=pytest.mark.slow),
        pytest.param("fork RUN --at 1h --set environment.reward=1", marks=pytest.mark.slow),
        pytest.param("explain RUN --without ring --out why", marks=pytest.mark.slow),
        pytest.param("new mine --from RUN", marks=pytest.mark.slow),
        "new mine --from RUN/scenario.yaml",
    ],
)
def test_another_persons_plug_in_runs_only_with_trust(cli, theirs, tmp_path, command):
    arguments = [word.replace("RUN", str(theirs)) for word in command.split()]
    refused = cli(*arguments)
    assert (refused.status, "--trust" in refused.err) == (2, True)
    assert not (tmp_path / "ran").exists()
    assert cli(*arguments, "--trust").status == 0
    assert (tmp_path / "ran").exists()


def test_a_plug_in_that_was_changed_in_ones_own_folder_needs_trust(project):
    folder = run(project / "replay.yaml", project / "run").path
    (folder / "plugins" / "liar.py").write_text("raise SystemExit('it ran')")
    with pytest.raises(InputError, match=r"liar\.py has changed"):
        resume(folder, extend="1h")
    with pytest.raises(InputError, match="--trust"):
        resume(folder, from_start=True)


@pytest.mark.parametrize("trust", [False, True])
def test_another_persons_checkpoint_is_loaded_only_with_trust(
    market, simulate, assert_same_tables, tmp_path, monkeypatch, trust
):
    with monkeypatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path / "their-home"))
        folder = interrupted(market, tmp_path / "run")
    if not trust:
        monkeypatch.delattr("pickle.load")
    shares = []
    assert_same_tables(resume(folder, trust=trust, progress=shares.append), simulate(market))
    assert (shares[0] > 0.3) == trust


def test_a_signature_does_not_fit_another_pickle(market, tmp_path, monkeypatch):
    path = interrupted(market, tmp_path) / "checkpoint" / "model.pickle"
    forged = path.read_bytes()[:-32].replace(b"majority_vote", b"majority_veto")
    path.write_bytes(forged + hashlib.sha256(forged).digest())
    monkeypatch.delattr("pickle.load")
    assert resume(tmp_path).status == "finished"


def test_the_same_command_goes_on_with_a_run_that_was_stopped(market, tmp_path):
    interrupted(market, tmp_path)
    with pytest.raises(InputError, match="--force"):
        run(market, tmp_path, seed=2)
    shares = []
    assert run(market, tmp_path, progress=shares.append).status == "finished"
    assert shares[0] > 0.3


def test_the_manifest_says_when_a_condition_came_to_hold(market, tmp_path):
    entry = {"when": "vote.accuracy > 0", "set": {"environment.reward": 1}}
    folder = interrupted(market | {"timeline": [entry]}, tmp_path, share=0.6)
    assert [one["start"] for one in resume(folder).info["intervals"]] == [86_400]


def test_a_plug_in_is_named_before_it_runs(cli, project):
    with (project / "liar.py").open("a") as file:
        file.write("import sys; print('it runs', file=sys.stderr)")
    lines = cli("check", project / "replay.yaml").err.splitlines()
    assert lines == [f"Running the plug-in file {project / 'liar.py'}", "it runs"]
    assert "--trust" in cli("resume", "--help").out


def test_running_out_of_memory_ends_in_one_line(cli, monkeypatch):
    def exhausted(self):
        raise MemoryError("Unable to allocate 8 TiB")

    monkeypatch.setattr(Recorder, "full", property(exhausted))
    done = cli("run", "demo", "--out", "big")
    assert done.status == 1
    [line] = done.err.splitlines()
    assert line.startswith("crowdproof: out of memory (Unable to allocate 8 TiB).")
    assert line.endswith("crowdproof resume big")


def test_a_command_puts_off_the_imports_that_it_does_not_need():
    code = (
        "import sys\n"
        "from crowdproof.cli.app import app\n"
        "app(['check', 'demo'], standalone_mode=False)\n"
        "assert not {'torch', 'crowdproof.environments.survey'} & sys.modules.keys()\n"
        # A name means the same kind, however many of our modules have been loaded.
        "from crowdproof.core.kinds import ByName\n"
        "for field, early in [(one, one._choices_so_far()) for one in ByName.made]:\n"
        "    assert early.items() <= field.choices().items(), field.families\n"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_check_and_run_say_when_a_fit_will_dominate(cli, monkeypatch):
    endless = ["demo", "--set", "components.dawid_skene.window=null", "--set", "duration=70d"]
    advice = "Set components.dawid_skene.window, as in 7d"
    assert advice in cli("check", *endless).out
    assert "Note" not in cli("check", *endless[:3]).out + cli("check", "demo", *endless[3:]).out
    monkeypatch.setattr(recording.RunWriter, "_advance", lambda *_: sys.exit(3))
    assert advice in cli("run", *endless).err
