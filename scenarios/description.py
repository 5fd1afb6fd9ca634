"""Describes a scenario in the ODD protocol, from its settings and the kinds' own docstrings."""

import inspect
import re
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..analysis.words import Words
from ..core.distributions import DISTRIBUTIONS
from ..core.document import dump_inline
from ..core.kinds import Adapter, Kind, without_folders
from ..core.settings import Settings
from .inputs import digests, is_plugin, with_paths
from .loader import Source
from .preview import check
from .recording import described
from .simulation import prepare

_CONCEPTS = {
    "Adaptation": ("strategy", "chooses", "conformity", "disguise", "quits", "reservation_wage"),
    "Objectives": ("intent", "attacker"),
    "Learning": ("drift",),
    "Sensing": ("knowledge", "fallibility", "perceives", "perspective", "sees", "recognizes"),
}
"""The keys of a population that bear on each design concept. The tables hold every key."""


class Row(NamedTuple):
    key: str
    value: Any
    """As a file would hold it, or `None` if the key is not set."""
    meaning: str
    kind: Kind | None


def describe(scenario: Source, overrides: Mapping[str, Any] | None = None) -> str:
    """The model in the ODD protocol (Grimm et al. 2020), as Markdown with every default filled in.

    What a scenario cannot say, such as the study's purpose, is marked for the author to write.
    """
    preview = check(scenario, overrides)
    settings = preview.scenario
    prepared, inputs = prepare(settings), digests(settings)
    values = without_folders(with_paths(settings.plain(), inputs, lambda path: Path(path).name))
    environment = list(_rows(settings.environment, values["environment"]))
    populations, components = (
        {name: list(_rows(one, values[section][name])) for name, one in members.items()}
        for section, members in (
            ("populations", settings.populations),
            ("components", settings.components),
        )
    )
    everything = [("environment", environment), *populations.items(), *components.items()]
    used = [settings.environment, *settings.components.values()]
    used += [row.kind for _, rows in everything for row in rows if row.kind]
    for later in prepared.dry_run.populations:  # The timeline may bring in others.
        used += [row.kind for row in _rows(later, later.plain()) if row.kind]
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "data"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"code": _code, "text": _text, "cell": _cell, "doc": _docstring}
    return templates.get_template("odd.md").render(
        title=Path(scenario).stem if isinstance(scenario, str | Path) else "A scenario",
        version=version("crowdproof"),
        settings=settings,
        values=values,
        preview=preview,
        words=Words.of(described(settings), values, settings.populations),
        environment=environment,
        populations=populations,
        components=components,
        record=list(_rows(settings.record, values["record"])),
        recorded=[name for name in prepared.world.own_populations() if name not in populations],
        columns={name: prepared.world.model.recorder[name].columns for name in ("agents", "items")},
        concepts={name: list(_bearing_on(keys, populations)) for name, keys in _CONCEPTS.items()},
        drawn=[(name, row) for name, rows in everything for row in rows if _is_drawn(row.value)],
        files=[(Path(path).name, is_plugin(path), digest) for path, digest in inputs.items()],
        submodels={(_inner(one).family, one.kind_name): _inner(one) for one in used},
    )


def _rows(settings: Settings, values: Mapping[str, Any], prefix: str = "") -> Iterator[Row]:
    """A row for each key, and for each key under it."""
    for holder in [settings.method, settings] if isinstance(settings, Adapter) else [settings]:
        for key, meaning in holder.key_descriptions().items():
            made, value = getattr(holder, holder.key_names()[key]), values.get(key)
            if key == "kind" or (key == "method" and isinstance(holder, Adapter)):
                continue
            if isinstance(made, Kind):
                yield Row(prefix + key, made.kind_name, meaning, made)
            elif not _has_keys(made, value):
                yield Row(prefix + key, value, meaning, None)
                for inner in made if isinstance(made, list | tuple) else ():
                    if isinstance(inner, Kind):
                        yield Row(prefix + key, inner.kind_name, "One of that list.", inner)
            if _has_keys(made, value):
                yield from _rows(made, value, f"{prefix}{key}.")  # type: ignore[arg-type]


def _has_keys(made: object, value: object) -> bool:
    """Some settings, such as a distribution, are written in a form of their own."""
    if not (isinstance(made, Settings) and isinstance(value, Mapping)):
        return False
    is_distribution = not value.keys().isdisjoint(DISTRIBUTIONS)
    return isinstance(made, Kind) or (value.keys() <= set(made.key_names()) and not is_distribution)


def _is_drawn(value: object) -> bool:
    if isinstance(value, list):
        return any(map(_is_drawn, value))
    return isinstance(value, Mapping) and (
        not value.keys().isdisjoint(DISTRIBUTIONS) or any(map(_is_drawn, value.values()))
    )


def _bearing_on(
    keys: tuple[str, ...], populations: Mapping[str, list[Row]]
) -> Iterator[tuple[str, list[Row]]]:
    for name, rows in populations.items():
        if own := [row for row in rows if row.key.partition(".")[0] in keys and row.value]:
            yield name, own


def _inner(kind: Kind) -> Kind:
    return kind.method if isinstance(kind, Adapter) else kind


def _docstring(kind: Kind) -> str:
    """Without its examples, which are for programmers."""
    paragraphs = inspect.cleandoc(type(kind).__doc__ or "").split("\n\n")
    return "\n\n".join(one for one in paragraphs if not one.startswith(">>>"))


def _code(value: object) -> str:
    text = " ".join((value if isinstance(value, str) else dump_inline(value)).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 or not text else f"`{text}`"


def _text(text: str) -> str:
    """A user's words, which must not turn into markup."""
    return re.sub(r"[\\`*\[\]<>]|^[#=+~-]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")
