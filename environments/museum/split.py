"""Divides the questions into the initial, simulation and validation sets."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ...core.arrays import Ints
from ...core.errors import InputError
from ...core.settings import Settings
from ...core.streams import Stream, key_of
from ...core.units import Share, round_half_up
from ...formats.corpus import Corpus

SETS = ("initial", "simulation", "validation")
INITIAL, SIMULATION, VALIDATION = range(3)


class CorpusSplit(Settings):
    initial: Share = Field(0.6, gt=0)
    """The curated questions, on which the guide is first trained."""
    simulation: Share = Field(0.2, gt=0)
    """Questions that are new to the guide, and that visitors ask."""
    validation: Share = 0.2
    """Questions that only measure the guide."""
    seed: int | None = Field(None, ge=0)
    """Gives the same split in every run. Without it, the run's seed decides."""

    @model_validator(mode="after")
    def _whole(self) -> Self:
        total = self.initial + self.simulation + self.validation
        if abs(total - 1) > 1e-6:
            raise InputError(f"the three shares must add up to 100%, not {total * 100:g}%")
        return self

    def of(self, corpus: Corpus, stream: Stream, notes: list[str]) -> Ints:
        """Each question's set, stratified by source and answer. Every answer keeps a question."""
        rng = (stream if self.seed is None else Stream(key_of(self.seed))).generator("split")
        n_questions, n_answers = len(corpus.questions), len(corpus.answers)
        question, answer = np.divmod(corpus.pairs, n_answers)

        # Each answer's questions are spread evenly over 0 to 1, and the highest are held out.
        order = np.lexsort((rng.random(n_questions)[question], answer))
        question, answer = question[order], answer[order]
        rank = np.arange(len(answer)) - np.searchsorted(answer, answer)
        spread = (rank + rng.random(n_answers)[answer]) / np.bincount(answer)[answer]
        height, stratum = np.empty(n_questions), np.empty(n_questions, dtype=np.int64)
        height[question], stratum[question] = spread, rng.permutation(n_answers)[answer]
        spare = ~np.isin(np.arange(n_questions), question[rank == 0])

        held: list[int] = []
        for source in (corpus.head, ~corpus.head):
            candidates = np.flatnonzero(source & spare)
            count = round_half_up((1 - self.initial) * source.sum())
            chosen = candidates[np.argsort(-height[candidates])[:count]]
            held += chosen[np.lexsort((rng.random(len(chosen)), stratum[chosen]))].tolist()
        share = self.validation / (self.validation + self.simulation)
        dealt = np.diff(np.floor(np.arange(len(held) + 1) * share + 0.5)) > 0
        sets = np.full(n_questions, INITIAL)
        sets[held] = np.where(dealt, VALIDATION, SIMULATION)

        sizes = np.bincount(sets, minlength=3)
        if not sizes[SIMULATION] or (self.validation and not sizes[VALIDATION]):
            rarest = question[np.bincount(answer)[answer].argmin()]
            raise InputError(
                f"{corpus.places[rarest]}: too few questions to split. Each answer keeps one "
                f"question in the initial set, and {n_questions:,} questions for "
                f"{len(np.unique(answer)):,} answers leave {len(held)} for the other two sets. "
                "Add rows that ask for the same answers in other words."
            )
        if sizes[INITIAL] > self.initial * n_questions + 2:
            notes.append(
                "Many answers have few questions, so the split is "
                f"{sizes[0]:,} initial, {sizes[1]:,} simulation and {sizes[2]:,} validation."
            )
        return sets
