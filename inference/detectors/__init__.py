"""Detectors: who in a job is suspect, and why."""

from . import combination as combination
from .detector import Detector, Evidence, Group

__all__ = ["Detector", "Evidence", "Group"]
