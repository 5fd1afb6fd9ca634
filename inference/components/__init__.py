"""Runs algorithms on the clock, over what a real operator would see."""

from . import screens as screens
from . import train as train
from .alarm import Alarm
from .answers import Answers
from .component import Component, Findings, Known, Observed
from .inference import Inference

__all__ = ["Alarm", "Answers", "Component", "Findings", "Inference", "Known", "Observed"]
