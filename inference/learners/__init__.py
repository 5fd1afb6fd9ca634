"""Models that are trained on a crowd's labels."""

from .learner import Examples, Learner, Predictor
from .networks import MLP, Linear, NetworkLearner

__all__ = ["MLP", "Examples", "Learner", "Linear", "NetworkLearner", "Predictor"]
