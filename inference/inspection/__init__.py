"""Who in a real job's answers is suspect, and why."""

from .inspection import Inspection, inspect_answers

__all__ = ["Inspection", "inspect_answers"]
