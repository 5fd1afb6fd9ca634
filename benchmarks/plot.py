"""Processor time of a whole `crowdproof plot` on the demo: `python benchmarks/plot.py [PYTHON]`.

With another installed version's interpreter, each draws its own run of the demo, by turns.
"""

import os
import sys
import tempfile
from pathlib import Path

from start import seconds
from timing import verdict


def main(*other: str) -> bool:
    commands = []
    with tempfile.TemporaryDirectory() as folder:
        for python in (sys.executable, *other):
            # -I keeps this checkout off the other version's path.
            start = [python, *["-I"] * (python != sys.executable), "-m", "crowdproof.cli"]
            run = os.fspath(Path(folder, str(len(commands))))
            seconds([*start, "run", "demo", "--out", run])
            commands.append([*start, "plot", run, "--force"])
        rounds = [list(map(seconds, commands)) for _ in range(5)]
    ours, *theirs = map(min, zip(*rounds, strict=True))
    print(f"plot: {ours:.2f} s")
    return all(verdict(f"against {one:.2f} s", one / ours, 1.5) for one in theirs)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
