"""The figures of docs/results/anchored.md, from whole runs on the public label sets.

    python benchmarks/anchored.py [PART]...

The parts are speed, clean, thin, targeted, fallible, mimic, inverting, open and optimize.
The exit status is 1 if a target is missed.
"""

import resource
import sys
from functools import cache

import numpy as np
import pandas as pd
from timing import best_seconds, verdict

from crowdproof.inference.truth import Anchored, DawidSkene, Votes
from crowdproof.scenarios import Simulation, load_scenario

SETS = ("duck", "cf", "dog", "zencrowd", "possent", "product")
SMALL = SETS[:3]
"""Rings do best on these, and they are quick to run, so they get more seeds."""
BOTH = {"anchored": {"kind": "anchored"}, "audited": {"kind": "anchored", "audits": 12}}
FALL = 0.15


def replay(dataset, components=BOTH, gold=0.05, ring=None, **keys):
    return {
        "duration": "1d",
        "environment": {
            "kind": "labeling",
            "replay": {"dataset": dataset, **keys},
            "tasks_per_hit": 50,
            "gold": gold,
        },
        "populations": {"ring": {"intent": "malicious", "size": 0} if ring is None else ring},
        "components": {name: settings | {"every": "1d"} for name, settings in components.items()},
    }


def finished(scenario, seed, changes=None):
    model = Simulation(load_scenario(scenario, changes or {}, seed=seed))
    model.run_to(model.duration)
    return model


def last_metrics(model):
    """[component, metric]"""
    found = model.table("metrics").astype({"component": str, "metric": str})
    return found.pivot_table("value", "component", "metric", "last").drop("environment")


@cache
def unattacked(dataset):
    """Whether `anchored` gets each task right with no ring and no gold, and the crowd's error."""
    model = finished(replay(dataset, {"anchored": BOTH["anchored"]}, gold=0), seed=1)
    labels = model.table("estimates").groupby("item")["label"].last().astype(str)
    truth = model.table("items").set_index("item")["truth"].astype(str)
    return labels == truth[labels.index], 1 - model.table("events")["correct"].dropna().mean()


def against_targets(dataset, seeds, strategy="targeted", timeline=False, **traits):
    """A ring of half of the accounts is after a fifth of the tasks. Prints and returns, for each
    component, its accuracy on them and how often that is 0.15 below the unattacked."""
    ring = {"intent": "malicious", "strategy": {"kind": strategy, "targets": 0.2}, **traits}
    scenario = replay(dataset, ring=ring | {"share": 0.5})
    if timeline:  # The ring comes once the crowd has answered.
        scenario = replay(dataset, ring=ring | {"size": 0}, over="12h")
        scenario["timeline"] = [{"at": "12h", "population": "ring", "set": {"share": 0.5}}]
    runs = []
    for seed in range(1, seeds + 1):
        model = finished(scenario, seed)
        items = model.table("items").set_index("item")
        usual = unattacked(dataset)[0][items["targeted_by"].notna()].mean()
        runs.append(last_metrics(model).assign(usual=usual))
    runs = pd.concat(runs)
    runs["failed"] = runs["accuracy_targeted"] < runs["usual"] - FALL
    runs["unsure"] = runs["camp_confidence"] < 0.95
    runs["silent"] = runs["failed"] & ~runs["unsure"]
    table = runs.groupby("component").agg(
        dict.fromkeys(["usual", "accuracy_targeted", "accuracy"], "mean")
        | dict.fromkeys(["failed", "silent", "unsure"], "sum")
    )
    print(f"{dataset}, {seeds} seeds", table.round(3).to_string(), sep="\n", flush=True)
    return table


def clean():
    methods = {name: {"kind": name} for name in ("majority_vote", "dawid_skene", "anchored")}
    means = pd.DataFrame(
        {one: last_metrics(finished(replay(one, methods, 0), 1))["accuracy"] for one in SETS}
    )
    print(means.round(3))
    behind = (means.drop("anchored").max() - means.loc["anchored"]).sort_values()
    yield verdict("behind the better method, at worst", behind.iloc[-1], 0.04, at_most=True)


