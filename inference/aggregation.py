"""Inference on a requester's own file: labels, ratings or a leaderboard."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, suggest
from ..core.kinds import ByName, Kind
from ..core.mistakes import validating
from ..formats.answers.labels import in_order
from ..formats.answers.reader import AnswerFile, check_truth_fits, read_answers, read_truth
from ..formats.answers.scales import looks_like_ratings, stray_rating
from ..formats.answers.votes import holds_votes, names_contestants, votes_of
from ..formats.tables import TableFile
from .truth import DEFAULT_METHOD, PooledDawidSkene, TruthMethod

if TYPE_CHECKING:
    from .ranking import RankingMethod
    from .ratings import RatingMethod

File = str | PathLike[str]
Method = Kind | str | Mapping[str, Any] | None

_TYPES = {
    "classes": ("method", DEFAULT_METHOD),
    "scale": ("rating method", "rater_model"),
    "number": ("rating method", "rater_model"),
    "pair": ("ranking method", "bradley_terry"),
}
"""Each type's family of methods, and its default."""


@dataclass(frozen=True)
class Aggregation:
    labels: pd.DataFrame
    """`task`, `label` and `confidence`: the method's probability of that label, or for ratings its
    `confidence_`. For votes between pairs, `item`, `score`, `rank`, `rank_low` and `rank_high`."""
    workers: pd.DataFrame
    """`worker`, `reliability` and `answers`, the least reliable first. Ratings add `bias`."""
    notes: list[str]
    """What was read, what was left out and what to doubt, in sentences."""
    scored: int = 0
    """How many tasks were answered, have a true label and are not gold."""
    accuracy: float | None = None
    """On those tasks, for classes."""
    rmse: float | None = None
    """On those tasks, for ratings."""
    mae: float | None = None
    method: str = ""
    """The kind that was used."""


def aggregate(
    answers: File,
    method: Method = None,
    *,
    gold: File | None = None,
    truth: File | None = None,
    answer: str | Sequence[str] = (),
    task: str | None = None,
    worker: str | None = None,
    wide: bool = False,
    missing: str | Sequence[str] = (),
    type: str | None = None,
    range: tuple[float, float] | None = None,
) -> Aggregation:
    """Infer a label for each task of a label file or a platform's export, or rank the contestants
    of a file of votes.

    `method` is written as in a scenario, or is an estimator. It is told the labels in `gold`, and
    scored on those in `truth`. `answer`, `task` and `worker` name columns, `wide` says that each
    worker has one, and `missing` is text that means no answer. `type` is `classes`, `scale`,
    `number` or `pair`; left out, it follows from the method, or is `pair` for a file of votes and
    otherwise `classes`. A rating outside `range` is refused.
    """
    asked, type = type, _type_of(method, type)
    check_takes_range(type, range)
    if range and not range[0] < range[1]:
        raise InputError(f"the range from {range[0]:g} to {range[1]:g} is empty")
    estimator = _estimator(method, type) if type else None
    columns, missing = ([one] if isinstance(one, str) else list(one) for one in (answer, missing))
    source = TableFile(Path(answers))
    unsaid = type is None and not (columns or wide or gold or truth)
    if (type == "pair" or unsaid) and holds_votes(source, despite_labels=type == "pair"):
        from ..formats.votes import read_votes

        _refuse_for_pairs(gold=gold, truth=truth, answer=columns, task=task, wide=wide)
        votes = read_votes(source, worker=worker, missing=missing)
        return _leaderboard(_estimator(method, "pair"), votes.votes, votes.notes)

    bounds = (range or (-math.inf, math.inf)) if type in ("scale", "number") else None
    reading: dict[str, Any] = {
        "answer": columns,
        "task": task,
        "missing": missing,
        "numbers": bounds,
    }
    file = read_answers(
        source, worker=worker, wide=wide, categories=type in (None, "classes"), **reading
    )
    path = source.path
    if type == "pair" or (unsaid and names_contestants(file)):
        _refuse_for_pairs(gold=gold, truth=truth)
        return _leaderboard(_estimator(method, "pair"), *votes_of(path, file))

    notes = list(file.notes)
    told, true = (
        None if one is None else _known(Path(one), file, reading, notes) for one in (gold, truth)
    )
    if true is not None and told is not None:
        true = true[~true.index.isin(told.index)]
        if true.empty:
            raise InputError(f"every task of {truth} is gold, so none is left to score")
    estimator = estimator or _estimator(method, "classes")
    if bounds:
        if not range and (stray := stray_rating(path, file)):
            if type == "scale":
                raise InputError(stray)
            notes.append(stray)
        found = _ratings(estimator, file.answers, told, true, range, is_scale=type == "scale")
    else:
        notes += [] if asked else _about_type(path, file)
        found = _classes(estimator, file.answers, told, true)
    return replace(found, notes=notes + found.notes, scored=0 if true is None else len(true))


