"""Workers who label with one voice against the rest, as `anchored` finds them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from ...core.arrays import Bools, Floats, sums
from ..aggregators.classes.anchored.search import CONVICTION, Split, Verdict, judge
from ..aggregators.classes.votes import Votes
from .blocs import LEAST_MEMBERS, MEMBER, MOST_BLOCS, Part, described
from .detector import Bloc, Evidence
from .table import AnswerTable

_MOST_ODDS = 8.0
_STRENGTHS = 2.0 ** np.arange(1, 11)
_FAINT = (
    "Some workers answer together against the rest, but too faintly, or too few of them, to be "
    "called a ring. They may be a noisy ring, or read the instructions in another way. "
    "check_next.csv lists tasks on which they differ."
)


def find_class_blocs(table: AnswerTable, included: Bools) -> Evidence:
    part = Part.of(table, included)
    votes = part.votes
    # Known labels only choose sides. Given many, a search can part any crowd into better and worse.
    verdict = judge(replace(votes, known=np.full(votes.n_tasks, -1)), MOST_BLOCS)
    if (count := len(_clear(verdict))) and votes.known.max() >= 0:
        informed = judge(votes, count)
        verdict = informed if _clear(informed) else verdict
    blocs, free = [], np.ones(votes.n_workers)
    for split in _clear(verdict):
        inside = _membership(votes, split) * free
        if np.count_nonzero(inside > MEMBER) >= LEAST_MEMBERS:
            free *= inside <= 0.5
            blocs.append(_described(table, part, split, inside, verdict.probabilities))
    lots = votes.stream.at(votes.task_ids, "audit")
    order = verdict.by_doubt(lots)
    if verdict.is_divided:
        order = pd.unique(np.append(verdict.standoffs(lots), order))
    unanswered = np.setdiff1d(np.arange(len(table.tasks)), part.tasks)
    notes = [_FAINT] if verdict.is_divided and not blocs else []
    to_check = np.append(part.tasks[order], unanswered)
    return Evidence(np.zeros(len(included)), notes=notes, blocs=blocs, to_check=to_check)


def _clear(verdict: Verdict) -> list[Split]:
    """People who read the instructions in two ways make a faint split."""
    return [split for split in verdict.splits if split.division.opposition > CONVICTION]


def _membership(votes: Votes, split: Split) -> Floats:
    """Guessers drift into either camp. A member is also as accurate as the other members are on
    the tasks that the camps agree on, and about as busy, if they are alike in that."""
    division = split.division
    inside, outside = division.membership[1 - split.crowd], division.membership[split.crowd]
    agreed = (division.standoff == 0)[votes.task]
    view = (division.views[0] + division.views[1]).argmax(axis=1)
    hits = sums(votes.worker, agreed & (votes.label == view[votes.task]))
    misses = sums(votes.worker, agreed) - hits
    before = special.logit(inside).clip(-_MOST_ODDS, _MOST_ODDS)
    among_camps = inside + outside
    for _ in range(5):
        fit = _beta_binomial(hits, misses, inside) - _beta_binomial(hits, misses, outside)
        busy = np.log(_share_as_busy(votes, inside) / _share_as_busy(votes, outside))
        most = _MOST_ODDS / 4
        inside = special.expit(before + fit.clip(max=most) + busy.clip(-most, most)) * among_camps
        outside = among_camps - inside
    return np.asarray(inside)


def _share_as_busy(votes: Votes, weights: Floats) -> Floats:
    """For each worker, the share of the other weighted workers whose workload is near its own."""
    step = np.round(2 * np.log2(votes.workload)).astype(np.int64)
    near = sums(step, weights)[step] - weights
    return np.asarray((near + 1) / (weights.sum() - weights + step.max() + 1))


def _beta_binomial(hits: Floats, misses: Floats, weights: Floats) -> Floats:
    """Each worker's log likelihood, if its rate is drawn as those of the weighted workers are."""
    sizes = weights / (hits + misses + 4)
    mean = (hits @ sizes + 0.05) / ((hits + misses) @ sizes + 0.1)
    a, b = np.outer(_STRENGTHS, [mean, 1 - mean]).T[..., np.newaxis]
    logs = special.betaln(hits + a, misses + b) - special.betaln(a, b)
    return np.asarray(logs[(logs @ weights).argmax()])


def _described(
    table: AnswerTable, part: Part, split: Split, inside: Floats, crowds: Floats
) -> Bloc:
    """`crowds` is the final fit, which knows the crowd's labels better than its camp's view."""
    votes, (division, crowd, confidence) = part.votes, split
    views = [one.argmax(axis=1) for one in (division.views[1 - crowd], crowds)]
    is_member = inside[votes.worker] > 0.5
    says = [
        pd.Series(view).iloc[np.unique(votes.task[side])]
        for view, side in zip(views, (is_member, ~is_member), strict=True)
    ]
    sided = votes.label == views[0][votes.task]
    return described(table, part, inside, confidence, division.standoff, says, sided)
