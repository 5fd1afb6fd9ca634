"""Runs the components on the clock: schedule, windows, gold, audits, actions and records."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.arrays import Floats, Ints, compact, positions
from ...core.clock import Alarm, Phase
from ...core.model import Model
from ...core.recorder import Coded
from .actions import act, distrusted_work
from .component import Component, Findings, Known, Observed, no_ids, no_values
from .site import Site


@dataclass
class Desk:
    """One component's place in a run."""

    name: str
    component: Component
    origin: float = 0.0
    """Fits fall on whole multiples of `every` from here, so rounding errors do not add up."""
    ticks: int = 1
    fitted_at: float | None = None
    audits: Known = field(default_factory=lambda: Known(no_ids(), no_ids()))
    estimates: tuple[Ints, Ints, Floats] = field(
        default_factory=lambda: (no_ids(), no_ids(), no_values())
    )

    @property
    def due(self) -> float:
        return self.origin + self.ticks * self.component.every


class Operator:
    def __init__(self, model: Model, site: Site, components: Mapping[str, Component]) -> None:
        self.model = model
        self.site = site
        self.desks = {
            name: Desk(
                name, component.model_copy(deep=True), ticks=int(not component.runs_at_start)
            )
            for name, component in components.items()
        }
        self._alarm: Alarm | None = None
        site.log.wanted = bool(components)
        for desk in self.desks.values():
            desk.component.start(site.briefing(desk.component))
        self._set_alarm()

    def step(self) -> None:
        due = [desk for desk in self.desks.values() if desk.due <= self.model.now]
        self._run(due, acting=True)
        for desk in due:
            desk.ticks += 1
        self._forget()
        self._set_alarm()

    def finish(self) -> None:
        """The fits at the end. One that falls between two runs of its component takes no action."""
        self.step()
        self._run(
            [desk for desk in self.desks.values() if desk.fitted_at != self.model.now], acting=False
        )

    def configure(self, name: str, component: Component) -> None:
        desk = self.desks[name]
        if component.every != desk.component.every:
            desk.origin, desk.ticks = self.model.now, 1
        desk.component = component.model_copy(deep=True).with_state_of(desk.component)
        self._set_alarm()

    def _set_alarm(self) -> None:
        if self._alarm is not None:
            self._alarm.cancel()
        if self.desks:
            due = min(desk.due for desk in self.desks.values())
            self._alarm = self.model.clock.wake(self, due, Phase.COMPONENTS)

    def _run(self, desks: list[Desk], *, acting: bool) -> None:
        self.site.settle()
        fits = []
        for desk in desks:
            seen = self._audit(desk, self._observe(desk))
            findings = desk.component.fit(seen)
            findings = replace(findings, flagged=distrusted_work(desk.component, seen, findings))
            desk.fitted_at = self.model.now
            self._record(desk, findings)
            if acting:
                act(self.model, self.site, desk.name, desk.component, seen, findings)
            fits.append((desk, seen, findings))
        for desk, seen, findings in fits:
            record_metrics(self.model, desk.name, self.site.measure(desk.component, seen, findings))

    def _observe(self, desk: Desk) -> Observed:
        now, window, log = self.model.now, desk.component.window, self.site.log
        answers = log.all() if window is None else log.since(now - window)
        items, _ = compact(answers.item)
        labels = self.site.gold(items)
        gold = Known(items[labels >= 0], labels[labels >= 0])
        # The key leaves out the component's name, so that components break ties alike.
        stream = self.model.stream.child("components")
        return Observed(now, answers, len(self.site.classes), gold, desk.audits, stream)

    def _audit(self, desk: Desk, seen: Observed) -> Observed:
        budget = _audit_budget(desk.component, seen)
        while budget > 0:
            wanted = np.asarray(desk.component.choose_audits(seen, budget), dtype=np.int64)
            wanted = wanted[~np.isin(wanted, desk.audits.items)][:budget]
            if len(wanted) == 0:
                break
            budget -= len(wanted)
            desk.audits = Known(
                np.append(desk.audits.items, wanted),
                np.append(desk.audits.labels, self.site.audit(wanted)),
            )
            seen = replace(seen, audits=desk.audits)
            self.model.recorder["events"].extend(
                len(wanted), time=seen.now, event="audit", item=wanted, component=desk.name
            )
        return seen

    def _record(self, desk: Desk, findings: Findings) -> None:
        now, recorder = self.model.now, self.model.recorder
        recorder["scores"].extend(
            len(findings.accounts),
            time=now,
            component=desk.name,
            agent=findings.accounts,
            score=np.clip(findings.trust, 0, 1),
        )
        items, labels, confidence = desk.estimates
        rounded = np.round(findings.confidence, 2)
        earlier = positions(items, findings.items)
        changed = (np.append(labels, -2)[earlier] != findings.labels) | (
            np.append(confidence, -1)[earlier] != rounded
        )
        desk.estimates = findings.items, findings.labels, rounded
        recorder["estimates"].extend(
            int(changed.sum()),
            time=now,
            component=desk.name,
            item=findings.items[changed],
            label=Coded(findings.labels[changed], self.site.estimate_names()),
            confidence=findings.confidence[changed],
        )

    def _forget(self) -> None:
        reach = max(
            (desk.component.window or math.inf for desk in self.desks.values()), default=math.inf
        )
        if reach < math.inf:
            self.site.log.forget(self.model.now - reach, self.site.still_open)


def record_metrics(model: Model, component: str, values: Mapping[str, float]) -> None:
    for metric, value in values.items():
        model.recorder["metrics"].add(
            time=model.now, component=component, metric=metric, value=float(value)
        )


def _audit_budget(component: Component, seen: Observed) -> int:
    if component.audit_share is None:
        return component.audits or 0
    items, _ = compact(seen.answers.item)
    cap = math.floor(component.audit_share * len(items) + 1e-9)
    left = cap - int(np.isin(seen.audits.items, items).sum())
    return left if component.audits is None else min(left, component.audits)