def _type_of(method: Method, asked: str | None) -> str | None:
    if asked is not None and asked not in _TYPES:
        raise InputError(f"there is no type {asked!r}. {suggest(asked, _TYPES)}")
    if method is None or (isinstance(method, Mapping) and "kind" not in method):
        return asked
    families = dict.fromkeys(family for family, _ in _TYPES.values())
    with validating("method"):
        chosen: Kind = ByName(*families).read(method)
    fitting = [name for name, (family, _) in _TYPES.items() if family == chosen.family]
    if asked is None and fitting:
        return fitting[-1]
    if asked not in fitting:
        usual = f" Its default is {_TYPES[asked][1]}." if asked else ""
        raise InputError(
            f"{chosen.kind_name} is no method for the type {asked or 'classes'}.{usual}"
        )
    return asked


def _estimator(method: Method, type: str) -> Any:
    family, default = _TYPES[type]
    with validating("method"):
        if method is None or (isinstance(method, Mapping) and "kind" not in method):
            if type == "classes":  # Looking a name up imports every kind, which takes a while.
                return PooledDawidSkene.model_validate(dict(method or {}))
            method = {"kind": default, **(method or {})}
        return ByName(family).read(method)


def _refuse_for_pairs(**options: object) -> None:
    if given := [name for name, value in options.items() if value]:
        raise InputError(
            f"--{given[0]} has no effect on a leaderboard. For a label a task, add --type classes."
        )


def _known(
    path: Path, file: AnswerFile, reading: dict[str, Any], notes: list[str]
) -> pd.Series[Any]:
    labels = read_truth(path, notes=notes, **reading)
    if not reading["numbers"]:  # Only the answers show that `b, a` lists ticked boxes.
        as_sets = in_order(labels, ";,")
        labels = labels.mask(as_sets.isin(file.answers["label"].unique()), as_sets)
    check_truth_fits(path, labels, file.answers)
    answered = pd.Index(file.answers["task"].unique()).get_indexer(labels.index) >= 0
    if not answered.all():
        notes.append(f"{path.name}: nobody answered {(~answered).sum():,} of its tasks.")
    labels = labels[answered]
    if not reading["numbers"] and len(
        unseen := labels[~labels.isin(file.answers["label"].unique())]
    ):
        notes.append(f"{path.name}: nobody gave the label {unseen.iloc[0]!r}.")
    return pd.Series(labels)


def _about_type(path: Path, file: AnswerFile) -> list[str]:
    if file.sides is not None and file.sides.shape[1]:
        names = " and ".join(file.sides.columns)
        return [f"{path.name}: for a leaderboard of what {names} hold, add --type pair."]
    if looks_like_ratings(file.answers):
        return [
            f"{path.name}: the labels look like ratings, but were taken as classes with no order. "
            "For ratings, add --type scale or --type number."
        ]
    return []


def _classes(
    method: TruthMethod,
    answers: pd.DataFrame,
    told: pd.Series[Any] | None,
    true: pd.Series[Any] | None,
) -> Aggregation:
    inferred = method.fit_predict(answers, told)
    return Aggregation(
        _by_task(inferred, method.confidence_),
        _by_worker(method.reliabilities_, answers),
        method.notes_,
        accuracy=None if true is None else float((inferred[true.index] == true).mean()),
        method=method.kind_name,
    )


def _ratings(
    method: RatingMethod,
    answers: pd.DataFrame,
    told: pd.Series[Any] | None,
    true: pd.Series[Any] | None,
    bounds: tuple[float, float] | None,
    *,
    is_scale: bool,
) -> Aggregation:
    inferred = method.fit_predict(answers, told)
    if is_scale and not bounds:
        seen = pd.concat([answers["label"], told])
        bounds = seen.min(), seen.max()
    if bounds:  # Taking off a rater's bias can leave the scale.
        inferred = inferred.clip(*bounds)
    workers = _by_worker(method.reliabilities_, answers)
    workers["bias"] = workers["worker"].map(method.biases_)
    found = Aggregation(
        _by_task(inferred, method.confidence_), workers, [], method=method.kind_name
    )
    if true is None:
        return found
    errors = (inferred[true.index] - true).to_numpy()
    return replace(found, rmse=float(np.sqrt(np.mean(errors**2))), mae=float(np.abs(errors).mean()))


def _leaderboard(method: RankingMethod, votes: pd.DataFrame, notes: list[str]) -> Aggregation:
    method.fit(votes)
    workers = _by_worker(method.reliabilities_, votes)
    return Aggregation(method.leaderboard_, workers, notes + method.notes_, method=method.kind_name)


def _by_task(labels: pd.Series[Any], confidence: pd.Series[float]) -> pd.DataFrame:
    table = pd.DataFrame({"label": labels, "confidence": confidence})
    if table.index.str.fullmatch("[0-9]+").all():
        table = table.sort_index(key=lambda tasks: tasks.str.len(), kind="stable")
    return table.reset_index()


def _by_worker(reliabilities: pd.Series[float], answers: pd.DataFrame) -> pd.DataFrame:
    workers = reliabilities.sort_values(kind="stable").reset_index()
    workers["answers"] = answers["worker"].value_counts()[workers["worker"]].to_numpy()
    return workers


def check_takes_range(type: str | None, range: tuple[float, float] | None) -> None:
    if range and type not in ("scale", "number"):
        raise InputError("a range is for ratings. Add --type scale or --type number.")
