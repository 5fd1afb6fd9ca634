"""Experiments made of many runs."""

from .grid import sweep

__all__ = ["sweep"]
