"""Where and how a study's runs are made."""

import os
from dataclasses import dataclass

from ...core.errors import InputError
from ...core.units import parse_duration
from .cluster import Cluster
from .processes import Processes
from .work import Executor


@dataclass(frozen=True)
class Execution:
    """None of this changes a result."""

    jobs: int | None = None
    scheduler: str | None = None
    timeout: float | str | None = None
    traces: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"--jobs must be 1 or more, not {self.jobs}")
        if self.jobs is not None and self.scheduler is not None:
            raise InputError("give --jobs or --scheduler: on a cluster, its workers set the number")
        if self.seconds is not None and not self.seconds > 0:
            raise InputError("--timeout must be longer than zero")

    @property
    def seconds(self) -> float | None:
        if not isinstance(self.timeout, str):
            return self.timeout
        try:
            return parse_duration(f"{self.timeout}s" if self.timeout.isdigit() else self.timeout)
        except InputError as error:
            raise InputError(f"--timeout: {error}") from None

    def executor(self) -> Executor:
        if self.scheduler is not None:
            return Cluster(self.scheduler)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return Processes(self.jobs or cores or 1)
