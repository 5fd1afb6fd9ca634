import csv
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof import read
from crowdproof.core.errors import InputError
from crowdproof.formats.answers.reader import read_answers
from crowdproof.formats.answers.truth import read_truth
from crowdproof.formats.options import ReadOptions


@pytest.fixture
def save(tmp_path):
    def save(content, delimiter=","):
        path = tmp_path / "file.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            if isinstance(content, str):
                file.write(content)
            else:
                csv.writer(file, delimiter=delimiter).writerows(content)
        return path

    return save


def triples(file):
    return list(file.answers[["task", "worker", "label"]].itertuples(index=False, name=None))


def mturk(**answers):
    """Two HITs, each done by two workers, with these answers' columns (`__` is a dot)."""
    header = [
        "HITId",
        "WorkerId",
        "Input.text",
        *(f"Answer.{n.replace('__', '.')}" for n in answers),
    ]
    ids = [("H1", "a", "x"), ("H1", "b", "x"), ("H2", "a", "y"), ("H2", "b", "y")]
    rows = [[*row, *cells] for row, *cells in zip(ids, *answers.values(), strict=True)]
    return [[*header, "Approve", "Reject"], *rows]  # MTurk leaves the last two cells out.


def test_blank_labels_go_first_and_then_the_last_repeat_counts(save):
    file = read_answers(
        save("Answer;Item;WORKER\nNA;007;a\nNone;007;a\n;007;a\nNA;7;a\n"), ReadOptions(keep="NA")
    )
    assert triples(file) == [("007", "a", "None"), ("7", "a", "NA")]
    assert file.notes[:2] == [
        "file.csv: left out 1 row with a blank label.",
        "file.csv: left out 1 row that a later row for the same task and worker replaces.",
    ]


@pytest.mark.parametrize(
    "times",
    [
        ("60", "86430.0"),
        ("1706659260000", "1706745630000"),
        ("2024-01-31 00:01", "2024-02-01T01:00:30+01:00"),
        ("31/01/2024 00:01", "01/02/2024 00:00:30"),
        ("1/31/24 12:01 AM", "2/1/24 12:00:30 AM"),
        ("01.02.2024 00:01:00", "02.02.2024 00:00:30.000"),
    ],
)
def test_times_as_people_write_them(save, times):
    path = save([("task", "worker", "label", "time"), *((t, "a", "x", t) for t in times)])
    assert read(path, times=True).time.tolist() == [60, 86_430]


def test_a_plain_file_can_call_its_label_anything(save):
    path = save("task,worker,mood\n1,a,glad\n")
    with pytest.raises(InputError, match=r"(?s)no column named label.*--answer.*mood: 'glad'"):
        read_answers(path)
    assert triples(read_answers(path, ReadOptions(answer=["Mood"]))) == [("1", "a", "glad")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("task,worker,label\n", "holds no answers"),
        ("task,worker,label\n1,,x\n", "line 2: the worker is blank"),
        ("task,worker,label,label\n1,a,x,y\n", "two columns named 'label'"),
        ("task,worker,label,time\n1,a,x,01/02/2024 10:00\n", "the day or the month first"),
        ("task,worker,label,time\n1,a,x,45322.5\n2,a,x,45323.1\n", "count of days"),
        ("task,worker,label,time\n1,a,x,5\n2,a,x,soon\n", "line 3: cannot read the time 'soon'"),
        ("task,worker,label,seconds\n1,a,x,-4\n", "line 2: cannot read '-4' as seconds"),
        ("HITId,WorkerId,AssignmentStatus,Answer.a\nH,w,Rejected,x\n", "1 row with the status rej"),
        ("HITId,WorkerId,Answer.taskAnswers\nH,w,[{\n", "line 2: Answer.taskAnswers is not"),
        ("HITId,WorkerId,Answer.a,Answer.b\n,w,x,x\n", "line 2: the task is blank"),
        ("INPUT:a\tOUTPUT:b\nx\ty\n", "no column ASSIGNMENT:worker_id"),
        ("_unit_id,_trusted_judgments,mood\n1,3,glad\n", "CrowdFlower's full report"),
    ],
)
def test_bad_files_name_the_cause(save, content, message):
    with pytest.raises(InputError, match=message):
        read_answers(save(content), times=True)


def test_a_hits_columns_with_the_same_labels_are_tasks(save):
    remarks = ["", "No", "nice HIT", ""]
    file = read_answers(save(mturk(cat="YNYY", dog=["N", "", "N", "N"], note=remarks, ok="1111")))
    assert triples(file)[:3] == [("H1:cat", "a", "Y"), ("H1:dog", "a", "N"), ("H1:cat", "b", "N")]
    assert len(file.answers) == 7
    assert "left out 1 answer with a blank label" in file.notes[0]
    assert "not from Answer.note, Answer.ok" in file.notes[1]


