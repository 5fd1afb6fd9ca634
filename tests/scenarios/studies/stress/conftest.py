import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit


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
