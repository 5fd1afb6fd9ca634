"""Truth inference: accuracy on the public sets, whole and thinned; speed against crowd-kit; growth
with size; and the cost of `aggregate` on a large file.

    python benchmarks/inference.py [accuracy thin calibration equal bridging speed scale file limit]

`speed` needs the `benchmarks` extra. `file` measures against a plain script of pandas and
crowd-kit, or against the release if CROWDPROOF_RELEASE names its Python. `limit` takes
minutes, and runs only if named. The exit status is 1 if a target is missed.
"""

import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from timing import best_seconds, verdict

from crowdproof import read
from crowdproof.core import limits
from crowdproof.core.datasets import datasets
from crowdproof.formats.answers.reader import read_answers
from crowdproof.formats.answers.truth import read_truth
from crowdproof.formats.tables.cells import ROWS
from crowdproof.inference import truth
from crowdproof.inference.ranking import Bridging

SETS = ("product", "possent", "duck", "dog", "cf", "zencrowd")
METHODS = {
    "majority_vote": truth.MajorityVote(),
    "mv_soft": truth.MVSoft(),
    "mv_hard": truth.MVHard(),
    "pm": truth.PM(),
    "one_coin": truth.OneCoin(),
    "dawid_skene": truth.DawidSkene(),
    "pooled_dawid_skene": truth.PooledDawidSkene(),
    "bcc": truth.BCC(),
    "ebcc": truth.EBCC(),
    "kos": truth.KOS(),
    "laa_s": truth.LAAS(),
}
VARIANTS = {
    "mv_hard, lower_load": truth.MVHard(rule="lower_load"),
    "laa_s, no class prior": truth.LAAS(class_prior=False),
    "laa_s, and KL 1e-4": truth.LAAS(class_prior=False, kl_weight=1e-4),
}


