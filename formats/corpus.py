"""Reads a corpus of questions and answers: two tables, an FAQ table, or SQuAD JSON."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from ..core.arrays import Bools, Ints
from ..core.errors import InputError, SettingError, keys_under, suggest
from ..core.files import read_text
from ..core.settings import InputFile, Settings
from ..core.units import Text
from ..core.words import split_words
from .tables import read_columns

MOST_PAIRS = 2_000_000_000
"""Questions times answers: a guide scores them all at each retraining."""

_BUILT_IN = Path(__file__).parent / "data"
_QUESTION = {"question": ("questions", "query", "question_text", "q")}
_OPTIONAL = {"source": (), "nugget": ("span",)}
_IS_HEAD = {"head": True, "interview": True, "tail": False, "literature": False}


class CorpusFiles(Settings):
    """Give `questions` with `answers`, or `faq`, or `squad`. With none, the built-in corpus."""

    questions: InputFile | None = None
    """A table of `question` and `answer_id`, and optionally `source` and `nugget`."""
    answers: InputFile | None = None
    """A table of `answer_id` and `text`."""
    faq: InputFile | None = None
    """A table of `question` and `answer`, and optionally `source` and `nugget`."""
    squad: InputFile | None = None
    """A JSON file in SQuAD's format. Each paragraph is an answer."""
    head: list[Text] | None = None
    """The titles of the SQuAD articles that form the head."""
    irrelevant: InputFile | None = None
    """A table with the `question`s that `pollute` asks. Without it, built-in ones."""

    @staticmethod
    def spelt_out(value: Any) -> Any:
        """One file may stand for the whole mapping."""
        if isinstance(value, str | Path):
            return {"squad" if str(value).lower().endswith(".json") else "faq": value}
        return value

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = [key for key in ("questions", "answers", "faq", "squad") if getattr(self, key)]
        if given in (["questions"], ["answers"]):
            raise SettingError(
                (given[0],),
                "questions and answers go together. For one table of question and answer, use faq",
            )
        if len(given) > 1 and given != ["questions", "answers"]:
            raise SettingError((given[-1],), "give questions with answers, or faq, or squad")
        if self.head is not None and self.squad is None:
            raise SettingError(("head",), "this is for squad. In a table, use the column source")
        return self


class _Row(NamedTuple):
    where: str
    question: str
    answer: int
    head: bool
    nugget: str


@dataclass(frozen=True)
class Corpus:
    """A pair is `question * len(answers) + answer`."""

    answer_names: list[str]
    answers: list[str]
    questions: list[str]
    head: Bools
    """For each question."""
    pairs: Ints
    """The right ones, in rising order. A question may be in several."""
    nuggets: list[str]
    """For each pair, the words that answer the question, if they are given."""
    places: list[str]
    """Where each question was first read, for messages."""
    irrelevant: list[str]


def read_corpus(files: CorpusFiles, notes: list[str]) -> Corpus:
    """What the user should know, such as rows that were left out, is added to `notes`."""
    if files.squad is not None:
        answers, rows = _read_squad(files.squad, files.head, notes)
    elif files.faq is not None:
        with keys_under("faq"):
            answers, rows = _read_faq(files.faq)
    else:
        with keys_under("answers"):
            answers = _read_answers(files.answers or _BUILT_IN / "answers.csv")
        with keys_under("questions"):
            rows = _read_questions(files.questions or _BUILT_IN / "questions.csv", answers)
    with keys_under("irrelevant"):
        path = files.irrelevant or _BUILT_IN / "irrelevant.csv"
        irrelevant = list(dict.fromkeys(_table(path, _QUESTION)["question"]))
    if len(rows) * len(answers) > MOST_PAIRS:
        raise InputError(
            f"{len(rows):,} questions times {len(answers):,} answers "
            f"is past the limit of {MOST_PAIRS:,}"
        )

    # A question that is written twice must not land on both sides of the split.
    firsts: dict[tuple[str, ...], tuple[int, _Row]] = {}
    nuggets: dict[int, str] = {}
    for row in rows:
        words = tuple(split_words(row.question))
        if not words:
            raise InputError(f"{row.where}: the question {row.question!r} has no words")
        question, _ = firsts.setdefault(words, (len(firsts), row))
        nuggets.setdefault(question * len(answers) + row.answer, row.nugget)
    if repeats := len(rows) - len(firsts):
        notes.append(f"Rows that repeat a question were merged with it: {repeats:,}.")
    if unasked := len(answers) - len({row.answer for row in rows}):
        notes.append(f"Answers with no question are never the right one: {unasked:,}.")
    kept, pairs = [row for _, row in firsts.values()], sorted(nuggets)
    return Corpus(
        answer_names=list(answers),
        answers=list(map(_plain, answers.values())),
        questions=[_plain(row.question) for row in kept],
        head=np.array([row.head for row in kept]),
        pairs=np.array(pairs, dtype=np.int64),
        nuggets=[_plain(nuggets[pair]) for pair in pairs],
        places=[row.where for row in kept],
        irrelevant=irrelevant,
    )


