"""How long one agent's trace takes to read out of 100 million rows, and in how much memory.

A real run of a busy market is recorded, and its files of events are then linked again and again
until the table is large enough. The reader decodes each link as it would a new file, but they
come from the file cache, so a slow disk's time is not in the figure. It runs on Linux.
"""

import json
import os
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import pyarrow.parquet as pq
from timing import verdict

from crowdproof.scenarios import run

ROWS = 100_000_000
MARKET = {
    "seed": 1,
    "duration": "20d",
    "environment": {
        "kind": "labeling",
        "tasks": {"per_day": 20_000},
        "tasks_per_hit": 20,
        "redundancy": 5,
    },
    "populations": {
        "crowd": {"size": 900, "fallibility": {"beta": {"a": 3, "b": 17}}},
        "ring": {"size": 100, "intent": "malicious", "disguise": 0.2},
    },
    "timeline": [
        {"at": "5d", "for": "5d", "population": "crowd", "move": {"share": 0.2, "to": "ring"}}
    ],
}

# In a process of its own, so that the memory is that of a user's script, imports included.
READER = """
import json, re, sys, time
from crowdproof.analysis import load_run
wall, cpu = time.perf_counter(), time.process_time()
trace = load_run(sys.argv[1], agent=int(sys.argv[2]), attach=sys.argv[3] == "True").events
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
print(json.dumps([len(trace), wall, cpu, peak * 1024 / 1e6]))
"""


def enlarge(folder: Path) -> int:
    files = sorted(folder.glob("*.parquet"))
    sizes = {path: pq.read_metadata(path).num_rows for path in files}
    rows = sum(sizes.values())
    for part, path in enumerate(cycle(files), len(files)):
        if rows >= ROWS:
            break
        os.link(path, folder / f"part-{part:08}.parquet")
        rows += sizes[path]
    return rows


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        busiest = run(MARKET, folder).table("events", ["agent"])["agent"].mode()[0]
        rows = enlarge(folder / "events")
        met = []
        for attach in (False, True):
            command = [sys.executable, "-c", READER, str(folder), str(busiest), str(attach)]
            found, wall, cpu, peak = json.loads(subprocess.check_output(command))
            print(f"attach={attach}: {found:,} of {rows:,} rows, {wall:.2f} s on the clock")
            met.append(verdict("  processor seconds, all threads together", cpu, 5, at_most=True))
            met.append(verdict("  peak memory in MB", peak, 500, at_most=True))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
