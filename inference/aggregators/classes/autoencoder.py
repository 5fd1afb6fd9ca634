"""The network of `laa_s`. It has a module of its own because torch takes seconds to import."""

from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from ....core.arrays import Floats
from .votes import Votes, column_sums, normalised

if TYPE_CHECKING:
    from .laa_s import LAAS

_IMAGINED_VOTES = 1.0  # For each task, spread over the classes: no divergence is then infinite.


class _SumOverAnswers(torch.autograd.Function):
    """From [class, worker * n_classes + label] to [class, task], through the sparse answers.
    SciPy's product gives the same bits whatever the number of threads."""

    @staticmethod
    def forward(ctx: Any, weights: Tensor, votes: Votes) -> Tensor:
        ctx.votes = votes
        return _tensor(votes.matrix @ weights.detach().numpy().T)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return _tensor(ctx.votes.transposed @ gradients[0].numpy().T), None


def _tensor(by_row: Floats) -> Tensor:
    """Transposed, because a softmax along a short last axis is slow."""
    return torch.from_numpy(np.ascontiguousarray(by_row.T))


def train(votes: Votes, settings: "LAAS") -> Floats:
    """[task, label]: the encoder's output after training."""
    n = votes.n_classes
    shape = (n, votes.n_workers * n)
    encoder = torch.zeros(shape, dtype=torch.float64, requires_grad=True)
    bias = torch.zeros((n, 1), dtype=torch.float64, requires_grad=True)
    decoder = torch.zeros((n, votes.n_workers, n), dtype=torch.float64, requires_grad=True)
    start = _tensor(votes.start())
    prior = votes.tally() + _IMAGINED_VOTES / n
    if settings.class_prior:
        prior *= column_sums(votes.start()) + _IMAGINED_VOTES / n
    log_prior = _tensor(np.log(normalised(prior)))
    known = torch.from_numpy(np.flatnonzero(votes.known >= 0))

    def summed(weights: Tensor) -> Tensor:
        sums: Tensor = _SumOverAnswers.apply(weights, votes)  # type: ignore[no-untyped-call]
        return sums

    def encode() -> Tensor:
        return (summed(encoder) + bias).log_softmax(0)

    optimizer = torch.optim.Adam([encoder, bias, decoder], lr=settings.learning_rate)
    with torch.enable_grad():
        for epoch in range(settings.warm_up + settings.max_iter):
            log_label = encode()
            log_answers = summed(decoder.log_softmax(2).reshape(shape))
            if epoch < settings.warm_up:
                loss = -start * (log_label + log_answers)
            else:
                loss = log_label.exp() * (
                    settings.kl_weight * (log_label - log_prior) - log_answers
                )
                if len(known):
                    loss[:, known] = -start[:, known] * (log_label + log_answers)[:, known]
            size = encoder.abs().sum() + decoder.abs().sum()
            optimizer.zero_grad()
            torch.autograd.backward(loss.sum() / votes.n_tasks + settings.l1_weight * size)
            optimizer.step()
    return np.ascontiguousarray(encode().detach().exp().numpy().T)
