"""The one interface of all trained models."""

from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple, Protocol

from ...core.arrays import Floats, Values
from ...core.kinds import Kind
from ...core.streams import Stream


class Examples(NamedTuple):
    """What a model is trained on."""

    inputs: Any
    """For each example, its entry in the item table's column that the learner `reads`."""
    labels: Values
    """For each example, its class as a position, or its number."""
    n_classes: int
    """0 where labels are numbers."""
    stream: Stream
    """The only source of randomness for a learner."""
    probabilities: Floats | None = None
    """[example, class], for a learner that can use them in place of the labels."""
    are_votes: bool = False
    """Whether each example is a vote between two items. `inputs` is then [vote, side, feature],
    and a label is 0 for the left side, 1 for the right and 2 for a tie."""


class Predictor(Protocol):
    """A trained model. It must pickle."""

    def predict(self, inputs: Any, /) -> tuple[Values, Floats]:
        """A label for each input, and how sure it is of that."""


class Learner(Kind):
    """Turns labelled items into a `Predictor`. Retraining is a component followed by one."""

    family = "learner"
    reads: ClassVar[str] = "features"
    """The column of the item table that it takes as input."""
    learns_from_votes: ClassVar[bool] = False
    """Whether it can learn from votes between two items, and then predict the better side."""

    @abstractmethod
    def learn(self, examples: Examples) -> Predictor:
        """Train a new model."""
