"""Models that are trained on a crowd's labels."""

from .learner import Examples, Learner, Predictor

__all__ = ["Examples", "Learner", "Predictor"]
