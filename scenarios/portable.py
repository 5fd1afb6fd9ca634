"""A scenario as a run's folder holds it, so that the folder can move to another machine.

The folder has a copy of each plug-in, and names data by relative path and SHA-256. `run.json`
has this user's signatures of the plug-ins, which tell them from another person's code.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self

from ..analysis.sweep import MANIFEST as SWEEP_MANIFEST
from ..core.document import dump
from ..core.errors import InputError
from ..core.files import sha256
from ..core.kinds import IN_FILE
from ..core.outputs import Folder
from ..core.run_folder import MANIFEST, PLUGINS, SCENARIO
from ..core.trust import sign
from .inputs import find_again, holds, is_plugin, moved, relative


@dataclass(frozen=True)
class Portable:
    folder: Path
    text: str
    """Of `scenario.yaml`."""
    copies: dict[str, bytes]
    """The plug-ins to copy, by their names in the folder."""
    manifest: dict[str, Any]
    """The keys of `run.json` that describe the scenario and its files."""

    @classmethod
    def of(
        cls,
        values: Any,
        inputs: Mapping[str, str],
        folder: Path,
        code: Mapping[str, bytes] | None = None,
    ) -> Self:
        """`values` name the `inputs`, which are given with their digests, by absolute path.

        `code` has the plug-ins as they ran, if their files may have changed since.
        """
        names = {path: relative(path, folder) for path in inputs}
        copies, origins = {}, {}
        for path in filter(is_plugin, inputs):
            if not names[path].startswith(f"./{PLUGINS}/"):
                places = (f"./{PLUGINS}/{f'{n}/' * (n > 1)}{Path(path).name}" for n in count(1))
                name = next(one for one in places if one not in names.values())
                origins[name], names[path] = names[path], name
                copies[name.removeprefix("./")] = code[path] if code else Path(path).read_bytes()
        text = dump(moved(values, names))
        manifest = {
            "scenario": fingerprint(text),
            "inputs": {names[path]: digest for path, digest in inputs.items()},
            "origins": origins,
            "signed": signatures(inputs, folder),
        }
        return cls(folder, text, copies, manifest)

    def write(self) -> None:
        """Write the plug-ins and `scenario.yaml`, whose place the caller has checked."""
        out = Folder(self.folder)
        for name, content in self.copies.items():
            out.write(name, content)
        if (self.folder / SCENARIO).is_file():  # An edited one is what `resume` has just read.
            out.note(SCENARIO, sha256(self.folder / SCENARIO), before=MANIFEST)
        out.write(SCENARIO, self.text, before=MANIFEST)


def fingerprint(scenario_text: str) -> str:
    """Of a run's `scenario.yaml`, without the duration, which extending the run changes."""
    lines = [line for line in scenario_text.splitlines() if not line.startswith("duration:")]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def signatures(inputs: Mapping[str, str], folder: Path) -> list[str]:
    """Each plug-in's content is signed, and so is the place where the user keeps and edits it."""
    plugins = list(filter(is_plugin, inputs))
    out, root = Folder(folder), folder.resolve()
    kept = [path for path in plugins if not out.wrote(relative(path, root).removeprefix("./"))]
    return [sign(text) for text in (*(inputs[path] for path in plugins), *kept)]


def manifest_beside(path: Path) -> dict[str, Any] | None:
    """The manifest of the run or sweep that stored this scenario file, if one did."""
    for name in (MANIFEST, SWEEP_MANIFEST) if path.name == SCENARIO else ():
        if Folder(path.parent).wrote(name):
            try:
                return dict(json.loads((path.parent / name).read_bytes()))
            except ValueError as error:
                raise InputError(f"{path.parent / name} is damaged: {error!r}") from None
    return None


def whereabouts(folder: Path, manifest: Mapping[str, Any]) -> dict[str, str | None]:
    """Where each input is now with the same content, by the name that the scenario has for it."""
    found = {}
    for name, digest in manifest.get("inputs", {}).items():
        origin = manifest.get("origins", {}).get(name)
        if origin is None:
            place = find_again(name, digest, folder)
        elif (folder / name).exists() and not holds(folder / name, digest):
            place = None
        elif holds(folder / origin, digest):  # It may read files that lie beside it.
            place = str((folder / origin).resolve())
        else:
            place = find_again(name, digest, folder) or find_again(origin, digest, folder)
        found[str((folder / name).resolve()) if name.startswith(f"./{PLUGINS}/") else name] = place
    return found


def edited_origins(folder: Path, manifest: Mapping[str, Any]) -> dict[str, str]:
    """For each copy of a plug-in, the user's own file if that has been edited since."""
    edited = {}
    for name, origin in manifest.get("origins", {}).items():
        path, digest = (folder / origin).resolve(), manifest["inputs"].get(name)
        is_edited = holds(folder / name, digest) and path.is_file() and not holds(path, digest)
        if is_edited and sign(str(path)) in manifest.get("signed", ()):
            edited[str((folder / name).resolve())] = str(path)
    return edited


def check_trusted(values: Any, folder: Path, signed: Iterable[str]) -> None:
    """Refuse a stored scenario that names a plug-in which this user has not signed."""
    for path in _plugins_in(values):
        if path.is_file() and {sign(sha256(path)), sign(str(path))}.isdisjoint(signed):
            raise InputError(
                f"{folder} names the plug-in {path}, and nothing shows that you wrote that folder. "
                "A plug-in can run any code. Read it, and if you trust it, add --trust."
            )


def _plugins_in(value: Any) -> Iterator[Path]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _plugins_in(inner)
    elif isinstance(value, str) and (match := IN_FILE.fullmatch(value)):
        yield Path(match["file"])
