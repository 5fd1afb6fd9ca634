"""A world whose agents are paid workers."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, cast

import numpy as np

from ...agents import Population
from ...agents.worker.agent import Worker, WorkerPopulation
from ...core import limits, needs
from ...core.arrays import Ints
from ...core.errors import InputError
from ...core.model import Model
from ...core.units import DAY
from ...inference.components import Answers
from ...inference.components.operator_view import Purchase
from ..base.environment import Environment, Interval
from ..base.world import World
from .board import Board, Hit, Offer
from .ledger import Payroll, ledger_row
from .rules import MarketRules, Qualifications


class MarketWorld(World):
    """Posts HITs as `offer` says. HIT n holds the slots from n * size on."""

    settings: MarketRules
    fixed_items = True
    _has_choosers = False

    def __init__(self, model: Model, settings: MarketRules) -> None:
        super().__init__(model, settings)
        self.assignment_duration = settings.assignment_duration
        self.ledger = Payroll(model, settings.approval_delay)
        self.board = Board(self.offer(), settings.reward)
        self._forfeited: dict[int, float] = {}  # The rewards of the work last rejected.
        model.recorder["events"].declare({"earned": "float"})
        self._announced = 0
        self._choose_take()

    @property
    def offers(self) -> set[str]:
        return super().offers | {needs.PAID_WORK}

    @abstractmethod
    def offer(self) -> Offer:
        """What the requester posts under the present settings."""

    def announce(self, hits: list[Hit]) -> None:
        """These HITs have been posted since the last call."""

    def populate(self, populations: Mapping[str, Population]) -> None:
        self._numbers = {name: float(number) for number, name in enumerate(populations)}
        super().populate(populations)

    def new_account(self) -> Worker:
        return Worker(self.model, self)

    def configure(self, settings: Environment) -> None:
        super().configure(settings)
        self.board.change_offer(self.offer(), self.settings.reward, self.model.now)
        self._choose_take()

    def foresee_settings(self, settings: Environment) -> None:
        offer = self._offer_under(settings)
        # Expired HITs are cleared away about once a day.
        live = offer.hits_per_day * min(max(offer.lifetime, DAY), self.model.duration) / DAY
        if live > limits.LIVE_HITS:
            raise InputError(
                f"{live:,.0f} HITs alive at once are past the limit of {limits.LIVE_HITS:,}. "
                "Post fewer or larger ones, or shorten hit_lifetime."
            )

    def _offer_under(self, settings: Environment) -> Offer:
        then = copy(self)
        then.settings = cast(MarketRules, settings)
        return then.offer()

    def expected_answers(self, spells: Sequence[Interval]) -> float | None:
        """In each interval, the lesser of what is posted and what the workers would do."""
        answers = 0.0
        for interval in spells:
            offer, workers, wanted = self._offer_under(interval.environment), 0.0, 0.0
            for name, population in interval.populations.items():
                assert isinstance(population, WorkerPopulation)
                stay = min(
                    (interval.start + interval.end) / 2,
                    population.lifetime.mean() if population.lifetime else math.inf,
                )
                size = interval.sizes[name] + population.arrivals_per_day * stay / DAY
                activity = population.activity
                workers += size
                wanted += size * activity.sittings_per_day.mean() * activity.hits_per_sitting.mean()
            posted = offer.hits_per_day * min(offer.assignments, workers)
            answers += min(posted, wanted) * offer.size * (interval.end - interval.start) / DAY
        return answers

    def _choose_take(self) -> None:
        self._is_selective = self.settings.qualifications != Qualifications()
        is_plain = not (self._is_selective or self._has_choosers)
        self.take = self.board.take if is_plain else self._take_if_qualified

    def _take_if_qualified(self, worker: Worker, now: float) -> Hit | None:
        return self._pick_hit(worker, now) if self.qualifies(worker) else None

    def _pick_hit(self, worker: Worker, now: float) -> Hit | None:
        return self.board.take(worker, now)

    def qualifies(self, worker: Worker) -> bool:
        if not self._is_selective:
            return True
        needed = self.settings.qualifications
        if needed.approved:
            self.ledger.approve_due()
        submitted = worker.turns + worker.approved_before
        rate = 1 - worker.rejected / submitted if submitted >= max(needed.rate_after, 1) else 1.0
        approved = worker.approved + worker.approved_before
        return rate >= needed.approval_rate - 1e-12 and approved >= needed.approved

    def hand_in(self, worker: Worker, hit: Hit, now: float, seconds: float) -> None:
        hit.missing -= 1
        if self._has_choosers:
            self._rankings.count(now, range(hit.id * hit.size, (hit.id + 1) * hit.size))
        assignment = self.submit(
            worker, hit.id * hit.size, hit.size, seconds, now - worker.sat_down, hit.reward
        )
        self.ledger.add(
            ledger_row(
                now, assignment, hit.id, hit.price, hit.reward, self._numbers[worker._population]
            )
        )
        if worker.recent:
            worker.recent.hand_in(now)

    def terms(self) -> tuple[float, float]:
        """The reward now on offer for a HIT, and how many tasks' work that is."""
        return self.settings.reward, self.board.offer.size

    def give_back(self, hit: Hit) -> None:
        self.board.give_back(hit)

    def settle(self) -> None:
        self.board.post_before(self.model.now)
        if self._announced < self.board.posted:
            self.announce(self.board.since(self._announced))
            self._announced = self.board.posted
        self.board.drop(self.model.now - self.assignment_duration)
        self.ledger.approve_due()
        super().settle()

    def unfinished_hits(self) -> list[int]:
        """Those that can still get answers."""
        return [hit.id for hit in self.board.unfinished(self.model.now - self.assignment_duration)]

    def reject(self, work: Answers) -> Ints:
        assignments, hits, rewards, populations = self.ledger.reject(work.assignment)
        self._forfeited = dict(zip(assignments.tolist(), rewards.tolist(), strict=True))
        for number, group in enumerate(self.crowd.groups.values()):
            if group.attacker:
                group.attacker.forfeit(float(rewards[populations == number].sum()))
        if self.settings.repost_rejected:
            for hit in hits[hits >= 0].tolist():
                self.board.repost(hit)
        return assignments

    def rejection_columns(self, assignments: Ints) -> dict[str, Any]:
        return {"earned": [-self._forfeited.get(one, 0.0) for one in assignments.tolist()]}

    @property
    def sells_answers(self) -> bool:
        return self.window_unit == "item" and self.board.offer.lifetime > 0

    def buy(self, items: Ints, answers: int) -> Purchase:
        """The whole HIT is offered again, if it still lives and has all that was asked for."""
        numbers = items // self.board.offer.size
        hits = self.board.complete(np.unique(numbers).tolist(), self.model.now)
        line = self.settings.bulk_from
        if any(hit.asked < line <= hit.asked + answers for hit in hits):
            hits = [hit for hit in hits if not hit.asked < line <= hit.asked + answers]
            note = f"Some HITs got no more answers, as none can grow to {line} assignments."
            self.model.notes += [note] * (note not in self.model.notes)
        for hit in hits * answers:
            hit.asked += 1
            self.board.repost(hit.id)
        reposted = items[np.isin(numbers, [hit.id for hit in hits])]
        return Purchase(reposted, len(hits) * answers, answers * sum(hit.price for hit in hits))

    def measure_world(self) -> dict[str, float]:
        return super().measure_world() | {
            "open_hits": len(self.board.unfinished(self.model.now)),
            "rejected": self.ledger.rejected,
            "paid": self.ledger.paid,
            "spent": self.ledger.paid + self.ledger.owed,
        }

    def measure_crowd(self) -> dict[str, float]:
        groups, earnings = self.crowd.groups, self.ledger.earnings()
        priced_out = sum(
            not cast(Worker, worker).earns_enough()
            for group in groups.values()
            if group.may_have("reservation_wage")
            for worker in group.members.values()
        )
        values = {f"earnings_{name}": earnings.get(place, 0.0) for place, name in enumerate(groups)}
        return (
            super().measure_crowd() | {"quit": self.crowd.quit, "priced_out": priced_out} | values
        )
