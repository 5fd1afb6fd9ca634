"""Keyed random streams.

Every draw is a hash (SplitMix64) of a 64-bit key and a counter. Keys come from names, never
from the order in which things were made, so one more agent or component leaves all other draws
as they were. A draw keyed by an item is the same whenever, and in whatever batch, it is made.
"""

import math
from hashlib import blake2b
from statistics import NormalDist

import numpy as np

from .arrays import Floats, Ints, Keys

_MASK = 2**64 - 1
_STEP = 0x9E3779B97F4A7C15
_MIX_1 = 0xBF58476D1CE4E5B9
_MIX_2 = 0x94D049BB133111EB
_UNIT = 2.0**-52
_normal_quantile = NormalDist().inv_cdf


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
    mixed: Keys = state + np.asarray(keys, dtype=np.uint64)
    mixed ^= mixed >> np.uint64(30)
    mixed *= np.uint64(_MIX_1)
    mixed ^= mixed >> np.uint64(27)
    mixed *= np.uint64(_MIX_2)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def uniforms(keys: Keys, purpose: str) -> Floats:
    """One draw in (0, 1) for each key. Draws for different purposes are independent."""
    bits = derive(keys, key_of(purpose) >> 1) >> np.uint64(12)
    return (bits.view(np.int64) + 0.5) * _UNIT


class Stream:
    """A sequence of draws, in two integers, so that a million agents can each have one."""

    __slots__ = ("_state", "key")

    def __init__(self, key: int, state: int | None = None) -> None:
        self.key = key
        self._state = key if state is None else state

    def __reduce__(self) -> tuple[type["Stream"], tuple[int, int]]:
        return Stream, (self.key, self._state)

    def child(self, *names: str | int) -> "Stream":
        """An independent stream, whatever has been drawn from this one."""
        return Stream(key_of(self.key, *names))

    def at(self, counters: Ints, purpose: str) -> Floats:
        """One draw in (0, 1) for each counter, such as an item's id. Asking again repeats it."""
        return uniforms(derive(self.key, counters), purpose)

    def generator(self, *names: str | int) -> np.random.Generator:
        """A new NumPy generator, for shuffles and for distributions of several dimensions."""
        return np.random.default_rng(key_of(self.key, *names))

    def uniform(self) -> float:
        self._state = mixed = (self._state + _STEP) & _MASK
        mixed = ((mixed ^ (mixed >> 30)) * _MIX_1) & _MASK
        mixed = ((mixed ^ (mixed >> 27)) * _MIX_2) & _MASK
        return (((mixed ^ (mixed >> 31)) >> 12) + 0.5) * _UNIT

    def normal(self) -> float:
        return _normal_quantile(self.uniform())

    def exponential(self) -> float:
        return -math.log(self.uniform())
