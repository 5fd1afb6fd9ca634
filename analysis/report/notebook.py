"""A run as a notebook shows it. Only its small tables are read."""

from ...core.recorder import COLUMNS
from ..run import Run
from . import story
from .page import render


def summary_html(run: Run) -> str:
    return render(
        "notebook.html",
        run=run,
        remarks=[run.info["description"], story.status(run), *run.info["notes"][:10]],
        findings=story.of_headline(run),
        tables=COLUMNS,
    )
