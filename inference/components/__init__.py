"""Runs algorithms on the clock, over what a real operator would see."""

from . import rating_inference as rating_inference
from . import screens as screens
from . import train as train
from .alarm import Alarm
from .answers import Answers
from .component import Component, Findings, Known, Observed
from .truth_inference import TruthInference

__all__ = ["Alarm", "Answers", "Component", "Findings", "Known", "Observed", "TruthInference"]
