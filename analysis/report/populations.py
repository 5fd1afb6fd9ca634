"""Whose view a method keeps, and whom it trusts and punishes."""

from collections.abc import Iterator

from markupsafe import Markup

from ..populations import split_metrics
from ..run import Run
from . import page
from .page import sentence
from .story import TOLD, ranking


def of_populations(run: Run) -> Iterator[Markup]:
    """The headline as each population sees the truth, for the components where they differ."""
    rows, words = split_metrics(run), run.words
    for name, own in list(rows[rows["metric"] == run.headline].groupby("component", sort=False))[
        :TOLD
    ]:
        if own["value"].nunique() > 1:
            yield sentence(
                "As each population sees the truth, the {} of {} ended at {}.",
                words.spoken(run.headline), name,
                ranking(own.set_index("population")["value"], words, run.headline),
            )  # fmt: skip


def last_values(run: Run) -> Markup:
    if (rows := split_metrics(run)).empty:
        return Markup("")
    cells = rows.assign(text=list(map(run.words.number, rows["key"], rows["value"])))
    wide = cells.pivot_table("text", ["metric", "component"], "population", "first", sort=False)
    wide = wide.fillna("").rename(index=run.words.axis, level="metric")
    frame = wide.rename_axis(["Last value", "Component"]).reset_index(allow_duplicates=True)
    return page.table(frame, numeric=wide.columns)
