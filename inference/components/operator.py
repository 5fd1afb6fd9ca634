"""Runs the components on the clock: schedule, windows, gold, audits, actions and records."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.arrays import Floats, Ints, compact, positions
from ...core.clock import Alarm, Phase
from ...core.errors import keys_under
from ...core.model import Model
from ...core.recorder import Coded
from .actions import Actions, distrusted_work
from .component import Component, Findings, Known, Observed, no_ids, no_values
from .site import Site
from .tally import Peak, Tally


@dataclass
class Desk:
    """One component's place in a run."""

    name: str
    component: Component
    actions: Actions
    first_every: float
    origin: float = 0.0
    ticks: int = 1
    """Fits fall on whole multiples of `every` from `origin`, so rounding errors do not add up."""
    fitted_at: float | None = None
    audits: Known = field(default_factory=lambda: Known(no_ids(), no_ids()))
    estimates: tuple[Ints, Ints, Floats] = field(
        default_factory=lambda: (no_ids(), no_ids(), no_values())
    )

    @property
    def due(self) -> float:
        return self.origin + self.ticks * self.component.every


class Operator:
    def __init__(
        self,
        model: Model,
        site: Site,
        components: Mapping[str, Component],
        peaks: Sequence[Peak] = (),
    ) -> None:
        """`peaks` are the true attacks, by which alarms are judged."""
        self.model = model
        self.site = site
        self.peaks = peaks
        self.desks = {
            name: Desk(
                name,
                component.model_copy(deep=True),
                Actions(model, site, name, Tally()),
                first_every=component.every,
                ticks=int(not component.runs_at_start),
            )
            for name, component in components.items()
        }
        self._alarm: Alarm | None = None
        site.log.wanted = bool(components)
        for desk in self.desks.values():
            with keys_under("components", desk.name):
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

    @property
    def audit_spending(self) -> float:
        return sum(desk.actions.tally.on_audits for desk in self.desks.values())

    def configure(self, name: str, component: Component) -> None:
        desk = self.desks[name]
        if component.every != desk.component.every:
            # A new period counts from the last fit, and the first one gets its own times back.
            desk.origin = 0.0 if component.every == desk.first_every else desk.fitted_at or 0.0
            desk.ticks = math.floor((self.model.now - desk.origin) / component.every) + 1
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
                desk.actions.take(desk.component, seen, findings)
            fits.append((desk, seen, findings))
        for desk, seen, findings in fits:
            ringing = None if findings.alarm is None else bool(findings.alarm)
            measured = (
                {} if ringing is not None else self.site.measure(desk.component, seen, findings)
            )
            record_metrics(
                self.model,
                desk.name,
                {**measured, **desk.actions.tally.metrics(desk.component, ringing)},
            )

    def _observe(self, desk: Desk) -> Observed:
        now, window, log = self.model.now, desk.component.window, self.site.log
        answers = log.all() if window is None else log.since(now - window)
        items, _ = compact(answers.item)
        labels = self.site.gold(items)
        gold = Known(items[labels >= 0], labels[labels >= 0])
        # The key leaves out the component's name, so that components break ties alike.
        stream = self.model.stream.child("components")
        joined, withheld = self.model.joined.of(answers.account), None
        if desk.component.probation is not None:
            is_new = joined > max(now - desk.component.probation, 0)
            if is_new.any():
                answers, joined, withheld = answers[~is_new], joined[~is_new], answers[is_new]
        n_classes = len(self.site.classes)
        return Observed(now, answers, n_classes, gold, desk.audits, stream, joined, withheld)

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
                np.append(desk.audits.labels, desk.actions.audit(desk.component, wanted)),
            )
            seen = replace(seen, audits=desk.audits)
        return seen

    def _record(self, desk: Desk, findings: Findings) -> None:
        now, recorder = self.model.now, self.model.recorder
        if findings.alarm:
            desk.actions.log("alarm", value=[findings.alarm])
            period = desk.component.window or desk.component.every
            desk.actions.tally.alarm(now - period, now, self.peaks)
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
            **self.site.item_columns(findings.items[changed]),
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
        return component.audit_budget or 0
    items, _ = compact(seen.answers.item)
    cap = math.floor(component.audit_share * len(items) + 1e-9)
    left = cap - int(np.isin(seen.audits.items, items).sum())
    return left if component.audit_budget is None else min(left, component.audit_budget)