def crowd(n_answers):
    """Two classes, five answers a task and 200 a worker, from workers who err 5 to 40%."""
    rng = np.random.default_rng(0)
    n_tasks, n_workers = n_answers // 5, n_answers // 200
    task = np.arange(n_tasks).repeat(5)
    steps = rng.integers(1, n_workers // 5, (n_tasks, 5)).cumsum(axis=1)
    worker = (rng.integers(n_workers, size=(n_tasks, 1)) + steps).ravel() % n_workers
    wrong = rng.random(n_answers) < rng.uniform(0.05, 0.4, n_workers)[worker]
    label = rng.integers(2, size=n_tasks)[task] ^ wrong
    answers = pd.DataFrame({"task": task, "worker": worker, "label": label})
    return answers.sample(frac=1, random_state=0, ignore_index=True)


def accuracy():
    table = {}
    for name in SETS:
        answers = read_answers(datasets()[name].fetch("label.csv")).answers
        known = read_truth(datasets()[name].fetch("truth.csv"))
        table[name] = {
            kind: np.mean(
                [
                    method.replace(seed=seed).fit_predict(answers).reindex(known.index) == known
                    for seed in range(5)
                ]
            )
            for kind, method in (METHODS | VARIANTS).items()
        }
    print("Accuracy, mean of 5 seeds", pd.DataFrame(table).round(3), sep="\n")
    return True


def thin():
    kinds, table = ("majority_vote", "dawid_skene", truth.DEFAULT_METHOD), {}
    for name in (name for name in SETS if name != "duck"):  # Its 108 tasks are too few.
        answers = read_answers(datasets()[name].fetch("label.csv")).answers
        known = read_truth(datasets()[name].fetch("truth.csv"))
        for each in (1, 2, 3):
            jobs = [
                answers.sample(frac=1, random_state=n).groupby("task").head(each) for n in range(10)
            ]
            right = {
                kind: np.array(
                    [(METHODS[kind].fit_predict(job)[known.index] == known).mean() for job in jobs]
                )
                for kind in kinds
            }
            worst = (right[truth.DEFAULT_METHOD] - right["majority_vote"]).min()
            table[name, each] = {kind: right[kind].mean() for kind in kinds} | {"worst": worst}
    table = pd.DataFrame(table).T
    print("Accuracy at 1, 2 and 3 answers a task, mean of 10 draws", table.round(3), sep="\n")
    loss = (table["majority_vote"] - table[truth.DEFAULT_METHOD]).max()
    return verdict("the default's greatest mean loss to the vote", loss, 0.02, at_most=True)


def calibration_error(confidence, right):
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum((confidence * 10).astype(int), 9)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(bins)


def calibration():
    def error(method, answers, known, gold=None):
        method.fit(answers, gold)
        known = known if gold is None else known.drop(gold.index)
        right = method.labels_[known.index] == known
        return calibration_error(method.confidence_[known.index], right)

    table, default = {}, METHODS[truth.DEFAULT_METHOD]
    for name in SETS:
        job = read(datasets()[name].fetch("label.csv"), truth=datasets()[name].fetch("truth.csv"))
        answers, known = job.frame(), job.truth
        thinned = answers.sample(frac=1, random_state=0).groupby("task").head(3)
        golds = [known.sample(min(100, len(known) // 3), random_state=n) for n in range(10)]
        table[name] = {
            "dawid_skene": error(METHODS["dawid_skene"], answers, known),
            "default": error(default, answers, known),
            "with gold": np.mean([error(default, answers, known, gold) for gold in golds]),
            "3 answers a task": error(default, thinned, known),
        }
    table = pd.DataFrame(table)
    print("Expected calibration error", table.assign(mean=table.mean(axis=1)).round(3), sep="\n")
    return verdict("the default's mean", table.loc["default"].mean(), 0.06, at_most=True)


def equal():
    """Independent workers who are all right 80% of the time, on 1,000 tasks of two classes."""
    rows, kinds = [], ("majority_vote", "dawid_skene", truth.DEFAULT_METHOD)
    for each, workers, seed in product((3, 5), (30, 500), range(10)):
        rng = np.random.default_rng(seed)
        known, task = rng.integers(2, size=1000), np.arange(1000).repeat(each)
        worker = rng.random((1000, workers)).argsort()[:, :each].ravel()
        label = known[task] ^ (rng.random(len(task)) < 0.2)
        answers = pd.DataFrame({"task": task, "worker": worker, "label": label})
        right = {kind: METHODS[kind].fit_predict(answers) == known for kind in kinds}
        error = calibration_error(METHODS[kinds[-1]].confidence_, right[kinds[-1]])
        row = {"answers a task": each, "workers": workers, "calibration error": error}
        rows.append(row | {kind: one.mean() for kind, one in right.items()})
    table = pd.DataFrame(rows).groupby(["answers a task", "workers"]).mean()
    print("Equally good workers, mean of 10 seeds", table.round(3).to_string(), sep="\n")
    loss = (table[kinds[0]] - table[kinds[-1]]).max()
    return verdict("the default's greatest loss to the vote", loss, 0.01, at_most=True)


def bridging():
    """Against the intercepts of Community Notes' own code, on two Polis conversations."""
    met = []
    for name in ("brexit", "seattle"):
        folder = Path(os.environ["CROWDPROOF_DATA"], "opinions", name)
        theirs = pd.read_csv(folder / "expected.csv", index_col="task")["intercept"]
        gap = (Bridging().fit_predict(pd.read_csv(folder / "label.csv")) - theirs).abs().max()
        met.append(verdict(f"largest gap on {name}", gap, 0.03, at_most=True))
    return all(met)


def speed():
    from crowdkit import aggregation as peer

    never = -np.inf  # crowd-kit stops when its bound gains less than `tol`.
    pairs = {
        "majority_vote": (truth.MajorityVote(), peer.MajorityVote(), 3),
        "dawid_skene": (truth.DawidSkene(max_iter=20, tol=0), peer.DawidSkene(20, never), 50),
        "one_coin": (truth.OneCoin(max_iter=20, tol=0), peer.OneCoinDawidSkene(20, never), 20),
        "kos": (truth.KOS(max_iter=20), peer.KOS(20), 20),
    }
    numbers = crowd(200_000)
    met = []
    for ids, answers in (("integer", numbers), ("text", numbers.astype(str))):
        for kind, (ours, theirs, target) in pairs.items():
            jobs = {"ours": ours.fit_predict, "theirs": theirs.fit_predict}
            seconds = best_seconds({who: partial(job, answers) for who, job in jobs.items()}, 2)
            same = (theirs.labels_.reindex(ours.labels_.index) == ours.labels_).mean()
            name = f"{kind}, {ids} ids, {seconds['ours'] * 1e3:.0f} ms, {same:.1%} same labels"
            ratio = seconds["theirs"] / seconds["ours"]
            if (kind, ids) == ("majority_vote", "text"):  # Both spend their time hashing the ids.
                print(f"{name}, times crowd-kit: {ratio:.3g}")
            else:
                least = min(target, 30) if ids == "text" else target
                met.append(verdict(f"{name}, times crowd-kit", ratio, least))
    return all(met)


def _grow(kind):
    fit = METHODS[kind].fit_predict
    fit(crowd(2_000))  # Imports are not the method's time.
    small = best_seconds({kind: partial(fit, crowd(200_000))}, rounds=2)[kind]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in KB.
    return small, megabytes, best_seconds({kind: partial(fit, crowd(2_000_000))}, rounds=1)[kind]


def scale():
    met = []
    for kind in METHODS:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            small, megabytes, large = fresh.submit(_grow, kind).result()
        print(f"{kind}: {small:.2f} s for 200,000 answers, {large:.2f} s for 2,000,000")
        met.append(verdict("  peak MB of the process at 200,000", megabytes, 1000, at_most=True))
        met.append(verdict("  time for ten times the answers", large / small, 20, at_most=True))
    return all(met)


USUAL_WAY = """
import sys, pandas
from crowdkit.aggregation import DawidSkene
DawidSkene(n_iter=5).fit_predict(pandas.read_csv(sys.argv[1], dtype=str)).to_csv(sys.argv[2])
"""


def _write(path, n_answers):
    answers = crowd(n_answers)
    for name, letter in (("task", "t"), ("worker", "w")):
        answers[name] = letter + answers[name].astype(str)
    answers["label"] = answers["label"].map({0: "cat", 1: "dog"})
    answers.to_csv(path, index=False)


def _cost(name, *command):
    """The processor seconds and peak megabytes of a whole process."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    assert status == 0, command
    seconds, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
    print(f"{name}: {seconds:.1f} s, {megabytes:,.0f} MB")
    return np.array([seconds, megabytes])


def _aggregate(name, python, path):
    out = path.with_name("labels.csv")
    return _cost(name, python, "-m", "crowdproof.cli", "aggregate", path, "--out", out, "--force")


def _large_file(folder, n_answers):
    path = Path(folder, "answers.csv")
    # In another process, because a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        fresh.submit(_write, path, n_answers).result()
    print(f"{n_answers:,} answers in {path.stat().st_size / 1e6:,.0f} MB of CSV")
    return path


def file():
    with tempfile.TemporaryDirectory() as folder:
        path = _large_file(folder, 2_000_000)
        ours = _aggregate("aggregate", sys.executable, path)
        if release := os.environ.get("CROWDPROOF_RELEASE"):
            time, memory = ours / _aggregate("the release", release, path)
            met = [
                verdict("share of the release's time", time, 1 / 3, at_most=True),
                verdict("share of the release's memory", memory, 1 / 2, at_most=True),
            ]
            return all(met)
        usual = _cost("pandas and crowd-kit", sys.executable, "-c", USUAL_WAY, path, f"{path}.out")
        return verdict("share of their time", ours[0] / usual[0], 1 / 3, at_most=True)


def limit():
    with tempfile.TemporaryDirectory() as folder:
        path = _large_file(folder, ROWS)
        assert path.stat().st_size <= limits.TABLE_BYTES
        _, megabytes = _aggregate("aggregate", sys.executable, path)
    return verdict("peak MB at the limit of rows", megabytes, 8000, at_most=True)


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "thin": thin, "calibration": calibration, "equal": equal}
    parts |= {"bridging": bridging, "speed": speed, "scale": scale, "file": file}
    results = [(parts | {"limit": limit})[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
