"""Truth inference: accuracy on the public sets, speed against crowd-kit, and growth with size.

    python benchmarks/inference.py [accuracy] [speed] [scale]

`speed` needs the `benchmarks` extra. The exit status is 1 if a target is missed.
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd
from timing import best_seconds, verdict

from crowdproof.core.datasets import datasets
from crowdproof.formats.answers.reader import read_answers, read_truth
from crowdproof.inference import truth

SETS = ("product", "possent", "duck", "dog", "cf", "zencrowd")
METHODS = {
    "majority_vote": truth.MajorityVote(),
    "mv_soft": truth.MVSoft(),
    "mv_hard": truth.MVHard(),
    "pm": truth.PM(),
    "one_coin": truth.OneCoin(),
    "dawid_skene": truth.DawidSkene(),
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


def speed():
    from crowdkit import aggregation as peer

    never = -np.inf  # crowd-kit stops when its bound gains less than `tol`.
    pairs = {
        "majority_vote": (truth.MajorityVote(), peer.MajorityVote(), 3),
        "dawid_skene": (truth.DawidSkene(max_iter=20, tol=0), peer.DawidSkene(20, never), 20),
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
                met.append(verdict(f"{name}, times crowd-kit", ratio, target))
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


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "speed": speed, "scale": scale}
    results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
