import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from crowdproof.workflows.aggregation import aggregate
from crowdproof.workflows.inspection import inspect

LABELS = ("=no", "<b>yes</b>")


def write_a_job():
    """Four of ten workers lie on the first ten tasks."""
    rows = [
        (f"t{task}", f"w{worker}", LABELS[(task + (worker > 5 and task < 10)) % 2])
        for task in range(50)
        for worker in range(10)
    ]
    pd.DataFrame(rows, columns=["photo", "who", "verdict"]).to_csv("job.csv", index=False)
    return ["job.csv", "--task", "photo", "--worker", "who", "--answer", "verdict"]


def test_writes_its_files_and_a_command_that_settles_the_doubt(cli):
    result = cli("inspect", *write_a_job(), "--out", "out")
    assert result.status == 0, result.err
    assert "not proof" in result.out
    workers = pd.read_csv("out/workers.csv")
    assert list(workers) == [
        "worker",
        "suspicion",
        "bloc",
        "reasons",
        "answers",
        "gold_accuracy",
        "since",
    ]
    assert set(workers.dropna(subset="bloc")["worker"]) == {"w6", "w7", "w8", "w9"}
    facts = json.loads(Path("out/inspect.json").read_text("utf-8"))
    assert (facts["ring"], facts["sure"]) == (True, False)
    page = Path("out/report.html").read_text("utf-8")
    assert "cannot tell which side" in page
    assert "not proof" in page
    assert LABELS[1] not in page
    assert ",'=no" in Path("out/disputes.csv").read_text("utf-8")

    checked = pd.read_csv("out/check_next.csv")
    checked["truth"] = [LABELS[int(task[1:]) % 2] for task in checked["task"]]
    checked.to_csv("checked.csv", index=False)
    command = shlex.split(page.split("<pre>")[1].split("</pre>")[0])
    assert cli(*command[1:]).status == 0
    assert json.loads(Path("out/inspect.json").read_text("utf-8"))["sure"]


def test_the_page_opens_with_the_accounts_their_effect_and_the_next_step(cli):
    cli("inspect", *write_a_job(), "--out", "out")
    page = Path("out/report.html").read_text("utf-8")
    headings = re.findall("<h2>(.*?)</h2>", page)
    assert headings[:2] == ["Named accounts", "What to do next"]
    assert "It names 4 accounts: w6, w7, w8, w9." in page[: page.index("<h2>")]
    assert page.count("<td>w7</td>") == 1


def test_a_weekly_routine_gets_a_status_and_as_many_checks_as_it_asks_for(cli):
    job = [*write_a_job(), "--out", "out", "--force"]
    assert cli("inspect", *job, "--fail-on", "ring", "--check", "30").status == 1
    assert pd.read_csv("out/check_next.csv")["task"].nunique() == 30
    assert list(pd.read_csv("out/changed.csv")) == ["task", "label", "label_without"]
    assert cli("inspect", *job, "--fail-on", "anything").status == 2
    pd.read_csv("job.csv").query("who < 'w6'").to_csv("job.csv", index=False)
    assert cli("inspect", *job, "--fail-on", "suspect").status == 0


def test_history_counts_as_evidence_but_only_present_tasks_are_listed(cli):
    write_a_job()
    earlier = pd.read_csv("job.csv").set_axis(["task", "worker", "label"], axis=1)
    present = earlier.query("task in ['t20', 't21'] and worker != 'w9'")
    present = present.assign(task="new " + present["task"])
    assert not inspect(present).ring
    found = inspect(present, history=earlier)
    assert set(found.workers.dropna(subset="bloc")["worker"]) == {"w6", "w7", "w8"}
    assert set(found.check_next["task"]) == {"new t20", "new t21"}


def test_keeps_earlier_results_and_its_inputs(cli):
    job = write_a_job()
    cli("inspect", *job, "--out", ".")
    assert "--force" in cli("inspect", *job, "--out", ".").err
    assert "is an input" in cli("inspect", "workers.csv", "--out", ".", "--force").err


def test_unreadable_times_cost_only_the_check_for_speed(cli):
    Path("job.csv").write_text("task,worker,label,time\n1,a,x,soon\n1,b,y,later\n")
    result = cli("inspect", "job.csv", "--out", "out")
    assert result.status == 0, result.err
    assert "Times were left out" in result.out


CLEAN = [
    *(
        (f"labels/{name}/label.csv", None)
        for name in ("cf", "dog", "duck", "possent", "product", "zencrowd")
    ),
    *((f"ratings/{name}/label.csv", "number") for name in ("emotion", "movies", "stars")),
    *((f"opinions/{name}/label.csv", None) for name in ("brexit", "seattle")),
    ("features/music/label.csv", None),
    ("pairs/llmfao/crowd-comparisons.csv", None),
    ("pairs/llmfao/gpt4-crowd-comparisons.csv", None),
    ("exports/crowdflower_person-video-binary-choice.csv", None),
    ("exports/Batch_3501467_batch_results.csv", None),
]


@pytest.mark.slow
@pytest.mark.parametrize(("file", "type"), CLEAN)
def test_a_clean_public_set_has_no_ring(file, type, data, tmp_path):
    truth = (data / file).with_name("truth.csv")
    gold = truth if truth.exists() else None
    assert not inspect(data / file, tmp_path, type=type, gold=gold).ring


@pytest.mark.slow
@pytest.mark.parametrize(("name", "least"), [("amazon", 0.85), ("otc", 0.8)])
def test_real_bad_raters_rank_first(name, least, data):
    found = inspect(data / "raters" / name / "label.csv", type="scale")
    workers = found.workers.merge(pd.read_csv(data / "raters" / name / "bad.csv"))
    assert found.ring
    assert roc_auc_score(workers["bad"], workers["suspicion"]) >= least


def test_aggregate_does_not_trust_real_spammers_most(data):
    folder = data / "raters" / "amazon"
    found = aggregate(folder / "label.csv", type="scale")
    workers = found.workers.merge(pd.read_csv(folder / "bad.csv"))
    assert workers["bad"].tail(500).mean() < workers["bad"].mean() / 2
    assert "pick the same items" in found.notes[-1]
