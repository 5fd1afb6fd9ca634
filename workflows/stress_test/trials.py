"""Has trials run by worker processes, and keeps their scores so that none is run twice."""

import hashlib
import json
import pickle
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ...analysis import sweep
from ...analysis.advice.results import Setup
from ...core.files import sha256
from ...core.kinds import Kind
from ...core.run_folder import write_atomically
from ...formats.spreadsheet import to_csv
from ...scenarios.replay import Recording, Scores
from ...scenarios.studies.execution import Execution
from ...scenarios.studies.local_kinds import LocalKinds
from ...scenarios.studies.store import Store, open_store
from ...scenarios.studies.work import Work
from .attacks import Attack, is_slow

COMPONENT = "defence"

_PARAMETERS = [*Setup._fields, "attack", "disguise", "accounts", "workload"]
_KEYS = [*_PARAMETERS, "seed"]
_ANSWERS_PER_BATCH = 2_000_000
"""About a third of a second, beside which sending a batch costs little."""


class Trial(NamedTuple):
    setup: Setup
    attack: Attack | None
    """`None` for a run without attackers."""
    disguise: float
    accounts: int
    workload: float
    """The answers of each hostile account."""
    seed: int

    @property
    def key(self) -> tuple[Any, ...]:
        """Its value for each of `_PARAMETERS`, and its seed."""
        attack = f"{self.attack.name} {self.attack.found}".strip() if self.attack else "none"
        return (*self.setup, attack, self.disguise, self.accounts, self.workload, self.seed)

    def run(self, recording: Recording, method: Mapping[str, Any]) -> Scores:
        setup, ring = self.setup, None
        if self.attack is not None:
            ring = self.attack.ring(setup, self.accounts, self.workload, self.disguise)
        component = {**method, "audits": setup.audits or None}
        return recording.run(
            component, ring, self.seed, gold=setup.gold, redundancy=setup.redundancy
        )


@dataclass(frozen=True)
class _Batch(Work):
    """Trials of one set-up. `values` holds its method."""

    recording: Recording = field(kw_only=True)
    trials: Sequence[Trial] = field(kw_only=True)

    def measure(self) -> tuple[pd.DataFrame, list[str]]:
        """One column holds the trials, since a small table's cost goes by its columns."""
        rows = [
            {"trial": json.dumps(one.key), **one.run(self.recording, self.values)}
            for one in self.trials
        ]
        return pd.DataFrame(rows), []


class CrashedError(Exception):
    """A trial crashed or timed out."""


