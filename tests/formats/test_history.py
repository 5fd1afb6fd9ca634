import numpy as np
import pandas as pd
import pytest

from crowdproof import aggregate, read
from crowdproof.core.errors import InputError


def week(tasks, workers, seed):
    """Workers 1 and 2 are always right, and the others guess."""
    rows = pd.MultiIndex.from_product([tasks, workers], names=["task", "worker"]).to_frame(False)
    guesses = np.random.default_rng(seed).integers(4, size=len(rows))
    truth = (rows["task"] + seed) % 4
    return rows.assign(label=np.array(list("abcd"))[np.where(rows["worker"] < 3, truth, guesses)])


@pytest.mark.parametrize("first", [0, 1000], ids=["the same ids", "new ids"])
def test_history_tells_whom_to_trust_and_gets_no_labels(first):
    now, before = week(range(first, first + 12), [1, 3], 0), week(range(80), [1, 2, 3, 4], 1)
    truth = {task: "abcd"[task % 4] for task in range(first, first + 12)}
    result = aggregate(now, history=before, truth=truth)
    assert aggregate(now, truth=truth).accuracy < result.accuracy == 1
    assert result.labels["task"].tolist() == list(truth)
    assert result.workers[["worker", "answers"]].to_numpy().tolist() == [[3, 12], [1, 12]]


def test_a_history_that_holds_the_answers_too_counts_them_once():
    both = week(range(20), [1, 2, 3], 0)
    job = read(both[both["task"] >= 15], history=both)
    assert (len(job), job.past.sum(), job.current()[0].sum()) == (60, 45, 5)
    assert read(job, gold={0: "a"}).past.sum() == 45
    with pytest.raises(InputError, match="no worker in common"):
        read(both, history=week(range(3), [7], 0))


@pytest.mark.parametrize("times", [[1706659260500, 1706745630000], ["2024-01-31 00:01:00"] * 2])
def test_times_share_a_clock_and_can_be_written_back(times):
    votes = pd.DataFrame({"left": "x", "right": ["y", "z"], "winner": "left", "judge": "a"})
    votes["tstamp"] = times
    job = read(votes[1:], history=votes[:1])
    assert 60 <= job.time[0] < 61
    assert job.clock.written(job.time).tolist() == times
