"""Word vectors: WordLlama's, which come inside its wheel, or a user's word2vec or GloVe file."""

import gzip
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from io import BufferedIOBase
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.errors import InputError
from ..core.streams import key_of
from ..core.words import split_words

Vectors = NDArray[np.float32]

MOST_WORDS = 500_000
"""How many words of a file are read. Published files put the commonest first."""

_MOST_DIMENSIONS = 10_000
_LONGEST_LINE = 1_000_000


class WordVectors(ABC):
    table: Vectors
    """A row for each entry of the vocabulary."""

    @property
    def dimensions(self) -> int:
        return int(self.table.shape[1])

    @abstractmethod
    def of_words(self, words: Sequence[str]) -> Vectors:
        """A row for each word. Every word has one, and always the same."""

    def of_texts(self, texts: Sequence[str]) -> Vectors:
        """A row for each text: the mean of its words at length 1, or zeros if it has none."""
        return unit_length(self._means([self._pieces(text) for text in texts]))

    def _pieces(self, text: str) -> Vectors:
        return self.of_words(split_words(text))

    def _means(self, groups: Sequence[Vectors]) -> Vectors:
        means = np.zeros((len(groups), self.dimensions), dtype=np.float32)
        for mean, group in zip(means, groups, strict=True):
            if len(group):
                group.mean(axis=0, out=mean)
        return means


def unit_length(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def load_word_vectors(path: Path | None = None) -> WordVectors:
    """WordLlama's vectors, or those of a file. Each is loaded once in a process.

    They are large: keep the path in anything that is pickled, and call this again.
    """
    if path is None:
        return _word_llama()
    try:
        return _from_file(path, path.stat().st_mtime_ns)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', '') or error}") from None


class _WordLlama(WordVectors):
    """Vectors of word pieces. A word is the mean of its pieces."""

    def __init__(self) -> None:
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer

        # WordLlama's own loader asks the network for the tokenizer that its wheel holds, and
        # importing it reconfigures logging.
        folder = Path(str(distribution("wordllama").locate_file("wordllama")))
        weights = load_file(folder / "weights" / "l2_supercat_256.safetensors")
        self.table = weights["embedding.weight"].astype(np.float32)
        self._tokenizer = Tokenizer.from_file(
            str(folder / "tokenizers" / "l2_supercat_tokenizer_config.json")
        )

    def of_words(self, words: Sequence[str]) -> Vectors:
        return self._means([self._pieces(word) for word in words])

    def _pieces(self, text: str) -> Vectors:
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return self.table[ids]


class _Vocabulary(WordVectors):
    """Vectors of whole words. An unknown word gets a random vector, seeded by its spelling."""

    def __init__(self, entries: Iterator[tuple[str, Vectors]]) -> None:
        self._rows: dict[str, int] = {}
        vectors = []
        for row, (word, vector) in enumerate(islice(entries, MOST_WORDS)):
            if word == word.casefold() or word.casefold() not in self._rows:
                self._rows[word.casefold()] = row
            vectors.append(vector)
        if not vectors:
            raise ValueError("it holds no vectors")
        self.table = np.stack(vectors)
        if not np.isfinite(self.table).all():
            raise ValueError("some of its numbers are not finite")
        self._spread = float(self.table[:10_000].std())

    def of_words(self, words: Sequence[str]) -> Vectors:
        found = np.empty((len(words), self.dimensions), dtype=np.float32)
        for vector, word in zip(found, map(str.casefold, words), strict=True):
            if word in self._rows:
                vector[:] = self.table[self._rows[word]]
            else:
                vector[:] = np.random.default_rng(key_of(word)).normal(0, self._spread, len(vector))
        return found


@cache
def _word_llama() -> WordVectors:
    return _WordLlama()


@lru_cache(maxsize=2)
def _from_file(path: Path, modified: int) -> WordVectors:
    suffixes = [suffix.lower() for suffix in path.suffixes[-2:]]
    with gzip.open(path) if suffixes[-1:] == [".gz"] else path.open("rb") as file:
        try:
            return _Vocabulary(_binary_entries(file) if ".bin" in suffixes else _text_entries(file))
        except ValueError as error:
            raise InputError(f"{path} is not a word2vec or GloVe file: {error}") from None


def _text_entries(file: BufferedIOBase) -> Iterator[tuple[str, Vectors]]:
    lines = enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), start=1)
    rows = ((number, line.split()) for number, line in lines if line.strip())
    first = list(islice(rows, 2))
    if len(first) == 2 and len(first[0][1]) == 2 and first[0][1][1].isdigit():
        del first[0]  # word2vec's header: the numbers of words and of dimensions.
    size = max(len(first[0][1]) - 1, 1) if first else 0
    for number, fields in chain(first, rows):
        try:
            if len(fields) <= size:
                raise ValueError
            vector = np.array(fields[-size:], dtype=np.float32)
        except ValueError:
            raise ValueError(f"line {number} is not a word and {size} numbers") from None
        # A few of GloVe's words have spaces in them.
        yield b" ".join(fields[:-size]).decode("utf-8-sig", "replace"), vector


def _binary_entries(file: BufferedIOBase) -> Iterator[tuple[str, Vectors]]:
    header = re.fullmatch(rb"(\d+) (\d+)\s*", file.readline(100))
    if not header or not 0 < int(header[2]) <= _MOST_DIMENSIONS:
        raise ValueError("its first line does not give the numbers of words and of dimensions")
    count, size = int(header[1]), 4 * int(header[2])
    for _ in range(count):
        letters = islice(iter(lambda: file.read(1) or b" ", b" "), _LONGEST_LINE)
        word, numbers = b"".join(letters), file.read(size)
        if len(numbers) < size:
            raise ValueError(f"it ends before the {count:,} words that it announces")
        yield word.strip().decode("utf-8", "replace"), np.frombuffer(numbers, dtype="<f4")