def test_two_questions_are_listed_and_one_can_be_picked(save):
    path = save(mturk(animal=["cat", "dog", "dog", "cat"], sure="1221", comments=["no"] * 4))
    with pytest.raises(InputError, match=r"(?s)--answer.*Answer.animal: 'cat'.*Answer.sure") as why:
        read_answers(path)
    assert "comments" not in str(why.value)
    for name in ("sure", "Answer.sure", "s*"):
        assert triples(read_answers(path, ReadOptions(answer=[name])))[0] == ("H1", "a", "1")
    assert len(read_answers(path, ReadOptions(answer=["animal", "sure"])).answers) == 8
    with pytest.raises(InputError, match=r"Did you mean 'Answer\.animal'"):
        read_answers(path, ReadOptions(answer=["Answer.animl"]))


HAPPY, SAD = ["true", "false", "true", "true"], ["false", "TRUE", "false", "false"]
FORMS = [json.dumps([{"mood": {"happy": h == "true", "sad": h != "true"}}]) for h in HAPPY]


@pytest.mark.parametrize(
    "columns",
    [
        {"mood__happy": HAPPY, "mood__sad": SAD},
        {"happy__on": HAPPY, "sad__on": SAD},
        {"taskAnswers": FORMS},
    ],
    ids=list,
)
def test_radio_buttons_are_one_answer(save, columns):
    labels = read_answers(save(mturk(**columns))).answers["label"]
    assert labels.tolist() == ["happy", "sad", "happy", "happy"]


def test_check_boxes_are_a_task_each(save):
    file = read_answers(save(mturk(has__cat=HAPPY, has__dog=HAPPY)))
    assert triples(file)[:2] == [("H1:has.cat", "a", "true"), ("H1:has.dog", "a", "true")]


def test_mturk_verdicts_times_and_seconds(save):
    path = save(
        "HITId,WorkerId,AssignmentStatus,SubmitTime,WorkTimeInSeconds,Answer.q1,Answer.q2,Reject\n"
        "H,a,Approved,Sun Mar 10 01:59:00 PST 2019,30,x,y\n"
        "H,b,Submitted,Sun Mar 10 03:01:00 PDT 2019,8,y,\n"
        "H,c,Approved,2019-03-10 11:00:00 UTC,,y,x\n"
        "H,d,Rejected,never,1,x,x\n"
        "H,e,Submitted,never,1,x,x,spam\n"
    )
    file = read_answers(path, times=True)
    assert (read(path).time / 60).tolist() == [599, 599, 601, 660, 660]
    assert file.answers["seconds"].fillna(-1).tolist() == [15, 15, 8, -1, -1]
    assert "1 row with the status rejected" in file.notes[0]
    assert "1 row marked in the Reject column" in file.notes[1]


def test_toloka_without_task_ids(save):
    header = ["INPUT:left", "INPUT:right", "OUTPUT:best", "GOLDEN:best"] + [
        f"ASSIGNMENT:{name}"
        for name in ("assignment_id", "worker_id", "status", "started", "submitted")
    ]
    times = ["2024-02-04T00:00:10.000", "2024-02-04T00:00:30.500"]
    rows = [
        ['two\n"lines"', "b", "L", "", "1", "w", "APPROVED", *times],
        ["a", "c", "R", "L", "1", "w", "APPROVED", *times],
        [""] * 9,
        ["a", "c", "", "L", "2", "v", "EXPIRED", times[0], ""],
        ["a", "c", "R", "L", "3", "u", "REJECTED", *times],
    ]
    path = save([header, *rows], "\t")
    file = read_answers(path, times=True)
    assert triples(file) == [('two\n"lines" | b', "w", "L"), ("a | c", "w", "R")]
    assert read(path).frame()[["time", "seconds"]].to_numpy().tolist() == [[30.5, 10.25]] * 2
    assert len(file.notes) == 2
    assert read_truth(path).to_dict() == {"a | c": "L"}


def test_two_toloka_outputs_are_two_questions(save):
    rows = [f"{n}\t{n % 2}\t{n // 2}\tw" for n in range(4)]
    path = save("\n".join(["INPUT:a\tOUTPUT:spam\tOUTPUT:rude\tASSIGNMENT:worker_id", *rows]))
    with pytest.raises(InputError, match=r"(?s)OUTPUT:spam.*OUTPUT:rude"):
        read_answers(path)


@pytest.mark.parametrize("gold", ["mood_gold", "unrelated"])
def test_crowdflower_tells_answers_from_the_requesters_columns(save, gold):
    path = save(
        f"_unit_id,_created_at,_started_at,_tainted,_worker_id,mood,label,{gold},text\n"
        "1,1/2/2018 00:01:00,1/2/2018 00:00:40,false,a,glad,old,glad,x\n"
        "2,1/2/2018 00:01:00,1/2/2018 00:00:40,false,a,sad,new,,y\n"
        "1,1/3/18 0:02,1/3/18 0:01,FALSE,b,sad,old,glad,x\n"
        "2,1/2/2018 00:01:00,1/2/2018 00:00:59,TRUE,c,glad,new,,y\n"
    )
    file = read_answers(path, times=True)
    assert triples(file) == [("1", "a", "glad"), ("2", "a", "sad"), ("1", "b", "sad")]
    assert read(path).time.tolist() == [60, 60, 86_520]
    assert file.answers["seconds"].tolist() == [10, 10, 60]
    assert file.notes == ["file.csv: left out 1 row marked as tainted."]


