"""Whether the advice of `stress` and `plan` holds in whole runs with new seeds, how long `stress`
takes, and how well its scenario fits."""

import argparse
import resource
import sys
import time
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from timing import verdict

from crowdproof.analysis.advice.results import Setup
from crowdproof.core.datasets import datasets
from crowdproof.scenarios import load_scenario
from crowdproof.scenarios.studies import stress
from crowdproof.scenarios.studies.jobs import run_for_metrics
from crowdproof.scenarios.studies.plan import plan
from crowdproof.scenarios.studies.stress.fitting import QUICKLY, fit_scenario
from crowdproof.scenarios.studies.stress.job import LabelJob
from crowdproof.scenarios.studies.stress.source import Source
from crowdproof.scenarios.studies.stress.trial import Trial

SETS = ("product", "possent", "duck", "dog", "cf", "zencrowd")
THREATS = {
    "product": (20, 0.85),
    "possent": (10, 0.9),
    "duck": (4, 0.75),
    "dog": (10, 0.75),
    "cf": (20, 0.8),
    "zencrowd": (5, 0.75),
}
"""The accounts and the accuracy that `plan` is asked for."""
NEW_SEEDS = range(1001, 1031)


def files(name: str) -> tuple:
    return datasets()[name].fetch("label.csv"), datasets()[name].fetch("truth.csv")


def last(scenario: dict, seed: int, changes: dict | None = None) -> dict:
    settings = load_scenario(scenario, QUICKLY | (changes or {}), seed=seed)
    metrics = run_for_metrics(settings).table("metrics")
    return {(row.component, row.metric): row.value for row in metrics.itertuples()}


def failures(name: str, folder: Path, setup: Setup, accounts: int, fails) -> int:
    """Under the worst attack. The untargeted ring takes its disguises in turn."""
    job, counts = LabelJob.read(Source(*files(name))), {}
    for attack in job.repertoire.attacks:
        scenario, counts[attack.name] = job.scenario(folder, setup, attack, accounts), 0
        for seed in NEW_SEEDS:
            disguise = {"populations.ring.disguise": attack.disguises[seed % len(attack.disguises)]}
            counts[attack.name] += fails(scenario, seed, attack, last(scenario, seed, disguise))
    print(f"  failures in {len(NEW_SEEDS)} whole runs: {counts}", flush=True)
    return max(counts.values())


def advice(name: str, folder: Path) -> bool:
    def fails(scenario, seed, attack, found) -> bool:
        vote = {"kind": "majority_vote", "every": "2d"}
        ring = {"strategy": {"kind": "targeted", "targets": 0.2}, "size": 0}
        calm = {"timeline": [], "components.defence": vote, "populations.ring": ring}
        key = "defence", attack.metric
        return found[key] < last(scenario, seed, calm)[key] - 0.1 - 1e-9

    answers, truth = files(name)
    start, before = time.perf_counter(), _processor_seconds()
    result = stress(answers, folder, truth, jobs=2)
    busy, seconds = _processor_seconds() - before, time.perf_counter() - start
    print(name, *result.findings[:3], result.limits.to_string(index=False), sep="\n")
    print(f"  {len(result.runs.runs):,} trials, {busy:.0f} s of processor time, {seconds:.0f} s")
    quick = name != "product" or verdict("processor seconds on Product", busy, 220, at_most=True)
    if not (found := result.recommendation):
        return quick
    setup = Setup(found["method"], found["gold"], found["audits"])
    worst = failures(name, folder, setup, found["accounts"], fails)
    return verdict(f"failures of stress's advice on {name}", worst, 3, at_most=True) and quick


def plans(name: str, folder: Path) -> bool:
    def fails(scenario, seed, attack, found) -> bool:
        lowest = min(found["defence", "accuracy"], found["defence", attack.metric] + 0.1)
        return lowest < accuracy - 1e-9

    (answers, truth), (accounts, accuracy) = files(name), THREATS[name]
    before = _processor_seconds()
    result = plan(answers, folder, truth, accounts=accounts, accuracy=accuracy, jobs=2)
    print(name, result.findings[0], sep="\n")
    print(
        f"  {len(result.options)} set-ups, {_processor_seconds() - before:.0f} s of processor time"
    )
    best = result.options.iloc[0]
    if not best["holds"]:
        return True
    setup = Setup(best["method"], *(int(best[key]) for key in Setup._fields[1:]))
    worst = failures(name, folder, setup, accounts, fails)
    return verdict(f"failures of plan's advice on {name}", worst, 3, at_most=True)


def fit(name: str, folder: Path) -> bool:
    job = LabelJob.read(Source(*files(name)))
    scenario, gaps = fit_scenario(job), []
    seeds = NEW_SEEDS if job.facts.tasks < 200 else NEW_SEEDS[:5]  # A small job varies more.
    for redundancy in (1, 3, 0):
        setup, changes = Setup("majority_vote", redundancy=redundancy), {}
        if redundancy:
            changes = {"environment.redundancy": redundancy}
        trials = [Trial(setup, None, 0, 0, 0, seed) for seed in seeds]
        real = fmean(job.recording.run(one, {"kind": setup.method})["accuracy"] for one in trials)
        fitted = fmean(last(scenario, seed, changes)["vote", "accuracy"] for seed in seeds)
        print(f"{name}, {redundancy or 'all'} a task: real {real:.3f}, fitted {fitted:.3f}")
        gaps.append(abs(real - fitted))
    return verdict(f"gap in the vote's accuracy on {name}", gaps[-1], 0.04, at_most=True)


def _processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


if __name__ == "__main__":
    parts = {one.__name__: one for one in (advice, plans, fit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, help="by default, all")
    parser.add_argument("--set", action="append", choices=SETS, help="by default, all")
    arguments, met = parser.parse_args(), []
    for part in [arguments.part] if arguments.part else parts:
        for name in arguments.set or SETS:
            with TemporaryDirectory() as temporary:
                met.append(parts[part](name, Path(temporary)))
    sys.exit(not all(met))
