import pytest
from bs4 import BeautifulSoup

from crowdproof.analysis import load_run, write_report
from crowdproof.core import recorder, run_folder
from crowdproof.scenarios import run
from crowdproof.scenarios.studies import sweep

DAY = 86_400.0
MARKET = {
    "seed": 3,
    "description": "A fifth of a small crowd is hijacked for two days.",
    "duration": "6d",
    "environment": {
        "kind": "labeling",
        "tasks": {"per_day": 150, "classes": ["cat", "dog"]},
        "tasks_per_hit": 5,
        "redundancy": 5,
    },
    "populations": {
        "crowd": {"size": 30, "fallibility": 0.1, "activity": {"sittings_per_day": 4}},
        "lazy": {"size": 3, "intent": "careless"},
        "ring": {"intent": "malicious", "share": 0.1, "disguise": 0.3},
    },
    "timeline": [
        {"name": "hijack", "at": "2d", "for": "2d", "population": "crowd",
         "move": {"share": 0.2, "to": "ring"}},
    ],
    "components": {
        "vote": {"kind": "majority_vote", "every": "1d", "window": "1d"},
        "ds": {"kind": "dawid_skene", "every": "1d", "action": "ban", "threshold": 0.4},
    },
}  # fmt: skip
NASTY = "</script><img src=x onerror=alert(1)>$x^$"


@pytest.fixture(scope="session")
def hijack(tmp_path_factory):
    """A run with all three intents, moves and bans, whose tables have several files."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recorder, "_FULL_ROWS", 50)
        patch.setattr("crowdproof.environments.base.answering._WAITING_ANSWERS", 200)
        return run(MARKET, tmp_path_factory.mktemp("runs") / "hijack")


@pytest.fixture(scope="session")
def survey(tmp_path_factory):
    changes = {
        "duration": "3d", "timeline": [], "environment.assignments": 40,
        "populations.panel.size": 60, "populations.bots.share": 0.3,
    }  # fmt: skip
    return run("survey", tmp_path_factory.mktemp("runs") / "survey", changes)


@pytest.fixture(scope="session")
def museum(tmp_path_factory):
    """With a ring whose accounts vote just as everyone else does."""
    scenario = {
        "duration": "2d",
        "start": "2027-03-02",
        "environment": {"kind": "museum", "visitors_per_day": 20},
        "populations": {
            "public": {"fallibility": 0.2},
            "ring": {"intent": "malicious", "strategy": "truthful", "fallibility": 0.2, "size": 5,
                     "visits_per_day": 3},
        },
        "components": {"guide": {"kind": "retrain"}},
    }  # fmt: skip
    return run(scenario, tmp_path_factory.mktemp("runs") / "museum")


@pytest.fixture(scope="session")
def seeds(tmp_path_factory, hijack):
    folder = tmp_path_factory.mktemp("seeds")
    return [hijack, *(run(MARKET, folder / f"seed-{seed}", seed=seed) for seed in (4, 5))]


@pytest.fixture(scope="session")
def grid(tmp_path_factory):
    vary = {
        "populations.ring.share": [0.5, 0, 0.25],
        "populations.ring.strategy": ["invert", "random"],
    }
    changes = {"duration": "2d", "timeline": [], "components.ds.action": "none"}
    folder = tmp_path_factory.mktemp("sweeps") / "grid"
    return sweep(MARKET, folder, vary, 2, changes, jobs=1, figures=False, traces=True)


@pytest.fixture(scope="session")
def nasty_text():
    """What a page would take for markup, and Matplotlib for a formula that it cannot parse."""
    return NASTY


@pytest.fixture
def nasty(handmade):
    """A run with that text wherever a user can put text."""
    times, answer = [DAY, 2 * DAY, 3 * DAY], {"event": "answer", "item": 0}
    return handmade(
        info={
            "description": NASTY, "headline": NASTY, "notes": [NASTY],
            "components": [NASTY, "_quiet"],
            "intervals": [{"name": NASTY, "start": DAY, "end": 2 * DAY, "description": NASTY}],
        },
        agents=[
            {"agent": 1, "name": NASTY, "population": NASTY, "intent": "malicious"},
            {"agent": 2, "population": "crowd", "intent": "honest"},
        ],
        items=[{"item": 0, "name": NASTY, "truth": "cat", "gold": False, "targeted_by": NASTY}],
        events=[
            {"time": 5, "agent": 1, **answer, "answer": NASTY, "correct": False},
            {"time": 6, "agent": 2, **answer, "answer": "cat", "correct": True},
            {"time": DAY, "agent": 1, "event": NASTY, "component": NASTY},
        ],
        scores=[
            {"time": time, "component": NASTY, "agent": agent, "score": agent / 3}
            for time in times for agent in (1, 2)
        ],
        estimates=[{"time": DAY, "component": NASTY, "item": 0, "label": NASTY}],
        metrics=[
            {"time": time, "component": component, "metric": NASTY, "value": value}
            for time, value in zip(times, [0.9, 0.2, 0.8], strict=True)
            for component in (NASTY, "_quiet")
        ],
    )  # fmt: skip


@pytest.fixture
def handmade(tmp_path):
    """Makes a run folder from lists of rows, or from mappings of columns."""

    def handmade(name="handmade", info=None, **tables):
        folder, tape = tmp_path / name, recorder.Recorder()
        folder.mkdir()
        for table, rows in tables.items():
            usual = {"joined": 0.0} if table == "agents" else {}
            if isinstance(rows, dict):
                tape[table].extend(len(next(iter(rows.values()))), **usual | rows)
            else:
                for row in rows:
                    tape[table].add(**usual | row)
        if tables:
            tape.write(folder)
        manifest = {
            "status": "finished", "time": 3 * DAY, "duration": 3 * DAY, "notes": [], "seed": 0,
            "description": "", "environment": "own", "start": "monday", "headline": "accuracy",
            "components": ["judge"], "versions": {}, "intervals": [],
        }  # fmt: skip
        run_folder.write_manifest(folder, manifest | (info or {}))
        (folder / "scenario.yaml").write_text(f"description: '{NASTY}'\n", "utf-8")
        return load_run(folder)

    return handmade


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Writes a report without plotly's 5 MB, and parses it."""
    monkeypatch.setattr("plotly.offline.get_plotlyjs", str)

    def read(sources):
        path = write_report(sources, tmp_path / "report.html", force=True)
        return BeautifulSoup(path.read_text("utf-8"), "html.parser")

    return read
