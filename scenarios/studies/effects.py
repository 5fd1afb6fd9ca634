"""Finds the varied paths that change nothing, by comparing runs that differ in one path alone."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from pyarrow import compute

from ...analysis.sweep import Label


class Signature(NamedTuple):
    """Digests of a run's readings: of them all, and of the headline metric's if it has any."""

    everything: bytes
    headline: bytes | None

    @classmethod
    def of(cls, metrics: pa.Table, headline: str) -> Self:
        numbers = np.column_stack([metrics["time"].to_numpy(), metrics["value"].to_numpy()])
        own = numbers[compute.equal(metrics["metric"], headline).to_numpy()]
        return cls(_digest(numbers.tobytes()), _digest(own.tobytes()) if len(own) else None)


Observation = tuple[Mapping[str, Label], Signature]
"""A finished run's labels, its seed among them, and what came of it."""


def without_effect(runs: Iterable[Observation], path: str, headline: str) -> str | None:
    """A note, if some runs differ in `path` alone, and all such runs came out the same."""
    groups: defaultdict[object, dict[Label, Signature]] = defaultdict(dict)
    for labels, signature in runs:
        others = tuple(label for name, label in labels.items() if name != path)
        groups[others][labels[path]] = signature
    compared = [list(group.values()) for group in groups.values() if len(group) > 1]
    if not compared:
        return None
    name = "the case" if path == "case" else path
    if all(len(set(group)) == 1 for group in compared):
        return (
            f"Varying {name} changes nothing: on the same seed and other settings, the "
            f"{sum(map(len, compared)):,} runs that were compared agree in every metric."
        )
    if all(group[0].headline and len({one.headline for one in group}) == 1 for group in compared):
        return f"Varying {name} moves other metrics, but leaves {headline} the same in every run."
    return None


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:16]
