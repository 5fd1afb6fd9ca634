"""The commands that a page offers next, filled in."""

import math
from pathlib import Path

from ....analysis.advice.results import Setup, Step
from ....analysis.advice.words import method_name
from .job import COPIES, RealJob
from .source import Source


def using(job: RealJob, folder: Path, setup: Setup) -> list[Step]:
    """How to put a set-up to work on the job's answers."""
    source, facts = job.source, job.facts
    if facts.suspects.set_aside:
        type = None if source.contents.type == "classes" else source.contents.type
        source = Source.of(folder / COPIES / "answers.csv", type=type, range=source.reading.range)
    without = ", without the workers who were set aside" if facts.suspects.set_aside else ""
    by = f"by {method_name(setup.method)}"
    if facts.form == "votes":
        command = source.command("aggregate", "--method", setup.method, "--out", "leaderboard.csv")
        return [Step(f"Rank the contestants {by}{without}", command)]
    known = ["--gold", job.source.truth] if job.source.truth else []
    gold = known if source is job.source and (setup.gold or setup.audits) else []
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
            job.source.command("inspect", *known, "--out", folder / "inspection"),
        ),
        Step(then + without, labelling),
    ]


def planning(job: RealJob, folder: Path, accounts: int, accuracy: float) -> Step:
    truth = ["--truth", job.source.truth] if job.source.truth else []
    floor = max(math.floor(100 * accuracy + 1e-9) / 100, 0.01)
    threat = ["--accounts", accounts, "--accuracy", floor]
    return Step(
        "Find the cheapest set-up that holds. Add your own --price for an answer, and "
        "--check-price for a task that you check",
        job.source.command("plan", *truth, *threat, "--out", folder / "plan"),
    )
