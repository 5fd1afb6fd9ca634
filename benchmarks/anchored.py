"""The figures of docs/reference/anchored.md, from whole runs on the public label sets.

    python benchmarks/anchored.py [PART]...

The parts are speed, clean, inverting, targeted, open, optimize, audits and limits.
The exit status is 1 if a target is missed. The aim of 0.85 in the open cases is not a target.
"""

import resource
import sys
import time
from functools import cache

import numpy as np
import pandas as pd
from timing import best_seconds, verdict

from crowdproof.inference.truth import Anchored, DawidSkene, Votes
from crowdproof.scenarios import Simulation, load_scenario

SETS = ("product", "possent", "duck", "dog", "cf", "zencrowd")
WITH_TARGETS = SETS[:2]
SEEDS = range(1, 6)
RING = "populations.ring"
TARGETED = {"kind": "targeted", "targets": 0.2}


def accuracies(scenario, dataset, changes=None, seeds=SEEDS):
    """[seed, component], on the targets where there are any."""
    rows = []
    for seed in seeds:
        overrides = {"environment.replay.dataset": dataset, **(changes or {})}
        model = Simulation(load_scenario(scenario, overrides, seed=seed))
        model.run_to(model.duration)
        found = model.table("metrics").astype({"component": str, "metric": str})
        values = found.pivot_table("value", "component", "metric", "last")
        rows.append(values.get("accuracy_targeted", values["accuracy"]).dropna())
    return pd.DataFrame(rows)


def replay(gold=0.0, methods=("dawid_skene", "anchored"), **ring):
    return {
        "duration": "1d",
        "environment": {
            "kind": "labeling",
            "replay": {"dataset": "product"},
            "tasks_per_hit": 50,
            "gold": gold,
            "gold_at_least": 20 if gold else 0,
        },
        "populations": {"ring": {"intent": "malicious", "share": 0, **ring}},
        "components": {method: {"kind": method} for method in methods},
    }


@cache
def clean_means(dataset):
    return accuracies(replay(methods=("majority_vote", "dawid_skene", "anchored")), dataset).mean()


def show(*names, runs):
    """Each component's mean, and its worst seed."""
    cells = (f"{name} {column.mean():.3f} ({column.min():.2f})" for name, column in runs.items())
    print(*names, *cells, sep="  ", flush=True)


def clean():
    means = pd.DataFrame({dataset: clean_means(dataset) for dataset in SETS})
    print(means.round(3))
    behind = (means.drop("anchored").max() - means.loc["anchored"]).sort_values()
    yield verdict("behind the better method, fifth of six", behind.iloc[-2], 0.01, at_most=True)
    yield verdict("behind the better method, at worst", behind.iloc[-1], 0.04, at_most=True)


def inverting():
    for dataset in SETS:
        tenths = range(9) if dataset in WITH_TARGETS else (0, 4, 5, 8)
        for share in (0.6, 0.8):
            means = pd.DataFrame(
                {
                    tenth / 10: accuracies(
                        replay(0.02, share=share, disguise=tenth / 10), dataset
                    ).mean()
                    for tenth in tenths
                }
            )
            print(f"{dataset}, {share:.0%} inverting, by disguise\n{means.round(3)}", flush=True)
            if dataset in WITH_TARGETS:
                behind = clean_means(dataset)["dawid_skene"] - means.loc["anchored"].min()
                yield verdict("behind clean Dawid-Skene", behind, 0.02, at_most=True)


def targeted():
    for dataset in SETS:
        baseline = accuracies(replay(0.05, ["dawid_skene"], strategy=TARGETED), dataset)
        show(dataset, "no ring", runs=baseline)
        for share in (0.3, 0.5):
            runs = accuracies(replay(0.05, share=share, strategy=TARGETED), dataset)
            show(dataset, f"{share:.0%}", runs=runs)
            if dataset in WITH_TARGETS:
                behind = baseline["dawid_skene"].mean() - runs["anchored"].mean()
                yield verdict("behind clean Dawid-Skene", behind, 0.05, at_most=True)


def open_cases():
    for case in ("noise", "focus", "shared-disguise", "recognizes-gold"):
        for dataset in SETS:
            show(case, dataset, runs=accuracies(f"anchored-{case}", dataset))
    return []


def optimize():
    for dataset in SETS:
        show("against anchored", dataset, runs=accuracies("anchored-optimize", dataset))
    return []


def optimize_against_audits():
    changes = {f"{RING}.strategy.against": "audited"}
    for dataset in WITH_TARGETS:
        runs = accuracies("anchored-optimize", dataset, changes, seeds=[1])
        show("against audited", dataset, runs=runs)
    return []


def limits():
    quiet = {f"{RING}.strategy.noise": 0, f"{RING}.share": 0.5}
    second = {"intent": "malicious", "share": 0.3, "strategy": TARGETED}
    cases = {
        "no gold": quiet | {"environment.gold": 0, "environment.gold_at_least": 0},
        "4% targets": quiet | {f"{RING}.strategy.targets": 0.04},
        "disguise 30%": quiet | {f"{RING}.disguise": 0.3},
        "recognises gold": quiet | {f"{RING}.recognizes": 1},
        "two rings": quiet | {f"{RING}.share": 0.3, "populations.second": second},
    }
    for name, changes in cases.items():
        for dataset in WITH_TARGETS:
            show(name, dataset, runs=accuracies("anchored-noise", dataset, changes))
    return []


def attacked_votes(n_answers, n_classes):
    """Ten answers a task, half of them from a ring that lies on a fifth of the tasks; 2% gold."""
    random = np.random.default_rng(0)
    truth = random.integers(n_classes, size=n_answers // 10)
    task = np.arange(n_answers) // 10
    worker = random.integers(n_answers // 100, size=n_answers)
    slips = (random.random(n_answers) < 0.2) * random.integers(1, n_classes, n_answers)
    label = (truth[task] + np.where(worker % 2, task % 5 == 0, slips)) % n_classes
    known = np.where(random.random(len(truth)) < 0.02, truth, -1)
    return Votes.of(task, worker, label, n_classes=n_classes, known=known)


def speed():
    small, large = attacked_votes(25_000, 2), attacked_votes(200_000, 2)
    seconds = best_seconds(
        {
            "25,000": lambda: Anchored().conclude(small),
            "200,000": lambda: Anchored().conclude(large),
            "25,000, Dawid-Skene": lambda: DawidSkene().conclude(small),
        },
        rounds=2,
    )
    print({name: round(value, 3) for name, value in seconds.items()})
    growth = seconds["200,000"] / seconds["25,000"]
    yield verdict("time for 8 times the answers", growth, 12, at_most=True)
    start = time.process_time()
    Anchored().conclude(attacked_votes(200_000, 100))
    print(f"200,000 answers in 100 classes: {time.process_time() - start:.1f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    yield verdict("peak memory, GB", peak, 1, at_most=True)


PARTS = {
    "speed": speed,  # First, because peak memory is the whole process's.
    "clean": clean,
    "inverting": inverting,
    "targeted": targeted,
    "open": open_cases,
    "optimize": optimize,
    "audits": optimize_against_audits,
    "limits": limits,
}

if __name__ == "__main__":
    met = [result for name in sys.argv[1:] or PARTS for result in PARTS[name]()]
    sys.exit(not all(met))
