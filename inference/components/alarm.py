"""An alarm on attack peaks, from what any operator can see of a period's answers."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from pydantic import Field

from ...core.arrays import Floats, Ints, compact, known
from ...core.units import Share
from .component import Findings, Observed, Periodic

_BASELINE_PERIODS = 50
_FEWEST_ACCOUNTS = 10


class Reading(NamedTuple):
    mean: float
    variance: float
    """Of the mean."""


class Alarm(Periodic, kind="alarm"):
    """Rings when a period's answers stray from those of the quiet periods before it.

    It watches disagreement, errors on gold, new accounts, the mean answer and speed. With an
    `action`, it acts on the work of the accounts that joined in that period.
    """

    changeable = (*Periodic.changeable, "false_alarm_rate")

    false_alarm_rate: Share = Field(0.01, gt=0)
    """How often it may ring in a period like the earlier ones."""
    warm_up: int = Field(2, ge=1, le=_BASELINE_PERIODS)
    """How many periods it assumes to be quiet before it can ring."""

    _quiet: dict[str, list[Reading]] = {}

    def labeller(self) -> None:
        return None

    def fit(self, seen: Observed) -> Findings:
        since = seen.now - (self.window or self.every)
        answers = seen.answers
        recent = answers.time >= since
        is_new = seen.joined >= max(since, math.ulp(0))
        readings = {}
        for signal, values in (
            _signals(seen) | {"new accounts": is_new.astype(np.float64)}
        ).items():
            rows = recent & ~np.isnan(values)
            if reading := _reading(values[rows], answers.account[rows], answers.item[rows]):
                readings[signal] = reading
        limit = -NormalDist().inv_cdf(self.false_alarm_rate / 2 / max(len(readings), 1))
        strayed = [
            signal for signal, reading in readings.items() if self._z(signal, reading) > limit
        ]
        if not strayed:
            for signal, reading in readings.items():
                self._quiet[signal] = [*self._quiet.get(signal, []), reading][-_BASELINE_PERIODS:]
        flagged = np.unique(answers.assignment[is_new & bool(strayed)])
        return Findings(flagged=flagged, alarm=", ".join(strayed))

    def _z(self, signal: str, reading: Reading) -> float:
        quiet = np.array(self._quiet.get(signal, []))
        if len(quiet) < self.warm_up:
            return 0.0
        means, variances = quiet.T
        # Periods can differ by more than sampling explains, and a few can agree by luck.
        usual = max(variances.mean(), means.var(ddof=1) if len(means) > 1 else 0.0)
        spread = math.sqrt(max(usual, reading.variance) + usual / len(means))
        return float(abs(reading.mean - means.mean()) / (spread + 1e-9))


def _signals(seen: Observed) -> dict[str, Floats]:
    """A value for each answer, or NaN where the signal does not apply."""
    answers = seen.answers
    _, item = compact(answers.item)
    given = answers.answer
    if given.dtype.kind == "f":  # Numbers agree when they lie in the same fifth of the range.
        given = (4.999 * seen.answer_type.loss(given, seen.answer_type.guess(0 * given))).astype(
            int
        )
    _, choice = compact(item * (int(given.max(initial=0)) + 1) + given)
    others, alike = np.bincount(item)[item] - 1, np.bincount(choice)[choice] - 1
    gold = seen.gold.label_of(answers.item)
    return {
        "disagreement": np.where(others > 0, 1 - alike / np.maximum(others, 1), np.nan),
        "errors on gold": np.where(
            known(gold), seen.answer_type.loss(answers.answer, gold), np.nan
        ),
        "mean answer": answers.answer.astype(np.float64),
        "speed": np.log1p(answers.seconds),
    }


def _reading(values: Floats, accounts: Ints, items: Ints) -> Reading | None:
    """Answers of one account go together, and so do those to one item; both widen the error."""
    if len(compact(accounts)[0]) < _FEWEST_ACCOUNTS:
        return None
    residuals = (values - values.mean()) / len(values)
    variance = sum(
        (np.bincount(compact(ids)[1], residuals) ** 2).sum() for ids in (accounts, items)
    )
    return Reading(float(values.mean()), float(variance))
