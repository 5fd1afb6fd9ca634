"""The pieces of an offline HTML page. A plain string given to any of them stays text."""

import base64
import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from io import BytesIO
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import pandas as pd
from markupsafe import Markup

from ..wording import number, shortened

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Piece = Markup | str
_NOTHING = Markup("")
TABLE_ROWS = 300
_TABLE_COLUMNS = 24
_LISTING_LETTERS = 60_000


def page(title: str, pieces: Iterable[Piece], *, about: str = "", facts: Sequence[str] = ()) -> str:
    """A whole document. Its policy lets the browser run our two scripts and fetch nothing."""
    from plotly.offline import get_plotlyjs

    scripts = [get_plotlyjs(), _asset("report.js") + _asset("explorer.js")]
    digests = (base64.b64encode(hashlib.sha256(text.encode()).digest()) for text in scripts)
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests)
    return Markup(_asset("page.html")).format(
        policy=f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; "
        "img-src data: blob:",
        title=shortened(title, 200),
        about=shortened(about, 2000),
        facts=_each("<li>{}</li>", (shortened(fact, 100) for fact in facts)),
        style=Markup(_asset("report.css")),
        body=Markup("\n").join(pieces),
        scripts=_each("<script>{}</script>", map(Markup, scripts)),
    )


def section(heading: str, *pieces: Piece) -> Markup:
    """Nothing at all if every piece is empty. The page's menu lists each section."""
    if not any(pieces):
        return _NOTHING
    return Markup("<section><h2>{}</h2>{}</section>").format(heading, Markup("\n").join(pieces))


def findings(sentences: Iterable[Piece], *, plain: bool = False) -> Markup:
    """The sentences that a page opens with. The first is larger, unless they are `plain`."""
    block = Markup('<div class="findings{}">{}</div>')
    return block.format(" plain" * plain, _each("<p>{}</p>", sentences))


def sentence(template: str, *values: object) -> Markup:
    """`template` is our own HTML, with `{}` for each value. The values stay text."""
    return Markup(template).format(
        *(value if isinstance(value, Markup) else shortened(value, 300) for value in values)
    )


def note(text: str) -> Markup:
    """Small print."""
    return Markup('<p class="note">{}</p>').format(shortened(text, 2000))


def warning(text: str) -> Markup:
    return Markup('<p class="warning">{}</p>').format(shortened(text, 2000))


def folded(summary: str, *pieces: Piece) -> Markup:
    """Hidden until the reader opens it."""
    if not any(pieces):
        return _NOTHING
    return Markup("<details><summary>{}</summary>{}</details>").format(
        shortened(summary, 200), Markup("\n").join(pieces)
    )


def listing(text: str) -> Markup:
    """A file's text."""
    cut = len(text) > _LISTING_LETTERS
    return Markup("<pre>{}</pre>{}").format(
        text[:_LISTING_LETTERS], note(f"The first {_LISTING_LETTERS:,} characters.") if cut else ""
    )


def table(frame: pd.DataFrame, *, numeric: Iterable[str] = ()) -> Markup:
    """The frame without its index. Numbers, and the text columns in `numeric`, align right."""
    if frame.empty:
        return _NOTHING
    shown, named = frame.iloc[:TABLE_ROWS, :_TABLE_COLUMNS], set(numeric)
    right = [dtype.kind in "iuf" or name in named for name, dtype in shown.dtypes.items()]

    def row(tag: str, values: Iterable[object]) -> Markup:
        cell = Markup(f"<{tag}{{}}>{{}}</{tag}>")
        cells = (
            cell.format(Markup(' class="n"') if aligned else "", _cell(value))
            for value, aligned in zip(values, right, strict=True)
        )
        return Markup("<tr>{}</tr>").format(_NOTHING.join(cells))

    body = _NOTHING.join(row("td", values) for values in shown.itertuples(False, None))
    cut = f"Shown: {len(shown):,} of {len(frame):,} rows, {len(right)} of {frame.shape[1]} columns."
    layout = Markup('<div class="scroll"><table><thead>{}</thead><tbody>{}</tbody></table></div>{}')
    return layout.format(
        row("th", shown.columns), body, "" if shown.shape == frame.shape else note(cut)
    )


def chart(figure: Any, title: str = "", caption: str = "", *, height: int = 360) -> Markup:
    """A plotly figure, or a mapping like one. Users' text in it must have been made `plain`."""
    spec = figure if isinstance(figure, Mapping) else json.loads(figure.to_json())
    return Markup(
        '<figure><figcaption><h3>{}</h3>{}</figcaption><div class="chart" style="height:{}px">'
        "</div>{}</figure>"
    ).format(shortened(title, 200), note(caption) if caption else "", height, embedded(spec))


def image(figure: "Figure", description: str) -> Markup:
    """A Matplotlib figure. The description is for readers who cannot see it."""
    figure.savefig(content := BytesIO(), format="png", dpi=150)
    return Markup('<figure><img alt="{}" src="data:image/png;base64,{}"></figure>').format(
        description, base64.b64encode(content.getvalue()).decode()
    )


def grid(charts: Iterable[Piece]) -> Markup:
    """Charts side by side."""
    inside = _NOTHING.join(charts)
    return inside and Markup('<div class="grid">{}</div>').format(inside)


def embedded(content: object) -> Markup:
    """Data for the page's script. Without a `<`, no text in it can close the element."""
    text = json.dumps(content, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return Markup('<script type="application/json">{}</script>').format(
        Markup(text.replace("<", "\\u003c"))
    )


def template(name: str) -> Markup:
    return Markup(_asset(name))


def _asset(name: str) -> str:
    return (files(__package__) / "data" / name).read_text("utf-8")


def _each(element: str, contents: Iterable[Piece]) -> Markup:
    return _NOTHING.join(Markup(element).format(content) for content in contents)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        return number(float(value))
    return "" if value is None or value is pd.NA else shortened(value, 240)
