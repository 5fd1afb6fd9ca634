"""`inspect`: who in a real job's file is suspect, written to a folder."""

from __future__ import annotations

import json
import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ...analysis.report.inspection import findings, inspection_page
from ...core.errors import InputError, suggest
from ...core.run_folder import write_atomically
from ...formats.answers.reader import AnswerFile, check_truth_fits, read_answers, read_truth
from ...formats.answers.scales import looks_like_ratings, stray_rating
from ...formats.answers.votes import holds_votes, names_contestants, votes_of
from ...formats.spreadsheet import check_outputs, to_csv
from ...formats.tables import TableFile
from ...formats.votes import is_vote_file, read_votes
from ...inference.aggregation import check_takes_range
from ...inference.inspection import Inspection, inspect_answers
from ...inference.inspection.inspection import TYPES

REPORT = "report.html"
_FILES = ("workers.csv", "check_next.csv", "disputes.csv", "inspect.json", REPORT)


@dataclass(frozen=True)
class Reading:
    """The options that say how to read a file of answers."""

    type: str | None
    answer: Sequence[str] = ()
    task: str | None = None
    worker: str | None = None
    wide: bool = False
    missing: Sequence[str] = ()
    range: tuple[float, float] | None = None

    @property
    def shared(self) -> dict[str, Any]:
        """What holds for known labels too."""
        is_rating = self.type in ("scale", "number")
        numbers = (self.range or (-math.inf, math.inf)) if is_rating else None
        return {
            "answer": self.answer,
            "task": self.task,
            "missing": self.missing,
            "numbers": numbers,
        }

    def flags(self) -> list[str]:
        named = [
            ("--type", None if self.type == "classes" else self.type),
            ("--task", self.task),
            ("--worker", self.worker),
            ("--range", self.range and f"{self.range[0]:g}..{self.range[1]:g}"),
            *(("--answer", one) for one in self.answer),
            *(("--missing", one) for one in self.missing),
        ]
        words = [word for flag, value in named if value for word in (flag, value)]
        return words + ["--wide"] * self.wide


def inspect(
    answers: str | Path,
    out: str | Path,
    *,
    gold: str | Path | None = None,
    models: str | Path | None = None,
    type: str | None = None,
    answer: str | Sequence[str] = (),
    task: str | None = None,
    worker: str | None = None,
    wide: bool = False,
    missing: str | Sequence[str] = (),
    range: tuple[float, float] | None = None,
    force: bool = False,
) -> Inspection:
    """Look for rings, guessers, speeders, copied accounts and pasters in a file of answers, and
    write the findings to the folder `out`.

    `gold` is a file of known labels, and `models` one of answers whose workers are language models.
    The other arguments say how to read the answers, as for `aggregate`.
    """
    if type is not None and type not in TYPES:
        raise InputError(f"there is no type {type!r}. {suggest(type, TYPES)}")
    check_takes_range(type, range)
    path, folder = Path(answers), Path(out)
    gold, models = (None if one is None else Path(one) for one in (gold, models))
    check_outputs([folder / name for name in _FILES], [path, gold, models], force=force)

    answer, missing = ([one] if isinstance(one, str) else list(one) for one in (answer, missing))
    notes: list[str] = []
    asked = Reading(type, answer, task, worker, wide, missing, range)
    frame, reading = read_job(path, asked, notes, times=True)
    assert reading.type is not None
    found = inspect_answers(
        frame,
        type=reading.type,
        gold=None if gold is None else read_gold(gold, reading, frame, notes),
        models=None if models is None else _read_models(models, reading, notes),
    )
    found = replace(found, notes=notes + found.notes)

    again = [
        "crowdproof",
        "inspect",
        path,
        *reading.flags(),
        *(["--models", models] if models else []),
    ]
    again += ["--gold", gold or "checked.csv", "--out", folder, "--force"]
    _write(folder, found, path.name, shlex.join(map(str, again)))
    return found


def summary(found: Inspection) -> dict[str, Any]:
    """What `inspect.json` holds."""
    blocs = found.blocs.astype(object).where(found.blocs.notna(), None)
    return {
        "ring": found.ring,
        "sure": found.sure,
        "alpha": found.alpha,
        "type": found.type,
        "tasks": found.n_tasks,
        "workers": len(found.workers),
        "answers": int(found.workers["answers"].sum()),
        "blocs": blocs.to_dict("records"),
        "suspects": dict(found.suspects),
        "notes": found.notes,
    }


