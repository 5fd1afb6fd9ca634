import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crowdproof.inference.screening import screen

ITEMS = [f"{scale}_{n}" for scale in ("calm", "kind", "tidy") for n in (1, 2, 3, 4)]
INDICES = ["longstring", "irv", "evenodd", "mahalanobis"]


def test_scales_and_keys_are_worked_out(clean):
    result = screen(clean)
    assert result.scales == [ITEMS[:4], ITEMS[4:8], ITEMS[8:]]
    assert result.reverse == ["kind_2"]
    assert result.table["evenodd"].mean() < screen(clean, reverse=[]).table["evenodd"].mean() - 0.1
    assert list(result.table["answered"][2:5]) == [12, 11, 12]


def test_in_a_small_file_names_give_the_keys(clean):
    assert screen(clean.head(9).rename(columns={"kind_2": "kind_2R"})).reverse == ["kind_2R"]


@pytest.mark.parametrize("header_rows", [2, 3])
def test_a_qualtrics_export(clean, assert_clean, export, header_rows):
    result = screen(export(clean.fillna(-99), header_rows))
    assert_clean(result)
    assert list(result.table["respondent"][:2]) == ["R_0", "R_1"]


@pytest.mark.parametrize("blank", ["NA", ".", "Prefer not to say", 99, -99.0, 88, "#REF!"])
def test_each_way_of_writing_no_answer(clean, assert_clean, blank):
    assert_clean(screen(clean.astype(object).fillna(blank)))


def test_columns_that_are_not_ratings_are_left_out_and_named(clean, assert_clean):
    extras = {"ID": range(60), "Gender": 1, "kg": 80, "town": "Ely", "ticked": ["1,3", *"2" * 59]}
    result = screen(clean.assign(**extras))
    assert_clean(result)
    assert all(name in " ".join(result.notes) for name in list(extras)[1:])


def test_sliders_alone_are_ratings(clean):
    table = screen(clean * 20).table
    np.testing.assert_allclose(table["irv"], 20 * screen(clean).table["irv"])


def test_the_command(clean, cli):
    clean.iloc[0] = 3
    clean.assign(id=["=1+1", *range(59)], mood=2).fillna(8).to_csv("r.csv", index=False, sep=";")
    options = "--items calm_1..kind_4,tidy* --scales 4 --reverse kind_2 --range 1..5 --missing 8"
    printed = cli("screen", "r.csv", *options.split())
    table = pd.read_csv(io.StringIO(printed.out))
    np.testing.assert_allclose(table[INDICES], screen(clean).table[INDICES])
    assert list(table.loc[0, ["respondent", "flags"]]) == ["'=1+1", "longstring irv"]
    assert "kind_2 (6 - x)" in printed.err
    assert cli("screen", "r.csv", *options.split(), "--out", "o.csv").status == 0
    assert Path("o.csv").read_text() == printed.out
    assert "--force" in cli("screen", "r.csv", "--out", "o.csv").err
    assert "is an input" in cli("screen", "r.csv", "--out", "r.csv", "--force").err


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b,c\n", "", "holds no responses"),
        ("1,2,2\n3,3,1\n", "", "no header"),
        ("id,a,b\n1,2,3\nTotal,2,3\n", "", "line 3: this row is no respondent"),
        ("a,b,c\nx,y,z\n", "", "no column of ratings"),
        ("a,b,c\n" + "1,2,3\n3,1,2\n2,3,1\n" * 3 + "1,x,3\n", "", "line 11: 'x' under b"),
        ("a,b,c\n1,2,3\n", "--reverse bb", "no item named 'bb'. Did you mean 'b'"),
        ("a,b,c\n1,2,3\n", "--scales 2", "3 items do not make scales of 2"),
        ("a,b,c\n1,2,3\n", "--scales 2,2", "hold 4 items"),
        ("a,b,c\n1,2,3\n", "--scales two", "takes sizes"),
        ("a,b,c\n1,2,7\n", "--range 1..5", "answers c with 7"),
    ],
)
def test_bad_input(cli, content, options, message):
    Path("r.csv").write_text(content)
    result = cli("screen", "r.csv", *options.split())
    assert result.status == 2
    assert message in result.err


def test_real_exports(data):
    folder = data / "survey" / "responses"
    lone = screen(folder / "qualtRics_sample.csv")
    assert (lone.items, list(lone.table["respondent"])) == (["Q1"], ["R_2YPOQ602ER1jkf1"])
    pilot = screen(folder / "psych251_porter2016_pilot_a.csv").table
    assert len(pilot) == 5
    assert pilot["irv"][0] == pytest.approx(np.std([2, 2, 1, 5, 6, 2, 2], ddof=1))
