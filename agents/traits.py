"""The traits that are more than a number: intent, fallibility and knowledge."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
from pydantic import AfterValidator, BeforeValidator, PlainSerializer, model_validator

from ..core.arrays import Floats, Keys
from ..core.distributions import PROBABILITY, Probability
from ..core.errors import InputError, SettingError, nearest
from ..core.settings import Settings
from ..core.units import Share, parse_share

Intent = Literal["honest", "careless", "malicious"]
Box = Literal["black_box", "gray_box", "white_box"]
BOXES: tuple[Box, ...] = get_args(Box)


def _check_confusion(rows: list[list[float]]) -> list[list[float]]:
    if not rows or any(len(row) != len(rows) for row in rows):
        raise InputError("a confusion matrix has one row and one column for each class")
    for number, row in enumerate(rows):
        if abs(sum(row) - 1) > 1e-3:
            raise SettingError((number,), f"each row must add up to 1, not {sum(row):g}")
    return rows


Confusion = Annotated[list[list[Share]], AfterValidator(_check_confusion)]


class Fallibility(Settings):
    """The probability of misperceiving an item. Exactly one of the three forms is set."""

    overall: Probability | None = None
    per_class: Annotated[
        list[Probability] | None, BeforeValidator(lambda v: v if isinstance(v, list) else [v])
    ] = None
    """Drawn anew for each true class, or a list with an entry for each."""
    confusion: Confusion | None = None
    """[true class][perceived class]"""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if sum(form is not None for form in (self.overall, self.per_class, self.confusion)) != 1:
            raise InputError("give one of a number, a distribution, per_class or confusion")
        return self

    def check(self, n_classes: int) -> None:
        if self.overall is None and not n_classes:
            raise SettingError(
                ("fallibility",), "numbers have no classes: give one share of the range"
            )
        if self.confusion is not None and len(self.confusion) != n_classes:
            problem = f"has {len(self.confusion)} rows, but there are {n_classes} classes"
            raise SettingError(("fallibility", "confusion"), problem)
        if self.per_class is not None and len(self.per_class) not in (1, n_classes):
            problem = f"has {len(self.per_class)} entries, but there are {n_classes} classes"
            raise SettingError(("fallibility", "per_class"), problem)

    def draw(self, keys: Keys, n_classes: int) -> Floats:
        """[agent, true class], with a single column if the class does not matter."""
        if self.overall is not None:
            return self.overall.draw(keys, "fallibility")[:, np.newaxis]
        if self.per_class is not None:
            traits = self.per_class * (n_classes // len(self.per_class))
            return np.column_stack([t.draw(keys, f"fallibility {k}") for k, t in enumerate(traits)])
        return np.tile(1 - np.diag(np.array(self.confusion)), (len(keys), 1))


def _read_fallibility(value: Any) -> Any:
    forms = ("per_class", "confusion")
    if isinstance(value, Fallibility):
        return value
    if isinstance(value, Mapping) and any(nearest(key, forms) for key in value):
        return value
    return Fallibility.model_construct(overall=PROBABILITY.read(value))


def _write_fallibility(fallibility: Fallibility) -> Any:
    [(form, value)] = fallibility.plain().items()
    if form == "per_class" and len(value) == 1:
        return {form: value[0]}
    return value if form == "overall" else {form: value}


FallibilityField = Annotated[
    Fallibility,
    BeforeValidator(_read_fallibility, json_schema_input_type=Probability | dict[str, Any]),
    PlainSerializer(_write_fallibility),
]


class Knowledge(Settings):
    """What an agent may see beyond its own items."""

    box: Box = "black_box"
    share: float = 0.0
    """Of the others' answers."""

    def __str__(self) -> str:
        return f"gray_box {self.share:g}" if self.box == "gray_box" else self.box

    def grants(self, needed: Box) -> bool:
        return BOXES.index(self.box) >= BOXES.index(needed)


def _read_knowledge(value: Any) -> Knowledge:
    if isinstance(value, Knowledge):
        return value
    if value in ("black_box", "white_box"):
        return Knowledge(box=value, share=float(value == "white_box"))
    if isinstance(value, Mapping) and list(value) == ["gray_box"]:
        return Knowledge(box="gray_box", share=parse_share(value["gray_box"]))
    word = next(iter(value), "") if isinstance(value, Mapping) else value
    match = nearest(word, BOXES)
    hint = f" Did you mean '{match}'?" if match and match != word else ""
    raise InputError(f"expected black_box, white_box or {{gray_box: SHARE}}, not {value!r}.{hint}")


KnowledgeField = Annotated[
    Knowledge,
    BeforeValidator(
        _read_knowledge,
        json_schema_input_type=Literal["black_box", "white_box"] | dict[Literal["gray_box"], Share],
    ),
    PlainSerializer(lambda k: {"gray_box": k.share} if k.box == "gray_box" else k.box),
]
