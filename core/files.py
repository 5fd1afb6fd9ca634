"""Opens users' files."""

import hashlib
from pathlib import Path

from . import limits
from .errors import InputError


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


def decode(content: bytes) -> str:
    """Text as editors and spreadsheets save it: UTF-8, UTF-16 with its mark, or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_text(path: Path, limit: int = limits.TABLE_BYTES) -> str:
    content = read_bytes(path, limit)
    text = decode(content) if content else ""
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    return text


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
