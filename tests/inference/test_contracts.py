"""What every registered aggregator and every registered detector must do, on each type it takes."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from crowdproof.core.kinds import kinds
from crowdproof.formats.frames import job_of
from crowdproof.inference.components import Inference
from crowdproof.inference.components.inference import Detecting

NEEDS_A_PACKAGE = {"crowdkit"}


def cases(family):
    return [
        pytest.param(kind, type, id=f"{name}-{type}")
        for name, kind in sorted(kinds()[family].items())
        if kind.__module__.startswith("crowdproof.") and name not in NEEDS_A_PACKAGE
        for type in kind.types
    ]


def honest_crowd(type):
    """Twelve good workers who answer everything, and each item's truth."""
    rng = np.random.default_rng(0)
    task, worker = np.divmod(np.arange(60 * 12), 12)
    frame = pd.DataFrame({"task": task, "worker": worker, "seconds": rng.uniform(8, 12, len(task))})
    if type == "pair":
        left = rng.integers(5, size=len(task))
        right = (left + rng.integers(1, 5, len(task))) % 5
        wins = (left < right) ^ (rng.random(len(task)) < 0.1)
        votes = frame.assign(left=left, right=right, winner=np.where(wins, "left", "right"))
        return votes.drop(columns="task"), np.arange(1, 6)
    if type == "classes":
        truth = rng.integers(2, size=60)
        return frame.assign(label=truth[task] ^ (rng.random(len(task)) < 0.1)), truth
    truth = rng.integers(2, 5, size=60)
    return frame.assign(label=np.round(truth[task] + rng.normal(0, 0.4, len(task)))), truth


def job_for(frame, type):
    """With everything that a detector could need."""
    job = job_of(frame.assign(time=np.arange(len(frame))[::-1]), type)
    gold = pd.Series(job.answer).groupby(job.task).agg(lambda given: given.mode()[0]).to_numpy()
    model = job_of(frame[frame["worker"] == 0].assign(worker="model"), type)
    return replace(job, models=model, gold=0 * gold if type == "pair" else gold)


@pytest.mark.parametrize(("kind", "type"), cases("method"))
def test_an_aggregator(kind, type):
    frame, truth = honest_crowd(type)
    job = job_of(frame, type)
    answers, found = job.answer.copy(), kind().estimate(job)
    assert np.mean(np.abs(found.labels - truth) < 0.5) > 0.9
    assert found.confidence.shape == found.labels.shape
    assert not ((found.confidence < 0) | (found.confidence > 1)).any()
    assert found.reliability.shape == (12,)
    assert ((found.reliability >= 0) & (found.reliability <= 1)).all()

    assert (job.answer == answers).all()
    again = pickle.loads(pickle.dumps(kind())).estimate(replace(job, truth=pd.Series(truth)))
    assert (again.labels == found.labels).all()
    assert Inference(method=kind()).kind_name == kind.registered_as
    if type != "pair":
        wrong = {0: 1 - truth[0]} if type == "classes" else {0: 5.0}
        assert kind().estimate(job_of(frame, type, wrong)).labels[0] == wrong[0]


@pytest.mark.parametrize(("kind", "type"), cases("detector"))
def test_a_detector(kind, type):
    frame, _ = honest_crowd(type)
    job = job_for(frame, type)
    assert kind().applies(job)
    found = kind().evidence(job)
    assert found.surprise.shape == (12,)
    assert not (found.surprise < 0).any()
    assert ((found.suspicion >= 0) & (found.suspicion <= 1)).all()
    assert not found.rings
    assert not found.named[1:].any()  # The model gave the first worker's answers.
    assert all(found.reason(worker) for worker in np.flatnonzero(found.surprise > 0))

    again = pickle.loads(pickle.dumps(kind())).evidence(replace(job))
    assert (again.suspicion == found.suspicion).all()
    assert Detecting(method=kind()).kind_name == kind.registered_as
