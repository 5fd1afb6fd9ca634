import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crowdproof.core.errors import InputError
from crowdproof.inference.checks import read_qsf
from crowdproof.inference.checks.qsf_checks import Question, find_checks

AGREE = ("Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree")
SEVEN = ("1 Not at all", "2", "3", "4", "5", "6", "7 Very much")
COLOURS = ("Red", "Green", "Blue", "Other (please specify)")


def keyed(*labels):
    return {str(key): {"Display": label} for key, label in enumerate(labels, start=1)}


def choice(text, *options, **more):
    return {"QuestionType": "MC", "QuestionText": text, "Choices": keyed(*options)} | more


def matrix(*rows, **more):
    kind = {"QuestionType": "Matrix", "Selector": "Likert", "SubSelector": "SingleAnswer"}
    return (
        kind | {"QuestionText": "Agree?", "Choices": keyed(*rows), "Answers": keyed(*AGREE)} | more
    )


def passage(text):
    return {"QuestionType": "DB", "QuestionText": text}


def document(payloads, *elements):
    questions = [
        {"Element": "SQ", "Payload": {"QuestionID": f"QID{n}", "DataExportTag": f"Q{n}"} | payload}
        for n, payload in enumerate(payloads, start=1)
    ]
    return {"SurveyElements": [*elements, *questions]}


def block(name, *numbers, kind="Standard"):
    entries = [{"Type": "Question", "QuestionID": f"QID{n}"} for n in numbers]
    return {"ID": name, "Description": name, "Type": kind, "BlockElements": [{}, *entries]}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "s.qsf").write_text(json.dumps(content))
        return read_qsf(tmp_path / "s.qsf")

    return read


def wanted(survey):
    return {check.id: [check.options[n] for n in check.correct] for check in survey.checks}


@pytest.mark.parametrize("as_mapping", [False, True])
def test_questions_come_in_the_flows_order_without_trash_or_unused_blocks(read, as_mapping):
    blocks = [block("a", 1), block("bin", 2, kind="Trash"), block("b", 4, 3), block("unused", 5)]
    flow = [{"Type": "BlockRandomizer", "Flow": [{"ID": "b"}, {"ID": "a"}]}, {"ID": "b"}]
    elements = (
        {"Element": "BL", "Payload": dict(enumerate(blocks)) if as_mapping else blocks},
        {"Element": "FL", "Payload": {"Flow": flow}},
    )
    survey = read(document([choice("Tea?", "No", "Yes")] * 5, *elements))
    assert [(q.id, q.block) for q in survey.questions] == [("Q4", "b"), ("Q3", "b"), ("Q1", "a")]


def test_each_way_of_writing_options(read):
    profile = {"1": keyed("Cold", "Hot"), "2": keyed("Dry", "Damp", "Wet")}
    payloads = [
        choice("Ordered", "a", "b", "c", ChoiceOrder=[3, "1", 2]),
        choice("Listed", Choices=[{"Display": 0}, {"Display": 1}], ChoiceOrder=["1", "0"]),
        choice("Blank", "Low", "&nbsp;", "<img src='x' alt='High'>"),
        choice("Carried", Choices=[], DynamicChoices={"Locator": "q://QID1/ChoiceGroup/Selected"}),
        matrix(
            "Heat", "Rain", Selector="Profile", Answers=profile, ChoiceDataExportTags={"2": "r"}
        ),
        choice("Slide", "x", QuestionType="Slider", Configuration={"CSSliderMax": "3"}),
    ]
    assert {q.id: q.options for q in read(document(payloads)).questions} == {
        "Q1": ("c", "a", "b"),
        "Q2": ("1", "0"),
        "Q3": ("Low", "2", "High"),
        "Q4": ("c", "a", "b"),
        "Q5_1": ("Cold", "Hot"),
        "r": ("Dry", "Damp", "Wet"),
        "Q6_1": ("0", "1", "2", "3"),
    }


def test_text_is_what_a_browser_shows(read):
    html = "<style>p{}</style><![if x]><p>Is <b>t</b>ea&nbsp;&lt; 5?</p>Say<br>so<script>x</script>"
    assert read(document([choice(html, "No", "Yes")])).questions[0].text == "Is tea < 5? Say so"


