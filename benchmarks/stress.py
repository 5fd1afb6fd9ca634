"""Whether the advice of `stress` and `plan` holds in whole runs with new seeds, how long `stress`
takes, and how well its scenario fits. `movies` is read from the folder CROWDPROOF_DATA."""

import argparse
import os
import resource
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from timing import verdict

from crowdproof import ReadOptions, read, stress
from crowdproof.analysis.advice.results import Setup
from crowdproof.core.datasets import datasets
from crowdproof.scenarios import load_scenario
from crowdproof.scenarios.studies.work import run_for_metrics
from crowdproof.workflows.origin import Origin
from crowdproof.workflows.planning import plan
from crowdproof.workflows.stress_test.attacks import TARGETED
from crowdproof.workflows.stress_test.fitting import QUICKLY, fit_scenario
from crowdproof.workflows.stress_test.job import LabelJob
from crowdproof.workflows.stress_test.leaderboard import VoteJob
from crowdproof.workflows.stress_test.trials import Trial

CLASSES = ("product", "possent", "duck", "dog", "cf", "zencrowd")
THREATS = {
    "product": (20, 0.85),
    "possent": (10, 0.9),
    "duck": (4, 0.75),
    "dog": (10, 0.75),
    "cf": (20, 0.8),
    "zencrowd": (5, 0.75),
    "movies": (20, 0.88),
}
"""The accounts and the accuracy that `plan` is asked for."""
SPEEDS = {"duck": {"stress": 1 / 5, "plan": 1 / 5}, "product": {"stress": 1 / 3}}
SETS = {"advice": (*THREATS, "llmfao"), "plans": THREATS, "fit": CLASSES, "speed": SPEEDS}
NEW_SEEDS = range(1001, 1031)


def source(name: str) -> Origin:
    if name == "movies":
        folder = Path(os.environ["CROWDPROOF_DATA"], "ratings", name)
        return Origin(folder / "label.csv", folder / "truth.csv", ReadOptions(type="number"))
    data = datasets()[name]
    if name == "llmfao":
        return Origin(data.fetch("crowd-comparisons.csv"))
    return Origin(data.fetch("label.csv"), data.fetch("truth.csv"))


def prepared(files: Origin):
    job = read(files.answers, files.options, truth=files.known)
    return VoteJob.of(job, files, None) if job.type == "pair" else LabelJob.of(job, files)


def last(scenario: dict, seed: int, changes: dict | None = None) -> dict:
    quickly = QUICKLY if scenario["environment"]["kind"] == "labeling" else {}
    settings = load_scenario(scenario, quickly | (changes or {}), seed=seed)
    metrics = run_for_metrics(settings).table("metrics")
    return {row.metric: row.value for row in metrics.itertuples()}


def score(job, found: dict, metric: str) -> float:
    if job.facts.form == "ratings":
        return 1 - found[metric.replace("accuracy", "rmse")] / job.facts.span
    return found[metric]


def failures(job, folder: Path, setup: Setup, accounts: int, fails) -> int:
    """Under the worst attack. The untargeted ring takes its disguises in turn."""
    counts = {}
    for attack in job.repertoire.attacks:
        scenario, counts[attack.name] = job.scenario(folder, setup, attack, accounts), 0
        for seed in NEW_SEEDS:
            disguise = {"populations.ring.disguise": attack.disguises[seed % len(attack.disguises)]}
            counts[attack.name] += bool(fails(seed, attack.metric, last(scenario, seed, disguise)))
    print(f"  failures in {len(NEW_SEEDS)} whole runs: {counts}", flush=True)
    return max(counts.values())


def advice(name: str, folder: Path, jobs: int) -> bool:
    @cache
    def unattacked(seed: int) -> dict:
        usual = job.repertoire.usual._replace(gold=setup.gold)
        return last(job.scenario(folder, usual, TARGETED, 0), seed)

    def fails(seed: int, metric: str, found: dict) -> bool:
        if name == "llmfao":
            return found[metric] == 1
        return score(job, found, metric) < score(job, unattacked(seed), metric) - 0.1 - 1e-9

    files, before = source(name), processor_seconds()
    result = stress(files.answers, folder, files.known, type=files.options.type, jobs=jobs)
    busy = processor_seconds() - before
    print(name, *result.findings, result.recommendation, sep="\n")
    print(f"  {len(result.runs.runs):,} trials, {busy:.0f} s of processor time", flush=True)
    if not (found := result.recommendation):
        return True
    job = prepared(files)
    setup = Setup(found["method"], found["gold"], found["audits"])
    worst = failures(job, folder, setup, found["accounts"], fails)
    return verdict(f"failures of stress's advice on {name}", worst, 3, at_most=True)


