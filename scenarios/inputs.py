"""The files that a scenario reads, also in a project that has moved, or on a worker."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any

from ..core.files import sha256
from ..core.kinds import IN_FILE
from .schema import Scenario


def digests(scenario: Scenario) -> dict[str, str]:
    """The SHA-256 of each file that it reads."""
    return {str(path): sha256(path) for path in scenario.input_files()}


def identity(values: Any, inputs: Mapping[str, str]) -> str:
    """The same for the same plain values and content of files, wherever the files are."""
    by_content = with_paths(values, inputs, lambda path: inputs.get(path, ""))
    return hashlib.sha256(json.dumps([by_content, sorted(inputs.values())]).encode()).hexdigest()


def pure(path: str) -> PurePath:
    """A path, which another operating system may have written."""
    return PurePosixPath(path) if path.startswith(("/", ".")) else PureWindowsPath(path)


def with_paths(values: Any, files: Iterable[str], change: Callable[[str], str]) -> Any:
    """Plain values, with `change` applied to the paths of these files and of their folders."""
    paths = {path for file in files for path in (file, _folder_of(file))}

    def changed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: changed(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [changed(inner) for inner in value]
        if isinstance(value, str) and (in_file := IN_FILE.fullmatch(value)):
            return f"{changed(in_file['file'])}:{in_file['name']}"
        return change(value) if isinstance(value, str) and value in paths else value

    return changed(values)


def moved(values: Any, moves: Mapping[str, str]) -> Any:
    """Plain values, with these files and their folders at their new paths."""
    data = {old: new for old, new in moves.items() if not is_plugin(old)}
    folders = {_folder_of(old): _folder_of(new) for old, new in data.items()}
    places = {**folders, **moves}
    return with_paths(values, moves, lambda path: places.get(path, path))


def is_plugin(path: str) -> bool:
    return path.endswith(".py")


def relative(path: str, folder: Path) -> str:
    """The path as seen from a folder. It begins with a dot, so that no label is taken for it."""
    try:
        name = Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:  # It is on another drive.
        return path
    return name if name.startswith("../") else f"./{name}"


def find_again(name: str, digest: str, run: Path) -> str | None:
    """Where a run's input is now, with the same content.

    If it is not where the run names it, the end of its path is tried in the run's folder, in the
    working folder and in the folders above those.
    """
    parts = [part for part in pure(name).parts if part not in (pure(name).anchor, "..")]
    run, here = run.resolve(), Path.cwd()
    nearby = (
        folder.joinpath(*parts[skipped:])
        for folder in dict.fromkeys((run, *run.parents, here, *here.parents))
        for skipped in range(len(parts))
    )
    return next((str(one.resolve()) for one in (run / name, *nearby) if holds(one, digest)), None)


def holds(path: Path, digest: str) -> bool:
    try:
        return path.is_file() and sha256(path) == digest
    except PermissionError:
        return False


def _folder_of(file: str) -> str:
    return f"{file.rpartition('/')[0]}/" if file.startswith(".") else str(pure(file).parent)
