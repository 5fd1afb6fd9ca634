import csv
import gzip
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from crowdproof.core import files
from crowdproof.core.errors import InputError
from crowdproof.formats import spreadsheet
from crowdproof.formats.tables import cells, read_columns
from crowdproof.formats.tables.delimited import Delimited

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
    with pytest.raises(InputError, match="past the limit of 500 MB"):
        files.read_bytes(tmp_path / "huge.csv")


def test_written_text_never_becomes_a_formula():
    frame = pd.DataFrame({"=name": ["=1+1", "+x", "-1", "@a", "-1.5e3", "-1+2", "ok"], "n": -1})
    written = pd.read_csv(io.StringIO(spreadsheet.to_csv(frame)), dtype=str)
    assert list(written["'=name"]) == ["'=1+1", "'+x", "-1", "'@a", "-1.5e3", "'-1+2", "ok"]
    assert set(written["n"]) == {"-1"}


RECORDS = [dict(zip(WANTED, row, strict=True)) for row in ROWS]
FRAME = pd.DataFrame(RECORDS)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS, indent=2),
        "\n\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS[:1]) + json.dumps(RECORDS[1:]),
        json.dumps({"version": 2, "answers": RECORDS}),
        json.dumps({"007": {"NA": "None"}, "7": {"Zoë": "1.50"}}),
        json.dumps({"007": {"NA": "None"}}) + "\n" + json.dumps({"7": {"Zoë": "1.50"}}),
        json.dumps({task: [{"worker": w, "label": label}] for task, w, label in ROWS}),
        json.dumps(FRAME.to_dict("list")),
        *(FRAME.to_json(orient=way) for way in ("columns", "index", "split", "table")),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_in_its_usual_shapes(tmp_path, content, encoding):
    assert read(tmp_path, content.encode(encoding), "a.json").to_numpy().tolist() == ROWS


def zipped(**files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_archives(tmp_path):
    workbook = io.BytesIO()
    FRAME.to_excel(workbook, index=False)
    litter = {"__MACOSX/._a.csv": "\0", "README.txt": "About", "job/": ""}
    for name, content in {
        "a.csv.gz": gzip.compress(CLEAN.encode()),
        "a.gz": gzip.compress(json.dumps(RECORDS).encode()),
        "a.zip": zipped(**{"job/a.csv": CLEAN}, **litter),
        "b.zip": zipped(**{"a.xlsx": workbook.getvalue()}),
    }.items():
        assert read(tmp_path, content, name).to_numpy().tolist() == ROWS


def test_an_archive_is_not_unpacked_past_the_limit(tmp_path):
    for content in (gzip.compress(b"0" * 10**6), zipped(a="0" * 10**6)):
        (tmp_path / "a").write_bytes(content)
        with pytest.raises(InputError, match="unpacks past the limit"):
            files.open_source(tmp_path / "a", 10**5)


@given(
    st.permutations(range(3)), st.sampled_from([str.upper, str.title, '"{}"'.format]), st.booleans()
)
def test_joined_files_read_as_the_separate_ones(tmp_path_factory, order, spell, has_more):
    header = [spell(["item", "worker", "label"][n]) for n in order] + ["note"] * has_more
    second = f"\ufeff{','.join(header)}\r\n{','.join(ROWS[1][n] for n in order)}\r\n"
    table = read(tmp_path_factory.getbasetemp(), CLEAN.removesuffix("7,Zoë,1.50\n") + second)
    assert (table.to_numpy().tolist(), list(table.index)) == (ROWS, [2, 4])


@given(st.lists(st.text('ab,"é\t', max_size=7), max_size=6))
def test_both_parsers_agree(lines):
    text = Delimited(Path("a"), "\n".join(["x,y", *lines]).encode(), ",")
    if (quick := text._regular_grid(1, len(lines) + 1)) is not None:
        pd.testing.assert_frame_equal(
            quick, text._any_grid(1), check_index_type=False, check_column_type=False
        )


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ('task,worker,label\n1,a,"x\n1,b,y\n2,a,5" nail\n', "a.csv", "line 2: .* down to line 4"),
        ('task,worker,label\n1,a,x\n1,b,"\n2,a,y\n2,b,"\n', "a.csv", "line 3: .* down to line 5"),
        (CLEAN + CLEAN.replace(",", ";"), "a.csv", "line 4: the separator changes"),
        (zipped(a=CLEAN, b=CLEAN), "a.zip", "holds 2 files: a, b"),
        (gzip.compress(CLEAN.encode())[:-12], "a.gz", "cannot be unpacked"),
        ('{"task": 1}\n{"task": \n', "a.jsonl", "line 3: not JSON"),
        ('[{"task": 1}, 2]', "a.json", "record 2: '2' is not an object"),
        ("[" * 100_000, "a.json", "too deep"),
    ],
    ids=range(8),
)
def test_damage_is_refused_by_its_place(tmp_path, content, name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)


def test_prose_over_several_lines_is_no_stray_quote(tmp_path):
    prose = "Yes\nfirst, second, third"
    assert read(tmp_path, f'{CLEAN}8,ann,"{prose}"\n')["label"].iloc[-1] == prose


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "ROWS", 1)
    with pytest.raises(InputError, match="past the limit of 1 rows"):
        read(tmp_path, CLEAN)
