import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from crowdproof.workflows.stress_test import attacks, fitting, judge


@pytest.fixture
def few_fits(monkeypatch):
    monkeypatch.setattr(fitting, "_TRIAL_ANSWERS", 1)


@pytest.fixture
def unguarded(monkeypatch):
    """Leaves out the slow method, and most of the search."""
    monkeypatch.setattr(judge, "SEARCH_TRIALS", 4)
    monkeypatch.setattr(attacks.Repertoire, "guarded", lambda self, known: [])


@pytest.fixture
def one_attack(monkeypatch):
    monkeypatch.setitem(vars(attacks.CLASSES), "attacks", (attacks.TARGETED,))
    monkeypatch.setattr(judge, "SEARCH_TRIALS", 2)


@pytest.fixture
def write_job(tmp_path):
    """Writes answers.csv and truth.csv for a crowd whose fallibility and difficulty are known."""

    def write_job(
        tasks=200, fallibility=(0.1,) * 10, redundancy=5, spread=0.0, labels=("no", "yes")
    ):
        random = np.random.default_rng(0)
        truth = (random.random(tasks) < 0.3).astype(int)
        difficulty = random.normal(0, spread, tasks)
        task = np.repeat(np.arange(tasks), redundancy)
        worker = random.random((tasks, len(fallibility))).argsort()[:, :redundancy].ravel()
        error = expit(logit(np.array(fallibility))[worker] + difficulty[task])
        label = truth[task] ^ (random.random(len(task)) < error)
        names = np.array(labels)
        answers = pd.DataFrame({"task": task, "worker": worker, "label": names[label]})
        answers.to_csv(tmp_path / "answers.csv", index=False)
        known = pd.DataFrame({"task": range(tasks), "truth": names[truth]})
        known.to_csv(tmp_path / "truth.csv", index=False)
        return tmp_path / "answers.csv", tmp_path / "truth.csv"

    return write_job


@pytest.fixture
def write_votes(tmp_path):
    """Writes votes on contestants m0, m1 and so on, each a little weaker than the last."""

    def write_votes(contestants=8, voters=20, each=30):
        random, count = np.random.default_rng(0), voters * each
        left = random.integers(contestants, size=count)
        right = (left + random.integers(1, contestants, count)) % contestants
        votes = {
            "left": [f"m{one}" for one in left],
            "right": [f"m{one}" for one in right],
            "winner": np.where(random.random(count) < expit((right - left) / 6), "left", "right"),
            "worker": np.arange(count) % voters,
        }
        pd.DataFrame(votes).to_csv(tmp_path / "votes.csv", index=False)
        return tmp_path / "votes.csv"

    return write_votes
