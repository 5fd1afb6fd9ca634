"""Kinds: the pluggable classes that a scenario names with `kind:`.

A class joins the registry by giving its name, as in `class Invert(Strategy, kind="invert")`.
Modules that hold such classes, ours included, are listed under the entry point group
`crowdproof.kinds`. A scenario can also name a class in a file beside it: `my_file.py:MyClass`.
"""

import logging
import re
import sys
import traceback
import types
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from hashlib import sha256
from importlib.metadata import EntryPoints, entry_points
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import core_schema

from .errors import InputError, SettingError, nearest, suggest
from .settings import Settings, existing_file

IN_FILE = re.compile(r"(?P<file>.+\.py):(?P<name>\w+)")
_registry: defaultdict[str, dict[str, type["Kind"]]] = defaultdict(dict)
_adapters: defaultdict[str, dict[str, type["Adapter"]]] = defaultdict(dict)
_loaded: set[str] = set()


class Kind(Settings):
    """A pluggable class. Its fields are its settings; its state goes in `_private` attributes."""

    family: ClassVar[str]
    """What sort of thing it is, such as `strategy`. Names are unique within a family."""

    registered_as: ClassVar[str] = ""

    kind: str = Field("", repr=False)

    def __init_subclass__(cls, kind: str = "", **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.registered_as = kind

    @classmethod
    def __pydantic_init_subclass__(cls, kind: str = "", **options: Any) -> None:
        if kind and not cls.__module__.startswith(_PLUGIN_PREFIX):
            taken = _registry[cls.family].setdefault(kind, cls)
            if (taken.__module__, taken.__qualname__) != (cls.__module__, cls.__qualname__):
                raise InputError(f"{taken.__module__} already has a {cls.family} named '{kind}'")
            _registry[cls.family][kind] = cls

    @property
    def kind_name(self) -> str:
        """Its name in tables and messages. A plug-in's is `file.py:Class`, without the folder."""
        return str(without_folders(self._full_name()))

    def _full_name(self) -> str:
        return self.kind or self.registered_as or type(self).__name__

    def plain(self) -> dict[str, Any]:
        return super().plain() | {"kind": self._full_name()}

    def with_state_of(self, earlier: "Kind") -> Self:
        """Take over what `earlier` has learnt, when its settings change in the middle of a run."""
        if type(earlier) is type(self):
            object.__setattr__(self, "__pydantic_private__", earlier.__pydantic_private__)
        return self

    def input_files(self) -> Iterator[Path]:
        if match := IN_FILE.fullmatch(self.kind):
            yield Path(match["file"])
        yield from super().input_files()


class Adapter(Kind):
    """A kind that lets another family's kinds stand in its own, their settings side by side.

    `{kind: dawid_skene, every: 1d, max_iter: 20}` is a component around a method. A subclass
    declares the field `method`, with the type of what it wraps.
    """

    wraps: ClassVar[str]
    """The family of `method`."""

    method: Kind

    @classmethod
    def __pydantic_init_subclass__(cls, kind: str = "", **options: Any) -> None:
        super().__pydantic_init_subclass__(kind, **options)
        if hasattr(cls, "wraps") and cls.wraps not in _adapters[cls.family]:
            _adapters[cls.family][cls.wraps] = cls

    @classmethod
    def around(cls, inner: type[Kind], values: Mapping[str, Any]) -> Self:
        own = cls.key_names().keys() - {"kind", "method"}
        known = [*own, *inner.key_names()]
        for key in values:
            if key not in known:
                raise SettingError((key,), f"unknown key. {suggest(key, sorted(known))}")
        method = inner.model_validate({key: values[key] for key in values if key not in own})
        return cls.model_validate(
            {key: values[key] for key in values if key in own} | {"method": method}
        )

    def _full_name(self) -> str:
        return self.method._full_name()

    def plain(self) -> dict[str, Any]:
        own = super().plain()
        del own["method"]
        return own | self.method.plain() | own

    def can_change(self, path: Sequence[str]) -> bool:
        return super().can_change(path) or self.method.can_change(path)


class ByName:
    """Makes `Annotated[Strategy, ByName("strategy")]` a field that reads `invert` or
    `{kind: invert, shift: 1}`. Of several families, the first that has the name wins, and those
    that an `Adapter` brings in come last."""

    made: ClassVar[list["ByName"]] = []

    def __init__(self, *families: str) -> None:
        self._own = families
        self.made.append(self)

    @property
    def adapters(self) -> dict[str, type[Adapter]]:
        _load_entry_points()
        return _adapters.get(self._own[0], {})

    @property
    def families(self) -> tuple[str, ...]:
        _load_entry_points()
        return self._families_so_far()

    def choices(self) -> dict[str, type[Kind]]:
        _load_entry_points()
        return dict(sorted(self._choices_so_far().items()))

    def _families_so_far(self) -> tuple[str, ...]:
        wrapped = _adapters.get(self._own[0], {})
        # A method's name beats that of a wrapper, which can hold the same method.
        return (*self._own, *sorted(wrapped, key=lambda family: family in _adapters))

    def _choices_so_far(self) -> dict[str, type[Kind]]:
        found: dict[str, type[Kind]] = {}
        for family in self._families_so_far():
            found = _registry.get(family, {}) | found
        return found

    def read(self, value: Any) -> Any:
        if isinstance(value, Kind):
            adapter = None if value.family in self._own else self.adapters.get(value.family)
            return adapter(method=value) if adapter else value
        values = dict(value) if isinstance(value, Mapping) else {"kind": value}
        if "kind" not in values:
            misspelt = next((key for key in values if nearest(key, ["kind"])), None)
            if misspelt:
                raise SettingError((misspelt,), "unknown key. Did you mean 'kind'?")
            raise SettingError(("kind",), f"this key is required. {suggest('', self.choices())}")
        try:
            values["kind"], found = self._find(values["kind"])
        except InputError as error:
            raise SettingError(
                ("kind",) if isinstance(value, Mapping) else (), str(error)
            ) from None
        adapter = _adapters.get(self._own[0], {}).get(found.family)
        return adapter.around(found, values) if adapter else found.model_validate(values)

    def _find(self, name: object) -> tuple[str, type[Kind]]:
        what = self._own[0]
        if match := IN_FILE.fullmatch(str(name)):
            path = existing_file(match["file"])
            found = _class_in_file(path, match["name"])
            if getattr(found, "family", None) not in self.families:
                raise InputError(f"{match['name']} in {path} is not a {what}")
            if missing := sorted(found.__abstractmethods__):
                raise InputError(f"{match['name']} in {path} does not define {missing[0]}()")
            return f"{path}:{match['name']}", found
        # Most scenarios need few of our own modules, so the others wait until a name is missing.
        _load_entry_points(ours=str(name))
        choices = self._choices_so_far()
        if str(name) not in choices and str(name) not in (choices := self.choices()):
            raise InputError(f"there is no {what} named {name!r}. {suggest(name, choices)}")
        return str(name), choices[str(name)]

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        write = core_schema.plain_serializer_function_ser_schema(lambda kind: kind.plain())
        return core_schema.no_info_plain_validator_function(self.read, serialization=write)

    def __get_pydantic_json_schema__(
        self, schema: core_schema.CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return {"kinds": self.made.index(self)}  # The scenario's schema fills in the choices.


def without_folders(value: Any) -> Any:
    """Plain values with each plug-in as `file.py:Class`, which is the same on any machine."""
    if isinstance(value, dict):
        return {key: without_folders(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [without_folders(inner) for inner in value]
    match = IN_FILE.fullmatch(value) if isinstance(value, str) else None
    return f"{Path(match['file']).name}:{match['name']}" if match else value


def kinds() -> dict[str, dict[str, type[Kind]]]:
    """Every installed kind, by family and name."""
    _load_entry_points()
    return dict(_registry)


@cache
def _entry_points() -> EntryPoints:
    return entry_points(group="crowdproof.kinds")


def _load_entry_points(ours: str | None = None) -> None:
    """With `ours`, of crowdproof's own modules only the one that is listed under that name."""
    for entry in _entry_points():
        is_ours = entry.module.startswith("crowdproof.")
        if entry.value in _loaded or (is_ours and ours not in (None, entry.name)):
            continue
        _loaded.add(entry.value)
        try:
            entry.load()
        except Exception as error:
            if is_ours:
                _loaded.remove(entry.value)
                raise
            warnings.warn(f"the plug-in {entry.value} did not load: {error!r}", stacklevel=1)


_PLUGIN_PREFIX = "crowdproof_plugin_"


def load_plugin(path: Path) -> types.ModuleType:
    """Run a user's Python file, once, after naming it."""
    source = path.read_bytes()
    # Named by content, so that a checkpoint finds the class wherever the file has moved.
    module_name = _PLUGIN_PREFIX + sha256(source).hexdigest()[:16]
    if module_name not in sys.modules:
        logging.getLogger("crowdproof").warning("Running the plug-in file %s", path)
        module = sys.modules[module_name] = types.ModuleType(module_name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except Exception as error:
            del sys.modules[module_name]
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
            where = f"{path}{lines[-1] if lines else ''}"
            raise InputError(f"{where} did not load: {type(error).__name__}: {error}") from None
    return sys.modules[module_name]


def _class_in_file(path: Path, name: str) -> type[Kind]:
    module = load_plugin(path)
    classes = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type)
        and issubclass(value, Kind)
        and value.__module__ == module.__name__
    }
    if name not in classes:
        raise InputError(f"{path} defines no kind named {name}. {suggest(name, classes)}")
    return classes[name]
