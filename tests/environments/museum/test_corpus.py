import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.core.errors import InputError
from crowdproof.core.streams import Stream
from crowdproof.environments.museum.judges import Exact, Nugget
from crowdproof.environments.museum.split import INITIAL, CorpusSplit
from crowdproof.formats import corpus as corpus_module
from crowdproof.formats.corpus import Corpus, CorpusFiles, read_corpus

ANSWERS = "answer_id,text\n007,He was hanged.\nb,In 1632.\n"
QUESTIONS = "question,answer_id\nHow did he die?,007\nWhen?,b\n"


@pytest.fixture
def read(tmp_path):
    """Reads a corpus from the texts of its files."""

    def read(notes=None, head=None, **texts):
        paths = {key: tmp_path / f"{key}.{'json' if key == 'squad' else 'csv'}" for key in texts}
        for key, path in paths.items():
            path.write_text(texts[key], "utf-8")
        return read_corpus(CorpusFiles(head=head, **paths), [] if notes is None else notes)

    return read


def squad(*paragraphs):
    return json.dumps({"data": [{"title": "Tulp", "paragraphs": list(paragraphs)}]})


def test_the_three_formats_agree(read):
    corpora = [
        read(questions=QUESTIONS, answers=ANSWERS),
        read(faq="Our FAQ\n\nAnswer;Question\nHe was hanged.;How did he die?\nIn 1632.;When?\n"),
        read(
            squad=squad(
                {"context": "He was hanged.", "qas": [{"question": "How did he die?"}]},
                {"context": "In 1632.", "qas": [{"question": "When?", "answers": []}]},
            )
        ),
    ]
    for corpus in corpora:
        assert corpus.questions == ["How did he die?", "When?"]
        assert corpus.answers == ["He was hanged.", "In 1632."]
        assert list(corpus.pairs) == [0, 3]
        assert corpus.head.all()
    assert [corpus.answer_names[0] for corpus in corpora] == ["007", "answer_1", "Tulp/0"]


def test_squad_gives_nuggets_and_a_head_and_drops_the_unanswerable(read):
    def article(title, *questions):
        return {"title": title, "paragraphs": [{"context": title, "qas": list(questions)}]}

    articles = [
        article("Tulp", {"question": "Who?", "answers": [{"text": "Dr Tulp"}]}),
        article("Waag", {"question": "Where?"}, {"question": "Why?", "is_impossible": True}),
    ]
    notes = []
    corpus = read(notes, head=["Waag"], squad=json.dumps({"data": articles}))
    assert (list(corpus.head), corpus.nuggets) == ([False, True], ["Dr Tulp", ""])
    assert notes == ["Unanswerable questions were left out: 1."]
    with pytest.raises(InputError, match="Did you mean 'Waag'"):
        read(head=["Wag"], squad=json.dumps({"data": articles}))


def test_a_repeated_question_is_one_question_with_two_answers(read):
    corpus = read(questions=QUESTIONS + "how did he DIE,b\n", answers=ANSWERS)
    assert (len(corpus.questions), list(corpus.pairs)) == (2, [0, 1, 3])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (
            {"questions": QUESTIONS + "Who?,07\n", "answers": ANSWERS},
            "line 4: no answer has the id '07'",
        ),
        ({"questions": QUESTIONS + ",b\n", "answers": ANSWERS}, "line 4: the question is blank"),
        ({"questions": QUESTIONS, "answers": ANSWERS + "b,Later.\n"}, "line 4: another answer"),
        ({"faq": "question,answer,source\nWho?,He.,top\n"}, "line 2: the source must be head or"),
        ({"faq": "question,answer\n???,He.\n"}, "line 2: the question '...' has no words"),
        ({"faq": "question,answer\n"}, "no rows"),
        ({"faq": "title,body\na,b\n"}, "no header with the columns question"),
        ({"squad": "{"}, "not JSON.*line 1"),
        ({"squad": "[" * 100_000}, "not JSON"),
        ({"squad": "[]"}, "data: SQuAD's format has a list"),
        ({"squad": squad({"qas": []})}, r"data\[0\].paragraphs\[0\].context"),
        ({"squad": squad({"context": "\ud83d", "qas": []})}, r"context: .* half of a character"),
        ({"squad": squad()}, "no question with an answer"),
    ],
)
def test_mistakes_name_their_row(read, texts, message):
    with pytest.raises(InputError, match=message):
        read(**texts)


