"""What anyone may know of items. Their truth is never here."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Ints
from .errors import InputError, suggest


class ItemTable:
    """Columns by name, such as `text` or `features`, each indexed by item id.

    A world makes one from a dict of arrays. It must hold no reference to the world.
    """

    subjects: Sequence[str] = ()
    """Where attackers aim at what items are about, the names for the column `subject`."""

    def __init__(self, columns: Mapping[str, Any] | None = None) -> None:
        self.columns = {name: np.asarray(values) for name, values in (columns or {}).items()}

    @property
    def names(self) -> Collection[str]:
        """The columns that there are."""
        return self.columns.keys()

    def column(self, name: str, items: Ints) -> NDArray[Any]:
        """A value, or a row of values, for each of these items."""
        if name not in self.columns:
            raise InputError(f"the items have no column {name!r}. {suggest(name, self.names)}")
        return self.columns[name][items]
