"""Detectors: who in a job is suspect, and why."""

from . import camps as camps
from . import copies as copies
from . import guessers as guessers
from . import pairs as pairs
from . import pasters as pasters
from .detector import Bloc, Detector, Evidence

__all__ = ["Bloc", "Detector", "Evidence"]
