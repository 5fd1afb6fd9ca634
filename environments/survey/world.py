"""A running survey."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from ...agents import Account, Brief, Population
from ...agents.answering import Response, Shown
from ...agents.group import LivePopulation
from ...agents.respondent.agent import Form, Respondent, RespondentPopulation
from ...agents.respondent.brief import SurveyBrief
from ...agents.respondent.strategy import RespondentStrategy
from ...agents.strategies.simple import Constant
from ...agents.worker.agent import Worker
from ...core import needs
from ...core.answer_types import Options
from ...core.arrays import UNKNOWN, Bools, Floats, Ints
from ...core.errors import SettingError, keys_under
from ...core.model import Model
from ...core.recorder import Coded
from ...core.units import HOUR, MINUTE
from ...formats.questionnaire_files import read_questionnaire
from ...inference.checks import read_qsf
from ...inference.components import Answers, Component, Findings, Observed
from ...inference.components.compare_arms import ARMS, CompareArms
from ..base.environment import Environment
from ..base.turns import Turns, assignment_id
from ..marketplace import Hit, MarketWorld, Offer
from .answering import ShownForm, fill_in, keys_and_shifts
from .catalogue import Catalogue
from .forms import places_of_checks, sample
from .settings import SurveySettings
from .submissions import Submissions, is_listed, quality


class _HandedIn(NamedTuple):
    form: Form
    good: bool
    price: float


class SurveyWorld(MarketWorld):
    window_unit = "assignment"
    settings: SurveySettings

    def __init__(self, model: Model, settings: SurveySettings) -> None:
        source = settings.questionnaire
        with keys_under("questionnaire"):
            contents = (
                read_questionnaire(source, read_qsf)
                if isinstance(source, Path)
                else source.contents()
            )
        table, dealing = model.recorder["items"], model.stream.child("arms")
        self.catalogue = catalogue = Catalogue(contents, settings, table, dealing)
        items = catalogue.items
        self.size = len(items) + catalogue.count
        super().__init__(model, settings)
        model.notes += catalogue.notes
        model.recorder["events"].declare({"answer": "id", "hit": "id"})
        if settings.arms:
            model.recorder["events"].declare({"arm": "text"})
        self.classes = [str(point + 1) for point in range(catalogue.widest)]
        self.answer_type, self.item_table = Options.of(self.classes), catalogue.item_table
        self.item_names = [item.name for item in items]
        self.submissions = Submissions(len(items))
        self._first_check = catalogue.first_check(settings.checks.harden)
        self._items_effort = float(catalogue.effort[: len(items)].sum())
        self._forms = model.stream.child("forms")
        self._waiting: dict[int, _HandedIn] = {}
        self._longest_window = 0.0
        self.answer_key = catalogue.key
        self._measured_at = 0.0
        self._honest: tuple[bytes, Floats | None] = b"", None
        self._fitted: tuple[float, Floats | None] = -1.0, None

    @property
    def offers(self) -> set[str]:
        own = {needs.QUESTIONNAIRE, ARMS} if self.settings.arms else {needs.QUESTIONNAIRE}
        return (super().offers | own) - {needs.RIGHT_ANSWERS}

    def foresee(self, name: str, population: Population) -> None:
        assert isinstance(population, RespondentPopulation)
        strategy, longest = population.strategy.method, int(self.catalogue.key.points.max())
        if isinstance(strategy, Constant) and strategy.label not in (None, *self.classes[:longest]):
            problem = f"expected a scale point from 1 to {longest}, not {strategy.label!r}"
            raise SettingError(("strategy", "label"), problem)
        super().foresee(name, population)

    def offer(self) -> Offer:
        rules = self.settings
        price = rules.price(rules.assignments)
        return Offer(rules.hits_per_day, self.size, rules.assignments, rules.hit_lifetime, price)

    def terms(self) -> tuple[float, float]:
        return self.settings.reward, self._items_effort + self.catalogue.count

    def configure(self, settings: Environment) -> None:
        super().configure(settings)
        self._first_check = self.catalogue.first_check(self.settings.checks.harden)

    # Respondents

    def new_account(self) -> Respondent:
        return Respondent(self.model, self)

    def brief(self, population: str) -> Brief:
        usual: dict[str, Any] = vars(super().brief(population)) | {
            "n_items": len(self.catalogue.items)
        }
        return SurveyBrief(**usual, arms=list(self.settings.arms or ()))

    def populate(self, populations: Mapping[str, Population]) -> None:
        super().populate(populations)
        self._check_components()
        for name, population in populations.items():
            assert isinstance(population, RespondentPopulation)
            pace = population.activity.seconds_per_task.mean() * (population.strategy.pace or 1)
            if 2 * pace * self._items_effort > self.assignment_duration:
                self.model.notes.append(
                    f"{name} needs about {pace * self._items_effort / MINUTE:,.0f} minutes for the "
                    "questionnaire, so some will run out of time. Consider a longer "
                    "assignment_duration"
                )

    def form_for(self, respondent: Respondent, hit: int) -> Form:
        """Which checks a respondent gets. Where they stand is drawn later, for many at once."""
        catalogue, draw = self.catalogue, self.settings.checks.draw
        source = respondent.stream if draw == "assignment" else self._forms
        stream = source.child("form", -1 if draw == "run" else hit)
        rows = sample(stream, len(catalogue.bank), catalogue.count)
        checks = [self._first_check + row for row in rows]
        effort = self._items_effort + sum(map(catalogue.effort.item, checks))
        group = self.crowd.groups[respondent.population]
        pace = cast(RespondentStrategy, group.strategy).pace_of(group.brief, respondent.unique_id)
        return Form(hit, checks, stream.key, effort, pace)

    def hand_in(self, worker: Worker, hit: Hit, now: float, seconds: float) -> None:
        assert isinstance(worker, Respondent)
        handed_in = _HandedIn(worker.form, worker.intent == "honest", hit.price)
        self._waiting[assignment_id(worker)] = handed_in
        super().hand_in(worker, hit, now, seconds)

    # Answers. Every turn has `size` of them, so they can be laid out with a row for each turn.

    def truth(self, items: Ints) -> Ints:
        return self.catalogue.truth[items]

    def gold(self, items: Ints) -> Ints:
        return self.truth(items)

    def show(self, turns: Turns) -> Shown:
        forms = [self._waiting[one].form for one in turns.assignment[:: self.size].tolist()]
        is_check = np.zeros((len(forms), self.size), dtype=bool)
        keys = np.array([form.key for form in forms], dtype=np.uint64)
        np.put_along_axis(
            is_check, places_of_checks(keys, self.size, self.catalogue.count), True, axis=1
        )
        items = (np.cumsum(~is_check, axis=1) - 1).ravel()
        items[is_check.ravel()] = [check for form in forms for check in form.checks]

        log_odds = turns.drift
        if log_odds is not None:
            # That is the drift at the end. On an earlier item, the respondent was fresher.
            seconds = self._seconds(items, turns.seconds).reshape(-1, self.size)
            to_go = (seconds.sum(axis=1, keepdims=True) - seconds.cumsum(axis=1)).ravel()
            fatigue = np.array([one.drift.fatigue if one.drift else 0 for one in turns.agents])
            log_odds = log_odds - fatigue[turns.who] * to_go / HOUR
        return ShownForm(
            items,
            self.truth(items),
            log_odds,
            gold=is_check.ravel(),
            occasion=turns.slots // self.size,
            content=items,
            arm=self._arms(turns.assignment),
        )

    def respond(
        self, group: LivePopulation, agents: Sequence[Account], who: Ints, shown: Shown, slots: Ints
    ) -> Response:
        confuses, others = self.settings.checks.confuses, self.others(group)
        return fill_in(self.catalogue, confuses, group, agents, who, shown, others)

    def record_answers(self, answers: Answers, correct: Ints, disguised: Bools, **own: Any) -> None:
        key, assignments = self.catalogue.key, answers.assignment[:: self.size]
        handed_in = [self._waiting.pop(assignment) for assignment in assignments.tolist()]
        is_check = key.is_check(answers.item)
        correct = np.full(len(answers), UNKNOWN)  # A check can have several right options.
        correct[is_check] = key.passes(answers.item[is_check], answers.answer[is_check])
        self.submissions.add(
            time=answers.time[:: self.size],
            assignment=assignments,
            good=[one.good for one in handed_in],
            price=[one.price for one in handed_in],
            opinions=answers.answer[~is_check].reshape(len(assignments), -1) + 1,
        )
        if (arms := self._arms(answers.assignment)) is not None:
            own["arm"] = Coded(arms, list(self.settings.arms or ()))
        super().record_answers(
            replace(answers, seconds=self._seconds(answers.item, answers.seconds)),
            correct,
            disguised,
            hit=np.repeat([one.form.hit for one in handed_in], self.size),
            **own,
        )

    def answer_column(self, answers: Ints) -> Ints:
        return answers + 1

    def _arms(self, assignments: Ints) -> Ints | None:
        design = self.catalogue.key.design
        return design.arm_of(assignments[:: self.size]).repeat(self.size) if design else None

    def _seconds(self, items: Ints, evenly: Floats) -> Floats:
        """Each turn's time, shared among its items by the length of their text."""
        effort = self.catalogue.effort[items].reshape(-1, self.size)
        return np.asarray(evenly * (effort / effort.mean(axis=1, keepdims=True)).ravel())

    # The requester

    def _check_components(self) -> None:
        compares = False
        for component in self.components.values():
            self._longest_window = max(self._longest_window, component.window or math.inf)
            if compares and component.rejects:
                self.model.notes.append(
                    f"{component.kind_name} comes after compare_arms, which therefore counts the "
                    "latest work before it is screened. Put the screens first"
                )
            compares |= isinstance(component, CompareArms)

    def reject(self, work: Answers) -> Ints:
        work = work[:: self.size]  # One row stands for a submission.
        refunded = super().reject(work)
        self.submissions.drop(work.assignment, refunded)
        return refunded

    # Metrics

    def measure(self, component: Component, seen: Observed, findings: Findings) -> dict[str, float]:
        """As if the component had its way, after what was rejected before it looked."""
        assert findings.flagged is not None
        records = self.submissions.since(seen.now - (component.window or math.inf))
        assignments = records["assignment"]
        flagged = is_listed(assignments, findings.flagged)
        kept = is_listed(assignments, seen.answers.assignment[:: self.size]) & ~flagged
        unpaid = np.where(
            is_listed(assignments, seen.with_withheld().assignment[:: self.size]),
            flagged & (records["time"] >= seen.now - self.settings.approval_delay),
            records["refunded"],
        )
        if self._fitted[0] != seen.now:  # The components that are due together share it.
            self._fitted = seen.now, self._honest_mean()
        return quality(records, kept, ~unpaid, self._fitted[1])

    def measure_world(self) -> dict[str, float]:
        """Of what came in since the last reading, less what has really been rejected."""
        records = self.submissions.since(self._measured_at)
        values = quality(records, ~records["dropped"], ~records["refunded"], self._honest_mean())
        self._measured_at = now = self.model.now
        # A timeline can lengthen a window, and the log then reaches further back.
        self.submissions.forget(self.log.all().time[:1].min(initial=now - self._longest_window))
        return values | {"submissions": len(records)} | super().measure_world()

    def _honest_mean(self) -> Floats | None:
        honest = [
            account
            for group in self.crowd.groups.values()
            if group.settings.intent == "honest"
            for account in group.members.values()
        ]
        keys, shifts = keys_and_shifts(honest)
        # The honest seldom change between one reading and the next.
        if (who := keys.tobytes() + shifts.tobytes()) != self._honest[0]:
            self._honest = who, self.catalogue.mean_opinions(keys, shifts) if honest else None
        return self._honest[1]
