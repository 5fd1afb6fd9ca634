import numpy as np
import pandas as pd
import pytest
from scipy import stats

from crowdproof.formats.frames import job_of
from crowdproof.inference.detectors.lockstep import Lockstep, in_runs


def reviews(loads, items=6000, *, towns=1, series=0.0, sigma=1.5):
    """Reviewers keep mostly to their town's items, and take all four volumes of a series."""
    random, accounts = np.random.default_rng(0), []
    popularity, worth = random.lognormal(sigma=sigma, size=items), random.normal(4.2, 0.5, items)
    for worker, load in enumerate(loads):
        chance = popularity * np.where(np.arange(items) % towns == worker % towns, 100, 1)
        task = random.choice(items, load, p=chance / chance.sum())
        task = np.union1d(task, task[task < series * items, np.newaxis] // 4 * 4 + np.arange(4))
        label = worth[task] + random.normal(0, 0.7) + random.normal(0, 0.3, len(task))
        accounts.append(np.transpose([task, np.full(len(task), worker), label.round().clip(1, 5)]))
    return np.concatenate(accounts).astype(int)


def ring(size, items):
    return [(task, -1 - worker, 5) for task in range(items) for worker in range(size)]


def named(*rows):
    job = job_of(pd.DataFrame(np.concatenate(rows), columns=["task", "worker", "label"]), "scale")
    return set(job.workers[Lockstep().evidence(job).named])


def test_readers_of_a_series_are_not_in_lockstep():
    assert named(reviews([6] * 800, series=0.1), ring(6, 25)) == set(range(-6, 0))


def test_busy_reviewers_in_one_town_are_not_in_lockstep():
    assert named(reviews([5] * 700 + [150] * 30, towns=7)) == set()


def test_a_large_ring_does_not_pass_for_a_series():
    assert named(reviews([6] * 800), ring(100, 15)) == set(range(-100, 0))


def test_items_of_fairly_even_popularity_were_still_chosen():
    assert named(reviews([4] * 3000, 600, sigma=0.8), ring(6, 20)) == set(range(-6, 0))


@pytest.mark.parametrize(("mean", "more"), [(0.02, 0.15), (0.5, 0.3), (4, 0.05)])
def test_the_surprise_of_runs_is_near_the_exact_tail(mean, more):
    """So many answers are reached if there are more runs than end among the earlier answers."""
    count, ends = np.arange(6, 30), np.arange(30)[:, np.newaxis]
    exact = stats.binom.pmf(ends, count - 1, 1 - more) * stats.poisson.sf(ends, mean * (1 - more))
    shortfall = -np.log(exact.sum(axis=0)) - in_runs(count, mean, more, 0)
    assert ((shortfall > -0.1) & (shortfall < 2.5)).all()
