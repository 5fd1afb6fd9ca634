import json
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.scenarios.studies import stress
from crowdproof.scenarios.studies.stress import fitting
from crowdproof.scenarios.studies.stress.attacks import ATTACKS, Setup, gold_defences
from crowdproof.scenarios.studies.stress.findings import Verdicts
from crowdproof.scenarios.studies.stress.search import VOTE, Limit, next_size, rings

pytestmark = pytest.mark.usefixtures("inline")


@pytest.fixture(autouse=True)
def few_trials(monkeypatch):
    monkeypatch.setattr(fitting, "_TRIAL_ANSWERS", 1)


@given(st.integers(2, 5000), st.integers(1, 25_000))
def test_the_search_brackets_any_limit_in_few_steps(workers, limit):
    held, broke, steps = 0, None, 0
    while size := next_size(held, broke, rings(workers), 1.15):
        held, broke, steps = (held, size, steps + 1) if size >= limit else (size, broke, steps + 1)
    assert steps <= 11
    if limit > 4 * workers:
        assert (held, broke) == (4 * workers, None)
    else:
        assert held < limit <= broke <= max(held + 1, held * 1.15)


def test_gold_is_at_least_twenty_tasks_and_at_most_half():
    assert [one.gold for one in gold_defences(10_000)] == [100, 200, 500]
    assert [one.gold for one in gold_defences(300)] == [20]
    assert [one.gold for one in gold_defences(12)] == [6]


def test_a_flawless_crowd_falls_when_it_is_matched(write_job, tmp_path):
    # Everyone answers everything, so five liars tie the vote, and four cannot move it.
    answers, truth = write_job(60, [1e-9] * 5, labels=("<i>no</i>", "007"))
    named = answers.rename(tmp_path / "<u>batch.csv")
    result = stress(named, tmp_path / "out", truth, methods=["majority_vote"], seeds=1)
    vote = result.limits.query("method == 'majority_vote'")
    assert vote["attack"].tolist() == ["untargeted", "targeted", "white_box"]
    assert vote[["held", "broke"]].to_numpy().tolist() == [[4, 5]] * 3
    assert result.findings[0].startswith("5 hostile accounts can break this job")
    page = (result.path / "report.html").read_text("utf-8")
    assert "&lt;u&gt;batch.csv" in page
    assert "<u>batch" not in page
    assert "<i>no" not in page
    assert "inferred" not in " ".join(result.findings)


@pytest.mark.slow
def test_the_command_without_truth(cli, write_job, tmp_path, inline):
    answers, _ = write_job(100, [0.1] * 8)
    command = ["stress", answers, "--method", "dawid_skene", "--seeds", 2, "--out", "out"]
    result = cli(*command)
    assert result.status == 0, result.err
    assert "scored against the inferred labels" in " ".join(result.out.split())
    out = tmp_path / "out"
    assert "scored against the inferred labels" in (out / "report.html").read_text("utf-8")
    limits = json.loads((out / "stress.json").read_text("utf-8"))["limits"]
    assert {one["method"] for one in limits} == {"majority_vote", "dawid_skene", "anchored"}
    assert cli("run", out / "scenario.yaml").status == 0

    assert "--force" in cli(*command).err
    for name in ("report.html", "stress.json"):  # As if it had been interrupted.
        (out / name).unlink()
    made = len(inline)
    assert cli(*command).out == result.out
    assert len(inline) == made

    for name in ("report.html", "stress.json"):
        (out / name).unlink()
    (out / "scenario.yaml").write_text("# mine")
    assert cli(*command).status == 2
    assert (out / "scenario.yaml").read_text() == "# mine"


@pytest.mark.parametrize(
    ("job", "flags", "message"),
    [
        ({"tasks": 5}, [], "too small to fit"),
        ({"redundancy": 1}, [], "--truth"),
        ({"labels": ("a", "a")}, [], "nothing to attack"),
        ({}, ["--method", "dawid_skeen"], "Did you mean 'dawid_skene'?"),
        ({}, ["--drop", "10"], "write 10%"),
        ({}, ["--seeds", "0"], "--seeds"),
    ],
)
def test_mistakes(cli, write_job, tmp_path, job, flags, message):
    result = cli("stress", write_job(**job)[0], *flags, "--out", "out")
    assert result.status == 2
    assert message in result.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("method", "gold", "expected"),
    [
        ((30, 25, 22), (None, None, None), ["pm lasts longest", "What would hold: the anchored"]),
        ((30, 5, 22), (None, None, 40), ["alone does not help", "hold against outsiders"]),
        ((None, None, None), (50, 60, 70), ["pm held against every", "Gold did not make"]),
        ((30, 25, 22), (50, 60, 70), ["What would hold longest", "withstood 49 hostile"]),
        ((30, 25, 22), (0, 0, 0), ["too inaccurate here without any attack"]),
    ],
)
def test_the_opening_says_what_the_limits_show(method, gold, expected):
    broke = {VOTE: (20, 11, 15), Setup("pm"): method, Setup("anchored", 20): gold}
    limits = [
        Limit(defence, attack, 400 if n is None else n - 1 if n else None, n, None, {})
        for defence, sizes in broke.items()
        for attack, n in zip(ATTACKS, sizes, strict=True)
    ]
    job = SimpleNamespace(votes=SimpleNamespace(n_workers=100, n_tasks=1000), inferred=False)
    fit = pd.DataFrame({"method": ["majority_vote"], "real": 0.8, "simulated": 0.9})
    text = " ".join(one.striptags() for one in Verdicts(job, limits, fit, 0.1, 3).opening())
    assert text.startswith("About 11 hostile accounts can break this job")
    for words in [*expected, "10% of all accounts", "chosen 20%", "The fit is rough"]:
        assert words in text
