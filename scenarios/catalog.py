"""Describes the library, the kinds and their settings, from their own docstrings."""

import inspect
import json
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple, get_args

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from ..core.errors import InputError, suggest
from ..core.kinds import Kind, kinds
from ..core.settings import Settings
from .loader import library, read_document


class Key(NamedTuple):
    name: str
    default: str
    """As a file would hold it; `required`; or empty for a key that is unset by default."""
    description: str
    inner: type[Settings] | None
    """The settings that go under this key, if it has keys of its own."""


def scenario_descriptions() -> dict[str, str]:
    return {
        name: str(read_document(path).values.get("description", ""))
        for name, path in library().items()
    }


def kinds_by_family() -> dict[str, dict[str, type[Kind]]]:
    first = ["environment", "strategy", "method", "component"]
    families = sorted(
        kinds(), key=lambda name: (first.index(name) if name in first else len(first), name)
    )
    return {family: dict(sorted(kinds()[family].items())) for family in families}


def kinds_named(name: str) -> list[type[Kind]]:
    """Several families can each have a kind of one name."""
    families = kinds_by_family().values()
    if found := [family[name] for family in families if name in family]:
        return found
    names = sorted({name for family in families for name in family})
    raise InputError(f"there is no kind named {name!r}. {suggest(name, names)}")


def summary(kind: type[Settings]) -> str:
    """The first paragraph of its docstring."""
    return " ".join(inspect.cleandoc(kind.__doc__ or "").split("\n\n")[0].split())


def keys(settings: type[Settings], *, beyond: type[Settings] = Kind) -> list[Key]:
    """Its keys, without those that it merely inherits from `beyond`."""
    inherited = beyond.model_fields if issubclass(settings, beyond) else Kind.model_fields
    found = []
    for key, text in settings.key_descriptions().items():
        if (name := settings.key_names()[key]) not in inherited:
            field, description = settings.model_fields[name], " ".join(text.split())
            found.append(
                Key(key, _default(settings, field, description), description, _inner(field))
            )
    return found


def all_keys(settings: type[Settings], *, beyond: type[Settings] = Kind) -> Iterator[Key]:
    """With the keys under each key, by dotted name."""
    for key in keys(settings, beyond=beyond):
        yield key._replace(default="") if key.inner else key
        for inner in all_keys(key.inner) if key.inner else ():
            yield inner._replace(name=f"{key.name}.{inner.name}")


def _default(settings: type[Settings], field: FieldInfo, description: str) -> str:
    if field.is_required():
        return "" if "default" in description else "required"
    value = field.get_default(call_default_factory=True)
    if value is None:
        return ""
    annotation: Any = Annotated[(field.annotation, None, *field.metadata)]
    if not (field.validate_default or settings.model_config.get("validate_default")):
        value = TypeAdapter(annotation).dump_python(
            value, mode="json", exclude_none=True, warnings=False
        )
    elif isinstance(value, float) and any(hasattr(part, "func") for part in field.metadata):
        value = TypeAdapter(annotation).dump_python(value, mode="json", warnings=False)
    if isinstance(value, dict) and "kind" in value:
        return str(value["kind"])
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, default=str).replace('"', "")


def _inner(field: FieldInfo) -> type[Settings] | None:
    if any(hasattr(part, "func") for part in field.metadata):
        return None  # It is written in a form of its own, as fallibility is.
    if getattr(field.annotation, "__origin__", None) in (list, dict):
        return None
    for option in get_args(field.annotation) or [field.annotation]:
        if (
            isinstance(option, type)
            and issubclass(option, Settings)
            and not issubclass(option, Kind)
        ):
            return option
    return None
