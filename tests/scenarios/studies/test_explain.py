import json
import re

import pandas as pd
import pytest

from crowdproof.analysis import load_run
from crowdproof.analysis.report.causes import findings
from crowdproof.analysis.wording import ordinal
from crowdproof.core.errors import InputError
from crowdproof.scenarios import load_scenario, run
from crowdproof.scenarios.studies.counterfactuals import made_honest, without
from crowdproof.scenarios.studies.explanation import explain


@pytest.fixture
def outvoted(tmp_path):
    """Task t0 has one honest answer and t1 has three. Two liars answer both."""
    (tmp_path / "a.csv").write_text("task,worker,label\nt0,u,a\nt1,u,b\nt1,v,b\nt1,w,b\n")
    (tmp_path / "t.csv").write_text("task,truth\nt0,a\nt1,b\n")
    replay = {"answers": str(tmp_path / "a.csv"), "truth": str(tmp_path / "t.csv")}
    scenario = {
        "duration": "1d",
        "environment": {"kind": "labeling", "replay": replay},
        "populations": {"<ring>": {"intent": "malicious", "size": 2, "workload": 2}},
        "components": {"vote": "majority_vote"},
    }
    return run(scenario, tmp_path / "run").path


def test_the_one_label_that_the_ring_decides(cli, outvoted, tmp_path):
    done = cli("explain", outvoted, "--without", "<ring>", "--seeds", 1, "--out", "why")
    assert done.status == 0
    changed = (tmp_path / "why/changed.csv").read_text()
    assert changed == "component,item,truth,label,label_without\nvote,0,a,b,a\n"
    accounts = pd.read_csv(tmp_path / "why/accounts.csv")
    assert (
        accounts[["answers", "wrong", "on_changed", "backing"]].values.tolist()
        == [[2, 2, 1, 1]] * 2
    )
    metrics = pd.read_csv(tmp_path / "why/metrics.csv").set_index("metric")
    assert metrics.loc["accuracy", ["value", "value_without", "value_honest"]].tolist() == [
        0.5,
        1,
        1,
    ]
    assert "<ring>" not in (tmp_path / "why/report.html").read_text()
    assert (
        "--force"
        in cli("explain", outvoted, "--without", "<ring>", "--seeds", 1, "--out", "why").err
    )
    assert (
        cli(
            "explain", outvoted, "--without", "<ring>", "--seeds", 1, "--out", "why", "--force"
        ).status
        == 0
    )


def test_refusals(outvoted, tmp_path):
    out = tmp_path / "why"
    for population, folder, problem in (
        ("ring", out, "Did you mean '<ring>'"),
        ("recorded", out, "comes with the environment"),
        ("<ring>", outvoted, "would overwrite"),
    ):
        with pytest.raises(InputError, match=problem):
            explain(outvoted, population, folder, force=True)
    (tmp_path / "t.csv").write_text("task,truth\nt0,b\nt1,b\n")
    with pytest.raises(InputError, match=r"t\.csv has changed"):
        explain(outvoted, "<ring>", out)
    assert not out.exists()


def test_another_versions_run_is_explained_only_if_it_repeats(outvoted, tmp_path):
    manifest = json.loads((outvoted / "run.json").read_text())
    manifest["versions"]["numpy"] = "0.1"
    (outvoted / "run.json").write_text(json.dumps(manifest))
    assert len(explain(outvoted, "<ring>", tmp_path / "one", seeds=1).changed) == 1
    for part in (outvoted / "metrics").glob("*.parquet"):
        pd.read_parquet(part).eval("value = value + 1").to_parquet(part)
    with pytest.raises(InputError, match="gives other results"):
        explain(outvoted, "<ring>", tmp_path / "other")


def test_a_truthful_ring_is_not_blamed_for_what_anyone_would_move(tmp_path):
    ring = {"intent": "malicious", "size": 5, "visits_per_day": 3, "strategy": "truthful"}
    scenario = {
        "duration": "4d",
        "environment": {"kind": "museum", "visitors_per_day": 20},
        "populations": {"public": {"fallibility": 0.2}, "ring": ring | {"fallibility": 0.2}},
        "components": {"guide": {"kind": "retrain", "every": "2d"}},
    }
    found = explain(run(scenario, tmp_path / "run").path, "ring", tmp_path / "why", seeds=1)
    assert len(found.changed) > 0
    assert findings(found)[0].startswith("No harm can be laid")
    assert "did harm" not in " ".join(findings(found))


@pytest.mark.slow
def test_a_rigged_leaderboard_shows_its_targets_rank(tmp_path):
    changes = {"duration": "13d", "populations.crowd.size": 60, "components.screened": None}
    found = explain(run("arena", tmp_path / "run", changes).path, "ring", tmp_path / "why", seeds=1)
    target = found.changed.query("component == 'board' and targeted_by == 'ring'").iloc[0]
    assert int(target["label"]) < 5 < int(target["label_without"])
    went = f"{ordinal(int(target['label_without']))} to {ordinal(int(target['label']))}."
    assert findings(found)[0].startswith(f"{target['name']} went from {went}")
    assert load_run(tmp_path / "why/without").agents["population"].unique().tolist() == ["crowd"]


