import gzip
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdproof.core.errors import InputError
from crowdproof.formats.responses.labels import numbered
from crowdproof.formats.responses.reader import read_responses
from crowdproof.inference.screening import screen

AGREE = ["Strongly disagree", "Somewhat disagree", "Neither agree nor disagree"]
AGREE += ["Somewhat agree", "Strongly agree"]
ODD = ["Icy", "Cool", "Tepid", "Warm, even", "Scalding"]


def worded(table, labels, columns=None):
    words = table.astype(object).map(lambda point: labels[point - 1], na_action="ignore")
    return table.assign(**words[columns or table.columns])


def points(source, **options):
    return read_responses(source, None, (), **options).answers


def assert_points(source, table, **options):
    np.testing.assert_array_equal(points(source, **options), table.astype(float))


@pytest.mark.parametrize(
    "labels",
    [
        AGREE,
        ["Never", "Sometimes", "About half the time", "Most of the time", "Always"],
        ["Definitely not true", "Probably not true", "Unsure", "Probably true", "Definitely true"],
        ["Definitely not", "Probably not", "Might or might not", "Probably yes", "Definitely yes"],
        ["None", "A little", "A moderate amount", "A lot", "A great deal"],
        ["Not at all likely", "Slightly likely", "Somewhat likely", "Very likely", "Extremely so"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["1 Not at all", "2", "3", "4", "Very much (5)"],
        ["1\nIcy", "(2) Cool", "3=Tepid", "Warm - 4", "Hot5"],
        [AGREE[0], 2, 3, 4, AGREE[4]],
        [AGREE[4], 2, 3, 4, AGREE[0]],
        [AGREE[0], 2, "Neutral", 4, AGREE[4]],
        ["None", 2, 3, 4, "A great deal"],
        ["Icy", 2, 3, 4, "Scalding"],
        ["Scalding", 2, 3, 4, "Icy"],
        ["Disagree", 2, 3, 4, "Strongly agree"],
    ],
)
def test_choice_text_is_read_as_its_points(clean, export, labels):
    assert_points(export(worded(clean, labels)), clean)


@pytest.mark.parametrize(
    ("label", "number"),
    [("-3 Very bad", -3), ("Very bad (\u22123)", -3), ("+2 good", 2), ("Never-1", 1),
     ("0 - None", 0), ("1-2 times", None), ("18-24", None), ("Since 2019", None)],
)  # fmt: skip
def test_the_number_in_a_label(label, number):
    assert numbered(label) == number


def test_a_scale_from_0_has_its_ends_at_0_and_10():
    table = pd.DataFrame(np.arange(120).reshape(40, 3) % 11, columns=["a1", "a2", "a3"])
    assert_points(table.astype(object).replace({0: "Not at all", 10: "Extremely"}), table)


def test_five_points_beside_seven(clean):
    seven = [AGREE[0], "Disagree", *AGREE[1:4], "Agree", AGREE[4]]
    longer = pd.DataFrame(np.arange(180).reshape(60, 3) % 7 + 1, columns=["a1", "a2", "a3"])
    assert_points(worded(clean, AGREE).join(worded(longer, seven)), clean.join(longer))


@pytest.mark.parametrize("labels", [AGREE, [1, 2, 3, 4, 5]])
def test_none_is_no_answer_where_it_is_no_point(clean, labels):
    assert_points(worded(clean, labels).fillna("None"), clean)


@pytest.mark.parametrize(
    "labels",
    [
        ODD,
        ["No", "No", "No", "Yes", "Yes"],
        ["Disagree", "Unsure", "Neutral", "Agree", "Strongly agree"],
        ["Never", "Hardly ever", "Sometimes", "Often", "Always"],
        ["2 times a year", "2 times a month", "2 times a week", "1 a day", "3 a day"],
        [1, 2, 3, "Agree", "Strongly agree"],
    ],
)
@pytest.mark.parametrize("respondents", [4, 60])
def test_no_verdict_without_most_of_the_ratings(clean, labels, respondents):
    clean.iloc[:4, 4:] = np.arange(32).reshape(4, 8) % 5 + 1
    table = worded(clean, labels, list(clean.columns[4:])).head(respondents)
    with pytest.raises(InputError, match="--labels") as refusal:
        screen(table)
    assert repr(labels[-1]) in str(refusal.value) or repr(labels[-2]) in str(refusal.value)


def test_a_few_unknown_columns_are_left_out_by_name(clean, assert_clean):
    result = screen(clean.assign(heat=worded(clean, ODD)["calm_1"]))
    assert_clean(result)
    assert any("--labels" in note and "heat" in note for note in result.notes)


def test_labels_give_an_order(clean, cli):
    other = ["Nil", "Bit", "Half", "Most", "Lot"]
    worded(clean, ODD).assign(**worded(clean, other).iloc[:, :4]).to_csv("w.csv", index=False)
    clean.to_csv("n.csv", index=False)
    orders = ["--labels", 'icy, Cool,Tepid,"Warm, even",Scalding', "--labels", "|".join(other)]
    assert cli("screen", "w.csv", *orders).out == cli("screen", "n.csv").out != ""
    assert "also holds 'Lot'" in cli("screen", "w.csv", "--labels", "Nil,Bit,Half,Most").err
    assert "different labels" in cli("screen", "w.csv", "--labels", "Nil,nil").err


def test_labels_can_name_only_the_ends(clean):
    few = clean.head(8).copy()
    few["calm_1"] = [1, 5] * 4
    assert_points(worded(few, ["Icy", 2, 3, 4, "Hot"]), few, labels=[["Icy", "Hot"]])


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.text("abcdefgh", min_size=2, max_size=6), min_size=2, max_size=9, unique=True))
def test_any_labels_in_any_order(labels):
    table = pd.DataFrame(np.arange(30).reshape(10, 3) % len(labels) + 1, columns=["a", "b", "c"])
    assert_points(worded(table, labels), table, labels=[labels])