def _plain(text: str) -> str:
    return " ".join(text.split())


def _table(
    path: Path,
    required: Mapping[str, tuple[str, ...]],
    optional: Mapping[str, tuple[str, ...]] | None = None,
) -> pd.DataFrame:
    table = read_columns(path, required, optional)
    if table.empty:
        raise InputError(f"{path} has no rows under its header")
    for column in required:
        if len(blank := table.index[table[column] == ""]):
            raise InputError(f"{path}, line {blank[0]}: the {column} is blank")
    return table


def _read_answers(path: Path) -> dict[str, str]:
    table = _table(path, {"answer_id": ("id",), "text": ("answer", "answer_text", "paragraph")})
    answers: dict[str, str] = {}
    for line, name, text in zip(table.index, table["answer_id"], table["text"], strict=True):
        if answers.setdefault(name, text) != text:
            raise InputError(f"{path}, line {line}: another answer has the id {name!r} too")
    return answers


def _read_questions(path: Path, answers: Mapping[str, str]) -> list[_Row]:
    wanted = {"question": (*_QUESTION["question"], "text"), "answer_id": ("answer",)}
    table = _table(path, wanted, _OPTIONAL)
    numbers = {name: number for number, name in enumerate(answers)}
    for line, name in table["answer_id"].items():
        if name not in numbers:
            problem = f"no answer has the id {name[:100]!r}. {suggest(name, numbers)}"
            raise InputError(f"{path}, line {line}: {problem}")
    return list(_rows(path, table, [numbers[name] for name in table["answer_id"]]))


def _read_faq(path: Path) -> tuple[dict[str, str], list[_Row]]:
    table = _table(
        path, _QUESTION | {"answer": ("answers", "answer_text", "response", "a")}, _OPTIONAL
    )
    texts: dict[str, int] = {}
    numbers = [texts.setdefault(_plain(text), len(texts)) for text in table["answer"]]
    answers = {f"answer_{number + 1}": text for text, number in texts.items()}
    return answers, list(_rows(path, table, numbers))


def _rows(path: Path, table: pd.DataFrame, answers: list[int]) -> Iterator[_Row]:
    blank = [""] * len(table)
    sources, nuggets = (list(table.get(column, blank)) for column in _OPTIONAL)
    has_sources = any(sources)
    for line, question, answer, source, nugget in zip(
        table.index, table["question"], answers, sources, nuggets, strict=True
    ):
        where = f"{path}, line {line}"
        if has_sources and source.lower() not in _IS_HEAD:
            raise InputError(f"{where}: the source must be head or tail, not {source[:100]!r}")
        yield _Row(where, question, answer, _IS_HEAD.get(source.lower(), True), nugget)


def _read_squad(
    path: Path, head: list[str] | None, notes: list[str]
) -> tuple[dict[str, str], list[_Row]]:
    answers: dict[str, str] = {}
    paragraphs: dict[str, int] = {}
    rows, unanswerable = [], 0
    with keys_under("squad"):
        try:
            document = json.loads(read_text(path))
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{path} is not JSON: {error}") from None
        for at_article, article in _entries(document, "data", f"{path}, "):
            title = _text({"title": "article", **article}, "title", at_article)
            for at_paragraph, paragraph in _entries(article, "paragraphs", f"{at_article}."):
                number = paragraphs.setdefault(title, 0)
                paragraphs[title] += 1
                answers[f"{title}/{number}"] = _text(paragraph, "context", at_paragraph)
                if not answers[f"{title}/{number}"]:
                    raise InputError(f"{at_paragraph}: the context is blank")
                for where, entry in _entries(paragraph, "qas", f"{at_paragraph}."):
                    if entry.get("is_impossible"):
                        unanswerable += 1
                        continue
                    spans = _entries({"answers": [], **entry}, "answers", f"{where}.")
                    nugget = _text(spans[0][1], "text", spans[0][0]) if spans else ""
                    question, is_head = _text(entry, "question", where), not head or title in head
                    rows.append(_Row(where, question, len(answers) - 1, is_head, nugget))
        if not rows:
            raise InputError(f"{path} has no question with an answer")
    for place, title in enumerate(head or ()):
        if title not in paragraphs:
            problem = f"{path} has no article {title!r}. {suggest(title, paragraphs)}"
            raise SettingError(("head", place), problem)
    if unanswerable:
        notes.append(f"Unanswerable questions were left out: {unanswerable:,}.")
    return answers, rows


def _entries(parent: object, key: str, where: str) -> list[tuple[str, dict[str, Any]]]:
    entries = parent.get(key) if isinstance(parent, dict) else None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{where}{key}: SQuAD's format has a list of objects here")
    return [(f"{where}{key}[{place}]", entry) for place, entry in enumerate(entries)]


def _text(parent: dict[str, Any], key: str, where: str) -> str:
    if not isinstance(text := parent.get(key), str):
        raise InputError(f"{where}.{key}: SQuAD's format has text here")
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"{where}.{key}: an escape in it stands for half of a character")
    return text.strip()
