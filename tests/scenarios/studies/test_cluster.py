"""With a real scheduler and two workers, all on 127.0.0.1 and without dashboards."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pandas as pd
import psutil
import pytest

from crowdproof.scenarios import fork, studies

pytest.importorskip("distributed")
pytestmark = pytest.mark.slow
sweep = partial(studies.sweep, figures=False)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, wait_for):
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    # The workers know of no public data.
    environment = os.environ | {"CROWDPROOF_DATA": "", "XDG_CACHE_HOME": str(folder)}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", file]
        started.append(subprocess.Popen(command, cwd=folder, env=environment))

    try:
        start("scheduler", "--port", "0")
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder)
        yield json.loads(file.read_text())["address"], started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.fixture
def out_of_reach(monkeypatch):
    """Hides a folder from when the work has been sent."""
    import distributed

    def out_of_reach(folder):
        def hiding(*arguments, **options):
            shutil.move(folder, f"{folder}-hidden")
            monkeypatch.undo()
            return distributed.as_completed(*arguments, **options)

        monkeypatch.setattr(distributed, "as_completed", hiding)

    return out_of_reach


def test_files_travel_and_traces_come_back(cluster, tmp_path, out_of_reach):
    project = tmp_path / "project"
    project.mkdir()
    rows = [f"t{t},w{w},{(t + (w == t % 5)) % 2}" for t in range(20) for w in range(5)]
    (project / "answers.csv").write_text("\n".join(["task,worker,label", *rows]))
    (project / "truth.csv").write_text(
        "task,truth\n" + "".join(f"t{t},{t % 2}\n" for t in range(20))
    )
    (project / "liar.py").write_text(
        "from crowdproof.agents.strategies import Strategy\n"
        "class Liar(Strategy):\n"
        "    def answer(self, turn): return 1 - turn.perceived\n"
    )
    (project / "replay.yaml").write_text(
        "duration: 1d\n"
        "environment: {kind: labeling, replay: {answers: answers.csv, truth: truth.csv}}\n"
        "populations: {ring: {intent: malicious, size: 0, workload: 10, strategy: liar.py:Liar}}\n"
        "components: {vote: {kind: majority_vote, every: 1d}}\n"
    )
    study = partial(sweep, project / "replay.yaml", vary={"populations.ring.size": [0, 6]}, seeds=3)
    local = study(tmp_path / "local", jobs=1)
    out_of_reach(project)
    remote = study(tmp_path / "remote", scheduler=cluster[0], traces=True)
    assert remote.failures["error"].tolist() == []
    pd.testing.assert_frame_equal(remote.results, local.results, check_exact=True)
    trace = remote.path / remote.runs["trace"][0]
    assert len(pd.read_parquet(trace / "items")) == 20
    inputs = json.loads((trace / "run.json").read_text())["inputs"]
    assert {"./plugins/liar.py", "../../../project/answers.csv"} < inputs.keys()
    shutil.move(f"{project}-hidden", project)
    assert fork(trace, "1h", {"populations.ring.size": 1}, tmp_path / "fork").status == "finished"


def test_public_data_travels(cluster, tmp_path, data):
    replay = {"duration": "1d", "environment": {"kind": "labeling", "replay": {"dataset": "duck"}}}
    result = sweep(replay, tmp_path / "out", scheduler=cluster[0])
    assert result.final("answers")["value"].tolist() == [4212]


def test_neither_a_lost_worker_nor_a_bad_run_stops_the_rest(cluster, toy, tmp_path, wait_for):
    address, workers = cluster
    diary = tmp_path / "diary"
    cases = {
        "slow": {"environment.trouble": "wait", "environment.diary": str(diary)},
        "dies": {"environment.trouble": "exit"},
        **{f"fine {x}": {"environment.x": x} for x in (1, 2, 3)},
    }
    with ThreadPoolExecutor(1) as thread:
        sweeping = thread.submit(sweep, toy, tmp_path / "out", cases=cases, scheduler=address)
        try:
            wait_for(lambda: diary.exists() and diary.read_text())
            parent = psutil.Process(int(diary.read_text())).ppid()
            (victim,) = (worker for worker in workers if worker.pid == parent)
            victim.kill()
            wait_for(lambda: len(diary.read_text().split()) == 2)
        finally:
            (tmp_path / "diary.go").touch()
        result = sweeping.result()
    assert result.results["value"].tolist() == [0, 1, 2, 3]
    assert result.failures["error"].tolist() == ["its worker process died with exit status 3"]
    (survivor,) = (worker for worker in workers if worker is not victim)
    assert psutil.Process(survivor.pid).children() == []


def test_a_windows_clients_files_stay_apart(cluster, tmp_path):
    import distributed

    from crowdproof.scenarios.studies import cluster as dask_side
    from crowdproof.scenarios.studies.local_kinds import LocalKinds
    from crowdproof.scenarios.studies.work import Work

    files = {
        r"C:\my data\a.csv": b"task,worker,label\n1,w,x\n2,w,y\n",
        r"D:\my data\a.csv": b"task,truth\n1,x\n2,x\n",
    }
    replay = dict(zip(("answers", "truth"), files, strict=True))
    values = {"duration": "1d", "environment": {"kind": "labeling", "replay": replay}}
    values["components"] = {"vote": "majority_vote"}
    inputs = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
    sealed = dask_side._Sealed(Work("one", values, 0, inputs, LocalKinds(), tmp_path, None))
    with distributed.Client(cluster[0], set_as_default=False) as client:
        task = client.submit(dask_side._run_there, sealed, list(files.values()), "windows")
        outcome, trace = task.result()
        client.run(dask_side._leave, "windows")
    assert outcome.metrics.query("metric == 'accuracy'")["value"].tolist() == [0.5]
    assert all(path in trace["scenario.yaml"].decode() for path in files)
