import csv
import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from crowdproof.core import files, spreadsheet
from crowdproof.core.errors import InputError
from crowdproof.formats.tables import read_columns

WANTED = {"task": ("item", "question"), "worker": (), "label": ("answer",)}
CLEAN = "task,worker,label\n007,NA,None\n7,Zoë,1.50\n"
ROWS = [["007", "NA", "None"], ["7", "Zoë", "1.50"]]


def read(tmp_path, content, name="answers.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_columns(path, WANTED)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.rstrip(),
        CLEAN.replace("ë", "e\u0308"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        "Batch 7, exported on Monday\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("task,worker,label", " Question ,WORKER,Answer"),
        "label,note,worker,item\nNone,x,NA,007\n1.50,,Zoë,7\n",
        CLEAN.replace("\n7,", "\ntask,worker,label\n7,"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content).to_numpy().tolist() == ROWS


def test_workbooks_and_parquet(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes only"])
    sheet = workbook.create_sheet("Answers")
    for row in (["A title"], [], ["Task", "Worker", "Label"], ROWS[0], [7.0, "Zoë", "1.50"]):
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    pd.DataFrame(ROWS, columns=list(WANTED)).set_index("task").to_parquet(tmp_path / "a.parquet")
    for name in ("a.xlsx", "a.parquet"):
        assert read_columns(tmp_path / name, WANTED).to_numpy().tolist() == ROWS
    workbook.copy_worksheet(sheet)
    workbook.save(tmp_path / "two.xlsx")
    with pytest.raises(InputError, match="the sheets 'Answers' and 'Answers Copy'"):
        read_columns(tmp_path / "two.xlsx", WANTED)


CELL = st.text('ab,;\t"\n é', min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.lists(CELL, min_size=3, max_size=3), max_size=5), st.sampled_from(",;\t"))
def test_whatever_csv_writes_is_read_back(tmp_path_factory, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([list(WANTED), *rows])
    # A value whose lines would be whole rows may be taken for a stray quote.
    assume(not any("\n" in cell and delimiter in cell for row in rows for cell in row))
    assert read(tmp_path_factory.getbasetemp(), text.getvalue()).to_numpy().tolist() == rows


def test_the_index_holds_line_numbers(tmp_path):
    assert list(read(tmp_path, 'title\n\ntask,worker,label\n"a\nb",w,1\n\nc,w,1\n').index) == [4, 7]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "is empty"),
        (
            "task,person,label\n1,2,3\n",
            "a.csv",
            "no header with.*worker.*It has: task, person, label",
        ),
        ("item,question,worker,label\n", "a.csv", "'item' and 'question' could each be the task"),
        ("task,worker,label\n1,2,3\n1,2,3,4\n", "a.csv", "line 3: 4 values under 3 columns"),
        ('task,worker,label\n1,2,"3\n4,5,6\n', "a.csv", "line 2: a quote opens here"),
        (b"\x00\x01\x02\x03" * 9, "a.csv", "not a text file"),
        (CLEAN, "a.xlsx", "cannot be read as a workbook"),
        (CLEAN, "a.parquet", "cannot be read as Parquet"),
        (CLEAN, "a.xls", r"Save it as \.xlsx"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, content, name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2 * 10**9)
    with pytest.raises(InputError, match="past the limit of 1,000 MB"):
        files.read_bytes(tmp_path / "huge.csv")


def test_written_text_never_becomes_a_formula():
    frame = pd.DataFrame({"=name": ["=1+1", "+x", "-1", "@a", "-1.5e3", "-1+2", "ok"], "n": -1})
    written = pd.read_csv(io.StringIO(spreadsheet.to_csv(frame)), dtype=str)
    assert list(written["'=name"]) == ["'=1+1", "'+x", "-1", "'@a", "-1.5e3", "'-1+2", "ok"]
    assert set(written["n"]) == {"-1"}
