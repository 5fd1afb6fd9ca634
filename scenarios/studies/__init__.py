"""Experiments made of many runs."""

from .bisection import Breakpoint, find_breakpoint
from .explanation import explain
from .grid import sweep
from .matrix import Matrix, run_matrix

__all__ = ["Breakpoint", "Matrix", "explain", "find_breakpoint", "run_matrix", "sweep"]
