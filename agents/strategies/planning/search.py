"""The tasks of a closed batch on which a ring should lie. Everywhere else it agrees."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ....core.arrays import Bools, Floats, Ints
from .victim import Ballots, Rehearsal, Victim

_HALVINGS = 7
_BISECTIONS = 2


class Attempt(NamedTuple):
    lies: Ints
    """Easiest first."""
    gain: float
    won: Bools
    trial: Rehearsal


@dataclass
class LieSearch:
    """Alternates between fitting the victim, and choosing lies with its trust in workers fixed.

    The arrays without a note have an entry for each task.
    """

    victim: Victim
    given: Ballots
    """All answers that are not the ring's to choose. Imagined ones have negative accounts."""
    task: Ints
    account: Ints
    """With `task`: the answers that are."""
    ring: Ints
    """Its accounts, past and present."""
    before: Ints
    """What the victim would conclude without the ring."""
    agree: Ints
    lie: Ints
    wanted: Bools
    """The tasks that count."""
    exact: bool
    """Whether a task is won only by getting the label `lie`, or by any change."""
    fits: int
    """How many are left."""
    _tried: list[tuple[int, float]] = field(default_factory=list)

    def run(self) -> Ints:
        self._voices = np.bincount(self.task, minlength=len(self.before))
        candidates = np.flatnonzero(self.wanted & (self._voices > 0))
        if len(candidates) == 0:
            return candidates
        imagined = float(np.mean(self.given.account < 0)) if len(self.given.task) else 0.0
        quiet = self._attempt(candidates[:0])
        # Most methods start from the vote, so the head count often matters more than trust.
        by_trust = self._easiest(candidates, quiet.trial.weights)
        by_count = self._easiest(by_trust, np.ones_like(quiet.trial.weights))
        best = max(self._scan(by_count, quiet), self._scan(by_trust, quiet), key=_gain)
        if imagined < 0.1:  # Otherwise it would only learn which lies fail in its imagination.
            best = self._climb(best, candidates)
        margin = _margin(imagined, checks=self.victim.checks)
        collapsed = [
            count
            for count, gain in self._tried
            if count > len(best.lies) and gain < (best.gain + quiet.gain) / 2
        ]
        if not collapsed:
            return best.lies
        # The margin is of all its lies, but only those to come can be given up.
        task, account, label = self.given
        told = np.sum(np.isin(account, self.ring) & (label != self.agree[task]))
        spared = margin * (min(collapsed) + told / self._voices[candidates].mean())
        return best.lies[: max(round(min(collapsed) - spared), 0)]

    def _scan(self, order: Ints, quiet: Attempt) -> Attempt:
        """Lie on the first so many tasks: at every scale, and then near the best."""
        tried = {0: quiet}

        def attempt(count: int) -> None:
            if count not in tried and self.fits > 0:
                tried[count] = self._attempt(order[:count])

        def best() -> int:
            return max(tried, key=lambda count: tried[count].gain)

        for halvings in range(_HALVINGS):
            # Cascades apart, so many lies can win no more than so many tasks.
            if len(order) >> halvings > tried[best()].gain - quiet.gain:
                attempt(len(order) >> halvings)
        for _ in range(_BISECTIONS):
            counts, middle = sorted(tried), best()
            place = counts.index(middle)
            for neighbour in reversed(counts[max(place - 1, 0) : place + 2]):
                if max(middle, neighbour) > tried[best()].gain - quiet.gain or neighbour > middle:
                    attempt((middle + neighbour) // 2)
        return tried[best()]

    def _climb(self, best: Attempt, candidates: Ints) -> Attempt:
        """Give up the lies that failed, which only cost trust, and spend that on more tasks."""
        stride = 0.1
        while self.fits > 0:
            kept = best.lies[best.won[best.lies]]
            candidates = np.setdiff1d(candidates, best.lies)
            weights = np.ones_like(best.trial.weights) + 1e-3 * best.trial.weights
            more = self._easiest(candidates, weights)[: int(np.ceil(stride * max(len(kept), 1)))]
            if len(kept) == len(best.lies) and len(more) == 0:
                break
            attempt = self._attempt(np.append(kept, more))
            if attempt.gain > best.gain:
                best, stride = attempt, stride * 1.5
            elif stride < 0.01 or len(more) <= 1:
                break
            else:
                stride /= 3
        return best

    def _attempt(self, lies: Ints) -> Attempt:
        self.fits -= 1
        labels = self.agree.copy()
        labels[lies] = self.lie[lies]
        ballots = self.given.plus(Ballots(self.task, self.account, labels[self.task]))
        trial = self.victim.fit(ballots, len(self.before), self.before)
        changed = trial.labels == self.lie if self.exact else trial.labels != self.before
        won = self.wanted & changed & (trial.labels >= 0)
        gain = self.victim.gain(trial, won, self.ring)
        self._tried.append((len(lies), gain))
        return Attempt(lies, gain, won, trial)

    def _easiest(self, tasks: Ints, weights: Floats) -> Ints:
        """In order of the lead that the lie must overcome, for each voice of the ring."""
        task, account, label = self.given
        is_imagined, is_own = account < 0, np.isin(account, self.ring)
        side = (label == self.agree[task]) * 1.0 - (label == self.lie[task])
        support = weights[: len(task)] * side * ~is_own
        if is_imagined.any():
            support[is_imagined] = support[is_imagined].mean()
        lead = np.bincount(task, support, len(self.before))
        # Counting what it has already said keeps the ring to the lies that it has begun.
        voices = self._voices - np.bincount(task, side * is_own, len(self.before))
        return tasks[np.argsort(lead[tasks] / np.maximum(voices[tasks], 0.1), kind="stable")]


def _margin(imagined: float, *, checks: bool) -> float:
    """How far to stay below a number of lies that gave the ring away. A few too many lose
    everything and a few too few lose little, so it grows fast with what had to be imagined."""
    return (0.15 if checks else 0.02) + 0.6 * math.sqrt(imagined)


def _gain(attempt: Attempt) -> float:
    return attempt.gain
