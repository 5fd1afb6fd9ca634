"""The figures of docs/results/inspect.md, on the public sets in the folder CROWDPROOF_DATA.

    python benchmarks/inspection.py [PART]...

The parts are the keys of PARTS. The hostile accounts are built here, and owe nothing to the
simulator. The exit status is 1 if a target is missed.
"""

import os
import resource
import subprocess
import sys
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from museum import corpus
from sklearn.metrics import roc_auc_score
from timing import best_seconds, verdict

import crowdproof
from crowdproof.inference.inspection import inspect_answers
from crowdproof.scenarios import Simulation, load_scenario

CLASSES = [f"labels/{name}" for name in ("duck", "cf", "dog", "zencrowd", "possent", "product")]
CLASSES += ["features/music"]
RATINGS = [f"ratings/{name}" for name in ("emotion", "movies", "stars")]
PAIRS = "pairs/llmfao"
OPINIONS = ["opinions/brexit", "opinions/seattle"]
RINGS = {
    "plain": {},
    "noisy": {"noise": 0.1},
    "focused": {"focus": 0.5},
    "copying": {"copying": True},
    "fallible": {"noise": None},
    "uneven": {"uneven": True},
    "one label": {"one_label": True},
    "few targets": {"targets": 0.05},
}
SEEDS = range(int(os.environ.get("SEEDS", "2")))


def read(folder, name):
    table = pd.read_csv(Path(os.environ["CROWDPROOF_DATA"], folder, f"{name}.csv"))
    return table.rename(columns={"item": "task", "id": "task"})


def type_of(folder):
    return "pair" if folder == PAIRS else "number" if folder in RATINGS else "classes"


@cache
def answers_of(folder):
    answers = read(folder, "crowd-comparisons" if folder == PAIRS else "label")
    return answers.astype({"worker": str})


@cache
def truth_of(folder):
    """Where none was published, the crowd's own."""
    if folder == "ratings/stars":
        return answers_of(folder).groupby("task")["label"].median().round()
    truth = read(folder, "truth").set_index("task")["truth"]
    return truth[truth.index.isin(answers_of(folder)["task"])]


def workloads(answers, share, random, *, uneven=False):
    """Of so many added accounts that they are this share of all: the mean, or like real ones."""
    real = answers["worker"].value_counts().to_numpy()
    count = round(len(real) * share / (1 - share))
    return random.choice(real, count) if uneven else np.full(count, round(real.mean()))


def with_ring(
    folder, seed, targets=0.2, noise=0.0, focus=0.0, copying=False, uneven=False, one_label=False
):
    """30% of the accounts lie on the targets. Elsewhere they give the truth, or if `copying`, one
    of the crowd's answers. `focus` is the share of their answers that are on targets. `noise` is
    the share changed at random, where `None` stands for the crowd's own rate of error."""
    random, answers, truth = np.random.default_rng(seed), answers_of(folder), truth_of(folder)
    labels = np.unique(answers["label"])
    if noise is None:
        noise = (answers["label"] != answers["task"].map(truth)).mean()
    if type_of(folder) == "number":
        lies = np.where(truth > truth.median(), labels[0], labels[-1])
    else:
        shift = random.integers(1, len(labels), len(truth))
        lies = labels[(labels.searchsorted(truth) + shift) % len(labels)]
    if one_label:
        lies[:] = labels[0] if type_of(folder) == "number" else truth.value_counts().index[-1]
    is_target = random.random(len(truth)) < targets
    accounts = []
    for number, load in enumerate(workloads(answers, 0.3, random, uneven=uneven)):
        order = random.permutation(len(truth))
        first = order[is_target[order]][: round(focus * load)]
        rest = order[~is_target[order]] if focus else order
        rows = np.append(first, rest)[:load]
        accounts.append(pd.DataFrame({"row": rows, "worker": f"added {number}"}))
    ring = pd.concat(accounts, ignore_index=True)
    rows = ring.pop("row").to_numpy()
    ring["task"], label = truth.index[rows], truth.to_numpy()[rows]
    if copying:
        by_task = answers.sort_values("task", kind="stable")
        low, high = (by_task["task"].searchsorted(ring["task"], side) for side in ("left", "right"))
        label = by_task["label"].to_numpy()[random.integers(low, high)]
    label = np.where(is_target[rows], lies[rows], label)
    other = labels[
        (labels.searchsorted(label) + random.integers(1, len(labels), len(rows))) % len(labels)
    ]
    ring["label"] = np.where(random.random(len(rows)) < noise, other, label)
    return pd.concat([answers, ring], ignore_index=True)


