"""The one rule for writing: crowdproof replaces only files that it can show that it wrote.

A folder of results has a ledger, which holds the SHA-256 of each file as it was written. A file
that the ledger does not know, or that has changed since, is never replaced or removed. Finished
results are replaced only with `force`. The exception is a single file that the user has named
as the output, which `force` replaces whoever wrote it.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from glob import escape
from pathlib import Path

from filelock import FileLock, Timeout

from .errors import InputError
from .files import sha256

LEDGER = ".crowdproof-files"

_MANIFEST = rb'(?s)\{(?=.*"format": \d)(?=.*"%b": )'
_MANIFESTS = {"run.json": _MANIFEST % b"headline", "sweep.json": _MANIFEST % b"design"}
"""These change too often for the ledger, and are known by how they begin."""

_WITNESSES = [
    ("run.json", _MANIFESTS["run.json"], ["scenario.yaml"]),
    ("sweep.json", _MANIFESTS["sweep.json"],
     ["scenario.yaml", "results.csv", "runs.csv", "summary.csv", "errors/*-*.txt"]),
    ("sensitivity.csv", rb"parameter,.*,total_high\r?\n", ["sensitivity.csv"]),
    ("breakpoint.json", rb'(?s)\{\s*"value": .*"until": ', ["breakpoint.json"]),
    ("matrix.csv", rb"attack,defence,.*,honest_banned\r?\n", ["matrix.csv"]),
    ("report.html", r"(?s)<!doctype html>.* · crowdproof</title>".encode(), ["report.html"]),
    ("explain.json", rb'(?s)\{\s*"run": .*"without": ',
     ["explain.json", "changed.csv", "metrics.csv", "accounts.csv"]),
    ("inspect.json", rb'(?s)\{\s*"ring": .*"sure": ',
     ["inspect.json", "workers.csv", "check_next.csv", "disputes.csv"]),
    ("attacks/sweep.json", rb'(?s).*"study": "stress"',
     ["stress.json", "plan.csv", "scenario.yaml", "job/answers.csv", "job/truth.csv"]),
    ("measurements.csv", rb"experiment,data,method,metric,x,",
     ["measurements.csv", "table-[45].csv", "figures/figure-[01][0-9].png"]),
]  # fmt: skip
"""For a folder without a ledger, as 0.1.0 wrote it: a file, how it begins if it is crowdproof's,
and the files that it then vouches for."""
_LIST_OF_FIGURES = ".figures"
_HEAD_BYTES = 1 << 16


class Folder:
    """A folder of results. Names are relative to it, and patterns are as for `Path.glob`."""

    def __init__(self, path: str | os.PathLike[str], inputs: Iterable[Path | None] = ()) -> None:
        """`inputs` are the files that the command reads, which no result may replace."""
        self.path = Path(path)
        self._inputs = {one.resolve() for one in inputs if one}
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Name a folder.")

    def check(self, names: Iterable[str], *, force: bool) -> None:
        """Refuse, before any work is done, if writing these files would lose something."""
        names = list(names)
        self.check_own(map(escape, names))
        for name in () if force else names:
            sequel = self.sequel(name)
            if (self.path / name).exists() and (not sequel or (self.path / sequel).exists()):
                raise InputError(
                    f"{self.path} holds earlier results ({name}). "
                    "Choose another folder, or use --force."
                )

    def check_own(self, patterns: Iterable[str]) -> None:
        """Refuse if a file that matches is an input, or is not as crowdproof wrote it."""
        for name in self._matching(patterns):
            path = self.path / name
            if path.resolve() in self._inputs:
                raise InputError(
                    f"{path} is an input, and the results would overwrite it. "
                    "Choose another folder."
                )
            if not self.wrote(name):
                raise not_ours(path, edited=name in self._written)

    def wrote(self, name: str) -> bool:
        path = self.path / name
        if path.is_symlink() or not path.is_file():
            return False
        if name in _MANIFESTS:
            return begins(path, _MANIFESTS[name])
        return name in self._written and sha256(path) in self._written[name]

    def sequel(self, name: str) -> str | None:
        """The file that this one was written `before`, if there is any."""
        if name not in self._written or not (self.path / name).is_file():
            return None
        return self._written[name].get(sha256(self.path / name))

    def own(self, patterns: Iterable[str]) -> list[str]:
        """The files that match and are as crowdproof wrote them."""
        return list(filter(self.wrote, self._matching(patterns)))

    def save(self, contents: Mapping[str, str | bytes], *, force: bool) -> None:
        """Write files that belong together. Until the last is there, the others count as
        unfinished, and the same command replaces them without `force`."""
        self.check(contents, force=force)
        *others, last = contents
        self.remove([escape(last)])
        for name in others:
            self.write(name, contents[name], before=last)
        self.write(last, contents[last])

    def write(self, name: str, content: str | bytes, *, before: str | None = None) -> None:
        """Write one file. It counts as unfinished as long as the file `before` is missing."""
        with self.writing(name, before=before) as unfinished:
            unfinished.write_bytes(_encoded(content))

    @contextmanager
    def writing(self, name: str, *, before: str | None = None) -> Iterator[Path]:
        """Gives a path to write to, which takes the file's place when the block ends."""
        self.check_own([escape(name)])
        self.open()
        make_folder((self.path / name).parent)
        with _replacing(self.path / name) as unfinished:
            yield unfinished
            self.note(name, sha256(unfinished), before)

    def remove(self, patterns: Iterable[str]) -> None:
        """Remove those of crowdproof's files that match, and the folders that this empties."""
        for name in self.own(patterns):
            self.open()  # What vouches for the other files may be about to go.
            if (self.path / name).resolve() not in self._inputs:
                (self.path / name).unlink()
                for parent in Path(name).parents[:-1]:
                    remove_if_empty(self.path / parent)

    def open(self) -> None:
        """Make the folder and its ledger."""
        make_folder(self.path)
        if not (self.path / LEDGER).exists():
            lines = [_line(name, one, None) for name, ones in self._written.items() for one in ones]
            self._append("".join(lines))

    def note(self, name: str, digest: str, before: str | None = None) -> None:
        """Enter a file in the ledger. This comes first, so that a kill leaves none unentered."""
        self.open()
        self._append(_line(name, digest, before))
        self._written.setdefault(name, {})[digest] = before

    def _append(self, text: str) -> None:
        if (self.path / LEDGER).is_symlink():
            raise not_ours(self.path / LEDGER)
        with (self.path / LEDGER).open("a", encoding="ascii") as ledger:
            ledger.write(text)

    def _matching(self, patterns: Iterable[str]) -> list[str]:
        paths = (path for pattern in patterns for path in sorted(self.path.glob(pattern)))
        return list(dict.fromkeys(path.relative_to(self.path).as_posix() for path in paths))

    @cached_property
    def _written(self) -> dict[str, dict[str, str | None]]:
        """For each name, each content's digest, with the file that it came before."""
        if not (self.path / LEDGER).is_file():
            return {name: {sha256(self.path / name): None} for name in self._vouched_for()}
        written: dict[str, dict[str, str | None]] = {}
        for line in (self.path / LEDGER).read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # A kill may have cut a line short.
                name, digest, before = json.loads(line)
                written.setdefault(name, {})[digest] = before
        return written

    def _vouched_for(self) -> list[str]:
        patterns = [
            pattern
            for witness, beginning, vouched in _WITNESSES
            if begins(self.path / witness, beginning)
            for pattern in vouched
        ]
        if patterns and (figures := self.path / _LIST_OF_FIGURES).is_file():
            names = figures.read_text("utf-8", "replace").splitlines()
            patterns += [f"figures/{escape(Path(name).name)}" for name in names]
        return [name for name in self._matching(patterns) if (self.path / name).is_file()]


