"""A running model, saved whole. It is a cache for `resume`, not a stored format.

The file is a pickle of the model, then a line of JSON that says whose it is, then the SHA-256 of
both. The line holds the user's signature of the pickle. All of this is checked before anything is
unpickled, because unpickling can run any code.
"""

import json
import logging
import os
import pickle
import platform
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow

from .errors import InputError
from .model import Model
from .outputs import begins, not_ours
from .run_folder import CHECKPOINT, sync
from .trust import sign

_PACKAGES = ("crowdproof", "mesa", "simpy", "numpy", "scipy", "pandas", "pyarrow", "pydantic")
_SIMULATING = ("core", "formats", "inference", "agents", "environments", "scenarios")
_DIGEST_BYTES = 32
_BLOCK_BYTES = 1 << 20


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


def save(model: Model, folder: Path, owner: str, inputs: Mapping[str, str]) -> None:
    """Replace the checkpoint atomically. The model's tables must just have been written.

    `owner` tells its run from others. `inputs` are the files that the model names, with digests.
    """
    if _is_foreign(folder):
        raise UnpicklableError(f"{_path(Path())} is not crowdproof's, and would be lost")
    unfinished = folder / CHECKPOINT / ".unfinished"
    unfinished.unlink(missing_ok=True)
    # Pickling needs room, and both Arrow's allocator and the system's hold on to what was freed.
    pyarrow.default_memory_pool().release_unused()
    pyarrow.system_memory_pool().release_unused()
    try:
        with unfinished.open("w+b") as file:
            pickle.dump(model, file, pickle.HIGHEST_PROTOCOL)
            label = {"owner": owner, "versions": versions(), "inputs": dict(inputs)}
            digest = _digest(file, file.tell())
            line = b"\n" + json.dumps(label | {"signed": sign(digest.hexdigest())}).encode()
            digest.update(line)
            file.write(line + digest.digest())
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


def load(folder: Path, owner: str, *, trust: bool) -> tuple[Model, dict[str, str]] | None:
    """The saved model and its inputs, if there is one that this user wrote or trusts."""
    if not _path(folder).exists():
        return None
    with _path(folder).open("rb") as file:
        size = max(file.seek(0, os.SEEK_END) - _DIGEST_BYTES, 0)
        file.seek(max(size - _BLOCK_BYTES, 0))
        tail = file.read()
        line = b"".join(tail[:-_DIGEST_BYTES].rpartition(b"\n")[1:])
        digest = _digest(file, size - len(line))
        signature = sign(digest.hexdigest())
        digest.update(line)
        if digest.digest() != tail[-_DIGEST_BYTES:]:
            if _is_foreign(folder):
                return None
            raise _refusal(folder, "cannot be read: it is damaged")
        try:
            label = json.loads(line)
            is_own, run = label.get("signed") == signature, (label["owner"], label["versions"])
        except (ValueError, KeyError, AttributeError):
            return None  # It is no checkpoint at all.
        if not (is_own or trust):
            logging.getLogger("crowdproof").warning(
                "Note: you did not write the checkpoint in %s, so the run is replayed from its "
                "start. A checkpoint can run any code, and is loaded only with --trust.",
                folder,
            )
            return None
        if run != (owner, versions()):
            raise of_another_run(folder)
        file.seek(0)
        try:
            return pickle.load(file), label["inputs"]
        except MemoryError:
            raise
        except Exception as error:
            raise _refusal(folder, f"cannot be read ({type(error).__name__}: {error})") from None


def of_another_run(folder: Path) -> InputError:
    return _refusal(folder, "belongs to another run")


def check_free(folder: Path) -> None:
    if _is_foreign(folder):
        raise not_ours(_path(folder))


def discard(folder: Path) -> None:
    if not _is_foreign(folder):
        _path(folder).unlink(missing_ok=True)


def _is_foreign(folder: Path) -> bool:
    """A checkpoint begins by naming the model's class. An empty file holds nothing to lose."""
    beginning = rb"(?s)\Z|\x80.{1,16}crowdproof\.scenarios\.simulation"
    return _path(folder).exists() and not begins(_path(folder), beginning)


def _refusal(folder: Path, problem: str) -> InputError:
    return InputError(
        f"the checkpoint in {folder} {problem}. Use --from-start to run it again from the start."
    )


def _digest(file: BinaryIO, size: int) -> Any:
    """The hash of the first `size` bytes. It leaves the file at their end."""
    digest = sha256()
    file.seek(0)
    while block := file.read(min(size - file.tell(), _BLOCK_BYTES)):
        digest.update(block)
    return digest


def _path(folder: Path) -> Path:
    return folder / CHECKPOINT / "model.pickle"
