"""Equations 1 to 7 of Pei et al. 2020, on cases small enough to follow with a calculator."""

from math import tanh

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, cosine
from scipy.special import softmax

from crowdproof.inference.checks.equations import attention, pooled_phrases, reconstruction_features
from crowdproof.inference.checks.features import Encoded
from crowdproof.inference.checks.network import ConvNet

QUESTION = torch.tensor([[3.0, 0], [0, 4]])
ANSWER = torch.tensor([[3.0, 0], [3, 4]])

# Two filters of width 2. One reads the first coordinate of the earlier word, and the other the
# second coordinate of the later word.
FILTERS = torch.tensor([[[0.1, 0], [0, 0]], [[0, 0], [0, 0.1]]])
BIAS = torch.tensor([0, -0.1])


def test_the_wide_convolution_and_its_average():
    # The windows are (nothing, word 1), (word 1, word 2) and (word 2, nothing).
    second = (tanh(-0.1) + tanh(0.3) + tanh(-0.1)) / 3
    expected = [[tanh(0.3) / 3, second], [2 * tanh(0.3) / 3, second]]
    pooled = pooled_phrases([QUESTION, ANSWER], FILTERS, BIAS)
    assert pooled.numpy() == pytest.approx(np.array(expected), abs=1e-6)


def test_the_similarity_of_the_two_averages():
    # The cosine of (0.097104, 0.030659) and (0.194208, 0.030659).
    network = ConvNet(None, {"filters": FILTERS, "bias": BIAS})
    features = network.features([Encoded([QUESTION, ANSWER], torch.zeros(1, 0))])
    assert features.item() == pytest.approx(0.98888, abs=1e-5)


def test_attention_falls_with_distance():
    # The distances are 0, 4, 5 and 3.
    assert attention(QUESTION, ANSWER).flatten().tolist() == pytest.approx([1, 1 / 5, 1 / 6, 1 / 4])


def test_the_reconstructed_features():
    # A' has the words (2.09118, 1.21176) and (1.46251, 2.04999), so F_Q is the cosine of (3, 4)
    # and (2.09118, 2.04999). Q' has (3, 1.24010) and (3, 2.08328), so F_A is that of
    # (3, 2.08328) and (3, 4).
    found = reconstruction_features(QUESTION, ANSWER)
    assert found.tolist() == pytest.approx([0.98849, 0.94914], abs=1e-5)


@given(st.integers(1, 30), st.integers(1, 6), st.integers(0, 99))
def test_any_lengths_agree_with_the_matrices_as_printed(m, n, seed):
    random = np.random.default_rng(seed)
    q, a = random.normal(size=(5, m)), random.normal(size=(5, n))
    weights = 1 / (1 + cdist(q.T, a.T))
    new_q, new_a = a @ softmax(weights.T, axis=0), q @ softmax(weights, axis=0)
    expected = [1 - cosine(q.max(1), new_a.max(1)), 1 - cosine(new_q.max(1), a.max(1))]
    found = reconstruction_features(torch.tensor(q.T), torch.tensor(a.T))
    assert found.tolist() == pytest.approx(expected)
    assert n > 1 or found[1] == pytest.approx(1), "F_A is 1 for any option of one word"
