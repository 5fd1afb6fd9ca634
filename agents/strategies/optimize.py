"""The optimisation attack of Tahmasebian et al. 2020, against any component that gives labels."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, PlainSerializer, PlainValidator

from ...core.answer_types import Numeric
from ...core.arrays import Values
from ...core.errors import InputError, SettingError, keys_under, suggest
from ...core.kinds import IN_FILE, Adapter, ByName
from ...core.mistakes import validating
from ...core.needs import CLASSES, RIGHT_ANSWERS, check
from ...inference.aggregators import Aggregator
from ...inference.components import Answers, Component, Inference
from ...inference.ratings import RaterModel
from ...inference.truth import DawidSkene
from .planning.batch import BatchPlan
from .planning.goal import Goal
from .planning.shift import ShiftPlan
from .planning.stream import StreamRule
from .planning.victim import Victim
from .ranges import Between, Ranges
from .strategy import Brief, Outlook, Turn
from .targeted import Aimed

_METHODS = ByName("method")
_VICTIMS = ByName("method", "component")


def _read_against(value: Any) -> Any:
    """A plain name may be a component's, which only shows once the scenario is whole."""
    is_name = isinstance(value, str) and not IN_FILE.fullmatch(value)
    return str(value) if is_name else _VICTIMS.read(value)


Against = Annotated[
    str | Aggregator | Component,
    PlainValidator(_read_against, json_schema_input_type=str | dict[str, Any]),
    PlainSerializer(lambda against: against if isinstance(against, str) else against.plain(), Any),
]


class Optimize(Aimed, kind="optimize"):
    """Tries its answers on a copy of the victim: lies where a task can flip, agrees elsewhere.

    On ratings and numbers it finds the shift that does most harm without getting it thrown out.
    """

    needs = "gray_box"
    requires = (RIGHT_ANSWERS,)
    planned = True
    studies = Component

    against: Against | None = None
    """A component's name, or a method. By default, the first component that gives labels, or
    else `dawid_skene` or `rater_model`."""
    reliability_weight: float | None = Field(None, ge=0, alias="lambda")
    """The weight of the ring's reliability. By default 1 with confusion matrices, else 0."""
    fits: int = Field(30, ge=2, le=10_000)
    """The most times that it tries answers on its copy of the victim, for one plan."""

    _goal: Goal
    _victim: Component
    _brief: Brief
    _shifts: ShiftPlan | None = None
    _is_running: bool = False
    _plan: BatchPlan | None = None
    _rule: StreamRule | None = None

    @classmethod
    def ranges(cls, brief: Brief) -> Ranges:
        found = {**super().ranges(brief), "lambda": [None, 0, Between(0.1, 10.0, log=True)]}
        del found["fits"]
        return found

    @property
    def rowwise(self) -> bool:  # type: ignore[override]
        return self._rule is None

    def start(self, brief: Brief) -> None:
        super().start(brief)
        self._goal = Goal(self._aim, self._to, brief.ring)
        self._brief = brief
        if isinstance(brief.answer_type, Numeric):
            self._shifts = ShiftPlan(self._goal, brief.answer_type)
            return
        check(self.kind_name, [CLASSES], brief.answer_type.offers)
        if not brief.picks_items:
            self._rule = StreamRule(self._goal, len(brief.classes))

    def study(self, components: Mapping[str, Component]) -> None:
        against = self.against
        if against is None:
            usual = RaterModel() if self._shifts else DawidSkene()
            ordered = sorted(components.values(), key=lambda one: not isinstance(one, Adapter))
            self._victim = next(filter(self._gives_labels, ordered), Inference(method=usual))
        elif isinstance(against, Aggregator):
            self._victim = Inference(method=against)
        elif isinstance(against, Component):
            self._victim = against.labeller() or against
        elif against in components:
            self._victim = components[against]
        elif against in _METHODS.choices():
            with validating("against"):
                self._victim = Inference(method=_METHODS.read(against))
        else:
            hint = suggest(against, [*components, *_METHODS.choices()])
            problem = f"it knows of no inference component and no method named {against!r}. {hint}"
            raise SettingError(("against",), problem)
        with keys_under("against"):
            check(self._victim.kind_name, self._victim.requires, self._brief.offers)
            if against is not None and not self._gives_labels(self._victim):
                raise InputError(f"{self._victim.kind_name} gives no labels to plan against")
        self._is_running = self._victim.kind_name in [one.kind_name for one in components.values()]

    def _gives_labels(self, component: Component) -> bool:
        victim = Victim(component, self._brief.answer_type, 0.0, None, self._brief.ring)
        return isinstance(component, Adapter) or victim.gives_labels()

    def notes(self) -> list[str]:
        stand_in = f"optimize plans against {self._victim.kind_name}, which no component runs"
        return [] if self._is_running else [f"{stand_in} as far as the ring knows"]

    def plan(self, outlook: Outlook) -> None:
        brief = outlook.brief
        victim = Victim(
            self._victim,
            brief.answer_type,
            outlook.gold_share,
            self.reliability_weight,
            brief.ring.child("victim"),
        )
        if (standing := self._shifts or self._rule) is not None:
            standing.revise(victim, outlook, self.fits)
        elif len(outlook.items):
            self._plan = BatchPlan(self._goal, victim, outlook, self.fits)

    def observe(self, others: Answers, own: Answers) -> None:
        if self._rule is not None:
            self._rule.observe(others, own)

    def answer(self, turn: Turn) -> Values:
        guide = self._shifts or self._rule or self._plan
        return turn.perceived if guide is None else guide.answer(turn)
