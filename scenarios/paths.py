"""Dotted paths into a scenario's plain values, as in `populations.ring.share`."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..core.errors import KeyPath, SettingError, nearest, suggest

_EITHER = {"size": "share", "share": "size"}


def assign(values: dict[str, Any], path: str, value: Any) -> KeyPath:
    """Set a value in place, or delete it with `None`. Returns the keys that lead to it.

    An entry of a list goes by its `name` or its position from 0. A population's `size` and
    `share` displace each other.
    """
    parts = path.split(".")
    if not all(parts):
        raise SettingError((), f"{path!r} is not a path. Write one like populations.ring.share.")
    holder: Any = values
    keys: KeyPath = ()
    for depth, part in enumerate(parts):
        if isinstance(holder, Mapping) and part not in holder and ".".join(parts[depth:]) in holder:
            part, parts = ".".join(parts[depth:]), parts[: depth + 1]  # A path used as a key.
        key = _key(holder, part, keys)
        keys = (*keys, key)
        if depth == len(parts) - 1:
            break
        inner = holder[key] if isinstance(holder, list) else holder.get(key)
        if inner is None and depth == 1 and parts[0] in ("populations", "components"):
            raise SettingError(keys, f"there is none of this name. {suggest(key, holder)}")
        if inner is None or isinstance(inner, str):
            inner = holder[key] = {} if inner is None else {"kind": inner}
        if not isinstance(inner, dict | list):
            raise SettingError(keys, f"is {inner!r}, and has no key '{parts[depth + 1]}'")
        holder = inner
    if value is not None:
        holder[key] = value
        if key in _EITHER and (
            (keys[:1] == ("populations",) and len(keys) == 3) or keys[-2:-1] == ("set",)
        ):
            holder.pop(_EITHER[str(key)], None)
    elif isinstance(holder, list) or key in holder:
        del holder[key]
    else:
        check_deletion(keys, holder)
    return keys


def check_deletion(keys: KeyPath, siblings: Iterable[str]) -> None:
    """Deleting what is not there is harmless, unless it is a slip for a name that is."""
    is_named = len(keys) == 2 and keys[0] in ("populations", "components")
    if is_named and (match := nearest(keys[1], siblings)):
        raise SettingError(keys, f"there is none of this name to delete. Did you mean '{match}'?")


def lookup(values: Any, path: str) -> Any:
    """The value at a path of keys, or `None`."""
    for part in path.split("."):
        if isinstance(values, list) and part.isdigit() and int(part) < len(values):
            values = values[int(part)]
        else:
            values = values.get(part) if isinstance(values, Mapping) else None
    return values


def _key(holder: Any, part: str, keys: KeyPath) -> Any:
    if not isinstance(holder, list):
        return part
    names = [entry.get("name") if isinstance(entry, Mapping) else None for entry in holder]
    if part in names:
        return names.index(part)
    if part.isdigit() and int(part) < len(holder):
        return int(part)
    choices = [str(index) if name is None else str(name) for index, name in enumerate(names)]
    raise SettingError((*keys, part), f"there is no such entry. {suggest(part, choices)}")
