"""Loops that are compiled to machine code, for the few fits that arrays leave too slow."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Has Numba compile it at the first call, and keep the result on disk. It cannot call another
    compiled function."""

    @cache
    def machine_code() -> Any:
        import numba  # It takes half a second, which most commands are spared.

        options = {"error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}
        try:
            return numba.njit(function, cache=True, **options)
        except RuntimeError:  # Neither the package nor the user's home can be written to.
            return numba.njit(function, **options)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return machine_code()(*arguments)

    return cast(F, call)
