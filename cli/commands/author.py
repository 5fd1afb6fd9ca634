"""Commands for people who write scenarios."""

import json
import textwrap
from typing import Annotated

import typer

from ..options import Changes, Force, ScenarioName, overrides
from ..output import print_table
from ..studies import Trust

app = typer.Typer()

_MOST_ROWS = 20


@app.command()
def check(scenario: ScenarioName, changes: Changes = None) -> None:
    """Find a scenario's mistakes, and say what it will do."""
    from ... import scenarios
    from ...core.dates import format_time
    from ...core.units import DAY, format_duration, format_moment

    preview = scenarios.check(scenario, overrides(changes))
    settings = preview.scenario
    duration, kind = format_duration(settings.duration), settings.environment.kind_name
    if settings.start_date:
        last = format_time((settings.duration - 1) // DAY * DAY, settings.start)
        kind += f" from {settings.start_date} to {last}"
    print(f"{scenario} is valid: {duration} of {kind}, with seed {settings.seed}.")
    for line in filter(None, [settings.description, *(f"Note: {note}" for note in preview.notes)]):
        print(line)
    if preview.answers is not None:
        print(f"It will give about {float(f'{preview.answers:.2g}'):,.0f} answer events.")
    sizes = [
        (format_moment(time, settings.start), *row.values())
        for time, row in preview.populations.items()
    ]
    components = [
        (
            name,
            one.kind_name,
            format_duration(one.every),
            format_duration(one.window) if one.window else "all",
            preview.fits(name),
            one.action,
        )
        for name, one in settings.components.items()
    ]
    for header, rows in (
        (["populations from", *preview.populations[0]], sizes[:_MOST_ROWS]),
        (["timeline", "when", "what"], preview.timeline()),
        (["component", "kind", "every", "window", "fits", "action"], components),
    ):
        if rows:
            print()
            print_table(header, rows)
        if header[0] == "populations from" and len(sizes) > _MOST_ROWS:
            print(f"... and {len(sizes) - _MOST_ROWS:,} more changes")


@app.command()
def describe(scenario: ScenarioName, changes: Changes = None) -> None:
    """Print the model in the ODD protocol, as Markdown for a paper's appendix."""
    from ...scenarios.description import describe

    print(describe(scenario, overrides(changes)), end="")


@app.command("list")
def list_all(
    kind: Annotated[
        str | None, typer.Argument(metavar="[KIND]", help="Describe this kind's settings in full.")
    ] = None,
) -> None:
    """List the library's scenarios, and each kind with its settings."""
    from ...inference.components import Component
    from ...scenarios import catalog

    if kind is not None:
        _print_kind(kind)
        return
    print("scenarios")
    for name, description in catalog.scenario_descriptions().items():
        _print_entry(name, description)
    for family, members in catalog.kinds_by_family().items():
        print(f"\n{family} kinds")
        for name, member in members.items():
            own = catalog.keys(member, beyond=Component)
            settings = f" Settings: {', '.join(key.name for key in own)}." if own else ""
            _print_entry(name, catalog.summary(member) + settings)
    print(
        "\nA method can stand as a component. For a kind's settings in full: crowdproof list KIND"
    )


def _print_kind(name: str) -> None:
    from ...environments import Environment
    from ...inference.components import Inference
    from ...scenarios import catalog

    for kind in catalog.kinds_named(name):
        sections = {f"{name} ({kind.family}): {catalog.summary(kind)}": catalog.all_keys(kind)}
        if issubclass(kind, Environment):
            sections["Its populations:"] = catalog.all_keys(kind.population_settings)
        if kind.family == Inference.wraps:
            sections["As a component:"] = (
                key for key in catalog.all_keys(Inference) if key.name != "method"
            )
        for title, keys in sections.items():
            print(title)
            for key in keys:
                _print_entry(
                    key.name, key.description + (f" [{key.default}]" if key.default else "")
                )
            print()


def _print_entry(name: str, text: str) -> None:
    print(
        textwrap.fill(text or " ", 100, initial_indent=f"  {name:<28} ", subsequent_indent=" " * 31)
        or f"  {name}"
    )


@app.command()
def new(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The file to write; .yaml is added if need be.")
    ],
    start_from: Annotated[
        str,
        typer.Option(
            "--from", metavar="SCENARIO", help="A library name, a file or a run's folder to copy."
        ),
    ] = "demo",
    force: Force = False,
    trust: Trust = False,
) -> None:
    """Start a scenario file, with a comment on every key."""
    from ...scenarios.template import new_scenario

    path = new_scenario(name, start_from, force=force, trust=trust)
    print(f"Wrote {path}. Edit it, then: crowdproof run {path}")


@app.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from ...scenarios.json_schema import json_schema

    print(json.dumps(json_schema(), indent=1))
