"""A search for the worst attack from start to end, and its folder."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import numpy as np
import pandas as pd

from ...analysis import sweep
from ...analysis.advice.attack_page import (
    AttackResults,
    Worst,
    attack_findings,
    attack_page,
    caveat,
    verdict,
    worst_finding,
)
from ...analysis.statistics import mean_interval
from ...analysis.words import Words
from ...core import limits
from ...core.document import dump
from ...core.errors import InputError, suggest
from ...core.files import sha256
from ...core.kinds import Adapter, without_folders
from ...core.outputs import Folder
from ...formats.spreadsheet import to_csv
from ..catalog import summary
from ..loader import Source, load_scenario
from ..recording import Progress, described
from ..schema import Scenario
from ..studies.execution import Execution
from ..studies.store import open_store
from ..studies.work import run_for_metrics
from .defences import bystanders, without_rivals
from .optimizer import Search
from .race import Race
from .ring import Ring
from .runs import Gauge, Runner
from .space import Behaviour

TRIALS = 100
MOST_TRIALS = 10_000
MOST_SEEDS = 1000

_FILES = ("worst.yaml", "trials.csv", "defences.csv", "attack.json", "report.html")
_SEEDS_AT_ONCE = 5


@dataclass(frozen=True)
class WorstCase:
    """The worst attack that was found on the best defence."""

    path: Path
    """The folder with the results."""
    component: str
    """The defence whose worst case is the mildest."""
    value: float
    """The metric's mean under that attack, on seeds that the search never saw."""
    low: float
    """The lower end of its 95% interval."""
    high: float
    """The upper end of its 95% interval."""
    unattacked: float
    """The mean on the same seeds without the ring."""
    defences: pd.DataFrame
    """The rows of `defences.csv`: each `component` with its `worst` value, the best first."""
    trials: pd.DataFrame
    """The rows of `trials.csv`: each behaviour that was tried, with its `value` in the search."""
    findings: list[str]
    """The report's opening, as plain text."""
    notes: list[str]
    """What the search assumed or left out."""


def attack(
    scenario: Source,
    out: str | PathLike[str],
    *,
    population: str,
    against: str | Sequence[str],
    accounts: int,
    answers: int,
    metric: str | None = None,
    goal: Literal["lowest", "highest"] | None = None,
    trials: int = TRIALS,
    seeds: int = 20,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    on_finding: Callable[[str], None] | None = None,
) -> WorstCase:
    """Search for the worst that a `population` can do to each component in `against`, with at most
    so many `accounts` and so many `answers` in all.

    The ring drives `metric`, by default the environment's headline, in its bad direction or towards
    `goal`. Each search has so many `trials`, and its winner is measured on so many new `seeds`.
    `on_finding` is given each finding as soon as it is known. The rest is as in `sweep`.
    """
    execution, folder = Execution(jobs, scheduler, timeout), Path(out)
    settings = load_scenario(scenario, overrides).replace(sweep=None)
    defences = list(dict.fromkeys([against] if isinstance(against, str) else against))
    _check_names(settings, population, defences)
    _check_count("--accounts", accounts, 1, limits.AGENTS)
    _check_count("--answers", answers, 1, limits.BATCH_ANSWERS)
    _check_count("--trials", trials, 1, MOST_TRIALS)
    _check_count("--seeds", seeds, 2, MOST_SEEDS)
    metric = metric or settings.environment.headline
    sign = _sign(settings, metric, goal)
    cases = [
        _Case(settings, defences, Gauge(name, metric, population), sign, accounts, answers)
        for name in defences
    ]
    inputs = {str(path): sha256(path) for path in settings.input_files()}
    read = [*map(Path, inputs), *([Path(scenario)] if isinstance(scenario, str | Path) else [])]
    files = Folder(folder, read)
    files.check(_FILES, force=force)
    design = {"study": "attack", "inputs": inputs, "version": version("crowdproof")}

    def what_changed(earlier: Mapping[str, Any]) -> str | None:
        return None if earlier["design"] == design else "they are of other files or other code"

    words = Words.of(described(settings), settings.plain(), settings.populations)
    tell, manifest = on_finding or (lambda _: None), {"format": sweep.FORMAT, "design": design}
    with open_store(folder / "runs", manifest, execution, what_changed, force=force) as store:
        each = Race.usual_runs(trials) + 2 * seeds
        runner = Runner(store, inputs, execution.seconds, progress, each * len(cases))
        for one in cases:
            one.run(runner, trials, seeds)
            tell(worst_finding(one.worst, words, metric).striptags())
        store.conclude(runner.planned, runner.planned - runner.failed, runner.failed, runner.made)

    table = pd.DataFrame([row for one in cases for row in one.rows])
    cases.sort(key=lambda one: sign * one.worst.estimate.mean)
    name = Path(scenario).name if isinstance(scenario, str | Path) else "the scenario"
    ranked, best = [one.worst for one in cases], cases[0]
    results = AttackResults(name, words, metric, accounts, answers, ranked, table, sign > 0)
    findings = [sentence.striptags() for sentence in attack_findings(results)]
    for finding in (*verdict(ranked, words, metric), caveat(best.worst)):
        tell(finding.striptags())
    estimate, ranking = best.worst.estimate, pd.DataFrame(map(_row, ranked))
    result = WorstCase(
        folder, best.worst.component, estimate.mean, estimate.low, estimate.high,
        best.worst.unattacked, ranking, table, findings, best.ring.notes,
    )  # fmt: skip
    texts = dump(best.scenario), to_csv(table), to_csv(ranking), _as_json(result, results)
    files.save(dict(zip(_FILES, (*texts, attack_page(results)), strict=True)), force=True)
    return result


