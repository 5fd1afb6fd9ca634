import json

import pytest

from crowdproof.core.errors import InputError
from crowdproof.scenarios import run

WRITTEN = """\
scale: [Never, Sometimes, Always]
items:
  - I walk to work.
  - {name: bus, text: I take the bus., topic: transport, mean: 2.7}
  - {text: I avoid buses., topic: transport, reverse: true, scale: 7}
  - {name: trap, text: Please select Always., correct: Always}
"""


@pytest.fixture
def using(poll, tmp_path):
    def using(name, content):
        (tmp_path / name).write_text(content)
        poll["environment"]["questionnaire"] = str(tmp_path / name)
        return poll

    return using


def qsf(**questions):
    """Each is (type, selector, text, options)."""
    keys = ("QuestionType", "Selector", "QuestionText", "Choices")
    payloads = (
        dict(zip(keys, question, strict=True)) | {"QuestionID": tag}
        for tag, question in questions.items()
    )
    return json.dumps({"SurveyElements": [{"Element": "SQ", "Payload": one} for one in payloads]})


def test_a_written_questionnaire(using, simulate, answers):
    model = simulate(using("q.yaml", WRITTEN))
    rows = answers(model)
    by_name = rows.groupby("name")["answer"]
    assert by_name.max().to_dict() == {"bus": 3, "q1": 3, "q3": 7, "trap": 3}
    assert by_name.mean()["bus"] == pytest.approx(2.7, abs=0.08)
    r = rows.pivot(index="agent", columns="name", values="answer").corr()
    assert r.loc["bus", "q3"] < -0.15 < r.loc["bus", "q1"] < 0.15
    assert list(model.table("items").query("gold")["name"]) == ["trap"]


def test_the_saved_scenario_finds_its_questionnaire(using, assert_same_tables, tmp_path):
    first = run(using("q.yaml", WRITTEN), tmp_path / "a", {"populations.panel.size": 5})
    assert_same_tables(run(first.path / "scenario.yaml", tmp_path / "b"), first)


def test_own_checks_cap_the_count_unless_the_bank_is_named(using, simulate):
    poll = using("q.yaml", WRITTEN) | {"populations": {"panel": {"size": 1}}}
    own = simulate(poll, {"environment.checks": {"count": 3}})
    drawn = simulate(poll, {"environment.checks": {"count": 3, "bank": "built_in"}})
    assert (own.world.size, drawn.world.size) == (4, 6)
    assert "has only 1 of its own" in own.notes[0]
    assert drawn.notes == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("reverse", "revers", "q.yaml, line 5: items.2.revers: .* Did you mean 'reverse'"),
        ("correct: Always", "correct: Allways", "line 6: .* Did you mean 'Always'"),
        ("name: trap", "name: bus", "line 6: .* two items are named 'bus'"),
        ("2.7", "3.5", "line 4: .* the scale ends at 3"),
        ("scale: 7", "scale: 1", "line 5: .* from 2 to"),
        (WRITTEN, "", "needs the key 'items'"),
        (WRITTEN, "items: [{text: Pick 1, correct: 1}]", "no opinion item"),
    ],
    ids=range(7),
)
def test_mistakes_are_placed_in_the_questionnaires_file(using, simulate, old, new, message):
    with pytest.raises(InputError, match=message):
        simulate(using("q.yaml", WRITTEN.replace(old, new)))


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("questionnaire", 20, "expected settings"),
        ("questionnaire", {"itms": 3}, "Did you mean 'items'"),
        ("questionnaire", {"items": 10**9}, "from 1 to 10,000"),
        ("checks", {"count": 999}, "checks.count: the bank has only"),
        ("checks", {"harden": ["typo"]}, "Did you mean 'typos'"),
        ("checks", {"bank": "none.csv"}, "checks.bank: there is no file"),
    ],
)
def test_mistakes_in_the_scenario(poll, simulate, key, value, message):
    with pytest.raises(InputError, match=message):
        simulate(poll, {f"environment.{key}": value})


def test_a_qualtrics_file_names_what_it_skips(using, simulate):
    content = qsf(
        tea=("MC", "SAVR", "I like tea.", ["Agree", "Neutral", "Disagree", "N/A"]),
        age=("TE", "SL", "Age?", []),
        pets=("MC", "MAVR", "Pets?", ["Cat", "Dog"]),
        land=("MC", "DL", "Country?", list("abcdefghijklmnop")),
        both=("MC", "MAVR", "Select Cat and Dog.", ["Cat", "Dog", "Eel"]),
    )
    model = simulate(using("s.qsf", content), {"populations.panel.size": 1})
    assert [note.rsplit(": ")[-1] for note in model.notes] == ["age", "pets", "land", "both"]
    [tea] = model.world.catalogue.items
    assert tea.options == ("Disagree", "Neutral", "Agree")
    assert model.world.size == 3


def test_a_bank_corrects_the_reading_of_a_qualtrics_file(using, simulate, tmp_path):
    content = qsf(
        tea=("MC", "SAVR", "Tea?", ["No", "Yes"]), fish=("MC", "SAVR", "A fish?", ["No", "Yes"])
    )
    check = {"id": "fish", "text": "A fish?", "options": ["No", "Yes"], "correct": [0]}
    (tmp_path / "mine.jsonl").write_text(json.dumps(check))
    changes = {"environment.checks.bank": str(tmp_path / "mine.jsonl"), "populations.panel.size": 1}
    items = simulate(using("s.qsf", content), changes).table("items")
    assert dict(zip(items["name"], items["gold"], strict=True)) == {"tea": False, "fish": True}


def test_a_questionnaire_that_outlasts_the_assignment_is_pointed_out(poll, simulate):
    model = simulate(poll, {"environment.questionnaire.items": 700, "populations.panel.size": 5})
    assert "assignment_duration" in model.notes[0]


@pytest.mark.slow
def test_real_qualtrics_files_run(poll, data, simulate, final):
    poll["components"] = {kind: kind for kind in ("attention_checks", "speeders", "careless")}
    poll["populations"]["panel"]["size"] = 20
    for path in (data / "survey" / "qsf").glob("*.qsf"):
        model = simulate(poll, {"environment.questionnaire": str(path)})
        assert final(model, "attention_checks", "good_rejected") == 0
        assert any("text entry" in note for note in model.notes)
