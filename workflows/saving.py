"""Writes a workflow's results into a folder."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from ..core.outputs import Folder


def files_among(*inputs: object) -> tuple[Path, ...]:
    """Those inputs that were given as paths. No result may replace them."""
    return tuple(Path(one) for one in inputs if isinstance(one, str | PathLike))


def save_texts(
    folder: Path, texts: Mapping[str, str], inputs: Iterable[Path], *, force: bool
) -> None:
    Folder(folder, inputs).save(texts, force=force)
