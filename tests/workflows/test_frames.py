"""The workflows on frames, and one reading for all of them."""

import numpy as np
import pandas as pd
import pytest

import crowdproof
from crowdproof.core.errors import InputError


@pytest.fixture
def answers():
    task, worker = np.divmod(np.arange(40 * 9), 9)
    wrong = np.random.default_rng(0).random(len(task)) < 0.1
    return pd.DataFrame({"task": task, "worker": worker + 100, "label": (task % 2 == 1) ^ wrong})


@pytest.mark.parametrize("form", ["dict", "series", "frame", "file"])
def test_results_merge_onto_their_input(answers, tmp_path, monkeypatch, form):
    truth = pd.DataFrame({"task": range(40), "truth": np.arange(40) % 2 == 1})
    truth.to_csv(tmp_path / "truth.csv", index=False)
    series = truth.set_index("task")["truth"]
    forms = {"dict": series.to_dict(), "series": series, "frame": truth, "file": "truth.csv"}
    monkeypatch.chdir(tmp_path)
    result = crowdproof.aggregate(answers, truth=forms[form])
    assert (result.scored, result.accuracy) == (40, 1)
    assert result.labels["task"].tolist() == list(range(40))
    assert result.labels["label"].dtype == bool
    found = crowdproof.inspect(answers, gold=forms[form])
    assert len(answers.merge(result.workers).merge(found.workers, on="worker")) == len(answers)
    assert [path.name for path in tmp_path.iterdir()] == ["truth.csv"]


def test_saving_gives_what_out_gives(answers, tmp_path):
    for name, file in (("aggregate", "labels.csv"), ("inspect", "workers.csv")):
        function = getattr(crowdproof, name)
        function(answers).save(tmp_path / name / "later")
        function(answers, out=tmp_path / name / "now")
        later, now = ((tmp_path / name / when / file).read_text() for when in ("later", "now"))
        assert later == now


def test_a_plan_writes_nothing_until_it_is_saved(answers, tmp_path, monkeypatch, inline):
    monkeypatch.chdir(tmp_path)
    truth = {task: task % 2 == 1 for task in range(40)}
    quick = {"truth": truth, "methods": ["majority_vote"]}
    result = crowdproof.plan(answers, accounts=1, accuracy=0.8, **quick)
    assert result.path is None
    assert not list(tmp_path.iterdir())
    saved = result.save("kept")
    assert pd.read_csv("kept/plan.csv")["holds"].any()
    assert len(crowdproof.load_sweep("kept/attacks").runs) == len(result.runs.runs)
    assert "kept/job/answers.csv" in saved.commands[0]
    crowdproof.check("kept/scenario.yaml")


def test_all_read_a_set_of_ticks_in_any_order(tmp_path):
    rows = [f"{task},{worker},{'a|b' if task % 2 else 'a'}" for task in range(6) for worker in "xy"]
    (tmp_path / "answers.csv").write_text("\n".join(["task,worker,label", *rows]))
    (tmp_path / "gold.csv").write_text('task,truth\n1,"b, a"\n')
    files = {"answers": tmp_path / "answers.csv", "gold": tmp_path / "gold.csv"}
    assert crowdproof.read(**files).known_labels().to_dict() == {"1": "a|b"}
    assert crowdproof.aggregate(**files).labels["label"][1] == "a|b"
    assert not crowdproof.inspect(**files).ring


def test_gold_on_votes_is_refused_by_its_name():
    votes = pd.DataFrame({"left": "x", "right": "y", "winner": "left", "worker": ["a", "b"]})
    with pytest.raises(InputError, match="--gold has no effect on a leaderboard"):
        crowdproof.aggregate(votes, gold={"x vs y": "x"})