def test_truth_files(save):
    assert read_truth(save("Item,Label\n007,x\n007,x\n8,\n9,NA\n")).to_dict() == {"007": "x"}
    with pytest.raises(InputError, match="lines 2 and 3: task '1' has two true labels"):
        read_truth(save("task,truth\n1,a\n1,b\n"))
    with pytest.raises(InputError, match="no known answers"):
        read_truth(save(mturk(a="xyxy")))


@pytest.mark.parametrize(
    ("pattern", "columns", "tasks"),
    [
        ("Batch_3501467*", "^Answer", 15_319),
        ("Batch_3537650*", "^Answer", 17),
        ("crowdflower*", "^selected_answer$", 50),
        ("toloka*", "^OUTPUT", 1_729),
    ],
)
def test_real_exports_hold_what_pandas_counts(data, pattern, columns, tasks):
    (path,) = (data / "exports").glob(pattern)
    raw = pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",", dtype=str)
    answers = read_answers(path, times=True).answers
    expected = raw.filter(regex=columns).melt()["value"].value_counts()
    assert answers["label"].value_counts().to_dict() == expected.to_dict()
    assert answers["task"].nunique() == tasks
    if "WorkTimeInSeconds" in raw:
        assert answers["seconds"].sum() == pytest.approx(raw["WorkTimeInSeconds"].astype(int).sum())


def test_options_may_hold_dots_and_spaces_or_be_skipped(save):
    one, other = ["true", "false", "false", "true"], ["false", "true", "false", "false"]
    for titles in (
        ("q__U.S. news", "q__1.5"),
        ("U.S. news__on", "1.5__on"),
        ("q.1__U.S. news", "q.1__1.5"),
    ):
        columns = dict(zip(titles, (one, other), strict=True))
        extra = {"q.2__a": one, "q.2__b": other} if "q.1" in titles[0] else {}
        file = read_answers(
            save(mturk(**columns, **extra)), ReadOptions(answer=["q.1"] if extra else ())
        )
        assert file.answers["label"].tolist() == ["U.S. news", "1.5", "U.S. news"]


def test_a_hidden_field_that_repeats_an_input_is_no_answer(save):
    file = read_answers(save(mturk(text="xxyy", pick="xyyx")))
    assert file.answers["label"].tolist() == list("xyyx")
    assert file.notes == ["file.csv: Answer.text only repeats Input.text."]


@given(st.permutations(["cat", "sea lion", "dog"]), st.sampled_from(["|", ";", ", ", None]))
def test_a_ticked_set_is_one_label(tmp_path_factory, order, separator):
    cells = [separator.join(one) if separator else json.dumps(one) for one in (order, order[::-1])]
    path = tmp_path_factory.getbasetemp() / "sets.csv"
    pd.DataFrame({"task": 1, "worker": ["a", "b"], "label": cells}).to_csv(path, index=False)
    assert read_answers(path).answers["label"].tolist() == ["cat|dog|sea lion"] * 2


def test_one_toloka_verdict_rejects_its_assignment(save):
    path = save(
        "INPUT:a,OUTPUT:b,ASSIGNMENT:assignment_id,ASSIGNMENT:worker_id,ACCEPT:verdict\n"
        "1,x,first,w,\n2,x,first,w,-\n1,y,second,w,+\n2,z,second,w,\n"
    )
    assert triples(read_answers(path)) == [("1", "w", "y"), ("2", "w", "z")]


def test_another_encoding_is_named(tmp_path):
    (path := tmp_path / "a.csv").write_bytes("task,worker,label\n1,a,thé\n".encode("cp1252"))
    file = read_answers(path)
    assert triples(file) == [("1", "a", "thé")]
    assert "windows-1252" in file.notes[0]


def test_numbers(save):
    def numbers(*cells):
        path = save([("task", "worker", "label"), *((n, "a", c) for n, c in enumerate(cells))], ";")
        return (
            read_answers(path, ReadOptions(type="number", range=(-5, 5))).answers["label"].tolist()
        )

    assert numbers("3,5", "\u22122", "1e0", "1,250") == [3.5, -2, 1, 1.25]
    for bad, message in {
        "good": "not a number",
        "7": "outside",
        "inf": "not a",
        "1,250": "may be",
    }.items():
        with pytest.raises(InputError, match=f"line 3: .*{message}"):
            numbers("1", bad)
    assert numbers("3.5", "1.250") == [3.5, 1.25]
    with pytest.raises(InputError, match=r"line 3: '1\.250' may be 1250 or 1,250"):
        numbers("3,5", "1.250")
