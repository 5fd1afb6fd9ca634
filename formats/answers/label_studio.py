"""Label Studio's exports. JSON has a record a task, with its annotations inside. JSON-MIN, CSV and
TSV have a row an annotation, with the task's data beside the answers and nothing to tell them
apart."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.errors import InputError
from ..tables import column_key, flat_table, json_text
from .exports import Export, column, lists_in, parsed, pick, starting, varying
from .labels import ranked, ticked
from .names import REMARKS
from .questions import are_labels
from .values import respelt

_ANNOTATIONS = ("annotations", "completions")
_OWN = {
    "id", "annotator", "annotationid", "createdat", "updatedat", "leadtime", "agreement", "history",
    "wascancelled",
}  # fmt: skip
_USUAL_INPUTS = re.compile(
    r"_data_.*|(text|question|prompt|answer|response|reply|context|input|output|title|sentence|image"
    r"|audio|video|html|url|source|model|left|right)([ _-]?(\d+|a|b|id))?",
    re.IGNORECASE,
)
_SIDES = (("left", "right"), ("1", "2"), ("a", "b"), ("x", "y"), ("0", "1"))


def matches(header: Sequence[str]) -> bool:
    keys = set(map(column_key, header))
    nested = any(name in header for name in _ANNOTATIONS) and any(
        name.startswith("data.") for name in header
    )
    return nested or (
        {"id", "annotator", "annotationid"} <= keys
        and not keys.isdisjoint({"leadtime", "updatedat"})
    )


def read(path: Path, table: pd.DataFrame) -> Export:
    is_flat = "annotationid" in map(column_key, table.columns)
    return _flat(table) if is_flat else _nested(path, table)


def _nested(path: Path, tasks: pd.DataFrame) -> Export:
    cells = column(tasks, *_ANNOTATIONS)
    assert cells is not None
    places, answers = [], []
    about: list[dict[str, Any]] = []
    kinds: dict[str, str] = {}
    for place, listed in enumerate(lists_in(path, cells)):
        try:
            results = [_results(annotation, kinds) for annotation in listed]
        except (AttributeError, KeyError, TypeError):
            where = f"{path}, {tasks.index.name or 'line'} {tasks.index[place]}"
            raise InputError(f"{where}: an annotation is not as Label Studio writes it") from None
        items = sorted({item for found in results for item in found}) or [""]
        for annotation, found in zip(listed, results, strict=True):
            for item in items:
                answers.append(found.get(item, {}))
                places.append(place)
                about.append(
                    _about(annotation)
                    | {"item": item, "assignment": len(about) - items.index(item)}
                )
    if not places:
        raise InputError(f"{path} holds no answers: none of its tasks is annotated")
    rows, fields = flat_table(path, about), flat_table(path, answers)
    inputs = starting(tasks, "data.").iloc[places].rename(columns=lambda name: name[5:])
    ids = column(tasks, "id")
    rows["task"] = [str(n + 1) for n in places] if ids is None else ids.iloc[places].array
    rows["task"] += rows["item"]
    order = _oldest_first(rows["annotation"])
    rows, fields, inputs = (
        frame.set_axis(inputs.index).iloc[order] for frame in (rows, fields, inputs)
    )
    if fields.columns.empty and (rows["cancelled"] != "true").any():
        raise InputError(
            f"{path} has no choices, ratings, numbers or pairwise answers. Regions and spans "
            "cannot be read."
        )
    is_true = rows["ground_truth"] == "true"
    return Export(
        rows[["task", "worker", "time", "changed", "seconds", "assignment"]],
        fields,
        [name for name in fields if kinds[name] != "textarea"] or list(fields.columns),
        left_out={"of cancelled annotations": rows["cancelled"] == "true"},
        gold={name: fields[name].where(is_true, "") for name in fields.columns if is_true.any()},
        inputs=inputs,
        # A question about the whole task is not asked of its items, nor the other way round.
        blank="absent" if (rows["item"] == "").nunique() > 1 else "submitted",
        ratings=[name for name in fields.columns if kinds[name] in ("rating", "number")],
        sides={name: _sides(inputs) for name in fields.columns if kinds[name] == "pairwise"},
    )


def _about(annotation: dict[str, Any]) -> dict[str, Any]:
    user = annotation.get("completed_by")
    return {
        "worker": user.get("email") or user.get("id") if isinstance(user, dict) else user,
        "annotation": annotation.get("id"),
        "time": annotation.get("created_at"),
        "changed": annotation.get("updated_at") or annotation.get("created_at"),
        "seconds": annotation.get("lead_time"),
        "cancelled": bool(annotation.get("was_cancelled") or annotation.get("skipped")),
        "ground_truth": bool(annotation.get("ground_truth")),
    }


def _results(annotation: dict[str, Any], kinds: dict[str, str]) -> dict[str, dict[str, str]]:
    """The answer to each control: for the task under a blank, and for each of its items, such as
    pages, under `:0`, `:1` and so on. `kinds` learns the controls' types."""
    found: dict[str, dict[str, str]] = {}
    for result in annotation.get("result") or []:
        if (label := _label(result.get("value"))) is not None:
            name = json_text(result["from_name"])
            item = "" if result.get("item_index") is None else f":{json_text(result['item_index'])}"
            found.setdefault(item, {})[name] = label
            kinds[name] = str(result.get("type")).lower()
    return found


