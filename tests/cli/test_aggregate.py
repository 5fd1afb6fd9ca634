from pathlib import Path

import pytest

from crowdproof.inference.truth import MajorityVote, aggregate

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
    assert cli("aggregate", answers, "--set", "smoothing=5").out != cli("aggregate", answers).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "dawid"], "Did you mean 'dawid_skene'"),
        (["--set", "maxiter=2"], "Did you mean 'max_iter'"),
        (["--set", "max_iter=0"], "max_iter: must be greater"),
        (["--out", "earlier.csv"], "use --force"),
        (["--out", "answers.csv", "--force"], "is an input"),
        (["--out", "x.csv", "--workers", "x.csv"], "named twice"),
        (["--truth", "absent.csv"], "cannot read absent.csv"),
        (["--truth", "earlier.csv"], "no label in common"),
    ],
)
def test_bad_input_is_one_message_and_loses_nothing(cli, answers, arguments, message):
    Path("earlier.csv").write_text("task,label\n2,-1.0\n")
    result = cli("aggregate", answers, *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert Path(answers).read_text("utf-8") == ANSWERS
    assert Path("earlier.csv").read_text() == "task,label\n2,-1.0\n"


def test_python_gets_the_labels_unchanged(answers):
    assert aggregate(answers, MajorityVote()).labels["label"].tolist() == ["-1", "é", "=1+1"]
