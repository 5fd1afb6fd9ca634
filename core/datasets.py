"""Named public data sets: found on disk, or downloaded once and checked."""

import os
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from .errors import InputError
from .files import sha256


def cache_folder() -> Path:
    """Where downloads and trained weights are kept."""
    import pooch

    return Path(pooch.os_cache("crowdproof"))


@dataclass(frozen=True)
class Dataset:
    credit: str
    folder: str
    url: str
    files: dict[str, str]
    """The SHA-256 of each file."""

    def fetch(self, name: str) -> Path:
        """The file from under `CROWDPROOF_DATA`, or else from the cache, downloaded if need be."""
        own = os.environ.get("CROWDPROOF_DATA")
        if own and (path := Path(own, self.folder, name).expanduser()).is_file():
            return self._checked(path)
        path = cache_folder() / self.folder / name
        return self._checked(path) if path.is_file() else self._download(path)

    def _checked(self, path: Path) -> Path:
        if sha256(path) != self.files[path.name]:
            raise InputError(
                f"{path} is not the published file: its SHA-256 differs. "
                f"Replace it with {self.url}{path.name}, or name it by its path."
            )
        return path.resolve()

    def _download(self, path: Path) -> Path:
        import pooch

        url = self.url + path.name
        try:
            pooch.retrieve(url, self.files[path.name], fname=path.name, path=path.parent)
        except (OSError, ValueError) as error:
            cause = "its SHA-256 differs" if isinstance(error, ValueError) else type(error).__name__
            raise InputError(
                f"cannot download {url} ({cause}). Fetch it another way and put it in "
                f"{path.parent}, or in {self.folder} under the folder that CROWDPROOF_DATA names."
            ) from None
        return path


@cache
def datasets() -> dict[str, Dataset]:
    listed = tomllib.loads(files(__package__).joinpath("datasets.toml").read_text("utf-8"))
    return {name: Dataset(**entry) for name, entry in listed.items()}
