"""Reading runs and sweeps. `figures` draws them, and `write_report` makes a page of them."""

from . import statistics
from .measures import flips
from .report import write_report
from .run import Run, load_run
from .sweep import Sweep, load_sweep

__all__ = ["Run", "Sweep", "flips", "load_run", "load_sweep", "statistics", "write_report"]


def _summary_html(run: Run) -> str:
    from .report.notebook import summary_html

    return summary_html(run)


# Set here, so that reading a run does not depend on the pages that are made from one.
Run._repr_html_ = _summary_html  # type: ignore[attr-defined]