def test_other_types_are_named_and_repeated_tags_told_apart(read):
    payloads = [
        {"QuestionType": "TE", "DataExportTag": "age"},
        matrix("a", Selector="TE", DataExportTag="age"),
        {"QuestionType": "Hologram"},
        choice("Go on?", "OK"),
        passage("Thank you"),
    ]
    assert read(document(payloads)).skipped == {
        "age": "text entry",
        "age#2": "text entry matrix",
        "Q3": "type Hologram",
        "Q4": "multiple choice with nothing to choose between",
    }


def test_checks_hide_in_matrix_rows_and_in_earlier_text(read):
    payloads = [
        matrix("I like tea", "Please select <b>strongly agree</b>", DataExportTag="attention"),
        passage("To show that you are paying attention, answer Blue when we ask about colours."),
        choice("Tea?", "No", "Yes"),
        choice("Your favourite colour?", *COLOURS),
        choice("Your car's colour?", *COLOURS),
    ]
    survey = read(document(payloads))
    assert wanted(survey) == {"attention_2": ["Strongly agree"], "Q4": ["Blue"]}
    assert survey.checks[1].text.endswith("about colours. Your favourite colour?")
    assert survey.undecided == ()


def test_a_warning_about_checks_makes_no_check_of_what_follows(read):
    warning = passage("There are attention checks. Answer freely, as there are no right answers.")
    assert read(document([warning, choice("Tea?", "No", "Yes")])).checks == ()


def test_the_surveys_own_logic_gives_a_named_checks_answer(read):
    def locator(number, operator):
        return {"ChoiceLocator": f"q://QID{number}/SelectableChoice/2", "Operator": operator}

    asked = choice("What colour was the car?", *COLOURS)
    payloads = [
        asked | {"DataExportTag": "AC1"},
        asked | {"DataExportTag": "attnCheck", "Validation": {"L": [locator(2, "Selected")]}},
        asked | {"DataExportTag": "IMC", "GradingData": [{"ChoiceID": 3, "Grades": {"S": "1"}}]},
        asked | {"DataExportTag": "attention"},
        asked,
    ]
    branches = [{"BranchLogic": {"0": {"0": locator(n, "NotSelected")}}} for n in (1, 5)]
    survey = read(document(payloads, {"Element": "FL", "Payload": {"Flow": branches}}))
    assert wanted(survey) == {"AC1": ["Green"], "attnCheck": ["Green"], "IMC": ["Blue"]}
    assert [question.id for question in survey.undecided] == ["attention"]


@pytest.mark.parametrize(
    ("text", "options", "correct"),
    [
        ("Mark this item as \u2018disagree\u2019.", AGREE, [1]),
        ("Respond with Neither agree nor disagree", AGREE, [2]),
        ("If you are reading this, choose strongly disagree.", AGREE, [0]),
        ("Attention check: do not select the answer Agree. Select Disagree.", AGREE, [1]),
        ("Instead of choosing Red, please pick Other.", COLOURS, [3]),
        ("Please select Red or Green.", COLOURS, [0, 1]),
        ("Please select seven for this row.", SEVEN, [6]),
        ("Please select the number 1.", SEVEN, [0]),
        ('Please answer "very much"', SEVEN, [6]),
        ('The response here must be "Agree".', AGREE, [3]),
        ("Bitte wählen Sie hier „selten“.", ("nie", "selten", "oft"), [1]),
        ("Choose the second option from the right.", AGREE, [3]),
        ("Click the rightmost button.", AGREE, [4]),
        ("What is two plus 3?", SEVEN[1:-1], [3]),
        ("I have had a fatal heart attack.", AGREE, [0, 1]),
        ("Which describes you?", ("Calm", "Please select this option", "Shy"), [1]),
        ("This is an attention check. Green is what we are after.", COLOURS, [1]),
    ],
)
def test_what_a_check_wants(text, options, correct):
    [check], _ = find_checks([Question("Q1", text, options)])
    assert (list(check.correct), check.need) == (correct, "any")