class _Case:
    """The search for the worst attack on one component."""

    worst: Worst
    scenario: dict[str, Any]
    """That of the worst attack, with the sweep that measured it."""

    def __init__(
        self,
        settings: Scenario,
        rivals: Sequence[str],
        gauge: Gauge,
        sign: int,
        accounts: int,
        answers: int,
    ) -> None:
        self._gauge, self._sign, self._seed = gauge, sign, settings.seed
        self._idle = [name for name in bystanders(settings) if name != gauge.component]
        alone = without_rivals(settings, set(rivals) - {gauge.component})
        self.ring = ring = Ring(
            alone, gauge.population, gauge.component, gauge.metric, accounts, answers
        )
        self.rows: list[dict[str, Any]] = []
        # One run shows a misspelt metric before any folder is made, and how long a turn is.
        model = run_for_metrics(load_scenario(self._lean(ring.values(ring.example))))
        gauge.check(model)
        ring.turn = model.world.crowd.groups[gauge.population].longest_turn or 1

    def run(self, runner: Runner, trials: int, seeds: int) -> None:
        ring, first = self.ring, self._seed + MOST_SEEDS
        errors = [""]

        def measure(behaviours: Sequence[Behaviour], places: range) -> list[list[float]]:
            scenarios = [self._lean(ring.values(one)) for one in behaviours]
            found = runner.run(scenarios, self._gauge, [first + n for n in places], _SEEDS_AT_ONCE)
            for behaviour, one in zip(behaviours, found, strict=True):
                errors.append(one.error)
                if places.start == 0:
                    self._note(behaviour, fmean(one.values), one.error)
            return [[self._sign * value for value in one.values] for one in found]

        race = Race(measure)
        search = Search(ring.space, ring.starts(race.best), trials, ring.written, first)
        for behaviours in search:
            entries = race.enter(behaviours)
            search.tell([entry.mean() for entry in entries])
            for entry in (one for one in entries if one.is_repeat):
                search.revise(entry.behaviour, math.nan)
            for entry in () if search.is_starting else race.check_leaders():
                search.revise(entry.behaviour, entry.mean())
        if (winner := race.winner()) is None:
            cause = max(errors) or "a single turn is past --answers"
            raise InputError(f"no attack on {self._gauge.component} could be measured: {cause}")
        self._measure(runner, winner, seeds)

    def _measure(self, runner: Runner, winner: Behaviour, seeds: int) -> None:
        both = [self.ring.values(winner, joins=joins) for joins in (True, False)]
        fresh = range(self._seed, self._seed + seeds)
        attacked, calm = runner.run([*map(self._lean, both)], self._gauge, fresh, _SEEDS_AT_ONCE)
        if error := attacked.error or calm.error:
            raise InputError(
                f"a run of the worst attack on {self._gauge.component} failed: {error}"
            )
        self.scenario = both[0] | {"sweep": {"seeds": seeds}}
        estimate, unattacked = mean_interval(attacked.values), mean_interval(calm.values).mean
        # Student's interval can reach past what a count or a share can be.
        if np.nanmin(attacked.values) >= 0:
            estimate = estimate._replace(low=max(estimate.low, 0.0))
        if np.nanmax(attacked.values) <= 1:
            estimate = estimate._replace(high=min(estimate.high, 1.0))
        harm = mean_interval(self._sign * np.subtract(attacked.values, calm.values))
        settings, name = load_scenario(both[0]), self._gauge.component
        strategy = settings.populations[self._gauge.population].strategy
        own = type(strategy.method if isinstance(strategy, Adapter) else strategy)
        self.worst = Worst(
            name, without_folders(self.ring.population(winner)), estimate, unattacked,
            harm.low > 0, settings.components[name].kind_name, summary(own),
        )  # fmt: skip

    def _note(self, behaviour: Behaviour, value: float, error: str) -> None:
        keys = without_folders(self.ring.population(behaviour))
        own = dict(keys.pop("strategy"))
        row = {"component": self._gauge.component, "trial": len(self.rows) + 1, "value": value}
        row |= {"error": error, "strategy": own.pop("kind")} | keys
        row |= {f"strategy.{key}": one for key, one in own.items()}
        self.rows.append(
            {
                key: json.dumps(one) if isinstance(one, dict | list) else one
                for key, one in row.items()
            }
        )

    def _lean(self, values: dict[str, Any]) -> dict[str, Any]:
        """Without the fits that cannot change what is measured."""
        idle = self._idle if self._gauge.metric != "spent" else ()
        kept = {name: one for name, one in values["components"].items() if name not in idle}
        return values | {"components": kept}


