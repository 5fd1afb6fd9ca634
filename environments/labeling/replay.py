"""A closed batch in which a real crowd gives its recorded answers again."""

import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...agents import Account, Population
from ...agents.answering import Response, Shown
from ...agents.group import Group
from ...core import limits
from ...core.arrays import Ints
from ...core.errors import InputError, keys_under
from ...core.model import Model
from ...core.units import format_duration
from ...formats.answers.reader import check_truth_fits, read_answers, read_truth
from ...inference.truth import Votes
from ..base.environment import Interval
from ..base.turns import Turns
from .batch import Batch, BatchWorker, Plan
from .settings import RECORDED, LabelerPopulation, LabelingSettings, Replay


class ReplayedBatch(Batch):
    def __init__(self, model: Model, settings: LabelingSettings, replay: Replay) -> None:
        with keys_under("replay"):
            answers, truth = _read(model, replay)
        tasks = _in_order(answers["task"])
        truth = truth.reindex(tasks)
        classes = _in_order([*answers["label"].unique(), *truth.dropna().unique()])
        if len(classes) > limits.CLASSES:
            raise InputError(
                f"{len(classes):,} different labels are past the limit of {limits.CLASSES:,}"
            )
        if replay.thin:
            answers = _thinned(model, answers, tasks, replay.thin)
        workers = _in_order(answers["worker"])
        self._recorded_redundancy = len(answers) / len(tasks)
        super().__init__(
            model,
            settings,
            list(classes),
            _codes(truth, classes),
            replay.over or model.duration,
        )
        self.item_names = list(tasks)

        task, worker = _codes(answers["task"], tasks), _codes(answers["worker"], workers)
        label = _codes(answers["label"], classes)
        # Added agents need something to perceive where the truth is not known: the crowd's vote.
        votes = Votes.of(task, worker, label, n_classes=len(classes), stream=model.stream)
        self._perceivable = np.where(self._truth >= 0, self._truth, votes.best(votes.shares()))

        order = np.lexsort((task, worker))
        self._rows = dict(
            zip(workers, np.split(order, np.cumsum(np.bincount(worker))[:-1]), strict=True)
        )
        self._task, self._label = task, label
        self._times = answers["time"].to_numpy() if "time" in answers else None
        self._seconds = None
        if "seconds" in answers and answers["seconds"].notna().any():
            self._seconds = answers["seconds"].fillna(answers["seconds"].median()).to_numpy()
        self._recorded = array("q")  # The answer in each of the first slots.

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

    def plan_for(self, worker: BatchWorker) -> Plan:
        if worker.name is None:
            return super().plan_for(worker)
        rows = self._rows[worker.name]
        if self._times is None:
            rows = worker.stream.generator("tasks").permutation(rows)
            plan = self.spread(worker, self._task[rows])
            starts = plan.slots[:-1] - plan.slots[0]
        else:
            rows = rows[np.argsort(self._times[rows], kind="stable")]
            times, starts = np.unique(self._times[rows], return_index=True)
            plan = Plan(times, self.reserve(self._task[rows]) + np.append(starts, len(rows)))
        if self._seconds is not None:
            plan = plan._replace(seconds=np.add.reduceat(self._seconds[rows], starts))
        self._recorded.frombytes(self._label[rows].astype(np.int64).tobytes())
        return plan

    def apparent(self, items: Ints) -> Ints:
        return self._perceivable[items]

    def show(self, turns: Turns) -> Shown:
        shown = super().show(turns)
        return replace(shown, truth=self.apparent(shown.items), guessed=True)

    def respond(
        self, group: Group, agents: Sequence[Account], who: Ints, shown: Shown, slots: Ints
    ) -> Response:
        if group.name != RECORDED:
            return super().respond(group, agents, who, shown, slots)
        recorded = np.frombuffer(self._recorded, dtype=np.int64)
        return Response(recorded[slots], np.zeros(len(slots), dtype=bool))


def _read(model: Model, replay: Replay) -> "tuple[pd.DataFrame, pd.Series[str]]":
    answers_path, truth_path = replay.files()
    file = read_answers(
        answers_path, times=replay.times, answer=replay.answer, task=replay.task,
        worker=replay.worker, wide=replay.wide, missing=replay.missing,
    )  # fmt: skip
    model.notes += file.notes
    answers = file.answers
    if "time" in answers and (late := int((answers["time"] >= model.duration).sum())):
        model.notes.append(
            f"{late:,} recorded answers come after the run's end. "
            f"The last is at {format_duration(round(answers['time'].max()))}."
        )
    if truth_path is None:
        model.notes.append("The replay has no truth file, so no component can be scored.")
        return answers, pd.Series(dtype=str)
    truth = read_truth(truth_path, answer=replay.answer, task=replay.task, missing=replay.missing)
    check_truth_fits(truth_path, truth, answers)
    return answers, truth


def _thinned(
    model: Model, answers: pd.DataFrame, tasks: "pd.Index[str]", most: int
) -> pd.DataFrame:
    """With one seed, the answers that a lower `most` keeps are among those of a higher one."""
    workers = _in_order(answers["worker"])
    task = _codes(answers["task"], tasks)
    pairs = task * len(workers) + _codes(answers["worker"], workers)
    kept = pd.Series(model.stream.at(pairs, "thin")).groupby(task).rank(method="first") <= most
    if kept.all():
        model.notes.append(f"thin changes nothing: no task has more than {most} recorded answers.")
    return answers[kept.to_numpy()]


def _in_order(names: Iterable[str]) -> "pd.Index[str]":
    """Distinct names, whole numbers by value, so that ids do not depend on the order of rows."""

    def key(name: str) -> tuple[bool, int, str]:
        is_number = re.fullmatch(r"-?[0-9]{1,18}", name) is not None
        return not is_number, int(name) if is_number else 0, name

    ordered: pd.Index[str] = pd.Index(sorted(pd.Series(names).unique(), key=key), dtype=str)
    return ordered


def _codes(column: "pd.Series[str]", names: "pd.Index[str]") -> Ints:
    return names.get_indexer(pd.Index(column))
