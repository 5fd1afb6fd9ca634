import os
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import settings

TABLES = ("agents", "items", "events", "scores", "estimates", "metrics")

# Tests run side by side, so numerical libraries get one thread each.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(name, "1")

# The key that signs checkpoints and plug-ins must not be made in the real home folder.
_STATE = TemporaryDirectory()
os.environ["XDG_STATE_HOME"] = _STATE.name

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of public data."""
    if not os.environ.get("CROWDPROOF_DATA"):
        pytest.skip("CROWDPROOF_DATA is not set")
    return Path(os.environ["CROWDPROOF_DATA"]).resolve()


@pytest.fixture(scope="session")
def contract_scenarios(data):
    """Scenario files that must run as written, kept beside the public data."""
    folder = data.parent / "scenarios"
    if not folder.is_dir():
        pytest.skip("there is no scenarios folder beside CROWDPROOF_DATA")
    return folder


@pytest.fixture(scope="session")
def simulate():
    """Runs a scenario (a mapping, a path or a library name) in memory, and gives the model."""
    from crowdproof.scenarios import Simulation, load_scenario

    def simulate(scenario, overrides=None, seed=None):
        model = Simulation(load_scenario(scenario, overrides, seed=seed))
        model.run_to(model.duration)
        return model

    return simulate


@pytest.fixture(scope="session")
def final():
    """A metric's last value in a model or a run."""

    def final(source, component, metric):
        rows = source.table("metrics").query("component == @component and metric == @metric")
        return rows["value"].iloc[-1]

    return final


@pytest.fixture(scope="session")
def assert_same_tables():
    """Compares two models or runs, row for row."""

    def assert_same_tables(one, other, tables=TABLES):
        for name in tables:
            pd.testing.assert_frame_equal(
                one.table(name), other.table(name), check_exact=True, obj=name
            )

    return assert_same_tables


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Calls the command line in this process, in an empty folder."""
    from crowdproof.cli.app import main

    monkeypatch.chdir(tmp_path)

    def cli(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return cli


@pytest.fixture
def market():
    """A small open labeling market, as a mapping to change at will."""
    return {
        "seed": 1,
        "duration": "4d",
        "environment": {
            "kind": "labeling",
            "tasks": {"per_day": 200},
            "tasks_per_hit": 5,
            "redundancy": 3,
        },
        "populations": {
            "crowd": {"size": 40, "fallibility": {"beta": {"a": 3, "b": 17}}},
            "ring": {"intent": "malicious", "size": 10, "disguise": 0.2},
        },
        "components": {"vote": {"kind": "majority_vote", "every": "1d"}},
    }


@pytest.fixture
def inline(monkeypatch):
    """Makes runs in this process, which saves starting another. Lists the jobs that were done."""
    from crowdproof.scenarios.studies import execution, work

    done = []

    class Inline:
        def __init__(self, size):
            pass

        def run(self, wanted):
            for job in wanted:
                done.append(job)
                yield job, work.perform(job)

        def close(self):
            pass

    monkeypatch.setattr(execution, "Processes", Inline)
    return done


@pytest.fixture(scope="session")
def wait_for():
    import time

    def wait_for(condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.05)

    return wait_for


@pytest.fixture(autouse=True)
def own_strategies_only(request, monkeypatch):
    """A search tries every registered strategy, so those of other test files are hidden."""
    from crowdproof.core.kinds import _registry

    for name, kind in list(_registry["strategy"].items()):
        if "test_" in kind.__module__ and kind.__module__ != request.module.__name__:
            monkeypatch.delitem(_registry["strategy"], name)