def test_a_check_that_wants_two_ticks():
    [check], _ = find_checks([Question("Q1", "Select both Red and Blue.", COLOURS, several=True)])
    assert (check.correct, check.need) == ((0, 2), "all")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("If your colour is not listed, select Other.", COLOURS),
        ("Select Other if none fits.", COLOURS),
        ("Select 1 for not at all and 7 for very much.", SEVEN),
        ("Please select one.", SEVEN),
        ("Please answer yes or no.", ("Yes", "No")),
        ("Please indicate how much you agree.", AGREE),
        ("Please indicate the extent to which you agree or disagree.", AGREE),
        ("Please rate how often you exercise.", ("Never", "Often", "Always")),
        ("Would you ever choose Red?", COLOURS),
        ("Please rate each statement from 1 to 7.", SEVEN),
        ("Please select the response that best shows your level of agreement.", AGREE),
        ("Please answer on a scale of strongly disagree to strongly agree.", AGREE),
        ("The response of the police is often slow.", ("Never", "Often", "Always")),
        ("My friends give me good advice.", ("Poor", "Good", "Excellent")),
        ("Parents must always be obeyed.", ("Never", "Often", "Always")),
        ("I usually choose red.", COLOURS),
        ("I find it hard to pay attention.", AGREE),
        ("I would like to go to the moon.", AGREE),
        ("Select the first option that applies to you.", COLOURS),
        ("The study has attention checks. To consent, click I agree.", ("I agree", "I do not")),
        ("Did you pay attention? Please answer honestly.", ("Yes", "No")),
    ],
)
def test_ordinary_questions_are_not_checks(text, options):
    assert find_checks([Question("Q1", text, options)]) == ((), ())


def test_a_scale_that_measures_attention_is_not_a_set_of_checks():
    questions = [Question(f"attention{n}", "My mind wanders.", AGREE) for n in range(5)]
    assert find_checks(questions) == ((), ())


def places(value, path=()):
    inner = enumerate(value) if isinstance(value, list) else getattr(value, "items", tuple)()
    for key, each in inner:
        yield (*path, key)
        yield from places(each, (*path, key))


RICH = document(
    [
        passage("Are you paying attention? Select Blue."),
        choice("Colour?", *COLOURS, ChoiceOrder=[1, 2], GradingData=[{"Grades": {"S": 1}}]),
        matrix("Select Agree", "Tea", AnswerOrder=[1], ChoiceDataExportTags={"1": "ac"}),
        matrix("a", Selector="Profile", Answers={"1": keyed("x", "y")}),
        choice("S", "x", QuestionType="Slider", Configuration={"CSSliderMin": 0, "CSSliderMax": 5}),
        choice("C", DynamicChoices={"Locator": "q://QID2/ChoiceGroup/All"}, Validation={}),
    ],
    {"Element": "BL", "Payload": [block("a", *range(1, 7))]},
    {"Element": "FL", "Payload": {"Flow": [{"ID": "a", "Operator": "NotSelected"}]}},
)


@pytest.mark.parametrize(
    "junk", [None, False, 7, "", "\ud83d<![x", [], [[1]], {"1": {}}], ids=ascii
)
@pytest.mark.slow
def test_any_value_can_stand_anywhere(read, junk):
    for *parents, key in places(RICH):
        content = inner = json.loads(json.dumps(RICH))
        for parent in parents:
            inner = inner[parent]
        inner[key] = junk
        survey = read(content)
        assert all(len(question.options) > 1 for question in survey.questions)
        assert "\ud83d" not in "".join(question.text for question in survey.questions)


SCRAPS = st.text("ab 17.(:'<>&\u00df\u0130\U0001f600", max_size=8)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(SCRAPS, st.lists(SCRAPS, min_size=2, max_size=5), st.integers(0, 4))
def test_a_checks_answer_is_always_among_its_options(read, text, options, named):
    text = f"Attention check: {text} select {options[named % len(options)]}"
    survey = read(document([choice(text, *options)]))
    assert len(survey.questions[0].options) == len(options)
    assert all(max(check.correct) < len(options) for check in survey.checks)


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "line 1"), ('{\n"a": ', "line 2"), ("[]", "no SurveyElements"), ("[" * 10**5, "deeply")],
    ids=["empty", "cut off", "other", "deep"],
)
def test_a_file_that_is_no_survey(tmp_path, content, message):
    (tmp_path / "s.qsf").write_text(content)
    with pytest.raises(InputError, match=message):
        read_qsf(tmp_path / "s.qsf")


@pytest.mark.parametrize(
    ("name", "checks", "undecided"),
    [
        ("claessens_ai_moral_decisions", {"Attention": ["TikTok"]}, []),
        ("claessens_person_trust_ai", {"Attention": ["TikTok"]}, []),
        ("psych251_porter2016", {}, ["attention"]),
    ],
)
def test_real_files(data, name, checks, undecided):
    survey = read_qsf(data / "survey" / "qsf" / f"{name}.qsf")
    assert (wanted(survey), [question.id for question in survey.undecided]) == (checks, undecided)
    assert "text entry" in survey.skipped.values()
