"""Pickles a million small objects without a second copy of them."""

import copyreg
from functools import cache
from typing import Any, SupportsIndex


class Slotted:
    """Pickle holds on to each object's state until it has written everything, but not to the
    items that it is handed one by one. So slots go as items, by their places."""

    __slots__ = ()

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        kind: Any = type(self)
        if kind.__getstate__ is not object.__getstate__:
            return super().__reduce_ex__(protocol)
        values = ((place, getattr(self, name, ...)) for place, name in enumerate(_slots(kind)))
        items = (item for item in values if item[1] is not ...)
        return copyreg.__newobj__, (kind,), object.__getstate__(self)[0], None, items  # type: ignore[attr-defined]

    def __setitem__(self, place: int, value: object) -> None:
        setattr(self, _slots(type(self))[place], value)  # type: ignore[arg-type]


@cache
def _slots(kind: type) -> list[str]:
    return [name for base in kind.__mro__ for name in vars(base).get("__slots__", ())]
