"""Scenario files: loading them, and running them."""

from .loader import load_scenario
from .preview import check
from .runner import fork, resume, run
from .schema import Scenario
from .simulation import Simulation

__all__ = ["Scenario", "Simulation", "check", "fork", "load_scenario", "resume", "run"]
