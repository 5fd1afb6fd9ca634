import json
from pathlib import Path

import pandas as pd
import pytest

from crowdproof.inference.checks import read_checks, write_checks
from crowdproof.inference.checks.material import training_material

CHECKS = """id,text,options,correct
easy,Please select Often.,Never | Often,Often
hard,"Not red: the other one, please.",Red | Blue,Blue
"""
SCORE = ("checks", "score", "--solver", "word_overlap")


@pytest.fixture(autouse=True)
def checks_file(cli):
    Path("checks.csv").write_text(CHECKS)


def write_survey(**questions):
    elements = [
        {
            "Element": "SQ",
            "Payload": {
                "QuestionID": f"QID{number}",
                "DataExportTag": tag,
                "QuestionType": "MC",
                "Selector": "SAVR",
                "QuestionText": text,
                "Choices": {
                    "1": {"Display": "Red"},
                    "2": {"Display": "Blue"},
                    "3": {"Display": "Tan"},
                },
            },
        }
        for number, (tag, text) in enumerate(questions.items())
    ]
    Path("survey.qsf").write_text(json.dumps({"SurveyEntry": {}, "SurveyElements": elements}))


def test_score_prints_rates_and_writes_a_row_for_each_check(cli):
    result = cli(*SCORE, "checks.csv", "--out", "out.csv")
    header, rates = (line.split() for line in result.out.splitlines()[1:3])
    assert header == ["solver", "plain", "adversarial_sentence", "typos", "together"]
    assert rates == ["word_overlap", "0.500", "0.250", "0.250", "0.000"]
    assert Path("out.csv").read_text().splitlines() == [
        "id,chosen,passed,option,solver",
        "easy,1,1,Often,word_overlap",
        "hard,0,0,Red,word_overlap",
    ]


def test_hardening_applies_to_both_outputs(cli):
    hardened = ("checks.csv", "--harden", "adversarial_sentence", "--harden", "typos")
    cli(*SCORE, *hardened, "--out", "out.csv", "--wording", "new.jsonl")
    assert pd.read_csv("out.csv")["passed"].tolist() == [0, 0]
    assert '"Never". Please select 0ften.' in read_checks("new.jsonl")[0].text


def test_solvers_take_settings(cli):
    result = cli(*SCORE, "checks.csv", "--harden", "typos", "--set", "spell_check=true")
    assert result.out.splitlines()[2].split()[1:] == ["(spell_check:", "true)", "0.500", "0.500"]
    cli("checks", "score", "checks.csv", "--solver", "{kind: fixed, position: 2}", "--out", "o.csv")
    assert pd.read_csv("o.csv")["passed"].tolist() == [1, 1]


def test_what_is_read_from_a_survey_is_listed_and_can_be_corrected(cli):
    write_survey(Q1="Attention check: please select Blue.", Q2="Colour of blood?", Q3="Best?")
    assert "Q1  Blue   Attention check" in cli(*SCORE, "survey.qsf").out
    cli(*SCORE, "survey.qsf", "--answer", "Q2=red", "--answer", "Q1=Red&Tan", "--wording", "a.csv")
    assert [(check.id, check.correct, check.need) for check in read_checks("a.csv")] == [
        ("Q1", (0, 2), "all"),
        ("Q2", (0,), "any"),
    ]
    assert "No attention checks" in cli(*SCORE, "survey.qsf", "--not-a-check", "Q1").out


def test_a_survey_without_checks_is_no_mistake(cli):
    write_survey(Q1="Which colour do you like?")
    result = cli(*SCORE, "survey.qsf", "--out", "out.csv")
    assert (result.status, result.err) == (0, "")
    assert "No attention checks were found in survey.qsf" in result.out
    assert pd.read_csv("out.csv").empty


def test_real_surveys_are_scored(cli, data):
    for path in (data / "survey" / "qsf").glob("*.qsf"):
        assert cli(*SCORE, path).status == 0


def test_trained_weights_are_used_by_score(cli):
    write_checks(training_material(40), "own.jsonl")
    result = cli("checks", "train", "own.jsonl", "--epochs", 1, "--test", "checks.csv")
    assert result.out.splitlines()[-1].split() == ["checks.csv", "0.750", "0.750", "0.500"]
    solver = "{kind: ac_easypass, weights: ac_easypass.safetensors}"
    cli("checks", "score", "checks.csv", "--solver", solver, "--out", "out.csv")
    assert pd.read_csv("out.csv")["passed"].tolist() == [1, 0]
    assert "use --force" in cli("checks", "train", "own.jsonl").err


def test_augment_asks_for_the_other_options(cli):
    assert cli("checks", "augment", "checks.csv", "--out", "more.csv").status == 0
    assert [check.text for check in read_checks("more.csv")] == ["Please select Never."]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("score missing.jsonl", "cannot read missing.jsonl"),
        ("score checks.csv --solver easypass", "Did you mean 'ac_easypass'?"),
        ("score checks.csv --harden typo", "Did you mean 'typos'?"),
        ("score checks.csv --set spel_check=true", "Did you mean 'spell_check'?"),
        ("score checks.csv --answer esy=Often", "Did you mean 'easy'?"),
        ("score checks.csv --answer easy=Oftn", "the answer to easy: 'Oftn' is not one"),
        ("score checks.csv --answer easy", "expected --answer ID=OPTION"),
        ("score checks.csv --out checks.csv --force", "is an input"),
        ("score checks.csv --wording new.qsf", ".csv or .jsonl"),
        ("score checks.csv --solver bcnn --set weights=checks.csv", "does not hold weights"),
        ("train checks.csv", "at least 10 checks, not 2"),
        ("train checks.csv --solver random", "nothing to train"),
        ("augment checks.csv --out a.csv --back b", "--back needs --there"),
    ],
)
def test_a_mistake_gets_one_message(cli, arguments, cause):
    result = cli("checks", *arguments.split())
    assert (result.status, len(result.err.splitlines())) == (2, 1)
    assert cause in result.err
    assert Path("checks.csv").read_text() == CHECKS
