import json
import re
import shlex
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from crowdproof import stress
from crowdproof.analysis.advice.results import Suspects
from crowdproof.analysis.advice.rule import Count
from crowdproof.analysis.advice.words import already_there

pytestmark = pytest.mark.usefixtures("inline", "few_fits")
VOTE = ["majority_vote"]


def visible(page):
    return re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL)


@pytest.mark.usefixtures("unguarded")
def test_a_flawless_crowd_falls_when_it_is_matched(write_job, tmp_path, inline):
    # Everyone answers everything, so five liars tie the vote, and four cannot move it.
    answers, truth = write_job(60, [1e-9] * 5, labels=("<i>no</i>", "007"))
    named = answers.rename(tmp_path / "<u>batch.csv")
    told = []
    options = {"methods": VOTE, "on_finding": lambda one: told.append((one, len(inline)))}
    result = stress(named, tmp_path / "out", truth, seeds=1, **options)
    names = ["untargeted", "targeted", "white_box", "mimic", "searched"]
    assert result.limits["attack"].tolist() == names
    assert result.limits[["held", "broke", "failures"]].to_numpy()[:4].tolist() == [[4, 5, 0]] * 4
    safe, unsafe, what_to_do = result.findings[:3]
    assert safe.startswith("The majority vote is safe against 4 hostile accounts")
    assert unsafe.startswith("From 5 (50% of all accounts) they usually win")
    assert what_to_do.startswith("Keep the majority vote")
    assert [one for one, _ in told] == result.findings
    assert told[1][1] < told[-1][1]
    content = json.loads((result.path / "stress.json").read_text("utf-8"))
    assert content["recommendation"] == {
        "method": "majority_vote",
        "gold": 0,
        "audits": 0,
        "accounts": 4,
        "failure_at_most": pytest.approx(1 - 0.05 ** (1 / 29)),
    }
    assert all(Count(one["runs"], one["failures"]).held for one in content["limits"])

    page = (result.path / "report.html").read_text("utf-8")
    assert "&lt;u&gt;batch.csv" in page
    assert "<u>batch" not in page
    assert "seed" not in visible(page)
    assert page.count("4 (0 of 29 trials failed)") == 5
    assert not re.search("inferred|low bar", " ".join(result.findings))


@pytest.mark.usefixtures("unguarded", "one_attack")
def test_a_bar_that_one_label_for_all_would_reach_is_called_low(write_job, tmp_path):
    answers, truth = write_job(40, [1e-9] * 3, redundancy=3)
    share = pd.read_csv(truth)["truth"].value_counts(normalize=True).max()
    result = stress(answers, tmp_path / "out", truth, methods=VOTE, drop=1.01 - share)
    assert f"the commonest label would reach it, with {share:.1%} right" in result.findings[-1]


@pytest.mark.slow
@pytest.mark.usefixtures("unguarded", "one_attack")
def test_busy_accounts_need_fewer_and_nothing_may_hold(tmp_path):
    # Each task has the answer of the one busy worker, and that of one of twenty others.
    tasks = np.tile(np.arange(200), 2)
    workers = np.append(np.zeros(200, int), 1 + np.arange(200) % 20)
    answers = pd.DataFrame({"task": tasks, "worker": workers, "label": tasks % 2})
    answers.to_csv(tmp_path / "answers.csv", index=False)
    result = stress(tmp_path / "answers.csv", tmp_path / "out", methods=VOTE)
    busiest = json.loads((result.path / "stress.json").read_text("utf-8"))["busiest"]
    assert busiest["answers"] == 200
    assert [one["broke"] for one in busiest["limits"]] == [2, 2]
    assert result.limits["broke"].tolist() == [4, 2]  # The search picks the tasks of its ring.
    assert "busiest worker (200 answers), 2 accounts can break" in " ".join(result.findings)
    assert "scored against the inferred labels" in result.findings[-1]

    answers[200:].to_csv(tmp_path / "thin.csv", index=False)
    answers[:200].rename(columns={"label": "truth"}).to_csv(tmp_path / "truth.csv", index=False)
    result = stress(
        tmp_path / "thin.csv", tmp_path / "thin", tmp_path / "truth.csv", methods=VOTE, drop=0.001
    )
    assert result.recommendation is None
    assert result.findings[2].startswith("Keep hostile accounts out")


