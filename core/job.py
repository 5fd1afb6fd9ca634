"""A job: the answers that every aggregator, detector and replay works on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from .arrays import Bools, Floats, Ints, Values, compact, known
from .streams import Stream

JobType = Literal["classes", "scale", "number", "pair"]
TYPES: tuple[JobType, ...] = get_args(JobType)
RATINGS: tuple[JobType, ...] = ("scale", "number")


class Sides(NamedTuple):
    """What each vote compared."""

    left: Ints
    """For each vote, a position in `contestants`."""
    right: Ints
    """The same for the other side."""
    contestants: pd.Index[Any]
    """The names of all that were compared."""
    prompts: Values | None = None
    """For each vote, the file's own name for its task."""


class TimeFormat(NamedTuple):
    """How a file wrote its times."""

    zero: float = 0
    """What a job's time of 0 stands for, in seconds: the midnight (UTC) before its first answer."""
    per_second: int | None = 1
    """1 for seconds, 1000 for milliseconds, and `None` for dates."""

    def written(self, times: Floats) -> pd.Index[Any]:
        """A job's times as its file would have them: numbers, or dates in UTC. NaN stays blank."""
        seconds = pd.Index(times + self.zero)
        if self.per_second is None:
            return pd.to_datetime(seconds, unit="s").strftime("%Y-%m-%d %H:%M:%S")
        numbers = pd.Series(np.round(seconds * self.per_second, 6 if self.per_second == 1 else 0))
        return pd.Index(numbers.convert_dtypes())


@dataclass(frozen=True, eq=False)
class Job:
    """Answers as arrays, with an entry for each answer in the order in which they were given.

    Tasks and workers are numbered from 0 without gaps. Among votes between pairs, a task is one
    battle, whichever contestant was on the left.
    """

    type: JobType
    """`classes`, `scale`, `number` or `pair`."""
    task: Ints
    """For each answer, a position in `tasks`."""
    worker: Ints
    """For each answer, a position in `workers`."""
    answer: Values
    """A position in `classes`, or for ratings the number itself."""
    tasks: pd.Index[Any]
    """The tasks' names."""
    workers: pd.Index[Any]
    """The workers' names."""
    classes: pd.Index[Any]
    """The labels' names: none for ratings, and `left`, `right` and `tie` for votes."""
    gold: Values
    """For each task, the answer that is known to be right, or else -1 (NaN for ratings). For a
    battle, the left side is the contestant that comes first in `sides.contestants`."""
    sides: Sides | None = None
    """What was compared, if the answers are votes."""
    time: Floats | None = None
    """When each answer was given, in seconds."""
    seconds: Floats | None = None
    """How long each answer took, or NaN."""
    truth: pd.Series[Any] | None = None
    """True labels by the task's name, for scoring. No algorithm may read them."""
    models: Job | None = None
    """Language models' answers to the same tasks."""
    range: tuple[float, float] | None = None
    """The lowest and highest possible rating, if they were stated."""
    source: str = "the answers"
    """What to call the answers in a message."""
    lines: pd.Index[Any] | None = None
    """Where each answer stands in its source."""
    notes: Sequence[str] = ()
    """What was read and what was left out, in sentences."""
    stream: Stream = field(default_factory=lambda: Stream(0))
    """The only source of randomness for an algorithm."""
    task_ids: Ints | None = None
    """In a run, an id for each task that stays the same from one fit to the next."""
    audited: Ints | None = None
    """Those tasks with `gold` that were checked after the answers were in, in order of checking."""
    earlier: Floats | None = None
    """Probabilities by task and class from an earlier fit, and NaN for a new task."""
    past: Bools | None = None
    """Which answers are from the `history`. They come first, and their tasks get no labels."""
    clock: TimeFormat = field(default_factory=TimeFormat)
    """How to turn `time` back into what the file wrote."""

    def __len__(self) -> int:
        return len(self.task)

    def named(self, answers: Values) -> Any:
        """These answers or labels as the user wrote them."""
        return answers if self.type in RATINGS else self.classes.take(answers)

    def frame(self, *, prompts: bool = False) -> pd.DataFrame:
        """A table of `task`, `worker` and `label`, or of `left`, `right`, `winner` and `worker`,
        with any times. With `prompts`, votes keep the file's own `task` too."""
        worker, answer = self.workers.take(self.worker), self.named(self.answer)
        if self.sides is None:
            columns = {"task": self.tasks.take(self.task), "worker": worker, "label": answer}
        else:
            left, right = map(self.sides.contestants.take, self.sides[:2])
            columns = {"left": left, "right": right, "winner": answer, "worker": worker}
            if prompts and self.sides.prompts is not None:
                columns["task"] = self.sides.prompts
        times = {"time": self.time, "seconds": self.seconds}
        return pd.DataFrame(columns | {name: one for name, one in times.items() if one is not None})

    def only(self, rows: Bools | Ints) -> Job:
        """These answers, without the tasks, workers and contestants that then have none."""
        (tasks, task), (workers, worker) = compact(self.task[rows]), compact(self.worker[rows])
        sides = self.sides
        if sides is not None:
            present, places = compact(np.append(sides.left[rows], sides.right[rows]))
            left, right = np.split(places, 2)
            sides = Sides(left, right, sides.contestants.take(present), _some(sides.prompts, rows))
        audited = None
        if self.audited is not None:
            audited = np.searchsorted(tasks, self.audited[np.isin(self.audited, tasks)])
        return replace(
            self,
            task=task,
            worker=worker,
            answer=self.answer[rows],
            tasks=self.tasks.take(tasks),
            workers=self.workers.take(workers),
            gold=self.gold[tasks],
            sides=sides,
            time=_some(self.time, rows),
            seconds=_some(self.seconds, rows),
            lines=_some(self.lines, rows),
            task_ids=_some(self.task_ids, tasks),
            audited=audited,
            earlier=_some(self.earlier, tasks),
            past=_some(self.past, rows),
        )

    def current(self) -> tuple[Bools, Bools]:
        """Which tasks, and which workers, have an answer that is not from the `history`."""
        now = slice(None) if self.past is None else ~self.past
        tasks = np.bincount(self.task[now], minlength=len(self.tasks))
        return tasks > 0, np.bincount(self.worker[now], minlength=len(self.workers)) > 0

    def known_labels(self) -> pd.Series[Any]:
        """The gold labels by task, as the user would write them."""
        tasks = np.flatnonzero(known(self.gold))
        labels = self.named(self.gold[tasks])
        if self.sides is not None:
            rows = np.unique(self.task, return_index=True)[1][tasks]
            in_order = np.sort([self.sides.left[rows], self.sides.right[rows]], axis=0)
            names = map(self.sides.contestants.take, in_order)
            labels = np.choose(self.gold[tasks], [*map(np.asarray, names), "tie"])
        return pd.Series(labels, self.tasks.take(tasks))

    def scorable(self) -> pd.Series[Any] | None:
        """The true labels of the tasks that are neither gold nor from the `history`."""
        if self.truth is None:
            return None
        return self.truth[~self.truth.index.isin(self.tasks[known(self.gold) | ~self.current()[0]])]

    def place(self, bad: Bools) -> str:
        """Where the first of these answers stands, as in `a.csv, line 3`."""
        lines = pd.RangeIndex(len(self), name="row") if self.lines is None else self.lines
        return f"{self.source}, {lines.name or 'line'} {lines[int(bad.argmax())]}"


def _some(values: Any, rows: Bools | Ints) -> Any:
    return None if values is None else values[rows]
