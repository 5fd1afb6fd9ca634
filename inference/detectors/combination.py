"""Every detector whose needs a job meets, as one detector."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.job import Job
from .copies import Copying
from .crowd import is_dealt
from .detector import Detector, Evidence, Group
from .guessers import Gold, Guessing
from .lockstep import Lockstep
from .pasters import Pasting
from .rigging import Rigging
from .rings import Rings
from .surprise import FAINT, combined
from .timing import Bursts, Change, Speed

_IN_TURN = (Pasting, Rigging, Lockstep, Rings, Copying, Guessing, Change)
"""These compare answers. Each is spared the accounts that the earlier ones found not to be
independent, which would otherwise set the standard for the honest."""

_ALONE = (Gold, Speed, Bursts)


class AllDetectors(Detector, kind="inspect"):
    """Runs every detector whose needs the job meets, and combines their evidence."""

    def evidence(self, job: Job) -> Evidence:
        return joined(signs(job))


def signs(job: Job) -> dict[str, Evidence]:
    """By the detector's name, what each finds against all of the job's workers."""
    n, found = len(job.workers), dict[str, Evidence]()
    part, workers = job, np.arange(n)
    for kind in _IN_TURN:
        # Among reviewers, and among camps, to contradict the others is only to hold an opinion.
        is_moot = kind in (Guessing, Change) and not is_dealt(part)
        is_moot |= kind is Guessing and any(one.camps for one in found.values())
        if is_moot or not kind().applies(part):
            continue
        sign = found[kind.registered_as] = _widened(kind().evidence(part), workers, n)
        kept = np.setdiff1d(workers, [*sign.dependent, *np.flatnonzero(sign.ring_numbers)])
        if 0 < len(kept) < len(workers):
            part, workers = job.only(np.isin(job.worker, kept)), kept
    return found | {
        kind.registered_as: kind().evidence(job) for kind in _ALONE if kind().applies(job)
    }


def joined(signs: dict[str, Evidence]) -> Evidence:
    parts = list(signs.values())
    return Evidence(
        combined([one.surprise for one in parts]),
        lambda worker: "; ".join(signs[name].reason(worker) for name in telling(signs, worker)),
        [ring for one in parts for ring in one.rings],
        [camp for one in parts for camp in one.camps],
        [worker for one in parts for worker in one.dependent],
        {name: column for one in parts for name, column in one.columns.items()},
        [note for one in parts for note in one.notes],
    )


def telling(signs: dict[str, Evidence], worker: int) -> Iterator[str]:
    """The names of the signs that tell against a worker, the strongest first."""
    size = {name: np.nan_to_num(one.surprise[worker]) for name, one in signs.items()}
    for place, name in enumerate(sorted(size, key=size.__getitem__, reverse=True)):
        in_ring = any(worker in ring.members for ring in signs[name].rings)
        if place == 0 or size[name] > FAINT or in_ring:
            yield name


def _widened(sign: Evidence, workers: Ints, n: int) -> Evidence:
    """The evidence against some workers, as that against all `n`."""

    def column(values: Floats) -> Floats:
        whole = np.full(n, np.nan)
        whole[workers] = values
        return whole

    def groups(some: Sequence[Group]) -> list[Group]:
        return [replace(one, members=workers[one.members]) for one in some]

    return replace(
        sign,
        surprise=column(sign.surprise),
        reason=lambda worker: sign.reason(int(workers.searchsorted(worker))),
        rings=groups(sign.rings),
        camps=groups(sign.camps),
        dependent=workers[np.asarray(sign.dependent, dtype=np.int64)],
        columns={name: column(values) for name, values in sign.columns.items()},
    )
