"""The rule, and the searches, on trials whose outcomes are known beforehand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from crowdproof.analysis.advice.results import Setup, weakest
from crowdproof.analysis.advice.rule import Count
from crowdproof.workflows.stress_test.attacks import CLASSES, MIMIC, TARGETED
from crowdproof.workflows.stress_test.bars import Floor
from crowdproof.workflows.stress_test.judge import Judge, answer
from crowdproof.workflows.stress_test.search import Search, next_size, rings

VOTE, OTHER, GUARDED = Setup("majority_vote"), Setup("pm"), Setup("anchored", 20, 12)


class Scripted:
    recording = range(100)

    def __init__(self, fails):
        self.fails, self.made = fails, set()

    def run(self, trials):
        self.made |= set(trials)

    def scores(self, trial):
        assert trial in self.made
        return dict.fromkeys(["accuracy", "accuracy_targeted"], 0.0 if self.fails(trial) else 1.0)


def judged(fails, seeds=3):
    return Judge(Scripted(fails), Floor(0.5, 0), seeds, 10)


def searched(fails, plain=(VOTE,), guarded=(), workers=90):
    search = Search(judged(fails), CLASSES.attacks, workers)
    answer(search.bracket(plain), search.judge.trials, None)
    advice = answer(search.advise(plain, guarded), search.judge.trials, None)
    return search.limits([*plain, *guarded]), advice


@given(st.integers(1, 500), st.floats(0, 1))
def test_the_bound_is_the_exact_binomial_one(runs, share):
    failures = round(share * runs)
    interval = stats.binomtest(failures, runs, alternative="less").proportion_ci(0.95)
    assert Count(runs, failures).failure_at_most == pytest.approx(interval.high, abs=1e-6)


@pytest.mark.parametrize(("failures", "least"), [(0, 29), (1, 46), (2, 61), (3, 76)])
def test_the_fewest_runs_that_hold(failures, least):
    assert Count(least, failures).held
    assert not Count(least - 1, failures).held


@pytest.mark.parametrize("seeds", [3, 46])
def test_a_rate_just_past_a_tenth_seldom_holds(seeds):
    held = 0
    for lots in np.random.default_rng(0).random((1000, 47)):
        judge = judged(lambda trial, lots=lots: lots[trial.seed] < 0.101, seeds)
        held += answer(judge.verdict(VOTE, [TARGETED], 5), judge.trials, None)[TARGETED].count.held
    assert 25 <= held <= 65  # Exactly, 46 in a thousand.


def test_a_lost_cause_gets_a_first_look_only():
    judge = judged(lambda trial: True)
    answer(judge.confirmed(VOTE, [TARGETED], 5), judge.trials, None)
    assert len(judge.trials.made) == 3


@given(st.integers(2, 5000), st.integers(1, 25_000))
def test_the_search_brackets_any_limit_in_few_steps(workers, limit):
    held, broke, steps = 0, None, 0
    while size := next_size(held, broke, rings(workers), 1.15):
        held, broke, steps = (held, size, steps + 1) if size >= limit else (size, broke, steps + 1)
    assert steps <= 11
    if limit > 4 * workers:
        assert (held, broke) == (4 * workers, None)
    else:
        assert held < limit <= broke <= max(held + 1, held * 1.15)


@given(st.integers(0, 2**32), st.integers(1, 200))
def test_no_failure_is_ever_seen_at_or_below_what_held(seed, usual):
    cliffs = usual * np.random.default_rng(seed).lognormal(0, 0.4, 59)
    limits, advice = searched(lambda trial: trial.accounts >= cliffs[trial.seed])
    for limit in limits:
        assert limit.count.held
        assert limit.held < cliffs[1 : limit.count.runs + 1].min()
    if advice:
        assert advice.accounts < cliffs[1:].min()
        assert advice.accounts <= min(limit.held for limit in limits)
    else:
        assert cliffs[1:].min() <= 1


def test_the_count_at_a_limit_has_the_failure_that_set_it():
    search = Search(judged(lambda t: t.accounts > (20 if t.seed != 40 else 15)), [TARGETED], 90)
    for question in (search.bracket([VOTE]), search.advise([VOTE], [])):
        answer(question, search.judge.trials, None)
    limit = weakest(search.limits([VOTE]))
    assert 15 < limit.broke <= 20
    assert answer(search.at_breaking(limit), search.judge.trials, None) == (58, 1)


def test_one_bad_run_in_three_is_not_held():
    limits, advice = searched(
        lambda trial: trial.seed == 1 if trial.setup == GUARDED else trial.accounts > 0,
        guarded=[GUARDED],
    )
    assert advice is None
    assert [limit.held for limit in limits if limit.setup == GUARDED] == [None, None]


def test_more_checks_are_tried_before_a_smaller_ring():
    more = GUARDED._replace(audits=36)
    _, advice = searched(
        lambda trial: trial.accounts > {VOTE: 5, GUARDED: 40, more: 100}[trial.setup],
        guarded=[GUARDED, more],
    )
    assert (advice.setup, advice.accounts) == (more, 90)


@pytest.mark.parametrize(
    ("wins", "accounts"),
    [(lambda size: size > 50, 45), (lambda size: 20 < size < 30, 11)],
    ids=["a large ring", "a small ring only"],
)
def test_advice_stays_below_a_ring_that_passes_for_the_crowd(wins, accounts):
    def fails(trial):
        if trial.setup == GUARDED:
            return trial.attack == MIMIC and wins(trial.accounts)
        return trial.accounts > 5

    _, advice = searched(fails, guarded=[GUARDED])
    assert (advice.setup, advice.accounts) == (GUARDED, accounts)


@pytest.mark.parametrize(("other", "advised"), [(24, VOTE), (60, OTHER)])
def test_a_change_of_method_must_be_worth_it(other, advised):
    _, advice = searched(
        lambda trial: trial.accounts > {VOTE: 20, OTHER: other}[trial.setup], [VOTE, OTHER]
    )
    assert advice.setup == advised


def test_gold_and_audits_leave_half_of_the_tasks_to_score():
    checks = {tasks: [one[1:3] for one in CLASSES.guarded(tasks)] for tasks in (12, 10_000)}
    assert checks == {12: [(3, 3)], 10_000: [(20, 12), (500, 12), (500, 36)]}


@pytest.mark.parametrize(("other", "attacks"), [(20, 3), (60, 4)])
def test_a_large_job_plans_only_against_what_could_be_advised(monkeypatch, other, attacks):
    monkeypatch.setattr(Scripted, "recording", range(10**5))
    judge = judged(lambda trial: trial.accounts > {VOTE: 20, OTHER: other}[trial.setup])
    search = Search(judge, CLASSES.attacks, 90)
    answer(search.bracket([VOTE, OTHER], optional=[OTHER]), judge.trials, None)
    assert (len(search.limits([VOTE])), len(search.limits([OTHER]))) == (4, attacks)