class Trials:
    def __init__(
        self, store: Store, recording: Recording, methods: Mapping[str, Kind], timeout: float | None
    ) -> None:
        self.recording, self._store, self._timeout = recording, store, timeout
        self._methods, self._inputs, self._kinds = _as_sent(methods)
        self._done: dict[tuple[Any, ...], tuple[Scores, float]] = {}
        self._errors: dict[tuple[Any, ...], str] = {}
        self._wanted: dict[tuple[Any, ...], None] = {}
        self._made = 0
        for earlier in store.everything():
            self._learn(earlier.metrics.to_pandas(), earlier.seconds)

    def run(self, trials: Sequence[Trial]) -> None:
        self._wanted |= dict.fromkeys(one.key for one in trials)
        missing = [
            one
            for one in dict.fromkeys(trials)
            if one.key not in self._done and one.key not in self._errors
        ]
        for batch, outcome in self._store.perform(list(self._batches(missing))):
            assert isinstance(batch, _Batch)
            if outcome.metrics is None:
                self._errors |= {one.key: outcome.error for one in batch.trials}
            else:
                self._learn(outcome.metrics, outcome.seconds)
                self._made += len(batch.trials)

    def scores(self, trial: Trial) -> Scores:
        if trial.key in self._errors:
            raise CrashedError(self._errors[trial.key])
        return dict(self._done[trial.key][0])

    def _learn(self, rows: pd.DataFrame, seconds: float) -> None:
        _, *metrics = rows.columns
        for trial, *scores in rows.to_numpy().tolist():
            found = dict(zip(metrics, scores, strict=True))
            self._done[tuple(json.loads(trial))] = found, round(seconds / len(rows), 4)

    def _batches(self, trials: Sequence[Trial]) -> Iterator[_Batch]:
        """The longest first, so that no core is left waiting for them."""
        alike = defaultdict(list)
        for trial in trials:
            alike[self._work(trial), trial.setup].append(trial)
        for (work, setup), group in sorted(alike.items(), reverse=True):
            size = max(_ANSWERS_PER_BATCH // work, 1)
            for first in range(0, len(group), size):
                batch = group[first : first + size]
                name = hashlib.sha256(repr([one.key for one in batch]).encode()).hexdigest()[:16]
                timeout = self._timeout and self._timeout * len(batch)
                yield _Batch(
                    name, self._methods[setup.method], 0, self._inputs, self._kinds, None,
                    timeout, recording=self.recording, trials=batch,
                )  # fmt: skip

    def _work(self, trial: Trial) -> int:
        """Roughly, in answers that a quick method fits."""
        fits = 10 if trial.attack and trial.attack.plans else 1
        return max(len(self.recording), 10_000) * fits * (10 if is_slow(trial.setup) else 1)

    def write_tables(self) -> None:
        """The folder becomes a sweep's, with a run for each trial."""
        folder, runs, results = self._store.folder, [], []
        for key in self._wanted:
            if done := self._done.get(key):
                runs.append((*key, "finished", done[1], "", ""))
                results += [(*key, 0.0, COMPONENT, *score) for score in done[0].items()]
            else:
                status = "failed" if key in self._errors else "missing"
                runs.append((*key, status, None, self._errors.get(key, ""), ""))
        for name, rows, more in (
            (sweep.RUNS, runs, ["status", "seconds", "error", "trace"]),
            (sweep.RESULTS, results, ["time", "component", "metric", "value"]),
        ):
            frame = pd.DataFrame(rows, columns=[*_KEYS, *more], dtype=object)
            write_atomically(folder / name, to_csv(frame))
        *values, seeds = (sorted({key[n] for key in self._wanted}) for n in range(len(_KEYS)))
        self._store.manifest |= {
            "values": dict(zip(_PARAMETERS, values, strict=True)),
            "seeds": seeds,
        }
        finished = len(self._wanted.keys() & self._done.keys())
        self._store.conclude(len(runs), finished, len(self._errors), self._made)
        if results:
            write_atomically(folder / sweep.SUMMARY, to_csv(sweep.load_sweep(folder).summary()))


@contextmanager
def open_trials(
    folder: Path,
    recording: Recording,
    methods: Mapping[str, Kind],
    execution: Execution,
    about: Mapping[str, Any],
    *,
    force: bool,
) -> Iterator[Trials]:
    """Take a folder, go on from the trials that it holds, and write its tables at the end.

    `about` holds the keys of a sweep's manifest that describe the job.
    """
    _, inputs, kinds = _as_sent(methods)
    code = [version("crowdproof"), sorted(inputs.values()), kinds.source]
    fingerprint = hashlib.sha256(pickle.dumps(recording) + repr(code).encode()).hexdigest()[:16]
    manifest = {
        "format": sweep.FORMAT,
        "design": {"study": "stress", "job": fingerprint},
        **about,
        "lower_is_better": [],
        "duration": 0.0,
        "intervals": [],
        "components": [COMPONENT],
        "version": version("crowdproof"),
        "inputs": {},
        "fingerprints": {},
        "notes": [],
    }

    def what_changed(earlier: Mapping[str, Any]) -> str | None:
        is_same = earlier["design"] == manifest["design"]
        return None if is_same else "they are of other answers or other code"

    with open_store(folder, manifest, execution, what_changed, force=force) as store:
        trials = Trials(store, recording, methods, execution.seconds)
        try:
            yield trials
        finally:
            store.stop_workers()  # At once, not after the tables.
            trials.write_tables()


def _as_sent(methods: Mapping[str, Kind]) -> tuple[dict[str, Any], dict[str, str], LocalKinds]:
    """The methods' settings, the hashes of their files, and those that no module holds."""
    values = {name: method.plain() for name, method in methods.items()}
    inputs = {str(path): sha256(path) for one in methods.values() for path in one.input_files()}
    return values, inputs, LocalKinds.named_in(values)
