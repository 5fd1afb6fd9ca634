"""Commands for people who write scenarios."""

import typer

from ..options import Changes, ScenarioName, overrides
from ..output import print_table

app = typer.Typer()


@app.command()
def check(scenario: ScenarioName, changes: Changes = None) -> None:
    """Find a scenario's mistakes without running it, and say what it will do."""
    from ...core.units import format_moment
    from ...scenarios import load_scenario
    from ...scenarios.simulation import prepare

    settings = load_scenario(scenario, overrides(changes))
    prepare(settings)
    print_table(
        ["when", "what"],
        [(format_moment(e.at, settings.start), e.describe()) for e in settings.timeline],
    )


@app.command("list")
def list_all() -> None:
    """List the library's scenarios and every kind."""
    from ...core.kinds import kinds
    from ...scenarios.loader import library

    print_table(["scenario"], [[name] for name in library()])
    print_table(
        ["family", "kinds"], [(family, ", ".join(names)) for family, names in kinds().items()]
    )
