"""A run as a notebook shows it. Only its small tables are read."""

from markupsafe import Markup

from ...core.recorder import COLUMNS
from ..run import Run
from ..wording import days
from . import page, story


def summary_html(run: Run) -> str:
    info = run.info
    facts = f"{info['environment']}, {days(info['duration'])}, seed {info['seed']}, {run.status}"
    sizes = ", ".join(f"{name} {run.rows(name):,}" for name in COLUMNS)
    remarks = filter(None, [info["description"], story.status(run), *info["notes"][:10]])
    pieces = [
        page.sentence("<p><b>Run {}</b> ({})</p>", run.path, facts),
        *map(page.note, remarks),
        page.findings(story.of_headline(run)),
        page.table(run.summary().reset_index()),
        page.note(f"Rows before any filter: {sizes}."),
    ]
    # Notebooks typeset what stands between dollar signs, except inside these classes.
    return str(
        Markup('<div class="tex2jax_ignore mathjax_ignore">{}</div>').format(
            Markup("").join(pieces)
        )
    )
