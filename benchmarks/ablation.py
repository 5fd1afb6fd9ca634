"""What each part of `anchored` is worth: the trials that get better or worse without it.

python benchmarks/ablation.py [PART]...
"""

import sys
from contextlib import ExitStack
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from crowdproof import read
from crowdproof.core.datasets import datasets
from crowdproof.inference.aggregators.classes.anchored import camps, division, memory, search, sides
from crowdproof.scenarios.replay import AddedRing
from crowdproof.workflows.origin import Origin
from crowdproof.workflows.stress_test.job import LabelJob

SEEDS = {"duck": 10, "cf": 10, "dog": 10, "zencrowd": 3, "possent": 3, "product": 3}
TARGETED = {"kind": "targeted", "targets": 0.2}
RINGS = {
    "none": None,
    "never errs": (TARGETED, 1),
    "fallible": (TARGETED | {"noise": 0.25}, 1),
    "focused": (TARGETED | {"focus": 0.5}, 1 / 3),
    "mimic": ({"kind": "mimic", "targets": 0.2}, 1),
    "inverting": ({"kind": "invert", "shift": 1}, 2),
    "optimize": ({"kind": "optimize", "against": "dawid_skene", "fits": 8}, 1 / 2),
}
"""Each strategy, and its accounts for each of the crowd's."""
UNEXPLAINED = SimpleNamespace(score=-np.inf)
WITHOUT = {
    "ambiguous tasks": [(camps.Camps, "without_loyalty", lambda *_: UNEXPLAINED)],
    "price for each dispute": [(division, "_PRICE", 0)],
    "flat price": [(division, "_FLAT_PRICE", 0)],
    "weight of guessers": [(division, "_say", lambda votes, _, inside: inside[votes.worker])],
    "confusable labels": [(division, "_confusable", lambda votes, *_: np.ones(votes.n_tasks))],
    "head count": [(sides, "_HEAD_COUNT", 1e-6)],
    "one voice": [(sides, "_ONE_VOICE", 0)],
    "second start": [(search, "_oriented", lambda votes, once, fit, *_: fit)],
    "conformists": [(search, "_without_conformists", lambda *_: None)],
    "least suspicion": [(search, "_LEAST_SUSPICION", -1e9)],
    "innocence if unsure": [(search, "_IF_UNSURE", 0)],
    "fewer errors": [(search, "errs_as_often", lambda *_: False)],
    "faint disputes": [(search, "Verdict", lambda *given, of=search.Verdict: of(*given[:3], []))],
    "hedging": [(search, "_hedged", lambda probabilities, _: probabilities)],
}
CHANGE = 0.03


@cache
def job_of(name):
    files = Origin(datasets()[name].fetch("label.csv"), datasets()[name].fetch("truth.csv"))
    return LabelJob.of(read(files.answers, truth=files.known), files)


def accuracy(name, ring, audits, seed, without=None):
    """With 5% gold, and on the ring's targets if it has any."""
    job, added, metric = job_of(name), None, "accuracy"
    if RINGS[ring]:
        strategy, size = RINGS[ring]
        added = AddedRing(strategy, round(size * job.facts.workers), job.facts.workload)
        metric += "_targeted" * ("targets" in strategy)
    component = {"kind": "anchored", "audits": audits or None}
    with ExitStack() as stack:
        for change in [(memory, "_last", {}), *WITHOUT.get(without, ())]:
            stack.enter_context(patch.object(*change))
        return job.recording.run(component, added, seed, gold=round(0.05 * job.facts.tasks))[metric]


if __name__ == "__main__":
    trials = [
        (name, ring, audits, seed)
        for name, seeds in SEEDS.items()
        for ring in RINGS
        for audits in (0, 12)
        for seed in range(1, seeds + 1)
    ]
    whole = np.array([accuracy(*trial) for trial in trials])
    print(f"{len(trials)} trials, mean {whole.mean():.3f}")
    for part in sys.argv[1:] or WITHOUT:
        changes = np.array([accuracy(*trial, part) for trial in trials]) - whole
        print(
            f"{part}: {(changes < -CHANGE).sum()} worse, {(changes > CHANGE).sum()} better, "
            f"mean {changes.mean():+.3f}, worst {[trials[one] for one in changes.argsort()[:4]]}",
            flush=True,
        )
