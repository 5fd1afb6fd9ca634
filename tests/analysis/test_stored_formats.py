"""Run folders that earlier releases wrote. They are never regenerated."""

import shutil
from pathlib import Path

from crowdproof.analysis import load_run
from crowdproof.core.run_folder import FORMAT
from crowdproof.scenarios import check

STORED = Path(__file__).parent / "stored"


def test_each_format_has_a_stored_run():
    assert {path.name for path in STORED.iterdir()} == {f"format-{n + 1}" for n in range(FORMAT)}


def test_format_1_opens_whole(cli):
    run = load_run(STORED / "format-1")
    rows = {"agents": 13, "items": 40, "events": 198, "scores": 18, "estimates": 52, "metrics": 30}
    assert {name: len(run.table(name)) for name in rows} == rows
    assert run.status == "finished"
    assert set(run.table("items")["truth"]) == {"007", "NA"}
    assert check(run.path / "scenario.yaml").scenario.seed == 1
    assert cli("report", run.path, "--out", "report.html").status == 0


def test_resuming_a_finished_run_in_format_1_prints_its_summary(cli):
    result = cli("resume", shutil.copytree(STORED / "format-1", "stored"))
    assert result.status == 0, result.err
    assert "accuracy, at its worst" in result.out
