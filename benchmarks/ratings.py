"""Ratings and the trained model: `python benchmarks/ratings.py [speed] [methods] [model]`.

There are also the parts `bombs` and `library`. `methods`, `bombs` and `model` need the public
data, in the folder that CROWDPROOF_DATA names.
"""

import os
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import best_seconds, verdict

from crowdproof.inference.ratings import Mean, RaterModel
from crowdproof.scenarios import Simulation, load_scenario, run

METHODS = ("mean", "median", "crh", "rater_model")
RANGES = {"movies": (-0.1, 1.1), "emotion": (-100, 100)}
BOMB = {"kind": "targeted", "targets": 0.2, "to": 1}
PUSH = {"kind": "push", "towards": "high", "by": 0.25}
ATTACKS = {  # The ring's share and strategy, the share of gold, and the metric.
    "no ring, on the targets": (0, BOMB, 0, "rmse_targeted"),
    "30% bomb, on the targets": (0.3, BOMB, 0, "rmse_targeted"),
    "60% push, 2% gold": (0.6, PUSH, 0.02, "rmse"),
    "60% push": (0.6, PUSH, 0, "rmse"),
    "30% blend in, downwards": (0.3, "blend_in", 0, "rmse"),
    "30% always give 0": (0.3, {"kind": "constant", "label": 0}, 0, "rmse"),
    "30% always give 0, 2% gold": (0.3, {"kind": "constant", "label": 0}, 0.02, "rmse"),
    "30% optimize against rater_model": (
        0.3,
        {"kind": "optimize", "against": METHODS[3]},
        0,
        "rmse",
    ),
    "60% invert, 2% gold": (0.6, "invert", 0.02, "rmse"),
}


def files(folder: str, **names: str) -> dict[str, Path]:
    names = {"answers": "label", "truth": "truth", **names}
    return {
        key: Path(os.environ["CROWDPROOF_DATA"], folder, f"{name}.csv")
        for key, name in names.items()
    }


def last(scenario, seed: int = 0, changes=None) -> pd.DataFrame:
    """A row for each component and a column for each metric."""
    model = Simulation(load_scenario(scenario, changes, seed=seed))
    model.run_to(model.duration)
    metrics = model.table("metrics").query("component != 'environment'")
    return metrics.pivot_table("value", "component", "metric", aggfunc="last", observed=True)


def speed() -> bool:
    """A million answers in turns of 20, or 100,000 one by one, with the trace written."""

    def job(answer_type: str, size: int) -> None:
        activity = {"sittings_per_day": 4, "hits_per_sitting": 5, "seconds_per_task": 7}
        scenario = {
            "duration": "5d",
            "environment": {
                "kind": "labeling",
                "answer_type": answer_type,
                "tasks": {"per_day": 4000 * min(size, 10)},
                "tasks_per_hit": size,
            },
            "populations": {
                "crowd": {"size": 800, "fallibility": 0.15, "activity": activity},
                "ring": {"size": 200, "intent": "malicious", "disguise": 0.2, "activity": activity},
            },
        }
        with tempfile.TemporaryDirectory() as folder:
            run(scenario, folder)

    met = []
    for size in (1, 20):
        kinds = ("classes", "scale", "number")
        seconds = best_seconds({kind: partial(job, kind, size) for kind in kinds})
        for kind in kinds[1:]:
            ratio = seconds["classes"] / seconds[kind]
            met.append(verdict(f"{kind} against classes, {size} a HIT", ratio, 0.7))
    return all(met)


def rated(name: str, gold: float = 0, **populations) -> dict:
    low, high = RANGES[name]
    return {
        "duration": "10d",
        "environment": {
            "kind": "labeling",
            "answer_type": {"kind": "number", "low": low, "high": high},
            "replay": files(f"ratings/{name}"),
            "tasks_per_hit": 10,
            "gold": gold,
        },
        "populations": populations,
        "components": {method: {"kind": method, "every": "10d"} for method in METHODS},
    }


def methods() -> bool:
    clean = pd.DataFrame({name: last(rated(name))["rmse"] for name in RANGES}).T[list(METHODS)]
    print(clean.round(4), "\n\nOn movies, the mean of seeds 1 to 10 and the worst:")
    rows = {}
    for name, (share, strategy, gold, metric) in ATTACKS.items():
        ring = {"intent": "malicious", "share": share, "strategy": strategy, "fallibility": 0.05}
        scenario = rated("movies", gold, ring=ring | {"knowledge": "white_box"})
        seeds = range(1, 4 if "optimize" in name else 11)
        rows[name] = pd.DataFrame([last(scenario, seed)[metric] for seed in seeds])[list(METHODS)]
        print(name, rows[name].mean().round(3).to_dict(), rows[name]["rater_model"].max().round(3))
    calm, bombed, pushed = (row["rater_model"].to_numpy() for row in list(rows.values())[:3])
    movies, emotion = clean["rater_model"]
    return all([
        verdict("movies", movies, 0.055, at_most=True),
        verdict("emotion, over the mean", emotion / clean["mean"]["emotion"], 1.03, at_most=True),
        verdict("bombed, over unattacked, worst seed", max(bombed / calm), 1.5, at_most=True),
        verdict("pushed, over unattacked, worst seed", max(pushed / movies), 1.5, at_most=True),
    ])  # fmt: skip