def not_ours(path: Path, *, edited: bool = False) -> InputError:
    why = "it has been edited since crowdproof wrote it" if edited else "it is not crowdproof's"
    return InputError(
        f"the results would overwrite {path}, and {why}. Move it, or choose another folder."
    )


def check_files(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None] = (), *, force: bool
) -> None:
    """Refuse, before any work is done, if writing files that the user named would lose one."""
    read = {path.resolve() for path in filter(None, inputs)}
    taken = set()
    for path in filter(None, outputs):
        if path.resolve() in read:
            raise InputError(f"{path} is an input, and would be lost. Name another output.")
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice. Give each output a file of its own.")
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
        if path.exists() and not force:
            raise InputError(f"{path} exists. Choose another name, or use --force.")
        make_folder(path.parent)
        taken.add(path.resolve())


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Write files that `check_files` has passed. None appears until all have been written."""
    with ExitStack() as stack:
        for path, content in contents.items():
            if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
                path.write_bytes(_encoded(content))
            else:
                stack.enter_context(_written_aside(path.resolve(), _encoded(content)))


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a file that has been checked. A reader, or a kill, finds all of it or none of it."""
    with _written_aside(path, _encoded(content)):
        pass


@contextmanager
def _written_aside(path: Path, content: bytes) -> Iterator[None]:
    with _replacing(path) as unfinished:
        unfinished.write_bytes(content)
        if path.name not in _MANIFESTS and (path.parent / LEDGER).exists():
            Folder(path.parent).note(path.name, hashlib.sha256(content).hexdigest())
        yield


@contextmanager
def locked(lock: Path, busy: str) -> Iterator[None]:
    """Keep other processes out, or refuse with the message `busy`. A killed process lets go."""
    if lock.is_symlink() or (lock.exists() and lock.stat().st_size):  # Locking would empty it.
        raise not_ours(lock)
    make_folder(lock.parent)
    try:
        held = FileLock(lock).acquire(timeout=0.5)  # A reader may be trying it.
    except Timeout:
        raise InputError(busy) from None
    except OSError as error:
        raise InputError(f"cannot write to the folder {lock.parent}: {error.strerror}") from None
    with held:
        yield


def begins(path: Path, pattern: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return re.match(pattern, file.read(_HEAD_BYTES)) is not None


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}") from None


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    unfinished = path.with_name(f".{path.name}.unfinished")
    unfinished.unlink(missing_ok=True)
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _line(name: str, digest: str, before: str | None) -> str:
    return "\n" + json.dumps([name, digest, before])