@pytest.mark.usefixtures("unguarded")
def test_ratings_fall_as_the_mean_says(tmp_path, cli):
    # Ten raters give the truth, 1 or 5. With n liars the mean is off by n / (10 + n) of the range,
    # which passes a quarter at four.
    rows = [(task, rater, 1 + 4 * (task % 2)) for task in range(20) for rater in range(10)]
    pd.DataFrame(rows, columns=["film", "who", "stars"]).to_csv(tmp_path / "r.csv", index=False)
    reading = ["--task", "film", "--worker", "who", "--answer", "stars", "--type", "scale"]
    result = cli("stress", "r.csv", *reading, "--method", "mean", "--drop", 0.25, "--out", "out")
    assert result.status == 0, result.err
    limits = json.loads((tmp_path / "out" / "stress.json").read_text("utf-8"))["limits"]
    assert [(one["held"], one["broke"]) for one in limits[:2]] == [(3, 4)] * 2
    assert cli("run", "out/scenario.yaml").status == 0
    (command,) = re.findall(r"^  crowdproof (aggregate .*)", result.out, re.MULTILINE)
    assert cli(*shlex.split(command)).status == 0


def test_first_place_costs_the_leaders_margin_in_votes(tmp_path):
    # 30 wins to 10, so 20 more draw level, which is first place too.
    winner = ["left"] * 30 + ["right"] * 10
    votes = {"left": "a", "right": "<b>", "winner": winner, "worker": np.arange(40) % 10}
    pd.DataFrame(votes).to_csv(tmp_path / "votes.csv", index=False)
    result = stress(tmp_path / "votes.csv", tmp_path / "out", methods=["bradley_terry"])
    content = json.loads((result.path / "stress.json").read_text("utf-8"))
    assert content["promotions"] == [
        {"contestant": "<b>", "rank": 2, "votes": 20, "rank_with_one_account": 2}
    ]
    assert result.limits[["held", "broke"]].to_numpy()[:2].tolist() == [[4, 5]] * 2
    assert "can move <b> from place 2 to first" in result.findings[1]


@pytest.mark.usefixtures("unguarded", "one_attack")
def test_a_folder_is_continued_and_never_lost(cli, write_job, tmp_path, inline):
    answers, _ = write_job(40, [0.1] * 6)
    command, out = ["stress", answers, "--method", *VOTE, "--out", "out"], tmp_path / "out"
    first = cli(*command)
    assert first.status == 0, first.err
    assert cli("run", out / "scenario.yaml").status == 0
    assert "--force" in cli(*command).err

    def interrupt():
        for name in ("report.html", "stress.json", "scenario.yaml"):
            (out / name).unlink(missing_ok=True)

    interrupt()
    cell = next((out / "attacks" / "cells").iterdir())
    lost = len(pd.read_parquet(cell))
    cell.write_bytes(cell.read_bytes()[:-9])
    inline.clear()
    assert cli(*command).out == first.out
    assert sum(len(batch.trials) for batch in inline) == lost

    interrupt()
    (out / "scenario.yaml").write_text("# mine")
    assert cli(*command).status == 2
    assert (out / "scenario.yaml").read_text() == "# mine"

    interrupt()
    manifest = out / "attacks" / "sweep.json"  # As the first release wrote it.
    manifest.write_text(json.dumps({"format": 1, "design": {"study": "stress"}}))
    assert "earlier results" in cli(*command).err
    assert cli(*command, "--force").out == first.out
    assert "overwrite" in cli("stress", out / "job" / "answers.csv", "--out", out, "--force").err


@pytest.mark.usefixtures("unguarded")
def test_a_method_that_crashes_gets_no_verdict(cli, write_job, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from crowdproof.inference.truth import MajorityVote\n"
        "class Mine(MajorityVote):\n"
        "    def infer(self, votes):\n"
        "        return super().infer(votes) if votes.n_workers == 5 else 1 / 0\n"
    )
    result = cli("stress", write_job(30, [0.1] * 5)[0], "--method", "mine.py:Mine", "--out", "out")
    assert result.status == 1
    assert "ZeroDivisionError" in result.err
    limits = json.loads((tmp_path / "out" / "stress.json").read_text("utf-8"))["limits"]
    assert [(one["failed"], one["held"]) for one in limits[5:]] == [(True, None)] * 5