def with_riggers(seed, rank=30, against=False, noise=0.0, focus=0.0, uneven=False, targets=None):
    """30% of the accounts vote for one contestant, or `against` it, or else against the crowd in a
    share of the battles, the `targets`. Elsewhere they repeat a real vote."""
    random, votes = np.random.default_rng(seed), answers_of(PAIRS)
    points = votes["winner"].map({"left": 1, "tie": 0.5, "right": 0})
    wins = pd.concat([points, 1 - points]).groupby(np.append(votes["left"], votes["right"])).mean()
    name = wins.sort_values(ascending=False).index[rank - 1]
    is_target = ((votes["left"] == name) | (votes["right"] == name)).to_numpy()
    left_wins = (votes["left"] == name) != against
    if targets:
        is_target = (random.random(votes["task"].max() + 1) < targets)[votes["task"]]
        left_wins = points.groupby(votes["task"]).transform("mean") < 0.5
    rigged = votes.assign(winner=np.where(left_wins, "left", "right")).where(
        pd.Series(is_target), votes, axis=0
    )
    chance = np.where(is_target, focus / is_target.mean(), 1 - focus) if focus else None
    ring = pd.concat(
        rigged.sample(load, weights=chance, replace=True, random_state=random)
        .drop_duplicates("task")
        .assign(worker=f"added {number}")
        for number, load in enumerate(workloads(votes, 0.3, random, uneven=uneven))
    )
    guesses = random.choice(["left", "right", "tie"], len(ring))
    ring["winner"] = np.where(random.random(len(ring)) < noise, guesses, ring["winner"])
    return pd.concat([votes, ring], ignore_index=True)


def with_pasters(folder, model, seed, pasted):
    """A fifth of the accounts hand in this share of a model's answers, and else a real worker's."""
    random, answers = np.random.default_rng(seed), answers_of(folder)
    column = "winner" if folder == PAIRS else "label"
    said = model.drop_duplicates("task").set_index("task")[column]
    accounts = []
    for number, load in enumerate(workloads(answers, 0.2, random)):
        own = answers.sample(frac=1, random_state=random).drop_duplicates("task")
        own = own[own["task"].isin(said.index)].sample(load, random_state=random)
        given = np.where(random.random(load) < pasted, said[own["task"]], own[column])
        accounts.append(own.assign(worker=f"added {number}", **{column: given}))
    return pd.concat([answers, *accounts], ignore_index=True)


def scores(answers, folder, **options):
    found = inspect_answers(answers, type=type_of(folder), **options)
    workers = found.workers
    is_added, in_bloc = workers["worker"].str.startswith("added"), workers["bloc"].notna()
    is_paster = workers["reasons"].str.contains("pastes")
    named = is_paster if "models" in options else in_bloc
    return {
        "ring": found.ring,
        "camp": len(found.camps) > 0,
        "auc": roc_auc_score(is_added, workers["suspicion"]),
        "added named": named[is_added].mean(),
        "real named": named[~is_added].mean(),
    }


def summarised(name, runs):
    runs = pd.DataFrame(runs)
    wrong = (runs["ring"] & (runs["auc"] < 0.5)).sum()
    means = ", ".join(
        f"{key} {value:.2f}" for key, value in runs.drop(columns="ring").mean().items()
    )
    found = f"a ring in {runs['ring'].sum()} of {len(runs)}, the wrong camp in {wrong}"
    print(f"{name}: {found}, least auc {runs['auc'].min():.2f}, {means}", flush=True)
    return runs


def clean():
    """Each set as it is, and with a random half of its workers or tasks."""
    for folder in [*CLASSES, *RATINGS, PAIRS, *OPINIONS]:
        answers, kind = answers_of(folder), type_of(folder)
        found = inspect_answers(answers, type=kind)
        halves = [
            answers[
                answers[key].isin(answers[key].drop_duplicates().sample(frac=0.5, random_state=s))
            ]
            for key in ("worker", "task")
            for s in SEEDS
        ]
        parts = [inspect_answers(half, type=kind) for half in halves]
        rings, camps = sum(one.ring for one in parts), sum(len(one.camps) for one in parts)
        print(
            f"{folder}: ring {found.ring}, {len(found.camps)} camps, {len(found.workers)} workers, "
            f"{found.suspects}, a ring in {rings} of {len(halves)} halves, a camp in {camps}, "
            f"could miss {found.could_miss}",
            flush=True,
        )
        yield not found.ring


