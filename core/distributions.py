"""Traits that take a number or a distribution.

Each distribution is given by its quantile function, so a trait is one keyed draw, and an agent
keeps its rank in its population when the parameters change.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import (
    BeforeValidator,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import core_schema
from scipy import special

from .arrays import Floats, Keys
from .errors import InputError, SettingError, keys_under, suggest
from .mistakes import validating
from .settings import Settings
from .streams import uniforms
from .units import Share, format_duration, parse_duration, parse_number, parse_share


def _parse_parameter(value: object) -> float:
    is_duration = isinstance(value, str) and value.strip().endswith(tuple("ywdhms"))
    return parse_duration(value) if is_duration else parse_number(value)


Parameter = Annotated[
    float, BeforeValidator(_parse_parameter), WithJsonSchema({"type": ["number", "string"]})
]


class Distribution(Settings):
    name: ClassVar[str]

    def quantile(self, u: Floats) -> Floats:
        raise NotImplementedError

    def at(self, u: float) -> float:
        """One quantile."""
        return float(self.quantile(np.float64(u)))  # type: ignore[arg-type]


class Beta(Distribution):
    name = "beta"
    a: Parameter = Field(gt=0)
    b: Parameter = Field(gt=0)

    def quantile(self, u: Floats) -> Floats:
        return np.asarray(special.betaincinv(self.a, self.b, u))


class Normal(Distribution):
    name = "normal"
    mean: Parameter
    sd: Parameter = Field(ge=0)

    def quantile(self, u: Floats) -> Floats:
        return np.asarray(self.mean + self.sd * special.ndtri(u))

    def at(self, u: float) -> float:
        return self.mean + self.sd * float(special.ndtri(u))


class Uniform(Distribution):
    name = "uniform"
    low: Parameter
    high: Parameter

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.high < self.low:
            raise SettingError(("high",), "must not be below low")
        return self

    def quantile(self, u: Floats) -> Floats:
        return self.low + (self.high - self.low) * u


class Lognormal(Distribution):
    name = "lognormal"
    median: Parameter = Field(gt=0)
    sigma: Parameter = Field(ge=0, le=20)

    def quantile(self, u: Floats) -> Floats:
        return np.asarray(self.median * np.exp(self.sigma * special.ndtri(u)))


class Gamma(Distribution):
    name = "gamma"
    shape: Parameter = Field(gt=0)
    scale: Parameter = Field(gt=0)

    def quantile(self, u: Floats) -> Floats:
        return np.asarray(self.scale * special.gammaincinv(self.shape, u))


class PowerLaw(Uniform):
    """A density proportional to x ** -exponent between `low` and `high`."""

    name = "power_law"
    exponent: Parameter = Field(gt=1)
    low: Parameter = Field(gt=0)

    def quantile(self, u: Floats) -> Floats:
        power = 1 - self.exponent
        return np.asarray(self.low * (1 - u * (1 - (self.high / self.low) ** power)) ** (1 / power))


class Bernoulli(Distribution):
    """1 with the probability `p`, and otherwise 0."""

    name = "bernoulli"
    p: Share

    def quantile(self, u: Floats) -> Floats:
        return np.asarray(u > 1 - self.p, dtype=np.float64)


class Empirical(Distribution):
    """Straight lines between evenly spaced quantiles, from the least value to the greatest."""

    name = "empirical"
    quantiles: list[Parameter] = Field(min_length=2)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if any(high < low for low, high in pairwise(self.quantiles)):
            raise SettingError(("quantiles",), "must be in rising order")
        return self

    def quantile(self, u: Floats) -> Floats:
        return np.interp(u, np.linspace(0, 1, len(self.quantiles)), self.quantiles)


DISTRIBUTIONS: dict[str, type[Distribution]] = {
    shape.name: shape
    for shape in (Beta, Normal, Uniform, Lognormal, Gamma, PowerLaw, Bernoulli, Empirical)
}


@dataclass(frozen=True)
class Trait:
    """A number, or a distribution whose draws are clipped to the trait's range."""

    value: float | Distribution
    low: float = -math.inf
    high: float = math.inf

    @property
    def constant(self) -> float | None:
        return self.value if isinstance(self.value, (float, int)) else None

    @property
    def is_zero(self) -> bool:
        return self.constant == 0

    def of(self, key: int, purpose: str) -> float:
        """The draw for one key."""
        constant = self.constant
        return self.draws(np.array([key], np.uint64), purpose)[0] if constant is None else constant

    def quantile(self, u: Floats) -> Floats:
        if isinstance(self.value, Distribution):
            return np.clip(self.value.quantile(u), self.low, self.high)
        return np.full(u.shape, float(self.value))

    def draw(self, keys: Keys, purpose: str) -> Floats:
        if self.constant is not None:
            return np.full(len(keys), float(self.constant))
        return self.quantile(uniforms(keys, purpose))

    def draws(self, keys: Keys, purpose: str) -> list[float]:
        """As a list, whose entries are one shared object if the trait is a constant."""
        if self.constant is not None:
            return [self.constant] * len(keys)
        return list(self.draw(keys, purpose).tolist())

    def mean(self) -> float:
        """The mean after clipping, by the midpoint rule."""
        if self.constant is not None:
            return self.constant
        return float(self.quantile((np.arange(2000) + 0.5) / 2000).mean())


