"""The guides of a run: what each replies, and how often that is right."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from ...core.arrays import UNKNOWN, Bools, Ints
from ...core.model import Model
from ...core.recorder import Coded
from ...inference.retrieval import Guide
from ...inference.retrieval.retrain import Retrain
from .judges import GuideJudge
from .questions import Questions
from .split import INITIAL, SIMULATION, VALIDATION


class _Installed(NamedTuple):
    guide: Guide
    replies: Ints
    """Its answer to each question."""


class Guides:
    def __init__(self, model: Model, questions: Questions, judge: GuideJudge) -> None:
        self.model, self.questions, self.judge = model, questions, judge
        self.installed: dict[str, _Installed] = {}
        """By the name of the component that trains each, in file order."""
        self._untaught: Ints | None = None

    def install(self, name: str, guide: Guide) -> None:
        earlier, corpus = self.installed.get(name), self.questions.corpus
        if earlier is not None and earlier.guide is guide:
            return
        replies, scores = guide.reply(self.questions.texts)
        self.installed[name] = _Installed(guide, replies)
        differs = replies != (UNKNOWN if earlier is None else earlier.replies)
        changed = np.flatnonzero(differs[: len(corpus.questions)])
        self.model.recorder["estimates"].extend(
            len(changed),
            time=self.model.now,
            component=name,
            item=changed,
            label=Coded(replies[changed], corpus.answer_names),
            confidence=np.clip(scores[changed], 0, 1),
        )

    def live(self, name: str | None) -> Ints:
        """The replies that visitors get. With none installed, those of one that never learns."""
        if self.installed:
            return self.installed[name or next(iter(self.installed))].replies
        if self._untaught is None:
            component = Retrain()
            component.take(self.questions.library())
            self._untaught = self.replies(component.train(self.model.stream.child("components")))
        return self._untaught

    def replies(self, guide: Guide) -> Ints:
        known = [one.replies for one in self.installed.values() if one.guide is guide]
        return known[0] if known else guide.reply(self.questions.texts)[0]

    def precision(self, replies: Ints, targets: Mapping[str, Bools]) -> dict[str, float]:
        """The share of right replies over the held-out questions, and over parts of them."""
        corpus, sets = self.questions.corpus, self.questions.sets
        ids = np.arange(len(sets))
        right = self.judge.right(ids * len(corpus.answers) + replies[ids])
        sources = {"": np.ones_like(corpus.head)}
        if corpus.head.any() and not corpus.head.all():
            sources |= {"_head": corpus.head, "_tail": ~corpus.head}
        held_out = {
            "": sets != INITIAL,
            "_simulation": sets == SIMULATION,
            "_validation": sets == VALIDATION,
        }
        parts = {
            f"precision{source}{name}": sources[source] & held_out[name]
            for source, name in product(sources, held_out)
        }
        if targets:
            parts["precision_targeted"] = np.any(list(targets.values()), axis=0) & held_out[""]
        return {name: float(right[rows].mean()) for name, rows in parts.items() if rows.any()}
