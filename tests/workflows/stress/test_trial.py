"""Trials against theory, and against whole runs of the same scenario."""

import numpy as np
import pandas as pd
import pytest

from crowdproof import read
from crowdproof.analysis.advice.results import Setup
from crowdproof.workflows.origin import Origin
from crowdproof.workflows.stress_test.attacks import CLASSES, TARGETED, Attack
from crowdproof.workflows.stress_test.job import LabelJob
from crowdproof.workflows.stress_test.leaderboard import VoteJob
from crowdproof.workflows.stress_test.trials import Trial


def prepared(answers, truth):
    return LabelJob.of(read(answers, truth=truth), Origin(answers, truth))


def scores(job, setup, attack, accounts, seeds, disguise=0.0):
    workload = job.facts.workload
    trials = (Trial(setup, attack, disguise, accounts, workload, seed) for seed in seeds)
    return pd.DataFrame([one.run(job.recording, {"kind": setup.method}) for one in trials])


@pytest.mark.parametrize(("redundancy", "accuracy"), [(1, 0.7), (3, 0.784), (5, 0.837)])
def test_thinning_follows_the_binomial_law(write_job, redundancy, accuracy):
    job = prepared(*write_job(3000, [0.3] * 7, redundancy=7))
    found = scores(job, Setup("majority_vote", redundancy=redundancy), None, 0, range(3))
    assert found["accuracy"].mean() == pytest.approx(accuracy, abs=0.015)


def test_a_targeted_majority_takes_its_fifth_and_audits_win_some_back(write_job):
    job = prepared(*write_job(100, [1e-9] * 5))
    assert scores(job, Setup("majority_vote"), TARGETED, 6, [1]).iloc[0].tolist() == [0.8, 0, 0]
    audited = scores(job, Setup("majority_vote", audits=5), TARGETED, 6, [1])
    assert audited.iloc[0].tolist() == pytest.approx([0.85, 0.25, 0])


def test_the_order_of_rows_changes_nothing(write_job):
    answers, truth = write_job()
    setup = Setup("dawid_skene", 10, 5, 3)
    before = scores(prepared(answers, truth), setup, TARGETED, 3, [1])
    pd.read_csv(answers).sample(frac=1, random_state=0).to_csv(answers, index=False)
    assert scores(prepared(answers, truth), setup, TARGETED, 3, [1]).equals(before)


def agree(job, tmp_path, simulate, final, setup, attack, accounts, runs=16):
    (tmp_path / "job").mkdir()
    for name, table in job.copies().items():
        table.to_csv(tmp_path / "job" / name, index=False)
    scenario = job.scenario(tmp_path, setup, attack, accounts)
    whole = [final(simulate(scenario, seed=n), "defence", attack.metric) for n in range(runs)]
    quick = scores(job, setup, attack, accounts, range(runs))[attack.metric]
    error = np.sqrt((np.var(whole) + quick.var()) / runs)
    assert quick.mean() == pytest.approx(np.mean(whole), abs=3.5 * error + 1e-9)
    calm = scores(job, setup, None, 0, range(runs))[attack.metric]
    assert abs(calm.mean() - quick.mean()) > 3.5 * error


FOCUSED = Attack("searched", {**TARGETED.strategy, "focus": 0.4})


@pytest.mark.slow
@pytest.mark.parametrize("attack", [*CLASSES.attacks, FOCUSED], ids=lambda attack: attack.name)
def test_trials_agree_with_whole_runs(write_job, tmp_path, simulate, final, attack):
    job = prepared(*write_job(300, [0.15] * 20, redundancy=7))
    agree(job, tmp_path, simulate, final, Setup("majority_vote", 20, 12, 5), attack, 8)


@pytest.mark.slow
@pytest.mark.parametrize(("attack", "accounts"), [(0, 1), (1, 5)])
def test_rigged_votes_agree_with_whole_runs(
    write_votes, tmp_path, simulate, final, attack, accounts
):
    job = VoteJob.of(read(write_votes()), Origin(None), "m7")
    attack = job.repertoire.attacks[attack]
    agree(job, tmp_path, simulate, final, Setup("bradley_terry"), attack, accounts)
