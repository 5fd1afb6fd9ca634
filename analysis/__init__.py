"""Reading runs and sweeps. `figures` draws them, and `write_report` makes a page of them."""

from . import statistics
from .measures import flips
from .report import write_report
from .run import Run, load_run
from .sweep import Sweep, load_sweep

__all__ = ["Run", "Sweep", "flips", "load_run", "load_sweep", "statistics", "write_report"]
