"""Formulas in a scenario. simpleeval works them out on arrays, and they never run as Python."""

import ast
import keyword
import operator
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import core_schema
from scipy import special
from simpleeval import SimpleEval  # type: ignore[import-untyped]

from .arrays import Floats
from .errors import InputError, suggest

LONGEST = 500

_FUNCTIONS: dict[str, tuple[Callable[..., Any], int]] = {
    "abs": (np.abs, 1), "sign": (np.sign, 1), "round": (lambda x: np.floor(x + 0.5), 1),
    "floor": (np.floor, 1), "sqrt": (np.sqrt, 1), "exp": (np.exp, 1), "log": (np.log, 1),
    "logistic": (special.expit, 1), "min": (np.minimum, 2), "max": (np.maximum, 2),
    "clip": (np.clip, 3),
}  # fmt: skip
"""Each with its number of arguments."""
_OPERATORS = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Div: operator.truediv, ast.Pow: operator.pow, ast.USub: operator.neg,
    ast.UAdd: operator.pos, ast.Not: np.logical_not, ast.Eq: operator.eq, ast.NotEq: operator.ne,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_HINTS: dict[type, str] = {
    ast.BitXor: ". For a power, write **",
    ast.BitAnd: ". Write and",
    ast.BitOr: ". Write or",
}
_COMPOUND = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp)
_PERCENT = re.compile(r"""("[^"]*"|'[^']*')|(?<![\w.])(\d*\.?\d+)%(?!\s*[\d(])""")


@dataclass(frozen=True)
class Formula:
    """Arithmetic, comparisons, `and`, `or`, `not`, `A if C else B` and a few functions. A
    comparison is 1 where it holds and 0 elsewhere."""

    text: str

    @classmethod
    def read(cls, value: object) -> "Formula":
        if isinstance(value, Formula):
            return value
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise InputError(f"expected a formula, not {value!r}")
        _parsed(text := " ".join(str(value).split()))
        return cls(text)

    @property
    def names(self) -> list[str]:
        """The variables that it reads."""
        return _parsed(self.text)[1]

    @property
    def is_condition(self) -> bool:
        node = _parsed(self.text)[0]
        return isinstance(getattr(node, "op", node), ast.Compare | ast.boolop | ast.Not)

    def check(self, names: Collection[str], texts: Mapping[str, float] | None = None) -> None:
        """Raise an `InputError` unless these are all the variables and quoted texts it needs."""
        for name in self.names:
            if name not in names:
                raise InputError(f"there is no number named {name!r} here. {suggest(name, names)}")
        self.values(lambda name: 1.0, 1, texts)

    def values(
        self, variable: Callable[[str], Any], count: int, texts: Mapping[str, float] | None = None
    ) -> Floats:
        """So many values. `variable` gives a name's, and `texts` what quoted texts stand for."""
        tree, names = _parsed(self.text)
        with np.errstate(all="ignore"):
            found = _OnArrays({name: variable(name) for name in names}, texts or {}).eval("", tree)
        return np.array(np.broadcast_to(found, count))

    def __str__(self) -> str:
        return self.text

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        write = core_schema.plain_serializer_function_ser_schema(str)
        return core_schema.no_info_plain_validator_function(cls.read, serialization=write)

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: core_schema.CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return {"type": ["string", "number"]}


def _condition(formula: Formula) -> Formula:
    if not formula.is_condition:
        raise InputError(f"expected a condition, such as {formula} > 0")
    return formula


def _variable_name(name: str) -> str:
    if not (name.isidentifier() and name.isascii()) or keyword.iskeyword(name):
        raise InputError(f"a formula could not name {name!r}. Use letters, digits and _")
    return name


Condition = Annotated[Formula, AfterValidator(_condition)]
VariableName = Annotated[str, AfterValidator(_variable_name)]


