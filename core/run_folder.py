"""The folder that a run writes, and `run.json`, which describes it."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from .errors import InputError
from .recorder import COLUMNS

FORMAT = 1
MANIFEST = "run.json"
SCENARIO = "scenario.yaml"
CHECKPOINT = "checkpoint"
FIGURES = "figures"
Status = Literal["running", "finished", "interrupted", "failed"]

# The manifest goes last, so that a folder that is half cleared is still known as a run's.
_ENTRIES = (*COLUMNS, FIGURES, "report.html", SCENARIO, MANIFEST)
_DRAWN = Path(".figures")
_MARK = Path(CHECKPOINT, "README.txt")
_MARK_TEXT = "A cache for `crowdproof resume`. Without it, the run can still be read.\n"


def is_run(folder: Path) -> bool:
    """Also true of one that was stopped before it had written its manifest."""
    with suppress(InputError, OSError):
        return (folder / _MARK).exists() or "headline" in _parse_manifest(folder)
    return False


def check_free(folder: Path, *, force: bool) -> None:
    """Refuse a folder in which a new run would overwrite something."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the run.")
    taken = [name for name in _ENTRIES if (folder / name).exists()]
    if taken and not is_run(folder):
        raise InputError(
            f"{folder} is not a run folder, and a run would overwrite its {taken[0]}. "
            "Choose another folder."
        )
    if taken and not force:
        raise InputError(f"{folder} holds an earlier run. Choose another, or use --force.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and keep other processes out. A killed process lets go."""
    try:
        (folder / CHECKPOINT).mkdir(parents=True, exist_ok=True)
        (folder / _MARK).write_text(_MARK_TEXT, encoding="utf-8")
        held = _lock(folder).acquire(timeout=0.5)  # A reader may be trying it.
    except Timeout:
        raise InputError(f"another process is running in {folder}") from None
    except OSError as error:
        raise InputError(f"cannot write to the folder {folder}: {error.strerror}") from None
    with held:
        yield


def clear(folder: Path, entries: Iterable[str] = _ENTRIES) -> None:
    """Remove what crowdproof wrote, and nothing else."""
    for path in (folder / name for name in entries):
        if path.name == FIGURES:  # People keep figures of their own here too.
            for figure in drawn(folder):
                figure.unlink()
            (folder / _DRAWN).unlink(missing_ok=True)
            with suppress(OSError):
                path.rmdir()
        elif path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def note_drawn(folder: Path, figure: Path) -> None:
    """Remember a figure in the folder's `figures/` as ours, to go when the results go."""
    if figure.parent == folder / FIGURES:
        with (folder / _DRAWN).open("a", encoding="utf-8") as names:
            print(figure.name, file=names)


def drawn(folder: Path) -> list[Path]:
    if not (folder / _DRAWN).exists():
        return []
    names = (folder / _DRAWN).read_text("utf-8").splitlines()
    return sorted(path for path in (folder / FIGURES).iterdir() if path.name in names)


def sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def write_atomically(path: Path, text: str) -> None:
    unfinished = path.with_name(f".{path.name}.unfinished")
    try:
        unfinished.write_text(text, encoding="utf-8")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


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
        return not (folder / _MARK).exists()
    try:
        with _lock(folder).acquire(timeout=0):
            return False
    except OSError:  # Held by the run, or not ours to try.
        return True
