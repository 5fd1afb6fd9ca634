"""Recorded votes between pairs, and rings that vote one contestant to the top."""

from bisect import bisect_left
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ...agents.voter.agent import MOST_BATTLES_PER_DAY
from ...analysis.advice.results import JobFacts, Promotion, Setup
from ...analysis.advice.words import attack_does
from ...core.errors import InputError, suggest
from ...core.job import Job
from ...core.pair import LEFT, item_of
from ...inference.components import Answers
from ...inference.ranking import BradleyTerry
from ...scenarios.replay import RecordedVotes
from ..origin import Origin
from .attacks import VOTES, Attack
from .job import COPIES, LEAST_WORKERS, RealJob, inspected

_RANKS_SHOWN = (2, 5, 10, 20)
_MOST_VOTES = 4
"""Times the recorded votes."""


@dataclass(frozen=True)
class VoteJob(RealJob):
    recording: RecordedVotes

    @classmethod
    def of(cls, whole: Job, origin: Origin, contestant: str | None) -> Self:
        job, suspects, notes = inspected(whole)
        assert job.sides is not None
        if len(job.workers) < LEAST_WORKERS:
            raise InputError(f"{job.source} is too small: it needs {LEAST_WORKERS} voters")
        names, ranks = list(map(str, job.sides.contestants)), BradleyTerry().estimate(job).labels
        if contestant is not None and contestant not in names:
            hint = suggest(contestant, names)
            raise InputError(f"--contestant: there is no contestant {contestant!r}. {hint}")
        middle = int(np.argsort(ranks, kind="stable")[len(names) // 2])
        favourite = middle if contestant is None else names.index(contestant)
        if ranks[favourite] == 1:
            raise InputError(
                f"{names[favourite]} is first already. Name another with --contestant."
            )
        busiest = int(np.bincount(job.worker).max())
        sizes = len(names), len(job.workers), len(job), busiest
        facts = JobFacts(origin.name, "votes", *sizes, 0, False, suspects, notes)
        votes = Answers.at_once(job.worker, item_of(job.sides.left, job.sides.right), job.answer)
        return cls(origin, job, RecordedVotes(votes, names, ranks, favourite), facts, VOTES)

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
        wins = item_of(zeros + contestant, np.resize(others, votes))
        added = Answers.at_once(zeros, wins, zeros + LEFT)
        return self.recording.rank_after({"kind": self.repertoire.usual.method}, added, contestant)

    def copies(self) -> dict[str, pd.DataFrame]:
        return {"answers.csv": self.job.frame()[["left", "right", "winner", "worker"]]}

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
        method = self.methods([setup])[setup.method].plain()["kind"]
        return {
            "format": 1,
            "description": f"{self.facts.name}, and a ring that {attack_does(attack.name)}.",
            "seed": 1,
            "duration": "2d",
            "environment": {"kind": "arena", "replay": replay},
            "populations": {"ring": ring},
            "timeline": [{"at": "1d", "population": "ring", "set": {"size": accounts}}],
            "components": {"defence": {"kind": method, "every": "1d"}},
        }
