"""A study's folder. It keeps each piece of work's result as it comes in, so none is done twice."""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ...analysis.sweep import MANIFEST, RESULTS, RUNS, SENSITIVITY, SUMMARY, read_manifest
from ...core import checkpoint, outputs, run_folder
from ...core.errors import InputError
from ...core.outputs import Folder, write_atomically
from . import cells
from .execution import Execution
from .work import Executor, Outcome, Work

BREAKPOINT = "breakpoint.json"
TRACES = "traces"
_CELLS, _ERRORS = "cells", "errors"
MATRIX = "matrix.csv"
_TABLES = (RESULTS, RUNS, SUMMARY, run_folder.SCENARIO)
_MADE = (
    *(*_TABLES, SENSITIVITY, BREAKPOINT, MATRIX, run_folder.REPORT),
    *(f"{_ERRORS}/*", f"{run_folder.FIGURES}/*"),
)


class Store:
    def __init__(self, folder: Path, manifest: dict[str, Any], executor: Executor) -> None:
        self.folder, self.manifest, self._executor = folder, manifest, executor
        self.files = Folder(folder)

    def perform(self, work: Sequence[Work]) -> Iterator[tuple[Work, Outcome]]:
        """Have it done by the workers, and keep each result or traceback under its name."""
        for piece, outcome in self._executor.run(work):
            log = f"{_ERRORS}/{piece.name}.txt"
            if outcome.metrics is None:
                self.files.write(log, outcome.traceback or f"{outcome.error}\n")
            else:
                cells.store(self._file(piece.name), outcome)
                if self.files.wrote(log):
                    (self.folder / log).unlink()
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
    writes: Sequence[str] = (),
) -> Iterator[Store]:
    """Take a folder. An earlier study there is continued, unless `what_changed` finds in its
    manifest a reason not to. `writes` names the files that are written besides the usual ones."""
    inputs = list(map(Path, manifest.get("inputs", ())))
    _check_own(folder, writes, inputs)
    with ExitStack() as stack:
        executor = execution.executor()
        stack.callback(executor.close)
        stack.enter_context(locked(folder))
        _check_own(folder, writes, inputs)  # Another study may have come and gone.
        Folder(folder).open()
        if force:
            _clear(folder, inputs)
        elif (folder / MANIFEST).exists() and (change := what_changed(read_manifest(folder))):
            raise InputError(
                f"{folder} holds earlier results, and {change}. "
                "Choose another folder, or use --force to start again."
            )
        store = Store(folder, manifest, executor)
        store.save("running")
        yield store


def copy_study(source: Path, folder: Path, *, force: bool) -> None:
    """Copy a study's runs and tables to another folder."""
    _check_own(folder, (), ())
    if (folder / MANIFEST).exists() and not force:
        raise InputError(f"{folder} holds earlier results. Choose another folder, or use --force.")
    _clear(folder, ())
    out = Folder(folder)
    for name in [MANIFEST, *Folder(source).own(_MADE)]:
        out.write(name, (source / name).read_bytes())
    if (source / _CELLS).exists():
        shutil.copytree(source / _CELLS, folder / _CELLS, dirs_exist_ok=True)


def locked(folder: Path) -> AbstractContextManager[None]:
    return outputs.locked(folder / ".lock", f"another process is working in {folder}")


def _check_own(folder: Path, writes: Sequence[str], inputs: Sequence[Path]) -> None:
    out = Folder(folder, inputs)
    taken = [name for name in (run_folder.MANIFEST, *_TABLES) if (folder / name).exists()]
    taken += [f"{_CELLS}/{path.name}" for path in islice((folder / _CELLS).glob("*.parquet"), 1)]
    if taken and not out.wrote(MANIFEST):
        raise InputError(
            f"{folder} is not a sweep's folder, and has a {taken[0]} of its own. Choose another."
        )
    out.check([MANIFEST, *_TABLES, *writes], force=True)


def _clear(folder: Path, inputs: Sequence[Path]) -> None:
    """The manifest stays, so that a folder that is half cleared is still known as a study's."""
    out = Folder(folder, inputs)
    if not out.wrote(MANIFEST):
        return
    out.remove(_MADE)
    for path in (folder / _CELLS).glob("*.parquet"):
        if cells.read(path):
            path.unlink()
    for trace in (folder / TRACES).glob("*"):
        if cells.is_name(trace.name):
            discard_run(trace)
    outputs.remove_if_empty(folder / TRACES)


def discard_run(folder: Path) -> None:
    """Remove a run that a study made, and leave what else the user keeps there."""
    if run_folder.is_run(folder):
        checkpoint.discard(folder)
        run_folder.remove(folder)
