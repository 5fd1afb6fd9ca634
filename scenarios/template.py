"""Starts a scenario file: a copy of another, with a comment on every key."""

import os
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..analysis.sweep import MANIFEST as SWEEP_MANIFEST
from ..core.document import dump_inline
from ..core.kinds import Adapter
from ..core.outputs import LEDGER, check_files, write_files
from ..core.run_folder import MANIFEST, SCENARIO
from ..core.settings import Settings, Written
from . import catalog
from .inputs import relative
from .loader import find, library, read_document, validate
from .portable import check_trusted, manifest_beside

_HEADER = """\
# A crowdproof scenario. Keys that are commented out show their defaults.
#   crowdproof check {name}    finds mistakes and says what the file will do
#   crowdproof run {name}      runs it
#   crowdproof list KIND{gap}describes a kind and its settings
"""


def new_scenario(
    name: str | Path, start_from: str | Path = "demo", *, force: bool = False, trust: bool = False
) -> Path:
    """Write a commented scenario file that begins as a copy of another.

    That is a library scenario, a file or a run's folder. `trust` runs the plug-ins of a folder
    that another person wrote.
    """
    path = Path(name) if Path(name).suffix in (".yaml", ".yml") else Path(f"{name}.yaml")
    is_folder = Path(start_from, SCENARIO).is_file() and str(start_from) not in library()
    source = Path(start_from, SCENARIO) if is_folder else find(start_from, Path())
    document = read_document(source)
    marks = [source.with_name(name) for name in (MANIFEST, SWEEP_MANIFEST, LEDGER)]
    is_stored = is_folder or (source.name == SCENARIO and any(map(Path.exists, marks)))
    if is_stored and not trust:
        signed = (manifest_beside(source) or {}).get("signed", ())
        check_trusted(document.values, source.parent, signed)
    scenario = validate(document)
    check_files([path], [source, *scenario.input_files()], force=force)
    header = _HEADER.format(name=path.name, gap=" " * max(len(path.name) + 1, 1))
    values = _seen_from(path.parent, document.values, set(scenario.input_files()))
    write_files({path: header + "\n".join(_block(values, scenario, 0, set())) + "\n"})
    return path


def _seen_from(folder: Path, value: Any, inputs: set[Path]) -> Any:
    """The values, with the paths of the inputs relative to the new file's folder."""
    if isinstance(value, dict):
        return {key: _seen_from(folder, inner, inputs) for key, inner in value.items()}
    if isinstance(value, list):
        return [_seen_from(folder, inner, inputs) for inner in value]
    if isinstance(value, Written) and "\0" not in value:
        path = os.path.realpath(value.folder / value)
        return relative(path, folder) if Path(path) in inputs else value
    return value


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
