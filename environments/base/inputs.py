"""A study builds one world hundreds of times, and its files need to be read only once."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from ...core.files import sha256

T = TypeVar("T")

_LARGEST = 20_000_000
"""In bytes. What is read from larger files is not kept."""
_last: dict[object, Any] = {}


def read_once(read: Callable[[], T], files: Iterable[Path | None], options: str) -> T:
    """What `read` gave last time, if the files and the options are the same. Never change it."""
    paths = [path for path in files if path is not None]
    if sum(path.stat().st_size for path in paths) > _LARGEST:
        return read()
    key = options, *((path, sha256(path)) for path in paths)
    if (found := _last.get(key)) is None:
        _last.clear()
        found = _last[key] = read()
    return found
