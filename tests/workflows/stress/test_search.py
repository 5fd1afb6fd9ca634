"""The rule, and the searches, on trials whose outcomes are known beforehand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from crowdproof.analysis.advice.results import Setup
from crowdproof.analysis.advice.rule import Count
from crowdproof.core.answer_types import Classes
from crowdproof.inference.components import Answers
from crowdproof.scenarios.replay import RecordedLabels
from crowdproof.workflows.stress_test import judge as judging
from crowdproof.workflows.stress_test.attacks import CLASSES, TARGETED
from crowdproof.workflows.stress_test.bars import Floor
from crowdproof.workflows.stress_test.judge import Judge, answer
from crowdproof.workflows.stress_test.search import Limits

VOTE, OTHER, GUARDED = Setup("majority_vote"), Setup("pm"), Setup("anchored", 20, 12)
TASKS = np.arange(20)


class Scripted:
    recording = RecordedLabels(
        Answers.at_once(TASKS, TASKS, TASKS % 2), TASKS % 2, TASKS % 2, Classes.of(["a", "b"])
    )

    def __init__(self, fails):
        self.fails, self.made = fails, set()

    def run(self, trials):
        self.made |= set(trials)

    def scores(self, trial):
        assert trial in self.made
        return dict.fromkeys(["accuracy", "accuracy_targeted"], 0.0 if self.fails(trial) else 1.0)


def judged(fails, seeds=3):
    return Judge(Scripted(fails), CLASSES, Floor(0.5, 0), seeds, 10)


def advised(fails, setups=(VOTE,)):
    limits = Limits(judged(fails), 90)
    answer(limits.settle(VOTE), limits.judge.trials, None)
    return limits, answer(limits.advise(setups), limits.judge.trials, None)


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
    held, judge = 0, judged(None, seeds)
    for lots in np.random.default_rng(0).random((1000, 93)):
        judge.trials.fails = lambda trial, lots=lots: lots[trial.seed] < 0.101
        held += answer(judge.verdict(VOTE, 5, [TARGETED]), judge.trials, None)[TARGETED].count.held
    assert 25 <= held <= 65  # Exactly, 46 in a thousand.


def test_a_lost_cause_gets_a_first_look_only():
    judge = judged(lambda trial: True)
    answer(judge.confirm(VOTE, 5), judge.trials, None)
    assert len(judge.trials.made) == 3


@settings(max_examples=8)
@given(st.integers(0, 2**32), st.integers(1, 200))
def test_advice_lies_just_below_the_first_failure(seed, usual):
    cliffs = usual * np.random.default_rng(seed).lognormal(0, 0.4, 59)
    limits, advice = advised(lambda trial: trial.accounts >= cliffs[trial.seed])
    accounts, first = advice.accounts if advice else 0, cliffs[1:].min()
    assert accounts < first <= max(accounts + 1, accounts * 1.15 + 1)
    assert all(one.count.held and one.held == accounts for one in limits.limits([VOTE]))


def test_the_verdict_is_on_seeds_that_chose_nothing(monkeypatch):
    judge, searched = judged(lambda trial: False), []
    search = Judge._search
    monkeypatch.setattr(
        Judge, "_search", lambda *given: searched.extend(given[3]) or search(*given)
    )
    found = answer(judge.confirm(VOTE, 5), judge.trials, None)
    assert {one.name for one in found} == {"searched", *(one.name for one in CLASSES.attacks)}
    assert all(
        sorted(run.trial.seed for run in runs) == [*range(30, 59)] for runs in found.values()
    )
    assert 0 < max(searched) < 30
    assert len({one.attack for one in judge.trials.made}) >= judging.SEARCH_TRIALS


@pytest.mark.parametrize(
    "wins",
    [lambda ring: ring.shared_disguise, lambda ring: ring.workload > 10],
    ids=["an agreed disguise", "fewer and busier accounts"],
)
def test_advice_stays_below_what_only_the_search_finds(wins):
    def fails(trial):
        if trial.setup == VOTE:
            return trial.accounts > 5
        ring = trial.attack.ring(trial.setup, trial.accounts, trial.workload, trial.disguise)
        return trial.accounts > (14 if wins(ring) else 80)

    limits, advice = advised(fails, [VOTE, GUARDED])
    assert (advice.setup, advice.accounts) == (GUARDED, 14)
    assert {one.attack: one.broke for one in limits.limits([GUARDED])}["searched"] == 16


def test_one_bad_run_rules_a_set_up_out():
    _, advice = advised(
        lambda trial: trial.seed == 40 if trial.setup == GUARDED else trial.accounts > 0,
        [VOTE, GUARDED],
    )
    assert advice is None


@pytest.mark.parametrize(("other", "best"), [(24, VOTE), (60, OTHER)])
def test_a_change_of_method_must_be_worth_it(other, best):
    limits, advice = advised(
        lambda trial: trial.accounts > {VOTE: 20, OTHER: other}[trial.setup], [VOTE, OTHER]
    )
    assert advice.setup == best
    assert (OTHER in limits.safe) == (best == OTHER)


def test_gold_and_audits_leave_half_of_the_tasks_to_score():
    checks = {tasks: [one[1:3] for one in CLASSES.guarded(tasks)] for tasks in (12, 10_000)}
    assert checks == {12: [(3, 3)], 10_000: [(20, 36)]}
