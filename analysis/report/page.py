"""Renders offline HTML pages from the Jinja2 templates in the `data` folders of `analysis`.

A page's template extends `page.html` and uses the macros of `macros.html`. All text is escaped.
"""

import base64
import hashlib
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..wording import counted, days, listed, number, percent, shortened
from . import charts
from .private import scrubbed

TABLE_ROWS = 300
_DATA = Path(__file__).with_name("data")


def render(template: str, **values: object) -> str:
    """`page.html` needs a `title`, and may have an `about` and a list of `facts`."""
    return _TEMPLATES.get_template(template).render(values)


def render_for_others(template: str, **values: object) -> str:
    """The same without any e-mail address or any file's folder, in the page's data too."""
    return render(template, scrub=scrubbed, **values)


def sentence(template: str, *values: object) -> Markup:
    """A sentence with emphasis. `template` has `{}` for each value, and the values stay text."""
    return Markup(template).format(
        *(value if isinstance(value, Markup) else shortened(value, 300) for value in values)
    )


def _scripts() -> dict[str, Markup]:
    """Each by its digest, so that the page's policy can allow these and no others."""
    from plotly.offline import get_plotlyjs

    ours = "".join((_DATA / name).read_text("utf-8") for name in ("report.js", "explorer.js"))
    return {
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode(): Markup(text)
        for text in (get_plotlyjs(), ours)
    }


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        return number(float(value))
    if isinstance(value, Markup):
        return value
    return "" if value is None or value is pd.NA else shortened(value, 240)


_TEMPLATES = Environment(
    loader=FileSystemLoader(sorted(_DATA.parents[1].glob("*/data"))),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {
    "separators": (",", ":"), "ensure_ascii": False, "allow_nan": False,
}  # fmt: skip
_TEMPLATES.filters |= {
    one.__name__: one for one in (counted, days, listed, number, percent, shortened)
}
_TEMPLATES.filters |= {"cell": _cell, "plotly": charts.plotly}
_TEMPLATES.globals |= {"scripts": _scripts, "scrub": str, "TABLE_ROWS": TABLE_ROWS}