@pytest.mark.parametrize("as_words", [True, False])
def test_the_survey_file_gives_the_order(clean, export, tmp_path, as_words):
    keys, options = ["9", "2", "14", "1", "3", "7"], [*ODD, "Don't know"]
    matrix = {
        "QuestionType": "Matrix",
        "Selector": "Likert",
        "Choices": {str(row): {"Display": f"Row {row}"} for row in (1, 2, 3, 4)},
        "Answers": {
            key: {"Display": f"<b>{one}</b>"}
            for key, one in sorted(zip(keys, options, strict=True))
        },
        "AnswerOrder": keys,
        "RecodeValues": {"14": "4"},
    }
    elements = [
        {"Element": "SQ", "Payload": matrix | {"QuestionID": f"QID{n}", "DataExportTag": tag}}
        for n, tag in enumerate(("calm", "kind", "tidy"))
    ]
    (tmp_path / "s.qsf").write_text(json.dumps({"SurveyElements": elements}))
    table = worded(clean.fillna(6), options if as_words else [9, 2, 4, 1, 3, 7])
    assert_points(export(table), clean, labels=[tmp_path / "s.qsf"])
    with pytest.raises(InputError, match="no question in"):
        screen(export(worded(clean, AGREE)), labels=tmp_path / "s.qsf")


@pytest.mark.parametrize("offsets", [(0, 5, 0), (0, 3, 17), (10, 20, 35)])
def test_matrices_whose_codes_start_higher(clean, export, offsets):
    path = export(clean + np.repeat(offsets, 4))
    assert_points(path, clean)
    assert f"Coded {offsets[1] + 1} to {offsets[1] + 5}" in " ".join(screen(path).notes)


