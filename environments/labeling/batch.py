"""A closed batch: each account answers its own random tasks, whatever the others do."""

from abc import abstractmethod
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...agents import Account, Brief
from ...agents.account import trait
from ...agents.answering import Shown, preview
from ...agents.lottery import Picker
from ...agents.strategies.targeted import Aimed
from ...agents.worker.agent import Worker
from ...core import limits
from ...core.answer_types import AnswerType
from ...core.arrays import UNKNOWN, Bools, Floats, Ints, Values, known
from ...core.distributions import Trait
from ...core.errors import InputError, SettingError
from ...core.model import Model
from ...core.units import DAY, round_half_up
from ..base.environment import Interval
from ..marketplace import Offer
from ..marketplace.ledger import ledger_row
from .settings import LabelerPopulation, LabelingSettings
from .world import LabelingWorld


class TurnSchedule(NamedTuple):
    """An account's turns."""

    times: Floats
    slots: Ints
    """Where each turn starts among the batch's planned answers, and where the last one ends."""
    seconds: Floats | None = None
    """Recorded work times."""


class BatchWorker(Worker):
    market: "Batch"
    workload: float | None = trait("workload")
    picker: Picker | None = None
    """Set if it picks its tasks as it goes. Its plan then has gaps in place of them."""

    def start(self) -> None:
        self.plan = self.market.plan_for(self)
        self._due = 0
        self.traits_changed()
        self._wake()

    def traits_changed(self) -> None:
        """Its times stay as planned, and so do its tasks unless it now chooses them."""
        if self.picker is None:
            self.market.let_choose(self)

    def step(self) -> None:
        first, end = self.plan.slots[self._due : self._due + 2].tolist()
        if self.picker is not None:
            end = self.market.choose(self, first, end)
        if self.plan.seconds is None:
            seconds = self.work_seconds(end - first)
        else:
            seconds = float(self.plan.seconds[self._due])
        if end > first:
            self.market.hand_in_planned(self, first, end - first, seconds)
        self._due += 1
        self._wake()

    def _carry_on(self) -> None:
        """The turns that it has missed are lost."""
        self._due = max(self._due, int(np.searchsorted(self.plan.times, self.model.now)))
        self._wake()

    def slots_left(self) -> Ints:
        return np.arange(self.plan.slots[self._due], self.plan.slots[-1])

    def _wake(self) -> None:
        if self._due < len(self.plan.times):
            self.wake_at(float(self.plan.times[self._due]))
        elif self.picker is not None:
            self.picker.taken.clear()


