import pickle

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression, Ridge

from crowdproof.core.streams import Stream
from crowdproof.inference.learners import MLP, Examples, Linear

LOTS = np.random.default_rng(0)
INPUTS = LOTS.normal(size=(200, 4)) * [1, 10, 100, 0] + 5
STANDARD = (INPUTS[:, :3] - INPUTS[:, :3].mean(axis=0)) / INPUTS[:, :3].std(axis=0)
SIGNAL = STANDARD @ [1, -1, 0.5] + LOTS.normal(size=200)


@pytest.mark.parametrize("edges", [[0], [-1, 1]])
def test_linear_is_logistic_regression(edges):
    labels = np.digitize(SIGNAL, edges)
    model = Linear(penalty=10).learn(Examples(INPUTS, labels, len(edges) + 1, Stream(0)))
    peer = LogisticRegression(C=0.1, tol=1e-8).fit(STANDARD, labels).predict_proba(STANDARD)
    assert np.allclose(model.predict(INPUTS)[1], peer.max(axis=1), atol=3e-3)


def test_linear_is_ridge_regression():
    model = Linear(penalty=50).learn(Examples(INPUTS, 9 * SIGNAL, 0, Stream(0)))
    peer = Ridge(50).fit(STANDARD, 9 * SIGNAL)
    assert np.allclose(model.predict(INPUTS)[0], peer.predict(STANDARD), atol=0.02)


def test_probabilities_are_learnt_in_place_of_the_labels():
    soft = np.tile([0.3, 0.7], (200, 1))
    model = Linear().learn(Examples(INPUTS, np.zeros(200, int), 2, Stream(0), soft))
    labels, confidence = model.predict(INPUTS)
    assert labels.all()
    assert np.allclose(confidence, 0.7, atol=0.01)


def test_mlp_learns_what_no_line_can_and_goes_by_its_seed_alone():
    labels = (STANDARD[:, 0] * STANDARD[:, 1] > 0).astype(int)
    state = torch.get_rng_state()
    one, again, other = (MLP().learn(Examples(INPUTS, labels, 2, Stream(n))) for n in (1, 1, 2))
    assert torch.equal(state, torch.get_rng_state())
    predicted, confidence = pickle.loads(pickle.dumps(one)).predict(INPUTS)
    assert np.mean(predicted == labels) > 0.9
    assert np.array_equal(confidence, again.predict(INPUTS)[1])
    assert not np.array_equal(confidence, other.predict(INPUTS)[1])