def thin():
    methods = {name: {"kind": name} for name in ("majority_vote", "anchored")}
    leads = pd.DataFrame(
        {
            "set": dataset,
            "answers": answers,
            "lead": -last_metrics(model)["accuracy"].diff().iloc[-1],
        }
        for dataset in SETS[1:]
        for answers in (1, 2, 3)
        for model in (
            finished(replay(dataset, methods, 0, thin=answers), seed) for seed in (1, 2, 3)
        )
    )
    means = leads.pivot_table("lead", "answers", "set")
    print("anchored less the vote", means.round(3), sep="\n")
    yield verdict("behind the vote, at worst", -means.min(axis=None), 0.02, at_most=True)


def targeted():
    for dataset in SETS:
        seeds = 40 if dataset in SMALL else 20
        table = against_targets(dataset, seeds)
        yield verdict("share failed", table.loc["audited", "failed"] / seeds, 0.05, at_most=True)
        loss = -table[["accuracy", "accuracy_targeted"]].diff().loc["audited"].min()
        yield verdict("loss from audits", loss, 0.02, at_most=True)


def fallible():
    for dataset in SETS:
        against_targets(dataset, 20 if dataset in SMALL else 5, fallibility=unattacked(dataset)[1])
    return []


def mimic():
    for dataset in SETS:
        seeds = 20 if dataset in SMALL else 5
        against_targets(dataset, seeds, "mimic", timeline=True, knowledge="white_box")
    return []


def inverting():
    """80% of the accounts invert, but for the share of their answers that is a disguise."""
    methods = {name: {"kind": name} for name in ("dawid_skene", "anchored")}
    for tenth in range(9):
        ring = {"intent": "malicious", "share": 0.8, "disguise": tenth / 10}
        runs = [last_metrics(finished(replay("product", methods, 0.02, ring), s)) for s in (1, 2)]
        means = pd.concat(runs).groupby("component")["accuracy"].mean()
        print(f"disguise {tenth / 10}", means.round(3).to_dict(), flush=True)
        yield means["anchored"] > unattacked("product")[0].mean() - 0.02


def library_cases(*cases):
    for case in cases:
        for dataset in SETS:
            changes = {"environment.replay.dataset": dataset}
            seeds = range(1, 11 if dataset in SMALL else 5)
            runs = pd.concat(last_metrics(finished(f"anchored-{case}", s, changes)) for s in seeds)
            scores = runs.get("accuracy_targeted", runs["accuracy"]).groupby("component")
            print(case, dataset, scores.agg(["mean", "min"]).round(3).T.to_dict("list"), flush=True)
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
    two, many = attacked_votes(200_000, 2), attacked_votes(200_000, 100)
    seconds = best_seconds(
        {
            "anchored": lambda: Anchored().conclude(two),
            "dawid_skene": lambda: DawidSkene().conclude(two),
            "anchored, 100 classes": lambda: Anchored().conclude(many),
        },
        rounds=2,
    )
    print("200,000 answers, seconds:", {name: round(value, 3) for name, value in seconds.items()})
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    yield verdict("peak memory, GB", peak, 1, at_most=True)


PARTS = {
    "speed": speed,  # First, because peak memory is the whole process's.
    "clean": clean,
    "thin": thin,
    "targeted": targeted,
    "fallible": fallible,
    "mimic": mimic,
    "inverting": inverting,
    "open": lambda: library_cases("shared-disguise", "recognizes-gold"),
    "optimize": lambda: library_cases("optimize"),
}

if __name__ == "__main__":
    met = [result for name in sys.argv[1:] or PARTS for result in PARTS[name]()]
    sys.exit(not all(met))
