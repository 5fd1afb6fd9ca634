"""Strategies map the items of a turn, as an agent perceives them, to its answers."""

from . import blend_in as blend_in
from . import mimic as mimic
from . import optimize, simple, targeted
from . import responding as responding
from . import voting as voting
from .ranges import Between
from .strategy import Brief, Outlook, Strategy, Turn

__all__ = ["Between", "Brief", "Outlook", "Strategy", "Turn", "optimize", "simple", "targeted"]
