"""What a scenario can say about a labeling market."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from ...agents.worker.agent import WorkerPopulation
from ...core import limits
from ...core.arrays import Keys
from ...core.datasets import datasets
from ...core.distributions import Amount, Real
from ...core.errors import InputError, SettingError, suggest
from ...core.settings import InputFile, Settings
from ...core.units import Period, Share, Text
from ..marketplace import MarketRules

RECORDED = "recorded"


class Tasks(Settings):
    """Generated tasks: a closed batch of `count`, or an open stream of `per_day`."""

    model_config = Settings.model_config | {"validate_default": True}
    changeable: ClassVar[tuple[str, ...]] = ("per_day",)

    count: int | None = Field(None, ge=1, le=limits.BATCH_TASKS)
    """A closed batch, in which each account answers its `workload` of random tasks."""
    per_day: float | None = Field(None, ge=0, le=limits.PER_DAY)
    """An open market, in which all populations compete for assignments."""
    classes: int | list[Text] = 2
    """How many classes there are, or their names."""
    prior: list[Share] | None = None
    """The share of tasks in each class. Without it, equal shares."""
    difficulty: Real = Field(0)  # type: ignore[assignment]
    """Drawn for each task, and added to the log-odds of misperceiving it."""
    over: Period | None = None
    """The time that an account spreads its work on a batch across. By default, the duration."""
    power_law: float | None = Field(None, gt=1)
    """In a batch, the exponent of a power law for default workloads. Without it, they are equal."""
    even: bool | None = None
    """In a batch, deal tasks so that each gets as many answers, not counting attackers'."""

    @field_validator("classes", mode="before")
    @classmethod
    def _enough_classes(cls, classes: Any) -> Any:
        count = len(classes) if isinstance(classes, list) else classes
        if not isinstance(count, int) or not 2 <= count <= limits.CLASSES:
            raise InputError(f"expected a number from 2 to {limits.CLASSES:,}, or as many names")
        if isinstance(classes, list) and len(set(map(str, classes))) < count:
            raise InputError("a class is named twice")
        return classes

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if (self.count is None) == (self.per_day is None):
            raise InputError(
                "give either count, for a closed batch, or per_day, for an open stream"
            )
        for key in ("over", "power_law", "even"):
            if self.count is None and getattr(self, key) is not None:
                raise SettingError((key,), "only a closed batch, with a count, has this")
        if self.prior is not None and len(self.prior) != len(self.class_names):
            raise SettingError(
                ("prior",), f"needs a share for each of {len(self.class_names)} classes"
            )
        if self.prior is not None and abs(sum(self.prior) - 1) > 1e-3:
            raise SettingError(("prior",), f"must add up to 1, not {sum(self.prior):g}")
        return self

    @property
    def class_names(self) -> list[str]:
        return (
            self.classes if isinstance(self.classes, list) else list(map(str, range(self.classes)))
        )


def _label_set(name: str) -> str:
    names = [name for name, dataset in datasets().items() if "label.csv" in dataset.files]
    if name not in names:
        raise InputError(f"there is no data set named {name!r}. {suggest(name, names)}")
    return name


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class Replay(Settings):
    """Real answers, from a named public data set or from files."""

    dataset: Annotated[str, AfterValidator(_label_set)] | None = None
    """`product`, `possent`, `duck`, `dog`, `cf` or `zencrowd`."""
    answers: InputFile | None = None
    """A table of task, worker and label, or an MTurk, Toloka or CrowdFlower export."""
    answer: Annotated[list[Text], BeforeValidator(_as_list)] = []
    """The answers' column, where that is not evident. Several, or `*`, make a task of each."""
    task: Text | None = None
    """The tasks' column, where that is not evident."""
    worker: Text | None = None
    """The workers' column, where that is not evident."""
    wide: bool = False
    """Whether the file has a row for each task and a column for each worker."""
    missing: Annotated[list[Text], BeforeValidator(_as_list)] = []
    """What stands for no answer, besides a blank: `NA`, or a list."""
    truth: InputFile | None = None
    """A table of task and truth. Without it, nothing can be scored."""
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
        return self

    def files(self) -> tuple[Path, Path | None]:
        if self.answers is not None:
            return self.answers, self.truth
        dataset = datasets()[str(self.dataset)]
        return dataset.fetch("label.csv"), dataset.fetch("truth.csv")

    def input_files(self) -> Iterator[Path]:
        yield from filter(None, self.files())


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

    @property
    def is_stream(self) -> bool:
        return self.tasks is not None and self.tasks.per_day is not None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if (self.tasks is None) == (self.replay is None):
            raise InputError("give either tasks, to generate them, or replay, for real answers")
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
