"""How well `stress` fits the public label sets, and how long the whole of it takes on Product."""

import argparse
import resource
import sys
import time
from statistics import fmean
from tempfile import TemporaryDirectory

from timing import verdict

from crowdproof.core.datasets import datasets
from crowdproof.inference.truth import DawidSkene, MajorityVote
from crowdproof.scenarios import load_scenario
from crowdproof.scenarios.studies import stress
from crowdproof.scenarios.studies.jobs import run_for_metrics
from crowdproof.scenarios.studies.stress.fitting import QUICKLY, fit_scenario
from crowdproof.scenarios.studies.stress.job import RealJob

SETS = ("product", "possent", "duck", "dog", "cf", "zencrowd")
UNSEEN_SEEDS = range(101, 111)


def files(name: str) -> tuple:
    return datasets()[name].fetch("label.csv"), datasets()[name].fetch("truth.csv")


def accuracies(scenario: dict, seed: int) -> list[float]:
    """The vote's, then Dawid-Skene's."""
    watched = QUICKLY | {"components.ds": {"kind": "dawid_skene", "every": scenario["duration"]}}
    metrics = run_for_metrics(load_scenario(scenario, watched, seed=seed)).table("metrics")
    return metrics.query("metric == 'accuracy'")["value"].tolist()


def fit() -> bool:
    print("set       vote: real, as written, other seeds   Dawid-Skene: real, other seeds")
    gaps = []
    for name in SETS:
        job = RealJob.read(*files(name))
        scenario, real = fit_scenario(job), job.accuracy(MajorityVote())
        written, _ = accuracies(scenario, scenario["seed"])
        runs = [accuracies(scenario, seed) for seed in UNSEEN_SEEDS]
        vote, ds = map(fmean, zip(*runs, strict=True))
        figures = (real, written, vote, job.accuracy(DawidSkene()), ds)
        print(f"{name:9}", *(f"{figure:.3f}" for figure in figures))
        gaps += [abs(written - real), abs(vote - real)]
    return verdict("largest gap in the vote's accuracy", max(gaps), 0.04, at_most=True)


def speed() -> bool:
    answers, truth = files("product")
    start, own = time.perf_counter(), time.process_time()
    with TemporaryDirectory() as folder:
        result = stress(answers, folder, truth, jobs=2)
    seconds, workers = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(*result.findings, result.limits.to_string(index=False), sep="\n")
    busy = time.process_time() - own + workers.ru_utime + workers.ru_stime
    print(f"{result.runs.info['runs']['finished']} runs in {busy:.0f} s of processor time")
    return verdict("seconds on Product with two jobs", seconds, 120, at_most=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["fit", "speed"], help="by default, both")
    part = parser.parse_args().part
    met = [measure() for measure in (fit, speed) if part in (None, measure.__name__)]
    sys.exit(not all(met))
