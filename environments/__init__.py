"""The places where crowds act. An `Environment` holds the settings and builds a `World`."""

from .base.environment import Environment, Record
from .base.world import World

__all__ = ["Environment", "Record", "World"]