def test_too_large_a_corpus_is_refused(read, monkeypatch):
    monkeypatch.setattr(corpus_module, "MOST_PAIRS", 3)
    with pytest.raises(InputError, match="2 questions times 2 answers is past the limit"):
        read(questions=QUESTIONS, answers=ANSWERS)


def test_too_few_questions_to_split(museum, cli, tmp_path):
    (tmp_path / "faq.csv").write_text("question,answer\nWho?,He.\nWho is it?,He.\nWhen?,Then.\n")
    museum["environment"]["corpus"] = "faq.csv"
    (tmp_path / "own.yaml").write_text(json.dumps(museum))
    result = cli("check", "own.yaml")
    assert result.status == 2
    assert "faq.csv, line 4: too few questions to split" in result.err


def corpus_of(sizes):
    answer = np.arange(len(sizes)).repeat(sizes)
    texts, names = [""] * len(answer), [""] * len(sizes)
    pairs = np.arange(len(answer)) * len(sizes) + answer
    return Corpus(names, names, texts, answer % 2 == 0, pairs, texts, texts, []), answer


@given(st.lists(st.integers(3, 30), min_size=2, max_size=30), st.integers(0, 99))
def test_the_split_is_stratified(sizes, seed):
    corpus, answer = corpus_of(sizes)
    sets = CorpusSplit().of(corpus, Stream(seed), [])
    assert set(answer[sets == INITIAL]) == set(answer)
    for source in (corpus.head, ~corpus.head):
        counts = np.bincount(sets[source], minlength=3)
        assert counts == pytest.approx(np.array([0.6, 0.2, 0.2]) * source.sum(), abs=1)
    per_answer = np.array([np.bincount(answer, sets == each) for each in range(3)])
    assert per_answer[0] == pytest.approx(0.6 * np.array(sizes), abs=2)
    assert np.abs(per_answer[1] - per_answer[2]).max() <= 1


def test_lone_questions_stay_in_the_initial_set():
    corpus, answer = corpus_of([1] * 20 + [5])
    notes = []
    sets = CorpusSplit().of(corpus, Stream(0), notes)
    assert set(answer[sets == INITIAL]) == set(answer)
    assert "21 initial, 2 simulation and 2 validation" in notes[0]


def test_a_seed_fixes_the_split():
    corpus, _ = corpus_of([5] * 20)
    free, fixed = (
        [split.of(corpus, Stream(s), []) for s in (1, 2)]
        for split in (CorpusSplit(), CorpusSplit(seed=3))
    )
    assert not np.array_equal(*free)
    assert np.array_equal(*fixed)


def test_the_nugget_judge_wants_more_than_half_of_the_words(read):
    corpus = read(
        faq="question,answer,nugget\n"
        "Who?,The young Dutch painter Rembrandt.,young Dutch painter Rembrandt.\n"
        "Two?,A Dutch painter.,absent words\n"
        'Three?,"Rembrandt, a DUTCH painter!",\n'
    )
    exact, nugget = Exact(), Nugget()
    exact.start(corpus)
    nugget.start(corpus)
    assert exact.right(np.arange(9)).reshape(3, 3).tolist() == np.eye(3).tolist()
    assert nugget.right(np.arange(9)).reshape(3, 3).tolist() == [[1, 0, 1], [0, 1, 0], [0, 0, 1]]
    with pytest.raises(InputError, match="no nuggets"):
        nugget.start(read(questions=QUESTIONS, answers=ANSWERS))


def test_the_built_in_corpus_is_large_and_varied():
    notes = []
    corpus = read_corpus(CorpusFiles(), notes)
    assert notes == []
    assert len(corpus.answers) >= 80
    assert len(corpus.questions) >= 800
    assert 0.3 < corpus.head.mean() < 0.7
    answers = corpus.pairs % len(corpus.answers)
    assert all(n and n in corpus.answers[a] for n, a in zip(corpus.nuggets, answers, strict=True))
    openings = pd.Series([" ".join(text.lower().split()[:3]) for text in corpus.questions])
    assert openings.value_counts(normalize=True).max() < 0.03
