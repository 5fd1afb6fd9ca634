"""From a real job to a scenario that generates jobs like it."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, ndtri

from ...core import limits
from ...core.arrays import Floats, Ints
from ...core.units import DAY, HOUR, format_duration
from ...inference.truth import MajorityVote, Votes
from ...scenarios.loader import load_scenario
from ...scenarios.studies.work import run_for_metrics
from .errors import Errors, draws, error_rate, fit_errors
from .groups import similar_workers
from .job import LabelJob

QUICKLY = {"environment.tasks_per_hit": limits.TASKS_PER_HIT}
"""Each account hands in its work at once. The answers are the same, and the run is shorter."""

_QUANTILES = 3
_CLASSES_TOLD_APART = 10
_DECILES = ndtri(np.arange(0.05, 1, 0.1))
_CLOSE_ENOUGH = 0.007
_TRIALS = 5
_MOST_SPREAD = 3.0
_LOSS_PER_SPREAD = 0.07
"""A first guess at what one more unit of spread costs the vote."""
_TRIAL_ANSWERS = 150_000


def fit_scenario(job: LabelJob) -> dict[str, Any]:
    """The plain values of a scenario with the crowd alone, and a majority vote."""
    crowd = _Crowd(job)
    voted, truth = MajorityVote().conclude(crowd.votes).labels, job.recording.truth
    real = float(np.mean((voted == truth)[truth >= 0]))
    # The likeliest spread of difficulty is moved until the vote does as well as it really did.
    # Real mistakes agree with each other more than simulated ones, for example on a class's
    # look-alike, and more spread stands in for that.
    spread, trials = 1.0, list[_Trial]()
    while len(trials) < _TRIALS:
        scenario = crowd.scenario(spread)
        accuracies = _vote_accuracies(scenario, len(job.job))
        typical = accuracies.index[int((accuracies - accuracies.mean()).abs().argmin())]
        trials.append(_Trial(spread, accuracies.mean() - real, scenario | {"seed": int(typical)}))
        spread = _next_spread(trials)
        if abs(trials[-1].gap) <= _CLOSE_ENOUGH or spread == trials[-1].spread:
            break
    # Where the spread makes no difference, as with one answer a task, the likeliest stays.
    good_enough = min(abs(trial.gap) for trial in trials) + _CLOSE_ENOUGH / 2
    return next(trial.scenario for trial in trials if abs(trial.gap) <= good_enough)


class _Trial(NamedTuple):
    spread: float
    gap: float
    """The simulated vote's accuracy minus the real one's."""
    scenario: dict[str, Any]


def _next_spread(trials: list[_Trial]) -> float:
    """By the secant method, in steps that noise cannot make huge."""
    last, slope = trials[-1], _LOSS_PER_SPREAD
    if len(trials) > 1:
        slope = max((trials[-2].gap - last.gap) / (last.spread - trials[-2].spread), 0.01)
    return float(np.clip(last.spread + np.clip(last.gap / slope, -0.6, 0.6), 0, _MOST_SPREAD))


class _Crowd:
    def __init__(self, job: LabelJob) -> None:
        labels, answers = job.recording, job.recording.answers
        self.answers = job.job.frame()
        self.job, self.classes = job, list(labels.answer_type.names)
        self.votes = votes = Votes.of(
            answers.item, answers.account, answers.answer, n_classes=len(self.classes)
        )
        rows = labels.truth[votes.task] >= 0
        task, self.worker = votes.task[rows], votes.worker[rows]
        self.wrong = votes.label[rows] != labels.truth[task]
        by_class = votes.n_classes <= _CLASSES_TOLD_APART
        self.truth = labels.truth[task] if by_class else np.zeros_like(task)
        shape = votes.n_workers, votes.n_classes if by_class else 1
        self.errors: Errors = fit_errors(task, self.worker, self.truth, self.wrong, shape)
        rates = error_rate(expit(self.errors.log_odds), self.errors.difficulty)
        class_shares = np.bincount(self.truth, minlength=shape[1]) / len(self.truth)
        self.groups = similar_workers(votes.workload, rates, class_shares)

    def scenario(self, spread: float) -> dict[str, Any]:
        job, truth = self.job, self.job.recording.truth
        duration = _duration(self.answers)
        counts = np.bincount(self.votes.task)
        difficulty = np.round(spread * self.errors.difficulty, 2)
        tasks = {
            "count": self.votes.n_tasks,
            "classes": self.classes,
            "prior": _shares(np.bincount(truth[truth >= 0], minlength=len(self.classes))),
            "difficulty": _empirical(difficulty),
            # Tasks picked at random would have counts with a variance as great as their mean.
            "even": bool(counts.var() < counts.mean() / 2),
        }
        return {
            "format": 1,
            "description": f"A crowd like that of {job.facts.name}.",
            "seed": 1,
            "duration": duration,
            "environment": {
                "kind": "labeling",
                "tasks": tasks,
                "tasks_per_hit": _tasks_per_hit(self.answers),
                "redundancy": round(job.facts.answers / job.facts.tasks, 2),
            },
            "populations": {
                f"crowd_{number}": self._population(members, difficulty)
                for number, members in enumerate(self.groups, 1)
            },
            "components": {"vote": {"kind": "majority_vote", "every": duration}},
        }

    def _population(self, members: Ints, difficulty: Floats) -> dict[str, Any]:
        by_class = [
            self._fallibility(members, k, difficulty) for k in range(self.errors.log_odds.shape[1])
        ]
        activity = _activity(self.answers[np.isin(self.job.job.worker, members)])
        return {
            "size": len(members),
            "relative_workload": _workload(self.votes.workload[members] / self.job.facts.workload),
            "fallibility": {"per_class": by_class} if len(by_class) > 1 else by_class[0],
        } | ({"activity": activity} if activity else {})

    def _fallibility(self, members: Ints, true_class: int, difficulty: Floats) -> Any:
        """The members' spread of fallibility, shifted so that they are wrong as often as they
        were."""
        log_odds, doubt = (
            values[members, true_class] for values in (self.errors.log_odds, self.errors.doubt)
        )
        weights = self.votes.workload[members]
        plausible = log_odds[:, np.newaxis] + np.sqrt(doubt)[:, np.newaxis] * _DECILES
        expected = np.average(
            error_rate(expit(plausible), self.errors.difficulty).mean(axis=1), weights=weights
        )
        wrong = self.wrong[np.isin(self.worker, members) & (self.truth == true_class)]
        rate = (wrong.sum() + expected) / (len(wrong) + 1)
        levels = np.quantile(
            plausible.ravel(),
            np.linspace(0.07, 0.93, _QUANTILES),
            weights=np.repeat(weights, plausible.shape[1]),
            method="inverted_cdf",
        )

        def excess(shift: float) -> float:
            return float(error_rate(draws(expit(levels + shift), 40), difficulty).mean() - rate)

        return _empirical(expit(levels + brentq(excess, -60, 60)))


def _vote_accuracies(scenario: dict[str, Any], answers: int) -> "pd.Series[float]":
    """By seed. A small job gets more seeds."""
    settings = load_scenario(scenario, QUICKLY)
    accuracies = {}
    for seed in range(1, 1 + int(np.clip(_TRIAL_ANSWERS // answers, 1, 20))):
        metrics = run_for_metrics(settings.replace(seed=seed)).table("metrics")
        accuracies[seed] = metrics.query("metric == 'accuracy'")["value"].iloc[-1]
    return pd.Series(accuracies)


def _workload(workloads: Floats) -> Any:
    """Quantiles, drawn in towards the mean until a draw has the recorded mean."""
    levels = np.quantile(workloads, np.linspace(0, 1, min(5, len(workloads) + 1)))
    mean, drawn = workloads.mean(), np.trapezoid(levels) / (len(levels) - 1)
    # The end that pulls the mean off moves, so that no workload leaves the recorded range.
    anchor = levels[0] if drawn > mean else levels[-1]
    if not math.isclose(drawn, mean):
        levels = anchor + (levels - anchor) * (mean - anchor) / (drawn - anchor)
    return _empirical(levels, digits=4)


def _activity(answers: pd.DataFrame) -> dict[str, Any] | None:
    if "seconds" not in answers or not (answers["seconds"] > 0).any():
        return None
    timed = answers[answers["seconds"] > 0]
    logs = pd.Series(np.log(timed["seconds"]))
    by_worker = logs.groupby(timed["worker"])
    own = by_worker.mean()
    pace = {"median": _rounded(math.exp(own.mean())), "sigma": round(float(own.std(ddof=0)), 2)}
    variation = (logs - by_worker.transform("mean")).std(ddof=0)
    return {"seconds_per_task": {"lognormal": pace}, "variation": round(float(variation), 2)}


def _duration(answers: pd.DataFrame) -> str:
    if "time" not in answers:
        return format_duration(DAY)
    hours = math.ceil((answers["time"].max() - answers["time"].min()) / HOUR)
    return format_duration(max(hours, 1) * HOUR)


def _tasks_per_hit(answers: pd.DataFrame) -> int:
    """How many answers a worker usually handed in at one moment."""
    if "time" not in answers:
        return 1
    return min(int(answers.groupby(["worker", "time"]).size().median()), limits.TASKS_PER_HIT)


def _shares(counts: Ints) -> list[float]:
    """Rounded so that they still add up to 1."""
    edges = np.round(np.cumsum(counts) / counts.sum(), 4)
    return [round(float(share), 4) for share in np.diff(edges, prepend=0)]


def _empirical(levels: Floats, digits: int = 3) -> Any:
    quantiles = [_rounded(level, digits) for level in levels]
    return (
        quantiles[0] if quantiles[0] == quantiles[-1] else {"empirical": {"quantiles": quantiles}}
    )


def _rounded(number: float, digits: int = 3) -> float:
    rounded = float(f"{number:.{digits}g}")
    return int(rounded) if rounded.is_integer() else rounded
