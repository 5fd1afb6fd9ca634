"""Keyed random streams.

Every draw is a hash (SplitMix64) of a 64-bit key and a counter. Keys come from names, never
from the order in which things were made, so one more agent or component leaves all other draws
as they were. A draw keyed by an item is the same whenever, and in whatever batch, it is made.
"""

import math
from array import array
from functools import lru_cache
from hashlib import blake2b
from statistics import _normal_dist_inv_cdf  # type: ignore[attr-defined]

import numpy as np

from .arrays import Floats, Ints, Keys
from .slots import Slotted

_MASK = 2**64 - 1
_STEP = 0x9E3779B97F4A7C15
_MIX_1 = 0xBF58476D1CE4E5B9
_MIX_2 = 0x94D049BB133111EB
_UNIT = 2.0**-52
_TWELVE = np.uint64(12)
_ROUNDS = (
    (np.uint64(30), np.uint64(_MIX_1)),
    (np.uint64(27), np.uint64(_MIX_2)),
    (np.uint64(31), None),
)


def key_of(*names: str | int) -> int:
    """A key that depends on the names alone, in any process and on any machine."""
    digest = blake2b(digest_size=8)
    for name in names:
        text = str(name).encode()
        digest.update(len(text).to_bytes(8, "little") + text)
    return int.from_bytes(digest.digest(), "little")


def derive(keys: Keys | int, counters: Ints | int) -> Keys:
    """An unrelated key for each pair of key and counter."""
    state = np.array(counters, dtype=np.int64, ndmin=1).view(np.uint64)
    state += np.uint64(1)
    state *= np.uint64(_STEP)
    return _mixed(state + np.asarray(keys, dtype=np.uint64))


def _mixed(bits: Keys) -> Keys:
    """In place."""
    shifted = np.empty_like(bits)
    for shift, factor in _ROUNDS:
        bits ^= np.right_shift(bits, shift, out=shifted)
        if factor is not None:
            bits *= factor
    return bits


def uniforms(keys: Keys, purpose: str) -> Floats:
    """One draw in (0, 1) for each key. Draws for different purposes are independent."""
    return _as_uniforms(
        _mixed(np.array(keys, dtype=np.uint64, ndmin=1, copy=None) + _offset(purpose))
    )


@lru_cache(maxsize=1024)
def _offset(purpose: str) -> np.uint64:
    return np.uint64(((key_of(purpose) >> 1) + 1) * _STEP & _MASK)


def _as_uniforms(bits: Keys) -> Floats:
    bits >>= _TWELVE
    lots: Floats = np.add(bits.view(np.int64), 0.5)
    lots *= _UNIT
    return lots


def first_draws(keys: Keys | int, count: int) -> list["array[float]"]:
    """For each key, what a stream of that key would draw first, in reverse.

    Arrays, as lists of floats that wait for days are scattered far beyond the processor's cache.
    """
    starts = np.array(keys, dtype=np.uint64, ndmin=1)[:, np.newaxis]
    draws = _as_uniforms(derive(starts, np.arange(count - 1, -1, -1)))
    whole = array("d", draws.tobytes())
    return [whole[row * count : (row + 1) * count] for row in range(len(draws))]


class Stream(Slotted):
    """A repeatable sequence of random draws."""

    __slots__ = ("_ahead", "_drawn", "key")

    def __init__(self, key: int, state: int | None = None) -> None:
        self.key = key
        self._drawn = 0 if state is None else (state - key) * pow(_STEP, -1, 2**64) & _MASK
        self._ahead: array[float] | None = None

    def child(self, *names: str | int) -> "Stream":
        """An independent stream, whatever has been drawn from this one."""
        return Stream(key_of(self.key, *names))

    def at(self, counters: Ints, purpose: str) -> Floats:
        """One draw in (0, 1) for each counter, such as an item's id. Asking again repeats it."""
        return uniforms(derive(self.key, counters), purpose)

    def generator(self, *names: str | int) -> np.random.Generator:
        """A new NumPy generator, for shuffles and for distributions of several dimensions."""
        return np.random.default_rng(key_of(self.key, *names))

    def draw_ahead(self, count: int) -> None:
        """Work out the next draws together, unless some are left. This changes none of them."""
        if not self._ahead:
            self.load(first_draws((self.key + self._drawn * _STEP) & _MASK, count)[0])

    def load(self, draws: "array[float]") -> None:
        """Take its row of `first_draws`."""
        self._ahead, self._drawn = draws, self._drawn + len(draws)

    def uniform(self) -> float:
        """The next draw in (0, 1)."""
        if self._ahead:
            return self._ahead.pop()
        self._drawn += 1
        mixed = (self.key + self._drawn * _STEP) & _MASK
        mixed = ((mixed ^ (mixed >> 30)) * _MIX_1) & _MASK
        mixed = ((mixed ^ (mixed >> 27)) * _MIX_2) & _MASK
        return (((mixed ^ (mixed >> 31)) >> 12) + 0.5) * _UNIT

    def normal(self) -> float:
        """The next draw from the standard normal distribution."""
        # What `NormalDist.inv_cdf` calls, at half the cost. Every turn of a worker draws one.
        lot = self._ahead.pop() if self._ahead else self.uniform()
        return _normal_dist_inv_cdf(lot, 0.0, 1.0)  # type: ignore[no-any-return]

    def exponential(self) -> float:
        """The next draw from the exponential distribution with mean 1."""
        return -math.log(self.uniform())
