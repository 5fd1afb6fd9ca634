"""Finding the best division of the workers into two camps, and how much it looks like collusion."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ....core.arrays import Bools, Floats, compact
from ..votes import Votes, normalised
from .camps import Camps

_MOST_CLASSES = 12
"""More classes are folded onto this many. That hides one dispute in twelve, and bounds the cost."""

_PRICE = 0.1
"""What a bloc must add to the log probability of the answers, for each answer in the smaller camp.
Honest crowds divide a little too, by skill and by bias."""

_FLAT_PRICE = 10.0


@dataclass(frozen=True)
class Division:
    membership: Floats
    """[camp, worker]. Both are 0 for a worker who was left out."""
    views: tuple[Floats, Floats]
    """[task, label] for each camp."""
    sizes: Floats
    """Each camp's share: the mean of its share of accounts and of answers."""
    collusion: float
    """Log odds that the camps are a bloc and a crowd, not one crowd."""


def divide(votes: Votes, among: Bools, predicted: Floats) -> Division:
    """Divide the workers `among`. `predicted` is each answer's probability under independence."""
    rows = among[votes.worker]
    workers, worker = compact(votes.worker[rows])
    n = min(votes.n_classes, _MOST_CLASSES)
    part = replace(
        votes,
        task=votes.task[rows],
        worker=worker,
        label=votes.label[rows] % n,
        known=np.where(votes.known < 0, -1, votes.known % n),
        n_workers=len(workers),
        n_classes=n,
    )
    tried = (Camps(part, start).run(8) for start in _starts(part, predicted[rows]))
    camps = max(tried, key=lambda camps: camps.score).run(5).run(10, "free")

    innocent = camps.without_loyalty(10).score
    if n == votes.n_classes:
        innocent = max(innocent, np.log(predicted[rows]).sum())
    share = camps.membership[worker].mean()
    price = _PRICE * share * (1 - share) * len(worker) + _FLAT_PRICE

    membership = np.zeros((2, votes.n_workers))
    membership[:, workers] = 1 - camps.membership, camps.membership
    size = (share + camps.membership.mean()) / 2
    view_0, view_1 = (
        _unfolded(view.T, votes, inside)
        for view, inside in zip(camps.views, membership, strict=True)
    )
    return Division(
        membership, (view_0, view_1), np.array([1 - size, size]), camps.score - innocent - price
    )


def _unfolded(view: Floats, votes: Votes, inside: Floats) -> Floats:
    """Share out each folded class among its classes, by the camp's answers."""
    if view.shape[1] == votes.n_classes:
        return view
    fold = np.arange(votes.n_classes) % view.shape[1]
    tally = votes.tally(inside[votes.worker]) + 1e-3
    totals = tally @ np.eye(view.shape[1])[fold]
    return normalised((view / totals)[:, fold] * tally)


def _starts(votes: Votes, predicted: Floats) -> Iterator[Floats]:
    """First guesses at the camps. No single one finds every ring."""
    task, worker = votes.task, votes.worker
    cell = task * votes.n_classes + votes.label
    crowding = np.bincount(task)[task]
    lots = votes.stream.generator("camps").normal(size=(3, votes.n_workers))

    def sum_by(group: "np.ndarray", values: Floats) -> Floats:
        return np.bincount(group, values)[group]

    def leading(product: Callable[[Floats], Floats], scale: Floats, vector: Floats) -> Floats:
        for _ in range(20):
            vector = np.bincount(worker, scale * product(scale * vector[worker]))
            vector /= np.linalg.norm(vector) + 1e-300
        return np.where(vector > 0, 0.9, 0.1)

    def shared_surprise(values: Floats) -> Floats:
        same = sum_by(cell, values)
        other = (sum_by(task, values) - same) / (votes.n_classes - 1)
        return np.asarray((same - values - other) / np.sqrt(crowding))

    def contrast(values: Floats) -> Floats:
        same = sum_by(cell, values - sum_by(task, values) / crowding)
        return same - sum_by(task, same) / crowding

    surprise = 1 - predicted
    yield leading(shared_surprise, surprise / np.sqrt(sum_by(worker, surprise**2) + 1), lots[0])
    yield leading(contrast, 1 / np.sqrt(np.bincount(worker)[worker] + 2), lots[1])
    yield np.where(lots[2] > 0, 0.9, 0.1)
    truth = votes.known[task]
    if (seen := truth >= 0).any():
        wrong = seen & (truth != votes.label)
        excess = np.bincount(worker, wrong - seen * wrong.sum() / seen.sum())
        yield np.clip(special.expit(2 * excess), 0.1, 0.9)
