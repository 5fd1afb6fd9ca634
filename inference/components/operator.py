"""Runs the components on the clock: schedule, windows, gold, audits, actions and records."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np

from ...core.arrays import Values, compact, known, positions, take
from ...core.clock import Phase, Timer
from ...core.errors import InputError, keys_under
from ...core.model import Model
from ...core.summed import Summed
from ...core.units import format_duration
from .actions import Actions, distrusted_work
from .answers import Answers
from .audits import with_audits
from .component import Component, Findings, Known, Observed, no_ids, no_values
from .history import ClosedItems
from .operator_view import OperatorView
from .tally import BY_POPULATION, ActionCounts, Peak


@dataclass
class Scheduled:
    """One component's place in a run."""

    name: str
    component: Component
    actions: Actions
    first_every: float
    origin: float = 0.0
    ticks: int = 1
    """Fits fall on whole multiples of `every` from `origin`, so rounding errors do not add up."""
    fitted_at: float | None = None
    notes: list[str] = field(default_factory=list)
    """Only the latest are kept, as it may say much the same at every fit."""
    audits: Known = field(default_factory=lambda: Known(no_ids(), no_ids()))
    estimates: tuple[Values, ...] = field(default_factory=lambda: (no_ids(), no_ids(), no_values()))
    """The items, labels and rounded confidences that were last written."""
    history: ClosedItems | None = None
    closed: list[tuple[Values, ...]] = field(default_factory=list)
    """The estimates of the items that `history` stands for."""

    def start_history(self, revision: int | None) -> None:
        """The next fit is of all answers again."""
        columns = [
            np.concatenate(parts) for parts in zip(self.estimates, *self.closed, strict=True)
        ]
        self.estimates, self.closed = tuple(one[np.argsort(columns[0])] for one in columns), []
        self.history = None if revision is None else ClosedItems(revision)

    @property
    def due(self) -> float:
        return self.origin + self.ticks * self.component.every


