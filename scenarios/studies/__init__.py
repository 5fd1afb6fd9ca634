"""Experiments made of many runs."""

from .bisection import Breakpoint, find_breakpoint
from .grid import sweep

__all__ = ["Breakpoint", "find_breakpoint", "sweep"]
