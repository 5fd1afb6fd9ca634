"""Reads each vote in the light of how its visitor treats the pairs whose truth is known.

Visitors are a mixture of types. A type is four rates: how often it likes a right and a wrong
answer, on curated questions and on new ones. The rates and the types' shares are estimated at
each retraining, by EM with belief propagation between visitors and pairs. Curated pairs pin the
rates on curated questions. The curator's checks pin those on new questions, where a camouflaged
majority would otherwise be the mirror image of an honest one.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field
from scipy import special

from ...core.arrays import Floats, Ints
from ...core.units import Share
from .defence import Audited, Feedback, Review

# Where EM starts: how often a habit likes a wrong answer and a right one.
_FAITHFUL, _CONTRARY, _BLIND = (0.25, 0.75), (0.75, 0.25), (0.5, 0.5)
_SOUR, _SWEET = (0.05, 0.05), (0.95, 0.95)
_HABITS = (_CONTRARY, _BLIND, _SOUR, _SWEET)
_TYPES = np.array(
    [
        (_FAITHFUL, _FAITHFUL),
        *((habit, habit) for habit in _HABITS),
        *((_FAITHFUL, habit) for habit in _HABITS),
    ]
)
"""[type, curated or new question, wrong or right answer]"""

_PRIOR_VOTES = 20
"""How many votes the starting rates are worth."""
_REMEMBERED_VOTES = 500
_REMEMBERED_VISITORS = 20
"""What earlier nights are worth at most. Habits change slowly, but a crowd changes overnight."""
_ANCHOR_ROUNDS, _ROUNDS = 8, 12


class _Crowd(NamedTuple):
    """What has been learnt, as expected counts."""

    votes: Floats
    """[type, curated or new, wrong or right, dislike or like]"""
    visitors: Floats
    """Of each type."""
    pairs: Floats
    """Wrong and right pairs, among those on new questions that are shown for the first time."""

    def __add__(self, other: "_Crowd") -> "_Crowd":  # type: ignore[override]
        return _Crowd(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def faded(self) -> "_Crowd":
        limits = (_REMEMBERED_VOTES, _REMEMBERED_VISITORS, _REMEMBERED_VOTES)
        return _Crowd(
            *(
                counts * limit / np.maximum(counts.sum(axis=-1, keepdims=True), limit)
                for counts, limit in zip(self, limits, strict=True)
            )
        )

    @property
    def rates(self) -> Floats:
        return np.asarray(self.votes / self.votes.sum(axis=-1, keepdims=True))


_PRIOR = _Crowd(
    _PRIOR_VOTES * np.stack([1 - _TYPES, _TYPES], axis=-1),
    np.array([2.0] + [0.25] * (len(_TYPES) - 1)),
    np.full(2, 10.0),
)


class VisitorMixture(Audited, kind="visitor_mixture"):
    """Learns how each sort of visitor votes, from the curated pairs and a curator's checks."""

    keeps_curated = True

    audits: int = Field(10, ge=0)
    """How many pairs the curator checks at each retraining."""
    certainty: Share = Field(0.9, ge=0.5, lt=1)
    """How sure the votes alone must make it before a pair is learnt or hidden."""

    _evidence: dict[int, float] = {}
    """For each pair on a new question, the log-likelihood ratio of its votes so far."""
    _crowd: _Crowd | None = None

    def choose_audits(self, feedback: Feedback, budget: int) -> Ints:
        # A check on a much-voted pair tests many visitors at once, tonight and every later night.
        return feedback.most_voted(feedback.known < 0, budget)

    def review(self, feedback: Feedback) -> Review:
        new = np.flatnonzero(feedback.curated < 0)
        ids = feedback.pair_ids[new].tolist()
        evidence = np.zeros(len(feedback.pair_ids))
        earlier = np.array(list(map(self._evidence.get, ids)), dtype=np.float64)
        evidence[new], debuts = np.nan_to_num(earlier), new[np.isnan(earlier)]

        prior = _PRIOR if self._crowd is None else _PRIOR + self._crowd
        tonight, types, messages = _Night(feedback, evidence, debuts).fit(prior)
        self._crowd = (tonight if self._crowd is None else tonight + self._crowd).faded()
        evidence += messages
        self._evidence.update(zip(ids, evidence[new].tolist(), strict=True))

        sure = np.abs(evidence) > special.logit(self.certainty)
        known = feedback.known
        support = np.where(known >= 0, 2.0 * known - 1, np.sign(evidence) * sure)
        likes = (prior + tonight).rates[..., 1]
        honest = (likes[:, :, 1] - likes[:, :, 0] > 0.25).all(axis=1)
        return Review(support, types @ honest)


