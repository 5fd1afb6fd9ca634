"""What all aggregators of votes between pairs have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from ....core.arrays import Floats, Ints
from ....core.errors import InputError, SettingError
from ....core.job import Job
from ....core.pair import PAIRS
from ....formats.frames import Labels
from ..aggregator import Aggregator, Estimates
from .battles import Battles, ranks_of
from .caveats import about_voters, connections, discounted

MOST_CONTESTANTS = 100_000


@dataclass(frozen=True)
class Ranking:
    """What a ranking method concludes."""

    scores: Floats
    """For each contestant. Higher is better."""
    weights: Floats
    """How much each vote counted, from 0 to 1."""
    reliability: Floats | None = None
    """For each voter, from 0 to 1. Left out, it is the agreement with the scores."""

    def trust(self, battles: Battles) -> Floats:
        """Each voter's `reliability`, or else its agreement with the scores."""
        return battles.agreement(self.scores) if self.reliability is None else self.reliability


class RankingMethod(Aggregator):
    """An aggregator of votes, which defines `rank`. Ranks and their intervals are taken care of."""

    types = ("pair",)
    requires = (PAIRS,)

    resamples: int = Field(200, ge=20, le=100_000)
    """How many resamples of the voters give the ranks' 95% intervals."""
    seed: int = Field(0, ge=0)
    """Seeds the resamples."""

    @abstractmethod
    def rank(self, battles: Battles) -> Ranking:
        """A score for each contestant."""

    def rescore(
        self, battles: Battles, found: Ranking, draws: Iterable[Floats]
    ) -> Iterator[Floats]:
        """The scores again for each draw, which says how many times each voter counts."""
        for draw in draws:
            rows = np.repeat(np.arange(len(battles)), draw[battles.voter].astype(np.int64))
            columns = ("left", "right", "points", "voter")
            drawn: dict[str, Any] = {name: getattr(battles, name)[rows] for name in columns}
            yield self.rank(replace(battles, **drawn)).scores

    def remarks(self, found: Ranking, voters: pd.Index) -> list[str]:
        """What the user should know of what the method did."""
        return []

    def check_in_run(self) -> None:
        for key in ("resamples", "seed"):
            if getattr(self, key) != RankingMethod.model_fields[key].default:
                raise SettingError((key,), "this is for rank intervals, and a run records none")

    def estimate(self, job: Job) -> Estimates:
        battles = Battles.from_job(job)
        return _estimates(job, battles, self.rank(battles))

    def estimate_in_full(self, job: Job) -> Estimates:
        battles = Battles.from_job(job)
        if battles.n_contestants > MOST_CONTESTANTS:
            raise InputError(
                f"{job.source}: {battles.n_contestants:,} contestants are past the limit of "
                f"{MOST_CONTESTANTS:,} for a leaderboard"
            )
        ranking = self.rank(battles)
        found, (low, high) = _estimates(job, battles, ranking), self._intervals(battles, ranking)
        ends = {
            "rank_low": np.minimum(low, found.labels),
            "rank_high": np.maximum(high, found.labels),
        }
        notes = [*about_voters(battles.n_voters), *self.remarks(ranking, job.workers)]
        if ranking.reliability is None:
            notes += discounted(battles, ranking.weights, job.workers)
        return replace(
            found, about_items={**found.about_items, **ends}, notes=[*found.notes, *notes]
        )

    def fit_predict(
        self, answers: pd.DataFrame, gold: "Labels | None" = None
    ) -> "pd.Series[float]":
        """Fit, and return the score of each contestant."""
        if gold is not None:
            raise InputError("gold has no effect on a leaderboard")
        return self.fit(answers).scores_

    @property
    def leaderboard_(self) -> pd.DataFrame:
        """`item`, `score`, `rank`, `rank_low` and `rank_high`, the best first."""
        return self.tables()[0]

    @property
    def scores_(self) -> "pd.Series[float]":
        """The score of each contestant."""
        return self.leaderboard_.set_index("item")["score"]

    def _intervals(self, battles: Battles, found: Ranking) -> tuple[Ints, Ints]:
        if battles.n_voters == 1:
            battles = replace(battles, voter=np.arange(len(battles)), n_voters=len(battles))
        voter, contestant, _ = battles.encounters
        count, rng = battles.n_voters, np.random.default_rng(self.seed)
        absent = []

        def draws() -> Iterator[Floats]:
            for _ in range(self.resamples):
                draw = np.bincount(rng.integers(count, size=count), minlength=count)
                absent.append(np.bincount(contestant, draw[voter], battles.n_contestants) == 0)
                yield draw.astype(np.float64)

        scores = list(self.rescore(battles, found, draws()))
        # A contestant could be anywhere in a draw that has none of its voters.
        best = np.where(absent, 1, [ranks_of(one) for one in scores])
        worst = battles.n_contestants + 1 - np.where(absent, 1, [ranks_of(-one) for one in scores])
        return (
            np.quantile(best, 0.025, axis=0, method="lower"),
            np.quantile(worst, 0.975, axis=0, method="higher"),
        )


def _estimates(job: Job, battles: Battles, found: Ranking) -> Estimates:
    assert job.sides is not None
    return Estimates(
        ranks_of(found.scores),
        np.full(battles.n_contestants, np.nan),
        found.trust(battles),
        notes=connections(battles, job.sides.contestants),
        about_items={"score": found.scores},
    )
