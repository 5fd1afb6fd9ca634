"""Drives a simulation to its end, keeping its folder whole and resumable at every moment."""

import errno
import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..core import checkpoint, run_folder
from ..core.clock import fewer_collections
from .inputs import digests, identity
from .portable import Portable
from .schema import Scenario
from .simulation import Simulation
from .timeline import intervals

Progress = Callable[[float], None]

_EVENTS_PER_SLICE = 512
_SECONDS_BETWEEN_WRITES = 30
_SECONDS_WORTH_SAVING = 5
"""A shorter run is cheaper to repeat, should it be extended, than to save at its end."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a run, whose folder can be read and resumed."""

    def __init__(self, folder: Path) -> None:
        super().__init__(f"interrupted. To go on: crowdproof resume {folder}")
        self.folder = folder


class RunWriter:
    def __init__(
        self,
        simulation: Simulation,
        folder: Path,
        checkpoint_every: float,
        earlier: Mapping[str, Any] | None = None,
    ) -> None:
        """`earlier` is the manifest of the run that this one continues."""
        self.simulation = simulation
        self.folder = folder
        self.checkpoint_every = checkpoint_every
        settings, earlier = simulation.settings, earlier or {}
        self._inputs = digests(settings)
        self.portable = Portable.of(settings.replace(sweep=None).plain(), self._inputs, folder)
        own = self.portable.manifest
        self._manifest = _manifest(settings) | own
        # A run that goes on from its own copy of a plug-in still knows where that came from.
        self._manifest["origins"] = earlier.get("origins", {}) | own["origins"]
        self._manifest["signed"] = sorted({*earlier.get("signed", ()), *own["signed"]})
        self._owner = checkpoint_owner(settings, self._inputs)
        self._can_checkpoint = True
        self._written_at = self._saved_at = time.monotonic()

    def finish(self, progress: Progress | None = None) -> None:
        for note in self.simulation.slow_fits:  # Now, while it can still save the wait.
            logging.getLogger("crowdproof").warning("Note: %s", note)
        try:
            with _deferred_signals() as signals, fewer_collections():
                self._advance(signals, progress)
                self.simulation.finish()
                self._write_tables("finished")
        except KeyboardInterrupt:
            self._salvage("interrupted")
            raise Interrupted(self.folder) from None
        except BaseException as error:
            self._salvage("failed", error=f"{type(error).__name__}: {error}")
            again = f"then: crowdproof resume {self.folder}"
            code = error.errno if isinstance(error, OSError) else None
            if code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                cause = f"the disk is full, or over a quota ({os.strerror(code)})"
                raise OSError(f"{cause}. Make room, {again}") from None
            if isinstance(error, MemoryError):
                error.add_note(f"Free some, or use a larger machine, {again}")
            raise

    def _advance(self, signals: list[int], progress: Progress | None) -> None:
        simulation, began, resumed = self.simulation, time.monotonic(), self.simulation.now > 0
        self._write_status("running")
        self._write_tables("running")
        while not simulation.clock.advance(simulation.duration, _EVENTS_PER_SLICE):
            now = time.monotonic()
            if signals or now - self._saved_at >= self.checkpoint_every:
                self._save()
            elif simulation.recorder.full or now - self._written_at > _SECONDS_BETWEEN_WRITES:
                self._write_tables("running")
            if signals:
                raise KeyboardInterrupt
            if progress:
                progress(simulation.now / simulation.duration)
        # Taken before the last fits, which a longer run would not have made.
        if resumed or time.monotonic() - began >= min(_SECONDS_WORTH_SAVING, self.checkpoint_every):
            self._save()

    def _save(self) -> None:
        self._write_tables("running")
        if self._can_checkpoint:
            try:
                checkpoint.save(self.simulation, self.folder, self._owner, self._inputs)
            except checkpoint.UnpicklableError as error:
                self._can_checkpoint = False
                self.simulation.notes.append(f"Checkpoints are off: {error}.")
                logging.getLogger("crowdproof").warning(self.simulation.notes[-1])
        self._saved_at = time.monotonic()

    def _write_tables(self, status: run_folder.Status) -> None:
        self.simulation.clock.settle()
        self.simulation.recorder.write(self.folder)
        self._write_status(status)
        self._written_at = time.monotonic()

    def _write_status(self, status: run_folder.Status, **more: str) -> None:
        state = {"status": status, "time": self.simulation.now, "notes": self.simulation.notes}
        if (runner := self.simulation.timeline.runner).fired:  # An entry with `when` has begun.
            self._manifest["intervals"] = intervals(runner.entries, self.simulation.duration)
        run_folder.write_manifest(self.folder, state | more | self._manifest)

    def _salvage(self, status: run_folder.Status, **more: str) -> None:
        """Keep what can be kept, without hiding what went wrong."""
        with suppress(Exception):
            self.simulation.clock.settle()
        with suppress(Exception):
            self.simulation.recorder.write(self.folder)
        with suppress(OSError):
            self._write_status(status, **more)


def checkpoint_owner(scenario: Scenario, inputs: Mapping[str, str]) -> str:
    """Tells runs apart, and stays the same when a run is extended or moved."""
    return identity(scenario.replace(sweep=None).plain() | {"duration": None}, inputs)


def described(scenario: Scenario) -> dict[str, Any]:
    """What analysis needs to know of a scenario, for the manifest of a run or of a sweep."""
    return {
        "description": scenario.description,
        "environment": scenario.environment.kind_name,
        "duration": scenario.duration,
        "start": scenario.weekday,
        **({"start_date": scenario.start_date} if scenario.start_date else {}),
        "headline": scenario.environment.headline,
        "lower_is_better": scenario.lower_is_better,
        "per_period": list(scenario.environment.per_period),
        "vocabulary": scenario.environment.vocabulary.plain(),
    }


def _manifest(scenario: Scenario) -> dict[str, Any]:
    return described(scenario) | {
        "seed": scenario.seed,
        "components": list(scenario.components),
        "versions": checkpoint.versions(),
        "intervals": intervals(scenario.timeline, scenario.duration),
    }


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
