"""How often `explain` gives a verdict: `python benchmarks/explain.py [SEEDS [WORLD...]]`.

A ring that inverts what it perceives does harm. If it perceives by a coin, inverting changes every
one of its answers and makes none worse on average, so any verdict is false.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from crowdproof import explain, run
from crowdproof.analysis.report.causes import findings

RING = {"intent": "malicious", "strategy": "invert"}
LABELS = {
    "duration": "1d",
    "environment": {"kind": "labeling", "tasks": {"count": 500}, "tasks_per_hit": 10,
                    "redundancy": 5},
    "populations": {"crowd": {"size": 40, "fallibility": 0.2}, "ring": RING | {"size": 10}},
}  # fmt: skip
WORLDS = {
    "vote": LABELS | {"components": {"vote": "majority_vote"}},
    "dawid_skene": LABELS | {"components": {"ds": "dawid_skene"}},
    "arena": {
        "duration": "3d",
        "environment": {"kind": "arena", "contestants": 30},
        "populations": {"crowd": {"size": 60}, "ring": RING | {"size": 15}},
        "components": {"board": {"kind": "bradley_terry", "every": "3d"}},
    },
    "museum": {
        "duration": "14d",
        "environment": {"kind": "museum", "visitors_per_day": 40},
        "populations": {
            "public": {"fallibility": 0.18},
            "ring": RING | {"size": 5, "visits_per_day": 3},
        },
        "components": {"guide": {"kind": "retrain", "every": "7d"}},
    },
}


def verdict_of(world: str, fallibility: float, seed: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        changes = {"populations.ring.fallibility": fallibility}
        # Each verdict takes five seeds, which no other shares.
        done = run(WORLDS[world], Path(folder, "run"), changes, seed=5 * seed)
        told = " ".join(findings(explain(done.path, "ring", Path(folder, "why"))))
    return next((one for one in ("harm", "good") if f"did {one} under" in told), "none")


def main(seeds: str = "10", *worlds: str) -> None:
    for world in worlds or WORLDS:
        for ring, fallibility in (("by a coin", 0.5), ("lying", 0.1)):
            found = Counter(verdict_of(world, fallibility, seed) for seed in range(int(seeds)))
            print(f"{world}, {ring}: {dict(found.most_common())}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
