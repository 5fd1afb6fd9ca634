"""How easily machines pass a designer's own checks."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.errors import InputError, suggest
from ...core.streams import Stream, key_of
from ...formats.check import Check
from ...formats.check_files import find_options, read_checks
from ...formats.qsf import Question
from .hardening import Hardening, harden
from .qsf_checks import read_qsf
from .solver import Solver


class Found(NamedTuple):
    checks: list[Check]
    undecided: list[Question]
    """Likely checks of a `.qsf` whose answer neither the file nor the user has given."""


def gather_checks(
    path: str | Path, answers: Mapping[str, str] | None = None, leave_out: Iterable[str] = ()
) -> Found:
    """The checks of a `.qsf`, JSON Lines or a table, with the user's corrections.

    `answers` gives the right option by id, and makes a check of any question in a `.qsf`.
    Between several options, `|` lets any of them pass and `&` needs them all.
    """
    path = Path(path)
    survey = read_qsf(path) if path.suffix.lower() == ".qsf" else None
    checks = {check.id: check for check in (survey.checks if survey else read_checks(path))}
    undecided = {question.id: question for question in (survey.undecided if survey else ())}
    questions = {question.id: question for question in (survey.questions if survey else ())}
    questions |= undecided
    ids = list(dict.fromkeys([*questions, *checks]))
    answers, leave_out = answers or {}, set(leave_out)
    for name in (*answers, *sorted(leave_out)):
        if name not in ids:
            raise InputError(
                f"{path} has no choice question with the id {name!r}. {suggest(name, ids)}"
            )
    for name, answer in answers.items():
        try:
            checks[name] = _answered(checks.get(name) or questions[name], answer)
        except InputError as error:
            raise InputError(f"the answer to {name}: {error}") from None
    kept = [name for name in ids if name not in leave_out]
    return Found(
        [checks[name] for name in kept if name in checks],
        [undecided[name] for name in kept if name in undecided and name not in checks],
    )


def _answered(asked: Check | Question, answer: str) -> Check:
    if isinstance(asked, Question):
        asked = Check(asked.id, "other", asked.wording, asked.options, (0,))
    try:
        return replace(asked, correct=find_options(answer, asked.options), need="any")
    except InputError:
        if "&" not in answer:
            raise
    right = [n for part in answer.split("&") for n in find_options(part.strip(), asked.options)]
    return replace(asked, correct=tuple(right), need="all")


def pass_rates(
    checks: Sequence[Check],
    solvers: Sequence[Solver],
    hardenings: Sequence[Hardening],
    progress: Callable[[float], None] | None = None,
) -> pd.DataFrame:
    """A row for each solver, and a column for the plain wording, each hardening, and all together.

    A rate is the mean chance of passing when ties are broken at random.
    """
    steps = [[], *([one] for one in hardenings), *([hardenings] if len(hardenings) > 1 else [])]
    names = ["plain", *(one.kind_name for one in hardenings), "together"][: len(steps)]
    wordings = [harden(check, step) for step in steps for check in checks]
    chances = []
    for solver, check in product(solvers, wordings):
        chances.append(solver.pass_chance(check))
        if progress:
            progress(len(chances) / len(solvers) / len(wordings))
    rates = np.reshape(chances, (len(solvers), len(steps), len(checks))).mean(axis=2)
    return pd.DataFrame(rates, pd.Index(map(_label, solvers), name="solver"), names)


def answer_sheet(checks: Sequence[Check], solvers: Sequence[Solver], seed: int = 0) -> pd.DataFrame:
    """A row for each solver and check. `chosen` has positions from 0, and `option` their texts."""
    rows = []
    for solver, check in product(solvers, checks):
        chosen = solver.choose(check, Stream(key_of(seed, check.id, check.text)))
        positions = "|".join(map(str, chosen))
        texts = " | ".join(check.options[place] for place in chosen)
        rows.append((check.id, positions, int(check.is_passed_by(chosen)), texts, _label(solver)))
    return pd.DataFrame(rows, columns=["id", "chosen", "passed", "option", "solver"])


def _label(solver: Solver) -> str:
    """The kind, with any settings that are not the defaults."""
    changed = solver.model_dump(mode="json", exclude_defaults=True, exclude={"kind"})
    settings = ", ".join(f"{key}: {json.dumps(value)}" for key, value in changed.items())
    return f"{solver.kind_name} ({settings})" if changed else solver.kind_name
