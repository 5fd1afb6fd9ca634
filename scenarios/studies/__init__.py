"""Experiments made of many runs."""

from .bisection import Breakpoint, find_breakpoint
from .explanation import explain
from .grid import sweep
from .matrix import Matrix, run_matrix
from .plan import Plan, plan
from .stress import StressTest, stress

__all__ = [
    "Breakpoint",
    "Matrix",
    "Plan",
    "StressTest",
    "explain",
    "find_breakpoint",
    "plan",
    "run_matrix",
    "stress",
    "sweep",
]
