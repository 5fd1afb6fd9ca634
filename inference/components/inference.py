"""Any aggregator or detector as a component."""

from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from ...core.answer_types import Numeric
from ...core.arrays import Floats, Ints, compact, positions
from ...core.errors import SettingError
from ...core.job import RATINGS, Job
from ...core.kinds import Adapter, ByName
from ...core.pair import LEFT, RIGHT, TIE, item_of, rank_labels
from ..aggregators import Aggregator
from ..detectors import Detector, Evidence
from .component import Component, Findings, Observed, no_ids
from .probation import with_probation

_LACKING = "the answers lack what it needs, such as gold, so it trusts everyone."


class Inference(Component, Adapter):
    """Any aggregator as a component. On a scale, a rating method's labels lie between the points.
    A leaderboard's items are the contestants, and its labels are ranks."""

    wraps = "method"
    method: Annotated[Aggregator, ByName("method")]
    warm_start: bool = False
    """For classes, start each fit from the last one's result. This is faster, and it changes
    results."""

    _last: tuple[Ints, Floats] | None = None

    @model_validator(mode="after")
    def _no_idle_keys(self) -> Self:
        if self._ranks and (self.audits or self.audit_share):
            key = "audits" if self.audits else "audit_share"
            raise SettingError((key,), "a ranking method makes no use of audits")
        if self.warm_start and "classes" not in self.method.types:
            raise SettingError(("warm_start",), "only methods for classes start from a last fit")
        self.method.check_in_run()
        return self

    @property
    def requires(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.method.requires

    @property
    def incremental(self) -> bool:  # type: ignore[override]
        return self.method.itemwise

    @property
    def _ranks(self) -> bool:
        return self.method.types == ("pair",)

    def plain(self) -> dict[str, Any]:
        values = super().plain()
        if "classes" not in self.method.types:
            del values["warm_start"]
        return values

    def check_size(self, n_accounts: int, n_classes: int) -> None:
        self.method.check_size(n_accounts, n_classes)

    def choose_audits(self, seen: Observed, budget: int) -> Ints:
        if len(seen.answers) == 0:
            return no_ids()
        job = self._job(seen)
        return np.asarray(job.task_ids)[self.method.worth_checking(job, budget)]

    def fit(self, seen: Observed) -> Findings:
        return self._fit(seen) if self._ranks else with_probation(self._fit, seen)

    def _fit(self, seen: Observed) -> Findings:
        if len(seen.answers) == 0:
            return Findings()
        job = self._job(seen)
        found, items = self.method.estimate(job), np.asarray(job.task_ids)
        labels = found.labels
        if job.sides is not None:
            contestants, _ = compact(np.concatenate(seen.sides()))
            items, labels = item_of(contestants, contestants), rank_labels(labels)
        elif job.type in RATINGS and isinstance(seen.answer_type, Numeric):
            labels = seen.answer_type.labels_of(labels)
        if self.warm_start and found.probabilities is not None:
            self._last = items, found.probabilities
        return Findings(
            items,
            labels,
            found.confidence,
            np.asarray(job.workers),
            found.reliability,
            probabilities=found.probabilities,
            confusion=found.confusion,
            metrics=found.metrics,
            notes=found.notes,
            about_items=found.about_items if "shown" in found.about_items else {},
        )

    def _job(self, seen: Observed) -> Job:
        types = self.method.types
        job = seen.job(seen.job_type if seen.job_type in types else types[-1])
        if self._last is None:
            return job
        items, probabilities = self._last
        rows = positions(items, np.asarray(job.task_ids))
        return replace(job, earlier=np.where(rows[:, None] >= 0, probabilities[rows], np.nan))


class Detecting(Component, Adapter):
    """Any detector as a component. An account's score is 1 less its suspicion, so the default
    threshold distrusts the accounts that the detector names."""

    wraps = "detector"
    method: Annotated[Detector, ByName("detector")]

    @model_validator(mode="after")
    def _no_idle_keys(self) -> Self:
        for key in ("audits", "audit_share", "probation", "buy"):
            if getattr(self, key):
                raise SettingError((key,), "this is for components that infer labels")
        return self

    @property
    def requires(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.method.requires

    @property
    def trait(self) -> str | None:
        return self.method.trait

    def labeller(self) -> None:
        return None

    def fit(self, seen: Observed) -> Findings:
        if len(seen.answers) == 0:
            return Findings()
        job = seen.job()
        if seen.trait is not None and not np.isnan(seen.trait).all():
            job = replace(job, models=_as_model(job, seen.trait))
        if not self.method.applies(job):
            found = Evidence(np.full(len(job.workers), np.nan), notes=[_LACKING])
        else:
            found = self.method.evidence(job)
        return Findings(
            accounts=np.asarray(job.workers),
            trust=1 - found.suspicion,
            metrics={"rings_found": len(found.rings)},
            notes=found.notes,
        )


def _as_model(job: Job, values: Floats) -> Job:
    """The job's tasks as a language model answers them, if these are its values for each answer."""
    answer = np.nan_to_num(values)
    if job.type == "pair":
        answer = np.select([answer > 0, answer < 0], [LEFT, RIGHT], TIE)
    elif job.type == "classes":
        answer = np.floor(answer + 0.5).clip(0, len(job.classes) - 1).astype(np.int64)
    alone = replace(job, worker=0 * job.worker, workers=pd.Index(["the model"]), answer=answer)
    return alone.only(~np.isnan(values))
