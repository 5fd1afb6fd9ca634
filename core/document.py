"""YAML as plain values, each of which remembers where it was written."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, NodeEvent
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from . import limits
from .errors import InputError, KeyPath, SettingError
from .kinds import IN_FILE
from .settings import Written

_TAG = "tag:yaml.org,2002:"
_WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9_]{0,30})")


@dataclass
class Document:
    values: Any
    places: dict[KeyPath, str] = field(default_factory=dict)
    """For each key, where it was written: a file and line, or a flag."""

    def locate(self, error: SettingError) -> InputError:
        """The error, at the place of its key or of the nearest key above that was written."""
        path = error.path
        while path and path not in self.places:
            path = path[:-1]
        return InputError(f"{self.places.get(path, 'scenario')}: {error}")

    def forget(self, path: KeyPath) -> None:
        self.places = {key: place for key, place in self.places.items() if key[: len(path)] != path}


def parse(text: str, source: str, folder: Path, *, numbered: bool = True) -> Document:
    """`source` names the text in messages. Paths in it are relative to `folder`."""
    reader = _Reader(source, folder, numbered)
    try:
        reader.check_size(text)
        root = YAML(typ="safe", pure=True).compose(text)
    except MarkedYAMLError as error:
        raise InputError(reader.explain(error, text)) from None
    except YAMLError as error:
        raise InputError(f"{source}: {' '.join(str(error).split())}") from None
    reader.places[()] = reader.place(0)
    return Document(None if root is None else reader.read(root, ()), reader.places)


def dump_inline(value: Any) -> str:
    return dump({"_": value}, inline=True).strip().removeprefix("{_: ").removesuffix("}")


def dump(values: Any, *, inline: bool = False) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = inline or None
    yaml.width = 10**9
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.representer.ignore_aliases = lambda data: True
    yaml.representer.add_representer(Written, lambda out, text: out.represent_str(str(text)))
    text = io.StringIO()
    yaml.dump(values, text)
    return text.getvalue()


def written(text: str, folder: Path) -> str:
    """Text that is read relative to `folder`, should it be a path."""
    if match := IN_FILE.fullmatch(text):
        return f"{(folder / Path(match['file']).expanduser()).resolve()}:{match['name']}"
    located = Written(text)
    located.folder = folder
    return located


class _Reader:
    def __init__(self, source: str, folder: Path, numbered: bool) -> None:
        self.source = source
        self.folder = folder.resolve()
        self.numbered = numbered
        self.places: dict[KeyPath, str] = {}

    def place(self, line: int) -> str:
        return f"{self.source}, line {line + 1}" if self.numbered else self.source

    def explain(self, error: MarkedYAMLError, text: str) -> str:
        mark = error.problem_mark or error.context_mark
        message = f"{self.place(mark.line)}: not valid YAML: {error.problem or error.context}"
        if text[mark.index : mark.index + 1] == "\t":
            return f"{message}. Indent with spaces, not tabs."
        if error.context_mark and error.context_mark.line != mark.line:
            return f"{message} ({error.context} from line {error.context_mark.line + 1})"
        return message

    def check_size(self, text: str) -> None:
        """From the parser's events, before anything recurses or expands an alias."""
        count = 0
        opened: list[tuple[str | None, int]] = []
        sizes: dict[str | None, int] = {}
        for event in YAML(typ="safe", pure=True).parse(text):
            if isinstance(event, CollectionEndEvent):
                anchor, before = opened.pop()
                sizes[anchor] = count - before
            elif isinstance(event, NodeEvent):
                if isinstance(event, CollectionStartEvent):
                    opened.append((event.anchor, count))
                count += sizes.get(event.anchor, 1) if isinstance(event, AliasEvent) else 1
            if len(opened) > limits.YAML_DEPTH:
                raise self._too_deep(event.start_mark.line)
            if count > limits.YAML_VALUES:
                raise InputError(
                    f"{self.source} is past the limit of {limits.YAML_VALUES:,} values, "
                    "counted with its aliases expanded"
                )

    def read(self, node: Node, path: KeyPath, depth: int = 0) -> Any:
        if depth > limits.YAML_DEPTH:
            raise self._too_deep(node.start_mark.line)
        if isinstance(node, MappingNode):
            return self._mapping(node, path, depth + 1)
        if isinstance(node, SequenceNode):
            for index, inner in enumerate(node.value):
                self.places[*path, index] = self.place(inner.start_mark.line)
            return [self.read(inner, (*path, n), depth + 1) for n, inner in enumerate(node.value)]
        return self._scalar(node)

    def _mapping(self, node: MappingNode, path: KeyPath, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in sorted(node.value, key=lambda pair: pair[0].tag != _TAG + "merge"):
            place = self.place(key.start_mark.line)
            if key.tag == _TAG + "merge":
                for base in value.value if isinstance(value, SequenceNode) else [value]:
                    if not isinstance(base, MappingNode):
                        raise InputError(f"{place}: << takes keys with values")
                    merged = self.read(base, path, depth) | merged
            elif not isinstance(key.value, str):
                raise InputError(f"{place}: a key must be plain text")
            elif key.value in own:
                raise InputError(f"{place}: the key '{key.value}' appears twice")
            else:
                self.places[*path, key.value] = place
                own[key.value] = self.read(value, (*path, key.value), depth)
        return merged | own

    def _scalar(self, node: Node) -> Any:
        text: str = node.value
        match str(node.tag).removeprefix(_TAG):
            case "null":
                return None
            case "bool":
                return text.lower() == "true"
            case "int" if _WHOLE_NUMBER.fullmatch(text):
                return int(text.replace("_", ""))
            case "float" if re.fullmatch(r"[-+]?[0-9]*\.?[0-9]*([eE][-+]?[0-9]+)?", text):
                with suppress(ValueError):
                    return float(text)
            case "str" | "int" | "float" | "timestamp" | "value":
                pass  # Ids such as 007 and 2024-01-31 stay text.
            case tag:
                raise InputError(
                    f"{self.place(node.start_mark.line)}: the tag {tag} is not supported"
                )
        return written(text, self.folder)

    def _too_deep(self, line: int) -> InputError:
        return InputError(
            f"{self.place(line)}: nested past the limit of {limits.YAML_DEPTH} levels"
        )
