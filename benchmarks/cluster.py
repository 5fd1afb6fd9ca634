"""What one run of a sweep costs the client and Dask's scheduler, which all workers share.

It starts a scheduler and a worker on 127.0.0.1. The worker hands back a finished run's metrics at
once, so that it keeps the others as busy as very many workers would. Each figure is the processor
time that a larger sweep adds to a small one, which leaves start-up out.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from crowdproof.scenarios import Simulation, load_scenario
from crowdproof.scenarios.studies import cluster as dask_side
from crowdproof.scenarios.studies import sweep
from crowdproof.scenarios.studies.work import Outcome

SCENARIO = {
    "duration": "14h",
    "environment": {"kind": "labeling", "tasks": {"per_day": 100}},
    "populations": {"crowd": {"size": 10}},
    "components": {"vote": {"kind": "majority_vote", "every": "1h"}},
    "record": {"every": "1h"},
}


@contextmanager
def cluster(folder: Path) -> Iterator[tuple[str, psutil.Process]]:
    file, started = folder / "scheduler.json", []
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def start(*arguments: str) -> None:
        command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", str(file)]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        while not (file.exists() and file.read_text().endswith("}")):
            if started[0].poll() is not None:
                raise RuntimeError("the scheduler did not start")
            time.sleep(0.1)
        start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", str(folder))
        yield json.loads(file.read_text())["address"], psutil.Process(started[0].pid)
    finally:
        for process in started:
            process.kill()
            process.wait()


def costs(address: str, scheduler: psutil.Process, settings: int, seeds: int) -> dict[str, float]:
    """The client's processor seconds in each phase, and the scheduler's in all."""
    marks, before = [time.process_time()], sum(scheduler.cpu_times()[:2])
    with TemporaryDirectory() as out:
        result = sweep(
            SCENARIO, out, {"populations.crowd.fallibility": [n / 1e4 for n in range(settings)]},
            seeds, scheduler=address, figures=False,
            progress=lambda done: marks.append(time.process_time()),
        )  # fmt: skip
        assert result.failures.empty, result.failures["error"].tolist()
    end = time.process_time()
    return {
        "client, until the last run is back": marks[-1] - marks[0],
        "client, writing the tables": end - marks[-1],
        "scheduler": sum(scheduler.cpu_times()[:2]) - before,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    model = Simulation(load_scenario(SCENARIO))
    model.run_to(model.duration)
    outcome = Outcome(0.0, model.table("metrics"))
    _ = outcome.parquet
    dask_side._run_there = lambda *_, **__: (outcome, {})
    print(f"A run has {len(outcome.metrics)} readings.")
    with TemporaryDirectory() as folder, cluster(Path(folder)) as (address, scheduler):
        costs(address, scheduler, 1, 2)
        base = costs(address, scheduler, 1, 10)
        for name, shape in (("seed", (1, runs + 10)), ("setting", (runs + 10, 1))):
            print(f"Milliseconds for each further {name}")
            for part, seconds in costs(address, scheduler, *shape).items():
                print(f"  {part}: {(seconds - base[part]) / runs * 1000:.1f}")


if __name__ == "__main__":
    main()
