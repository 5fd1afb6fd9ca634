"""doccano's export: a zip with a file for each annotator, and in it a record for each example."""

from __future__ import annotations

from pathlib import PurePosixPath

import pandas as pd

from ...core.errors import InputError
from ...core.files import SeveralFilesError
from ..options import ReadOptions
from ..tables import TableFile, has_columns, pick_columns
from .labels import NOTHING, SEPARATOR
from .values import is_kept, missing_or_kept

_COLUMNS = {"id": (), "text": ("data", "filename"), "label": ("cats",)}


def unpacked(archive: SeveralFilesError, options: ReadOptions) -> TableFile:
    """The files as one table of task, worker and label. If they are not doccano's, the archive is
    refused as it would have been."""
    parts = []
    for source in archive.sources():
        file = TableFile(source, encoding=options.encoding, has_option=True)
        if not file.has_header(has_columns(_COLUMNS)):
            raise archive
        table = file.table(has_columns(_COLUMNS), "labels")
        if {"worker", "annotator", "user"} & set(table.columns):
            raise archive
        part = pick_columns(source.path, table, {"task": ("id",), "label": ("cats",)})
        if source.suffix == ".csv":
            part["label"] = part["label"].str.replace("#", SEPARATOR)
        parts.append(part.assign(worker=PurePosixPath(source.name).stem))
    answers = pd.concat(parts, ignore_index=True)
    if not answers.duplicated("task").any():  # Such as a training set and a test set.
        raise archive
    answers["label"] = _with_empties(archive, answers, options)
    return TableFile(answers, str(archive.path))


def _with_empties(
    archive: SeveralFilesError, answers: pd.DataFrame, options: ReadOptions
) -> pd.Series[str]:
    """doccano lists every example for every annotator, so no label can mean that it was not seen.
    That is evident if each answer has one label and nearly every example has an answer."""
    labels = answers["label"]
    empty = labels.isin(["", "[]"])
    if is_kept(NOTHING, options) or NOTHING in options.missing or not empty.any():
        return labels.mask(empty, NOTHING)
    has_sets = labels.str.contains(r'\||", "').any() or labels[~empty].nunique() < 2
    if has_sets or (~empty).groupby(answers["task"]).any().mean() < 0.9:
        raise InputError(
            f"{archive.path}: {empty.sum():,} records have no label, which doccano writes both for "
            f"ticking nothing and for an example that was not seen. {missing_or_kept(NOTHING)}"
        )
    return labels.mask(empty, "")
