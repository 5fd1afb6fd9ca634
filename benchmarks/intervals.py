"""How often the intervals of `sweep --precision` and of `calibrate` hold the true value."""

import argparse

import numpy as np
import pandas as pd
from scipy import stats

from crowdproof import Simulation
from crowdproof.analysis.calibration import calibrate
from crowdproof.core.errors import InputError
from crowdproof.scenarios.studies.precision import FIRST_SEEDS, seeds_needed

OUTCOMES = {
    "normal": stats.norm(),
    "accuracy on 200 tasks": stats.binom(200, 0.9),
    "exponential": stats.expon(),
    "1 in 10 runs, else 0": stats.bernoulli(0.1),
}
JOB = {
    "duration": "6d",
    "environment": {
        "kind": "labeling",
        "tasks": {"per_day": 600},
        "tasks_per_hit": 20,
        "redundancy": 3,
    },
    "populations": {
        "crowd": {"size": 100, "fallibility": 0.1},
        "ring": {"intent": "malicious", "share": 0},
    },
    "timeline": [
        {"name": "attack", "at": "2d", "for": "3d", "population": "ring", "set": {"share": 0.2}}
    ],
    "components": {"vote": {"kind": "majority_vote", "every": "1d", "window": "1d"}},
}
RANGES = {"timeline.attack.set.share": (0, 0.6), "populations.crowd.fallibility": (0.05, 0.35)}
KNOWN = np.array([0.3, 0.2])


def precision(trials):
    """The stopping rule on outcomes whose mean is known. `enough` seeds would reach the width."""
    lots, most = np.random.default_rng(0), 2000
    quantiles = stats.t.ppf(0.975, np.arange(most))
    print("outcome, enough, coverage, mean seeds")
    for name, outcome in OUTCOMES.items():
        for enough in (10, 30, 100):
            within, mean, held, used = 1.96 * outcome.std() / enough**0.5, outcome.mean(), [], []
            for _ in range(trials):
                values, seeds, needed = outcome.rvs(most, random_state=lots), 0, FIRST_SEEDS
                while needed > seeds:
                    seeds = needed
                    half = quantiles[seeds - 1] * values[:seeds].std(ddof=1) / seeds**0.5
                    needed = min(seeds_needed(seeds, half, within), most)
                held.append(abs(values[:seeds].mean() - mean) <= half)
                used.append(seeds)
            print(f"{name}, {enough}, {np.mean(held):.3f}, {np.mean(used):.0f}")


def daily_accuracy(values, seed):
    model = Simulation(JOB, seed, **dict(zip(RANGES, values, strict=True)))
    model.run_to(model.duration)
    return model.table("metrics").query("metric == 'accuracy'")["value"].to_numpy()


def calibration(trials, runs=60, pool=300):
    """The guide's job. Each trial fits on `runs` of a pool, and has an observation of its own."""
    lots = np.random.default_rng(0)
    settings = pd.DataFrame({path: lots.uniform(*ends, pool) for path, ends in RANGES.items()})
    curves = np.array([daily_accuracy(row, seed) for seed, row in enumerate(settings.to_numpy())])
    for name in ("anywhere in the ranges", "at the guide's values"):
        held, widths, refused = [], [], 0
        for trial in range(trials):
            chosen = lots.permutation(pool)
            truth, observed = settings.to_numpy()[chosen[-1]], curves[chosen[-1]]
            if name.startswith("at"):
                truth, observed = KNOWN, daily_accuracy(KNOWN, pool + trial)
            try:
                found = calibrate(settings.iloc[chosen[:runs]], curves[chosen[:runs]], observed)
            except InputError:
                refused += 1
                continue
            held.append((found["low"] <= truth) & (truth <= found["high"]))
            widths.append(found["high"] - found["low"])
        print(
            f"{name}: coverage {np.mean(held, 0).round(3)}, of both {np.all(held, 1).mean():.3f}, "
            f"width {np.mean(widths, 0).round(3)}, {refused} of {trials} refused"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["precision", "calibration"])
    parser.add_argument("--trials", type=int)
    given = parser.parse_args()
    if given.what == "precision":
        precision(given.trials or 2000)
    else:
        calibration(given.trials or 200)
