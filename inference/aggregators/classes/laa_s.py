"""A label-aware autoencoder."""

from pydantic import Field

from .dawid_skene import check_confusion_size
from .method import Inferred, TruthMethod
from .votes import Votes


class LAAS(TruthMethod, kind="laa_s"):
    """An autoencoder of each task's answers, whose hidden layer is the label.

    A linear encoder gives a task's label from its answers, and a linear decoder gives each worker's
    answer from the label. The loss is the error of that reconstruction, the divergence of the label
    from the vote shares, and the size of the weights.

    Yin, Han, Zhang and Yu 2017, "Aggregating crowd wisdoms with label-aware autoencoders".

    >>> import pandas as pd
    >>> rows = zip("111222333", "abcabcabc", "xxyyyxxxy")
    >>> answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    >>> LAAS().fit_predict(answers).tolist()  # doctest: +SKIP
    ['x', 'y', 'x']
    """

    warm_up: int = Field(50, ge=0, le=1_000_000)
    """Epochs that fit the network to the vote."""
    max_iter: int = Field(100, ge=1, le=1_000_000)
    """Epochs on the loss itself."""
    learning_rate: float = Field(0.05, gt=0, le=10)
    """Adam's step. An epoch is one step, on all tasks."""
    kl_weight: float = Field(1, ge=0)
    """How strongly a task's label is held to its vote shares."""
    class_prior: bool = True
    """Whether those shares are weighed by how common each class is. Without this, the network
    makes a rare class larger than it is."""
    l1_weight: float = Field(1e-5, ge=0)
    """How strongly the weights are held to zero."""

    def check_size(self, n_workers: int, n_classes: int) -> None:
        # Two layers, with their gradients and Adam's moments.
        check_confusion_size(n_workers, n_classes, 4)

    def infer(self, votes: Votes) -> Inferred:
        from .autoencoder import train

        self.check_size(votes.n_workers, votes.n_classes)
        return Inferred(train(votes, self))
