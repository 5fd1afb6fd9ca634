"""The base of everything that a scenario file can set."""

import ast
import inspect
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, GetJsonSchemaHandler, model_validator
from pydantic_core import CoreSchema

from .errors import InputError, SettingError, suggest

_NUMBERS: tuple[object, ...] = (int, float, int | float, int | None, float | None)


class Settings(BaseModel):
    """Validated, read-only settings. The docstring under each field is its documentation."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )

    changeable: ClassVar[tuple[str, ...]] = ()
    """The keys that a timeline or a fork may change in the middle of a run."""

    @classmethod
    def key_names(cls) -> dict[str, str]:
        """Each key as a file spells it, with the attribute that holds it."""
        return {field.alias or name: name for name, field in cls.model_fields.items()}

    @classmethod
    def key_descriptions(cls) -> dict[str, str]:
        """What each key means. They are read from the source on demand, as pydantic's own
        `use_attribute_docstrings` would read it at every start."""
        texts: dict[str, str] = {}
        for base in reversed(cls.__mro__):
            if issubclass(base, Settings):
                texts |= _attribute_docstrings(base)
        return {
            key: cls.model_fields[name].description or texts.get(name, "")
            for key, name in cls.key_names().items()
        }

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for key, text in cls.key_descriptions().items():
            if text and key in properties:
                properties[key]["description"] = text
        return schema

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            names = cls.key_names()
            for key, value in values.items():
                field = cls.model_fields.get(names.get(key, str(key)))
                if field is None:
                    raise SettingError((key,), f"unknown key. {suggest(key, names)}")
                if isinstance(value, bool) and field.annotation in _NUMBERS:
                    raise SettingError((key,), f"expected a number, not {str(value).lower()}")
        return values

    def plain(self) -> dict[str, Any]:
        """These settings as a file would hold them, with every default filled in."""
        return self.model_dump(mode="json", exclude_none=True)

    def replace(self, **changes: Any) -> Self:
        """A copy with some attributes changed. The new values are not validated."""
        return self.model_copy(update=changes)

    def can_change(self, path: Sequence[str]) -> bool:
        key, *rest = path
        if key in self.changeable:
            return True
        inner = getattr(self, self.key_names().get(key, ""), None)
        return bool(rest) and isinstance(inner, Settings) and inner.can_change(rest)

    def input_files(self) -> Iterator[Path]:
        """Every file that these settings name."""
        for name in type(self).model_fields:
            yield from _files_in(getattr(self, name))


@cache
def _attribute_docstrings(settings: type) -> dict[str, str]:
    try:
        # The `if` admits a class at any depth of indentation.
        tree = ast.parse("if True:\n" + textwrap.indent(inspect.getsource(settings), " "))
    except (OSError, TypeError):  # Code typed at a prompt has no source.
        return {}
    definition = next(node for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    texts = {}
    for statements in pairwise(definition.body):
        match statements:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                texts[name] = inspect.cleandoc(text)
    return texts


def _files_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Settings):
        yield from value.input_files()
    elif isinstance(value, list | tuple | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _files_in(inner)


class Written(str):
    """Text that remembers the folder of the file it was written in, in case it is a path."""

    folder: Path


def existing_file(value: object) -> Path:
    """The absolute path of a file that a setting names."""
    if not isinstance(value, str | Path):
        raise InputError(f"expected the path of a file, not {value!r}")
    folder = value.folder if isinstance(value, Written) else Path()
    path = (folder / Path(value).expanduser()).resolve()
    if not path.exists() or path.is_dir():
        raise InputError(f"{path} is a folder" if path.is_dir() else f"there is no file {path}")
    return path


InputFile = Annotated[Path, BeforeValidator(existing_file)]
