import gzip
import socket

import numpy as np
import pytest

from crowdproof.core.errors import InputError
from crowdproof.inference import word_vectors
from crowdproof.inference.word_vectors import load_word_vectors, split_words

GLOVE = b"cat 1 0 0\nDog 0 2 0\n. . . 0 0 1\n"
BINARY = b"2 3\n" + b"".join(
    word + b" " + np.array(vector, "<f4").tobytes() + b"\n"
    for word, vector in [(b"cat", [1, 0, 0]), (b"Dog", [0, 2, 0])]
)


def test_words_keep_digits_emoji_and_signs():
    assert split_words("Don\u2019t pick “No”: 3.5 + 🙂!") == [
        "don't",
        "pick",
        "no",
        "3.5",
        "+",
        "🙂",
    ]


def test_the_default_vectors_load_offline_and_carry_meaning(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    word_vectors._word_llama.cache_clear()
    cat, kitten, tax, empty = load_word_vectors().of_texts(["a cat", "a kitten", "tax law", ""])
    assert cat @ cat == pytest.approx(1)
    assert cat @ kitten > 0.4 > 0.2 > cat @ tax
    assert not empty.any()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("windows.txt", b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n") + b"\r\n"),
        ("word2vec.vec", b"3 3\n" + GLOVE),
        ("word2vec.bin", BINARY),
        ("word2vec.bin.gz", gzip.compress(BINARY, mtime=0)),
    ],
)
def test_each_format_gives_the_same_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = load_word_vectors(tmp_path / name)
    assert vectors.of_words(["Cat", "dog"]).tolist() == [[1, 0, 0], [0, 2, 0]]
    assert vectors.of_texts(["cat, dog"])[0] == pytest.approx(np.array([1, 2, 0]) / 5**0.5)
    one, other, again = vectors.of_words(["emu", "yak", "emu"]).tolist()
    assert one == again != other


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.txt", b"", "no vectors"),
        ("short.txt", b"cat 1 0 0\ndog 1 0\n", "line 2 is not a word and 3 numbers"),
        ("prose.txt", b"these are words\n", "line 1"),
        ("nan.txt", b"cat 1 nan\n", "not finite"),
        ("cut.bin", BINARY[:-5], "ends before the 2 words"),
        ("other.bin", b"\x00\x01\x02", "first line"),
        ("plain.txt.gz", GLOVE, "cannot read"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_word_vectors(tmp_path / name)


def test_text_without_spaces_is_split_into_characters():
    assert split_words("咖啡馆有WiFi吗") == ["咖", "啡", "馆", "有", "wifi", "吗"]
