"""Runs a scenario into a run folder."""

import platform
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from ..analysis import Run, load_run
from ..core import run_folder
from ..core.files import sha256
from ..inference.components.tally import LOWER_IS_BETTER
from .loader import Source, load_scenario
from .schema import Scenario
from .simulation import Simulation
from .timeline import intervals

Progress = Callable[[float], None]

_EVENTS_PER_SLICE = 512
_SECONDS_BETWEEN_WRITES = 30
_PACKAGES = ("crowdproof", "mesa", "simpy", "numpy", "scipy", "pandas", "pyarrow")


def run(
    scenario: Source,
    out: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    seed: int | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Run a scenario file or a library scenario, and return the run, ready to read.

    `out` is the run's folder; by default a new one under `runs/`. `overrides` maps dotted paths
    to values. `force` replaces an earlier run. `progress` is called with the share that is done.
    """
    settings = load_scenario(scenario, overrides, seed=seed)
    simulation = Simulation(settings)
    folder = new_folder(scenario) if out is None else Path(out)
    run_folder.create(folder, force=force)
    run_folder.write_atomically(folder / run_folder.SCENARIO, settings.to_yaml())
    _record(simulation, folder, _manifest(settings), progress)
    return load_run(folder)


def new_folder(scenario: Source) -> Path:
    name = "run" if isinstance(scenario, Mapping) else Path(scenario).stem
    folders = (Path("runs", name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def _manifest(scenario: Scenario) -> dict[str, Any]:
    return {
        "description": scenario.description,
        "environment": scenario.environment.kind_name,
        "seed": scenario.seed,
        "duration": scenario.duration,
        "start": scenario.start,
        "headline": scenario.environment.headline,
        "lower_is_better": [*scenario.environment.lower_is_better, *LOWER_IS_BETTER],
        "components": list(scenario.components),
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in _PACKAGES},
        "inputs": {str(path): sha256(path) for path in scenario.input_files()},
        "intervals": intervals(scenario.timeline, scenario.duration),
    }


def _record(
    simulation: Simulation, folder: Path, manifest: dict[str, Any], progress: Progress | None
) -> None:
    def save(status: run_folder.Status, **more: str) -> None:
        try:
            simulation.recorder.write(folder)
        finally:
            state = {"status": status, "time": simulation.now, "notes": simulation.notes, **more}
            run_folder.write_manifest(folder, state | manifest)

    try:
        save("running")
        with _deferred_signals() as signals:
            written = time.monotonic()
            while not simulation.clock.advance(simulation.duration, _EVENTS_PER_SLICE):
                if signals:
                    simulation.world.settle()
                    raise KeyboardInterrupt
                if simulation.recorder.full or time.monotonic() - written > _SECONDS_BETWEEN_WRITES:
                    simulation.world.settle()
                    save("running")
                    written = time.monotonic()
                if progress:
                    progress(simulation.now / simulation.duration)
            simulation.finish()
            simulation.recorder.write(folder)
            save("finished")
    except KeyboardInterrupt:
        save("interrupted")
        raise
    except BaseException as error:
        with suppress(Exception):
            simulation.world.settle()
        with suppress(OSError):
            save("failed", error=f"{type(error).__name__}: {error}")
        raise


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM, so that the run can stop between events. A second one cuts in."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        if received:
            raise KeyboardInterrupt
        received.append(number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    earlier = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