def plans(name: str, folder: Path, jobs: int) -> bool:
    def fails(seed: int, metric: str, found: dict) -> bool:
        return min(score(job, found, "accuracy"), score(job, found, metric) + 0.1) < accuracy - 1e-9

    files, (accounts, accuracy), before = source(name), THREATS[name], processor_seconds()
    threat = {"accounts": accounts, "accuracy": accuracy, "type": files.options.type}
    result = plan(files.answers, folder, files.known, jobs=jobs, **threat)
    busy = processor_seconds() - before
    print(name, *result.findings[:2], sep="\n")
    print(f"  {len(result.options)} set-ups, {busy:.0f} s of processor time", flush=True)
    best, job = result.options.iloc[0], prepared(files)
    if not best["holds"]:
        return True
    setup = Setup(best["method"], *(int(best[key]) for key in Setup._fields[1:]))
    worst = failures(job, folder, setup, accounts, fails)
    return verdict(f"failures of plan's advice on {name}", worst, 3, at_most=True)


def fit(name: str, folder: Path, jobs: int) -> bool:
    job = prepared(source(name))
    scenario, gaps = fit_scenario(job), []
    seeds = NEW_SEEDS if job.facts.tasks < 200 else NEW_SEEDS[:5]  # A small job varies more.
    for redundancy in (1, 3, 0):
        setup, changes = Setup("majority_vote", redundancy=redundancy), {}
        if redundancy:
            changes = {"environment.redundancy": redundancy}
        trials = [Trial(setup, None, 0, 0, 0, seed) for seed in seeds]
        real = fmean(one.run(job.recording, {"kind": setup.method})["accuracy"] for one in trials)
        fitted = fmean(last(scenario, seed, changes)["accuracy"] for seed in seeds)
        print(f"{name}, {redundancy or 'all'} a task: real {real:.3f}, fitted {fitted:.3f}")
        gaps.append(abs(real - fitted))
    return verdict(f"gap in the vote's accuracy on {name}", gaps[-1], 0.04, at_most=True)


def speed(name: str, folder: Path, jobs: int) -> bool:
    """Each command's processor time as a share of that under the interpreter in `--release`."""
    files, (accounts, accuracy), met = source(name), THREATS[name], []
    threat = ["--accounts", accounts, "--accuracy", accuracy]
    for command, target in SPEEDS[name].items():
        seconds = []
        for place, python in enumerate([arguments.release, sys.executable]):
            words = [python, "-m", "crowdproof.cli", command, files.answers, "--truth", files.known]
            words += [*threat * (command == "plan"), "--jobs", jobs, "--out", f"{command}-{place}"]
            folder.mkdir(parents=True, exist_ok=True)
            before = processor_seconds()
            subprocess.run([*map(str, words)], cwd=folder, check=True, capture_output=True)
            seconds.append(processor_seconds() - before)
        label = f"{command} on {name}, {seconds[1]:.0f} s against {seconds[0]:.0f} s"
        met.append(verdict(label, seconds[1] / seconds[0], target, at_most=True))
    return all(met)


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


if __name__ == "__main__":
    parts = {one.__name__: one for one in (advice, plans, fit, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, help="by default, all")
    parser.add_argument("--set", action="append", choices=SETS["advice"], help="by default, all")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--out", type=Path, help="keep the reports here")
    parser.add_argument("--release", metavar="PYTHON", help="for speed: one that has 0.1.0")
    arguments, met = parser.parse_args(), []
    if arguments.release is None:
        del parts["speed"]
        if arguments.part == "speed":
            parser.error("speed needs --release")
    with TemporaryDirectory() as temporary:
        for part in [arguments.part] if arguments.part else parts:
            for name in (one for one in arguments.set or SETS[part] if one in SETS[part]):
                folder = (arguments.out or Path(temporary)) / f"{part}-{name}"
                met.append(parts[part](name, folder, arguments.jobs))
    sys.exit(not all(met))
