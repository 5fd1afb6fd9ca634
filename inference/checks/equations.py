"""The features of AC-EasyPass, equations 1 to 7 of Pei et al. 2020.

A sentence is a matrix with a row for each word: the transpose of the paper's.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import conv1d, cosine_similarity


def pooled_phrases(sentences: Sequence[Tensor], filters: Tensor, bias: Tensor) -> Tensor:
    """Equation 1 as a wide convolution, averaged over each sentence (the paper's all-ap).

    `filters` is [filter, dimension, position]. The result is [sentence, filter].
    """
    # Laid end to end with zeros between them, sentences of any length need no other padding.
    gap = torch.zeros(filters.shape[2] - 1, filters.shape[1])
    words = torch.cat([gap, *(part for sentence in sentences for part in (sentence, gap))])
    phrases = torch.tanh(conv1d(words.T, filters, bias)).T
    counts = torch.tensor([len(sentence) + len(gap) for sentence in sentences])
    owners = torch.repeat_interleave(counts)
    return torch.zeros(len(sentences), len(bias)).index_add(0, owners, phrases) / counts[:, None]


def attention(question: Tensor, answer: Tensor) -> Tensor:
    """Equation 3, as [question word, answer word]."""
    # The faster way, by matrix products, puts equal words a rounding error apart.
    return 1 / (1 + torch.cdist(question, answer, compute_mode="donot_use_mm_for_euclid_dist"))


def reconstruction_features(question: Tensor, answer: Tensor) -> Tensor:
    """F_Q and F_A: equations 4 to 7."""
    weights = attention(question, answer)
    rebuilt_question = weights.softmax(dim=1) @ answer
    rebuilt_answer = weights.softmax(dim=0).T @ question
    return cosine_similarity(
        torch.stack([question.amax(dim=0), rebuilt_question.amax(dim=0)]),
        torch.stack([rebuilt_answer.amax(dim=0), answer.amax(dim=0)]),
    )
