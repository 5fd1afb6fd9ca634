"""Finding the best division of the workers into two camps, and how much it looks like collusion."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, tee

import numpy as np

from .....core.arrays import Bools, Floats
from ..votes import Votes, normalised
from .camps import Camps
from .confusions import among
from .memory import remembered
from .starts import by_known_labels, starts

_MOST_CLASSES = 12
"""More classes are folded onto this many. That hides one dispute in twelve, and bounds the cost."""

_PRICE = 0.3
"""What a bloc must add to the log probability of the answers, for each answer that it disputes.
Honest crowds divide a little too, by skill and by bias."""

_FLAT_PRICE = 15.0
"""What it must add besides, since the best of many divisions of a small crowd gains by chance."""


_FIRST_STEPS, _BEST_STEPS, _FREE_STEPS = 4, 6, 10
"""Of belief propagation: from each start, then from the best, then with leanings that may move."""

_PLAIN_GAIN = 0.02
"""Nats an answer over independent workers. A start that gains it is the last."""


class _Attempt:
    """Camps from one start. They are finished only if no other start looks better."""

    def __init__(self, votes: Votes, start: Floats) -> None:
        self._camps = Camps(votes, start).run(_FIRST_STEPS)
        self.promise = self._camps.score

    @cached_property
    def finished(self) -> tuple[Camps, float]:
        """The camps, and the score of the same fit if anyone may take either view."""
        camps = self._camps.run(_BEST_STEPS).run(_FREE_STEPS, "free")
        return camps, camps.without_loyalty(_FREE_STEPS).score


@remembered
def _attempts(votes: Votes) -> Iterator[_Attempt]:
    """Use a copy, which replays."""
    return tee((_Attempt(votes, start) for start in starts(votes)), 1)[0]


def _best_attempt(votes: Votes, independent: float) -> _Attempt:
    """The first that plainly beats the score of independent workers, or else the most promising."""
    attempts = copy(_attempts(votes))
    best = next(attempts)
    informed = (_Attempt(votes, start) for start in by_known_labels(votes))
    others = chain(attempts, informed)
    while best.promise < independent + _PLAIN_GAIN * len(votes.task) and (
        one := next(others, None)
    ):
        best = one if one.promise > best.promise else best
    return best


@dataclass(frozen=True)
class Division:
    membership: Floats
    """[camp, worker]. Both are 0 for a worker who was left out."""
    views: tuple[Floats, Floats]
    """[task, label] for each camp."""
    is_right: Bools
    """[camp, task]: whether its view, or else its own vote, is the task's known label."""
    firmness: Floats
    """[camp, task]: how united the camp is, as a rank from 0 to 1. It is 0 where it is silent."""
    discord: Floats
    """For each camp, how often two of its members differ on a task."""
    confusable: Floats
    """[camp, task]: if the other camp's view is the truth, how much likelier this camp's view is as
    an honest mistake than as a wrong label at random."""
    sizes: Floats
    """Each camp's share: the mean of its share of accounts and of answers."""
    collusion: float
    """Log odds that the camps are a bloc and a crowd, not one crowd."""
    loyalty: float
    """The same, without asking whether workers' own confusions would explain the camps."""

    @property
    def opposition(self) -> float:
        """Log odds that one camp lies: it colludes, or contradicts the other on most tasks."""
        heard = self.firmness.min(axis=0) > 0
        contrary = np.count_nonzero(self.standoff) > heard.sum() / 2
        return self.loyalty if contrary else self.collusion

    @property
    def standoff(self) -> Floats:
        """For each task on which the views differ, the firmness of the less firm camp; else 0."""
        differ = (self.views[0] * self.views[1]).sum(axis=1) < 0.5
        # Where the two labels are easily confused, either camp could be wrong in good faith.
        return np.asarray(
            differ * self.firmness.min(axis=0) / np.maximum(self.confusable.max(axis=0), 1)
        )


