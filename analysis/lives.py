"""An agent's events in words, for its trace and for the figure of its life."""

import json
from collections.abc import Callable
from typing import Any

import pandas as pd

from ..core.units import HOUR
from .measures import OUTCOMES, outcomes
from .run import Run
from .times import Calendar
from .wording import number, phrase

SUGGESTED = "suggested"
"""The column of `events` with what the platform showed an agent, if any population `sees`."""
_SHOWN = (
    "time", "agent", "event", "item", "answer", "correct", "disguised", "assignment", "field",
    "value", "unfair", SUGGESTED,
)  # fmt: skip


def is_short(events: int, answers: int, answering: float) -> bool:
    """Whether a time axis would show a life as one bar. It was `answering` for so many seconds."""
    if not answers:
        return 0 < events <= 10
    return answering == 0 or (answering <= HOUR and events <= 200)


def in_words(rows: pd.DataFrame, run: Run, may_show: Callable[[str], bool] = bool) -> pd.DataFrame:
    """Rows of `events` as text. The columns' names are headings, and the last is `Details`.

    `may_show` says whether a column of `items` may be quoted.
    """
    words = run.words
    items = run.table("items", item=rows["item"].dropna().unique()).drop_duplicates("item")
    items = items.set_index("item")

    def of_item(column: str) -> pd.Series:
        found = items[column] if column in items else pd.Series(dtype=object)
        return _text(rows["item"].map(found.astype(object)))

    def worded(answers: pd.Series) -> pd.Series:
        """The option or the contestant that an answer stands for."""
        for side in ("left", "right") if words.ranks else ():
            answers = answers.mask((answers == side) & (of_item(side) != ""), of_item(side))
        if "options" in items:
            choices = _options(items, run)
            said = [_option(*pair) for pair in zip(answers, rows["item"].map(choices), strict=True)]
            answers = pd.Series(said, rows.index, dtype=object)
        return answers

    ids, texts = _text(rows["item"]), of_item("name" if may_show("name") else "")
    if words.item_text != "name":  # The wording of a question is its author's, and no input.
        texts = of_item(words.item_text).mask(lambda own: own == "", texts)
    targets = of_item("targeted_by")
    if words.ranks:
        aimed = [one.dropna() for one in run.chunks("items", ["item", "targeted_by"])]
        names = run.table("items", ["name", "targeted_by"], item=pd.concat(aimed)["item"])
        for side in ("left", "right"):
            rings = _text(of_item(side).map(dict(names.itertuples(False, None))))
            targets = targets.mask(rings != "", rings)
    said = [
        ("Event", rows["event"].astype(object).map(words.event)),
        (phrase(words.item), ids.where(texts == "", texts if words.ranks else ids + ": " + texts)),
        ("Target of", targets),
    ]
    for column in words.columns:
        cells = _text(rows[column.name]) if column.name in rows else of_item(column.name)
        if column.texts and may_show(column.texts[1]):
            cells = cells.map(texts_by_id(run, *column.texts)).fillna(cells)
        said.append((column.heading, cells))
    if SUGGESTED in rows:
        said.append(("It was shown", worded(_text(rows[SUGGESTED]))))
    verdicts = pd.Series(outcomes(rows), rows.index).map(
        {place: words.outcome(name) for place, name in enumerate(OUTCOMES[:-1])}
    )
    said += [
        (phrase(words.answer), worded(_text(rows["answer"]))),
        (f"The {words.answer} was", _text(verdicts.where(rows["event"] == "answer"))),
        ("Details", _details(rows, run)),
    ]
    return pd.concat([cells.rename(heading) for heading, cells in said], axis=1)


def _options(items: pd.DataFrame, run: Run) -> dict[Any, list[str]]:
    """The words of each question's options. A generated scale runs from disagree to agree."""
    labels = items.get("labels", pd.Series(dtype=object)).dropna()
    found = {item: json.loads(text) for item, text in labels.items()}
    questionnaire = (run.settings.get("environment") or {}).get("questionnaire")
    if isinstance(questionnaire, dict) and isinstance(questionnaire.get("items"), int):
        for item, points in items["options"][items["kind"] == "opinion"].to_dict().items():
            side = ["strongly {}"] * (points > 3) + ["{}"] * (points // 2 - (points > 3))
            words = [one.format("disagree") for one in side] + ["neither"] * (points % 2)
            words += [one.format("agree") for one in reversed(side)]
            found[item] = [f"{word} ({at} of {points})" for at, word in enumerate(words, 1)]
    return found


def _option(answer: str, options: Any) -> str:
    """Answers count from 1."""
    is_known = isinstance(options, list) and answer.isdecimal() and 0 < int(answer) <= len(options)
    return str(options[int(answer) - 1]) if is_known else answer


def _rejected(rows: pd.DataFrame, run: Run) -> pd.Series:
    """For each rejection, which of the agent's turns it was, and when that was handed in."""
    rejections = rows[rows["event"] == "reject"].dropna(subset=["agent", "assignment"])
    columns, agents = ["time", "agent", "assignment"], rejections["agent"].unique()
    pieces = run.chunks("events", columns, event="answer", agent=agents)
    if not (found := [piece.drop_duplicates("assignment") for piece in pieces]):
        return pd.Series(dtype=object)
    turns, calendar = pd.concat(found).drop_duplicates("assignment"), Calendar.of(run.info)
    turns = turns.assign(place=turns.groupby("agent").cumcount().to_numpy() + 1)
    turns = turns[turns["assignment"].isin(rejections["assignment"])]
    said = {
        assignment: f"{run.words.turn} {place} of {calendar.instant(time)}"
        for time, _, assignment, place in turns.itertuples(False, None)
    }
    return rejections["assignment"].map(said).dropna()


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


def texts_by_id(run: Run, ids: str, texts: str) -> dict[str, str]:
    """Empty for a folder that lacks those columns."""
    if not {ids, texts} <= set(run.table("items", item=[])):
        return {}
    pairs = run.table("items", [ids, texts]).dropna().drop_duplicates(ids)
    return dict(zip(_text(pairs[ids]), pairs[texts], strict=True))


def _details(rows: pd.DataFrame, run: Run) -> pd.Series:
    """The remaining columns, an environment's own included, as one line of text."""
    text = pd.Series("", rows.index, dtype=object)

    def add(said: pd.Series) -> None:
        if len(said):
            text[said.index] += ", " + said.astype(object)

    add(_rejected(rows, run))
    shown_apart = [*_SHOWN, *(one.name for one in run.words.columns)]
    for column in rows.columns.difference(shown_apart, sort=False):
        cells = rows[column].dropna()
        if column == "seconds":
            add(cells.map("{:.0f} s".format))
        else:
            shown = cells.astype(object).map(number if cells.dtype.kind == "f" else str)
            add(shown.map(("by " if column == "component" else f"{column}: ").__add__))
    add(rows["value"][rows["field"].isna()].dropna().astype(str))
    changes = rows[["field", "value"]].dropna().astype(str)
    add(changes["field"] + " → " + changes["value"])
    return text.str[2:]