@dataclass(frozen=True)
class Range:
    """Makes `Annotated[Trait, Range(...)]` a field that reads a number or a distribution."""

    low: float = -math.inf
    high: float = math.inf
    parse: Callable[[object], float] = parse_number
    write: Callable[[float], object] = float

    def read(self, value: object) -> Trait:
        if isinstance(value, Trait):
            return value
        if isinstance(value, Mapping):
            distribution = _read_distribution(value)
            if self.parse is parse_duration:  # Nobody who writes a median of 12 means seconds.
                with keys_under(distribution.name):
                    _on_scale(value[distribution.name], parse_duration)
            return Trait(distribution, self.low, self.high)
        return Trait(self.number(value), self.low, self.high)

    def number(self, value: object) -> float:
        number = self.parse(value)
        if number < self.low:
            raise InputError(f"must be at least {self.write(self.low)}, not {value}")
        if number > self.high:
            raise InputError(f"must be at most {self.write(self.high)}, not {value}")
        return number

    def plain(self, trait: Trait) -> object:
        value = trait.value
        if isinstance(value, Distribution):
            return {value.name: _on_scale(value.plain(), self.write)}
        return self.write(value)

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            self.read, serialization=core_schema.plain_serializer_function_ser_schema(self.plain)
        )

    def __get_pydantic_json_schema__(
        self, schema: core_schema.CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return {"trait": True}  # The scenario's schema fills in the distributions, once for all.


def _on_scale(parameters: Mapping[str, Any], convert: Callable[[Any], object]) -> dict[str, Any]:
    """The parameters, with those that are in the trait's own unit converted."""
    converted = dict(parameters)
    for key in ("mean", "median", "sd", "low", "high", "scale", "quantiles"):
        if key in parameters:
            with keys_under(key):
                value = parameters[key]
                converted[key] = (
                    [*map(convert, value)] if isinstance(value, list) else convert(value)
                )
    return converted


def _read_distribution(value: Mapping[str, Any]) -> Distribution:
    if len(value) != 1:
        raise InputError("expected a number or one distribution, as in {beta: {a: 3, b: 17}}")
    [(name, parameters)] = value.items()
    if name not in DISTRIBUTIONS:
        raise SettingError((name,), f"unknown distribution. {suggest(name, DISTRIBUTIONS)}")
    with validating(name):
        return DISTRIBUTIONS[name].model_validate(parameters)


PROBABILITY = Range(0, 1, parse_share)
Probability = Annotated[Trait, PROBABILITY]
Amount = Annotated[Trait, Range(low=0)]
Real = Annotated[Trait, Range()]
Count = Annotated[Trait, Range(low=1)]
Lifespan = Annotated[Trait, Range(low=1, parse=parse_duration, write=format_duration)]
