"""Turns pydantic's report into one plain sentence at one key."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from .errors import SettingError, keys_under, suggest

_EXPECTED = {
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "int_from_float": "a whole number",
    "float_parsing": "a number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "string_type": "text",
    "list_type": "a list",
    "tuple_type": "a list",
    "dict_type": "keys with values",
    "model_type": "keys with values",
}


@contextmanager
def validating(*parents: str | int) -> Iterator[None]:
    """Like `keys_under`, for a block that validates settings."""
    with keys_under(*parents):
        try:
            yield
        except ValidationError as error:
            raise first_mistake(error) from None


def first_mistake(error: ValidationError) -> SettingError:
    detail = error.errors(include_url=False)[0]
    path, given, context = detail["loc"], detail["input"], detail.get("ctx", {})
    cause = context.get("error")
    if isinstance(cause, SettingError):
        return cause.under(*path)
    if cause is not None:
        return SettingError(path, str(cause))
    if detail["type"] == "missing":
        return SettingError(path, "this key is required")
    shown = repr(given)[:80]
    if detail["type"] == "literal_error" and (words := re.findall("'(.*?)'", context["expected"])):
        return SettingError(path, f"{shown} is not valid here. {suggest(given, words)}")
    if detail["type"] in _EXPECTED:
        return SettingError(path, f"expected {_EXPECTED[detail['type']]}, not {shown}")
    return SettingError(path, f"{detail['msg'].replace('Input should', 'must')} (got {shown})")
