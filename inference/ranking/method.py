"""The one interface of all ranking methods."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import Field

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...formats.votes import code_votes
from ..estimator import Estimator
from .battles import Battles, ranks_of
from .caveats import caveats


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
        return battles.agreement(self.scores) if self.reliability is None else self.reliability


class _Fitted(NamedTuple):
    leaderboard: pd.DataFrame
    reliabilities: "pd.Series[float]"
    notes: list[str]


class RankingMethod(Estimator):
    """A method implements `rank`. It is then an estimator on frames, and a component."""

    family = "ranking method"

    resamples: int = Field(200, ge=20, le=100_000)
    """How often `aggregate` and `fit` draw the voters again, for the ranks' 95% intervals."""
    seed: int = Field(0, ge=0)
    """Of those draws."""

    _fitted: _Fitted | None = None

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

    def fit(self, votes: pd.DataFrame) -> Self:
        """Fit a frame of `left`, `right`, `winner` and `worker`. The winner is `left`, `right`,
        `tie` or a contestant. Without `worker`, each vote is a different voter's."""
        if missing := [name for name in ("left", "right", "winner") if name not in votes.columns]:
            raise InputError(
                f"the votes have no column '{missing[0]}'. They need left, right, winner and "
                f"worker, and have {', '.join(map(str, votes.columns))}."
            )
        if votes.empty:
            raise InputError("there are no votes to rank by")
        if "worker" not in votes:
            votes = votes.assign(worker=np.arange(len(votes)))
        coded = code_votes(votes, lambda row: f"row {votes.index[row]}")
        battles = Battles.coded(coded)
        found = self.rank(battles)
        ranks = ranks_of(found.scores)
        low, high = self._intervals(battles, found)
        board = pd.DataFrame(
            {
                "item": coded.contestants,
                "score": found.scores,
                "rank": ranks,
                "rank_low": np.minimum(low, ranks),
                "rank_high": np.maximum(high, ranks),
            }
        )
        self._fitted = _Fitted(
            board.sort_values("rank", kind="stable", ignore_index=True),
            pd.Series(found.trust(battles), coded.voters.rename("worker"), name="reliability"),
            [*caveats(battles, coded.contestants), *self.remarks(found, coded.voters)],
        )
        return self

    def fit_predict(self, votes: pd.DataFrame) -> "pd.Series[float]":
        return self.fit(votes).scores_

    @property
    def leaderboard_(self) -> pd.DataFrame:
        """`item`, `score`, `rank`, `rank_low` and `rank_high`, the best first."""
        return self._fit().leaderboard

    @property
    def scores_(self) -> "pd.Series[float]":
        """The score of each contestant."""
        return self.leaderboard_.set_index("item")["score"]

    @property
    def reliabilities_(self) -> "pd.Series[float]":
        """How far each voter is to be trusted, from 0 to 1."""
        return self._fit().reliabilities

    @property
    def notes_(self) -> list[str]:
        """Where the leaderboard rests on too little."""
        return self._fit().notes

    def _fit(self) -> _Fitted:
        if self._fitted is None:
            raise InputError(f"call {type(self).__name__}.fit() first")
        return self._fitted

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
