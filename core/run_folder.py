"""The folder that a run writes, and `run.json`, which describes it."""

import json
import shutil
from pathlib import Path
from typing import Any, Literal

from .errors import InputError
from .recorder import COLUMNS

FORMAT = 1
MANIFEST = "run.json"
SCENARIO = "scenario.yaml"
Status = Literal["running", "finished", "interrupted", "failed"]

_ENTRIES = (*COLUMNS, "checkpoint", "figures", "report.html", SCENARIO, MANIFEST)


def create(folder: Path, *, force: bool = False) -> None:
    """Make an empty run folder. `force` removes an earlier run from it, and nothing else."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the run.")
    if (folder / MANIFEST).exists():
        if not force:
            raise InputError(f"{folder} holds an earlier run. Choose another, or use --force.")
        for path in (folder / name for name in _ENTRIES):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    elif taken := [name for name in _ENTRIES if (folder / name).exists()]:
        raise InputError(
            f"{folder} is not a run folder, and a run would overwrite its {taken[0]}. "
            "Choose another folder."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None


def write_atomically(path: Path, text: str) -> None:
    unfinished = path.with_name(f".{path.name}.unfinished")
    unfinished.write_text(text, encoding="utf-8")
    unfinished.replace(path)


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    write_atomically(folder / MANIFEST, json.dumps({"format": FORMAT} | manifest, indent=2) + "\n")


def read_manifest(folder: Path) -> dict[str, Any]:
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
