"""The files that a scenario reads, also in a project that has moved, or on a worker."""

import hashlib
import json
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
    """An absolute path, which another operating system may have written."""
    return PurePosixPath(path) if path.startswith("/") else PureWindowsPath(path)


def with_paths(values: Any, files: Iterable[str], change: Callable[[str], str]) -> Any:
    """Plain values, with `change` applied to the paths of these files and of their folders."""
    paths = {path for file in files for path in (file, str(pure(file).parent))}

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
    folders = {str(pure(old).parent): str(pure(new).parent) for old, new in moves.items()}
    return with_paths(values, moves, {**folders, **moves}.__getitem__)


def find_again(path: str, digest: str, run: Path) -> str | None:
    """Where a run's input is now, with the same content.

    If it has moved together with the run, it is under one of the folders above the run, by the
    end of its old path.
    """
    parts, run = pure(path).parts[1:], run.resolve()
    nearby = (
        folder.joinpath(*parts[skipped:])
        for folder in (run, *run.parents)
        for skipped in range(len(parts))
    )
    for candidate in (Path(path), *nearby):
        try:
            if candidate.is_file() and sha256(candidate) == digest:
                return str(candidate.resolve())
        except PermissionError:
            continue
    return None
