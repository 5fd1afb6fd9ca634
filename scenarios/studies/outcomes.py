"""What a study takes from each run: a metric's last, worst or mean value, or a user's function."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from ...analysis.run import WORLD
from ...analysis.sweep import WHEN
from ...core.errors import InputError, suggest
from ...core.kinds import IN_FILE, load_plugin
from ...core.settings import existing_file
from .local_kinds import by_value

if TYPE_CHECKING:
    from ...analysis import Run

By = str | Callable[["Run"], float]


@dataclass(frozen=True)
class Function:
    """A user's function of a finished run. Its value is one more metric of the environment."""

    name: str
    pickled: bytes

    @classmethod
    def of(cls, function: Callable[[Run], float]) -> Self:
        inner = getattr(function, "func", function)  # A partial goes by what it wraps.
        name = getattr(inner, "__name__", "")
        try:
            return cls(name if name.isidentifier() else "outcome", by_value(function, [inner]))
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(f"cannot send {name} to another process: {error}") from None

    @property
    def digest(self) -> str:
        """Changes with its code, and with the values that it refers to."""
        return hashlib.sha256(self.pickled).hexdigest()[:16]

    def added_to(self, metrics: pd.DataFrame, run: Run) -> pd.DataFrame:
        if ((metrics["component"] == WORLD) & (metrics["metric"] == self.name)).any():
            raise InputError(f"the environment has a metric {self.name}. Rename the function.")
        value = pickle.loads(self.pickled)(run)
        if not isinstance(value, Real | np.bool_):
            raise InputError(f"{self.name} must return a number, not {type(value).__name__}")
        row = [run.info["time"], WORLD, self.name, float(value)]
        return pd.concat([metrics, pd.DataFrame([row], columns=metrics.columns)], ignore_index=True)


def read_by(by: By) -> tuple[str, Function | None]:
    """The statistic of a run's readings that counts, and the user's function if there is one."""
    if callable(by):
        return "last", Function.of(by)
    if by in WHEN:
        return by, None
    if not (match := IN_FILE.fullmatch(by)):
        hint = suggest(by, WHEN)
        raise InputError(f"--by: expected last, worst, mean or FILE.py:FUNCTION. {hint}")
    module = load_plugin(existing_file(match["file"]))
    found = {
        name: value
        for name, value in vars(module).items()
        if callable(value) and not isinstance(value, type)
    }
    if match["name"] not in found:
        hint = suggest(match["name"], found)
        raise InputError(f"--by: {match['file']} has no function {match['name']}. {hint}")
    return "last", Function(match["name"], Function.of(found[match["name"]]).pickled)