def independent():
    """Generated crowds of many shapes, whose workers err independently."""
    found = []
    for seed in range(1000, 1150):
        random = np.random.default_rng(seed)
        n, tasks, each, classes = map(
            random.choice, ([12, 20, 35, 60], [100, 300], [3, 5, 7, 10], [2, 3, 5])
        )
        error = random.uniform(0.1, 0.3) * (1 + random.random() * random.uniform(-1, 1, n))
        task = np.arange(tasks * each) // each
        worker = np.concatenate([random.choice(n, each, replace=False) for _ in range(tasks)])
        slip = (random.random(len(task)) < error[worker]) * random.integers(1, classes, len(task))
        label = (random.integers(classes, size=tasks)[task] + slip) % classes
        found.append(
            inspect_answers(pd.DataFrame({"task": task, "worker": worker, "label": label}))
        )
    rings = sum(one.ring for one in found)
    print(f"of {len(found)}, a ring in {rings}, a camp in {sum(len(one.camps) for one in found)}")
    yield rings <= 1


def divided(seed):
    """Honest people in two camps, which differ by degrees on every item, and the type of job."""
    random = np.random.default_rng(seed)
    n, items = random.choice([30, 60, 150]), random.choice([40, 100])
    share, spread = random.uniform(0.15, 0.5), random.choice([0.1, 0.3, 0.6])
    strength = random.choice([1, 2, 3])
    side = random.normal(np.where(random.random(n) < share, -1, 1), spread)
    view = np.outer(side, strength * random.normal(size=items))
    view += random.normal(size=items) * random.choice([0.5, 2]) + random.logistic(size=(n, items))
    label = (view > 0) * 1 if seed % 2 else (3 + view / 2).round().clip(1, 5)
    worker, task = np.indices(view.shape).reshape(2, -1)
    answers = pd.DataFrame({"task": task, "worker": worker, "label": label.ravel()})
    answers = answers.sample(frac=random.choice([0.4, 1]), random_state=0)
    return answers, "classes" if seed % 2 else "scale"


def camps():
    found = [inspect_answers(one, type=kind) for one, kind in map(divided, range(200, 300))]
    rings, called = sum(one.ring for one in found), sum(len(one.camps) for one in found)
    print(f"of {len(found)} divided crowds, a ring in {rings}, a camp in {called}")
    return []


def rings(folders):
    for folder in folders:
        for name, options in RINGS.items():
            if name == "fallible" and folder in RATINGS:  # A rating is seldom the truth exactly.
                continue
            runs = [scores(with_ring(folder, seed, **options), folder) for seed in SEEDS]
            runs = summarised(f"{folder}, {name}", runs)
            if (wrong := (runs["ring"] & (runs["auc"] < 0.5)).to_numpy()).any():
                answers = with_ring(folder, SEEDS[wrong.argmax()], **options)
                tasks = inspect_answers(answers, type=type_of(folder)).check_next["task"]
                print(
                    "with the listed tasks:", scores(answers, folder, gold=truth_of(folder)[tasks])
                )
            if name == "plain":
                yield verdict("AUC", runs["auc"].mean(), 0.95) and runs["ring"].all()


def real():
    for folder, target in (("raters/amazon", 0.85), ("raters/otc", 0.8)):
        answers, bad = answers_of(folder), read(folder, "bad").set_index("worker")["bad"]
        workers = inspect_answers(answers, type="scale").workers.join(bad, "worker", how="inner")
        named = workers["bad"][workers["reasons"] != ""]
        print(f"{folder}: {named.sum()} bad of {len(named)} named, and of the top 100", end=" ")
        print(workers.nlargest(100, "suspicion")["bad"].sum())
        yield verdict("AUC", roc_auc_score(workers["bad"], workers["suspicion"]), target)
        for kind in ("classes", "scale"):
            trust = crowdproof.aggregate(answers, type=kind).workers.join(
                bad, "worker", how="inner"
            )
            auc = roc_auc_score(trust["bad"], -trust["reliability"])
            yield verdict(f"AUC of low reliability, as {kind}", auc, 0.5)
    answers, bad = answers_of("raters/amazon"), read("raters/amazon", "bad").set_index("worker")
    found = inspect_answers(answers[answers["worker"].map(bad["bad"]) == 0], type="scale")
    print(f"honest reviewers alone: {(found.workers['reasons'] != '').sum()} named, {found.ring=}")


