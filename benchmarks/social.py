"""The figures of docs/results/choice-and-pay.md.

python benchmarks/social.py [musiclab] [push] [notes] [polis] [farm] [backdoor] [bans]

`polis` and `farm` read public data under CROWDPROOF_DATA.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse, stats

from crowdproof.environments.base.rankings import gini
from crowdproof.scenarios import Simulation, load_scenario

DATA = Path(os.environ.get("CROWDPROOF_DATA", ""))
SHARES = (0, 0.02, 0.05, 0.1, 0.2, 0.3)


def ran(scenario, changes, seed):
    model = Simulation(load_scenario(scenario, changes, seed=seed))
    model.run_to(model.duration)
    return model


def last(model, *names):
    values = model.table("metrics").groupby(["component", "metric"])["value"].last()
    return [values[tuple(name.split("."))] for name in names]


def interval(values, digits=2):
    """The mean, with its 95% interval."""
    half = stats.sem(values) * stats.t.ppf(0.975, len(values) - 1)
    return f"{np.mean(values):,.{digits}f} ± {half:,.{digits}f}"


def row(label, runs, digits=2):
    print(
        f"| {label} | "
        + " | ".join(interval(one, digits) for one in zip(*runs, strict=True))
        + " |"
    )


def answers_of(model):
    return model.table("events").query("event == 'answer'")


def musiclab():
    """The same 48 songs in 24 worlds. A rating of 4 or 5 stands for a download."""
    print("| power | Gini | unpredictability, in percentage points |")
    with tempfile.TemporaryDirectory() as folder:
        songs = Path(folder, "songs.csv")
        truth = np.repeat([1, 2, 3, 4, 5], [5, 11, 16, 11, 5])
        pd.DataFrame({"name": range(48), "truth": truth}).to_csv(songs, index=False)
        for power in (0, 0.5, 1):
            changes = {
                "environment.tasks.table": songs,
                "populations.ring": None,
                "populations.listeners.chooses.power": power,
            }
            worlds = (answers_of(ran("chart", changes, seed)) for seed in range(24))
            counts = np.array(
                [np.bincount(one["item"][one["answer"] >= "4"], minlength=48) for one in worlds]
            )
            shares = counts / counts.sum(axis=1, keepdims=True)
            gaps = 100 * abs(shares[::2] - shares[1::2]).mean(axis=1)  # Twelve separate pairs.
            print(f"| {power} | {interval([*map(gini, counts)])} | {interval(gaps)} |")


def push():
    print("| ring | the target's share of honest plays, in percent |")
    for size in (0, 3, 10, 30):
        models = (ran("chart", {"populations.ring.size": size}, seed) for seed in range(12))
        row(size, [[100 * last(one, "environment.attention_targeted")[0]] for one in models], 1)


def notes():
    print("| ring | targets shown, if it poses as: neither camp | their camp | the other camp |")
    for share in SHARES:
        changes = {"populations.ring.share": share, "components.notes.every": "4d"}
        views = [changes | {"populations.ring.traits.viewpoint": view} for view in (0, 0.7, -0.7)]
        runs = [
            [last(ran("notes", one, seed), "notes.shown_targeted")[0] for one in views]
            for seed in range(8)
        ]
        row(f"{share:.0%}", runs)


def polis():
    """For each seed, the ring votes down three of the statements that are shown without it."""
    scenario = {
        "duration": "1d",
        "environment": {
            "kind": "labeling",
            "answer_type": {"kind": "scale", "low": -1, "high": 1},
            "tasks_per_hit": 50,
        },
        "components": {"notes": "bridging"},
    }
    changes = {
        "environment.replay": {"answers": DATA / "opinions/brexit/label.csv", "times": False}
    }
    model = ran(scenario, changes, 0)
    shown = model.table("estimates").merge(model.table("items"), on="item").query("shown")
    for share in SHARES:
        runs = []
        for seed in range(8):
            targets = {"items": list(shown["name"].sample(3, random_state=seed))}
            strategy = {"kind": "targeted", "targets": targets, "to": -1, "focus": 1}
            ring = {"ring": {"intent": "malicious", "share": share, "strategy": strategy}}
            runs.append(
                last(ran(scenario | {"populations": ring}, changes, seed), "notes.shown_targeted")
            )
        row(f"{share:.0%}", runs)


def signals(ratings):
    """For each account, from a table of task, worker, label and perhaps time."""
    by_task = ratings.groupby("task")["label"]
    others = by_task.transform("size") - 1
    deviation = (ratings["label"] - (by_task.transform("sum") - ratings["label"]) / others).abs()
    worker, names = pd.factorize(ratings["worker"])
    given = sparse.csr_array(
        (np.ones(len(worker)), (worker, ratings.groupby(["task", "label"]).ngroup()))
    )
    shared = (given @ given.T).toarray()
    np.fill_diagonal(shared, 0)
    own = ratings.assign(deviation=deviation, others=others, top=ratings["label"] == 5)
    own = own.groupby("worker")
    found = {
        "overlap": pd.Series(np.sort(shared)[:, -5:].mean(axis=1), names) / own.size(),
        "deviation": own["deviation"].mean(),
        "five stars": own["top"].mean(),
        "ratings": own.size(),
        "co-raters": own["others"].median(),
    }
    if "time" in ratings:
        found["life"] = (own["time"].max() - own["time"].min()) / 86400
    return pd.DataFrame(found)


def compared(ratings, bad):
    """For each signal: the honest accounts' mean, the others' mean, and the AUC."""
    rows = {}
    for name, values in signals(ratings).items():
        groups = [values.reindex(bad.index[bad == one]).dropna() for one in (0, 1)]
        wins = stats.mannwhitneyu(groups[1], groups[0]).statistic
        rows[name] = groups[0].mean(), groups[1].mean(), wins / len(groups[0]) / len(groups[1])
    return pd.DataFrame(rows, ["honest", "bad", "auc"]).T


def farm():
    for name in ("amazon", "otc"):
        ratings, bad = (
            pd.read_csv(DATA / "raters" / name / f"{one}.csv") for one in ("label", "bad")
        )
        print(name, compared(ratings, bad.set_index("worker")["bad"]).round(2), sep="\n")
    runs = []
    for seed in range(5):
        model = ran("review-farm", {"components": {}}, seed)
        ratings = answers_of(model).rename(columns={"item": "task", "agent": "worker"})
        ratings = ratings.assign(label=ratings["answer"].astype(int)).astype({"worker": int})
        runs.append(compared(ratings, model.table("agents")["intent"] == "malicious"))
    for name in runs[0].index:
        row(name, [one.loc[name] for one in runs])


def backdoor():
    names = ["reward.test_accuracy_clean", "reward.test_accuracy_triggered"]
    for share in (0, 0.05, 0.1, 0.2, 0.4):
        changes = {"populations.ring.share": share, "components.reward.every": "8d"}
        row(
            f"{share:.0%}",
            [last(ran("reward-backdoor", changes, seed), *names) for seed in range(8)],
        )


def bans():
    names = ["bans_crowd", "quit", "unfair_rejections_crowd", "earnings_crowd", "earnings_spammers"]
    print("| rule |", *names, "accuracy", "answers kept a task", sep=" | ")
    for case, changes in load_scenario("strict-bans").sweep.cases.items():
        counts, quality = [], []
        for seed in range(8):
            model = ran("strict-bans", changes, seed)
            counts.append(last(model, *(f"environment.{name}" for name in names)))
            accuracy = model.table("metrics").query(
                "component == 'labels' and metric == 'accuracy'"
            )
            answers, rejected = last(model, "environment.answers", "environment.rejected")
            kept = (answers - 10 * rejected) / len(model.table("items"))
            quality.append([100 * accuracy["value"].mean(), kept])
        row(case, counts, 0)
        row(case, quality, 1)


if __name__ == "__main__":
    parts = {one.__name__: one for one in (musiclab, push, notes, polis, farm, backdoor, bans)}
    for part in sys.argv[1:] or parts:
        print(f"\n{part}")
        parts[part]()