def test_without_it_nobody_joins_and_the_others_are_as_many(simulate, market):
    market["populations"]["idle"] = {"intent": "careless", "share": 0.2}
    market["populations"]["ring"]["arrivals_per_day"] = 3
    market["timeline"] = [
        {"at": "1d", "population": "ring", "arrive": 4},
        {"at": "1d", "population": "crowd", "move": {"to": "ring", "count": 3}},
        {"at": "2d", "ramp": "6h", "set": {"populations.ring.size": 30}},
        {"at": "3d", "population": "idle", "set": {"share": 0.5}},
    ]
    scenario, notes = without(load_scenario(market), "ring")
    model = simulate(scenario)
    assert model.world.crowd.headcounts() == {"crowd": 40, "ring": 0, "idle": 67}
    assert (model.table("agents").query("population == 'idle'")["joined"] == 0).sum() == 13
    assert "idle" in notes[0]


def test_shares_of_arrivals_still_add_up():
    populations = {"public": {"share": 0.7}, "ring": {"intent": "malicious", "share": 0.3}}
    museum = {"duration": "1d", "environment": "museum", "populations": populations}
    assert without(load_scenario(museum), "ring")[1] == [
        "Without ring, its share of the arrivals goes to public."
    ]


def test_made_honest_it_stays_honest(simulate, market):
    changes = {"strategy": {"kind": "constant"}, "size": 20}
    market["timeline"] = [{"at": "1d", "population": "ring", "set": changes}]
    agents = simulate(made_honest(load_scenario(market), "ring")).world.crowd.groups["ring"].members
    assert [(one.intent, one.strategy) for one in agents.values()] == [("honest", "truthful")] * 20


@pytest.mark.parametrize("strategy", ["invert", "truthful"])
def test_made_honest_in_a_batch_everyone_answers_the_same_tasks(tmp_path, strategy):
    scenario = {
        "duration": "1d",
        "environment": {"kind": "labeling", "tasks": {"count": 40, "even": True}, "redundancy": 3},
        "populations": {
            "crowd": {"size": 6, "fallibility": 0.2},
            "ring": {"intent": "malicious", "size": 4, "fallibility": 0, "strategy": strategy},
        },
        "components": {"vote": "majority_vote"},
    }
    found = explain(run(scenario, tmp_path / "run").path, "ring", tmp_path / "why", seeds=1)
    as_run, honest = (one.table("events", event="answer") for one in (found.run, found.honest))
    assert len(as_run) == 200
    assert as_run[["agent", "item"]].equals(honest[["agent", "item"]])
    assert found.honest.table("events", event="answer", population="ring")["correct"].all()
    assert findings(found)[0].startswith("No harm") == (strategy == "truthful")


@pytest.mark.slow
def test_large_harm_to_a_few_ratings_is_not_put_down_to_chance(tmp_path):
    ring = {"intent": "malicious", "share": 0.3, "fallibility": 0.4}
    scenario = {
        "duration": "1d",
        "environment": {"kind": "labeling", "answer_type": {"kind": "scale", "low": 1, "high": 5},
                        "tasks": {"count": 200}, "tasks_per_hit": 10, "redundancy": 8},
        "populations": {
            "crowd": {"size": 40, "fallibility": 0.4},
            "ring": ring | {"strategy": {"kind": "targeted", "targets": "20%", "to": 1}},
        },
        "components": {"mean": "mean"},
    }  # fmt: skip
    found = explain(run(scenario, tmp_path / "run").path, "ring", tmp_path / "why", seeds=3)
    first, targets, overall, *_ = findings(found)
    moved = found.changed.dropna(subset="targeted_by").set_index("item")
    item, before, after = re.match(r"task (\d+) went from ([\d.]+) to ([\d.]+)", first).groups()
    labels = moved.loc[int(item), ["label_without", "label"]].tolist()
    assert labels == pytest.approx([float(before), float(after)], abs=0.006)
    assert targets.startswith("On its targets, the behaviour of ring did harm under mean")
    assert overall.startswith("Overall, the behaviour of ring did harm under mean")


@pytest.mark.slow
def test_a_survey_leads_with_the_bias_during_the_attack(tmp_path):
    changes = {"components.speeders": None, "components.careless": None}
    found = explain(
        run("survey", tmp_path / "run", changes).path, "bots", tmp_path / "why", seeds=3
    )
    assert findings(found)[0].startswith("bots raised bias by as much as 0.4")
    assert findings(found)[1].startswith("Overall, the behaviour of bots did harm under checks")


def test_one_seed_gives_no_verdict(outvoted, tmp_path):
    told = " ".join(findings(explain(outvoted, "<ring>", tmp_path / "why", seeds=1)))
    assert "One seed cannot tell" in told
    assert "did harm" not in told
