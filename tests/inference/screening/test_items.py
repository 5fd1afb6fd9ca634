"""Which columns are items, in the files that survey tools write."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crowdproof.core.errors import InputError
from crowdproof.inference.screening import screen

ROWS = np.arange(60)
TICKS = (ROWS[:, np.newaxis] % np.arange(2, 16) == 0).astype(int)
OTHERS = {
    "lone numbers": {"lastpage": 3, "seed": ROWS * 7919, "calm_complete": ROWS % 2 * 2},
    "facts": {"region": ROWS % 9, "school": ROWS % 7, "kids": ROWS % 3},
    "REDCap": {f"pets___{n}": TICKS[:, n] for n in range(14)},
    "ticks": {f"pets_{n}": TICKS[:, n] for n in range(14)},
    "blank ticks": {f"pets_{n}": np.where(TICKS[:, n], n % 9 + 1, np.nan) for n in range(14)},
    "unnamed timers": {f"t{n}": 5 + ROWS * (n + 1) for n in range(14)},
}


@pytest.mark.parametrize("others", OTHERS)
def test_a_column_is_no_item_without_a_reason(clean, assert_clean, others):
    result = screen(clean.assign(**OTHERS[others]))
    assert_clean(result)
    assert next(iter(OTHERS[others])) in " ".join(result.notes)


def test_a_run_of_named_columns_on_one_scale_is_ratings(clean):
    table = clean.set_axis([*"abcdefghijkl"], axis=1)
    others = {"lastpage": 3, "married": ROWS % 2 + 1, "region": ROWS % 9}
    assert screen(table.assign(**others)).items == list(table)


@pytest.mark.parametrize("pattern", ["{}_E", "rt_{}", "{} time"])
def test_an_items_timer_gives_the_pace(clean, assert_clean, pattern):
    timers = {pattern.format(name): np.where(ROWS, 4, 1) for name in clean}
    result = screen(clean.assign(**timers))
    assert_clean(result)
    assert result.table["pace"][0] == 0.25


def test_a_row_for_each_answer_is_refused(clean):
    long = clean.rename_axis("id").reset_index().melt("id").assign(rt=900)
    with pytest.raises(InputError, match="a row for each respondent"):
        screen(long[["id", "value", "rt"]])


def same_as(screened, result):
    columns = ["longstring", "irv", "evenodd", "misfit"]
    pd.testing.assert_frame_equal(result.table[columns], screened[columns])


def test_limesurvey(clean, screened):
    table = ("A" + clean.astype("string")).rename(columns=lambda n: f"{n[:4]}[SQ00{n[-1]}]")
    table.insert(0, "lastpage", 3)
    result = screen(table.assign(interviewtime=np.where(ROWS, 80, 20)))
    same_as(screened, result)
    assert result.table["pace"][0] == 0.25


@pytest.mark.parametrize("as_frame", [False, True])
def test_surveymonkey(clean, screened, tmp_path, as_frame):
    path = tmp_path / "m.csv"
    titles = "Respondent ID,Collector ID,Mood,,,,People,,,,Home,,,,How many rooms?\n"
    below = ",," + ",".join(f"Statement {n}" for n in "abcdefghijkl") + ",Open-Ended Response\n"
    rows = clean.assign(rooms=ROWS % 5 + 1).set_index([ROWS + 100, ROWS * 0 + 7])
    path.write_text(titles + below + rows.to_csv(header=False))
    result = screen(pd.read_csv(path) if as_frame else path)
    same_as(screened, result)
    assert result.scales[1] == [f"People_{n}" for n in (1, 2, 3, 4)]


def test_jspsych(clean, screened, tmp_path):
    trials = [
        {
            "subject": person,
            "trial_type": "survey-likert",
            "trial_index": page,
            "rt": 4000 if person else 1000,
            "response": json.dumps({f"Q{n}": one for n, one in enumerate(answers)}),
        }
        for person, row in enumerate(clean.astype(object).fillna("").to_numpy())
        for page, answers in enumerate(row.reshape(3, 4))
    ]
    pd.DataFrame(trials).to_csv(tmp_path / "j.csv", index=False)
    result = screen(tmp_path / "j.csv")
    same_as(screened, result)
    assert result.table["pace"][0] == 0.25


@pytest.mark.parametrize(
    ("code", "names"), [(9, "calm_{}"), (8, "Q{}"), (-1, "calm_{}"), (55, "calm_{}"), (55, "Q{}")]
)
def test_a_number_apart_from_the_scale_needs_missing(clean, screened, code, names):
    clean = clean.set_axis([names.format(n) for n in range(12)], axis=1)
    with pytest.raises(InputError, match=f"{code} under .*--missing"):
        screen(clean.fillna(code))
    result = screen(clean.fillna(code).astype(float), missing=[code], scales=4)
    same_as(screened, result)
    assert f"--missing {code} matched 2 of the answers" in result.notes


def test_qualtrics_codes_with_a_gap_are_refused(clean, export):
    path = export(clean.replace({4: 5, 5: 6}))
    with pytest.raises(InputError, match=r"SURVEY\.qsf"):
        screen(path)
    assert len(screen(path, ends=(1, 6)).items) == 12


@pytest.mark.parametrize("ids", [ROWS * 3, [f"{n:03}" for n in ROWS]])
def test_the_result_merges_onto_its_frame(clean, ids):
    frame = clean.assign(id=ids).iloc[::-1]
    merged = frame.merge(screen(frame).table, left_on="id", right_on="respondent")
    assert merged["answered"].tolist() == frame.drop(columns="id").count(axis=1).tolist()
    by_index = frame.set_index("id")
    assert screen(by_index).table["respondent"].tolist() == by_index.index.tolist()


def test_the_encoding(clean, cli):
    names = [f"\u0418\u0432\u0430\u043d{n}" for n in ROWS]
    Path("r.csv").write_bytes(clean.assign(id=names).to_csv(index=False).encode("cp1251"))
    assert "--encoding" in cli("screen", "r.csv").err
    assert names[0] in cli("screen", "r.csv", "--encoding", "cp1251").out
