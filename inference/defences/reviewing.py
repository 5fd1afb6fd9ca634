"""Runs a defence as a component."""

from abc import abstractmethod
from typing import Annotated, Self

import numpy as np

from ...core import needs
from ...core.arrays import UNKNOWN, Floats, Ints, compact, positions
from ...core.kinds import Adapter, ByName, Kind
from ..components import Component, Findings, Observed
from ..components.component import no_ids
from .defence import Audited, Defence, Feedback


class Ledger:
    """Running sums for the curated pairs and each pair that has had a vote."""

    def __init__(self, curated: Ints) -> None:
        self.pairs = curated
        self.support, self.tally = np.zeros(len(curated)), np.zeros(len(curated))
        self.curated = np.ones(len(curated), dtype=bool)
        self.counted_until = self.joined_by = 0.0
        """The votes so far were cast before the one time, by accounts that joined by the other."""

    def read(self, pairs: Ints) -> tuple[Floats, Floats]:
        rows = positions(self.pairs, pairs)
        return np.append(self.support, 0)[rows], np.append(self.tally, 0)[rows]

    def write(self, pairs: Ints, support: Floats, tally: Floats) -> None:
        new = pairs[positions(self.pairs, pairs) < 0]
        places = np.searchsorted(self.pairs, new)
        self.pairs = np.insert(self.pairs, places, new)
        self.support, self.tally = (
            np.insert(self.support, places, 0),
            np.insert(self.tally, places, 0),
        )
        self.curated = np.insert(self.curated, places, False)
        rows = np.searchsorted(self.pairs, pairs)
        self.support[rows], self.tally[rows] = support, tally


class Reviewing(Component):
    """Puts each vote before a defence once, and keeps the sums."""

    _ledger: Ledger = Ledger(no_ids())

    @property
    @abstractmethod
    def reviewer(self) -> Defence: ...

    @property
    def audit_budget(self) -> int | None:
        if self.audits is not None or not isinstance(self.reviewer, Audited):
            return self.audits
        return self.reviewer.audits or None

    @property
    def audit_cap(self) -> float | None:
        return self.audit_share or getattr(self.reviewer, "audit_share", None)

    def with_state_of(self, earlier: Kind) -> Self:
        if isinstance(earlier, Reviewing):
            self.reviewer.with_state_of(earlier.reviewer)
        return super().with_state_of(earlier)

    def choose_audits(self, seen: Observed, budget: int) -> Ints:
        if len(seen.answers) == 0:
            return no_ids()
        feedback, _ = self._feedback(seen)
        return feedback.pair_ids[self.reviewer.choose_audits(feedback, budget)]

    def fit(self, seen: Observed) -> Findings:
        findings, ledger = Findings(), self._ledger
        if len(seen.answers):
            feedback, accounts = self._feedback(seen)
            support, trust = self.reviewer.review(feedback)
            pairs, votes = feedback.pair_ids, np.bincount(feedback.pair)
            ledger.write(pairs, support, feedback.tally + feedback.net())
            if self.reviewer.keeps_curated:
                support = np.where(feedback.curated == 1, votes, support)
            labels = np.where(support == 0, seen.stream.at(pairs, "tie") < 0.5, support > 0)
            confidence = (1 + np.minimum(np.abs(support) / votes, 1)) / 2
            rated = () if trust is None else (accounts, trust)
            findings = Findings(pairs, labels.astype(np.int64), confidence, *rated)
        ledger.counted_until = seen.now
        ledger.joined_by = max(seen.now - (self.probation or 0), ledger.joined_by)
        return findings

    def _feedback(self, seen: Observed) -> tuple[Feedback, Ints]:
        pairs, pair = compact(seen.answers.item)
        accounts, visitor = compact(seen.answers.account)
        checked = seen.audits.label_of(pairs)
        if isinstance(self.reviewer, Audited):
            slips = seen.stream.at(pairs, "curator") < self.reviewer.fallibility
            checked = np.where(checked < 0, UNKNOWN, checked ^ slips)
        ledger = self._ledger
        support, tally = ledger.read(pairs)
        feedback = Feedback(
            visitor=visitor,
            pair=pair,
            like=seen.answers.answer,
            fresh=(seen.answers.time >= ledger.counted_until) | (seen.joined > ledger.joined_by),
            pair_ids=pairs,
            curated=seen.gold.label_of(pairs),
            checked=checked,
            support=support,
            tally=tally,
            n_visitors=len(accounts),
            stream=seen.stream,
            seen=seen,
        )
        return feedback, accounts


class VoteReview(Reviewing, Adapter):
    """Any defence as a component. The second of two classes counts as a vote for the item."""

    wraps = "defence"
    requires = (needs.TWO_CLASSES, needs.RIGHT_ANSWERS)

    method: Annotated[Defence, ByName("defence")]

    @property
    def reviewer(self) -> Defence:
        return self.method
