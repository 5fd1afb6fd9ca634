"""The trainable part of BCNN and AC-EasyPass: one convolution and a regression."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity, logsigmoid

from ...core.arrays import Floats
from ...formats.check import Check
from .equations import pooled_phrases
from .features import Encoded, Encoder

FILTERS = 50
WIDTH = 4
_CHECKS_PER_BATCH = 8  # About 64 options.
_HELD_OUT = 0.3


@dataclass(frozen=True)
class ConvNet:
    encoder: Encoder
    weights: dict[str, Tensor]
    """`filters` and `bias` of the convolution; `slopes` and `intercept` of the regression."""

    def features(self, batch: Sequence[Encoded]) -> Tensor:
        """[option, feature] for the options of all these checks, with F_cnn (equation 2) first."""
        sentences = [sentence for check in batch for sentence in check.sentences]
        pooled = pooled_phrases(sentences, self.weights["filters"], self.weights["bias"])
        starts = [0, *accumulate(len(check.sentences) for check in batch)]
        pairs = [(a, b) for a, end in pairwise(starts) for b in range(a + 1, end)]
        questions, answers = torch.tensor(pairs).T
        similarity = cosine_similarity(pooled[questions], pooled[answers])
        return torch.column_stack([similarity, torch.cat([check.features for check in batch])])

    def logits(self, features: Tensor) -> Tensor:
        return features @ self.weights["slopes"] + self.weights["intercept"]

    def score(self, text: str, options: Sequence[str]) -> Floats:
        """The log of each option's probability, but for a constant."""
        with _one_thread():
            logits = self.logits(self.features([self.encoder.encode(text, options)])).double()
        return (logits if self.encoder.repaired else logsigmoid(logits)).numpy()

    def is_whole(self) -> bool:
        """Whether weights from a file have the right names and shapes, and are finite."""
        model = _untrained(self.encoder, np.random.default_rng(0)).weights
        return model.keys() == self.weights.keys() and all(
            (own.shape, own.dtype) == (model[name].shape, torch.float32) and own.isfinite().all()
            for name, own in self.weights.items()
        )


def train_network(
    encoder: Encoder,
    checks: Sequence[Check],
    *,
    epochs: int,
    learning_rate: float,
    weight_decay: float,
    seed: int,
    progress: Callable[[float], None] | None = None,
) -> ConvNet:
    """Fit the convolution and the regression together, then the regression by itself."""
    random = np.random.default_rng(seed)
    report = progress or (lambda done: None)
    with _one_thread():
        examples = []
        for place in random.permutation(len(checks)):
            check = checks[place]
            right = torch.tensor([n in check.correct for n in range(len(check.options))])
            examples.append(_Example(encoder.encode(check.text, check.options), right))
            report(len(examples) / len(checks) / (epochs + 1))
        # On rows that the filters were fitted to, F_cnn looks better than it is.
        cut = max(1, round(_HELD_OUT * len(examples))) if encoder.repaired else 0
        fitted, held_out = examples[cut:], examples[:cut]
        network = _untrained(encoder, random)
        _fit_regression(network, fitted)
        # The filters learn through this slope, which untrained filters would leave near 0.
        network.weights["slopes"][0].clamp_(min=2.0)
        optimizer = torch.optim.Adam(
            [tensor.requires_grad_() for tensor in network.weights.values()],
            lr=learning_rate,
            weight_decay=weight_decay,
        )
        for epoch in range(epochs):
            order = random.permutation(len(fitted))
            for start in range(0, len(order), _CHECKS_PER_BATCH):
                batch = [fitted[place] for place in order[start : start + _CHECKS_PER_BATCH]]
                logits = network.logits(network.features([one.encoded for one in batch]))
                optimizer.zero_grad()
                _loss(logits, batch, within_checks=encoder.repaired).backward()  # type: ignore[no-untyped-call]
                optimizer.step()
                report((epoch + 1 + start / len(order)) / (epochs + 1))
        for tensor in network.weights.values():
            tensor.requires_grad_(False)
        _fit_regression(network, held_out or fitted)
    report(1.0)
    return network


@dataclass(frozen=True)
class _Example:
    encoded: Encoded
    right: Tensor


def _untrained(encoder: Encoder, random: np.random.Generator) -> ConvNet:
    dimensions = encoder.vectors.dimensions
    features = 1 + encoder.encode("", [""]).features.shape[1]
    filters = random.uniform(-1, 1, (FILTERS, dimensions, WIDTH)) / np.sqrt(dimensions * WIDTH)
    weights = {
        "filters": torch.tensor(filters, dtype=torch.float32),
        "bias": torch.zeros(FILTERS),
        "slopes": torch.zeros(features),
        "intercept": torch.zeros(1),
    }
    return ConvNet(encoder, weights)


def _loss(logits: Tensor, batch: Sequence[_Example], *, within_checks: bool) -> Tensor:
    """The paper judges each option by itself. Within checks, options compete by a softmax, so
    that whatever they have in common, such as the question's length, drops out."""
    right = torch.cat([one.right for one in batch])
    if not within_checks:
        return binary_cross_entropy_with_logits(logits, right.to(logits.dtype))
    sizes = torch.tensor([len(one.right) for one in batch])
    owners = torch.repeat_interleave(sizes)
    zeros = torch.zeros(len(batch), dtype=logits.dtype)
    tops = zeros.scatter_reduce(0, owners, logits.detach(), "amax", include_self=False)
    odds = (logits - tops[owners]).clamp(min=-60).exp()
    chances = zeros.index_add(0, owners, odds * right) / zeros.index_add(0, owners, odds)
    return -chances.log().mean()


def _fit_regression(network: ConvNet, examples: Sequence[_Example]) -> None:
    from scipy.optimize import minimize

    repaired = network.encoder.repaired
    batches = (examples[start : start + 64] for start in range(0, len(examples), 64))
    features = torch.cat([network.features([one.encoded for one in batch]) for batch in batches])
    design = torch.column_stack([features, torch.ones(len(features))]).double()

    def loss_and_gradient(values: Floats) -> tuple[float, Floats]:
        weights = torch.tensor(values, requires_grad=True)
        loss = _loss(design @ weights, examples, within_checks=repaired)
        loss = loss + 0.1 * weights[:-1].square().sum() / len(examples)
        return loss.item(), torch.autograd.grad(loss, weights)[0].numpy()

    bounds = [(0 if repaired else None, None)] * features.shape[1] + [(None, None)]
    best = minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    network.weights["slopes"] = torch.tensor(best[:-1], dtype=torch.float32)
    network.weights["intercept"] = torch.tensor(best[-1:], dtype=torch.float32)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums then come out the same on any number of cores, and these small ones no slower."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