def _sign(settings: Scenario, metric: str, goal: str | None) -> int:
    """1 if the ring wants the metric high, and -1 if it wants it low."""
    if goal not in (None, "lowest", "highest"):
        raise InputError(f"--goal is lowest or highest, not {goal!r}")
    harms = (*settings.lower_is_better, "unfair_rejections", "rejections", "bans", "quit")
    is_harm = any(f"{metric}_".startswith(f"{name}_") for name in harms)
    return 1 if goal == "highest" or (goal is None and is_harm) else -1


def _check_names(settings: Scenario, population: str, defences: Sequence[str]) -> None:
    if population not in settings.populations:
        hint = suggest(population, settings.populations)
        raise InputError(f"--population: there is no population {population!r}. {hint}")
    if settings.populations[population].intent == "honest":
        raise InputError(
            f"--population: {population} is honest. Add one with intent: malicious and size: 0"
        )
    for name in defences or [""]:
        if name not in settings.components:
            hint = suggest(name, settings.components)
            raise InputError(f"--against: there is no component {name!r}. {hint}")


def _check_count(flag: str, count: int, least: int, most: int) -> None:
    if not least <= count <= most:
        raise InputError(f"{flag} must be from {least} to {most:,}, not {count}")


def _row(worst: Worst) -> dict[str, Any]:
    mean, low, high, _ = worst.estimate
    figures = {"worst": mean, "low": low, "high": high, "unattacked": worst.unattacked}
    return {"component": worst.component, **figures, "strategy": worst.ring["strategy"]["kind"]}


def _as_json(result: WorstCase, results: AttackResults) -> str:
    figures = {key: getattr(result, key) for key in ("value", "low", "high", "unattacked")}
    content = {
        **{key: None if math.isnan(value) else value for key, value in figures.items()},
        "component": result.component,
        "metric": results.metric,
        "accounts": results.accounts,
        "answers": results.answers,
        "seeds": results.defences[0].estimate.seeds,
        "ring": results.defences[0].ring,
        "findings": result.findings,
        "notes": result.notes,
    }
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"
