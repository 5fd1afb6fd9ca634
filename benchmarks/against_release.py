"""Processor time against another installed version: `python benchmarks/against_release.py PYTHON`.

Each job runs in a process of its own, under that interpreter and under this one, by turns. Name
jobs after the interpreter to run only those.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import verdict

_TIMED = """
import sys, tempfile, time
sys.path.insert(0, {here!r})
import anchored, engine
from crowdproof.scenarios import check, run
def library(name, duration):
    with tempfile.TemporaryDirectory() as folder:
        run(name, folder, {{"duration": duration}})
check("survey"), check("museum")
start = time.process_time()
{job}
print(time.process_time() - start)
"""
JOBS = {
    "museum": ("library('museum', '60d')", 2.5),
    "survey": ("library('survey', '100d')", 1.5),
    "one": ("engine.DAYS = 2; engine.crowdproof(1)", 1.5),
    "twenty": ("engine.crowdproof(20)", 1.5),
    "anchored": ("anchored.Anchored().conclude(anchored.attacked_votes(200_000, 2))", 3),
}


def seconds(python: str, job: str) -> float:
    code = _TIMED.format(here=str(Path(__file__).parent.resolve()), job=job)
    with tempfile.TemporaryDirectory() as folder:
        return float(subprocess.check_output([python, "-c", code], cwd=folder))


def main(other: str, *names: str) -> bool:
    met = []
    for name in names or JOBS:
        job, target = JOBS[name]
        rounds = [(seconds(other, job), seconds(sys.executable, job)) for _ in range(5)]
        theirs, ours = map(min, zip(*rounds, strict=True))
        met.append(verdict(f"{name}: {theirs:.2f} s against {ours:.2f} s", theirs / ours, target))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
