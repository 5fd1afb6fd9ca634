"""Has trials run by worker processes, and keeps their scores so that none is run twice."""

import hashlib
import json
import pickle
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from ....analysis import sweep
from ....analysis.advice.results import Setup
from ....core import run_folder
from ....core.errors import InputError
from ....core.files import sha256
from ....core.kinds import Kind
from ....core.run_folder import write_atomically
from ....formats.spreadsheet import to_csv
from ..jobs import Executor, Job
from ..local_kinds import LocalKinds
from ..study import Execution, locked
from .attacks import is_slow
from .trial import Recording, Scores, Trial

COMPONENT = "defence"

_JOURNAL = "trials.jsonl"
_ENTRIES = (
    *(_JOURNAL, sweep.RESULTS, sweep.RUNS, sweep.SUMMARY, run_folder.SCENARIO),
    *("cells", "errors", "report.html", run_folder.FIGURES),
)
_PARAMETERS = [*Setup._fields, "attack", "disguise", "accounts", "workload"]
_ANSWERS_PER_BATCH = 2_000_000
"""About a third of a second, beside which sending a batch costs little."""


@dataclass(frozen=True)
class _Batch(Job):
    """Trials of one set-up. `values` holds its method."""

    recording: Recording = field(kw_only=True)
    trials: Sequence[Trial] = field(kw_only=True)

    def measure(self) -> tuple[pd.DataFrame, list[str]]:
        return pd.DataFrame([self.recording.run(one, self.values) for one in self.trials]), []


class CrashedError(Exception):
    """A trial crashed or timed out."""


