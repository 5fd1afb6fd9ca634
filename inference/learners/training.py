"""Trains a network, to the same bits for the same seed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ...core.arrays import Floats, Values
from ...core.pair import POINTS
from .learner import Examples

if TYPE_CHECKING:
    from .networks import NetworkLearner

_LBFGS_STEPS = 300


class Standard(NamedTuple):
    """The mean and standard deviation of each column."""

    mean: Floats
    sd: Floats

    @classmethod
    def of(cls, rows: Floats) -> "Standard":
        return cls(rows.mean(axis=0), np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1.0))

    def tensor(self, rows: Any) -> Tensor:
        return torch.from_numpy((np.asarray(rows, dtype=np.float64) - self.mean) / self.sd)


@dataclass(frozen=True)
class TrainedNetwork:
    """A trained network, as a `Predictor`."""

    module: nn.Module
    inputs: Standard
    outputs: Standard | None
    """Where it predicts numbers."""
    explained: float
    """The share of those numbers' variance that it explained in training."""

    def predict(self, inputs: Any, /) -> tuple[Values, Floats]:
        with _one_thread(), torch.no_grad():
            scores = _scores(self.module, self.inputs.tensor(inputs))
            if self.outputs is None:
                confidence, labels = scores.softmax(dim=1).max(dim=1)
                return labels.numpy(), confidence.numpy()
        numbers = (scores.numpy() * self.outputs.sd + self.outputs.mean)[:, 0]
        return numbers, np.full(len(numbers), self.explained)


def train(learner: "NetworkLearner", examples: Examples) -> TrainedNetwork:
    given = np.asarray(examples.inputs, dtype=np.float64)
    inputs, outputs = Standard.of(given.reshape(-1, given.shape[-1])), None
    features, width = inputs.tensor(given), examples.n_classes or 1
    if examples.are_votes:
        points, width = POINTS[examples.labels], 1
        targets = torch.tensor(np.column_stack([points, 1 - points]))
    elif examples.n_classes == 0:
        outputs = Standard.of(examples.labels[:, np.newaxis])
        targets = outputs.tensor(examples.labels[:, np.newaxis])
    else:
        soft = examples.probabilities
        targets = torch.tensor(examples.labels if soft is None else soft)

    def error(rows: Tensor | slice) -> Tensor:
        if outputs is None:
            return nn.functional.cross_entropy(_scores(module, features[rows]), targets[rows])
        return nn.functional.mse_loss(module(features[rows]), targets[rows]) / 2

    def gradient(rows: Tensor | slice = slice(None)) -> Tensor:
        module.zero_grad()
        squares = sum(one.square().sum() for one in module.parameters() if one.dim() > 1)
        loss = error(rows) + penalty * squares / (2 * len(features))
        loss.backward()  # type: ignore[no-untyped-call]
        return loss

    # Two outputs for two classes share the work of one, at half its squared weights.
    penalty = learner.penalty * (2 if examples.n_classes == 2 else 1)
    with _one_thread(), torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(examples.stream.child("network").key)
        module = learner.network(features.shape[-1], width).double()
        if learner.in_batches:
            epochs, size, rate = learner.schedule()
            adam = torch.optim.Adam(module.parameters(), rate)
            for _ in range(epochs):
                for rows in torch.randperm(len(features)).split(size):  # type: ignore[no-untyped-call]
                    gradient(rows)
                    adam.step()
        else:
            torch.optim.LBFGS(
                module.parameters(), max_iter=_LBFGS_STEPS, history_size=10,
                tolerance_grad=1e-4, line_search_fn="strong_wolfe",
            ).step(gradient)  # type: ignore[no-untyped-call]  # fmt: skip
        module.eval().zero_grad()
        return TrainedNetwork(module, inputs, outputs, max(1 - 2 * error(slice(None)).item(), 0))


def _scores(module: nn.Module, features: Tensor) -> Tensor:
    """[example, class]. For a vote, the classes are its two sides, each scored on its own."""
    scores: Tensor = module(features.flatten(end_dim=-2))
    return scores.reshape(len(features), -1)


@contextmanager
def _one_thread() -> Iterator[None]:
    """The last bits of a sum depend on how many threads share it."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
