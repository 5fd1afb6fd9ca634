"""Discrete-event, agent-based simulation of crowds under attack.

The main functions are here, and are imported when first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .analysis import load_run, load_sweep, write_report
    from .formats.options import ReadOptions
    from .formats.reading import read
    from .scenarios import Simulation, check, fork, load_scenario, resume, run
    from .scenarios.description import describe
    from .scenarios.search import attack
    from .scenarios.studies import explain, find_breakpoint, sweep
    from .workflows.aggregation import aggregate
    from .workflows.inspection import inspect
    from .workflows.planning import plan
    from .workflows.screening import screen
    from .workflows.stress_test import stress

__version__ = "0.2.0"
__all__ = [
    "ReadOptions", "Simulation", "aggregate", "attack", "check", "describe", "explain",
    "find_breakpoint", "fork", "inspect", "load_run", "load_scenario", "load_sweep", "plan", "read",
    "resume", "run", "screen", "stress", "sweep", "write_report",
]  # fmt: skip

_HOMES = {
    "analysis": ("load_run", "load_sweep", "write_report"),
    "formats.options": ("ReadOptions",),
    "formats.reading": ("read",),
    "scenarios": ("Simulation", "check", "fork", "load_scenario", "resume", "run"),
    "scenarios.description": ("describe",),
    "scenarios.search": ("attack",),
    "scenarios.studies": ("explain", "find_breakpoint", "sweep"),
    "workflows.aggregation": ("aggregate",),
    "workflows.inspection": ("inspect",),
    "workflows.planning": ("plan",),
    "workflows.screening": ("screen",),
    "workflows.stress_test": ("stress",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module 'crowdproof' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