class Trials:
    def __init__(
        self,
        folder: Path,
        recording: Recording,
        methods: Mapping[str, Kind],
        executor: Executor,
        timeout: float | None,
    ) -> None:
        self.folder, self.recording = folder, recording
        self._executor, self._timeout = executor, timeout
        self._methods = {name: method.plain() for name, method in methods.items()}
        self._inputs = {
            str(path): sha256(path) for method in methods.values() for path in method.input_files()
        }
        self._kinds = LocalKinds.named_in(self._methods)
        self._done: dict[tuple[Any, ...], dict[str, Any]] = {}
        self._errors: dict[tuple[Any, ...], str] = {}
        self._wanted: dict[tuple[Any, ...], None] = {}
        self._made = 0

    @property
    def fingerprint(self) -> str:
        """Changes with anything that could change a trial's scores."""
        code = [version("crowdproof"), sorted(self._inputs.values()), self._kinds.source]
        return hashlib.sha256(pickle.dumps(self.recording) + repr(code).encode()).hexdigest()[:16]

    def run(self, trials: Sequence[Trial]) -> None:
        self._wanted |= dict.fromkeys(map(_key, trials))
        missing = [
            one
            for one in dict.fromkeys(trials)
            if _key(one) not in self._done and _key(one) not in self._errors
        ]
        for job, outcome in self._executor.run(list(self._batches(missing))):
            assert isinstance(job, _Batch)
            keys = list(map(_key, job.trials))
            if outcome.metrics is None:
                self._errors |= dict.fromkeys(keys, outcome.error)
                continue
            seconds = round(outcome.seconds / len(keys), 4)
            with (self.folder / _JOURNAL).open("a", encoding="utf-8") as journal:
                for key, scores in zip(keys, outcome.metrics.to_dict("records"), strict=True):
                    self._done[key] = {"trial": key, "seconds": seconds, "scores": scores}
                    # The break comes first, so that a line cut short by a kill spoils no other.
                    journal.write("\n" + json.dumps(self._done[key]))
            self._made += len(keys)

    def scores(self, trial: Trial) -> Scores:
        if (key := _key(trial)) in self._errors:
            raise CrashedError(self._errors[key])
        return dict(self._done[key]["scores"])

    def _batches(self, trials: Sequence[Trial]) -> Iterator[_Batch]:
        """The longest first, so that no core is left waiting for them."""
        alike = defaultdict(list)
        for trial in trials:
            alike[self._work(trial), trial.setup].append(trial)
        for (work, setup), group in sorted(alike.items(), reverse=True):
            size = max(_ANSWERS_PER_BATCH // work, 1)
            for first in range(0, len(group), size):
                batch = group[first : first + size]
                timeout = self._timeout and self._timeout * len(batch)
                yield _Batch(
                    setup.method, self._methods[setup.method], 0, self._inputs, self._kinds, None,
                    timeout, recording=self.recording, trials=batch,
                )  # fmt: skip

    def _work(self, trial: Trial) -> int:
        """Roughly, in answers that a quick method fits."""
        fits = 10 if trial.attack and trial.attack.plans else 1
        return max(len(self.recording), 10_000) * fits * (50 if is_slow(trial.setup) else 1)

    def resume(self) -> None:
        if (self.folder / _JOURNAL).exists():
            for line in (self.folder / _JOURNAL).read_text("utf-8").splitlines():
                if line.endswith("}}"):
                    row = json.loads(line)
                    self._done[tuple(row["trial"])] = row

    def write_tables(self, manifest: dict[str, Any]) -> None:
        """The folder becomes a sweep's, with a run for each trial."""
        columns, runs, results = [*_PARAMETERS, "seed"], [], []
        for key in self._wanted:
            if done := self._done.get(key):
                runs.append((*key, "finished", done["seconds"], "", ""))
                results += [(*key, 0.0, COMPONENT, *score) for score in done["scores"].items()]
            else:
                status = "failed" if key in self._errors else "missing"
                runs.append((*key, status, None, self._errors.get(key, ""), ""))
        for name, rows, more in (
            (sweep.RUNS, runs, ["status", "seconds", "error", "trace"]),
            (sweep.RESULTS, results, ["time", "component", "metric", "value"]),
        ):
            frame = pd.DataFrame(rows, columns=[*columns, *more], dtype=object)
            write_atomically(self.folder / name, to_csv(frame))
        finished, failed = len(self._wanted.keys() & self._done.keys()), len(self._errors)
        *values, seeds = (sorted({key[n] for key in self._wanted}) for n in range(len(columns)))
        is_whole = finished + failed == len(runs)
        manifest |= {
            "status": "interrupted" if not is_whole else "failed" if failed else "finished",
            "values": dict(zip(_PARAMETERS, values, strict=True)),
            "seeds": seeds,
            "runs": {
                "planned": len(runs),
                "finished": finished,
                "failed": failed,
                "new": self._made,
            },
        }
        _save(self.folder, manifest)
        if results:
            summary = sweep.load_sweep(self.folder).summary()
            write_atomically(self.folder / sweep.SUMMARY, to_csv(summary))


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
    with ExitStack() as stack:
        executor = execution.executor()
        stack.callback(executor.close)
        stack.enter_context(locked(folder))
        trials = Trials(folder, recording, methods, executor, execution.seconds)
        manifest = {
            "format": sweep.FORMAT,
            "status": "running",
            "design": {"study": "stress", "job": trials.fingerprint},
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
        if not (folder / sweep.MANIFEST).exists():
            if taken := [name for name in _ENTRIES if (folder / name).exists()]:
                raise InputError(f"{folder} has a {taken[0]} of its own. Choose another folder.")
        elif force:
            run_folder.clear(folder, _ENTRIES)
        elif sweep.read_manifest(folder)["design"] != manifest["design"]:
            raise InputError(
                f"{folder} holds earlier results, of other answers or other code. "
                "Choose another folder, or use --force to start again."
            )
        _save(folder, manifest)
        trials.resume()
        stack.callback(trials.write_tables, manifest)
        stack.callback(executor.close)  # At once, not after the tables.
        yield trials


def _save(folder: Path, manifest: Mapping[str, Any]) -> None:
    write_atomically(folder / sweep.MANIFEST, json.dumps(manifest, indent=2) + "\n")


def _key(trial: Trial) -> tuple[Any, ...]:
    """Its value for each of `_PARAMETERS`, and its seed."""
    attack = trial.attack.name if trial.attack else "none"
    return (*trial.setup, attack, trial.disguise, trial.accounts, trial.workload, trial.seed)