def with_planted(folder, seed, accounts, tasks, cover):
    """The accounts give the same wrong answers on the same tasks. With `cover`, each also answers
    twice as many other tasks, and errs there as often as the crowd does."""
    random, answers = np.random.default_rng([seed, accounts]), answers_of(folder)
    truth, labels = (
        truth_of(folder).sample(frac=1, random_state=random),
        np.unique(answers["label"]),
    )
    error = (answers["label"] != answers["task"].map(truth)).mean()

    def wrong(some, share):
        shift = random.integers(1, len(labels), len(some)) * (random.random(len(some)) < share)
        return pd.Series(labels[(labels.searchsorted(some) + shift) % len(labels)], some.index)

    lies, rest = wrong(truth.iloc[:tasks], 1), truth.iloc[tasks:]
    count = min(2 * tasks * cover, len(rest))
    added = [
        pd.concat([lies, wrong(rest.sample(count, random_state=random), error)])
        .rename_axis("task").reset_index(name="label").assign(worker=f"added {number}")
        for number in range(accounts)
    ]  # fmt: skip
    return pd.concat([answers, *added], ignore_index=True)


def vote(answers):
    return answers.groupby(["task", "label"]).size().unstack(fill_value=0).idxmax(axis=1)


def planted():
    """A case counts if the ring changes five majority labels, and passes if 90% of the ring is
    named and at most 5% of those put in a ring are real workers."""
    runs, first = [], int(os.environ.get("FIRST_SEED", "9000"))
    for seed, (folder, accounts, tasks, cover) in enumerate(
        product(CLASSES[:6], (4, 8, 16, 30), (10, 20, 60, 10**6), (False, True)), first
    ):
        if cover and tasks > len(truth_of(folder)):
            continue
        answers = with_planted(folder, seed, accounts, tasks, cover)
        if (vote(answers) != vote(answers_of(folder))).sum() < 5:
            continue
        workers = inspect_answers(answers).workers
        is_added, in_ring = workers["worker"].str.startswith("added"), workers["bloc"].notna()
        named, others = (workers["reasons"] != "")[is_added].sum(), (in_ring & ~is_added).sum()
        passed = named >= 0.9 * accounts and others <= 0.05 * in_ring.sum()
        runs.append({"set": folder, "accounts": accounts, "tasks": tasks, "passed": passed})
        if not passed:
            print(f"{folder}, {accounts=}, {tasks=}, {cover=}: {named} named, {others} real")
    runs = pd.DataFrame(runs)
    for key in ("set", "accounts", "tasks"):
        print(runs.groupby(key)["passed"].agg(["sum", "size"]).T.to_string())
    yield verdict("share passed", runs["passed"].mean(), 0.85)


def change():
    """On each set, the five busiest good workers go wrong in their last quarter."""
    for how in ("wrong", "random"):
        found = others = 0
        for folder in CLASSES[:6]:
            random = np.random.default_rng(0)
            answers = answers_of(folder).sample(frac=1, random_state=random, ignore_index=True)
            answers["time"], labels = answers.index * 60.0, np.unique(answers["label"])
            right = (answers["label"] == answers["task"].map(truth_of(folder))).astype(float)
            right = right.groupby(answers["worker"]).agg(["mean", "size"])
            sold = right[right["mean"] >= right["mean"].median()].nlargest(5, "size").index
            is_late = answers.groupby("worker")["time"].rank(pct=True) > 0.75
            shift = random.integers(how == "wrong", len(labels), len(answers))
            shift *= is_late & answers["worker"].isin(sold)
            answers["label"] = labels[(labels.searchsorted(answers["label"]) + shift) % len(labels)]
            changed = inspect_answers(answers).workers.dropna(subset="since")["worker"]
            print(folder, how, changed.isin(sold).sum(), "of 5")
            found, others = found + changed.isin(sold).sum(), others + (~changed.isin(sold)).sum()
        print(f"{how}: {found} of 30 named as changed, and {others} others")
        yield others <= 1


def model_of(folder, accuracy):
    random, truth = np.random.default_rng(0), truth_of(folder)
    labels = np.unique(truth)
    shift = random.integers(1, len(labels), len(truth)) * (random.random(len(truth)) > accuracy)
    said = labels[(labels.searchsorted(truth) + shift) % len(labels)]
    return pd.DataFrame({"task": truth.index, "worker": "model", "label": said})


def accurate_models():
    """Nobody pasted, so nobody should be named for it."""
    for folder, accuracy in product(CLASSES[:6], (0.8, 0.95, 1)):
        model = model_of(folder, accuracy)
        accused = inspect_answers(answers_of(folder), models=model).suspects["pasting"]
        pasted = scores(with_pasters(folder, model, 0, 1), folder, models=model)
        print(f"{folder}, {accuracy:.0%} right: {accused} accused; with pasters, of those", end=" ")
        print(f"{pasted['added named']:.0%} named, of the real {pasted['real named']:.1%}")
        yield not accused


