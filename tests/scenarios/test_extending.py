"""The examples, entry points, and what Mesa users expect."""

import os
import subprocess
import sys
from pathlib import Path

import mesa
import pytest

from crowdproof.core.errors import InputError
from crowdproof.scenarios import Simulation, load_scenario, resume, run

EXAMPLES = Path(__file__).parents[2] / "examples"
DAY = 86_400


def test_a_strategy_and_a_method_from_files(simulate):
    model = simulate(EXAMPLES / "plugins.yaml", {"duration": "9d"})
    by_ring = model.table("events").query("event == 'answer' and agent >= 150")
    assert (by_ring["answer"] == "dog").mean() == pytest.approx(0.5 + 0.5 * 0.9 * 0.9, abs=0.01)
    peak = model.table("metrics").query("metric == 'accuracy' and time > 6.5 * @DAY")
    accuracy = peak.groupby("component")["value"].mean()
    assert accuracy["weighted"] > accuracy["vote"] + 0.03


def test_a_fourth_environment_gets_traits_timeline_and_resume(
    simulate, assert_same_tables, tmp_path
):
    assert len((EXAMPLES / "traffic.py").read_text().splitlines()) <= 100
    result = run(EXAMPLES / "traffic.yaml", tmp_path, {"duration": "3d"}, checkpoint_every="0s")
    assert "./plugins/traffic.py" in result.info["inputs"]
    result = resume(tmp_path, extend="3d")
    assert_same_tables(result, simulate(EXAMPLES / "traffic.yaml"))
    false_jams = result.metrics.query("metric == 'false_jams'").set_index("time")["value"]
    assert false_jams.loc[: 2 * DAY].max() < 0.05
    assert false_jams.loc[2.5 * DAY : 4 * DAY].mean() == pytest.approx(1 / 4, abs=0.07)


@pytest.mark.slow
def test_a_fourth_environment_gets_sweeps_and_the_report(cli):
    scenario = EXAMPLES / "traffic.yaml"
    vary = "timeline.peak.set.share=0.1,0.7"
    for command in (
        ["sweep", scenario, "--vary", vary, "--set", "duration=4d", "--seeds", 2, "--out", "swept"],
        ["run", scenario, "--out", "one"],
        ["report", "one"],
    ):
        result = cli(*command)
        assert result.status == 0, result.err
    assert "false_jams" in Path("swept/results.csv").read_text()
    assert "jams" in Path("one/report.html").read_text()


def test_a_kind_from_an_entry_point(tmp_path):
    source = (EXAMPLES / "nudge.py").read_text().replace("(Strategy)", "(Strategy, kind='nudge')")
    (tmp_path / "nudges.py").write_text(source)
    info = tmp_path / "nudges-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: nudges\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[crowdproof.kinds]\nnudges = nudges\nbroken = not_there\n"
    )
    command = [
        sys.executable,
        "-m",
        "crowdproof.cli",
        "check",
        "demo",
        "--set",
        "populations.ring.strategy={kind: nudge, to: dog}",
    ]
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ, capture_output=True, text=True, check=True
    )
    assert "demo is valid" in result.stdout
    assert "the plug-in not_there did not load" in result.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\nraise KeyError('oops')", r"mine\.py, line 2 did not load: KeyError"),
        ("def (", "did not load: SyntaxError"),
        (
            "from crowdproof.agents import Strategy\nclass Mien(Strategy): ...",
            "Did you mean 'Mien'",
        ),
        (
            "from crowdproof.agents import Strategy\nclass Mine(Strategy): ...",
            "does not define answer",
        ),
        (
            "from crowdproof.environments import Environment\nclass Mine(Environment): ...",
            "is not a strategy",
        ),
    ],
)
def test_a_broken_plugin_is_explained(market, tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=message):
        load_scenario(market, {"populations.ring.strategy": f"{tmp_path}/mine.py:Mine"})


def test_mesa_users_can_select_collect_and_step(market, simulate, assert_same_tables):
    model = Simulation(load_scenario(market))
    assert isinstance(model, mesa.Model)
    assert len(model.agents.select(lambda agent: agent.intent == "malicious")) == 10
    assert model.agents.groupby("population").count() == {"crowd": 40, "ring": 10}
    collector = mesa.DataCollector({"answers": lambda m: m.world.answers_given}, {"turns": "turns"})
    while model.running:
        model.step()
        collector.collect(model)
    assert model.steps == 4 * 24
    answers = (model.table("events")["event"] == "answer").sum()
    assert collector.get_model_vars_dataframe()["answers"].iloc[-1] == answers
    assert collector.get_agent_vars_dataframe().loc[96, "turns"].sum() * 5 == answers
    assert_same_tables(model, simulate(market))


def test_agents_can_be_changed_and_removed_by_hand(market):
    model = Simulation(load_scenario(market))
    model.run_to(DAY)
    model.agents.select(lambda agent: agent.population == "ring").set("disguise", 1.0)
    model.agents.select(lambda agent: agent.unique_id < 5).do("remove")
    model.run_model()
    later = model.table("events").query("event == 'answer' and time >= @DAY")
    assert later.query("agent >= 40")["correct"].all()
    assert later["agent"].min() == 5
    assert model.world.crowd.headcounts() == {"crowd": 35, "ring": 10}
