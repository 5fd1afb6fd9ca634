"""The places where crowds act. An `Environment` holds the settings and builds a `World`."""

from ..agents.answering import Shown
from .base.environment import Environment, Record
from .base.turns import Turns
from .base.world import World

__all__ = ["Environment", "Record", "Shown", "Turns", "World"]
