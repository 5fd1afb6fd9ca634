"""What a scenario can say about a labeling market."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from ...agents.worker.agent import WorkerPopulation
from ...core import limits
from ...core.answer_types import AnswerType, Classes
from ...core.arrays import Keys
from ...core.datasets import datasets
from ...core.distributions import Amount
from ...core.errors import InputError, SettingError, keys_under, suggest
from ...core.kinds import ByName
from ...core.settings import InputFile
from ...core.units import Period, Share, Text
from ...formats.options import Layout
from ..marketplace import MarketRules
from .tasks import Tasks

RECORDED = "recorded"


def _label_set(name: str) -> str:
    names = [name for name, dataset in datasets().items() if "label.csv" in dataset.files]
    if name not in names:
        raise InputError(f"there is no data set named {name!r}. {suggest(name, names)}")
    return name


class Replay(Layout):
    """Real answers, from a named public data set or from files."""

    dataset: Annotated[str, AfterValidator(_label_set)] | None = None
    """`product`, `possent`, `duck`, `dog`, `cf` or `zencrowd`."""
    answers: InputFile | None = None
    """A table of task, worker and label, or an MTurk, Toloka or CrowdFlower export."""
    truth: InputFile | None = None
    """A table of task and truth. Without it, nothing can be scored."""
    features: InputFile | None = None
    """For `train`: a table with a row for each task, of numbers or with a column `text`."""
    text: Text | None = None
    """The column of `features` that holds text, if it has another name."""
    test: InputFile | None = None
    """A table of further examples' features and truth, on which trained models are scored."""
    traits: InputFile | None = None
    """A table with a row for each task: its name, and columns of numbers that formulas can use."""
    thin: int | None = Field(None, ge=1)
    """Keep at most this many recorded answers a task, drawn by the seed."""
    over: Period | None = None
    """The time that an account spreads its answers across. By default, the duration."""
    times: bool = True
    """Whether recorded workers answer at the file's own times and speeds, if it has any."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.dataset is None) == (self.answers is None):
            raise InputError("give either a dataset or a file of answers")
        if self.dataset and self.truth:
            raise SettingError(("truth",), "a named data set comes with its own truth")
        for key in ("text", "test"):
            if getattr(self, key) is not None and self.features is None:
                raise SettingError((key,), "this needs the key features too")
        return self

    def files(self) -> tuple[Path, Path | None]:
        if self.answers is not None:
            return self.answers, self.truth
        dataset = datasets()[str(self.dataset)]
        return dataset.fetch("label.csv"), dataset.fetch("truth.csv")

    def input_files(self) -> Iterator[Path]:
        yield from filter(None, [*self.files(), self.features, self.test, self.traits])


class LabelerPopulation(WorkerPopulation):
    changeable: ClassVar[tuple[str, ...]] = (
        *WorkerPopulation.changeable,
        "workload",
        "relative_workload",
    )

    workload: Amount | None = None
    """In a replay or a batch, how many tasks an account answers. By default, the mean."""
    relative_workload: Amount | None = None
    """In place of `workload`: a multiple of the mean, so that it follows `redundancy`."""

    @model_validator(mode="after")
    def _one_workload(self) -> Self:
        if self.workload is not None and self.relative_workload is not None:
            raise SettingError(("relative_workload",), "give this or a workload, not both")
        return self

    def draw_traits(self, keys: Keys, n_classes: int) -> dict[str, list[Any]]:
        workloads = self.workload.draws(keys, "workload") if self.workload else [None] * len(keys)
        return super().draw_traits(keys, n_classes) | {"workload": workloads}


class LabelingSettings(MarketRules):
    population_settings = LabelerPopulation
    changeable: ClassVar[tuple[str, ...]] = (*MarketRules.changeable, "redundancy", "gold")

    answer_type: Annotated[AnswerType, ByName("answer type")] = Field(
        "classes", validate_default=True
    )
    """`classes`, `{kind: scale, low: 1, high: 5}` or `{kind: number, low: 0, high: 1}`."""
    tasks: Tasks | None = None
    """Generated tasks."""
    replay: Replay | None = None
    """In place of `tasks`: real answers, given again by the population `recorded`."""
    tasks_per_hit: int = Field(1, ge=1, le=limits.TASKS_PER_HIT)
    """How many tasks a worker answers in one turn."""
    redundancy: int | float = Field(5, gt=0, le=1_000_000)
    """Answers a task: each HIT's assignments in a stream, and the mean in a batch."""
    gold: Share = 0.0
    """The share of tasks whose truth the operator knows."""
    gold_at_least: int = Field(0, ge=0)
    """In a replay or a batch, the least number of gold tasks."""
    gold_pool: int | None = Field(None, ge=1, le=limits.BATCH_TASKS)
    """In an open stream, how many distinct gold tasks there are. Without it, none repeats."""
    positive: Text | None = None
    """With two classes, the one that `f1` is about. By default, the second."""
    stay_open: bool = False
    """In a replay or a batch, tasks never close. A `window` then holds only recent answers."""

    @property
    def is_stream(self) -> bool:
        return self.tasks is not None and self.tasks.per_day is not None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if (self.tasks is None) == (self.replay is None):
            raise InputError("give either tasks, to generate them, or replay, for real answers")
        if self.tasks is not None:
            with keys_under("tasks"):
                self.tasks.answer_type(self.answer_type)
        if self.positive is not None and type(self.answer_type) is not Classes:
            raise SettingError(("positive",), "this is for f1, which only classes have")
        if self.is_stream and self.stay_open:
            problem = "a stream's HITs close when they are full. Give the tasks a count"
            raise SettingError(("stay_open",), problem)
        if self.is_stream and self.redundancy % 1:
            raise SettingError(("redundancy",), "in an open stream this is a whole number")
        if self.is_stream and self.gold_at_least:
            raise SettingError(("gold_at_least",), "an open stream has a share of gold only")
        if self.gold_pool and not self.is_stream:
            raise SettingError(("gold_pool",), "gold tasks repeat only in an open stream")
        if self.tasks and (self.tasks.count or 0) * self.redundancy > limits.BATCH_ANSWERS:
            problem = f"a batch is limited to {limits.BATCH_ANSWERS:,} answers. Use per_day."
            raise SettingError(("tasks", "count"), problem)
        return self
