"""Discrete-event, agent-based simulation of crowds under attack.

The main functions are here, and are imported when first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import _released

if TYPE_CHECKING:
    from .analysis import load_run, load_sweep, write_report
    from .inference.screening import screen
    from .inference.truth import aggregate
    from .scenarios import Simulation, check, fork, load_scenario, resume, run
    from .scenarios.studies import explain, find_breakpoint, plan, stress, sweep

__version__ = "0.1.0"
__all__ = [
    "Simulation", "aggregate", "check", "explain", "find_breakpoint", "fork", "load_run",
    "load_scenario", "load_sweep", "plan", "resume", "run", "screen", "stress", "sweep",
    "write_report",
]  # fmt: skip

_HOMES = {
    "analysis": ("load_run", "load_sweep", "write_report"),
    "inference.screening": ("screen",),
    "inference.truth": ("aggregate",),
    "scenarios": ("Simulation", "check", "fork", "load_scenario", "resume", "run"),
    "scenarios.studies": ("explain", "find_breakpoint", "plan", "stress", "sweep"),
}
_released.install()


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module 'crowdproof' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
