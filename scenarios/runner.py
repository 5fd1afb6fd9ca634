"""Starts, resumes and forks runs."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core import checkpoint, run_folder
from ..core.errors import InputError, keys_under
from ..core.outputs import Folder
from ..core.units import format_duration, parse_duration
from .inputs import digests
from .loader import Source, load_scenario, validate, with_entry
from .portable import Portable
from .recording import Progress, RunWriter
from .saved import changed_versions, check_is_run, manifest_of, restored, saved_scenario
from .schema import Scenario
from .simulation import Simulation

if TYPE_CHECKING:
    from ..analysis import Run

_FROM_START = "Use --from-start to run it again from the start."


def run(
    scenario: Source,
    out: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    seed: int | None = None,
    force: bool = False,
    checkpoint_every: str = "60s",
    progress: Progress | None = None,
) -> Run:
    """Run a scenario file or a library scenario, and return the run, ready to read.

    `out` is the run's folder; by default a new one under `runs/`. `overrides` maps dotted paths
    to values. `force` replaces an earlier run. Without it, a run of the same scenario that was
    stopped in `out` goes on. `checkpoint_every` is real time. `progress` is called with the share
    that is done.
    """
    settings = load_scenario(scenario, overrides, seed=seed)
    folder = new_folder(scenario) if out is None else Path(out)
    return _start(settings, folder, force, checkpoint_every, progress)


def resume(
    run: str | Path,
    *,
    extend: str | None = None,
    from_start: bool = False,
    trust: bool = False,
    checkpoint_every: str = "60s",
    progress: Progress | None = None,
) -> Run:
    """Continue a run from its checkpoint, to the tables that it would have had without a break.

    `extend` adds to its duration, as in `1y`. `from_start` runs it again from time 0.
    `trust` loads another person's checkpoint and plug-ins, which can run any code.
    """
    folder, interval = Path(run), _duration("--checkpoint-every", checkpoint_every)
    added = 0.0 if extend is None else _duration("--extend", extend)
    check_is_run(folder)
    with run_folder.locked(folder):
        manifest = manifest_of(folder)
        if manifest.get("status") == "finished" and not (added or from_start):
            return _opened(folder)
        document = saved_scenario(folder, None if from_start else _FROM_START, trust=trust)
        if not from_start and (versions := changed_versions(manifest)):
            raise InputError(f"another version wrote {folder} ({versions}). {_FROM_START}")
        saved = validate(document)
        if saved.duration < manifest.get("duration", 0) and not from_start:
            raise InputError(f"the duration of {folder} has been shortened. {_FROM_START}")
        settings = validate(document, {"duration": format_duration(saved.duration + added)})
        simulation = None if from_start else restored(folder, settings, trust=trust)
        _go_on(folder, settings, simulation, interval, progress)
    return _opened(folder)


def fork(
    run: str | Path,
    at: str,
    changes: Mapping[str, Any],
    out: str | Path | None = None,
    *,
    force: bool = False,
    trust: bool = False,
    checkpoint_every: str = "60s",
    progress: Progress | None = None,
) -> Run:
    """A new run with the history of `run` up to the time `at`, and then these settings.

    `changes` maps dotted paths to values. `trust` runs the plug-ins of another person's folder.
    """
    parent = Path(run)
    folder = new_folder(f"{parent.resolve().name}-fork") if out is None else Path(out)
    check_is_run(parent)
    if folder.resolve() == parent.resolve():
        raise InputError("a fork needs a folder of its own")
    if not changes:
        raise InputError("a fork needs at least one change, as in --set components.ds.action=ban")
    document = saved_scenario(parent, "A fork would not share its history.", trust=trust)
    if versions := changed_versions(manifest_of(parent)):
        warning = "Another version wrote %s (%s), so the fork's history may differ from it."
        logging.getLogger("crowdproof").warning(warning, parent, versions)
    document = with_entry(document, "fork", at, changes)
    return _start(validate(document), folder, force, checkpoint_every, progress)


def new_folder(scenario: Source) -> Path:
    name = Path(scenario).stem if isinstance(scenario, str | Path) else "run"
    folders = (Path("runs", name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def _start(
    settings: Scenario, folder: Path, force: bool, checkpoint_every: str, progress: Progress | None
) -> Run:
    interval = _duration("--checkpoint-every", checkpoint_every)
    inputs = digests(settings)
    portable = Portable.of(settings.replace(sweep=None).plain(), inputs, folder)
    read = list(map(Path, inputs))
    _check_free(settings, portable, read, force=force)
    simulation = Simulation(settings)
    with run_folder.locked(folder):
        if _check_free(settings, portable, read, force=force):  # Another may have run meanwhile.
            _go_on(folder, settings, restored(folder, settings), interval, progress)
        else:
            recording = RunWriter(simulation, folder, interval)
            checkpoint.discard(folder)
            run_folder.clear(folder, read)
            portable.write()
            recording.finish(progress)
    return _opened(folder)


def _check_free(settings: Scenario, portable: Portable, read: list[Path], *, force: bool) -> bool:
    """Refuse to lose anything, and say whether the folder holds this very run, unfinished."""
    folder = portable.folder
    run_folder.check_free(folder, portable.copies, read)
    checkpoint.check_free(folder)
    if force or not (earlier := manifest_of(folder)):
        return False
    now = portable.manifest | {"duration": settings.duration, "versions": checkpoint.versions()}
    if earlier["status"] == "finished" or any(
        earlier.get(key) != now[key] for key in ("scenario", "inputs", "duration", "versions")
    ):
        raise InputError(f"{folder} holds an earlier run. Choose another, or use --force.")
    return True


def _go_on(
    folder: Path,
    settings: Scenario,
    saved: Simulation | None,
    interval: float,
    progress: Progress | None,
) -> None:
    """Continue in a run's folder from a saved simulation, or else from time 0."""
    manifest = manifest_of(folder)
    recording = RunWriter(saved or Simulation(settings), folder, interval, manifest)
    Folder(folder).check(recording.portable.copies, force=True)
    if saved is None:
        checkpoint.discard(folder)
    if manifest:  # From here on the tables are not whole, and the status must not say so.
        run_folder.write_manifest(folder, manifest | {"status": "running"})
    recording.portable.write()
    recording.simulation.recorder.rewind(folder)
    recording.finish(progress)


def _opened(folder: Path) -> Run:
    from ..analysis import load_run  # Not needed to check a scenario, or in a sweep's worker.

    return load_run(folder)


def _duration(flag: str, text: str) -> float:
    with keys_under(flag):
        return parse_duration(text)
