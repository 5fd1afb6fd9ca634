"""The commands that carry out the advice, filled in."""

import math
from dataclasses import replace
from pathlib import Path

from ...analysis.advice.results import Setup, Step
from ...analysis.advice.words import method_name
from ...analysis.wording import counted
from ...core.outputs import write_atomically
from ...formats.options import ReadOptions
from ...formats.spreadsheet import to_csv
from ..origin import Origin
from .job import COPIES, LabelJob, RealJob

GOLD = "gold.csv"


def using(job: RealJob, folder: Path, setup: Setup) -> list[Step]:
    """How to put a set-up to work on the next batch. The job's own file stands in for that."""
    given, method = _readable(job, folder), ["--method", setup.method]
    if job.facts.form == "votes":
        command = given.command("aggregate", *method, "--out", folder / "leaderboard.csv")
        return [Step(f"Rank the contestants by {method_name(setup.method)}", command)]
    steps, gold = [], ["--gold", folder / GOLD] * bool(setup.gold)
    if setup.redundancy:
        steps.append(Step(f"Ask for {counted(setup.redundancy, 'answer')} to each task"))
    if setup.gold:
        doubt = ", once you have checked their inferred labels" * job.facts.inferred
        steps.append(Step(f"Mix the {counted(setup.gold, 'task')} of {GOLD} into the batch{doubt}"))
    if setup.audits:
        listing = ["--check", setup.audits, "--out", folder / "inspection"]
        gold_now, gold = gold, ["--gold", folder / GOLD]
        steps += [
            Step(
                f"When the answers are in, list the {counted(setup.audits, 'task')} to check",
                given.command("inspect", *gold_now, *listing),
            ),
            Step(f"Check the tasks in check_next.csv, and add each with its truth to {GOLD}"),
        ]
    labelling = given.command("aggregate", *method, *gold, "--out", folder / "labels.csv")
    return [*steps, Step(f"Label the tasks by {method_name(setup.method)}", labelling)]


def write_gold(job: RealJob, folder: Path, setup: Setup) -> None:
    """The table that the steps name. With audits alone, it has only its header."""
    if isinstance(job, LabelJob) and (setup.gold or setup.audits):
        write_atomically(folder / GOLD, to_csv(job.gold(setup.gold)))


def planning(job: RealJob, folder: Path, accounts: int, accuracy: float) -> Step:
    given = _readable(job, folder)
    truth = ["--truth", given.known] if given.known else []
    floor = max(math.floor(100 * accuracy + 1e-9) / 100, 0.01)
    threat = ["--accounts", accounts, "--accuracy", floor]
    return Step(
        "To spend less, plan from this job, with your own --price and --check-price",
        given.command("plan", *truth, *threat, "--out", folder / "plan"),
    )


def _readable(job: RealJob, folder: Path) -> Origin:
    """What was not given as a file is read from its copy."""
    options = ReadOptions(type=job.job.type, range=job.job.range, **job.still_needed)
    copy = Origin(folder / COPIES / "answers.csv", None, options)
    origin = job.origin if job.origin.answers else copy
    if job.job.truth is None:
        return origin
    return replace(origin, known=job.origin.known or folder / COPIES / "truth.csv")