def _label(value: Any) -> str | None:
    """`None` for a region or a span, even one with choices of its own."""
    if not isinstance(value, dict) or not value.keys().isdisjoint({"start", "x", "points"}):
        return None
    for key in ("rating", "number", "selected"):
        if key in value:
            return "" if value[key] == "none" else json_text(value[key])
    if isinstance(buckets := value.get("ranker"), dict):
        return " / ".join(map(ranked, buckets.values()))
    for key in ("choices", "taxonomy", "text"):
        if isinstance(options := value.get(key), list):
            return ticked([" > ".join(o) if isinstance(o, list) else o for o in options])
    return None


def _flat(table: pd.DataFrame) -> Export:
    rows = pick(
        table,
        task="id",
        worker="annotator",
        time="created_at",
        changed="updated_at",
        seconds="lead_time",
    )
    ids = pick(table, annotation="annotation_id", cancelled="was_cancelled")
    order = _oldest_first(ids["annotation"])
    rows, ids, table = rows.iloc[order], ids.iloc[order], table.iloc[order]
    fields = table.loc[:, [column_key(name) not in _OWN for name in table.columns]]
    fields, controls, pairwise = _unpacked(fields.loc[:, ~fields.columns.duplicated()])
    left_out = {
        "of tasks with no annotation": (ids["annotation"] == "")
        & rows["worker"].isin(["", "{}", "None"])
    }
    if "cancelled" in ids:
        left_out["of cancelled annotations"] = ids["cancelled"].str.lower() == "true"
    asked = [name for name in fields.columns if not REMARKS.fullmatch(name.lower())]
    differing = varying(fields, rows["task"])
    likely = [
        name
        for name in asked
        if name in controls or (name in differing and are_labels(fields[[name]], rows["task"]))
    ]
    if not likely:  # The workers never differ, or there is one to a task.
        likely = [n for n in asked if n in differing or not _USUAL_INPUTS.fullmatch(n)] or asked
    return Export(
        rows,
        fields,
        likely,
        left_out=left_out,
        inputs=table,
        sides={name: _sides(fields.drop(columns=controls)) for name in pairwise},
        is_guessed=True,
        blank="submitted",
        ratings=[
            name
            for name in controls
            if name in table and table[name].str.contains('"rating"').any()
        ],
    )


def _unpacked(fields: pd.DataFrame) -> tuple[pd.DataFrame, list[str], list[str]]:
    """Anything but a single choice is written as JSON. Also gives the columns that were, and those
    of them that are pairwise."""
    columns: dict[str, pd.Series[str]] = {}
    controls, pairwise = {}, []
    for title, cells in fields.items():
        name, spellings = str(title), {}
        if name.endswith(".choices"):  # In JSON-MIN, the rows with several choices.
            name = name.removesuffix(".choices")
            spellings = {text: ticked(parsed(text) or []) for text in cells.unique() if text}
        for text in cells[cells.str.startswith(("[", "{"))].unique():
            value = parsed(text)
            if isinstance(value, list) and len(value) == 1:
                value = value[0]
            if (
                isinstance(value, dict)
                and "text" not in value
                and (label := _label(value)) is not None
            ):
                spellings[text] = label
                pairwise += [name] * ("selected" in value and name not in pairwise)
        if spellings:
            controls[name] = True
        cells = respelt(cells, spellings)
        columns[name] = cells.where(cells != "", columns.get(name, ""))
    return pd.DataFrame(columns, index=fields.index), list(controls), pairwise


def _oldest_first(annotation_ids: pd.Series[str]) -> Any:
    """The converter lists a task's newest annotation first, and of a worker's the last counts."""
    return pd.to_numeric(annotation_ids, errors="coerce").to_numpy(float).argsort(kind="stable")


def _sides(inputs: pd.DataFrame) -> pd.DataFrame:
    """The two columns that name what was compared, such as `model_a` and `model_b`, or none. Of
    several such pairs, names recur more than the texts that they wrote."""
    titles = {column_key(name): name for name in inputs.columns}
    pairs = [
        [name, titles[twin]]
        for key, name in titles.items()
        for left, right in _SIDES
        for twin in (key.removesuffix(left) + right, right + key.removeprefix(left))
        if twin in titles
    ]
    return inputs[min(pairs, key=lambda pair: inputs[pair].stack().nunique(), default=[])]
