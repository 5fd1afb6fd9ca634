"""Keeps people's ids, input texts and paths out of the pages that are made to be passed on."""

import re
from collections.abc import Iterable

import pandas as pd

from ..run import Run

_PATH = re.compile(
    r"""(?:\.\./|/(?<![\w.:/<~)\]*-]/)(?<!&lt;/))(?:[^/\\\n"<>]*[^/\\\s"<>]/)+"""
    r"""|\b[A-Z]:(?:\\+[^\\\n"<>]+(?=\\+\w))*\\+(?=\w)"""
)
# The first part steps over JSON's escapes, which a match must not cut in two.
_ADDRESS = re.compile(r"(\\u[0-9a-f]{4}|\\.)|[\w.+%-]{1,64}@[\w-]+(?:\.[\w-]+)*\.[^\W\d]{2,}")
_HIDDEN = "(hidden)"


def scrubbed(text: str) -> str:
    """Text, HTML or JSON without e-mail addresses, and with only the name of each file."""
    text = _PATH.sub("", text)
    return _ADDRESS.sub(lambda found: found[1] or _HIDDEN, text) if "@" in text else text


def without_ids(texts: Iterable[str], run: Run) -> list[str]:
    """Notes and scenarios can quote a worker's id. A very short one would be an ordinary word."""
    agents = run.table("agents", ["name", "population"]).dropna()
    ids = {name for name in agents["name"] if len(name) >= (7 if name.isdecimal() else 4)}
    ids -= {*run.words.populations, *run.info["components"]}
    word = re.compile(r"[\w@+-]+(?:\.[\w@+-]+)*")
    return [word.sub(lambda one: _HIDDEN if one[0] in ids else one[0], text) for text in texts]


def may_show(run: Run, column: str) -> bool:
    """Whether a column of `items` is safe: it is not from a user's file, or it holds only names."""
    if not run.info.get("inputs") or run.words.ranks:
        return True
    if column not in run.table("items", item=[]):
        return False
    texts = (str(one) for rows in run.chunks("items", [column]) for one in rows[column].dropna())
    return all(len(one.encode()) <= 40 and one.count(" ") < 3 and "/" not in one for one in texts)


def item_names(run: Run, ids: "pd.Series[int]", names: "pd.Series[str]") -> "pd.Series[str]":
    """An item that has no name to show goes by its number."""
    shown = names.astype(object).fillna(ids) if may_show(run, "name") else ids

    def called(name: str) -> str:
        return (
            f"{run.words.item} {name}" if name.isdecimal() else f"“{name}”" if " " in name else name
        )

    return shown.astype(str).astype(object).map(called)
