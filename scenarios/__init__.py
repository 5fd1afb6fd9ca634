"""Scenario files: loading them, and running them."""

from .loader import load_scenario
from .runner import run
from .schema import Scenario
from .simulation import Simulation

__all__ = ["Scenario", "Simulation", "load_scenario", "run"]
