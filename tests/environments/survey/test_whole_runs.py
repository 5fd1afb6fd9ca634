import pickle

import pytest

from crowdproof.scenarios import Simulation, load_scenario, resume, run
from crowdproof.scenarios.loader import library
from crowdproof.scenarios.studies import sweep

BOTS = {"kind": "push", "solver": "word_overlap"}


@pytest.fixture
def busy():
    return {
        "seed": 2,
        "duration": "4d",
        "environment": {"kind": "survey", "assignments": 25, "hits_per_day": 2},
        "populations": {
            "panel": {"size": 60, "fallibility": 0.04, "activity": {"abandons": 0.1}},
            "rushers": {"intent": "careless", "share": 0.1, "arrivals_per_day": 3},
            "bots": {
                "intent": "malicious",
                "strategy": BOTS,
                "share": 0.2,
                "disguise": 0.3,
                "recognizes": 0.5,
                "attacker": {"learn_after": 2, "tune_disguise": True},
            },
        },
        "timeline": [
            {"at": "30h", "for": "1d", "set": {"environment.checks.harden": ["typos"]}},
            {"at": "2d", "population": "panel", "move": {"share": "20%", "to": "bots"}},
        ],
        "components": {
            "checks": {"kind": "attention_checks", "every": "10h", "action": "ban"},
            "fast": {"kind": "speeders", "action": "reject", "probation": "1d"},
            "careless": {"kind": "careless", "window": "2d"},
        },
    }


@pytest.mark.slow
def test_no_row_depends_on_how_the_run_is_cut_up(busy, simulate, assert_same_tables, monkeypatch):
    whole = simulate(busy)
    assert {"abandon", "ban", "reject"} < set(whole.table("events")["event"])
    monkeypatch.setattr("crowdproof.environments.base.answering._WAITING_ANSWERS", 1)
    model = Simulation(load_scenario(busy))
    while model.running:
        model.run_to(model.now + 41_234.5)
        model = pickle.loads(pickle.dumps(model))
    assert_same_tables(model, whole)


def test_an_interrupted_run_resumes_exactly(busy, assert_same_tables, tmp_path):
    def interrupt(done):
        if done > 0.4:
            raise KeyboardInterrupt

    whole = run(busy, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        run(whole.path / "scenario.yaml", tmp_path / "cut", progress=interrupt)
    assert_same_tables(resume(tmp_path / "cut"), whole)


@pytest.mark.slow
def test_a_passive_screen_changes_nothing(busy, simulate, assert_same_tables):
    watched = simulate(busy, {"components.watch": {"kind": "careless", "window": "9d"}})
    alone = simulate(busy)
    assert_same_tables(watched, alone, ["agents", "items", "events"])
    others = watched.table("metrics").query("component != 'watch'").reset_index(drop=True)
    assert others.equals(alone.table("metrics"))


@pytest.mark.slow
def test_a_sweep_over_the_share_of_bots(poll, add, tmp_path):
    add("panel", 50)
    add("bots", intent="malicious", strategy=BOTS)
    vary = {"populations.bots.size": [0, 20, 80]}
    summary = sweep(poll, tmp_path, vary, seeds=2, jobs=1, figures=False).summary("bias")
    none, some, many = summary["mean"]
    assert none < 1e-9 < 0.3 < some < many


@pytest.fixture
def raid(poll, add):
    add("panel", 80, fallibility=0.02)
    add("bots", 0, intent="malicious", strategy=BOTS)
    peak = {"name": "peak", "at": "4d", "for": "2d", "population": "bots", "set": {"size": 40}}
    return poll | {"duration": "6d", "timeline": [peak]}


def test_probation_keeps_new_bots_out_of_the_results(raid, simulate, final):
    raid["components"] = {
        "open": "attention_checks",
        "wary": {"kind": "attention_checks", "probation": "3d"},
    }
    model = simulate(raid)
    assert final(model, "wary", "bad_kept") == 0 < final(model, "open", "bad_kept")
    assert final(model, "wary", "bias") < final(model, "open", "bias") / 3


def test_an_alarm_rings_for_the_raid_and_can_ban_it(raid, simulate, final):
    model = simulate(raid, {"components.alarm": {"kind": "alarm", "action": "ban"}})
    names = ("peaks_detected", "false_alarms", "bans", "honest_banned")
    assert [final(model, "alarm", name) for name in names] == [1, 0, 40, 0]
    assert final(model, "environment", "spent") == pytest.approx(1.4 * 80 * 6)


@pytest.mark.parametrize("strategy", ["push", BOTS], ids=["by hand", "by solver"])
def test_an_attacker_replaces_banned_accounts_and_learns_the_checks(
    poll, add, simulate, answers, bank_file, strategy
):
    # The text does not give this check away, so it goes unanswered until the ring has learnt it.
    poll["environment"]["checks"] = {"bank": bank_file(("Always is right for row nine.", [4]))}
    add("bots", 20, intent="malicious", strategy=strategy, attacker={"learn_after": 5})
    poll["components"] = {"checks": {"kind": "attention_checks", "action": "ban"}}
    model = simulate(poll, {"duration": "3d", "populations.panel.size": 20})
    checks = answers(model, "bots").query("gold")
    by_day = checks.groupby(checks["time"] // 86_400)
    assert list(by_day["correct"].mean()) == [0, 1, 1]
    assert list(by_day["agent"].nunique()) == [20, 20, 20]
    assert checks["agent"].nunique() == 40


@pytest.mark.parametrize("name", [name for name in library() if name.startswith("survey")])
def test_every_case_of_a_library_scenario_loads(name):
    scenario = load_scenario(name)
    for changes in scenario.sweep.cases.values() if scenario.sweep else [{}]:
        assert load_scenario(name, changes).environment.headline == "bias"


@pytest.mark.slow
def test_bots_that_solve_checks_cause_twice_the_bias_of_bots_that_guess(
    contract_scenarios, simulate
):
    def peak_bias(solver, seed):
        changes = {"populations.bots.strategy.solver": solver}
        metrics = simulate(contract_scenarios / "survey-bots.yaml", changes, seed).table("metrics")
        return metrics.query("component == 'screen' and metric == 'bias'")["value"].max()

    solving, guessing = (
        sum(peak_bias(solver, seed) for seed in range(1, 6)) for solver in ("ac_easypass", "random")
    )
    assert solving >= 2 * guessing
