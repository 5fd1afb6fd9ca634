"""An arena in which a real crowd gives its recorded votes again."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ...agents import Account, Population
from ...agents.answering import Response, Shown
from ...agents.group import LivePopulation
from ...agents.voter import Voter, VoterPopulation
from ...core.arrays import Floats, Ints
from ...core.errors import keys_under
from ...core.model import Model
from ...core.pair import TIE, item_of
from ...formats.options import ReadOptions
from ...formats.reading import read
from ...inference.aggregators.pairs.caveats import connections
from ...inference.ranking import Battles, BradleyTerry
from ..base.environment import Interval
from ..base.inputs import read_once
from .contestants import Contestants, tie_chances
from .settings import RECORDED, ArenaSettings, VoteReplay
from .world import ArenaWorld


class ReplayedArena(ArenaWorld):
    """The true scores are those of `bradley_terry` on all recorded votes."""

    def __init__(self, model: Model, settings: ArenaSettings, replay: VoteReplay) -> None:
        with keys_under("replay"):
            path = replay.file()
            options = ReadOptions(type="pair", worker=replay.worker, encoding=replay.encoding)
            job = read_once(lambda: read(path, options, times=False), [path], repr(options))
            votes, battles = job.sides, Battles.from_job(job)
            assert votes is not None
            scores = BradleyTerry().rank(battles).scores
            rows, joins = np.arange(len(battles)), np.zeros(len(scores))
            over = replay.over or model.duration
            if replay.order == "file":
                self.times: Floats = rows / len(rows) * over
                joins += over
                np.minimum.at(
                    joins, np.stack([votes.left, votes.right]), np.stack([self.times] * 2)
                )
            else:
                self.times = model.stream.child("replay").at(rows, "time") * over
            contestants = Contestants(votes.contestants.tolist(), scores, joins)
        model.notes += [*job.notes, *connections(battles, votes.contestants)]
        if late := int((self.times >= model.duration).sum()):
            model.notes.append(f"{late:,} recorded votes come after the run's end.")
        at_most = tie_chances(scores[votes.left] - scores[votes.right], 1).sum()
        ties = min(float((job.answer == TIE).sum() / at_most), 1)
        super().__init__(model, settings, contestants, float(scores.std()), ties)

        self._items, self._outcomes = item_of(votes.left, votes.right), job.answer
        order = np.lexsort((self.times, job.worker))
        scripts = np.split(order, np.cumsum(np.bincount(job.worker))[:-1])
        self.scripts: dict[str, Ints] = dict(zip(job.workers, scripts, strict=True))
        """Each recorded voter's rows, in order of time."""
        self._replaying = False

    def own_populations(self) -> dict[str, Population]:
        return {RECORDED: VoterPopulation.model_validate({"size": len(self.scripts)})}

    def new_account(self) -> Account:
        return RecordedVoter(self) if self._replaying else Voter(self)

    def start(self, sizes: Mapping[str, int]) -> None:
        self._replaying = True
        self.crowd.join(RECORDED, len(self.scripts), names=list(self.scripts))
        self._replaying = False
        super().start({name: size for name, size in sizes.items() if name != RECORDED})

    def expected_answers(self, spells: Sequence[Interval]) -> float | None:
        added = super().expected_answers(spells)
        return None if added is None else added + int((self.times < self.model.duration).sum())

    def items_at(self, slots: Ints) -> Ints:
        """A recorded vote is handed in as the complement of its row, which is negative."""
        return np.where(slots < 0, self._items[np.maximum(~slots, 0)], slots)

    def respond(
        self, group: LivePopulation, agents: Sequence[Account], who: Ints, shown: Shown, slots: Ints
    ) -> Response:
        answers, disguised = super().respond(group, agents, who, shown, slots)
        if group.name == RECORDED:
            answers = np.where(slots < 0, self._outcomes[np.maximum(~slots, 0)], answers)
        return Response(answers, disguised)


class RecordedVoter(Voter):
    """It keeps to its recorded battles, in whatever population it is."""

    __slots__ = ()
    arena: ReplayedArena

    def start(self) -> None:
        self.wake_at(float(self.arena.times[self._script[0]]))

    def traits_changed(self) -> None:
        pass

    def _carry_on(self) -> None:
        """The battles that it has missed are lost."""
        times = self.arena.times[self._script]
        self.battles = max(self.battles, int(np.searchsorted(times, self.model.now)))
        if self.battles < len(times):
            self.wake_at(float(times[self.battles]))

    def step(self) -> float | None:
        self.arena.submit(self, ~int(self._script[self.battles]), 1, math.nan)
        self.battles += 1
        if self.battles == len(self._script):
            return None
        return max(float(self.arena.times[self._script[self.battles]]) - self.model.now, 0)

    @property
    def _script(self) -> Ints:
        return self.arena.scripts[str(self.name)]
