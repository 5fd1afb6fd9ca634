"""Carries kinds that a script or a notebook defines to processes that never ran that code."""

import inspect
import json
import pickle
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Self

from ...core.errors import InputError
from ...core.kinds import Kind, kinds


@dataclass(frozen=True)
class LocalKinds:
    pickled: bytes = b""
    source: str = ""
    """The code of their methods, so that a study notices an edit."""

    @classmethod
    def named_in(cls, values: Any) -> Self:
        text = json.dumps(values)
        classes = [
            kind
            for family in kinds().values()
            for name, kind in family.items()
            if _package(kind.__module__) not in _installed() and json.dumps(name) in text
        ]
        if not classes:
            return cls()
        try:
            return cls(by_value(classes, classes), "".join(map(_source, classes)))
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(
                f"cannot send {', '.join(kind.__name__ for kind in classes)} to another process "
                f"({error}). Put it in a file, and name it as my_file.py:{classes[0].__name__}."
            ) from None

    def register(self) -> None:
        for kind in pickle.loads(self.pickled) if self.pickled else ():
            kind.__pydantic_init_subclass__(kind=kind.registered_as)


def _package(module: str) -> str:
    return module.partition(".")[0]


@cache
def _installed() -> set[str]:
    return {_package(entry.module) for entry in entry_points(group="crowdproof.kinds")}


def by_value(what: object, defined: Iterable[object]) -> bytes:
    """Pickled with the code of what is `defined`, and of all that it uses from its modules."""
    import cloudpickle  # type: ignore[import-untyped]

    names = {one.__module__ for one in defined} - cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in names & sys.modules.keys()]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(what))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _source(kind: type[Kind]) -> str:
    texts = []
    for _, method in inspect.getmembers_static(kind, inspect.isfunction):
        if method.__module__ == kind.__module__:
            with suppress(OSError):  # Code typed at a prompt has no source.
                texts.append(inspect.getsource(method))
    return "".join(texts)
