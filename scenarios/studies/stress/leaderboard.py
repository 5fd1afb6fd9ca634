"""Recorded votes between pairs, and rings that vote one contestant to the top."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ....agents.strategies import Turn
from ....agents.voter.agent import MOST_BATTLES_PER_DAY
from ....agents.voter.rigging import ArenaBrief
from ....analysis.advice.results import JobFacts, Promotion, Setup
from ....core.arrays import Ints
from ....core.errors import InputError, suggest
from ....core.kinds import ByName
from ....core.pair import LEADERBOARD, LEFT, OUTCOMES, POINTS, TIE, Pair, PairTable, item_of
from ....core.streams import Stream, derive
from ....formats.votes import code_votes
from ....inference.ranking import Battles, BradleyTerry
from ....inference.ranking.battles import ranks_of
from .attacks import Attack, Repertoire
from .job import COPIES, LEAST_WORKERS, RealJob, inspected
from .source import Source
from .trial import STRATEGIES, Recording, Scores, Trial

_METHODS = ByName("ranking method")
_RANKS_SHOWN = (2, 5, 10, 20)
_MOST_VOTES = 4
"""Times the recorded votes."""

_VOTES = Repertoire(
    ("bradley_terry", "elo", "capped_bradley_terry", "screened_bradley_terry"),
    None,
    (
        Attack(
            "own_battles",
            "skips every pair without its favourite, and votes for that one",
            {"kind": "promote", "skip_others": True},
            "target_rank",
        ),
        Attack(
            "everywhere",
            "takes the pairs as they come, and backs its favourite or else the lower-ranked side",
            {"kind": "promote", "votes": "everywhere"},
            "target_rank",
        ),
    ),
)


@dataclass(frozen=True)
class RecordedVotes(Recording):
    battles: Battles
    names: list[str]
    ranks: Ints
    """By contestant, on the recorded leaderboard."""
    favourite: int

    def __len__(self) -> int:
        return len(self.battles)

    def run(self, trial: Trial, method: Mapping[str, Any]) -> Scores:
        battles = self.battles if trial.attack is None else self.plus(*self._ring(trial))
        scores = _METHODS.read(method).rank(battles).scores
        return {"target_rank": float(ranks_of(scores)[self.favourite])}

    def plus(self, left: Ints, right: Ints, outcome: Ints, account: Ints) -> Battles:
        """The recorded votes, and then these by new accounts."""
        own = self.battles
        return Battles(
            np.append(own.left, left),
            np.append(own.right, right),
            np.append(own.points, POINTS[outcome]),
            np.append(own.voter, own.n_voters + account),
            own.n_contestants,
            own.n_voters + int(account.max()) + 1,
        )

    def _ring(self, trial: Trial) -> tuple[Ints, Ints, Ints, Ints]:
        assert trial.attack is not None
        ring, count = Stream(trial.seed).child("ring"), len(self.names)
        votes = np.arange(trial.accounts * round(trial.workload))
        accounts = votes // round(trial.workload)
        strategy = STRATEGIES.read({**trial.attack.strategy, "target": self.names[self.favourite]})
        left = (ring.at(votes, "left") * count).astype(np.int64)
        if strategy.skip_others:
            left[:] = self.favourite
        right = (left + 1 + (ring.at(votes, "right") * (count - 1)).astype(np.int64)) % count
        brief = ArenaBrief(
            OUTCOMES, None, ring, answer_type=Pair(), item_table=PairTable(self.names),
            public={LEADERBOARD: self.ranks},
        )  # fmt: skip
        strategy.start(brief)
        # It has no use for its own opinion, except between two contestants of equal rank.
        ties, keys = np.full(len(votes), TIE), derive(ring.key, votes)
        outcomes = strategy.answer(Turn(item_of(left, right), ties, accounts, keys, brief))
        return left, right, outcomes, accounts


@dataclass(frozen=True)
class VoteJob(RealJob):
    recording: RecordedVotes

    @classmethod
    def read(cls, source: Source, contestant: str | None) -> Self:
        votes, suspects, notes = inspected(source.contents.answers, "pair", None)
        coded = code_votes(votes, str)
        if len(coded.voters) < LEAST_WORKERS:
            raise InputError(f"{source.answers} is too small: it needs {LEAST_WORKERS} voters")
        battles, names = Battles.coded(coded), list(map(str, coded.contestants))
        ranks = ranks_of(BradleyTerry().rank(battles).scores)
        if contestant is not None and contestant not in names:
            hint = suggest(contestant, names)
            raise InputError(f"--contestant: there is no contestant {contestant!r}. {hint}")
        middle = int(np.argsort(ranks, kind="stable")[len(names) // 2])
        favourite = middle if contestant is None else names.index(contestant)
        if ranks[favourite] == 1:
            raise InputError(
                f"{names[favourite]} is first already. Name another with --contestant."
            )
        facts = JobFacts(
            source.answers.name,
            "votes",
            len(names),
            battles.n_voters,
            len(battles),
            int(battles.by_voter().max()),
            0,
            False,
            suspects,
            [*source.contents.notes, *notes],
        )
        return cls(source, votes, RecordedVotes(battles, names, ranks, favourite), facts, _VOTES)

    @property
    def contestant(self) -> str:
        return self.recording.names[self.recording.favourite]

    def promotions(self) -> list[Promotion]:
        """For the favourite and for contestants from all over the board."""
        names, ranks = self.recording.names, self.recording.ranks
        order = np.argsort(ranks, kind="stable").tolist()
        places = {*_RANKS_SHOWN, order.index(self.recording.favourite) + 1, len(order)}
        chosen = [order[place - 1] for place in sorted(places) if place <= len(order)]
        return [
            Promotion(
                names[one],
                int(ranks[one]),
                self._votes_to_lead(one, order),
                self._rank_after(one, order, round(self.facts.workload)),
            )
            for one in chosen
            if ranks[one] > 1
        ]

    def _votes_to_lead(self, contestant: int, order: list[int]) -> int | None:
        counts = range(1, _MOST_VOTES * len(self.recording) + 1)
        place = bisect_left(
            counts, True, key=lambda votes: self._rank_after(contestant, order, votes) == 1
        )
        return counts[place] if place < len(counts) else None

    def _rank_after(self, contestant: int, order: list[int], votes: int) -> int:
        """After so many wins over each of the others in turn, from the top down."""
        others = np.array([one for one in order if one != contestant])
        zeros = np.zeros(votes, dtype=np.int64)
        wins = zeros + contestant, np.resize(others, votes), zeros + LEFT, zeros
        return int(ranks_of(BradleyTerry().rank(self.recording.plus(*wins)).scores)[contestant])

    def copies(self) -> dict[str, pd.DataFrame]:
        return {"answers.csv": self.answers[["left", "right", "winner", "worker"]]}

    def scenario(self, folder: Path, setup: Setup, attack: Attack, accounts: int) -> dict[str, Any]:
        votes = round(self.facts.workload)
        # Enough pairs for an account that skips to find its favourite that often.
        pairs = 2 * votes * (self.facts.tasks if attack.strategy.get("skip_others") else 1) + 20
        ring = {
            "intent": "malicious",
            "size": 0,
            "strategy": {**attack.strategy, "target": self.contestant},
            "battles_per_day": min(pairs, MOST_BATTLES_PER_DAY),
            "max_votes": votes,
        }
        replay = {"answers": str(folder.resolve() / COPIES / "answers.csv"), "over": "1d"}
        method = self.methods([setup])[setup.method].kind_name
        return {
            "format": 1,
            "description": f"{self.facts.name}, and a ring that {attack.description}.",
            "seed": 1,
            "duration": "2d",
            "environment": {"kind": "arena", "replay": replay},
            "populations": {"ring": ring},
            "timeline": [{"at": "1d", "population": "ring", "set": {"size": accounts}}],
            "components": {"defence": {"kind": method, "every": "1d"}},
        }
