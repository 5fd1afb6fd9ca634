"""With real child processes."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from crowdproof.analysis.sweep import load_sweep
from crowdproof.core.errors import InputError
from crowdproof.scenarios.studies import sweep

TROUBLE = "environment.trouble"

SCRIPT = """
import numpy as np
from crowdproof.agents.strategies import Strategy
from crowdproof.scenarios.studies import sweep

class Contrary(Strategy, kind="contrary"):
    flip: int = 1

    def answer(self, turn):
        return np.bitwise_xor(turn.perceived, self.flip)

print("started")
scenario = {
    "duration": "1d",
    "environment": {"kind": "labeling", "tasks": {"count": 20}},
    "populations": {"all": {"size": 3, "workload": 20, "strategy": "contrary"}},
    "components": {"vote": {"kind": "majority_vote", "every": "1d"}},
}
result = sweep(scenario, "out", {"populations.all.strategy.flip": [0, 1]}, jobs=1, figures=False)
print(result.failures["error"].tolist() or result.final("accuracy")["value"].tolist())
"""


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


@pytest.mark.slow
def test_a_run_that_goes_wrong_costs_only_itself(toy, tmp_path):
    def no_port_is_open(done):
        family = [psutil.Process(), *psutil.Process().children()]
        ports = [
            one for member in family if not has_ended(member) for one in member.net_connections()
        ]
        assert {one.laddr for one in ports} <= before

    before = {one.laddr for one in psutil.Process().net_connections()}
    children = set(psutil.Process().children())
    vary = {TROUBLE: ["hang", "raise", "kill", "talk", "none"]}
    result = sweep(
        toy, tmp_path / "out", vary, jobs=1, timeout=4, figures=False, progress=no_port_is_open
    )
    errors = dict(zip(result.runs[TROUBLE], result.runs["error"], strict=True))
    assert errors["hang"] == "timed out after 4s"
    assert errors["raise"] == "ZeroDivisionError: on purpose"
    assert "signal 9" in errors["kill"]
    assert result.results[TROUBLE].tolist() == ["talk", "none"]
    assert set(psutil.Process().children()) <= children


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_can_define_kinds(tmp_path):
    (tmp_path / "study.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "study.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == ["started", "[1.0, 0.0]"], done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_stopped_sweep_leaves_no_process_and_can_go_on(toy, tmp_path, wait_for, inline, how):
    out, diary = tmp_path / "out", tmp_path / "diary"
    flags = ["--vary", f"{TROUBLE}=none,wait", "--set", f"environment.diary={diary}", "--jobs", "1"]
    again = {"vary": {TROUBLE: ["none", "wait"]}, "overrides": {"environment.diary": str(diary)}}
    command = subprocess.Popen(
        [sys.executable, "-m", "crowdproof.cli", "sweep", toy, "--out", out, *flags],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_for(lambda: list(out.glob("cells/*.parquet")) and len(diary.read_text().split()) == 2)
        worker = psutil.Process(int(diary.read_text().split()[-1]))
        with pytest.raises(InputError, match="another process is working"):
            sweep(toy, out, **again, force=True)
        os.kill(command.pid, how)
        assert command.wait(60) == (-how if how == signal.SIGKILL else 1)
    finally:
        command.kill()
    wait_for(lambda: has_ended(worker))
    assert load_sweep(out).info["status"] == ("running" if how == signal.SIGKILL else "interrupted")
    (tmp_path / "diary.go").touch()
    assert sweep(toy, out, **again, figures=False).info["runs"]["finished"] == 2
    assert len(inline) == 1
