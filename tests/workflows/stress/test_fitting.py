import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crowdproof
from crowdproof.inference.truth import MajorityVote
from crowdproof.scenarios import load_scenario
from crowdproof.workflows.origin import Origin
from crowdproof.workflows.stress_test.fitting import QUICKLY, fit_scenario
from crowdproof.workflows.stress_test.groups import similar_workers
from crowdproof.workflows.stress_test.job import LabelJob


def read(answers, truth):
    return LabelJob.of(crowdproof.read(answers, truth=truth), Origin(answers, truth))


@pytest.mark.slow
def test_a_known_crowd_is_recovered(write_job, simulate):
    job = read(*write_job(6000, [0.05] * 6 + [0.4] * 3, redundancy=7, spread=1.2))
    scenario = fit_scenario(job)
    model = simulate(scenario, QUICKLY)
    items, answers = model.table("items"), model.table("events").query("event == 'answer'")
    assert (items["truth"] == "yes").mean() == pytest.approx(0.3, abs=0.02)
    assert items["difficulty"].std() == pytest.approx(1.2, abs=0.25)
    assert sorted(model.table("agents")["fallibility"]) == pytest.approx(
        [0.05] * 6 + [0.4] * 3, abs=0.06
    )
    per_task = answers["item"].value_counts()
    assert per_task.max() - per_task.min() <= 1
    assert per_task.mean() == pytest.approx(7, abs=0.1)
    assert not answers.duplicated(["agent", "item"]).any()


def test_independent_errors_give_no_difficulty(write_job):
    scenario = fit_scenario(read(*write_job(6000, [0.25] * 9, redundancy=9)))
    quantiles = scenario["environment"]["tasks"]["difficulty"]["empirical"]["quantiles"]
    assert np.std(quantiles) < 0.5  # The grid is one unit wide, which alone gives 0.29.


@pytest.mark.slow
def test_times_are_fitted(write_job):
    answers, truth = write_job(8000, [0.1] * 4, redundancy=4)
    rows = pd.read_csv(answers)
    submitted = pd.Timestamp("2024-03-01") + pd.to_timedelta(rows["task"] // 10 * 5, "min")
    export = rows.rename(columns={"task": "Input.id", "worker": "WorkerId", "label": "Answer.a"})
    export.assign(
        HITId=rows["task"],
        AssignmentId=rows.index,
        AssignmentStatus="Approved",
        SubmitTime=submitted.dt.strftime("%Y-%m-%d %H:%M:%S UTC"),
        WorkTimeInSeconds=30,
    ).to_csv(answers, index=False)
    settings = load_scenario(fit_scenario(read(answers, truth)))
    assert settings.duration == 67 * 3600
    assert settings.environment.tasks_per_hit == 10
    for population in settings.populations.values():
        assert population.activity.seconds_per_task.mean() == pytest.approx(30)


@given(st.lists(st.tuples(st.integers(1, 500), st.floats(0, 1)), min_size=2, max_size=30))
def test_each_worker_is_in_one_group(workers):
    workload, rates = map(np.array, zip(*workers, strict=True))
    groups = similar_workers(workload, rates[:, np.newaxis], np.ones(1))
    assert len(groups) <= 10
    assert all(len(group) for group in groups)
    assert sorted(np.concatenate(groups)) == list(range(len(workers)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["product", "possent", "duck", "dog", "cf", "zencrowd"])
def test_the_fitted_vote_is_within_four_points_of_the_real(name, data, simulate, final):
    job = read(data / "labels" / name / "label.csv", data / "labels" / name / "truth.csv")
    scenario = fit_scenario(job)
    unseen = [final(simulate(scenario, QUICKLY, s), "vote", "accuracy") for s in range(101, 106)]
    as_written = final(simulate(scenario), "vote", "accuracy")
    truth = job.copies()["truth.csv"].set_index("task")["truth"]
    real = (MajorityVote().fit_predict(job.copies()["answers.csv"])[truth.index] == truth).mean()
    assert [as_written, np.mean(unseen)] == pytest.approx([real, real], abs=0.04)


@pytest.mark.parametrize(("redundancy", "accuracy"), [(1, 0.75), (9, 0.951)])
@pytest.mark.usefixtures("few_fits")
def test_the_fitted_scenario_follows_redundancy(write_job, simulate, final, redundancy, accuracy):
    # By the binomial law, for workers who are each wrong a quarter of the time.
    scenario = fit_scenario(read(*write_job(3000, [0.25] * 12)))
    model = simulate(scenario, QUICKLY | {"environment.redundancy": redundancy})
    answers = model.table("events").query("event == 'answer'")
    assert len(answers) == pytest.approx(3000 * redundancy, rel=0.03)
    assert final(model, "vote", "accuracy") == pytest.approx(accuracy, abs=0.03)
