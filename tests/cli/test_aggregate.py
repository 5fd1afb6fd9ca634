import io
import json
import math
from pathlib import Path

import pandas as pd
import pytest

from crowdproof import aggregate
from crowdproof.cli.app import main
from crowdproof.inference.truth import MajorityVote

ANSWERS = "task,worker,label\n10,a,=1+1\n10,b,=1+1\n2,a,-1\n2,b,-1\n2,@c,é\n3,a,é\n"


@pytest.fixture
def answers(cli):
    Path("answers.csv").write_text(ANSWERS, "utf-8")
    return "answers.csv"


def test_standard_output_is_the_table_alone_and_holds_no_formula(cli, answers):
    result = cli("aggregate", answers, "--method", "majority_vote")
    assert result.out == "task,label,confidence\n2,-1,0.666667\n3,é,1.0\n10,'=1+1,1.0\n"
    assert "3 tasks, 3 workers, 6 answers" in result.err


def test_gold_is_obeyed_and_not_scored(cli, answers):
    Path("gold.csv").write_text("task,label\n2,é\n", "utf-8")
    Path("truth.csv").write_text("task,truth\n2,é\n3,é\n10,-1\n99,-1\n", "utf-8")
    files = ["--gold", "gold.csv", "--truth", "truth.csv", "--out", "o/l.csv", "--workers", "w.csv"]
    result = cli("aggregate", answers, "--method", "majority_vote", *files)
    assert "accuracy 0.5000 on 2 tasks" in result.out
    assert "nobody answered 1 of its tasks" in result.out
    assert "2,é,1.0" in Path("o/l.csv").read_text("utf-8")
    assert Path("w.csv").read_text() == (
        "worker,reliability,answers\nb,0.5,2\na,0.666667,3\n'@c,1.0,1\n"
    )


def test_settings_reach_the_method(cli, answers):
    assert cli("aggregate", answers, "--set", "smoothing=500").out != cli("aggregate", answers).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "dawid"], "Did you mean 'dawid_skene'"),
        (["--set", "maxiter=2"], "Did you mean 'max_iter'"),
        (["--set", "max_iter=0"], "max_iter: must be greater"),
        (["--out", "earlier.csv"], "use --force"),
        (["--out", "answers.csv", "--force"], "is an input"),
        (["--out", "x.csv", "--workers", "x.csv"], "named twice"),
        (["--out", "x.xlsx"], "End its name in one of .csv"),
        (["--truth", "absent.csv"], "cannot read absent.csv"),
        (["--truth", "earlier.csv"], "no label in common"),
    ],
)
def test_bad_input_is_one_message_and_loses_nothing(cli, answers, arguments, message):
    Path("earlier.csv").write_text("task,label\n2,-1.5\n")
    result = cli("aggregate", answers, *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert Path(answers).read_text("utf-8") == ANSWERS
    assert Path("earlier.csv").read_text() == "task,label\n2,-1.5\n"


def test_python_gets_the_labels_unchanged(answers):
    assert aggregate(answers, MajorityVote()).labels["label"].tolist() == ["-1", "é", "=1+1"]


def test_output_is_utf8_whatever_the_locale(tmp_path, monkeypatch):
    (path := tmp_path / "a.csv").write_text("task,worker,label\n1,a,да\n", "utf-8")
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit, match="0"):
        main(["aggregate", str(path)])
    stream.flush()
    assert "1,да," in stream.buffer.getvalue().decode()


RATINGS = "Film;Wer;Note\n1;a;3,5\n1;b;4,5\n2;a;1\n2;b;2\n2;c;?\n"
NAMED = ("--task", "Film", "--worker", "Wer", "--answer", "Note", "--missing", "?")


def test_ratings_get_numbers_biases_and_errors(cli):
    Path("r.csv").write_text(RATINGS)
    Path("t.csv").write_text("Film;truth\n1;4\n2;2,5\n")
    result = cli(
        "aggregate", "r.csv", *NAMED, "--method", "mean", "--truth", "t.csv", "--workers", "w.csv"
    )
    assert pd.read_csv(io.StringIO(result.out))["label"].tolist() == [4, 1.5]
    assert "rmse 0.7071, mae 0.5000 on 2 tasks" in result.err
    assert pd.read_csv("w.csv", index_col="worker")["bias"].to_dict() == {"a": -0.5, "b": 0.5}
    assert "rater_model: 2 tasks" in cli("aggregate", "r.csv", *NAMED, "--type", "scale").err
    assert "rater_model: 2 tasks" in cli("aggregate", "r.csv", *NAMED).err


@pytest.mark.parametrize(
    ("more", "arguments", "message"),
    [
        ("3;a;fine\n", ["--type", "number"], "line 7: 'fine' is not a number"),
        ("", ["--type", "scale", "--range", "1..4"], "line 3: 4,5 is outside the range"),
        ("3;a;55\n", ["--type", "scale"], "line 7: 55 is far outside"),
        ("", ["--range", "1..5", "--type", "classes"], "a range is for ratings"),
        ("", ["--type", "scale", "--range", "1-5"], "written as 1..5"),
        ("", ["--type", "scale", "--method", "bcc"], "bcc is no method for the type scale"),
        ("", ["--type", "scales"], "Did you mean 'scale'"),
        ("", ["--type", "pair"], "does not say what was compared"),
    ],
)
def test_bad_ratings_are_refused(cli, more, arguments, message):
    Path("r.csv").write_text(RATINGS + more)
    result = cli("aggregate", "r.csv", *NAMED, *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "parquet"])
def test_the_output_follows_its_suffix_and_reads_back(cli, answers, suffix):
    cli("aggregate", answers, "--out", f"labels.{suffix}")
    start = {"csv": b"task,", "tsv": b"task\t", "json": b"[", "jsonl": b"{", "parquet": b"PAR1"}
    assert Path(f"labels.{suffix}").read_bytes().startswith(start[suffix])
    result = aggregate(answers, truth=f"labels.{suffix}")
    assert (result.scored, result.accuracy) == (3, 1)


def test_votes_give_a_leaderboard(cli):
    winners = ["left", "left", "left", "right"]
    rows = [f"{n},P,Q,{winner},w{n}\n" for n, winner in enumerate(winners)]
    Path("v.csv").write_text("task,left,right,winner,worker\n" + "".join(rows))
    tasks = [
        {
            "id": n,
            "data": {"model_a": "P", "model_b": "Q", "text1": f"a{n}", "text2": f"b{n}"},
            "annotations": [
                {
                    "completed_by": n,
                    "result": [
                        {"from_name": "pw", "type": "pairwise", "value": {"selected": side}}
                    ],
                }
            ],
        }
        for n, side in enumerate(winners)
    ]
    Path("v.json").write_text(json.dumps(tasks))
    for name in ("v.csv", "v.json"):
        board = pd.read_csv(io.StringIO(cli("aggregate", name).out))
        assert list(board.columns) == ["item", "score", "rank", "rank_low", "rank_high"]
        assert board["item"].tolist() == ["P", "Q"]
        assert board["score"][0] == pytest.approx(math.log(3) / 2, abs=1e-4)
    assert aggregate("v.csv", answer="winner").labels["label"].tolist() == winners
    assert aggregate("v.json", type="classes").labels["label"].tolist() == winners
    Path("gold.csv").write_text("task,truth\nP vs Q,P\n")
    assert "--gold has no effect" in cli("aggregate", "v.csv", "--gold", "gold.csv").err
