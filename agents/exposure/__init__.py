"""What a platform shows its agents, and so how they come to affect each other."""

from . import neighbours as neighbours
from . import suggestion as suggestion
from . import tally as tally
from .exposure import Exposure as Exposure
