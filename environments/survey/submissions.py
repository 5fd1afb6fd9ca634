"""What became of each questionnaire that was handed in, and the metrics that follow from it."""

import numpy as np

from ...core.arrays import Bools, Floats, Ints, positions

_COLUMNS = [
    ("time", np.float64), ("assignment", np.int64), ("good", np.bool_), ("price", np.float64),
    ("dropped", np.bool_), ("refunded", np.bool_),
]  # fmt: skip


class Submissions:
    """Records in order of time. `good` is for an author who was honest when handing it in,
    `dropped` for work that a component threw out, and `refunded` if that was in time not to pay."""

    def __init__(self, n_items: int) -> None:
        self.dtype = np.dtype([*_COLUMNS, ("opinions", np.int8, (n_items,))])
        self._parts = [np.empty(0, self.dtype)]

    def add(self, **columns: object) -> None:
        part = np.zeros(len(columns["time"]), self.dtype)  # type: ignore[arg-type]
        for name, column in columns.items():
            part[name] = column
        self._parts.append(part)

    def since(self, time: float) -> np.ndarray:
        if len(self._parts) > 1:
            self._parts = [np.concatenate(self._parts)]
        records = self._parts[0]
        return records[np.searchsorted(records["time"], time) :]

    def drop(self, assignments: Ints, refunded: Ints) -> None:
        records = self.since(0)
        records["dropped"] |= is_listed(records["assignment"], assignments)
        records["refunded"] |= is_listed(records["assignment"], refunded)

    def forget(self, before: float) -> None:
        self._parts = [self.since(before).copy()]


def is_listed(assignments: Ints, others: Ints) -> Bools:
    """As `np.isin`, at a third of its cost on a day's few hundred."""
    return positions(np.sort(others), assignments) >= 0


def quality(
    records: np.ndarray, kept: Bools, paid: Bools, honest_mean: Floats | None
) -> dict[str, float]:
    """The survey's metrics. One that nothing defines, such as `bad_kept` with no bad work, is
    left out."""
    good = records["good"]
    values = {}
    if kept.any() and honest_mean is not None:
        values["bias"] = np.abs(records["opinions"][kept].mean(axis=0) - honest_mean).mean()
    if not good.all():
        values["bad_kept"] = kept[~good].mean()
    if good.any():
        values["good_rejected"] = (~kept[good]).mean()
    if (good & kept).any():
        values["cost_per_good"] = records["price"][paid].sum() / (good & kept).sum()
    return values | {"kept": kept.sum()}
