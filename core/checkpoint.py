"""A running model, saved whole. It is a cache for `resume`, not a stored format."""

import os
import pickle
import platform
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import pyarrow

from .errors import InputError
from .model import Model
from .run_folder import CHECKPOINT, sync

_PACKAGES = ("crowdproof", "mesa", "simpy", "numpy", "scipy", "pandas", "pyarrow", "pydantic")
_SIMULATING = ("core", "formats", "inference", "agents", "environments", "scenarios")


class UnpicklableError(Exception):
    """The model holds something that cannot be saved."""


@cache
def versions() -> dict[str, str]:
    """All that must be the same for a run to go on as it began."""
    source = sha256()
    for name in _SIMULATING:  # Between releases, the version number stands still.
        [folder] = import_module(f"crowdproof.{name}").__path__
        for path in sorted(Path(folder).rglob("*.py")):
            source.update(path.read_bytes())
    packages = {name: version(name) for name in _PACKAGES}
    return {"python": platform.python_version(), **packages, "source": source.hexdigest()[:16]}


def save(model: Model, folder: Path) -> None:
    """Replace the checkpoint atomically. The model's tables must just have been written."""
    unfinished = folder / CHECKPOINT / ".unfinished"
    pyarrow.default_memory_pool().release_unused()  # Pickling needs room, and Arrow hoards it.
    try:
        with unfinished.open("wb") as file:
            pickle.dump(model, file, pickle.HIGHEST_PROTOCOL)
        # The checkpoint counts on the tables' files, so they must survive a power cut if it does.
        earlier = _path(folder).stat().st_mtime if _path(folder).exists() else 0
        for name in model.recorder.tables:
            for part in os.scandir(folder / name):
                if part.stat().st_mtime >= earlier:
                    sync(Path(part.path))
        sync(unfinished)
        unfinished.replace(_path(folder))
    except (TypeError, AttributeError, RecursionError, pickle.PicklingError) as error:
        if "generator" in str(error):
            cause = "a plain SimPy process is running, and Python cannot save a generator"
            raise UnpicklableError(cause) from error
        raise UnpicklableError(
            f"the model holds something that cannot be saved: {error}"
        ) from error
    finally:
        unfinished.unlink(missing_ok=True)


def load(folder: Path) -> Model | None:
    """The saved model, if there is one. This unpickles, so the folder must be trusted."""
    if not _path(folder).exists():
        return None
    try:
        with _path(folder).open("rb") as file:
            model: Model = pickle.load(file)
    except Exception as error:
        raise InputError(
            f"the checkpoint in {folder} cannot be read ({type(error).__name__}: {error}). "
            "Use --from-start to run it again from the start."
        ) from None
    return model


def discard(folder: Path) -> None:
    _path(folder).unlink(missing_ok=True)


def _path(folder: Path) -> Path:
    return folder / CHECKPOINT / "model.pickle"
