import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from crowdproof.core.document import parse
from crowdproof.core.kinds import kinds
from crowdproof.formats.answers.truth import read_truth
from crowdproof.scenarios import load_scenario
from crowdproof.scenarios.json_schema import json_schema
from crowdproof.scenarios.loader import library

SHORT = ("--set", "duration=7d", "--set", "environment.tasks.per_day=100")


def test_run_prints_a_summary_and_never_overwrites(cli):
    result = cli("run", "demo", "--seed", 3, *SHORT)
    assert (result.status, result.err) == (0, "")
    assert all(
        word in result.out for word in ("vote", "dawid_skene", "accuracy", str(Path("runs/demo")))
    )
    assert json.loads(Path("runs/demo/run.json").read_text())["seed"] == 3
    assert str(Path("runs/demo-2")) in cli("run", "demo", *SHORT).out
    assert cli("run", "demo", "--out", "runs/demo", *SHORT).status == 2
    assert cli("resume", "runs/demo", "--extend", "1d").status == 0
    assert cli("fork", "runs/demo", "--at", "2d", "--set", "components.vote.action=ban").status == 0


def test_the_summary_tells_totals_from_the_last_period(cli):
    # The run ends before the museum opens on day 2, so day 1's visits and waits must not show.
    totals, latest = cli(
        "run", "museum", "--set", "duration=30h", "--set", "timeline=[]"
    ).out.splitlines()[-3:-1]
    assert totals.startswith("answers ")
    assert "visits" not in totals
    assert latest.startswith("In the last 6h: arrivals 0, visits 0")
    assert "mean_wait" not in latest


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "demmo"],
        ["run", "demo", "--set", "seed"],
        ["run", "demo", "--seed", "-1"],
        ["run", "."],
        ["run", "demo", "--checkpoint-every", "soon"],
        ["resume", "nowhere"],
        ["list", "nothing"],
        ["new", "x", "--from", "nothing"],
    ],
)
def test_bad_input_is_one_line_and_status_2(cli, arguments):
    result = cli(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert list(Path().iterdir()) == []


def test_check_gives_days_and_weekdays(cli):
    assert "day 7, Thursday 00:00, for 3d" in cli("check", "demo", "--set", "start=Friday").out


def test_list_describes_every_kind(cli):
    listed = cli("list").out
    for members in kinds().values():
        for name, kind in members.items():
            # Other tests register kinds of their own, which need no description.
            if kind.__module__.startswith("crowdproof."):
                assert kind.__doc__, name
                assert f"  {name} " in listed
            assert name in listed.split()
            assert cli("list", name).status == 0
    assert "max_iter" in cli("list", "dawid_skene").out


@pytest.mark.parametrize("name", library())
def test_new_writes_a_commented_copy(cli, name):
    assert cli("new", "mine", "--from", name).status == 0
    assert Path("mine.yaml").read_text().count("#") > 20
    assert load_scenario("mine.yaml").plain() == load_scenario(name).plain()
    assert cli("new", "mine.yaml").status == 2


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(json.dumps(json_schema()))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_schema_accepts_the_library(validator):
    for name, path in library().items():
        validator.validate(parse(path.read_text(), name, path.parent).values)
        validator.validate(load_scenario(name).plain())


def test_the_schema_accepts_the_contract_scenarios(validator, contract_scenarios):
    for path in contract_scenarios.glob("*.yaml"):
        validator.validate(parse(path.read_text(), path.name, path.parent).values)


@pytest.mark.parametrize(
    "mistake",
    [
        {"duraton": "1d"},
        {"environment": {"kind": "labeling", "taks": {}}},
        {"populations": {"crowd": {"intent": "evil"}}},
        {"populations": {"crowd": {"strategy": {"kind": "invert", "shfit": 1}}}},
        {"populations": {"crowd": {"disguise": {"beta": {"alpha": 1}}}}},
        {"components": {"ds": {"kind": "majority_vote", "max_iter": 3}}},
        {"timeline": [{"at": "1d", "four": "1d"}]},
    ],
)
def test_the_schema_catches_mistakes(validator, market, mistake):
    assert validator.is_valid(market)
    assert not validator.is_valid(market | mistake)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import crowdproof.cli.app", {"numpy", "pandas", "pydantic", "mesa"}),
        (
            "from crowdproof.scenarios import run; run('demo', 'out', {'duration': '7d'})",
            {
                "torch",
                "seaborn",
                "sklearn",
                "plotly",
                "matplotlib",
                "wordllama",
                "transformers",
                "dask",
            },
        ),
    ],
)
def test_heavy_libraries_are_imported_only_when_used(code, unwanted, tmp_path):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    imported = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    assert unwanted & set(imported.split()) == set()


def test_aggregate_reads_its_own_output_and_refuses_a_workbook(cli):
    Path("answers.csv").write_text("task,worker,label\n=a,w,+x\nb,w,-1\n")
    assert cli("aggregate", "answers.csv", "--out", "labels.csv").status == 0
    assert read_truth(Path("labels.csv")).to_dict() == {"=a": "+x", "b": "-1"}
    assert "End its name in" in cli("aggregate", "answers.csv", "--out", "labels.xlsx").err
