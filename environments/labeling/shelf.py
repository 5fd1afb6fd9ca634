"""A stream's open HITs, as one population that chooses among them sees them."""

from itertools import islice

import numpy as np

from ...agents.choice import Ranked
from ...agents.group import LivePopulation
from ...agents.lottery import Lottery
from ...agents.worker.agent import Worker
from ..base.rankings import Rankings
from ..marketplace import Board, Hit

_FEW = 16
_TRIES = 30


class Shelf:
    """A HIT weighs as much as its tasks together.

    Up to 16 open HITs are weighed at each pick. A longer list is weighed when a ranking is
    published. It is drawn up anew when it has grown by a sixteenth, or a worker finds little on it.
    """

    def __init__(self, board: Board, rankings: Rankings, group: LivePopulation, now: float) -> None:
        self._board, self._rankings, self._group = board, rankings, group
        self._open = {hit.id: hit for hit in board.unfinished(now)}
        self._posted = board.posted
        self._listed: list[Hit] = []
        self._ids, self._is_left = np.empty(0, np.int64), np.empty(0, bool)
        self._lottery = Lottery(np.empty(0))
        self._listed_for: object = None
        self._added = 0
        board.on_reopening.append(self._add)

    def take(self, worker: Worker, now: float) -> Hit | None:
        board, choice = self._board, self._group.choice
        assert choice is not None
        board.post_through(now)
        if self._posted < board.posted:
            for new in board.since(self._posted):
                if new.expires > now:  # The board may or may not have dropped the others.
                    self._add(new)
            self._posted = board.posted
        ranking = self._rankings.of(choice)
        edition, hit = (choice, ranking.current(now)), None
        if len(self._open) > _FEW:
            if self._added * _FEW > len(self._listed):
                self._list(edition, now)
            elif edition != self._listed_for:
                self._weigh(edition)
            hit = self._draw(worker, now)
        if hit is None:
            hit = self._weigh_all(worker, edition, ranking.last, now)
        if hit is not None:
            board.hand_out(hit, worker)
            if not hit.free:
                del self._open[hit.id]
        return hit

    def _add(self, hit: Hit) -> None:
        self._added += hit.id not in self._open
        self._open[hit.id] = hit

    def _list(self, edition: object, now: float) -> None:
        self._listed, self._added = self._still_open(now), 0
        self._ids = np.array([hit.id for hit in self._listed], np.int64)
        self._is_left = np.ones(len(self._ids), bool)
        self._weigh(edition)

    def _weigh(self, edition: object) -> None:
        size, weights = self._board.offer.size, np.zeros(len(self._ids))
        tasks = np.arange(size)[:, np.newaxis] + self._ids[self._is_left] * size
        of_tasks = self._rankings.weights(self._group, tasks.ravel())
        weights[self._is_left] = of_tasks.reshape(tasks.shape).sum(axis=0)
        self._lottery, self._listed_for = Lottery(weights), edition

    def _still_open(self, now: float) -> list[Hit]:
        hits = [hit for hit in self._open.values() if hit.free and hit.expires > now]
        if len(hits) < len(self._open):
            self._open = {hit.id: hit for hit in hits}
        return hits

    def _draw(self, worker: Worker, now: float) -> Hit | None:
        lots = () if self._lottery.is_empty else islice(iter(worker.stream.uniform, None), _TRIES)
        for lot in lots:
            hit = self._listed[place := self._lottery.place(lot)]
            if hit.free and hit.expires > now and worker.unique_id not in hit.takers:
                self._is_left[place] = hit.free > 1
                return hit
        return None

    def _weigh_all(self, worker: Worker, edition: object, last: int, now: float) -> Hit | None:
        own = [hit for hit in self._still_open(now) if worker.unique_id not in hit.takers]
        if not own:
            return None
        if type(self._group.choice) is Ranked:  # In a market that keeps up, nothing has a rank yet.
            if len(own) == 1:
                return own[0]
            if min(hit.id for hit in own) * own[0].size > last:
                return own[int(worker.stream.uniform() * len(own))]
        self._list(edition, now)
        is_new = [worker.unique_id not in hit.takers for hit in self._listed]
        lottery = Lottery(self._lottery.weights * is_new)
        return None if lottery.is_empty else self._listed[lottery.place(worker.stream.uniform())]
