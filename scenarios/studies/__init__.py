"""Experiments made of many runs."""

from .bisection import Breakpoint, find_breakpoint
from .grid import sweep
from .matrix import Matrix, run_matrix
from .stress import StressTest, stress

__all__ = ["Breakpoint", "Matrix", "StressTest", "find_breakpoint", "run_matrix", "stress", "sweep"]
