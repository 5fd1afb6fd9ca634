import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.core.errors import InputError
from crowdproof.inference.checks import Check, bank, read_checks, wikiqa, write_checks

EXPECTED = [Check("1", "other", "Pick 2, café", ("1", "2", "3"), (1,))]
JSON = '{"text": "Pick 2, café", "options": ["1", "2", "3"], "correct": [1]}'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", f"\ufeff\r\n{JSON}\r\n\r\n"),
        ("a.json", f"[\n{JSON}\n]"),
        ("a.jsonl", '{"text": "Pick 2, café", "options": [1, 2, 3], "correct": "2", "note": 0}'),
        ("a.jsonl", JSON.replace("[1]", "1")),
        ("a.csv", 'text,options,correct\n"Pick 2, café",1 | 2 | 3,2'),
        ("a.csv", "My checks\nQuestion;Choices;Answer\nPick 2, café;1|2|3;2\n;;"),
        ("a.csv", 'text,option 1,option 2,option 3,option 4,correct\n"Pick 2, café",1,2,3,,2'),
        ("a.csv", "text,options,correct\n\"Pick 2, café\",\"['1', '2', '3']\",[1]"),
    ],
)
def test_each_way_of_writing_a_check_reads_the_same(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert read_checks(tmp_path / name) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", "", "holds no checks"),
        ("a.jsonl", f"{JSON}\n\n{{oops", "line 3: not valid JSON"),
        ("a.jsonl", "[" * 100_000, "line 1: not valid JSON"),
        ("a.jsonl", "7", "expected an object"),
        ("a.jsonl", JSON.replace("[1]", "[3]"), "no option 3: they are counted from 0 to 2"),
        ("a.jsonl", JSON.replace("[1]", "[true]"), "neither an option nor its position"),
        ("a.jsonl", JSON.replace("text", "words"), "'text' is missing"),
        ("a.jsonl", JSON.replace("}", ', "need": "two"}'), "need is 'any' or 'all'"),
        ("a.csv", "id,text,options,correct\nq,t,a|b,a\nq,t,a|b,a", "line 3: line 2 has the id"),
        ("a.csv", "text,options,correct\nt,Agree|Disagree,Agre", "Did you mean 'Agree'"),
        ("a.csv", "text,options,correct\nt,Agree|Disagree,1", "position from 0 in brackets"),
        ("a.csv", "text,options,correct\nt,Agree Disagree,Agree", "two options or more"),
        ("a.csv", "a,b\n1,2", "no header with the columns text, options"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(InputError, match=cause):
        read_checks(tmp_path / name)


@pytest.mark.parametrize("name", ["bank.jsonl", "bank.csv"])
def test_the_bank_survives_writing(tmp_path, name):
    write_checks(bank(), tmp_path / name)
    assert read_checks(tmp_path / name) == list(bank())


@given(st.lists(st.text("aA1|[]=-'\" ", max_size=4), min_size=2, max_size=4), st.data())
def test_awkward_options_survive_a_table(tmp_path_factory, options, data):
    right = data.draw(st.sets(st.sampled_from(range(len(options))), min_size=1))
    check = Check("q", "other", "=SUM(1)", options, right, "all")
    path = tmp_path_factory.getbasetemp() / "awkward.csv"
    write_checks([check], path)
    assert "'=SUM(1)" in path.read_text()
    assert read_checks(path) == [check]


def test_wikiqa_has_its_published_number_of_answerable_questions(data):
    assert [len(wikiqa(part)) for part in ("train", "dev", "test")] == [873, 126, 243]
