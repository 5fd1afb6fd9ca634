"""Methods, set-ups and counts, in words for somebody who has not read the manual."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from ..report import page
from ..report.page import sentence
from ..wording import counted, listed, percent
from .results import SEARCHED, JobFacts, Setup, Step
from .rule import CONFIDENCE, LEAST_RUNS, RISK, Count

_METHODS = {
    "majority_vote": ("majority vote", "The answer that most workers gave wins."),
    "mv_soft": ("vote without dissenters", "Drops the workers who most often stand alone."),
    "mv_hard": ("vote without likely culprits", "Drops the workers who explain most disputes."),
    "pm": ("vote weighted by agreement", "Workers who agree with the rest count for more."),
    "kos": ("vote weighted by colleagues", "Workers count for more if trusted ones agree."),
    "one_coin": ("vote weighted by accuracy", "Learns how often each worker is right."),
    "dawid_skene": ("error model", "Learns which mistakes each worker makes, and corrects them."),
    "bcc": ("trusting error model", "Learns each worker's mistakes, but starts out believing it."),
    "ebcc": ("error model with task types", "Learns each worker's mistakes on each type of task."),
    "pooled_dawid_skene": (
        "pooled error model",
        "Learns each worker's mistakes, starting from those of the whole crowd.",
    ),
    "laa_s": ("neural network", "Learns the labels from which the answers can best be rebuilt."),
    "anchored": (
        "ring detection",
        "Finds groups that answer together, and uses checked tasks to tell which group is honest.",
    ),
    "mean": ("plain average", "The average of a task's ratings."),
    "median": ("middle rating", "The rating with as many above it as below."),
    "crh": ("weighted average", "Raters count for more the nearer they are to the rest."),
    "rater_model": ("corrected average", "Learns how high and how erratically each rater rates."),
    "bradley_terry": ("standard ranking", "Fits each contestant's strength to all votes at once."),
    "robust_bradley_terry": ("bounded ranking", "Limits how far one account can move a score."),
    "elo": ("running score", "Moves two scores after each vote, as in chess."),
    "capped_bradley_terry": ("capped ranking", "Limits how much one account can count."),
    "screened_bradley_terry": (
        "screened ranking",
        "Discounts accounts that favour one contestant, or vote against the board.",
    ),
}  # fmt: skip
_ATTACKS = {
    "untargeted": ("Lying anywhere", "lies on any task, and may hide by being honest at times"),
    "targeted": ("Lying on chosen tasks", "lies on a fifth of the tasks, and is honest elsewhere"),
    "white_box": ("Insider", "sees every answer, and tries out its lies before it tells them"),
    "mimic": (
        "Passing for the crowd",
        "sees every answer, errs as the crowd does, and lies on a fifth of the tasks",
    ),
    "own_battles": (
        "Hunting for the favourite",
        "skips every pair without its favourite, and votes for that one",
    ),
    "everywhere": (
        "Rigging every pair",
        "takes the pairs as they come, and backs its favourite or else the lower-ranked side",
    ),
    SEARCHED: (
        "Found by search",
        "a search has fitted to the set-up: it picks what to answer, how to hide, and how to share "
        "its answers among its accounts",
    ),
}
_ATTACKS_ON = {
    "classes": ("untargeted", "targeted", "white_box", "mimic", SEARCHED),
    "ratings": ("untargeted", "targeted", "white_box", SEARCHED),
    "votes": ("own_battles", "everywhere", SEARCHED),
}

RULE = (
    f"“Safe” means that a set-up fails at most {percent(RISK)} of the time under each attack, "
    f"with {percent(CONFIDENCE)} confidence. That takes at least {LEAST_RUNS} trials without a "
    "failure."
)


def without_folder(text: str) -> str:
    """A page is passed on, so it shows a file by its path from here, or else by its name."""
    path, here = Path(text), Path.cwd()
    if not path.is_absolute():
        return text
    return path.relative_to(here).as_posix() if here in path.parents[:-1] else path.name


def method_name(method: str) -> str:
    return _METHODS[method][0] if method in _METHODS else f"method {Path(method).name}"


def attack_name(attack: str) -> str:
    return _ATTACKS[attack][0]


def attack_does(attack: str) -> str:
    return _ATTACKS[attack][1]


def title(setup: Setup) -> str:
    return capitalised(setup_name(setup))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def setup_name(setup: Setup) -> str:
    parts = [
        *[f"{counted(setup.redundancy, 'answer')} a task"] * bool(setup.redundancy),
        *[counted(setup.gold, "gold task")] * bool(setup.gold),
        *[counted(setup.audits, "audit")] * bool(setup.audits),
    ]
    return method_name(setup.method) + (f" with {listed(parts)}" if parts else "")


def explained(setup: Setup) -> str:
    """What the method does, and what its checks are."""
    parts = []
    if setup.method in _METHODS:
        name, does = _METHODS[setup.method]
        parts.append(f"{capitalised(name)}: {does[:1].lower()}{does[1:]}")
    if setup.gold:
        parts.append("Gold tasks are ones whose right answer you know beforehand.")
    if setup.audits:
        parts.append("An audit is a disputed task that you check once the answers are in.")
    return " ".join(parts)


def failed(count: Count) -> str:
    return f"{count.failures:,} of {counted(count.runs, 'trial')} failed"


def odds(counts: Iterable[Count]) -> str:
    """Of a set-up that held."""
    counts = list(counts)
    total = Count(sum(one.runs for one in counts), sum(one.failures for one in counts))
    bound = max(one.failure_at_most for one in counts)
    return (
        f"In the final check {failed(total)}, with {min(one.runs for one in counts):,} for each "
        "attack. "
        f"With {percent(CONFIDENCE)} confidence, no attack wins more than {bound:.1%} of the time."
    )


def person(job: JobFacts) -> str:
    return "voter" if job.form == "votes" else "worker"


def unit(job: JobFacts) -> str:
    return "vote" if job.form == "votes" else "answer"


def quality(job: JobFacts, accuracy: float) -> str:
    if job.form == "votes":
        return f"place {accuracy:.0f}"
    if job.form == "ratings":
        return f"a typical error of {(1 - accuracy) * job.span:.3g}"
    return f"{accuracy:.1%} right"


def already_there(job: JobFacts) -> list[Markup]:
    """What the inspection found."""
    ring, sure, set_aside = job.suspects
    if not (ring or set_aside):
        return []
    doubt = (
        "The file cannot tell which side is honest, so these may be the wrong accounts: check some "
        "disputed tasks, and give them with --truth. "
    )
    return [
        sentence(
            "<b>Your file already seems to hold {}.</b> This whole test is about the job without "
            "{}. {}Suspicion is not proof: <code>crowdproof inspect</code> gives the reasons.",
            "a ring" if ring else "copied accounts",
            counted(len(set_aside), "suspect account"),
            doubt if ring and not sure else "",
        )
    ]


def low_bar(job: JobFacts, bar: float, remedy: str) -> list[Markup]:
    if job.form == "votes" or job.without_asking < bar:
        return []
    return [
        sentence(
            "<b>That is a low bar for this job.</b> Giving every task the {} would reach it, with "
            "{}{}. {}",
            "same rating" if job.form == "ratings" else "commonest label",
            quality(job, job.without_asking),
            ", so a trial that ends that way counts as failed" * (job.form == "classes"),
            remedy,
        )
    ]


def doubts(job: JobFacts) -> list[Markup]:
    if not job.inferred:
        return []
    given = f"The truth is known for only {counted(job.known, 'task')}"
    return [
        sentence(
            "<b>{}, so all is scored against the inferred labels.</b> Mistakes that most of your "
            "workers share count as right, so the crowd looks better than it is. The true labels "
            "of 100 tasks, given with --truth, mend that.",
            given if job.known else "No truth file was given",
        )
    ]


def render(
    template: str, job: JobFacts, steps: Sequence[Step], methods: Iterable[str], **values: object
) -> str:
    """The job's notes stay off the page, since they can quote its ids and texts."""
    rows = [
        (capitalised(method_name(one)), _METHODS.get(one, ("", ""))[1], without_folder(one))
        for one in dict.fromkeys(methods)
    ]
    return page.render(
        template,
        facts=[
            counted(job.tasks, "contestant" if job.form == "votes" else "task"),
            counted(job.workers, person(job)),
            counted(job.answers, unit(job)),
        ],
        unit=unit(job),
        steps=[(why, shlex.join(map(without_folder, shlex.split(how)))) for why, how in steps],
        attacks=[_ATTACKS[name] for name in _ATTACKS_ON[job.form]],
        methods=pd.DataFrame(rows, columns=["Method", "What it does", "Its name in commands"]),
        **values,
    )