def test_a_range_or_an_agreeable_matrix_is_not_shifted(clean):
    high = clean + np.repeat([0, 5, 0], 4)
    assert_points(high, high, ends=(1, 10))
    agreeable = clean.assign(**clean.filter(like="calm").clip(lower=4))
    assert_points(agreeable, agreeable)


@pytest.mark.parametrize("marks", [[1, 2, 17], ["Survey Preview", "Survey Test", "survey test"]])
def test_previews_and_tests_are_nobody(clean, export, assert_clean, marks):
    result = screen(export(pd.concat([clean.head(3), clean]), statuses=marks + [0, 8] * 30))
    assert_clean(result)
    assert result.table["respondent"][0] == "R_3"
    assert "test responses: 3 rows" in " ".join(result.notes)
    with pytest.raises(InputError, match="only previews"):
        screen(export(clean.head(3), statuses=marks))


def test_another_tools_status_marks_no_preview(clean, assert_clean):
    assert_clean(screen(clean.assign(status=1, response_id=range(60))))


@pytest.mark.parametrize("items", [None, ["calm*", "kind_1..tidy_4"]])
def test_display_order_is_no_scale(clean, assert_clean, items):
    orders = dict.fromkeys(("calm_DO_1", "calm_DO_2", "FL_3_DO", "DO-Q-Q1"), clean["tidy_1"])
    assert_clean(screen(clean.assign(**orders), items=items))


def test_a_row_of_dashes_is_nobody_but_a_silent_respondent_is(clean, assert_clean):
    dashes = pd.DataFrame("-", [0], clean.columns)
    assert_clean(screen(pd.concat([dashes, clean.astype(object)], ignore_index=True)))
    assert screen(clean.reindex(range(61))).table["answered"].iloc[-1] == 0


def test_a_scale_named_like_checks_is_kept(clean):
    assert len(screen(clean.set_axis([f"attn{n}" for n in range(12)], axis=1)).items) == 12


def test_archives(clean, export, assert_clean, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(export(clean), "My survey.csv")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(export(clean).read_bytes()))
    assert_clean(screen(tmp_path / "a.zip"))
    assert_clean(screen(tmp_path / "a.csv.gz"))


@pytest.mark.parametrize("codes", [[1, 2, 3, 4, 5], [4, 1, 5, 2, 3]])
def test_an_spss_file(clean, assert_clean, tmp_path, codes):
    import pyreadstat

    table = worded(clean.fillna(1), codes).astype(float)
    table.iloc[[3, 7], 2] = [8, 7]
    pyreadstat.write_sav(
        table.assign(id=np.arange(100.0, 160)),
        str(tmp_path / "s.sav"),
        variable_value_labels=dict.fromkeys(
            table, dict(zip(codes, AGREE, strict=True)) | {8: "Don't know"}
        ),
        missing_ranges={"calm_3": [7]},
    )
    with zipfile.ZipFile(tmp_path / "s.zip", "w") as archive:
        archive.write(tmp_path / "s.sav", "s.sav")
    for name in ("s.sav", "s.zip"):
        assert_clean(result := screen(tmp_path / name))
        assert result.table["respondent"][0] == "100"
    (tmp_path / "bad.sav").write_bytes((tmp_path / "s.sav").read_bytes()[:300])
    with pytest.raises(InputError, match="cannot be read as an SPSS file"):
        screen(tmp_path / "bad.sav")


def test_a_denial_is_the_low_end_in_a_small_file(clean):
    assert_points(worded(clean.head(12), ["Unfriendly", 2, 3, 4, "Friendly"]), clean.head(12))


def test_each_row_of_a_matrix_can_have_its_own_ends(clean):
    many = pd.concat([clean, 6 - clean] * 3, ignore_index=True)
    table = many.astype(object)
    for n, name in enumerate(many):
        low, high = ("Icy", "Hot") if n % 2 else ("Hot", "Icy")
        table[name] = table[name].replace({1: low + "x" * n, 5: high + "x" * n})
    assert_points(table, many)
