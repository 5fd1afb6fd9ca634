"""Starts a scenario file: a copy of another, with a comment on every key."""

import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..core.document import dump_inline
from ..core.kinds import Adapter
from ..core.settings import Settings
from ..formats.spreadsheet import check_writable
from . import catalog
from .loader import read_document, validate

_HEADER = """\
# A crowdproof scenario. Keys that are commented out show their defaults.
#   crowdproof check {name}    finds mistakes and says what the file will do
#   crowdproof run {name}      runs it
#   crowdproof list KIND{gap}describes a kind and its settings
"""


def new_scenario(name: str | Path, start_from: str = "demo", *, force: bool = False) -> Path:
    """Write a commented scenario file that begins as a copy of a library scenario."""
    path = Path(name) if Path(name).suffix in (".yaml", ".yml") else Path(f"{name}.yaml")
    document = read_document(start_from)
    scenario = validate(document)
    check_writable(path, force=force)
    header = _HEADER.format(name=path.name, gap=" " * max(len(path.name) + 1, 1))
    path.write_text(header + "\n".join(_block(document.values, scenario, 0, set())) + "\n", "utf-8")
    return path


def _block(
    values: Mapping[str, Any], settings: Settings, depth: int, told: set[str]
) -> Iterator[str]:
    """`told` holds the descriptions that have been given already, since once is enough."""
    indent = "  " * depth
    holders = [settings.method, settings] if isinstance(settings, Adapter) else [settings]
    keys = {
        key.name: (key, holder)
        for holder in holders
        for key in catalog.keys(type(holder))
        if key.name != "method"
    }
    for name, value in values.items():
        if value is None:
            continue
        if depth == 0:
            yield ""
        if name == "kind":
            yield from _comment(catalog.summary(type(holders[0])), indent, told)
            yield f"{indent}kind: {dump_inline(value)}"
            continue
        key, holder = keys[name]
        yield from _comment(key.description, indent, told)
        yield from _value(name, value, getattr(holder, holder.key_names()[name]), depth, told)
    for key, _ in keys.values():
        if key.name not in values and key.description not in told and depth:
            told.add(key.description)
            default = "..." if key.inner or not key.default else key.default
            yield f"{indent}# {f'{key.name}: {default}':<27} # {key.description}"


def _value(name: str, value: Any, made: Any, depth: int, told: set[str]) -> Iterator[str]:
    indent, label = "  " * depth, dump_inline(name)
    if depth == 0 and name in ("populations", "components") and value:
        yield f"{label}:"
        for inner, settings in made.items():
            yield from _value(inner, value[inner], settings, 1, told)
    elif depth == 0 and name == "timeline" and value:
        yield from ("timeline:", *(f"  - {dump_inline(entry)}" for entry in value))
    elif depth <= 1 and isinstance(made, Settings) and isinstance(value, Mapping) and value:
        yield f"{indent}{label}:"
        yield from _block(value, made, depth + 1, told)
    else:
        yield f"{indent}{label}: {dump_inline(value)}"


def _comment(text: str, indent: str, told: set[str]) -> Iterator[str]:
    if text not in told:
        told.add(text)
        yield from textwrap.wrap(
            text, 100, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# "
        )
