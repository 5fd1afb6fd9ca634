"""Peak memory and time of long runs, each in a process of its own, checkpoints included.

`python benchmarks/memory.py [horizon|agents|billion]` runs one part; the last only when named.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import verdict

from crowdproof.analysis import load_run

STREAM = """
duration: {days}d
environment: {{kind: labeling, tasks: {{per_day: {tasks}}}, tasks_per_hit: 20, redundancy: 5}}
populations:
  crowd:
    size: {workers}
    fallibility: {{beta: {{a: 3, b: 17}}}}
    activity: {{sittings_per_day: {sittings}, hits_per_sitting: 4}}
  ring:
    intent: malicious
    share: 10%
    disguise: 0.2
    activity: {{sittings_per_day: {sittings}, hits_per_sitting: 4}}
components:
  vote: {{kind: majority_vote, every: 1d, window: 1d}}
  ds: {{kind: dawid_skene, every: 1d, window: 1d}}
"""


def measure(**settings: float) -> tuple[float, float]:
    """Peak memory in GB, and processor seconds for each million answers."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stream.yaml").write_text(STREAM.format(**settings))
        command = [sys.executable, "-m", "crowdproof.cli", "run", "stream.yaml", "--out", "run"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("the run failed")
        last = load_run(Path(folder, "run")).metrics.groupby("metric")["value"].last()
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    seconds = usage.ru_utime + usage.ru_stime
    counts = f"{last['accounts']:,.0f} agents, {last['answers']:,.0f} answers"
    print(f"{counts}: {peak:.2f} GB, {seconds:.0f} s")
    return peak, seconds / last["answers"] * 1e6


def horizon() -> list[bool]:
    short, long = (
        measure(days=days, tasks=20_000, workers=1000, sittings=2) for days in (101, 1001)
    )
    return [
        verdict("GB at 100M answers", long[0], 1, at_most=True),
        verdict("peak at 100M / peak at 10M", long[0] / short[0], 1.2, at_most=True),
        verdict("time an answer, 100M / 10M", long[1] / short[1], 1.2, at_most=True),
    ]


def agents() -> list[bool]:
    peak, _ = measure(days=3, tasks=400_000, workers=900_000, sittings=0.1)
    return [verdict("GB with a million agents", peak, 2, at_most=True)]


BILLION = """
duration: 1001d
environment: {kind: labeling, tasks: {per_day: 200000}, tasks_per_hit: 200, redundancy: 5}
populations:
  crowd: {size: 1800, fallibility: {beta: {a: 3, b: 17}}, activity: {seconds_per_task: 2}}
  ring: {intent: malicious, share: 10%, disguise: 0.2, activity: {seconds_per_task: 2}}
components:
  vote: {kind: majority_vote, every: 1d, window: 1d}
"""


def billion() -> list[bool]:
    """Killed a third of the way, and resumed."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "long.yaml").write_text(BILLION)
        out, command = Path(folder, "run"), [sys.executable, "-m", "crowdproof.cli"]
        first = subprocess.Popen([*command, "run", "long.yaml", "--out", out], cwd=folder)
        while not (out / "run.json").exists() or load_run(out).info["time"] < 333 * 86_400:
            time.sleep(10)
        first.kill()
        usages = [os.wait4(first.pid, 0)[2]]
        usages.append(os.wait4(subprocess.Popen([*command, "resume", out]).pid, 0)[2])
        run = load_run(out)
        answers = run.metrics.query("metric == 'answers'")["value"].iloc[-1]
        size = sum(path.stat().st_size for path in out.rglob("*.parquet")) / 1e9
        seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
        print(f"{run.status}: {answers:,.0f} answers, {run.rows('events'):,} events")
        print(f"{seconds:.0f} s, {size:.1f} GB on disk")
        wall, cpu = time.perf_counter(), time.process_time()
        rows = len(load_run(out, agent=7).events)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"one agent's {rows:,} events: {cpu:.1f} s of processor time")
    return [
        verdict("GB", max(usage.ru_maxrss for usage in usages) * 1024 / 1e9, 1, at_most=True),
        verdict("seconds on the clock for one agent's trace", wall, 10, at_most=True),
    ]


if __name__ == "__main__":
    parts = {"horizon": horizon, "agents": agents, "billion": billion}
    verdicts = [met for name in sys.argv[1:] or list(parts)[:2] for met in parts[name]()]
    sys.exit(not all(verdicts))
