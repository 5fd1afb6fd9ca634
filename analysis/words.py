"""A run's or a sweep's words for its agents, items and metrics."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ..core.errors import InputError
from ..core.vocabulary import Metric, Vocabulary
from .wording import may_be_share, number, phrase

_COMMON = tomllib.loads(Path(__file__).with_name("metrics.toml").read_text("utf-8"))
TEST_SET = re.compile("(test_accuracy|test_rmse)_(?!true_labels)(.+)")
"""The key of a metric on a named test set."""
_BY_VIEW = ("accuracy", "rmse", "mae")
"""For a population these cover every item, against that population's own view of it."""


class Words(Vocabulary):
    """An environment's vocabulary, with what else it takes to describe any metric of a run."""

    populations: tuple[str, ...] = ()
    lower_is_better: tuple[str, ...] = ()
    per_period: tuple[str, ...] = ()
    period: str = "1d"
    answer_unit: str = ""
    """Of errors, where answers are points of a scale."""

    @classmethod
    def of(
        cls, info: Mapping[str, Any], settings: Mapping[str, Any], populations: Iterable[str]
    ) -> Self:
        """From the content of `run.json` or `sweep.json`, and of `scenario.yaml`."""
        stored = info.get("vocabulary") or _installed(info["environment"])
        try:
            known = {key: stored[key] for key in Vocabulary.model_fields if key in stored}
            known |= {key: info.get(key, ()) for key in ("lower_is_better", "per_period")}
            known |= _of_answer_type(settings, stored)
            period = str((settings.get("record") or {}).get("every", "1d"))
            return cls(**known, populations=tuple(populations), period=period)
        except (ValueError, TypeError, InputError) as error:
            raise InputError(f"the folder's vocabulary is damaged: {error}") from None

    @cached_property
    def _described(self) -> dict[str, Metric]:
        return common_metrics(self, self.answer_unit) | self.metrics

    def metric(self, key: str) -> Metric:
        """One that nobody has described is called by its key."""
        whole, population = self.split(key)
        found = self._described.get(whole, Metric(name=phrase(whole)))
        if whole not in self._described and (test := TEST_SET.fullmatch(whole)):
            usual = self._described[test[1]]
            meaning = f"{usual.meaning} This is on the test set {test[2]}."
            return usual.replace(name=f"{usual.name} on {test[2]}", meaning=meaning, against="")
        if not population:
            return found
        part = f"As {population} sees the truth" if whole in _BY_VIEW else f"For {population} only"
        meaning = f"{found.meaning} {part}.".strip()
        return Metric(name=f"{found.name} for {population}", unit=found.unit, meaning=meaning)

    def axis(self, key: str) -> str:
        """A metric's name with its unit."""
        metric = self.metric(key)
        is_implied = metric.name.lower().endswith(metric.unit.lower())
        return metric.name if is_implied else f"{metric.name} ({metric.unit})"

    def spoken(self, key: str) -> str:
        """A metric's name in the middle of a sentence."""
        name = self.metric(key).name
        return name[:1].lower() + name[1:] if name[1:2].islower() else name

    def is_harm(self, key: str) -> bool:
        """Whether less of a metric is better."""
        return key in self.lower_is_better or self.split(key)[0] in self.lower_is_better

    def caption(self, key: str) -> str:
        """What a metric means, and which way is good."""
        return f"{self.metric(key).meaning} {'Lower is better.' * self.is_harm(key)}".strip()

    def caption_by_population(self, key: str) -> str:
        view = " Each population has its own view of the truth." * (key in _BY_VIEW)
        return self.caption(key) + view

    def number(self, key: str, value: float) -> str:
        """A count or a rank has no decimals, and a small p-value is not 0."""
        unit = self.metric(key).unit
        if 0 < abs(value) < 0.0005:
            return f"{value:.1e}"
        is_whole = float(value).is_integer() and (unit.startswith("1 is") or not may_be_share(unit))
        return f"{value:,.0f}" if is_whole else number(value)

    def repeated(self, metrics: pd.DataFrame) -> list[str]:
        """The metrics for one population that equal the whole's, as when there is only one ring."""
        values = {str(key): own.tolist() for key, own in metrics.groupby("metric")["value"]}
        wholes = {key: self.split(key)[0] for key in values}
        return [
            key
            for key, whole in wholes.items()
            if whole != key and values[key] == values.get(whole)
        ]

    def counted(self, count: float, noun: str) -> str:
        return f"{count:,.0f} {noun if count == 1 else self.plural(noun)}"

    def outcome(self, name: str) -> str:
        """One of `measures.OUTCOMES`, as this environment says it."""
        return {"right": self.right, "wrong": self.wrong}.get(name, name)

    def event(self, name: str) -> str:
        return self.events.get(name, self.answer if name == "answer" else name)

    def split(self, key: str) -> tuple[str, str]:
        """`METRIC_POPULATION` as its two parts. Any other key has no population."""
        for population in () if key in self._described else self.populations:
            whole = key.removesuffix(f"_{population}")
            if whole != key and whole in self._described:
                return whole, population
        return key, ""


def common_metrics(words: Vocabulary, answer_unit: str = "") -> dict[str, Metric]:
    """The metrics that any environment can give, in this one's nouns."""
    nouns = {
        f"{key}s": words.plural(getattr(words, key)) for key in ("agent", "item", "answer", "turn")
    }
    nouns["scale"] = answer_unit or f"units of the {nouns['answers']}"
    found = {}
    for key, row in _COMMON.items():
        name, unit, meaning = (row[part].format_map(nouns) for part in ("name", "unit", "meaning"))
        found[key] = Metric(**row | {"name": phrase(name), "unit": unit, "meaning": meaning})
    return found


def _of_answer_type(settings: Mapping[str, Any], stored: Mapping[str, Any]) -> dict[str, Any]:
    """A rating one point from the truth is hardly "wrong". An environment's own verdict stands."""
    kind = (settings.get("environment") or {}).get("answer_type")
    if (kind.get("kind") if isinstance(kind, Mapping) else kind) != "scale":
        return {}
    verdicts = {
        "right": "exact",
        "wrong": "off",
        "verdict": "A rating is exact if it is the true point of the scale, and otherwise off, "
        "by however little.",
    }
    return {"answer_unit": "scale points"} | ({} if stored.get("verdict") else verdicts)


def _installed(environment: str) -> dict[str, Any]:
    """For a folder from before vocabularies were stored. A user's file is never run for this."""
    from ..core.kinds import kinds

    kind = kinds().get("environment", {}).get(environment)
    return getattr(kind, "vocabulary", Vocabulary()).plain()
