"""From a real job's answers to a fitted scenario, its breaking points and a report."""

from .procedure import StressTest, stress

__all__ = ["StressTest", "stress"]
