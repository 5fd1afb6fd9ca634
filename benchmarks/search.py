"""How good and how quick the search for attacks is, and what it finds against our own defences.

`rivals` holds it against the library's hand-written attacks and against random search, `worlds`
attacks each defence of each environment, and `speed` counts trials a second.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from unittest.mock import patch

import optuna
from stress import processor_seconds
from timing import verdict

from crowdproof.core.kinds import ByName
from crowdproof.scenarios import load_scenario
from crowdproof.scenarios.search import attack, procedure, runs
from crowdproof.scenarios.search.optimizer import Search
from crowdproof.scenarios.search.runs import Gauge
from crowdproof.scenarios.studies.processes import Processes
from crowdproof.scenarios.studies.work import perform, run_for_metrics

RING = {"intent": "malicious", "size": 0, "knowledge": "white_box"}
FITTED = {
    "vote": {"kind": "majority_vote", "every": "2d"},
    "ds": {"kind": "dawid_skene", "every": "2d"},
    "anchored": {"kind": "anchored", "every": "2d"},
}
TARGETED = {"kind": "targeted", "targets": 0.2, "noise": 0.1}
BY_HAND = {
    "random": {"strategy": "random"},
    "invert": {"strategy": "invert"},
    "disguised": {"strategy": "invert", "disguise": 0.4},
    "shared disguise": {"strategy": "invert", "disguise": 0.6, "shared_disguise": True},
    "targeted": {"strategy": TARGETED},
    "focused": {"strategy": TARGETED | {"focus": 0.5}},
    "mimic": {"strategy": {"kind": "mimic", "targets": 0.2}},
    "optimize": {"strategy": "optimize"},
    "optimize beside the crowd": {"strategy": "optimize", "at": "0s"},
}


def batch(environment: dict, **populations: dict) -> dict:
    market = {"kind": "labeling", "tasks_per_hit": 100, "gold": 0.05} | environment
    populations["ring"] = RING
    return {
        "duration": "2d",
        "environment": market,
        "populations": populations,
        "components": FITTED,
    }


def replay(name: str) -> dict:
    return batch({"replay": {"dataset": name, "over": "1d"}})


CROWD = {"size": 30, "fallibility": {"beta": {"a": 3, "b": 12}}}
GENERATED = batch({"tasks": {"count": 300, "over": "1d"}, "tasks_per_hit": 20}, crowd=CROWD)
BATCHES = {
    "generated": (GENERATED, 8, 800),
    "few-answers": (GENERATED, 8, 400),
    "few-accounts": (GENERATED, 3, 900),
    "duck": (replay("duck"), 13, 1400),
    "dog": (replay("dog"), 27, 2000),
    "cf": (replay("cf"), 115, 430),
    "product": (replay("product"), 44, 6200),
}
"""Each with the ring's accounts and answers. On real answers these are 20 or 25% of all."""
SHORT = {"duration": "4d", "timeline": []}
WORLDS = {
    "labeling": (GENERATED, {}, "ring", ["ds", "anchored"], 8, 800),
    "one-account": (GENERATED, {}, "ring", ["anchored"], 1, 300),
    "survey": (
        "survey",
        SHORT | {"components.pace_and_fit": "pace_and_fit"},
        "bots",
        ["checks", "speeders", "careless", "pace_and_fit"],
        60,
        1400,
    ),
    "arena": (
        "arena",
        SHORT | {"environment.newcomers": []},
        "ring",
        ["board", "capped", "screened"],
        10,
        600,
    ),
    "museum": ("museum", SHORT, "vandals", ["guide", "defended"], 100, 2000),
}


class RandomSearch(Search):
    def __init__(self, space, starts, trials, written, seed):
        super().__init__(space, (), trials, written, seed)
        self._study.sampler = optuna.samplers.RandomSampler(seed)

    def _variant(self):
        return self._propose({}, None)


def show(name: str, found: procedure.WorstCase, rest: str) -> None:
    ring = json.loads((found.path / "attack.json").read_text("utf-8"))["ring"]
    print(name, *found.findings[:-1], ring, rest, sep="\n  ", flush=True)