@lru_cache(maxsize=256)
def _parsed(text: str) -> tuple[ast.expr, list[str]]:
    if len(text) > LONGEST:
        raise InputError(f"a formula is limited to {LONGEST} characters")
    try:
        tree = ast.parse(_PERCENT.sub(lambda one: one[1] or f"{one[2]}e-2", text), mode="eval").body
    except (SyntaxError, ValueError):
        hint = ". To compare, write ==" if re.search(r"[^<>=!]=[^=]", text) else ""
        raise InputError(f"{text!r} is not a formula{hint}") from None
    return tree, list(dict.fromkeys(_variables(tree, 0)))


def _variables(node: ast.AST, depth: int) -> list[str]:
    """Refuses all that is not part of a formula."""
    if depth > 60:
        raise InputError("the formula is nested too deeply")
    parts: list[Any] = []
    match node:
        case ast.Name() | ast.Attribute(ast.Name()):
            return [ast.unparse(node)]
        case ast.Constant(str() | float()):
            pass
        case ast.Constant(int(number)) if number < 1e300:
            pass
        case ast.Call(ast.Name(name), parts, []):
            if name not in _FUNCTIONS:
                raise InputError(f"there is no function {name!r}. {suggest(name, _FUNCTIONS)}")
            if len(parts) != _FUNCTIONS[name][1]:
                raise InputError(f"{name} takes {_FUNCTIONS[name][1]}, not {len(parts)} arguments")
        case _ if isinstance(node, _COMPOUND) and _has_known_operators(node):
            parts = [one for one in ast.iter_child_nodes(node) if isinstance(one, ast.expr)]
        case _:
            hint = _HINTS.get(type(getattr(node, "op", None)), "")
            raise InputError(f"a formula cannot hold {ast.unparse(node)!r}{hint}")
    return [name for part in parts for name in _variables(part, depth + 1)]


def _has_known_operators(node: ast.AST) -> bool:
    signs = (one for one in ast.iter_child_nodes(node) if not isinstance(one, ast.expr))
    return all(type(one) in _OPERATORS or isinstance(one, ast.boolop) for one in signs)


def _as_floats(handle: Callable[[Any], Any], node: ast.expr) -> Floats:
    return np.asarray(handle(node), dtype=np.float64)


class _OnArrays(SimpleEval):  # type: ignore[misc]
    """Every value is an array of floats, and the nodes that would branch work row by row."""

    nodes: dict[type, Callable[[Any], Any]]

    def __init__(self, variables: Mapping[str, Any], texts: Mapping[str, float]) -> None:
        super().__init__(_OPERATORS, {name: one for name, (one, _) in _FUNCTIONS.items()})
        self._texts = texts
        usual = {kind: self.nodes[kind] for kind in (ast.BinOp, ast.UnaryOp, ast.Call)}
        own = dict.fromkeys((ast.Name, ast.Attribute), lambda node: variables[ast.unparse(node)])
        handlers: dict[type, Any] = usual | own | {
            ast.Constant: self._constant, ast.BoolOp: self._logic, ast.Compare: self._compare,
            ast.IfExp: self._either,
        }  # fmt: skip
        self.nodes = {kind: partial(_as_floats, handle) for kind, handle in handlers.items()}

    def _value(self, node: ast.expr) -> Any:
        return self.eval("", node)

    def _constant(self, node: ast.Constant) -> Any:
        if not isinstance(text := node.value, str):
            return text
        if text not in self._texts:
            raise InputError(f"there is no class {text!r}. {suggest(text, self._texts)}")
        return self._texts[text]

    def _either(self, node: ast.IfExp) -> Any:
        return np.where(self._value(node.test), self._value(node.body), self._value(node.orelse))

    def _logic(self, node: ast.BoolOp) -> Any:
        join = np.logical_and if isinstance(node.op, ast.And) else np.logical_or
        return reduce(join, map(self._value, node.values))

    def _compare(self, node: ast.Compare) -> Any:
        sides = [*map(self._value, (node.left, *node.comparators))]
        links = zip(node.ops, sides, sides[1:], strict=False)
        return reduce(np.logical_and, (self.operators[type(op)](a, b) for op, a, b in links))
