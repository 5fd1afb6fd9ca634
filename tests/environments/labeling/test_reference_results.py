import numpy as np
import pytest
from scipy import stats

from crowdproof.core.errors import InputError

BOTH = {
    "vote": {"kind": "majority_vote", "every": "10d"},
    "ds": {"kind": "dawid_skene", "every": "10d"},
}


def replay(source, share=0):
    return {
        "duration": "10d",
        "environment": {"kind": "labeling", "replay": source, "tasks_per_hit": 20},
        "populations": {"ring": {"intent": "malicious", "share": share}},
        "components": BOTH,
    }


@pytest.mark.parametrize(("redundancy", "error"), [(1, 0.2), (3, 0.3), (4, 0.3), (9, 0.4)])
def test_the_vote_follows_the_binomial_formula(market, simulate, final, redundancy, error):
    market["environment"] |= {
        "tasks": {"per_day": 10_000},
        "tasks_per_hit": 100,
        "redundancy": redundancy,
    }
    market["populations"] = {
        "crowd": {"size": 500, "fallibility": error, "activity": {"seconds_per_task": 0.1}}
    }
    market["components"]["vote"]["every"] = "4d"
    right = stats.binom(redundancy, 1 - error)
    expected = right.sf(redundancy / 2) + right.pmf(redundancy / 2) / 2
    assert final(simulate(market), "vote", "accuracy") == pytest.approx(expected, abs=0.008)


# Clean figures are crowd-kit's. The attacked ones are an independent implementation's.
@pytest.mark.parametrize(
    ("dataset", "share", "vote", "dawid_skene"),
    [
        ("product", 0, 0.897, 0.940),
        ("product", 0.1, 0.84, 0.95),
        ("product", 0.2, 0.77, 0.97),
        ("product", 0.3, 0.67, 0.98),
        ("product", 0.6, 0.16, 0.00),
        ("possent", 0, 0.934, 0.960),
        ("possent", 0.1, 0.88, 0.98),
        ("possent", 0.2, 0.73, 1.00),
        ("possent", 0.4, 0.13, 0.00),
        ("possent", 0.6, 0.00, 0.00),
    ],
)
@pytest.mark.usefixtures("data")
def test_real_crowds(simulate, final, dataset, share, vote, dawid_skene):
    models = [simulate(replay({"dataset": dataset}, share), seed=seed) for seed in range(5)]
    means = [np.mean([final(model, name, "accuracy") for model in models]) for name in BOTH]
    assert means == pytest.approx([vote, dawid_skene], abs=0.03 if share else 0.005)


@pytest.mark.parametrize("name", ["labeling-replay", "labeling-stream"])
def test_the_contract_scenarios_run_as_written(contract_scenarios, simulate, name):
    accuracy = (
        simulate(contract_scenarios / f"{name}.yaml")
        .table("metrics")
        .query("metric == 'accuracy' and component == 'vote'")
    )
    assert list(accuracy["time"] / 86_400) == list(range(1, 11))


def test_the_demo_peak_visibly_hurts(simulate):
    accuracy = simulate("demo").table("metrics").query("metric == 'accuracy'")
    during = accuracy["time"].between(6.9 * 86_400, 9 * 86_400)
    assert (
        accuracy[during]["value"].max()
        < 0.5
        < 0.75
        < accuracy[accuracy["time"] <= 6 * 86_400]["value"].min()
    )


@pytest.fixture
def files(tmp_path):
    rows = [
        f"{task:03},w{(task + n) % 7},{['NA', 'None'][(task + (n == 0)) % 2]}\n"
        for task in range(60)
        for n in range(3)
    ]
    (tmp_path / "answers.csv").write_text("task,worker,label\n" + "".join(rows))
    (tmp_path / "truth.csv").write_text(
        "item;label\n" + "".join(f"{task:03};{['NA', 'None'][task % 2]}\n" for task in range(40))
    )
    return {"answers": tmp_path / "answers.csv", "truth": tmp_path / "truth.csv", "keep": "NA"}


def test_recorded_workers_give_exactly_their_answers(files, simulate, final):
    model = simulate(replay(files | {"over": "2d"}))
    rows = (
        model.table("events")
        .merge(model.table("agents"), on="agent")
        .merge(model.table("items"), on="item")
    )
    given = {
        f"{task},{worker},{label}"
        for task, worker, label in rows[["name_y", "name_x", "answer"]].to_numpy()
    }
    assert given == set(files["answers"].read_text().split()[1:])
    assert rows["time"].max() < 2 * 86_400
    assert rows["correct"].isna().sum() == 20 * 3
    assert final(model, "vote", "accuracy") == 1


def test_a_ring_changes_no_recorded_row(files, simulate):
    alone, attacked = (simulate(replay(files, share)).table("events") for share in (0, 0.5))
    assert attacked.query("agent < 7").reset_index(drop=True).equals(alone)
    by_ring = attacked.query("agent >= 7").groupby("agent")["item"].agg(["size", "nunique"])
    assert len(by_ring) == 7
    assert by_ring.isin([25, 26]).all().all()  # The recorded mean is 180 / 7.


def test_the_order_of_a_files_rows_changes_nothing(files, simulate, assert_same_tables):
    before = simulate(replay(files, 0.3))
    header, *rows = files["answers"].read_text().splitlines()
    files["answers"].write_text("\n".join([header, *reversed(rows)]))
    assert_same_tables(simulate(replay(files, 0.3)), before)


def test_blank_and_repeated_rows_are_counted(files, simulate):
    files["answers"].write_text(
        "task,worker,label\n000,a,NA\n000,a,None\n000,a,\n001,a, \n001,b,NA\n"
    )
    model = simulate(replay(files))
    assert sorted(model.table("events")["answer"]) == ["NA", "None"]
    assert "2 rows with a blank label" in model.notes[0]
    assert "1 row that a later row" in model.notes[1]


def test_recorded_times_count_from_the_first_midnight(files, simulate):
    files["answers"].write_text(
        "task,worker,label,time\n000,a,NA,2024-03-02 01:00:00\n001,a,NA,2024-03-01 23:00:30\n"
    )
    assert list(simulate(replay(files)).table("events")["time"]) == [23 * 3600 + 30, 25 * 3600]


def test_truth_spelt_otherwise_is_refused(files, simulate):
    files["truth"].write_text("task,truth\n0,NA\n")
    with pytest.raises(InputError, match=r"no task in common.*'0' where they have '000'"):
        simulate(replay(files))


def test_a_ring_that_is_due_to_leave_does_its_work_before(files, simulate):
    peak = {"at": "3d", "for": "1d", "population": "ring", "set": {"size": 2}}
    scenario = replay(files) | {"timeline": [peak]}
    rows = (
        simulate(scenario, {"populations.ring.workload": 45})
        .table("events")
        .query("event == 'answer' and agent >= 7")
    )
    assert len(rows) == 90
    assert rows["time"].between(3 * 86_400, 4 * 86_400).all()


def test_a_power_law_keeps_the_redundancy_and_skews_the_work(simulate):
    environment = {
        "kind": "labeling",
        "tasks": {"count": 2000, "power_law": 2.2},
        "tasks_per_hit": 20,
        "redundancy": 10,
    }
    model = simulate(
        {"duration": "1d", "environment": environment, "populations": {"crowd": {"size": 1000}}}
    )
    workloads = model.table("events").groupby("agent").size().sort_values(ascending=False)
    assert workloads.sum() == pytest.approx(20_000, rel=0.2)
    assert workloads[:100].sum() > 0.4 * workloads.sum()