def sentences(found: Inspection) -> list[str]:
    """The findings, as the page opens with them."""
    return findings(summary(found))


def _write(folder: Path, found: Inspection, name: str, command: str) -> None:
    facts = summary(found)
    page = inspection_page(
        name, facts, found.workers, found.check_next, found.disputes, command=command
    )
    tables = (found.workers.drop(columns="answers").round(6), found.check_next, found.disputes)
    texts = [*map(to_csv, tables), json.dumps(facts, indent=2, ensure_ascii=False) + "\n", page]
    for file, text in zip(_FILES, texts, strict=True):
        write_atomically(folder / file, text)


def read_job(
    path: Path, reading: Reading, notes: list[str], *, times: bool
) -> tuple[pd.DataFrame, Reading]:
    """The answers or votes, and the reading with its type settled."""
    source = TableFile(path)
    is_open = reading.type is None and not (reading.answer or reading.wide)
    is_pair = reading.type == "pair"
    if (is_pair or is_open) and holds_votes(source, despite_labels=is_pair):
        given = {"--answer": reading.answer, "--task": reading.task, "--wide": reading.wide}
        if flags := [flag for flag, value in given.items() if value]:
            raise InputError(f"{flags[0]} has no effect on a file of votes between pairs")
        votes = read_votes(source, worker=reading.worker, missing=reading.missing)
        notes += votes.notes
        return votes.votes, replace(reading, type="pair")

    file = _with_times(source, reading, notes) if times else _answers(source, reading, times=False)
    if is_pair or (is_open and names_contestants(file)):
        pairs, about_pairs = votes_of(path, file)
        notes += about_pairs
        more = file.answers.drop(columns=["worker", "label"])
        return pairs.join(more), replace(reading, type="pair")
    notes += file.notes
    if reading.type is None and looks_like_ratings(file.answers):
        notes.append(
            f"{path.name}: the labels look like ratings, but were taken as classes with no order. "
            "For ratings, add --type scale or --type number."
        )
    if reading.shared["numbers"] and not reading.range and (stray := stray_rating(path, file)):
        if reading.type == "scale":
            raise InputError(stray)
        notes.append(stray)
    return file.answers, replace(reading, type=reading.type or "classes")


def _answers(source: TableFile, reading: Reading, *, times: bool) -> AnswerFile:
    return read_answers(
        source, times=times, worker=reading.worker, wide=reading.wide, **reading.shared
    )


def _with_times(source: TableFile, reading: Reading, notes: list[str]) -> AnswerFile:
    """Times serve one check only, so unreadable ones do not stop the others."""
    try:
        return _answers(source, reading, times=True)
    except InputError as error:
        if not source.path.is_file():  # A pipe can be read only once.
            raise
        file = _answers(TableFile(source.path), reading, times=False)
        notes.append(f"Work times were left out: {str(error).partition('. ')[0]}.")
        return file


def read_gold(
    path: Path, reading: Reading, answers: pd.DataFrame, notes: list[str]
) -> pd.Series[Any]:
    gold = read_truth(path, notes=notes, **reading.shared)
    if reading.type == "pair":
        return gold
    check_truth_fits(path, gold, answers)
    if unanswered := int((~gold.index.isin(answers["task"].unique())).sum()):
        notes.append(f"{path.name}: nobody answered {unanswered:,} of its tasks.")
    return gold


def _read_models(path: Path, reading: Reading, notes: list[str]) -> pd.DataFrame:
    """The file may be laid out as the answers are, or be a plain table."""
    if reading.type == "pair" and is_vote_file(path):
        # Its note that each vote is a different voter's does not hold for a model.
        return read_votes(path, missing=reading.missing).votes
    try:
        return read_job(path, reading, notes, times=False)[0]
    except InputError:
        plain = Reading(reading.type, missing=reading.missing, range=reading.range)
        if plain == reading:
            raise
        return read_job(path, plain, notes, times=False)[0]
