"""Reads a run's scenario and checkpoint back, and makes sure that they are the run's own."""

import io
import logging
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core import checkpoint, run_folder
from ..core.document import Document
from ..core.errors import InputError
from ..core.files import read_text
from ..core.kinds import IN_FILE
from .inputs import digests, moved
from .loader import read_document, validate
from .portable import check_trusted, edited_origins, fingerprint, whereabouts
from .recording import checkpoint_owner
from .schema import Scenario
from .simulation import Simulation, prepare


def check_is_run(folder: Path) -> None:
    if not (run_folder.is_run(folder) and (folder / run_folder.SCENARIO).exists()):
        raise InputError(f"{folder} holds no run. Start one with crowdproof run.")


def manifest_of(folder: Path) -> dict[str, Any]:
    """Empty if the run was stopped before it had written one."""
    return run_folder.read_manifest(folder) if (folder / run_folder.MANIFEST).exists() else {}


def changed_versions(manifest: Mapping[str, Any]) -> str:
    then, now = manifest.get("versions", {}), checkpoint.versions()
    changed = [name for name in then if then[name] != now.get(name)]
    return "; ".join(f"{name} was {then[name]} and is {now.get(name)}" for name in changed)


def saved_scenario(folder: Path, advice: str | None, *, trust: bool = False) -> Document:
    """A run's scenario, naming its input files where they are now.

    If the scenario or an input has changed, it is refused with the `advice`. Without advice, it
    is taken with its changes. Another person's plug-in is refused unless `trust` is set.
    """
    path, manifest = folder / run_folder.SCENARIO, manifest_of(folder)
    if advice and manifest and fingerprint(read_text(path)) != manifest["scenario"]:
        raise InputError(f"{path} has been edited since the run began. {advice}")
    document, edited = read_document(path), edited_origins(folder, manifest)
    if not advice:
        document.values = moved(document.values, edited)
    for origin in edited.values() if advice else ():
        warning = "Note: %s has been edited since the run began. The run's own copy is used."
        logging.getLogger("crowdproof").warning(warning, origin)
    lost = [name for name, place in whereabouts(folder, manifest).items() if advice and not place]
    # Public data goes by name, not by path, and may be in another data folder by now.
    by_name = moved(document.values, dict.fromkeys(lost, "")) == document.values
    if by_name and not trust:
        check_trusted(document.values, folder, manifest.get("signed", ()))
    if lost and not (
        by_name and {*digests(validate(document)).values()} == {*manifest["inputs"].values()}
    ):
        raise InputError(
            f"the input file {(folder / lost[0]).resolve()} has changed or gone since {folder} "
            f"began. Put it back, or put it in that folder. {advice}"
        )
    return document


def restored(folder: Path, settings: Scenario, *, trust: bool = False) -> Simulation | None:
    """The simulation in the run's checkpoint, if there is one, ready to go on under `settings`."""
    inputs = digests(settings)
    saved = checkpoint.load(folder, checkpoint_owner(settings, inputs), trust=trust)
    if saved is None:
        return None
    simulation, then = saved
    if not isinstance(simulation, Simulation) or simulation.duration > settings.duration:
        raise checkpoint.of_another_run(folder)
    simulation.recorder.verify(folder)
    now = {digest: path for path, digest in inputs.items()}
    if moves := {path: now[digest] for path, digest in then.items() if path not in inputs}:
        simulation = _with_files_moved(simulation, moves)
    if settings.duration != simulation.duration:
        prepare(settings)  # A longer timeline may hold a mistake that the shorter one did not.
        simulation.extend(settings)
    return simulation


def _with_files_moved(simulation: Simulation, moves: Mapping[str, str]) -> Simulation:
    """Settings are held all over a model, and pickling is the way to reach every one."""
    new: list[str | Path] = []

    class Writer(pickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            if isinstance(value, Path):
                new.append(Path(moved(str(value), moves)))
            elif isinstance(value, str) and ".py:" in value and IN_FILE.fullmatch(value):
                new.append(moved(value, moves))
            else:
                return None
            return len(new) - 1

    class Reader(pickle.Unpickler):
        def persistent_load(self, place: int) -> str | Path:
            return new[place]

    buffer = io.BytesIO()
    Writer(buffer, pickle.HIGHEST_PROTOCOL).dump(simulation)
    buffer.seek(0)
    copy: Simulation = Reader(buffer).load()
    return copy
