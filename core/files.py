"""Opens users' files."""

import gzip
import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from . import limits
from .errors import InputError

_WORKBOOKS = (".xlsx", ".xlsm", ".ods", ".numbers")  # These are zip archives too.
_NOT_DATA = (".md", ".pdf", ".html", ".xml", ".png", ".jpg", ".jpeg", ".qsf", ".docx")
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
# A word in another alphabet, a letter of UTF-8, or a symbol where other code pages have a letter.
# Turkish and Czech are also given away by what would be Icelandic letters or misplaced accents.
_NOT_WESTERN = re.compile(
    rb"[\xc0-\xff]{3}|[\x80-\xff]{4}|(?<![a-zA-Z])[\x81-\xff][\xa1-\xff](?![a-zA-Z])"
    rb"|[\xf0\xfd\xfe]|[\xec\xf9][a-z]"
    rb"|[\xc2-\xc5][\x80-\xbf]|\xe2\x80|[a-zA-Z][\x80-\x84\x86-\x89\xa1-\xac\xaf\xb1-\xb3\xb9\xbc-\xbf][a-z]"
)


@dataclass(frozen=True)
class Source:
    """A file's content, out of its zip or gzip archive. A pipe can be read only once, so whatever
    tries several layouts passes this around."""

    path: Path
    name: str
    """Of the file inside the archive, if there is one."""
    content: bytes = field(repr=False)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def text(
        self,
        notes: list[str] | None = None,
        encoding: str | None = None,
        remedy: str = "Save it as UTF-8.",
    ) -> str:
        """UTF-8, UTF-16 with its mark, or Western European text in Windows-1252, of which `notes`
        is told. Any other `encoding` must be named. `remedy` ends a refusal."""
        from bs4.dammit import UnicodeDammit

        if not self.content:
            return ""
        if encoding:
            try:  # One option serves several files, and those that crowdproof wrote are UTF-8.
                as_utf8 = self.content.decode(errors="replace")
                is_utf8 = "\ufffd" not in as_utf8 and "\0" not in as_utf8 and not as_utf8.isascii()
                text = as_utf8 if is_utf8 else self.content.decode(encoding)
            except (LookupError, UnicodeError) as error:
                raise InputError(f"{self.path} cannot be read as {encoding}: {error}") from None
        else:
            found = UnicodeDammit(self.content, user_encodings=["utf-8", "windows-1252"])
            text, encoding = found.unicode_markup or "", found.original_encoding or ""
            if not encoding.startswith("utf") and "\0" not in text:
                if encoding != "windows-1252" or _NOT_WESTERN.search(self.content):
                    line = self.content.decode(errors="replace").partition("\ufffd")[0].count("\n")
                    raise InputError(f"{self.path}, line {line + 1}: this is not UTF-8. {remedy}")
                if notes is not None:
                    notes.append(f"{self.path.name} is not UTF-8, and was read as windows-1252.")
        if "\0" in text:
            raise InputError(f"{self.path} is not a text file. {remedy}")
        return text


class SeveralFilesError(InputError):
    """An archive holds more than one table. A reader that can join them may go on."""

    path: Path
    sources: Callable[[], list[Source]]


def open_source(path: Path | Source, limit: int = limits.TABLE_BYTES) -> Source:
    """The limit holds both for the file and for what it unpacks to."""
    if isinstance(path, Source):
        return path
    name, content = path.name, read_bytes(path, limit)
    try:
        if content.startswith(b"\x1f\x8b"):
            name = path.stem if path.suffix.lower() in (".gz", ".gzip") else name
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
        elif content.startswith(b"PK\x03\x04") and path.suffix.lower() not in _WORKBOOKS:
            name, content = _unzipped(path, content, limit)
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be unpacked: {error}") from None
    if len(content) > limit:
        raise InputError(f"{path} unpacks past the limit of {limit / 1e6:,.0f} MB")
    return Source(path, name, content)


def _unzipped(path: Path, content: bytes, limit: int) -> tuple[str, bytes]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if "xl/workbook.xml" in archive.namelist():
        return f"{path.name}.xlsx", content
    names = [entry.filename for entry in archive.infolist() if _holds_data(entry)]
    if not names:
        raise InputError(f"{path} is an archive with no table in it")
    if len(names) > 1:
        error = SeveralFilesError(
            f"{path} holds {len(names):,} files: {', '.join(names[:10])}. "
            "Unpack it, and name the one you mean."
        )
        error.path, error.sources = path, lambda: _members(path, archive, names, limit)
        raise error
    with archive.open(names[0]) as file:
        return names[0], file.read(limit + 1)


def _members(path: Path, archive: zipfile.ZipFile, names: list[str], limit: int) -> list[Source]:
    if sum(archive.getinfo(name).file_size for name in names) > limit:
        raise InputError(f"{path} unpacks past the limit of {limit / 1e6:,.0f} MB")
    try:
        return [Source(path / name.lstrip("/"), name, archive.read(name)) for name in names]
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be unpacked: {error}") from None


def _holds_data(entry: zipfile.ZipInfo) -> bool:
    name = PurePosixPath(entry.filename.lower())
    hidden = any(part.startswith((".", "__macosx")) for part in name.parts)
    about = name.suffix in _NOT_DATA or name.stem in ("readme", "license", "licence")
    return not (entry.is_dir() or hidden or about)


def read_bytes(path: Path, limit: int = limits.TABLE_BYTES) -> bytes:
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            # A pipe or a device has no size, and may have no end.
            content = b"" if size > limit else file.read(size + 1 if size else limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if max(size, len(content)) > limit:
        raise InputError(f"{path} is past the limit of {limit / 1e6:,.0f} MB")
    return content


def read_text(path: Path, limit: int = limits.TABLE_BYTES) -> str:
    return Source(path, path.name, read_bytes(path, limit)).text()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
