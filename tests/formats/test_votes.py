import json

import pytest

from crowdproof import ReadOptions, read
from crowdproof.core.errors import InputError
from crowdproof.formats.tables import TableFile
from crowdproof.formats.votes import holds_votes

ROWS = [["x", "y", "left", "ann"], ["y", "z", "tie", "ann"], ["z", "x", "right", "007"]]
BATTLES = [
    {"model_a": "x", "model_b": "y", "winner": "model_a", "judge": "ann", "turns": [{"a": 1}]},
    {"model_a": "y", "model_b": "z", "winner": "tie (bothbad)", "judge": "ann", "turns": []},
    {"model_a": "z", "model_b": "x", "winner": "model_b", "judge": "007", "turns": None},
]
FORMS = {
    "plain.csv": "left,right,winner,worker\nx,y,left,ann\ny,z,tie,ann\nz,x,right,007\n",
    "named.csv": "Title\n\nVoter;Winner;Left;Right\nann;x;x;y\nann;Draw;y;z\n007;x;z;x\n",
    "joined.csv": "left,right,winner,worker\nx,y,left,ann\n"
    "Worker,Left,Right,Winner\nann,y,z,tie\n007,z,x,right\n",
    "ticks.csv": "model_a,model_b,winner_model_a,winner_model_b,winner_tie,judge\n"
    "x,y,1,0,0,ann\ny,z,0,0,1,ann\nz,x,0,1,0,007\n",
    "battles.json": json.dumps(BATTLES),
    "battles.jsonl": "\n".join(map(json.dumps, BATTLES)),
}


def written(folder, text, name="votes.csv"):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_votes(tmp_path, name):
    path = written(tmp_path, FORMS[name], name)
    assert holds_votes(TableFile(path), is_told=False)
    assert read(path).frame()[["left", "right", "winner", "worker"]].values.tolist() == ROWS


def test_answers_are_not_votes(tmp_path):
    assert read(written(tmp_path, "task,left,right,worker,label\n1,x,y,a,left\n")).type == "classes"


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("x,y,z,a", "line 3: the winner 'z' is unknown"),
        ("x,y,1,a", "line 3: the winner '1' is unknown"),
        ("x,,left,a", "line 3: a contestant is blank"),
        ("x,y,left,", "line 3: the voter is blank"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, problem):
    with pytest.raises(InputError, match=problem):
        read(written(tmp_path, f"left,right,winner,worker\nx,z,tie,a\n{row}\n"))


def test_a_contestant_named_like_a_side_is_that_contestant(tmp_path):
    text = "left,right,winner,worker\nB,A,A,w\nB,C,B,w\n"
    assert read(written(tmp_path, text)).frame()["winner"].tolist() == ["right", "left"]
    with pytest.raises(InputError, match="line 4: the winner 'A' is unknown"):
        read(written(tmp_path, text + "B,C,A,w\n"))


def test_what_is_assumed_is_noted(tmp_path):
    path = written(tmp_path, "left,right,winner,who\nx,y,left,a\nX,y,tie,a\nx,y,,b\n")
    file = read(path)
    assert file.frame()["worker"].nunique() == 2
    notes = " ".join(file.notes)
    assert all(part in notes for part in ("different voter's", "1 row with no", "'X' for 'x'"))
    assert read(path, ReadOptions(worker="who")).frame()["worker"].tolist() == ["a", "a"]
    with pytest.raises(InputError, match="Did you mean 'who'"):
        read(path, ReadOptions(worker="whom"))


@pytest.mark.parametrize(
    "text",
    [
        "winner,loser\nx,y\nx,y\nx,y\ny,x\n",
        "worker,left,right,label\na,x,y,x\nb,y,x,x\nc,x,y,x\nd,x,y,y\n",
        "model_a,model_b,winner,count\nx,y,model_a,3\nx,y,model_b,1.0\nx,y,tie,0\n",
        "left,right,winner\nx,y,left\nx,y,x\nX,y,X\nx,y,y\nx,x,left\nx,y,NA\n",
    ],
    ids=["winner and loser", "crowd-kit", "counts", "litter"],
)
def test_three_wins_in_four(tmp_path, text):
    votes = read(written(tmp_path, text)).frame()
    winners = votes["left"].where(votes["winner"] == "left", votes["right"])
    assert winners.value_counts().to_dict() == {"x": 3, "y": 1}


def test_any_kind_of_tie_and_no_fraction_of_a_vote(tmp_path):
    path = written(tmp_path, "model_a,model_b,winner\nx,y,tie (inconsistent)\n")
    assert read(path).frame()["winner"].tolist() == ["tie"]
    with pytest.raises(InputError, match=r"line 2: 0\.5 is not a whole number"):
        read(written(tmp_path, "winner,loser,weight\nx,y,0.5\n"))
