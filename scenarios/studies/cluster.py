"""Runs jobs on Dask workers that share no disk with the client.

A Dask task only minds a child process, as a local sweep does. So a run that crashes or hangs
takes no Dask worker with it, and none of that worker's other tasks.
"""

import json
import shutil
import threading
import uuid
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...core import run_folder
from ...core.datasets import datasets
from ...core.document import dump, parse
from ...core.errors import InputError
from ..inputs import is_plugin, moved, pure
from ..loader import read_document
from ..portable import Portable
from .processes import Processes
from .work import Outcome, Work

_CONNECT_SECONDS = 10
_JOBS_AT_ONCE = 500

Files = dict[str, bytes]
"""Files by their path within a folder."""


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                '--scheduler needs Dask. In the clone of crowdproof: pip install ".[cluster]"'
            ) from None
        self._dask: Any = distributed
        try:
            self._client = self._dask.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._study = uuid.uuid4().hex
        self._files: dict[str, Any] = {}
        self._code: Files = {}

    def run(self, jobs: Sequence[Work]) -> Iterator[tuple[Work, Outcome]]:
        futures: dict[Any, Work] = {}
        # A message to the scheduler costs more than what it carries, so each carries many.
        for first in range(0, len(jobs), _JOBS_AT_ONCE):
            some = jobs[first : first + _JOBS_AT_ONCE]
            futures |= dict(zip(self._submit(some), some, strict=True))
        most = 1 if any(job.trace for job in jobs) else _JOBS_AT_ONCE
        for batch in self._dask.as_completed(futures, loop=self._client.loop).batches():
            for first in range(0, len(batch), most):
                done = batch[first : first + most]
                for future, (outcome, trace) in zip(done, self._results(done), strict=True):
                    job = futures.pop(future)
                    future.release()
                    if job.trace and trace:
                        _keep(trace, job.trace, job.inputs, self._code)
                    yield job, outcome

    def close(self) -> None:
        if self._client.status == "closed":
            return
        with self._client, suppress(Exception):  # The scheduler may be what has gone.
            self._client.cancel(list(self._files.values()))
            self._client.run(
                _leave, self._study, on_error="ignore", callback_timeout=_CONNECT_SECONDS
            )

    def _submit(self, jobs: Sequence[Work]) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            for path in {path for job in jobs for path in job.inputs} - self._files.keys():
                content = Path(path).read_bytes()
                if is_plugin(path):
                    self._code[path] = content
                # Unlike scattered data, a task's result is made again if its worker is lost.
                self._files[path] = self._client.submit(bytes, content, pure=False)
            return self._client.map(
                _run_there,
                [_Sealed(job) for job in jobs],
                [[self._files[path] for path in job.inputs] for job in jobs],
                key=[f"run-{uuid.uuid4().hex}" for _ in jobs],
                study=self._study,
            )

    def _results(self, futures: Sequence[Any]) -> list[tuple[Outcome, Files]]:
        try:
            return list(self._client.gather(futures))
        except Exception as error:
            if len(futures) > 1:  # Only the tasks that failed are lost.
                return [result for future in futures for result in self._results([future])]
            return [(Outcome(0.0, error=f"{type(error).__name__}: {error}"), {})]


def _keep(trace: Files, folder: Path, inputs: Mapping[str, str], code: Files) -> None:
    """Store a worker's run as if it had been made here."""
    values = parse(trace.pop(run_folder.SCENARIO).decode(), run_folder.SCENARIO, folder).values
    manifest = json.loads(trace.pop(run_folder.MANIFEST))
    portable = Portable.of(values, inputs, folder, code)
    run_folder.check_free(folder, portable.copies, ())
    portable.write()
    _unpack(trace, folder)
    run_folder.write_manifest(folder, manifest | portable.manifest)  # It says that all is there.


class _Sealed:
    """Keeps Dask from searching a job for tasks and rebuilding it."""

    def __init__(self, job: Work) -> None:
        self.job = replace(job, trace=None)  # A Windows path cannot be unpickled elsewhere.
        self.traced = job.trace is not None


# The rest runs on a Dask worker.


class _Workplace:
    """One study's children and copies of files."""

    def __init__(self) -> None:
        from distributed import get_worker

        self.processes = Processes(1)
        self._folder = TemporaryDirectory(dir=get_worker().local_directory)
        self.root = Path(self._folder.name).resolve()

    def copy_of(self, path: str) -> str:
        """Copies keep their layout, since a file may name another beside it."""
        anchor, *parts = pure(path).parts
        drive = sha256(anchor.encode()).hexdigest()[:8]
        return str(self.root.joinpath("files", drive, *parts))

    def receive(self, sealed: _Sealed, contents: Sequence[bytes]) -> Work:
        job = sealed.job
        public = {
            digest: self.root / "data" / dataset.folder / name
            for dataset in datasets().values()
            for name, digest in dataset.files.items()
        }
        for (path, digest), content in zip(job.inputs.items(), contents, strict=True):
            for copy in filter(None, (Path(self.copy_of(path)), public.get(digest))):
                if not copy.exists():
                    _unpack({copy.name: content}, copy.parent)
        return replace(
            job,
            values=moved(job.values, {path: self.copy_of(path) for path in job.inputs}),
            inputs={self.copy_of(path): digest for path, digest in job.inputs.items()},
            trace=self.root / "runs" / job.name if sealed.traced else None,
            data_folder=str(self.root / "data"),
        )

    def hand_over(self, trace: Path, inputs: Mapping[str, str]) -> Files:
        """A run's tables and manifest, and a scenario that names the client's files."""
        files = {
            path.relative_to(trace).as_posix(): path.read_bytes()
            for pattern in (run_folder.MANIFEST, "*/part-*.parquet")
            for path in trace.glob(pattern)
        }
        if run_folder.MANIFEST in files:
            values = read_document(trace / run_folder.SCENARIO).values
            text = dump(moved(values, {self.copy_of(path): path for path in inputs}))
            files[run_folder.SCENARIO] = text.encode()
        shutil.rmtree(trace, ignore_errors=True)
        return files if run_folder.MANIFEST in files else {}

    def close(self) -> None:
        self.processes.close()
        self._folder.cleanup()


_workplaces: dict[str, _Workplace] = {}
_lock = threading.Lock()


def _run_there(sealed: _Sealed, contents: Sequence[bytes], study: str) -> tuple[Outcome, Files]:
    with _lock:
        if study not in _workplaces:
            for other in _workplaces.values():  # A client that was killed never took its leave.
                other.processes.close_idle()
            _workplaces[study] = _Workplace()
        workplace = _workplaces[study]
        job = workplace.receive(sealed, contents)
    outcome = workplace.processes.run_one(job)
    _ = outcome.parquet  # Made here, since the client would have to make every worker's in turn.
    return outcome, workplace.hand_over(job.trace, sealed.job.inputs) if job.trace else {}


def _leave(study: str) -> None:
    with _lock:
        if workplace := _workplaces.pop(study, None):
            workplace.close()


def _unpack(files: Mapping[str, bytes], folder: Path) -> None:
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(files[name])