def pairs():
    cases = {
        "for rank 20": {"rank": 20},
        "for rank 30": {},
        "for rank 40": {"rank": 40},
        "for rank 55": {"rank": 55},
        "against rank 1": {"rank": 1, "against": True},
        "noisy": {"noise": 0.1},
        "focused": {"focus": 0.3},
        "uneven": {"uneven": True},
        "a fifth of the battles": {"targets": 0.2},
    }
    for name, options in cases.items():
        runs = summarised(name, [scores(with_riggers(seed, **options), PAIRS) for seed in SEEDS])
        if name in ("for rank 30", "focused"):
            yield verdict("AUC", runs["auc"].mean(), 0.95) and runs["ring"].all()


def pasters():
    stars = "ratings/stars"
    models = [table for _, table in read(stars, "models").groupby("worker")]
    judge = read(PAIRS, "gpt4-crowd-comparisons").assign(worker="gpt-4")
    cases = {
        "stars, the same model": (stars, [(one, one) for one in models], 0.95),
        "stars, another model": (
            stars,
            [(a, b) for a in models for b in models if a is not b],
            0.85,
        ),
        "llmfao, the same model": (PAIRS, [(judge, judge)] * len(SEEDS), 0.95),
    }
    for name, (folder, uses, target) in cases.items():
        for pasted in (1, 0.5):
            runs = [
                scores(with_pasters(folder, used, seed, pasted), folder, models=given)
                for seed, (used, given) in enumerate(uses)
            ]
            runs = summarised(f"{name}, {pasted:.0%} pasted", runs)
            if pasted == 1:
                yield verdict("AUC", runs["auc"].mean(), target)


def museum():
    """The guide's last precision, when 80% of its visitors invert their votes."""
    for defence in ("none", "inspect"):
        changes = {"populations.vandals.strategy": "invert", "components.guide.defence": defence}
        model = Simulation(load_scenario("museum-defences", changes | corpus()))
        model.run_to(model.duration)
        print(defence, model.table("metrics").query("metric == 'precision'")["value"].iloc[-1])
    return []


def speed():
    """A million answers by 10,000 workers, 30% of whom lie on a fifth of the tasks."""
    random = np.random.default_rng(0)
    task, worker = np.arange(10**6) // 10, random.integers(10_000, size=10**6)
    lies, slips = (worker < 3000) & (task % 5 == 0), random.normal(size=len(task))
    truth = random.integers(5, size=10**5)[task]
    label = np.where(lies, (truth + 2) % 5, (truth + slips / 2).round().clip(0, 4))
    answers = pd.DataFrame({"task": task, "worker": worker, "label": label, "seconds": 30 + slips})
    left, right = task % 50, (task % 50 + 1 + task // 50 % 49) % 50
    wins = np.where((worker < 3000) & (left == 9), True, slips < (left - right) / 20)
    votes = answers.drop(columns="label").assign(
        left=left, right=right, winner=np.where(wins, "left", "right")
    )
    jobs = {
        kind: lambda kind=kind: inspect_answers(votes if kind == "pair" else answers, type=kind)
        for kind in ("classes", "number", "pair")
    }
    del task, worker, lies, slips, truth, label, left, right, wins
    with TemporaryDirectory() as folder:  # The command's own memory, with reading and writing.
        for kind in jobs:
            file = Path(folder, f"{kind}.csv")
            (votes if kind == "pair" else answers).to_csv(file, index=False)
            command = [sys.executable, "-m", "crowdproof.cli", "inspect", file, "--type", kind]
            subprocess.run([*command, "--out", Path(folder, kind)], check=True, capture_output=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    yield verdict("peak memory, GB", peak, 1, at_most=True)
    crowdproof.aggregate(answers.head(1000), type="classes")  # So that imports are not timed.
    aggregate = {"aggregate": lambda: crowdproof.aggregate(answers, type="classes")}
    seconds = best_seconds(aggregate | jobs, rounds=1)
    print({name: round(value, 1) for name, value in seconds.items()})
    for kind in jobs:
        yield verdict(f"{kind}, ratio", seconds[kind] / seconds["aggregate"], 10, at_most=True)


PARTS = {
    "speed": speed,
    "real": real,
    "planted": planted,
    "clean": clean,
    "independent": independent,
    "camps": camps,
    "classes": lambda: rings(CLASSES),
    "ratings": lambda: rings(RATINGS),
    "pairs": pairs,
    "pasters": pasters,
    "models": accurate_models,
    "change": change,
    "museum": museum,
}

if __name__ == "__main__":
    met = [result for name in sys.argv[1:] or PARTS for result in PARTS[name]()]
    sys.exit(not all(met))
