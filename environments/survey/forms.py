"""The draws for one copy of a questionnaire: which checks it has, and where they stand."""

import numpy as np

from ...core.arrays import Ints, Keys
from ...core.streams import Stream, derive


def sample(stream: Stream, among: int, count: int) -> list[int]:
    """Distinct numbers below `among`, by a shuffle that touches only what it draws."""
    moved: dict[int, int] = {}
    drawn = []
    for left in range(among, among - count, -1):
        place = int(stream.uniform() * left)
        drawn.append(moved.get(place, place))
        moved[place] = moved.get(left - 1, left - 1)
    return drawn


def places_of_checks(keys: Keys, among: int, count: int) -> Ints:
    """For each form's stream, what `sample` would draw next after its `count` checks."""
    order, forms = np.tile(np.arange(among), (len(keys), 1)), np.arange(len(keys))
    for step in range(count):
        last = among - step - 1
        lots = ((derive(keys, count + step) >> np.uint64(12)) + 0.5) / 2**52  # As `Stream` draws.
        place = (lots * (last + 1)).astype(np.int64)
        order[forms, place], order[:, last] = order[:, last].copy(), order[forms, place]
    return order[:, among - count :]
