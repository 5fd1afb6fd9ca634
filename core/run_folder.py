"""The folder that a run writes, and `run.json`, which describes it."""

import json
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from . import outputs
from .errors import InputError
from .outputs import Folder
from .outputs import write_atomically as write_atomically
from .recorder import COLUMNS

FORMAT = 1
MANIFEST = "run.json"
SCENARIO = "scenario.yaml"
CHECKPOINT = "checkpoint"
PLUGINS = "plugins"
FIGURES = "figures"
REPORT = "report.html"
Status = Literal["running", "finished", "interrupted", "failed"]

_IN_A_TABLE = (f"part-{'[0-9]' * 8}.parquet", ".widened", ".unfinished")


def is_run(folder: Path) -> bool:
    """Also true of one that was stopped before it had written its manifest."""
    return folder.is_dir() and (
        Folder(folder).wrote(MANIFEST) or Folder(folder).sequel(SCENARIO) == MANIFEST
    )


def check_free(folder: Path, plugins: Iterable[str], inputs: Iterable[Path]) -> None:
    """Refuse a folder in which a new run would lose more than an earlier run."""
    read = set(inputs)
    out = Folder(folder, read)
    if not is_run(folder):
        for name in (SCENARIO, MANIFEST, *COLUMNS):
            if (folder / name).is_file() or any((folder / name).glob("*")):
                raise InputError(
                    f"{folder} is not a run folder, and a run would overwrite its {name}. "
                    "Choose another folder."
                )
    for path in _table_files(folder):
        if path.resolve() in read:
            raise InputError(f"{path} is an input, and would be lost. Choose another folder.")
    out.check_own([SCENARIO, MANIFEST])
    out.check(plugins, force=True)


def locked(folder: Path) -> AbstractContextManager[None]:
    """Make the folder if need be, and keep other processes out."""
    return outputs.locked(folder / CHECKPOINT / "lock", f"another process is running in {folder}")


def clear(folder: Path, inputs: Iterable[Path] = ()) -> None:
    """Remove an earlier run's tables, pages and plug-ins. It is still known as a run."""
    if not is_run(folder):
        return
    out = Folder(folder, inputs)
    with suppress(InputError):  # A kill must not leave half of the tables called finished.
        write_manifest(folder, _parse_manifest(folder) | {"status": "interrupted"})
    for path in _table_files(folder):
        path.unlink()
    out.remove([REPORT, f"{FIGURES}/*", f"{PLUGINS}/**/*.py"])


def remove(folder: Path) -> None:
    """Remove a whole run, but for its checkpoint and for what else the user keeps there."""
    if is_run(folder):
        clear(folder)
        Folder(folder).remove([SCENARIO, MANIFEST])
        if (lock := folder / CHECKPOINT / "lock").is_file() and not lock.stat().st_size:
            lock.unlink()
        (folder / outputs.LEDGER).unlink(missing_ok=True)
        for name in (*COLUMNS, CHECKPOINT, ""):
            outputs.remove_if_empty(folder / name)


def _table_files(folder: Path) -> list[Path]:
    return [path for name in COLUMNS for one in _IN_A_TABLE for path in (folder / name).glob(one)]


def drawn(folder: Path) -> list[Path]:
    """The figures that crowdproof has drawn into the folder."""
    return [folder / name for name in Folder(folder).own([f"{FIGURES}/*"])]


def sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    write_atomically(folder / MANIFEST, json.dumps({"format": FORMAT} | manifest, indent=2) + "\n")


def read_manifest(folder: Path) -> dict[str, Any]:
    """`run.json`. A run that says `running` and has no process was killed: it is `interrupted`."""
    manifest = _parse_manifest(folder)
    if manifest.get("status") == "running" and not _in_use(folder):
        manifest = _parse_manifest(folder)  # It may have finished just now.
        if manifest["status"] == "running":
            manifest["status"] = "interrupted"
    return manifest


def _parse_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        newer = manifest["format"] > FORMAT
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{folder} is not a run folder: it has no {MANIFEST}") from None
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged: {error!r}") from None
    if newer:
        raise InputError(
            f"{folder} has format {manifest['format']}, and this crowdproof reads up to {FORMAT}. "
            "Upgrade crowdproof."
        )
    return manifest


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / CHECKPOINT / "lock")


def _in_use(folder: Path) -> bool:
    if not (folder / CHECKPOINT / "lock").exists():
        return not (folder / CHECKPOINT).exists()
    try:
        with _lock(folder).acquire(timeout=0):
            return False
    except OSError:  # Held by the run, or not ours to try.
        return True