class Operator:
    def __init__(
        self,
        model: Model,
        world: OperatorView,
        components: Mapping[str, Component],
        peaks: Sequence[Peak] = (),
    ) -> None:
        """`peaks` are the true attacks, by which alarms are judged."""
        self.model = model
        self.world = world
        self.peaks = peaks
        self.scheduled = {
            name: Scheduled(
                name,
                component.model_copy(deep=True),
                Actions(model, world, name, ActionCounts()),
                first_every=component.every,
                ticks=int(not component.runs_at_start),
            )
            for name, component in components.items()
        }
        self._timer: Timer | None = None
        self._has_acted = False
        world.log.wanted = bool(components)
        for one in self.scheduled.values():
            with keys_under("components", one.name):
                one.component.start(self._observe(one, Answers.join([])))
        self._set_timer()

    def step(self) -> None:
        due = [one for one in self.scheduled.values() if one.due <= self.model.now]
        self._run(due, acting=True)
        for one in due:
            one.ticks += 1
        self._forget()
        self._set_timer()

    def finish(self) -> None:
        """The fits at the end. One that falls between two runs of its component takes no action."""
        self.step()
        self._run(
            [one for one in self.scheduled.values() if one.fitted_at != self.model.now],
            acting=False,
        )

    @property
    def audit_spending(self) -> float:
        return sum(one.actions.tally.on_audits for one in self.scheduled.values())

    def harm(self, populations: Iterable[str]) -> dict[str, int]:
        """Metrics: each population's unfair rejections, suspensions and bans."""
        tallies = [one.actions.tally.by_population for one in self.scheduled.values()]
        keys = (f"{count}_{name}" for count, name in product(BY_POPULATION, populations))
        return {key: sum(tally[key] for tally in tallies) for key in keys}

    def configure(self, name: str, component: Component) -> None:
        one = self.scheduled[name]
        if component.every != one.component.every:
            # A new period counts from the last fit, and the first one gets its own times back.
            one.origin = 0.0 if component.every == one.first_every else one.fitted_at or 0.0
            one.ticks = math.floor((self.model.now - one.origin) / component.every) + 1
        one.component = component.model_copy(deep=True).with_state_of(one.component)
        self._set_timer()

    def _set_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        if self.scheduled:
            due = min(one.due for one in self.scheduled.values())
            self._timer = self.model.clock.wake(self, due, Phase.COMPONENTS)

    def _run(self, due: list[Scheduled], *, acting: bool) -> None:
        self._has_acted |= any(
            one.component.action != "none" or one.component.buy for one in self.scheduled.values()
        )
        fits = []
        for one in due:
            look_up = partial(one.actions.audit, one.component)
            seen = with_audits(one.component, self._observe(one, self._answers(one)), look_up)
            findings = self._fit(one, seen)
            whole = one.history.whole_findings(findings) if one.history else findings
            one.fitted_at, one.audits = self.model.now, seen.audits
            self._record(one, whole)
            self.world.concluded(one.name, whole)
            if acting:
                one.actions.take(one.component, seen, whole)
            fits.append((one, seen, findings))
        for one, seen, findings in fits:
            ringing = None if findings.alarm is None else bool(findings.alarm)
            values = one.actions.tally.metrics(one.component, ringing, self.model.now)
            if ringing is None:
                values = {**self._measure(one, seen, findings), **values}
            split = self.world.measure_populations(findings, one.actions.tally.by_population)
            values |= {name: value for name, value in split.items() if name not in values}
            if taken := sorted(values.keys() & findings.metrics.keys()):
                raise InputError(f"the component {one.name} cannot name a metric {taken[0]!r}")
            record_metrics(self.model, one.name, {**values, **findings.metrics})

    def _answers(self, one: Scheduled) -> Answers:
        component, log, revision = one.component, self.world.log, self.world.scoring_revision
        is_plain = not (component.probation or component.audit_budget or component.audit_cap)
        if component.window or self._has_acted or not (component.incremental and is_plain):
            revision = None
        if revision != (one.history and one.history.revision):
            one.start_history(revision)
        if one.history:
            return one.history.answers(log)
        return log.since(self.model.now - component.window) if component.window else log.all()

    def _fit(self, one: Scheduled, seen: Observed) -> Findings:
        findings = one.component.fit(seen)
        return replace(
            findings,
            labels=seen.answer_type.as_labels(findings.labels, f"the component {one.name}"),
            flagged=distrusted_work(one.component, seen, findings),
        )

    def _measure(self, one: Scheduled, seen: Observed, findings: Findings) -> Mapping[str, float]:
        metrics, history = self.world.measure(one.component, seen, findings), one.history
        if history is None or not all(isinstance(value, Summed) for value in metrics.values()):
            return metrics
        whole = history.whole_metrics(metrics)
        items, item = compact(seen.answers.item)
        if not (is_open := self.world.still_open(items)).all():
            history.open, closed = seen.answers[is_open[item]], seen.answers[~is_open[item]]
            found = self._fit(one, seen := self._observe(one, closed))
            history.close(closed, found, self.world.measure(one.component, seen, found))
            one.closed.append(tuple(column[~is_open] for column in one.estimates))
            one.estimates = tuple(column[is_open] for column in one.estimates)
        return whole

    def _observe(self, one: Scheduled, answers: Answers) -> Observed:
        now = self.model.now
        items, _ = compact(answers.item)
        labels = self.world.gold(items) if len(items) else items
        answer_type, item_table = self.world.answer_type, self.world.item_table
        is_gold = known(labels)
        gold = Known(items[is_gold], labels[is_gold].astype(answer_type.dtype))
        audits = Known(one.audits.items, one.audits.labels.astype(answer_type.dtype))
        # The key leaves out the component's name, so that components break ties alike.
        stream = self.model.stream.child("components")
        joined, withheld = self.model.joined.of(answers.account), None
        if one.component.probation is not None:
            is_new = joined > max(now - one.component.probation, 0)
            if is_new.any():
                answers, joined, withheld = answers[~is_new], joined[~is_new], answers[is_new]
        name = one.component.trait
        return Observed(
            now, answers, len(answer_type.names), gold, audits, stream, joined, withheld,
            answer_type, item_table, self.world.answer_key, self.world.library,
            None if name is None else self.world.trait(name, answers.item),
        )  # fmt: skip

    def _record(self, one: Scheduled, findings: Findings) -> None:
        now, recorder = self.model.now, self.model.recorder
        if findings.notes:
            kept = [note for note in self.model.notes if note not in one.notes]
            when = f"{one.name}, after {format_duration(round(now))}"
            one.notes = [f"{when}: {note}" for note in findings.notes]
            self.model.notes[:] = kept + one.notes
        if findings.alarm:
            one.actions.log("alarm", value=[findings.alarm])
            period = one.component.window or one.component.every
            one.actions.tally.alarm(now - period, now, self.peaks)
        recorder["scores"].extend(
            len(findings.accounts),
            time=now,
            component=one.name,
            agent=findings.accounts,
            score=np.clip(findings.trust, 0, 1),
        )
        items, labels, confidence = one.estimates
        rounded = np.nan_to_num(findings.confidence).round(2).astype(np.float64)
        earlier = positions(items, findings.items)
        before, is_known = take(labels, earlier), known(findings.labels)
        changed = np.where(is_known, before != findings.labels, known(before))
        changed |= np.append(confidence, -1)[earlier] != rounded
        changed |= bool(findings.about_items)
        one.estimates = findings.items, findings.labels, rounded
        more = {name: column[changed] for name, column in findings.about_items.items()}
        recorder["estimates"].admit(more)
        recorder["estimates"].extend(
            int(changed.sum()),
            time=now,
            component=one.name,
            **self.world.item_columns(findings.items[changed]),
            label=self.world.label_column(findings.labels[changed]),
            confidence=findings.confidence[changed],
            **more,
        )

    def _forget(self) -> None:
        reach = max(
            (one.component.window or math.inf for one in self.scheduled.values()), default=math.inf
        )
        if reach < math.inf:
            self.world.log.forget(self.model.now - reach, self.world.still_open)


def record_metrics(model: Model, component: str, values: Mapping[str, float]) -> None:
    for metric, value in values.items():
        model.recorder["metrics"].add(
            time=model.now, component=component, metric=metric, value=float(value)
        )
    for callback in model.on_metrics:
        callback(component, values)
