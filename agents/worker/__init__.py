"""A worker on a marketplace."""

from .agent import Worker as Worker
from .agent import WorkerPopulation as WorkerPopulation
