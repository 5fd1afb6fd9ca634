"""Finding the best division of the workers into two camps, and how much it looks like collusion."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .....core.arrays import Bools, Floats, Ints
from ..votes import Votes, normalised
from .camps import Camps
from .confusions import among
from .starts import starts

_MOST_CLASSES = 12
"""More classes are folded onto this many. That hides one dispute in twelve, and bounds the cost."""

_PRICE = 0.3
"""What a ring must add to the log probability of the answers, for each answer that it disputes.
Honest crowds divide a little too, by skill and by bias."""

_FLAT_PRICE = 15.0
"""What it must add besides, since the best of many divisions of a small crowd gains by chance."""


_FIRST_STEPS, _BEST_STEPS, _FREE_STEPS = 4, 6, 10
"""Of belief propagation: from each start, then from the best, then with leanings that may move."""

_PLAIN_GAIN = 0.02
"""Nats an answer over independent workers. A start that gains it is the last."""


@dataclass(frozen=True)
class Division:
    """Two camps, as the answers alone show them."""

    membership: Floats
    """[camp, worker]. Both are 0 for a worker who was left out."""
    views: tuple[Floats, Floats]
    """[task, label] for each camp."""
    labels: Ints
    """[camp, task]: the likeliest label in its view."""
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
    """Log odds that the camps are a ring and a crowd, not one crowd."""
    intent: float
    """Log odds that neither camp is guessing, and that they avoid each other's answers or keep to
    their own."""

    @property
    def opposition(self) -> float:
        """Log odds that one camp lies: it colludes, or knowingly differs on most tasks."""
        is_contrary = np.count_nonzero(self.standoff) > self.heard.sum() / 2
        return max(self.collusion, self.intent) if is_contrary else self.collusion

    @cached_property
    def heard(self) -> Bools:
        """The tasks that both camps have answered."""
        return np.asarray(self.firmness.min(axis=0) > 0)

    @cached_property
    def standoff(self) -> Floats:
        """For each task on which the views differ, the firmness of the less firm camp; else 0."""
        differ = np.einsum("ij,ij->i", *self.views) < 0.5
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
    independent = float(np.log(predicted[rows]).sum())
    # Folded classes are easier to predict, so their score cannot be compared.
    is_folded = votes.n_classes > _MOST_CLASSES
    n = min(votes.n_classes, _MOST_CLASSES)
    folded = replace(part, label=part.label % n, n_classes=n) if is_folded else part
    attempts = (Camps(folded, start).run(_FIRST_STEPS) for start in starts(folded))
    best = next(attempts)
    if not trusted.all() and best.score < independent:
        return None
    enough = np.inf if is_folded else independent + _PLAIN_GAIN * len(part.task)
    while best.score < enough and (other := next(attempts, None)):
        best = other if other.score > best.score else best
    camps = best.run(_BEST_STEPS).run(_FREE_STEPS, "free")
    if not 0.5 < camps.membership.sum() < len(workers) - 0.5:
        return None

    share = camps.membership @ part.workload / len(part.task)
    # A dispute can reveal only as much as there are answers on its thinner side.
    exposed = share * (1 - share) * camps.disputed[part.task].sum()
    score = camps.score - _FLAT_PRICE
    loyalty = score - camps.without_loyalty(_FREE_STEPS).score
    size = (share + camps.membership.mean()) / 2

    membership = np.zeros((2, votes.n_workers))
    membership[:, workers] = inside = np.array([1 - camps.membership, camps.membership])
    views = [_unfolded(camps.views[camp].T, part, inside[camp]) for camp in (0, 1)]
    labels = np.array([view.argmax(axis=1) for view in views])
    agrees = [part.label == own[part.task] for own in labels]
    says = [_say(part, agrees[camp], inside[camp]) for camp in (0, 1)]
    z = min(_agreement(part, *inside), _agreement(part, *inside[::-1]), key=abs)
    dependence = z**2 / 2 - len(workers) * np.log(2)  # The division is the best of 2^workers.
    return Division(
        membership,
        (views[0], views[1]),
        labels,
        np.array([_firmness(part, agrees[camp], says[camp], inside[camp]) for camp in (0, 1)]),
        np.array([_discord(part, say) for say in says]),
        np.array([_confusable(part, says[camp], *labels[:: 1 - 2 * camp]) for camp in (0, 1)]),
        np.array([1 - size, size]),
        (loyalty if is_folded else min(loyalty, score - independent)) - _PRICE * exposed,
        dependence if z < 0 else min(dependence, loyalty),
    )


def _agreement(votes: Votes, one: Floats, other: Floats) -> float:
    """The z-score by which one camp's answers agree with the other's more than guesses would."""
    tally = votes.tally(other[votes.worker])
    heard = np.minimum(tally.sum(axis=1, keepdims=True), 1)
    shares = normalised(tally + 1e-9)
    beyond_chance = heard * (shares - (heard * shares).sum(axis=0) / heard.sum())
    agreement = one[votes.worker] * beyond_chance[votes.task, votes.label]
    return float(agreement.sum() / np.sqrt(agreement @ agreement + 1e-9))


def _say(votes: Votes, agrees: Bools, inside: Floats) -> Floats:
    """Each answer's weight within a camp. Guessers, who drift into either camp, have none."""
    right = np.bincount(votes.worker, agrees)
    odds = (right + 2) * (votes.n_classes - 1) / (votes.workload - right + 1)
    return np.asarray(inside * np.maximum(np.log(odds), 0))[votes.worker]


def _firmness(votes: Votes, agrees: Bools, say: Floats, inside: Floats) -> Floats:
    margin = np.bincount(votes.task, np.where(agrees, say, -say), votes.n_tasks)
    heard = np.bincount(votes.task, inside[votes.worker], votes.n_tasks) > 0.5
    _, place, ties = np.unique(margin[heard], return_inverse=True, return_counts=True)
    rank = np.zeros(votes.n_tasks)
    rank[heard] = (ties.cumsum() - ties / 2)[place] / len(place)
    return rank


def _discord(votes: Votes, say: Floats) -> float:
    pairs = (np.bincount(votes.task, say) ** 2).sum()
    alike = (np.bincount(votes.cell, say) ** 2).sum()
    return float((pairs - alike + 1) / (pairs - say @ say + 4))


def _confusable(votes: Votes, say: Floats, own: Ints, other: Ints) -> Floats:
    """From the mistakes that the camp's members make on the tasks that both camps agree on."""
    n, truth = votes.n_classes, own[votes.task]
    mistaken = (own == other)[votes.task] & (votes.label != truth) & (say > 0)
    counts = np.bincount(truth * n + votes.label, mistaken, n * n).reshape(n, n)
    usual = (counts[other, own] * (n - 1) + 5) / (counts.sum(axis=1)[other] + 5)
    return np.asarray(np.where(own == other, 1, 0.9 * usual + 0.1))


def _unfolded(view: Floats, votes: Votes, inside: Floats) -> Floats:
    """Share out each folded class among its classes, by the camp's answers."""
    if view.shape[1] == votes.n_classes:
        return np.ascontiguousarray(view)
    fold = np.arange(votes.n_classes) % view.shape[1]
    tally = votes.tally(inside[votes.worker]) + 1e-3
    totals = tally @ np.eye(view.shape[1])[fold]
    return normalised((view / totals)[:, fold] * tally)