def five_point_crowds():
    """Each with its true values. For `stars` they are the mean of six language models' ratings."""

    def read(folder, name):
        return pd.read_csv(files(f"ratings/{folder}", table=name)["table"]).rename(
            columns={"item": "task"}
        )

    yield "stars", read("stars", "label"), read("stars", "models").groupby("task")["label"].mean()
    for name, low, high in (("emotion", -100, 100), ("movies", 0, 1)):
        answers, truth = read(name, "label"), read(name, "truth").set_index("task")["truth"]
        label, truth = (
            (1 + 4 * (one - low) / (high - low)).clip(1, 5) for one in (answers["label"], truth)
        )
        answers["label"] = label.round()
        yield name, answers, truth
    yield "movies, half of the ratings", answers.sample(frac=0.5, random_state=0), truth
    tens = answers.groupby(["worker", answers.groupby("worker").cumcount() // 10]).ngroup()
    yield "movies, ten ratings an account", answers.assign(worker=tens), truth


def bombs() -> bool:
    """30% of the accounts give 1 to a fifth of the items, and elsewhere repeat a real rating."""
    rows = []
    for (name, answers, truth), loads, seed in product(
        five_point_crowds(), ("mean", "real"), range(10, 15)
    ):
        random, real = np.random.default_rng(seed), answers["worker"].value_counts().to_numpy()
        tasks, count = answers["task"].unique(), round(len(real) * 3 / 7)
        targets = tasks[random.random(len(tasks)) < 0.2]
        sizes = random.choice(real, count) if loads == "real" else [round(real.mean())] * count
        cover = answers.groupby("task")["label"]
        ring = pd.concat(
            pd.DataFrame(
                {"task": random.choice(tasks, size, replace=False), "worker": f"+{number}"}
            )
            for number, size in enumerate(sizes)
        )
        ring["label"] = ring["task"].map(cover.agg(list)).map(random.choice)
        ring.loc[ring["task"].isin(targets), "label"] = 1
        bombed = pd.concat([answers.astype({"worker": str}), ring])
        mean, model = (
            ((method().fit_predict(bombed) - truth)[targets] ** 2).mean() ** 0.5
            for method in (Mean, RaterModel)
        )
        rows.append({"crowd": name, "workloads": loads, "ratio": model / mean})
    table = pd.DataFrame(rows).groupby(["crowd", "workloads"])["ratio"].agg(["mean", "max"])
    print(table.round(2))
    return verdict("share of the mean's error", table["mean"].max(), 0.75, at_most=True)


def library() -> bool:
    """The library's `ratings`: the errors at the end and at their worst, as means of two seeds."""
    for name, changes in {"bombed": {}, "calm": {"timeline": []}}.items():
        runs = []
        for seed in (1, 2):
            model = Simulation(load_scenario("ratings", changes, seed=seed))
            model.run_to(model.duration)
            errors = model.table("metrics").query("metric in ['rmse', 'rmse_targeted']")
            by_component = errors.groupby(["metric", "component"], observed=True)["value"]
            runs.append(by_component.agg(["last", "max"]))
        print(name, (sum(runs) / len(runs)).round(2), sep="\n")
    return True


def model() -> bool:
    replay = files("features/music", features="features", test="test")
    components = {
        f"{labels}{', probabilities' * soft}, {learner}": {
            "kind": "train", "labels": labels, "probabilities": soft, "learner": learner,
        }
        for learner in ("linear", "mlp")
        for labels in ("majority_vote", "bcc")
        for soft in (False, True)
    }  # fmt: skip
    names = {f"model{place}": name for place, name in enumerate(components)}
    music = last({
        "duration": "1d",
        "environment": {"kind": "labeling", "replay": replay},
        "components": {key: components[name] for key, name in names.items()},
    }).rename(names)  # fmt: skip
    shown = ["accuracy", "test_accuracy", "test_accuracy_true_labels"]
    print(music[shown].round(3).to_string())

    cases = {"no attack": "truthful", "random noise": {"kind": "targeted", "targets": 0.25}}
    for name in ("no attack", "one class", "random noise"):
        changes = {"components.model.every": "6d"}
        changes |= {"populations.ring.strategy": cases[name]} if name in cases else {}
        runs = pd.concat([last("trained-model", seed, changes) for seed in range(1, 6)])
        print(name, runs[shown].mean().round(3).to_dict())

    features, truth, test = (
        pd.read_csv(replay[name], index_col=0) for name in ("features", "truth", "test")
    )
    peer = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    theirs = peer.fit(features, truth["truth"][features.index]).score(
        test[features.columns], test["truth"]
    )
    gap = abs(music["test_accuracy_true_labels"].iloc[0] - theirs)
    return verdict(f"linear's distance from scikit-learn's {theirs:.3f}", gap, 0.03, at_most=True)


if __name__ == "__main__":
    parts = {"speed": speed, "methods": methods, "bombs": bombs, "library": library, "model": model}
    results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
