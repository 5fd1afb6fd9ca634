"""The places where crowds act. An `Environment` holds the settings and builds a `World`."""

from .environment import Environment, Record
from .world import World

__all__ = ["Environment", "Record", "World"]
