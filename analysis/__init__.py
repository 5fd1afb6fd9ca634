"""Reading runs, and drawing them."""

from .run import Run, load_run

__all__ = ["Run", "load_run"]
