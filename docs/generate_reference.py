"""Writes the generated pages of docs/reference from the code: `make reference`."""

import inspect
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import python_page
import typer.main
import works_where

from crowdproof.agents import Population
from crowdproof.cli.app import app
from crowdproof.core.distributions import DISTRIBUTIONS
from crowdproof.core.kinds import ByName
from crowdproof.environments import Environment
from crowdproof.inference.components import Component, Inference
from crowdproof.inference.truth import TruthMethod
from crowdproof.scenarios import Scenario, catalog
from crowdproof.scenarios.timeline import Entry

_GENERATED = "`make reference` generates this page from the code."


def table(header: list[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    if lines := [
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows
    ]:
        yield "\n".join(["| " + " | ".join(header) + " |", "|" + " --- |" * len(header), *lines])


def listed(entries: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {term}: {text}" if text else f"- {term}" for term, text in entries)


def keys(found: Iterable[catalog.Key]) -> Iterator[str]:
    yield listed(
        (f"`{key.name}`" + f" (`{key.default}`)" * bool(key.default), key.description)
        for key in found
    )


def new_keys(
    found: Iterable[catalog.Key], kind: str, first: dict[tuple[str, ...], str]
) -> Iterator[str]:
    """A kind's keys. Those that an earlier kind has, with the same default, are only named."""
    owned = defaultdict(list)
    for key in found:
        owned[first.setdefault((key.name, key.default, key.description), kind)].append(key)
    yield from keys(owned.pop(kind, []))
    for other, same in owned.items():
        yield f"As for `{other}`: " + ", ".join(f"`{key.name}`" for key in same) + "."


def scenario_keys() -> Iterator[str]:
    yield "# Scenario keys"
    yield (
        "This page lists every key and kind, with any default in brackets. "
        f"[Scenario files](scenarios.md) explains how the keys work together. {_GENERATED}"
    )
    yield "## Top level"
    yield from keys(catalog.all_keys(Scenario))
    yield "## A population"
    yield "Each environment adds keys of its own, listed with it."
    yield from keys(catalog.all_keys(Population))
    yield "## A timeline entry"
    yield from keys(catalog.all_keys(Entry))
    yield "## A component"
    yield "Any method can stand as a component. It then also has `warm_start` and `seed`."
    yield from keys(key for key in catalog.all_keys(Inference) if key.name != "method")
    yield from keys(catalog.all_keys(TruthMethod))
    yield "## Distributions"
    shapes = DISTRIBUTIONS.items()
    rows = (
        (f"`{name}`", ", ".join(shape.key_names()), catalog.summary(shape))
        for name, shape in shapes
    )
    yield from table(["name", "parameters", "notes"], rows)
    for family, members in catalog.kinds_by_family().items():
        yield f"## {family.capitalize()} kinds"
        first: dict[tuple[str, ...], str] = {}
        for name, kind in members.items():
            yield f"### `{name}`"
            yield catalog.summary(kind)
            base = TruthMethod if issubclass(kind, TruthMethod) else Component
            yield from new_keys(catalog.all_keys(kind, beyond=base), name, first)
            if issubclass(kind, Environment):
                yield "Its populations also have:"
                added = catalog.all_keys(kind.population_settings, beyond=Population)
                yield from new_keys(added, name, first)
    yield "## Library scenarios"
    described = catalog.scenario_descriptions().items()
    yield listed((f"`{name}`", text) for name, text in described)


def what_works_where() -> Iterator[str]:
    yield "# What works where"
    yield (
        "A strategy or a component works in every environment that offers what it needs, and "
        f"elsewhere `check` gives the reason. {_GENERATED} A test runs each cell."
    )
    for family, title in (("strategy", "Strategies"), ("component", "Components")):
        yield f"## {title}"
        places = works_where.ENVIRONMENTS
        alike = defaultdict(list)
        for kind in ByName(family).choices():
            row = tuple("yes" * works_where.works(family, kind, place) for place in places)
            alike[row].append(f"`{kind}`")
        yield from table(["kinds", *places], ([", ".join(alike[row]), *row] for row in alike))


def _commands(name: str, group: Any) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    for child, inner in sorted(getattr(group, "commands", {}).items()):
        arguments = [
            (f"`{one.opts[0] if one.opts[0][0] == '-' else one.name.upper()}`", one.help or "")
            for one in inner.params
        ]
        yield f"{name} {child}", inspect.cleandoc(inner.help or ""), arguments
        yield from _commands(f"{name} {child}", inner)


def commands() -> Iterator[str]:
    found = list(_commands("crowdproof", typer.main.get_command(app)))
    uses = Counter(one for *_, arguments in found for one in arguments)
    shared: dict[str, str] = {}
    for (name, text), count in uses.most_common():
        if count > 2:
            shared.setdefault(name, text)
    yield from ("# Commands", _GENERATED, "## Arguments that several commands share")
    yield listed(shared.items())
    for command, text, arguments in found:
        yield from (f"## `{command}`", text)
        if common := [name for name, text in arguments if shared.get(name) == text]:
            yield f"It takes the shared {', '.join(common)}."
        yield listed(one for one in arguments if one[0] not in common)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("reference")
    pages = {
        "keys": scenario_keys,
        "what-works-where": what_works_where,
        "commands": commands,
        "python": lambda: python_page.blocks(_GENERATED),
    }
    for page, blocks in pages.items():
        (folder / f"{page}.md").write_text("\n\n".join(filter(None, blocks())) + "\n", "utf-8")