def divide(votes: Votes, trusted: Bools, predicted: Floats) -> Division | None:
    """Divide the workers `trusted`. `predicted` is each answer's probability under independence.

    Returns None if they all end up in one camp, or if a ring has been set aside already and no
    division of the rest predicts their answers better."""
    if trusted.sum() < 2:
        return None
    part, workers, rows = among(votes, trusted)
    n = min(votes.n_classes, _MOST_CLASSES)
    known = np.where(votes.known < 0, -1, votes.known % n)
    part = replace(part, label=part.label % n, known=known, n_classes=n)
    independent = float(np.log(predicted[rows]).sum(dtype=np.float64))
    # Folded classes are easier to predict, so their score cannot be compared.
    attempt = _best_attempt(part, independent if n == votes.n_classes else np.inf)
    if not trusted.all() and attempt.promise < independent:
        return None
    camps, ambiguous = attempt.finished
    if not 0.5 < camps.membership.sum() < len(workers) - 0.5:
        return None

    innocent = ambiguous
    if n == votes.n_classes:
        innocent = max(innocent, independent)
    share = camps.membership[part.worker].mean()
    # A dispute can reveal only as much as there are answers on its thinner side.
    exposed = share * (1 - share) * camps.disputed[part.task].sum()
    price = _PRICE * exposed + _FLAT_PRICE

    membership = np.zeros((2, votes.n_workers))
    membership[:, workers] = 1 - camps.membership, camps.membership
    size = (share + camps.membership.mean()) / 2
    views = [_unfolded(camps.views[camp].T, votes, membership[camp]) for camp in (0, 1)]
    agrees = [votes.label == view.argmax(axis=1)[votes.task] for view in views]
    says = [_say(votes, agrees[camp], membership[camp]) for camp in (0, 1)]
    return Division(
        membership,
        (views[0], views[1]),
        np.array([_is_right(votes, views[camp], says[camp]) for camp in (0, 1)]),
        np.array([_firmness(votes, agrees[camp], says[camp], membership[camp]) for camp in (0, 1)]),
        np.array([_discord(votes, say) for say in says]),
        np.array([_confusable(votes, says[camp], *views[:: 1 - 2 * camp]) for camp in (0, 1)]),
        np.array([1 - size, size]),
        camps.score - innocent - price,
        camps.score - ambiguous - price,
    )


def _say(votes: Votes, agrees: Bools, inside: Floats) -> Floats:
    """Each answer's weight within a camp. Guessers, who drift into either camp, have none."""
    right = np.bincount(votes.worker, agrees)
    odds = (right + 2) * (votes.n_classes - 1) / (votes.workload - right + 1)
    return np.asarray(inside * np.maximum(np.log(odds), 0))[votes.worker]


def _is_right(votes: Votes, view: Floats, say: Floats) -> Bools:
    """A view alone can be far off where workers confuse particular classes."""
    tally = votes.tally(say)
    by_vote = (tally.argmax(axis=1) == votes.known) & (np.bincount(votes.task, say) > 0.5)
    return np.asarray(by_vote | (view.argmax(axis=1) == votes.known))


def _firmness(votes: Votes, agrees: Bools, say: Floats, inside: Floats) -> Floats:
    margin = np.bincount(votes.task, np.where(agrees, say, -say))
    heard = np.bincount(votes.task, inside[votes.worker]) > 0.5
    ladder = np.sort(margin[heard])
    rank = ladder.searchsorted(margin, "left") + ladder.searchsorted(margin, "right")
    return np.asarray(heard * rank / max(2 * len(ladder), 1))


def _discord(votes: Votes, say: Floats) -> float:
    pairs = (np.bincount(votes.task, say) ** 2).sum()
    alike = (np.bincount(votes.cell, say) ** 2).sum()
    return float((pairs - alike + 1) / (pairs - say @ say + 4))


def _confusable(votes: Votes, say: Floats, view: Floats, rival: Floats) -> Floats:
    """From the mistakes that the camp's members make on the tasks that both camps agree on."""
    n, own, other = votes.n_classes, view.argmax(axis=1), rival.argmax(axis=1)
    truth = own[votes.task]
    mistaken = (own == other)[votes.task] & (votes.label != truth) & (say > 0)
    counts = np.bincount(truth * n + votes.label, mistaken, n * n).reshape(n, n)
    usual = (counts[other, own] * (n - 1) + 5) / (counts.sum(axis=1)[other] + 5)
    return np.asarray(np.where(own == other, 1, 0.9 * usual + 0.1))


def _unfolded(view: Floats, votes: Votes, inside: Floats) -> Floats:
    """Share out each folded class among its classes, by the camp's answers."""
    if view.shape[1] == votes.n_classes:
        return view
    fold = np.arange(votes.n_classes) % view.shape[1]
    tally = votes.tally(inside[votes.worker]) + 1e-3
    totals = tally @ np.eye(view.shape[1])[fold]
    return normalised((view / totals)[:, fold] * tally)
