"""What a cell means: the same value, no answer, a set, a ranking or a rating."""

import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdproof import ReadOptions, aggregate, read
from crowdproof.core.errors import InputError
from crowdproof.formats.spreadsheet import to_csv


@pytest.fixture
def job(tmp_path):
    def job(content, truth=None, name="a.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(path, ReadOptions(**options), truth=truth)

    return job


def table(labels, workers=3, title="label"):
    rows = [(n // workers, f"w{n % workers}", label) for n, label in enumerate(labels)]
    return pd.DataFrame(rows, columns=["task", "worker", title]).to_csv(index=False)


def labels(job):
    return job.frame()["label"].tolist()


def test_whole_numbers_are_one_value_however_they_are_written(job):
    rows = "1,2,0\n1.0,3.0,0.0\n007,2.00,1\n7,2,1.0\n1.1,2,1\n1.10,2,1\n"
    found = job("task,worker,label\n" + rows, truth={"7.0": 1.0})
    assert sorted(found.tasks) == ["007", "1", "1.1", "1.10", "7"]
    assert (list(found.workers), list(found.classes)) == (["2", "3"], ["0", "1"])
    assert found.truth.to_dict() == {"7": "1"}


def test_missing_matches_by_value_and_says_how_often(job):
    found = job(table(["-1.0", "-1", "2", "3"]), type="scale", missing=["-1", "9"])
    assert labels(found) == [2, 3]
    assert found.notes == [
        "a.csv: left out 2 rows marked -1.",
        "a.csv: --missing 9 matches no answer.",
    ]


def test_na_among_words_is_refused_until_it_is_explained(job):
    content = table(["EU", "NA", "AS", "#REF!"])
    with pytest.raises(InputError, match=r"line 3.*--missing NA.*--keep NA"):
        job(content)
    assert labels(job(content, missing="NA")) == ["EU", "AS"]
    kept = job(content, keep="NA")
    assert read(kept, truth={0: "NA"}).truth.tolist() == ["NA"]
    assert labels(job(table(["0", "NA", "1"]))) == ["0", "1"]


@pytest.mark.parametrize("code", [88, 9, -1, -99])
@pytest.mark.parametrize("type", [None, "scale", "number"])
def test_a_code_among_ratings_is_refused(job, code, type):
    content = table([1, 2, 3, 4, 5, code, code] * 6, title="rating")
    with pytest.raises(InputError, match=f"line 7: {code} is far outside.*--missing {code}"):
        job(content, type=type)
    assert max(labels(job(content, type=type, missing=code))) == 5
    assert code in labels(job(content, type=type, keep=code))


def test_ids_that_a_spreadsheet_rounded_are_refused(job):
    with pytest.raises(InputError, match=r"line 2: the task 1,2E\+18 .* rounded"):
        job("task;worker;label\n1,2E+18;a;x\n")
    with pytest.raises(InputError, match="rounded"):
        read(pd.DataFrame({"task": [1.2e18], "worker": "a", "label": "x"}))
    assert list(job("task,worker,label\n12e45,a,x\n").tasks) == ["12e45"]


def test_letter_case_counts_only_where_workers_make_the_distinction(job):
    found = job(table(["yes", "Yes", "yes", "no", "no", "no"]), truth={0: "YES"})
    assert (list(found.classes), found.truth.tolist()) == (["no", "yes"], ["yes"])
    assert list(job(table(["2", "2,0", "2", "0.5", "0.5", "0.50"])).classes) == ["0.5", "2"]
    assert list(job(table("aaaAAA")).classes) == ["A", "a"]


@settings(max_examples=10)
@given(st.lists(st.from_regex(r"[-+=@']?[a-c]", fullmatch=True), min_size=1, max_size=4))
def test_what_is_written_reads_back(tmp_path_factory, texts):
    first = read(pd.DataFrame({"task": texts, "worker": texts, "label": texts})).frame()
    (path := tmp_path_factory.getbasetemp() / "back.csv").write_text(to_csv(first))
    again = read(path, truth=pd.read_csv(path, dtype=str)[["task", "label"]])
    assert again.frame().equals(first)
    assert again.truth.to_dict() == dict(zip(texts, texts, strict=True))


def test_order_matters_in_a_ranking_and_not_in_a_set(job):
    orders = ["a|b|c", "c|b|a", "b|a|c"]
    assert labels(job(table(orders))) == orders
    assert labels(job(table([*orders, "a"]))) == ["a|b|c"] * 3 + ["a"]
    pairs = table(["a|b", "b|a", "c|a"])
    with pytest.raises(InputError, match=r"--lists rankings.*--lists sets"):
        job(pairs)
    assert labels(job(pairs, lists="sets")) == ["a|b", "a|b", "a|c"]
    assert labels(job(pairs, lists="rankings")) == ["a|b", "b|a", "c|a"]


@pytest.mark.parametrize("nothing", ["[]", ""])
def test_ticking_nothing_is_an_answer(job, nothing):
    content = table(['["b", "a"]', nothing, '["a"]'])
    assert labels(job(content)) == ["a|b", "(none)", "a"]
    assert labels(job(content, missing="(none)")) == ["a|b", "a"]


@pytest.mark.parametrize("label", [[[0, 4, "ORG"]], [{"start": 0}], ["O", "O", "PER"]])
def test_spans_are_refused(job, label):
    with pytest.raises(InputError, match=r"line 2: .* Spans"):
        job(table([json.dumps(label)]))


def crowd(points, *, ordered, seed=0):
    random = np.random.default_rng(seed)
    truth = random.integers(len(points), size=150).repeat(3)
    if ordered:
        given = np.clip(truth + random.normal(0, 0.8, 450).round(), 0, len(points) - 1)
    else:
        given = np.where(random.random(450) < 0.6, truth, random.integers(len(points), size=450))
    return table(np.array(points)[given.astype(int)])


@pytest.mark.parametrize(
    ("points", "ordered", "type"),
    [
        (range(1, 6), True, "scale"),
        (range(0, 100, 5), True, "number"),
        (range(5), False, "classes"),
        (range(1, 4), False, "classes"),
        (range(1, 21), False, "classes"),
    ],
)
def test_disputes_between_neighbours_show_ratings(job, points, ordered, type):
    assert job(crowd(points, ordered=ordered)).type == type


@pytest.mark.parametrize(
    "content", [crowd(range(4), ordered=True), table([1, 2, 5, 4])], ids=range(2)
)
def test_numbers_that_may_be_either_are_refused(job, content):
    with pytest.raises(InputError, match=r"--type scale.*--type classes"):
        job(content)
    assert [job(content, type=type).type for type in ("scale", "classes")] == ["scale", "classes"]


def test_real_sets_have_their_type(data):
    for path in data.glob("*/*/label.csv"):
        are_ratings = path.parts[-3] in ("ratings", "raters")
        assert (read(path, times=False).type != "classes") == are_ratings, path


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("да", "cp1251"), ("zły", "cp1250"), ("はい", "shift_jis"), ("是", "gbk"), ("ωδή", "cp1253")],
)
def test_another_alphabet_is_refused_until_its_encoding_is_named(job, text, encoding):
    content = table([text]).encode(encoding)
    with pytest.raises(InputError, match=r"line 2: .*--encoding"):
        job(content)
    assert labels(job(content, encoding=encoding)) == [text]


def test_the_encoding_leaves_a_file_in_utf8_alone(job, tmp_path):
    (truth := tmp_path / "truth.csv").write_text("task,truth\n0,да\n", "utf-8")
    assert job(table(["да"]).encode("cp1251"), truth, encoding="cp1251").truth.tolist() == ["да"]


def test_a_common_true_label_that_nobody_gave_is_refused(job):
    content, truth = table(["pos", "neg"] * 5, 1), dict(enumerate(["positive", "neg"] * 5))
    with pytest.raises(InputError, match=r"'positive' 5 times.*--keep 'positive'"):
        job(content, truth)
    assert len(job(content, truth, keep="positive").truth) == 10


def test_one_cut_letter_garbles_nothing(job):
    with pytest.raises(InputError, match="line 3"):
        job(table(["négatif", "é"]).encode()[:-2])
    words = ["négatif", "größer", "não", "“sí”", "créée", "ação"]
    assert labels(job(table(words).encode("cp1252"))) == words


def test_a_workbook_with_errors_and_a_stray_cell(job):
    def saved():
        book.save(content := io.BytesIO())
        return content.getvalue()

    book = openpyxl.Workbook()
    for row in ([], ["task", "worker", "label"], [1, "a", "#REF!"], [1, "b", "x"]):
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.0"
    found = job(saved(), name="a.xlsx")
    assert (labels(found), list(found.lines)) == (["x"], [4])
    book.active["XFD1048576"] = "x"
    with pytest.raises(InputError, match="reaches to XFD1048576"):
        job(saved(), name="a.xlsx")


def test_the_newest_answer_counts_in_a_frame_too():
    rows = {"task": 1, "worker": "a", "label": ["new", "old"]}
    for title in ("time", "created_at"):
        frame = pd.DataFrame(rows | {title: pd.to_datetime(["2024-03-02", "2024-03-01"])})
        assert labels(read(frame, times=False)) == ["new"]
    with pytest.raises(InputError, match=r"day or the month first.*newest"):
        read(pd.DataFrame(rows | {"time": ["01/03/2024 10:00", "02/01/2024 10:00"]}))


def test_repeats_that_other_columns_explain_are_tasks():
    levels = {"task": range(6), "system": "xy", "criterion": "fg", "worker": "abc"}
    rows = pd.MultiIndex.from_product(map(list, levels.values()), names=levels).to_frame(False)
    rows["label"] = np.where((rows["system"] == "x") ^ (rows["criterion"] == "f"), "yes", "no")
    rows["sure"] = np.random.default_rng(0).integers(3, size=len(rows))
    result = aggregate(rows, truth=rows.drop(columns=["worker", "sure"]))
    assert (result.labels["task"][0], result.scored, result.accuracy) == ("0:x:f", 24, 1)
    assert len(read(rows, ReadOptions(task="task+system+criterion")).tasks) == 24
    with pytest.raises(InputError, match=r"would be lost.*--task A\+B"):
        read(rows[["task", "worker", "label"]])


def test_a_second_round_replaces_the_first_only_if_the_user_says_so():
    second = pd.DataFrame({"task": range(12), "worker": "a", "label": "new", "round": 10})
    both = pd.concat([second, second.assign(label="old", round=9)])
    with pytest.raises(InputError, match=r"--task A\+B.*--newest"):
        read(both)
    assert set(labels(read(both, ReadOptions(newest=True)))) == {"new"}
    assert len(read(both, ReadOptions(task="task+round"))) == 24


def test_a_row_for_each_span_is_refused(job):
    with pytest.raises(InputError, match="spans or regions, in end and start"):
        job("task,worker,label,start,end\n1,a,ORG,0,4\n1,b,ORG,5,9\n")


def test_a_label_that_is_the_requesters_is_not_the_answer(job):
    assert labels(job("task,worker,label,answer\n1,a,x,x\n1,b,x,y\n")) == ["x", "y"]
