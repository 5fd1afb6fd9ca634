"""A museum's visitor."""

from .agent import Visitor as Visitor
from .agent import VisitorPopulation as VisitorPopulation
