"""An agent's events in words, for its trace and for the figure of its life."""

import pandas as pd

from ..core.units import HOUR
from .measures import OUTCOMES, outcomes
from .run import Run
from .wording import number, phrase

SUGGESTED = "suggested"
"""The column of `events` with what the platform showed an agent, if any population `sees`."""
_SHOWN = (
    "time", "agent", "event", "item", "answer", "correct", "disguised", "assignment", "field",
    "value", SUGGESTED,
)  # fmt: skip


def is_short(events: int, answers: int, answering: float) -> bool:
    """Whether a time axis would show a life as one bar. It was `answering` for so many seconds."""
    if not answers:
        return 0 < events <= 10
    return answering == 0 or (answering <= HOUR and events <= 200)


def in_words(rows: pd.DataFrame, run: Run) -> pd.DataFrame:
    """Rows of `events` as text. The columns' names are headings, and the last is `Details`."""
    words = run.words
    items = run.table("items", item=rows["item"].dropna().unique()).drop_duplicates("item")
    items = items.set_index("item")

    def of_item(column: str) -> pd.Series:
        found = items[column] if column in items else pd.Series(dtype=object)
        return _text(rows["item"].map(found.astype(object)))

    ids, texts = _text(rows["item"]), of_item(words.item_text)
    texts = texts.where(texts != "", of_item("name"))
    said = [
        ("Event", rows["event"].astype(object).map(words.event)),
        (phrase(words.item), ids.where(texts == "", ids + ": " + texts)),
    ]
    for column in words.columns:
        cells = _text(rows[column.name]) if column.name in rows else of_item(column.name)
        if column.texts:
            cells = cells.map(_texts_by_id(run, *column.texts)).fillna(cells)
        said.append((column.heading, cells))
    if SUGGESTED in rows:
        said.append(("It was shown", _text(rows[SUGGESTED])))
    verdicts = pd.Series(outcomes(rows), rows.index).map(
        {place: words.outcome(name) for place, name in enumerate(OUTCOMES[:-1])}
    )
    said += [
        (phrase(words.answer), _text(rows["answer"])),
        (f"The {words.answer} was", _text(verdicts.where(rows["event"] == "answer"))),
        (
            "Details",
            _details(rows.drop(columns=[one.name for one in words.columns], errors="ignore")),
        ),
    ]
    return pd.concat([cells.rename(heading) for heading, cells in said], axis=1)


def _text(cells: pd.Series) -> pd.Series:
    """Missing is empty, and a number has at most six digits."""
    codes, found = pd.factorize(cells)
    texts = pd.Series([*map(_short, found), ""], dtype=object)
    return texts.take(codes).set_axis(cells.index)


def _short(value: object) -> str:
    text = str(value)
    is_long_number = (
        len(text) > 9 and "." in text and text.lstrip("-").replace(".", "", 1).isdecimal()
    )
    return f"{float(text):.6g}" if is_long_number else text


def _texts_by_id(run: Run, ids: str, texts: str) -> dict[str, str]:
    """Empty for a folder that lacks those columns."""
    if not {ids, texts} <= set(run.table("items", item=[])):
        return {}
    pairs = run.table("items", [ids, texts]).dropna().drop_duplicates(ids)
    return dict(zip(_text(pairs[ids]), pairs[texts], strict=True))


def _details(rows: pd.DataFrame) -> pd.Series:
    """The remaining columns, an environment's own included, as one line of text."""
    text = pd.Series("", rows.index, dtype=object)

    def add(said: pd.Series) -> None:
        if len(said):
            text[said.index] += ", " + said.astype(object)

    for column in rows.columns.difference(list(_SHOWN), sort=False):
        cells = rows[column].dropna()
        if column == "seconds":
            add(cells.map("{:.0f} s".format))
        else:
            shown = cells.astype(object).map(number if cells.dtype.kind == "f" else str)
            add(shown.map(("by " if column == "component" else f"{column}: ").__add__))
    changes = rows[["field", "value"]].dropna().astype(str)
    add(changes["field"] + " → " + changes["value"])
    return text.str[2:]