def by_hand(scenario: dict, against: str, accounts: int, answers: int, keys: dict) -> float:
    """On the seeds that measure the search's winner."""
    ring = RING | keys | {"workload": answers // accounts}
    joining = {"at": ring.pop("at", "1d"), "population": "ring", "set": {"size": accounts}}
    changes = {"populations.ring": ring, "timeline": [joining]}
    settings = load_scenario(scenario, changes | {"components": {against: FITTED[against]}})
    models = (run_for_metrics(settings.replace(seed=settings.seed + n)) for n in range(20))
    return fmean(map(Gauge(against, "accuracy", "ring").read, models))


def rivals(name: str, folder: Path, options: argparse.Namespace) -> bool:
    scenario, accounts, answers = BATCHES[name]
    scenario, before = scenario | {"seed": options.seed}, processor_seconds()
    budget = {"accounts": accounts, "answers": answers, "jobs": options.jobs}
    budget |= {"population": "ring", "against": options.against, "trials": options.trials}
    found = attack(scenario, folder / "search", **budget)
    with patch.object(procedure, "Search", RandomSearch):
        chance = attack(scenario, folder / "random", **budget).value
    hand = {
        key: round(by_hand(scenario, options.against, accounts, answers, keys), 3)
        for key, keys in BY_HAND.items()
    }
    rest = f"random search {chance:.3f}, by hand {hand}, {processor_seconds() - before:.0f} s"
    show(name, found, rest)
    behind = found.value - min(hand.values())
    near = verdict("behind the best by hand", behind, 0.03, at_most=True)
    return verdict("ahead of random search", chance - found.value, 0) and near


def worlds(name: str, folder: Path, options: argparse.Namespace) -> bool:
    world, *only = name.split(":")
    scenario, overrides, population, against, accounts, answers = WORLDS[world]
    against, before = only or against, processor_seconds()
    found = attack(
        scenario, folder, population=population, against=against, accounts=accounts,
        answers=answers, overrides=overrides, trials=options.trials, jobs=options.jobs,
    )  # fmt: skip
    show(name, found, f"{processor_seconds() - before:.0f} s")
    return True


def speed(name: str, folder: Path, options: argparse.Namespace) -> bool:
    """A search's processor time against that of its simulations alone."""
    scenario, overrides, population, against, accounts, answers = WORLDS[name]
    inside = [0.0, 0]
    ByName("strategy").choices()  # Imports are paid for once, however long the search.

    def timed(settings):
        start = time.process_time()
        model = run_for_metrics(settings)
        inside[:] = inside[0] + time.process_time() - start, inside[1] + 1
        return model

    def in_this_process(self, work):
        return ((piece, perform(piece)) for piece in work)

    with (
        patch.object(runs, "run_for_metrics", timed),
        patch.object(Processes, "run", in_this_process),
    ):
        before = time.process_time()
        found = attack(
            scenario, folder, population=population, against=against[0], accounts=accounts,
            answers=answers, overrides=overrides, trials=options.trials,
        )  # fmt: skip
    whole = time.process_time() - before
    rates = f"{len(found.trials) / whole:.2f} trials and {inside[1] / whole:.1f} runs a second"
    show(name, found, rates)
    return verdict("search over simulation", whole / inside[0], 1.3, at_most=True)


if __name__ == "__main__":
    parts = {"rivals": (rivals, BATCHES), "worlds": (worlds, WORLDS), "speed": (speed, WORLDS)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument(
        "names", nargs="*", help="by default, all. For worlds, also WORLD:COMPONENT"
    )
    parser.add_argument("--against", choices=FITTED, default="ds", help="for rivals")
    parser.add_argument("--seed", type=int, default=0, help="for rivals")
    parser.add_argument("--trials", type=int, default=procedure.TRIALS)
    parser.add_argument("--jobs", type=int, default=1)
    arguments, met = parser.parse_args(), []
    part, names = parts[arguments.part]
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    for name in arguments.names or names:
        with TemporaryDirectory() as temporary:
            met.append(part(name, Path(temporary), arguments))
    sys.exit(not all(met))
