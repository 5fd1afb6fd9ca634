"""The conditions that timeline entries wait for."""

from collections.abc import Collection, Mapping, Sequence

from ..core.errors import InputError, SettingError, keys_under, suggest
from ..core.formula import Formula
from ..core.kinds import Adapter, Kind
from .schema import Scenario
from .timeline import Entry
from .timeline_runner import overlap


class Conditions:
    def __init__(self, timeline: Sequence[Entry]) -> None:
        self.waiting: dict[int, Formula] = {
            index: entry.when for index, entry in enumerate(timeline) if entry.when
        }
        self._latest: dict[str, float] = {}

    def update(self, component: str, values: Mapping[str, float]) -> bool:
        """Take in new metrics, and say whether a condition reads any of them."""
        wanted = {name for condition in self.waiting.values() for name in condition.names}
        new = {
            key: float(one)
            for name, one in values.items()
            if (key := f"{component}.{name}") in wanted
        }
        self._latest |= new
        return bool(new)

    def met(self) -> list[int]:
        """By the latest value of each metric."""
        return [
            index
            for index, condition in self.waiting.items()
            if not self._lacking(condition) and condition.values(self._latest.get, 1)[0]
        ]

    def notes(self, timeline: Sequence[Entry]) -> list[str]:
        notes = []
        for index, condition in self.waiting.items():
            reason = f"{condition} did not hold before the end"
            if lacking := self._lacking(condition):
                reason = f"this run has no metric {lacking[0]}"
            notes.append(f"timeline.{timeline[index].name or index} never happened: {reason}.")
        return notes

    def _lacking(self, condition: Formula) -> list[str]:
        return [name for name in condition.names if name not in self._latest]


def check_condition(scenario: Scenario, index: int, populations: Collection[str]) -> None:
    """Refuse a condition on a metric that cannot exist, and a clash that may or may not come."""
    entry = scenario.timeline[index]
    assert entry.when is not None
    with keys_under("timeline", index, "when"):
        if not entry.when.names:
            raise InputError("name a metric, as in COMPONENT.accuracy < 0.8")
        for name in entry.when.names:
            _check_metric(scenario, name, populations)
        entry.when.check(entry.when.names)
    is_temporary = entry.lasts or entry.ramp
    for place, other in enumerate(scenario.timeline if is_temporary else ()):
        for path in entry.paths() if other.when is None else ():
            if any(overlap(path, theirs) for theirs in other.paths()):
                problem = f"it may still hold {path} when timeline.{other.name or place} sets that"
                raise SettingError(("timeline", index, "for" if entry.lasts else "ramp"), problem)


def _check_metric(scenario: Scenario, name: str, populations: Collection[str]) -> None:
    from ..analysis.words import common_metrics  # Most runs never load the analysis.

    environment = scenario.environment
    sources: dict[str, Kind] = {"environment": environment, **scenario.components}
    source, dot, metric = name.partition(".")
    if not dot:
        raise InputError(f"say whose metric this is, as in {[*sources][-1]}.{name}")
    if source not in sources:
        raise InputError(f"no component is named {source!r}. {suggest(source, sources)}")
    if not (_is_built_in(sources[source]) and _is_built_in(environment)):
        return
    usual = [*common_metrics(environment.vocabulary), *environment.vocabulary.metrics]
    impossible = ("accuracy", "f1") if environment.headline == "rmse" else ("rmse", "mae")
    usual = [one for one in usual if not one.removeprefix("test_").startswith(impossible)]
    known = [*usual, *(f"{one}_{population}" for one in usual for population in populations)]
    if metric not in known and not metric.startswith(("test_accuracy_", "test_rmse_")):
        raise InputError(f"there is no metric {metric!r} here. {suggest(metric, known)}")


def _is_built_in(kind: Kind) -> bool:
    inner = kind.method if isinstance(kind, Adapter) else kind
    return type(inner).__module__.startswith("crowdproof.")
