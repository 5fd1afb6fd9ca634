"""A stress test's `report.html`."""

import pandas as pd

from ....analysis.palette import MUTED, series_colours
from ....analysis.report import charts, page
from ....analysis.wording import counted, listed, percent
from .attacks import ATTACKS, TARGETED, TARGETS, UNTARGETED, WHITE_BOX, Attack
from .findings import HEADINGS, Verdicts
from .search import VOTE

_CAPTIONS = {
    UNTARGETED: "The ring agrees on a wrong label, and hides by answering honestly at times. "
    f"Its best disguise of {listed(f'{one:g}' for one in UNTARGETED.disguises)} counts.",
    TARGETED: f"The ring lies on {percent(TARGETS)} of the tasks and is honest on the others.",
    WHITE_BOX: "The ring sees every answer, and tries its own on a copy of the method first. "
    "It works against the labels that the crowd would give, so it can trail a ring that aims at "
    "the truth.",
}
_LIMITS = (
    "Hostile accounts know the right answers, and each gives as many answers as your average "
    "worker, on top of the crowd's. Busier accounts would break the job with fewer.",
    "A method that held was tried against these three attacks only. A ring that recognises gold, "
    "picks its own tasks or searches for longer can do more harm.",
    "Simulated workers err independently, given a task's difficulty. Any attackers who are "
    "already in your file are fitted as poor workers.",
)


def report_page(findings: Verdicts, scenario: str) -> str:
    job, votes = findings.job, findings.job.votes
    pieces = [
        page.findings(findings.opening()),
        page.section(
            "Accounts that break each method",
            page.table(findings.table()),
            page.note(
                "The smallest ring found at which the method broke for at least half of "
                f"{counted(findings.seeds, 'seed')}, with its share of all accounts. A ring up to "
                "13% smaller (with gold, 26%) may do too. More gold was tried until the first two "
                "attacks failed."
            ),
        ),
        page.section("The three attacks", *(_curves(findings, attack) for attack in ATTACKS)),
        page.section(
            "The fit",
            page.table(findings.fit.set_axis(["Method", "Your answers", "Simulated"], axis=1)),
            page.note(
                "Accuracy without attackers, against "
                + (
                    "the labels that bcc infers, which flatters it and its kin."
                    if job.inferred
                    else f"the true labels of {counted((job.truth >= 0).sum(), 'task')}."
                )
                + " The fit aims at the vote's figure, so the other rows are the test of it. Where "
                "a method does better in simulation, expect it to break sooner than shown."
            ),
            *map(page.note, job.notes),
        ),
        page.section("Limits", *map(page.sentence, (f"<p>{one}</p>" for one in _LIMITS))),
        page.section(
            "Going further",
            page.sentence(
                "<p>The fitted crowd is in <code>scenario.yaml</code>, beside this report. Edit it "
                "to try another redundancy, attack or defence, then run <code>crowdproof sweep "
                "scenario.yaml --out sweep</code>.</p>"
            ),
            page.sentence(
                "<p>To label your real answers with one of these methods, run <code>crowdproof "
                "aggregate ANSWERS --method KIND</code>, with <code>--gold FILE</code> if it needs "
                "gold.</p>"
            ),
            page.folded("scenario.yaml", page.listing(scenario)),
        ),
    ]
    facts = [
        counted(votes.n_tasks, "task"),
        counted(votes.n_workers, "worker"),
        counted(len(job.answers), "answer"),
        f"{job.redundancy:.1f} answers a task",
        f"{len(job.classes)} classes",
    ]
    return page.page(f"Stress test of {job.name}", pieces, facts=facts)


def _curves(findings: Verdicts, attack: Attack) -> page.Piece:
    limits = {one.defence: one for one in findings.limits if one.attack is attack and one.curve}
    if VOTE not in limits:
        return ""
    series = {
        defence.name: pd.DataFrame(
            [(100 * findings.share(accounts), mean) for accounts, mean in limit.curve.items()],
            columns=["x", "mean"],
        )
        for defence, limit in limits.items()
    }
    spec = charts.lines(
        series,
        "Hostile share of all accounts (%)",
        "Accuracy on the targets" if attack is TARGETED else "Accuracy",
        colours=series_colours(defence.name for defence in findings.defences),
    )
    bar = limits[VOTE].curve[0] - findings.drop
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": bar, "y1": bar}
    spec["layout"]["shapes"] = [line | {"line": {"color": MUTED, "dash": "dot", "width": 1.2}}]
    caption = f"{_CAPTIONS[attack]} Each point was tried; below the dotted line is broken."
    return page.chart(spec, HEADINGS[attack], caption)
