"""A study's folder. It keeps each piece of work's result as it comes in, so none is done twice."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...analysis.sweep import MANIFEST, RESULTS, RUNS, SENSITIVITY, SUMMARY, read_manifest
from ...core import run_folder
from ...core.errors import InputError
from ...core.run_folder import write_atomically
from . import cells
from .execution import Execution
from .work import Executor, Outcome, Work

BREAKPOINT = "breakpoint.json"
TRACES = "traces"
_CELLS, _ERRORS = "cells", "errors"
_ENTRIES = (
    *(RESULTS, RUNS, SUMMARY, SENSITIVITY, BREAKPOINT, run_folder.SCENARIO, "report.html"),
    *(_CELLS, TRACES, _ERRORS, run_folder.FIGURES),
)


class Store:
    def __init__(self, folder: Path, manifest: dict[str, Any], executor: Executor) -> None:
        self.folder, self.manifest, self._executor = folder, manifest, executor

    def perform(self, work: Sequence[Work]) -> Iterator[tuple[Work, Outcome]]:
        """Have it done by the workers, and keep each result or traceback under its name."""
        for piece, outcome in self._executor.run(work):
            log = self.folder / _ERRORS / f"{piece.name}.txt"
            if outcome.metrics is None:
                log.parent.mkdir(exist_ok=True)
                write_atomically(log, outcome.traceback or f"{outcome.error}\n")
            else:
                cells.store(self._file(piece.name), outcome)
                log.unlink(missing_ok=True)
            yield piece, outcome

    def read(self, name: str) -> cells.Stored | None:
        return cells.read(self._file(name))

    def everything(self) -> Iterator[cells.Stored]:
        yield from filter(None, map(cells.read, sorted((self.folder / _CELLS).glob("*.parquet"))))

    def save(self, status: str) -> None:
        content = self.manifest | {"status": status}
        write_atomically(self.folder / MANIFEST, json.dumps(content, indent=2) + "\n")

    def conclude(self, planned: int, finished: int, failed: int, new: int) -> bool:
        """Record how far the study has got, and say whether every run has been tried."""
        counts = {"planned": planned, "finished": finished, "failed": failed, "new": new}
        self.manifest["runs"], whole = counts, finished + failed >= planned
        self.save("interrupted" if not whole else "failed" if failed else "finished")
        return whole

    def stop_workers(self) -> None:
        self._executor.close()

    def _file(self, name: str) -> Path:
        return self.folder / _CELLS / f"{name}.parquet"


@contextmanager
def open_store(
    folder: Path,
    manifest: dict[str, Any],
    execution: Execution,
    what_changed: Callable[[Mapping[str, Any]], str | None],
    *,
    force: bool,
) -> Iterator[Store]:
    """Take a folder. An earlier study there is continued, unless `what_changed` finds in its
    manifest a reason not to."""
    with ExitStack() as stack:
        executor = execution.executor()
        stack.callback(executor.close)
        stack.enter_context(locked(folder))
        if not (folder / MANIFEST).exists():
            _check_unused(folder)
        elif force:
            # The manifest stays, so that a half-cleared folder is still known as a study's.
            run_folder.clear(folder, _ENTRIES)
        elif change := what_changed(read_manifest(folder)):
            raise InputError(
                f"{folder} holds earlier results, and {change}. "
                "Choose another folder, or use --force to start again."
            )
        store = Store(folder, manifest, executor)
        store.save("running")
        yield store


def clear_for_copy(folder: Path, *, force: bool) -> None:
    """Make room for the copy of another study."""
    if not (folder / MANIFEST).exists():
        _check_unused(folder)
    elif force:
        run_folder.clear(folder, _ENTRIES)
    else:
        raise InputError(f"{folder} holds earlier results. Choose another folder, or use --force.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    try:
        held = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another process is working in {folder}") from None
    with held:
        yield


def _check_unused(folder: Path) -> None:
    if taken := [name for name in (run_folder.MANIFEST, *_ENTRIES) if (folder / name).exists()]:
        raise InputError(
            f"{folder} is not a sweep's folder, and has a {taken[0]} of its own. Choose another."
        )
