"""The component that retrains a question-answering guide on its visitors' votes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from ...core.arrays import UNKNOWN, Floats, Ints, compact, positions
from ...core.errors import SettingError
from ...core.kinds import ByName, Kind
from ...core.streams import Stream
from ...core.units import Period
from ..defences import Defence, Feedback, InferredVotes
from ..defences.defence import Audited
from ..retrieval import Guide, Retriever, Rule
from .component import Component, Findings, Observed, no_ids


@dataclass(frozen=True)
class Library:
    """What the owner of a guide holds. An item is a pair: `question * len(answers) + answer`."""

    questions: Sequence[str]
    """By id, the texts that visitors can type. The others are blank."""
    answers: Sequence[str]
    curated: Ints
    """The pairs that are known to be right, in rising order."""


class _Ledger:
    """Running sums for the curated pairs and each pair that has had a vote."""

    def __init__(self, curated: Ints) -> None:
        self.pairs = curated
        self.support, self.tally = np.zeros(len(curated)), np.zeros(len(curated))
        self.curated = np.ones(len(curated), dtype=bool)
        self.counted_until = self.joined_by = 0.0
        """The votes so far were cast before the one time, by accounts that joined by the other."""

    def read(self, pairs: Ints) -> tuple[Floats, Floats]:
        rows = positions(self.pairs, pairs)
        return self.support[rows] * (rows >= 0), self.tally[rows] * (rows >= 0)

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


class Retrain(Component, kind="retrain"):
    """A museum's guide, retrained on the likes and dislikes that its defence lets through."""

    changeable: ClassVar[tuple[str, ...]] = (*Component.changeable, "retriever", "rule", "defence")
    runs_at_start = True

    window: Period | None = None
    """How far back the defence looks to judge visitors: at least `every` plus `probation`."""
    retriever: Annotated[Retriever, ByName("retriever")] = Field("tfidf", validate_default=True)
    """The model that picks an answer for a question."""
    rule: Annotated[Rule, ByName("rule")] = Field("net_votes", validate_default=True)
    """What the votes on a pair do to the training data."""
    defence: Annotated[Defence, ByName("defence", adapter=InferredVotes)] = Field(
        "none", validate_default=True
    )
    """What stands between the votes and the rule: a defence, or any truth-inference method."""

    _library: Library
    _ledger: _Ledger
    _trained: tuple[Ints, Guide] | None = None

    @model_validator(mode="after")
    def _sees_every_vote(self) -> Self:
        for key in ("audits", "audit_share"):
            if getattr(self, key) is not None:
                problem = "the defence has the checks, as in defence: {kind: anchored, audits: 10}"
                raise SettingError((key,), problem)
        vars(self)["window"] = max(self.window or 0, self.every + (self.probation or 0))
        return self

    @property
    def audit_budget(self) -> int:
        return self.defence.audits if isinstance(self.defence, Audited) else 0

    def with_state_of(self, earlier: Kind) -> Self:
        super().with_state_of(earlier)
        if isinstance(earlier, Retrain):
            self.defence.with_state_of(earlier.defence)
            self._trained = None
        return self

    def start(self, briefing: Any) -> None:
        if not isinstance(briefing, Library):
            raise SettingError(("components",), "only the museum has a guide to retrain")
        self._library, self._ledger = briefing, _Ledger(briefing.curated)

    def choose_audits(self, seen: Observed, budget: int) -> Ints:
        if len(seen.answers) == 0:
            return no_ids()
        feedback, _ = self._feedback(seen)
        return feedback.pair_ids[self.defence.choose_audits(feedback, budget)]

    def fit(self, seen: Observed) -> Findings:
        accounts, trust = no_ids(), None
        if len(seen.answers):
            feedback, accounts = self._feedback(seen)
            support, trust = self.defence.review(feedback)
            self._ledger.write(feedback.pair_ids, support, feedback.tally + feedback.net())
        self._ledger.counted_until = seen.now
        self._ledger.joined_by = max(seen.now - (self.probation or 0), self._ledger.joined_by)
        guide = self.train(seen.stream)
        if trust is None:
            return Findings(detail=guide)
        return Findings(accounts=accounts, trust=trust, detail=guide)

    def train(self, stream: Stream) -> Guide:
        """The guide that the votes so far lead to."""
        ledger, library = self._ledger, self._library
        support = ledger.support
        if self.defence.keeps_curated:
            support = np.where(ledger.curated, 1.0, support)
        lessons = self.rule.lessons(support, ledger.curated)
        learnt, hidden = ledger.pairs[lessons.learnt], ledger.pairs[lessons.hidden]
        if self._trained is not None:
            before, guide = self._trained
            if np.array_equal(before, learnt) and np.array_equal(guide.hidden, hidden):
                return guide

        n_answers = len(library.answers)
        questions, answers = np.divmod(learnt, n_answers)
        texts = [library.questions[question] for question in questions.tolist()]
        if self.rule.indexes_answers:
            texts += library.answers
            answers = np.append(answers, np.arange(n_answers))
        order = stream.generator("ties").permutation(n_answers)
        ranker = self.retriever.fit(texts, np.argsort(order)[answers], n_answers)
        guide = Guide(ranker, order, hidden)
        self._trained = learnt, guide
        return guide

    def _feedback(self, seen: Observed) -> tuple[Feedback, Ints]:
        pairs, pair = compact(seen.answers.item)
        accounts, visitor = compact(seen.answers.account)
        checked = seen.audits.label_of(pairs)
        if isinstance(self.defence, Audited):
            slips = seen.stream.at(pairs, "curator") < self.defence.fallibility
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
        )
        return feedback, accounts
