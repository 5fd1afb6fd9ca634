"""Writes docs/reference.md from the settings' own docstrings: `make reference`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from crowdproof.agents import Population
from crowdproof.core.distributions import DISTRIBUTIONS
from crowdproof.environments import Environment
from crowdproof.inference.components import Component, TruthInference
from crowdproof.inference.truth import TruthMethod
from crowdproof.scenarios import Scenario, catalog
from crowdproof.scenarios.timeline import Entry

PAGE = Path(__file__).with_name("reference.md")


def table(header: list[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    if lines := [
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows
    ]:
        yield "\n".join(["| " + " | ".join(header) + " |", "|" + " --- |" * len(header), *lines])


def keys(found: Iterable[catalog.Key]) -> Iterator[str]:
    rows = ((f"`{key.name}`", key.default and f"`{key.default}`", key.description) for key in found)
    return table(["key", "default", "meaning"], rows)


def blocks() -> Iterator[str]:
    yield "# Reference"
    yield (
        "Every key and kind. `make reference` generates this page from the code; "
        "[scenario files](scenarios.md) explains how the keys work together."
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
    yield from keys(key for key in catalog.all_keys(TruthInference) if key.name != "method")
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
        for name, kind in members.items():
            yield f"### `{name}`"
            yield catalog.summary(kind)
            yield from keys(
                catalog.all_keys(
                    kind, beyond=TruthMethod if issubclass(kind, TruthMethod) else Component
                )
            )
            if issubclass(kind, Environment):
                yield "Its populations also have:"
                yield from keys(catalog.all_keys(kind.population_settings, beyond=Population))
    yield "## Library scenarios"
    described = catalog.scenario_descriptions().items()
    yield from table(["name", "description"], ((f"`{name}`", text) for name, text in described))


if __name__ == "__main__":
    PAGE.write_text("\n\n".join(blocks()) + "\n", "utf-8")