class _Night:
    """One window's votes: those on known pairs as counts, and the open ones one by one."""

    def __init__(self, feedback: Feedback, evidence: Floats, debuts: Ints) -> None:
        known, n_visitors = feedback.known[feedback.pair], feedback.n_visitors
        is_new = feedback.curated[feedback.pair] < 0
        cells = feedback.visitor * 8 + is_new * 4 + known * 2 + feedback.like
        counts = np.bincount(cells[known >= 0], minlength=8 * n_visitors)
        self.anchors: Floats = counts.reshape(-1, 8).astype(np.float64)
        """[visitor, cell of a type's table]"""
        rows = np.flatnonzero(known < 0)
        self.visitor, self.pair = feedback.visitor[rows], feedback.pair[rows]
        self.like, self.fresh = feedback.like[rows], feedback.fresh[rows]
        self.evidence = evidence
        # Wrong pairs get hidden and right ones stay, so only first showings give the base rate.
        verdicts = feedback.checked[debuts]
        self.open = debuts[verdicts < 0]
        self.checked = np.bincount(verdicts[verdicts >= 0], minlength=2)
        # Arrays are [type, vote], as NumPy is several times faster along the long axis.
        self.cells = (np.arange(len(_TYPES))[:, np.newaxis] * n_visitors + self.visitor).ravel()
        self.voted = np.eye(2)[self.like]

    def fit(self, prior: _Crowd) -> tuple[_Crowd, Floats, Floats]:
        """Tonight's counts, each visitor's type, and each pair's new evidence."""
        crowd, messages = prior, np.zeros(len(self.pair))
        for number in range(_ANCHOR_ROUNDS + _ROUNDS):
            tonight, types, sent = self._round(crowd, messages)
            crowd = prior + tonight
            # Votes vouch for each other only once the anchors have said which way is up.
            if number >= _ANCHOR_ROUNDS:
                messages = sent if number == _ANCHOR_ROUNDS else (messages + sent) / 2
        return tonight, types, self._per_pair(messages)

    def _per_pair(self, messages: Floats) -> Floats:
        return np.bincount(self.pair, messages, len(self.evidence)).astype(np.float64)

    def _round(self, crowd: _Crowd, messages: Floats) -> tuple[_Crowd, Floats, Floats]:
        rates = crowd.rates
        belief = np.log(crowd.pairs[1] / crowd.pairs[0]) + self.evidence + self._per_pair(messages)
        right = special.expit(belief[self.pair] - messages)
        if_wrong, if_right = rates[:, 1, 0] @ self.voted.T, rates[:, 1, 1] @ self.voted.T
        likelihood = if_wrong + right * (if_right - if_wrong)

        logs = np.log(rates).reshape(-1, 8) @ self.anchors.T + np.log(crowd.visitors)[:, np.newaxis]
        logs += np.bincount(self.cells, np.log(likelihood).ravel(), logs.size).reshape(logs.shape)
        types = np.exp(logs - logs.max(axis=0))
        types /= types.sum(axis=0)

        # A vote must not vouch for itself: its visitor's type is taken from the other votes.
        elsewhere = types.take(self.visitor, axis=1) / likelihood
        for_right, for_wrong = elsewhere * if_right, elsewhere * if_wrong
        sent = np.log(for_right.sum(axis=0) / for_wrong.sum(axis=0)) * self.fresh

        votes = (types @ self.anchors).reshape(-1, 2, 2, 2)
        votes[:, 1, 1] += (for_right * right) @ self.voted
        votes[:, 1, 0] += (for_wrong * (1 - right)) @ self.voted
        n_right = special.expit(belief[self.open]).sum()
        pairs = self.checked + np.array([len(self.open) - n_right, n_right])
        return _Crowd(votes, types.sum(axis=1), pairs), types.T, sent
