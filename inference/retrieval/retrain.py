"""The component that retrains a question-answering guide: a defence, a rule, then a learner."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from ...core import needs
from ...core.arrays import Ints
from ...core.errors import SettingError
from ...core.kinds import ByName, Kind
from ...core.streams import Stream
from ...core.units import Period
from ..components import Component, Findings, Observed
from ..components.library import Library
from ..defences import Defence
from ..defences.inferred import SCHEDULE, ComponentVotes
from ..defences.reviewing import Ledger, Reviewing, VoteReview
from ..learners import Examples
from .guide import Guide
from .retriever import Retriever
from .rules import Rule


class Retrain(Reviewing, kind="retrain"):
    """A museum's guide, retrained on the likes and dislikes that its defence lets through."""

    changeable: ClassVar[tuple[str, ...]] = (*Component.changeable, "retriever", "rule", "defence")
    runs_at_start = True

    window: Period | None = None
    """How far back the defence looks to judge visitors: at least `every` plus `probation`."""
    retriever: Annotated[Retriever, ByName("retriever")] = Field("tfidf", validate_default=True)
    """The model that picks an answer for a question."""
    rule: Annotated[Rule, ByName("rule")] = Field("net_votes", validate_default=True)
    """What the votes on a pair do to the training data."""
    defence: Annotated[Defence, ByName("defence")] = Field("none", validate_default=True)
    """What stands between the votes and the rule: a defence, a method or another component."""

    _library: Library
    _trained: tuple[Ints, Guide] | None = None

    @model_validator(mode="before")
    @classmethod
    def _defence_as_a_component(cls, values: Any) -> Any:
        """A component's schedule, written under `defence`, is the guide's."""
        if not (isinstance(values, Mapping) and isinstance(values.get("defence"), Mapping)):
            return values
        defence = dict(values["defence"])
        moved = {key: defence.pop(key) for key in SCHEDULE if key in defence}
        if twice := sorted(moved.keys() & values.keys()):
            raise SettingError(("defence", twice[0]), "the guide has this key too. Give it once")
        return {**values, **moved, "defence": defence}

    @model_validator(mode="after")
    def _sees_every_vote(self) -> Self:
        for key in ("audits", "audit_share"):
            if getattr(self, key) is not None:
                problem = "the defence has the checks, as in defence: {kind: curator, audits: 10}"
                raise SettingError((key,), problem)
        if isinstance(getattr(self.defence, "method", None), Retrain):
            raise SettingError(("defence",), "one guide cannot defend another")
        vars(self)["window"] = max(self.window or 0, self.every + (self.probation or 0))
        return self

    @property
    def requires(self) -> tuple[str, ...]:  # type: ignore[override]
        inner = self.defence.component.requires if isinstance(self.defence, ComponentVotes) else ()
        return (needs.GUIDE, *inner)

    @property
    def reviewer(self) -> Defence:
        return self.defence

    def labeller(self) -> Component | None:
        defence, budget = self.defence, {"audits": self.audit_budget, "audit_share": self.audit_cap}
        step = (
            defence.component if isinstance(defence, ComponentVotes) else VoteReview(method=defence)
        )
        return step.replace(window=self.window, **budget).labeller()

    def with_state_of(self, earlier: Kind) -> Self:
        super().with_state_of(earlier)
        self._trained = None
        return self

    def start(self, seen: Observed) -> None:
        assert seen.library is not None
        self.take(seen.library)

    def take(self, library: Library) -> None:
        """Begin with the curated pairs of this library."""
        self._library, self._ledger = library, Ledger(library.curated)

    def fit(self, seen: Observed) -> Findings:
        found, guide = super().fit(seen), self.train(seen.stream)
        return Findings(accounts=found.accounts, trust=found.trust, predictor=guide)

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
        texts = list(map(library.questions.__getitem__, questions.tolist()))
        if self.rule.indexes_answers:
            texts += library.answers
            answers = np.append(answers, np.arange(n_answers))
        guide = self.retriever.learn(Examples(texts, answers, n_answers, stream))
        self._trained = learnt, replace(guide, hidden=hidden)
        return self._trained[1]
