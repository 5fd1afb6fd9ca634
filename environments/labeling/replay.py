"""A closed batch in which a real crowd gives its recorded answers again."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...agents import Account, Population
from ...agents.answering import Response, Shown
from ...agents.group import LivePopulation
from ...core.answer_types import Numeric
from ...core.arrays import Ints, Values, known
from ...core.errors import InputError, keys_under
from ...core.items import ItemTable
from ...core.model import Model
from ...inference.truth import Votes
from ..base.environment import Interval
from ..base.held_out import HeldOut
from ..base.turns import Turns
from .batch import Batch, BatchWorker, TurnSchedule
from .generated import numbers_of
from .recorded import read_replay
from .settings import RECORDED, LabelerPopulation, LabelingSettings, Replay
from .tasks import read_task_table


def _traits_of(path: Path, tasks: "pd.Index[str]") -> ItemTable:
    rows = read_task_table(path, ())
    if rows.names is None:
        raise InputError(f"{path} needs a column of the tasks' names, such as task")
    if ((places := pd.Index(rows.names).get_indexer(tasks)) < 0).any():
        raise InputError(f"{path} has no row for the task {tasks[places < 0][0]!r}")
    return ItemTable({name: column[places] for name, column in numbers_of(rows).items()})


class ReplayedBatch(Batch):
    def __init__(self, model: Model, settings: LabelingSettings, replay: Replay) -> None:
        with keys_under("replay"):
            recorded = read_replay(model, replay, settings.answer_type)
        answers, workers, kind = recorded.answers, recorded.workers, recorded.answer_type
        truth = self._true_labels = recorded.truth
        if isinstance(kind, Numeric):
            truth = kind.from_values(kind.values(truth))
        self._recorded_redundancy = len(answers) / len(truth)
        super().__init__(model, settings, kind, truth, replay.over or model.duration)
        self.item_names, self.item_table = list(recorded.tasks), recorded.item_table
        self._held_out = recorded.held_out
        if replay.traits is not None:
            with keys_under("replay", "traits"):
                self._item_traits = _traits_of(replay.traits, recorded.tasks)
        self.note_unused_redundancy("a replay has those recorded. For fewer, set replay.thin")

        task, worker, label = (answers[name].to_numpy() for name in ("task", "worker", "label"))
        # Added agents need something to perceive where the truth is not known: the crowd's view.
        self._perceivable = np.where(known(truth), truth, self._consensus(task, worker, label))

        order = np.lexsort((task, worker))
        self._rows = dict(
            zip(workers, np.split(order, np.cumsum(np.bincount(worker))[:-1]), strict=True)
        )
        self._task, self._label = task, label
        self._times = answers["time"].to_numpy() if "time" in answers else None
        self._seconds = None
        if "seconds" in answers and answers["seconds"].notna().any():
            self._seconds = answers["seconds"].fillna(answers["seconds"].median()).to_numpy()
        self._recorded = array("q")  # The row that each of the first slots repeats.

    def _consensus(self, task: Ints, worker: Ints, label: Values) -> Values:
        if isinstance(kind := self.answer_type, Numeric):
            return kind.from_values(np.bincount(task, kind.values(label)) / np.bincount(task))
        votes = Votes.of(task, worker, label, n_classes=len(kind.names), stream=self.model.stream)
        return votes.best(votes.shares())

    def true_labels(self, items: Ints) -> Values:
        return self._true_labels[items]

    def held_out(self) -> HeldOut | None:
        return self._held_out

    @property
    def redundancy(self) -> float:
        return self._recorded_redundancy

    def usual_workload(self, sizes: Mapping[str, int]) -> float:
        return len(self._task) / len(self._rows)

    def expected_answers(self, spells: Sequence[Interval]) -> float:
        in_time = (
            min(self.model.duration / self.over, 1)
            if self._times is None
            else float(np.mean(self._times < self.model.duration))
        )
        return in_time * len(self._task) + super().expected_answers(spells)

    def own_populations(self) -> dict[str, Population]:
        return {RECORDED: LabelerPopulation.model_validate({"size": len(self._rows)})}

    def start(self, sizes: Mapping[str, int]) -> None:
        self.crowd.join(RECORDED, len(self._rows), names=list(self._rows))
        super().start({name: size for name, size in sizes.items() if name != RECORDED})

    def plan_for(self, worker: BatchWorker) -> TurnSchedule:
        if worker.population != RECORDED or worker.name is None:
            return super().plan_for(worker)
        rows = self._rows[worker.name]
        if self._times is None:
            rows = worker.stream.generator("tasks").permutation(rows)
            plan = self.spread(worker, self._task[rows])
            starts = plan.slots[:-1] - plan.slots[0]
        else:
            rows = rows[np.argsort(self._times[rows], kind="stable")]
            times, starts = np.unique(self._times[rows], return_index=True)
            plan = TurnSchedule(
                times, self.reserve(self._task[rows]) + np.append(starts, len(rows))
            )
        if self._seconds is not None:
            plan = plan._replace(seconds=np.add.reduceat(self._seconds[rows], starts))
        self._recorded.frombytes(rows.astype(np.int64).tobytes())
        return plan

    def apparent(self, items: Ints) -> Values:
        return self._perceivable[items]

    def show(self, turns: Turns) -> Shown:
        shown = super().show(turns)
        return replace(shown, truth=self.apparent(shown.items), guessed=True)

    def respond(
        self, group: LivePopulation, agents: Sequence[Account], who: Ints, shown: Shown, slots: Ints
    ) -> Response:
        if group.name != RECORDED:
            return super().respond(group, agents, who, shown, slots)
        rows = np.frombuffer(self._recorded, dtype=np.int64)[slots]
        return Response(self._label[rows], np.zeros(len(slots), dtype=bool))