class Batch(LabelingWorld):
    mean_workload: float

    def __init__(
        self,
        model: Model,
        settings: LabelingSettings,
        answer_type: AnswerType,
        truth: Values,
        over: float,
    ) -> None:
        super().__init__(model, settings, answer_type)
        self.over = over
        self._truth = truth
        self._planned = array("q")  # The item in each slot, or -1 until it is chosen.
        self._count_attention()
        with_truth = np.flatnonzero(known(truth))
        count = max(round_half_up(settings.gold * len(truth)), settings.gold_at_least)
        if count > len(with_truth):
            key = "gold_at_least" if settings.gold_at_least > len(with_truth) else "gold"
            problem = f"asks for {count:,} gold tasks, but the truth is known for "
            raise SettingError((key,), f"{problem}{len(with_truth):,}")
        gold = with_truth[np.argsort(model.stream.child("tasks").at(with_truth, "gold"))[:count]]
        self._gold = np.full(len(truth), self.unknown)
        self._gold[gold] = truth[gold]

    def note_unused_redundancy(self, reason: str) -> None:
        if self.settings.redundancy != LabelingSettings.model_fields["redundancy"].default:
            self.model.notes.append(f"redundancy does not set the answers a task here: {reason}.")

    def offer(self) -> Offer:
        """Nothing is posted, so only the price matters."""
        return Offer(0, 1, 1, 0, self.settings.price(round_half_up(self.redundancy)))

    def expected_answers(self, spells: Sequence[Interval]) -> float:
        """Each account that joins answers its workload, or what the run has time for."""
        default = self.usual_workload(spells[0].sizes)
        answers, sizes = 0.0, dict.fromkeys(spells[0].sizes, 0)
        for interval in spells:
            done = min((self.model.duration - interval.start) / self.over, 1)
            for name, population in interval.populations.items():
                assert isinstance(population, LabelerPopulation)
                joining = max(interval.sizes[name] - sizes[name], 0)
                joining += round(
                    population.arrivals_per_day * (interval.end - interval.start) / DAY
                )
                workload = population.workload.mean() if population.workload else default
                if population.relative_workload:
                    workload *= population.relative_workload.mean()
                answers += joining * min(workload, len(self._truth)) * done
            sizes = dict(interval.sizes)
        return answers

    @abstractmethod
    def usual_workload(self, sizes: Mapping[str, int]) -> float:
        """The mean for accounts without a `workload`, given the head counts at time 0."""

    def start(self, sizes: Mapping[str, int]) -> None:
        self.mean_workload = self.usual_workload(sizes)
        items = np.arange(len(self._truth))
        self.record_items(items, name=self.item_names, posted=0.0)
        self.model.notes += self.rings.notes(items, self.truth(items))
        super().start(sizes)

    def brief(self, population: str) -> Brief:
        return replace(super().brief(population), n_items=len(self._truth), picks_items=True)

    def upcoming(self, account: Account) -> Ints:
        assert isinstance(account, BatchWorker)
        items = self.items_at(account.slots_left())
        return items[items >= 0]

    def _choices(self) -> Ints:
        return np.arange(len(self._truth))

    def gold_share(self) -> float:
        return float(np.mean(known(self._gold)))

    def new_account(self) -> BatchWorker:
        return BatchWorker(self.model, self)

    def truth(self, items: Ints) -> Values:
        return self._truth[items]

    def gold(self, items: Ints) -> Values:
        return self._gold[items]

    def still_open(self, units: Ints) -> Bools:
        return np.ones(len(units), dtype=bool)

    def items_at(self, slots: Ints) -> Ints:
        return np.frombuffer(self._planned, dtype=np.int64)[slots]

    def default_workload(self, worker: BatchWorker) -> float:
        return self.mean_workload

    def plan_for(self, worker: BatchWorker) -> TurnSchedule:
        workload = self.default_workload(worker) if worker.workload is None else worker.workload
        group = self.crowd.groups[worker.population]
        assert isinstance(group.settings, LabelerPopulation)
        if multiple := group.settings.relative_workload:
            workload *= drawn_workload(multiple, worker)
        count = min(int(workload + worker.stream.uniform()), len(self._truth))
        items = self.pick(worker, count) if group.choice is None else np.full(count, UNKNOWN)
        strategy = group.strategy
        if isinstance(strategy, Aimed) and strategy.focus:
            items = self._focused(worker, strategy, items)
        return self.spread(worker, items)

    def let_choose(self, worker: BatchWorker) -> None:
        """If its population chooses, so does the worker from now on. A ring with a `focus` keeps
        its targets, and one that plans its answers picks all its tasks at once."""
        group, planned = self.crowd.groups[worker.population], self._planned
        if group.choice is None or not len(slots := worker.slots_left()):
            return
        first, end, strategy = int(slots[0]), int(slots[-1]) + 1, group.strategy
        items = self.items_at(slots)
        if isinstance(strategy, Aimed) and strategy.focus:
            items[~self._targets_of(worker, strategy)[items]] = UNKNOWN
        else:
            items[:] = UNKNOWN
        planned[first:end] = array("q", items.tobytes())
        worker.picker = Picker(worker.stream.key, len(slots))
        worker.picker.taken = set(planned[int(worker.plan.slots[0]) : end]) - {UNKNOWN}
        if strategy.planned:
            self.choose(worker, first, end)

    def choose(self, worker: BatchWorker, first: int, end: int) -> int:
        """Fill the gaps in these slots. Returns where they end: sooner, if nothing is left."""
        assert worker.picker is not None
        items = self._planned[first:end]
        if not (gaps := items.count(UNKNOWN)):
            return end
        picked = worker.picker.pick(self._lottery(self.crowd.groups[worker._population]), gaps)
        if gaps < len(items):
            picked += [item for item in items if item != UNKNOWN]
        self._planned[first : first + len(picked)] = array("q", picked)
        for slot in range(first + len(picked), end):
            self._planned[slot] = UNKNOWN
        return first + len(picked)

    def pick(self, worker: BatchWorker, count: int) -> Ints:
        return worker.stream.generator("tasks").choice(len(self._truth), count, replace=False)

    def apparent(self, items: Ints) -> Values:
        """What an agent without fallibility would answer."""
        return self.truth(items)

    def _targets_of(self, worker: BatchWorker, strategy: Aimed) -> Bools:
        """Which tasks the worker takes for targets, with one more entry for a gap in its plan."""
        assert strategy.aim is not None
        tasks = np.arange(len(self._truth))
        shown = Shown(tasks, self.apparent(tasks), self.difficulty(tasks))
        group = self.crowd.groups[worker.population]
        if group.settings.perceives is not None:
            shown = replace(shown, truth=self._without_error(group, [worker], 0 * tasks, shown))
        perceived = preview(group, worker, shown)
        return np.append(strategy.aim.covers(tasks, perceived), False)

    def _focused(self, worker: BatchWorker, strategy: Aimed, items: Ints) -> Ints:
        """Swap other tasks for targets, until these make up the focus or run out."""
        is_target = self._targets_of(worker, strategy)
        spare = np.setdiff1d(np.flatnonzero(is_target), items[items >= 0], assume_unique=True)
        lacking = round_half_up(strategy.focus * len(items)) - int(is_target[items].sum())
        count = int(np.clip(lacking, 0, len(spare)))
        generator = worker.stream.generator("focus")
        swapped = generator.choice(np.flatnonzero(~is_target[items]), count, replace=False)
        items[swapped] = generator.choice(spare, count, replace=False)
        return items

    def spread(self, worker: BatchWorker, items: Ints) -> TurnSchedule:
        """One turn at a random time in each equal part of the time that the account has."""
        starts = np.arange(0, len(items), self.settings.tasks_per_hit)
        now, turns = self.model.now, np.arange(len(starts))
        span = min(self.over, worker.leaves_at - now)
        times = now + span * (turns + worker.stream.at(turns, "time")) / max(len(turns), 1)
        return TurnSchedule(times, self.reserve(items) + np.append(starts, len(items)))

    def reserve(self, items: Ints) -> int:
        """Give these answers their slots. Returns the first."""
        first = len(self._planned)
        if first + len(items) > limits.BATCH_ANSWERS:
            raise InputError(
                f"the workloads are past the limit of {limits.BATCH_ANSWERS:,} answers"
            )
        self._planned.frombytes(items.astype(np.int64).tobytes())
        return first

    def hand_in_planned(self, worker: BatchWorker, first: int, size: int, seconds: float) -> None:
        if self.qualifies(worker) and (not worker._reservation_wage or worker.decides_to_work()):
            now, reward = self.model.now, self.settings.reward
            if self._rankings.by_answers:
                self._rankings.count(now, self._planned[first : first + size])
            assignment = self.submit(worker, first, size, seconds, 0.0, reward)
            price, population = self.board.offer.price, self._numbers[worker._population]
            self.ledger.add(ledger_row(now, assignment, UNKNOWN, price, reward, population))
            if worker.recent:
                worker.recent.hand_in(now)

    def terms(self) -> tuple[float, float]:
        return self.settings.reward, self.settings.tasks_per_hit


def drawn_workload(trait: Trait, worker: BatchWorker) -> float:
    return trait.of(worker.stream.key, "workload")
