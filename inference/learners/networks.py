"""Learners that are torch networks. Torch is imported at the first fit, as it takes seconds."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import Field

from .learner import Examples, Learner, Predictor

if TYPE_CHECKING:
    from torch import nn


class NetworkLearner(Learner):
    """A subclass defines `network`. It is seeded, and trained by Adam on standardised features:
    on cross-entropy for classes, and on squared error for ratings and numbers.

    From votes it learns a score s for each item, as a reward model does: the left side wins with
    the probability logistic(s(left) - s(right)), and a tie is half a win."""

    learns_from_votes = True

    in_batches: ClassVar[bool] = True
    """Otherwise L-BFGS finds the least loss on all examples at once, which suits a convex one."""

    penalty: float = Field(1.0, ge=0)
    """The summed loss gains `penalty * sum(weight**2) / 2`."""

    @abstractmethod
    def network(self, inputs: int, outputs: int) -> "nn.Module":
        """A new network, with an output for each class, or one for a number or a score."""

    def schedule(self) -> tuple[int, int, float]:
        """Epochs, batch size and learning rate."""
        return 50, 64, 0.003

    def learn(self, examples: Examples) -> Predictor:
        from .training import train

        return train(self, examples)


class Linear(NetworkLearner, kind="linear"):
    """Logistic regression, or ridge regression for ratings and numbers.

    Its loss is that of scikit-learn's `LogisticRegression(C=1 / penalty)` or `Ridge(penalty)` on
    standardised features.
    """

    in_batches = False

    def network(self, inputs: int, outputs: int) -> "nn.Module":
        from torch import nn

        return nn.Linear(inputs, outputs)


class MLP(NetworkLearner, kind="mlp"):
    """A multilayer perceptron with rectified linear units."""

    hidden: list[Annotated[int, Field(ge=1, le=4096)]] = Field([64], min_length=1, max_length=16)
    """The width of each hidden layer."""
    epochs: int = Field(50, ge=1, le=100_000)
    """How often it goes through the examples."""
    batch_size: int = Field(64, ge=1)
    """How many examples one step is taken on."""
    learning_rate: float = Field(0.003, gt=0, le=1)
    """Adam's step size."""

    def network(self, inputs: int, outputs: int) -> "nn.Module":
        from torch import nn

        layers: list[nn.Module] = []
        for before, width in zip([inputs, *self.hidden], self.hidden, strict=False):
            layers += [nn.Linear(before, width), nn.ReLU()]
        return nn.Sequential(*layers, nn.Linear(self.hidden[-1], outputs))

    def schedule(self) -> tuple[int, int, float]:
        return self.epochs, self.batch_size, self.learning_rate
