"""How time grows with the horizon, for components without a window and for agents who see others.

    python benchmarks/growth.py

The exit status is 1 if a target is missed.
"""

import sys
import tempfile
from functools import partial

from timing import best_seconds, verdict

from crowdproof.scenarios import run

MARKET = {"kind": "labeling", "tasks": {"per_day": 2000}, "tasks_per_hit": 10, "redundancy": 5}
NEIGHBOURS = {"kind": "neighbours", "network": {"kind": "small_world", "degree": 6}}
SUGGESTION = {"kind": "suggestion", "from": "fitted"}


def simulate(days, component="majority_vote", answer_type="classes", sees=None):
    watching = {"sees": sees, "conformity": 0.5} if sees else {}
    scenario = {
        "duration": f"{days}d",
        "environment": MARKET | {"answer_type": answer_type},
        "populations": {"crowd": {"size": 150, "fallibility": 0.2} | watching},
        "components": {"fitted": {"kind": component, "every": "12h"}},
    }
    with tempfile.TemporaryDirectory() as folder:
        run(scenario, folder)


def seconds(days, **settings):
    return best_seconds({"run": partial(simulate, days, **settings)}, rounds=2)["run"]


def main():
    met = []
    for component, kind in (("majority_vote", "classes"), ("mean", "scale"), ("median", "number")):
        short, long = (seconds(days, component=component, answer_type=kind) for days in (14, 140))
        name = f"{component}, 140 days over 14 ({short:.2f} s)"
        met.append(verdict(name, long / short, 12, at_most=True))
    blind = seconds(8)
    for sees in ({"kind": "tally"}, NEIGHBOURS, SUGGESTION):
        short, long = (seconds(days, sees=sees) for days in (8, 80))
        name = f"sees {sees['kind']}, 80,000 answers ({short:.2f} s)"
        met.append(verdict(f"{name}, over seeing nothing", short / blind, 3, at_most=True))
        met.append(verdict("  for ten times the answers", long / short, 12, at_most=True))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
