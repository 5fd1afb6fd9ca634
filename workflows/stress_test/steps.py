"""The commands that a page offers next, filled in."""

import math
from dataclasses import replace
from pathlib import Path

from ...analysis.advice.results import Setup, Step
from ...analysis.advice.words import method_name
from ...formats.options import ReadOptions
from ..origin import Origin
from .job import COPIES, RealJob


def using(job: RealJob, folder: Path, setup: Setup) -> list[Step]:
    """How to put a set-up to work on the job's answers."""
    facts, given = job.facts, _readable(job, folder)
    source = _copies(job, folder) if facts.suspects.set_aside else given
    without = ", without the workers who were set aside" if facts.suspects.set_aside else ""
    by = f"by {method_name(setup.method)}"
    if facts.form == "votes":
        command = source.command("aggregate", "--method", setup.method, "--out", "leaderboard.csv")
        return [Step(f"Rank the contestants {by}{without}", command)]
    known = ["--gold", given.known] if given.known else []
    gold = known if source is given and (setup.gold or setup.audits) else []
    labelling = source.command("aggregate", "--method", setup.method, *gold, "--out", "labels.csv")
    if not (setup.gold or setup.audits):
        return [Step(f"Label the tasks {by}{without}", labelling)]
    if not setup.audits:
        how = "" if gold else ". Give your gold with --gold, in a table of task and truth"
        return [Step(f"Label the tasks {by}{without}{how}", labelling)]
    then = f"Check those tasks, add their right answers to your truth file, and label all {by}"
    if not gold:
        then = "Put your gold and the checked answers in a table of task and truth, and give that "
        then += "to this command with --gold"
    return [
        Step(
            "List the tasks that are most worth checking, in check_next.csv",
            given.command("inspect", *known, "--out", folder / "inspection"),
        ),
        Step(then + without, labelling),
    ]


def planning(job: RealJob, folder: Path, accounts: int, accuracy: float) -> Step:
    given = _readable(job, folder)
    truth = ["--truth", given.known] if given.known else []
    floor = max(math.floor(100 * accuracy + 1e-9) / 100, 0.01)
    threat = ["--accounts", accounts, "--accuracy", floor]
    return Step(
        "Find the cheapest set-up that holds. Add your own --price for an answer, and "
        "--check-price for a task that you check",
        given.command("plan", *truth, *threat, "--out", folder / "plan"),
    )


def _readable(job: RealJob, folder: Path) -> Origin:
    """What was not given as a file is read from its copy."""
    origin = job.origin if job.origin.answers else _copies(job, folder)
    if job.job.truth is None:
        return origin
    return replace(origin, known=job.origin.known or folder / COPIES / "truth.csv")


def _copies(job: RealJob, folder: Path) -> Origin:
    type = None if job.job.type == "classes" else job.job.type
    options = ReadOptions(type=type, range=job.job.range)
    return Origin(folder / COPIES / "answers.csv", None, options)