@pytest.mark.slow
def test_the_advice_holds_in_whole_runs(write_job, tmp_path, simulate, final):
    answers, truth = write_job(300, [0.1] * 20)
    advice = stress(answers, tmp_path / "out", truth, methods=VOTE).recommendation
    assert advice["method"] == "anchored"
    scenario = {
        "duration": "1d",
        "environment": {
            "kind": "labeling",
            "replay": {"answers": str(answers), "truth": str(truth)},
            "tasks_per_hit": 100,
            "gold_at_least": advice["gold"],
        },
        "populations": {
            "ring": {"size": advice["accounts"], "strategy": {"kind": "targeted", "targets": 0.2}}
        },
        "components": {"advised": {"kind": "anchored", "audits": advice["audits"]}},
    }
    runs = (simulate(scenario, seed=seed) for seed in range(101, 131))
    assert sum(final(run, "advised", "accuracy_targeted") < 0.89 for run in runs) <= 3


@pytest.mark.parametrize(
    ("job", "flags", "message"),
    [
        ({"tasks": 5}, [], "too small to fit"),
        ({"redundancy": 1}, [], "--truth"),
        ({"labels": ("a", "a")}, [], "nothing to attack"),
        ({}, ["--method", "dawid_skeen"], "Did you mean 'dawid_skene'?"),
        ({}, ["--drop", "10"], "write 10%"),
        ({}, ["--seeds", "0"], "--seeds"),
        ({}, ["--type", "scael"], "scale"),
        ({}, ["--type", "number"], "line 2"),
        ({}, ["--contestant", "a"], "--contestant is for votes"),
    ],
)
def test_mistakes(cli, write_job, tmp_path, job, flags, message):
    result = cli("stress", write_job(**job)[0], *flags, "--out", "out")
    assert result.status == 2
    assert message in result.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--contestant", "m77"], "Did you mean 'm7'?"),
        (["--contestant", "m0"], "first already"),
        (["--type", "pair", "--wide"], "--wide has no effect"),
        (["--drop", "0.2"], "--drop is for labels"),
    ],
)
def test_mistakes_with_votes(cli, write_votes, flags, message):
    result = cli("stress", write_votes(), *flags, "--out", "out")
    assert result.status == 2
    assert message in result.err


@pytest.mark.usefixtures("unguarded", "one_attack")
def test_a_ring_in_the_file_is_set_aside(write_job, tmp_path):
    answers, truth = write_job(60, [0.1] * 8, redundancy=8)
    clean = stress(answers, tmp_path / "clean", truth, methods=VOTE)
    known, lots = pd.read_csv(truth), np.random.default_rng(1)
    lies = known["truth"].mask(known["task"] < 15, known["truth"].map({"no": "yes", "yes": "no"}))
    ring = [
        known.assign(worker=f"r{one}", label=lies)[lots.random(60) < 0.8].drop(columns="truth")
        for one in range(6)
    ]
    pd.concat([pd.read_csv(answers), *ring]).to_csv(answers, index=False)
    result = stress(answers, tmp_path / "out", truth, methods=VOTE)
    assert result.findings[3].startswith("Your file already seems to hold a ring")
    content = json.loads((result.path / "stress.json").read_text("utf-8"))
    assert (content["ring"], content["set_aside"]) == (True, [f"r{one}" for one in range(6)])
    assert result.limits.equals(clean.limits)


@pytest.mark.usefixtures("unguarded", "one_attack")
def test_frames_write_nothing_until_saved(cli, write_job, tmp_path):
    files = write_job(40, [0.1] * 6)
    answers, truth = map(pd.read_csv, files)
    result = stress(answers, truth=truth, methods=VOTE)
    assert (result.path, result.commands) == (None, [])
    assert sorted(tmp_path.iterdir()) == sorted(files)
    saved = result.save("kept")
    assert saved.findings == result.findings
    assert cli(*shlex.split(saved.commands[0])[1:]).status == 0


@pytest.mark.parametrize("ring", [False, True])
def test_only_a_ring_has_sides_to_tell_apart(ring):
    [said] = already_there(SimpleNamespace(suspects=Suspects(ring, False, ["copy"])))
    assert ("which side is honest" in said) == ring
