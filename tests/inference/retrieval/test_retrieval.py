import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.inference.retrieval import Guide, MeanVectors, NetVotes, Suppress, TfIdf
from crowdproof.inference.retrieval import guide as guide_module

TEXTS = st.lists(st.sampled_from(["who", "is", "tulp", "hat", "1632", "arm"]), min_size=1).map(
    " ".join
)


@given(st.lists(st.tuples(TEXTS, st.integers(0, 3)), min_size=1), st.lists(TEXTS, min_size=1))
def test_tfidf_agrees_with_scikit_learn(examples, questions):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    texts, answers = [text for text, _ in examples], np.array([answer for _, answer in examples])
    peer = TfidfVectorizer(sublinear_tf=True)
    centroids = normalize(np.eye(4)[answers].T @ peer.fit_transform(texts))
    scores = TfIdf().fit(texts, answers, 4).scores(questions)
    assert scores == pytest.approx(peer.transform(questions) @ centroids.T, abs=1e-6)


def test_stems_join_words_but_not_numbers():
    def scores(**settings):
        ranker = TfIdf(**settings).fit(["painted", "1234567"], np.arange(2), 2)
        return ranker.scores(["painter", "1234599"]).round(3).tolist()

    assert scores() == [[1, 0], [0, 0]]
    assert scores(stem=0) == [[0, 0], [0, 0]]


@pytest.mark.parametrize("retriever", [TfIdf(), MeanVectors()])
def test_nothing_to_learn_from_and_nothing_to_ask(retriever):
    untrained = retriever.fit([], np.empty(0, dtype=np.int64), 2)
    assert np.isfinite(untrained.scores(["Who?", ""])).all()
    assert retriever.fit(["Who?"], np.array([1]), 2).scores(["", "who"]).argmax(axis=1)[1] == 1


def test_word_vectors_need_no_shared_word():
    ranker = MeanVectors().fit(["the physician", "canvas size", "price"], np.arange(3), 3)
    assert list(ranker.scores(["doctor", "cost", "dimensions"]).argmax(axis=1)) == [0, 2, 1]


def test_a_users_word_vectors(tmp_path):
    (tmp_path / "glove.txt").write_text("a 1 0\nb 0 1\nc 0.1 1\n")
    ranker = MeanVectors(vectors=tmp_path / "glove.txt").fit(["a", "b"], np.arange(2), 2)
    assert ranker.scores(["c"]).argmax() == 1


@pytest.mark.parametrize("cells", [1, 4, 100])
def test_a_hidden_pair_gives_way_to_the_next_best(monkeypatch, cells):
    monkeypatch.setattr(guide_module, "_CELLS", cells)
    ranker = TfIdf().fit(["hat", "hat arm"], np.arange(2), 2)
    guide = Guide(ranker, answers=np.array([1, 0]), hidden=np.array([2 * 2 + 1]))
    assert list(guide.reply(["hat", "arm", "hat"])[0]) == [1, 0, 0]


def test_the_rules_by_hand():
    support = np.array([-2, -1, 0, 1, -1, 0, 1.0])
    curated = np.arange(7) < 4
    learnt, hidden = NetVotes().lessons(support, curated)
    assert (list(learnt), hidden.any()) == ([0, 0, 1, 1, 0, 0, 1], False)
    learnt, hidden = Suppress().lessons(support, curated)
    assert (list(learnt), list(hidden)) == ([0, 0, 1, 1, 0, 0, 1], [1, 0, 0, 0, 1, 0, 0])
