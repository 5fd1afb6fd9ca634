import re
import shlex

import pandas as pd
import pytest

from crowdproof.analysis.advice.results import Setup
from crowdproof.workflows.planning import plan, procedure
from crowdproof.workflows.stress_test import attacks

pytestmark = pytest.mark.usefixtures("inline")
SLOW = pytest.mark.slow


@pytest.fixture
def vote_only(monkeypatch, one_attack):
    """The vote stands in for the slow method, and gets its gold and audits."""
    monkeypatch.setitem(vars(attacks.CLASSES), "guard", "majority_vote")
    return ["majority_vote"]


@pytest.mark.parametrize("labels", [pytest.param(("-1", "+1"), marks=SLOW), ("=a", "@b")])
def test_two_liars_take_three_flawless_answers(
    write_job, tmp_path, vote_only, simulate, final, labels
):
    answers, truth = write_job(200, [1e-9] * 5, labels=labels)
    options = {"price": 0.1, "check_price": 3, "methods": vote_only}
    result = plan(answers, tmp_path / "out", truth, accounts=2, accuracy="95%", **options)
    table = pd.read_csv(result.path / "plan.csv")
    columns = ["redundancy", "gold", "audits", "method", "cost", "accuracy", "failure_at_most"]
    assert list(table.columns[:7]) == columns
    assert table.iloc[0, :6].tolist() == [3, 0, 0, "majority_vote", 60, 1]
    assert (table["holds"] == (table["failure_at_most"] <= 0.1)).all()
    assert not table.query("cost < 60")["holds"].any()
    assert table.query("redundancy == 1 and audits == 0")["accuracy_targeted"].eq(0).all()
    assert (table["cost"] == 20 * table["redundancy"] + 3 * (table["gold"] + table["audits"])).all()
    assert "3 answers a task, at a cost of 60.00, is safe" in result.findings[0]

    model = simulate(result.path / "scenario.yaml")
    assert len(model.table("events").query("event == 'answer'")) == 200 * (3 + 2)
    assert final(model, "defence", "accuracy_targeted") == 1


def test_if_nothing_holds_it_says_so(cli, write_job, tmp_path, vote_only):
    answers, truth = write_job(400, [0.1] * 3, redundancy=3)
    threat = ["--accounts", 9, "--accuracy", 0.9, "--method", *vote_only]
    result = cli("plan", answers, "--truth", truth, *threat, "--out", "out")
    assert result.status == 0, result.err
    assert result.out.startswith("Nothing that was tried holds")
    assert (pd.read_csv(tmp_path / "out" / "plan.csv")["failure_at_most"] > 0.1).all()
    assert not (tmp_path / "out" / "scenario.yaml").exists()


def test_one_label_for_every_task_is_no_plan(write_job, tmp_path, vote_only):
    answers, truth = write_job(80, [1e-9] * 3, redundancy=3)
    table = pd.read_csv(answers)
    table.assign(label=["yes"] + ["no"] * (len(table) - 1)).to_csv(answers, index=False)
    result = plan(answers, tmp_path / "out", truth, accounts=0, accuracy=0.2, methods=vote_only)
    unchecked = result.options.query("audits == 0")
    assert (unchecked["accuracy"] > 0.5).all()
    assert not unchecked["holds"].any()


@pytest.mark.slow
def test_the_plan_holds_in_whole_runs(write_job, tmp_path, simulate, final):
    answers, truth = write_job(300, [0.15] * 20, redundancy=9)
    result = plan(answers, tmp_path / "out", truth, accounts=3, accuracy=0.88)
    runs = (simulate(result.path / "scenario.yaml", seed=seed) for seed in range(101, 131))
    scores = [[final(run, "defence", m) for m in ("accuracy", "accuracy_targeted")] for run in runs]
    assert sum(whole < 0.88 or targets < 0.78 for whole, targets in scores) <= 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--accounts", -1, "--accuracy", 0.9], "--accounts"),
        (["--accounts", 10**9, "--accuracy", 0.9], "past the limit"),
        (["--accounts", 1, "--accuracy", 90], "write 90%"),
        (["--accounts", 1, "--accuracy", 0.9, "--price", -1], "--price"),
        (["--accounts", 1, "--accuracy", 0.9, "--check-price", "nan"], "--check-price"),
    ],
)
def test_mistakes(cli, write_job, tmp_path, flags, message):
    result = cli("plan", write_job()[0], *flags, "--out", "out")
    assert result.status == 2
    assert message in result.err
    assert not (tmp_path / "out").exists()


def test_votes_are_sent_to_stress(cli, write_votes):
    result = cli("plan", write_votes(), "--accounts", 1, "--accuracy", 0.9, "--out", "out")
    assert "use crowdproof stress" in result.err


@pytest.mark.usefixtures("one_attack")
@pytest.mark.parametrize("gold", [pytest.param(0, marks=SLOW), 20])
def test_the_printed_steps_carry_out_the_advice(cli, write_job, tmp_path, monkeypatch, gold):
    monkeypatch.setattr(procedure, "candidates", lambda *_: [Setup("one_coin", gold, 27, 5)])
    answers, truth = write_job(120, [0.25] * 8)
    named = {"task": "A long text, number {}".format, "worker": "ann{}@example.org".format}
    for path in (answers, truth):
        table = pd.read_csv(path)
        table.assign(**{key: table[key].map(named[key]) for key in named if key in table}).to_csv(
            path, index=False
        )
    threat = ["--accounts", 0, "--accuracy", 0.6, "--method", "one_coin"]
    printed = cli("plan", answers, "--truth", truth, *threat, "--out", tmp_path / "out").out
    listing, labelling, _ = re.findall(r"^  crowdproof (.*)", printed, re.MULTILINE)
    known, given = pd.read_csv(truth).set_index("task")["truth"], pd.read_csv("out/gold.csv")
    assert len(given) == gold

    assert cli(*shlex.split(listing)).status == 0
    checked = known[pd.read_csv("out/inspection/check_next.csv")["task"]]
    assert len({*checked.index} - {*given["task"]}) == 27
    pd.concat([given, checked.reset_index()]).to_csv("out/gold.csv", index=False)
    assert cli(*shlex.split(labelling)).status == 0
    is_right = pd.read_csv("out/labels.csv").set_index("task")["label"].eq(known)
    assert is_right[checked.index].all()
    assert 0.9 < is_right.mean() < 1

    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "--check 27" in page
    assert not re.search(f"example.org|A long text|{re.escape(str(tmp_path))}", page)
