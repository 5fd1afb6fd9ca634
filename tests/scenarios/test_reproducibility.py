import os
import pickle
import subprocess
import sys

import pandas as pd

from crowdproof.analysis import load_run
from crowdproof.core import recorder
from crowdproof.core.document import dump
from crowdproof.scenarios import Simulation, load_scenario, run


def test_a_pickled_model_goes_on_exactly(busy, simulate, assert_same_tables):
    model = Simulation(load_scenario(busy))
    while model.running:
        model.run_to(model.now + 31_234.5)
        model = pickle.loads(pickle.dumps(model))
    whole = simulate(busy)
    assert {"answer", "abandon", "audit", "ban", "change", "leave", "reject"} == set(
        whole.table("events")["event"]
    )
    assert_same_tables(model, whole)


def test_batch_and_file_sizes_change_no_row(
    busy, simulate, assert_same_tables, tmp_path, monkeypatch
):
    whole = simulate(busy)
    monkeypatch.setattr("crowdproof.environments.base.answering._WAITING_ANSWERS", 1)
    monkeypatch.setattr(recorder, "_FULL_ROWS", 50)
    assert_same_tables(run(busy, tmp_path), whole)
    assert len(list((tmp_path / "events").iterdir())) > 1


def test_another_process_and_hash_seed_give_the_same_tables(
    busy, simulate, assert_same_tables, tmp_path
):
    (tmp_path / "busy.yaml").write_text(dump(busy))
    command = [sys.executable, "-m", "crowdproof.cli", "run", "busy.yaml", "--out", "out"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": "4321"}, check=True)
    assert_same_tables(load_run(tmp_path / "out"), simulate(busy))


def test_the_saved_scenario_gives_the_same_tables(busy, assert_same_tables, tmp_path):
    first = run(busy, tmp_path / "first")
    assert_same_tables(run(first.path / "scenario.yaml", tmp_path / "again"), first)


def test_another_seed_gives_other_answers(market, simulate):
    assert not simulate(market).table("events").equals(simulate(market, seed=2).table("events"))


def test_a_passive_component_changes_no_event(busy, simulate, assert_same_tables):
    watched = simulate(busy, {"components.watch": {"kind": "dawid_skene", "every": "7h"}})
    alone = simulate(busy)
    assert_same_tables(watched, alone, ["agents", "items", "events"])
    others = watched.table("metrics").query("component != 'watch'").reset_index(drop=True)
    pd.testing.assert_frame_equal(others, alone.table("metrics"), check_exact=True)


def test_attackers_leave_honest_traits_as_they_were(market, simulate):
    market["populations"] = dict(reversed(market["populations"].items()))
    crowds = [
        simulate(market, {"populations.ring.size": size})
        .table("agents")
        .query("population == 'crowd'")
        for size in (0, 25)
    ]
    assert crowds[0]["fallibility"].nunique() == 40
    assert list(crowds[0]["fallibility"]) == list(crowds[1]["fallibility"])
