import json

import pytest

from crowdproof import ReadOptions, read
from crowdproof.core.errors import InputError
from crowdproof.formats.tables import TableFile
from crowdproof.formats.votes import is_vote_file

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
    assert is_vote_file(TableFile(path))
    assert read(path).frame()[["left", "right", "winner", "worker"]].values.tolist() == ROWS


def test_answers_are_not_votes(tmp_path):
    assert not is_vote_file(TableFile(written(tmp_path, "task,worker,label\n1,a,left\n")))


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("x,x,left,a", "line 3: 'x' is set against itself"),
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
    assert all(part in notes for part in ("different voter's", "1 row with no", "'X' and 'x'"))
    assert read(path, ReadOptions(worker="who")).frame()["worker"].tolist() == ["a", "a"]
    with pytest.raises(InputError, match="Did you mean 'who'"):
        read(path, ReadOptions(worker="whom"))
