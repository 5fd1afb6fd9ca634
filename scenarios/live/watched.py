"""A run that somebody watches, and changes as it goes."""

import threading
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from ...agents.account import Account
from ...core.outputs import check_files, write_files
from .. import changes
from ..schema import Scenario
from ..simulation import Simulation
from .controls import Control, controls


@dataclass
class Viewing:
    """What `view` was asked to show. It outlives a reset, and a reload of the page."""

    scenario: Scenario
    name: str
    step: float
    out: Path
    may_replace: bool = False
    """Whether the first save may replace a file at `out`."""
    controls: list[Control] = field(init=False)
    run: "Watched" = field(init=False)

    def __post_init__(self) -> None:
        self.controls = controls(self.scenario)
        Watched(self)


class Watched(Simulation):
    """Mesa's Reset button makes a new one, which becomes the viewing's run."""

    def __init__(self, viewing: Viewing, seed: int | None = None) -> None:
        super().__init__(viewing.scenario, seed)
        self.viewing, self.step_seconds = viewing, viewing.step
        self.lock = threading.RLock()
        """The page plays in one thread, and moves sliders and draws in another."""
        self.accounts: dict[str, list[Account]] = {}
        """By population: those present, and those who came and went within the last step."""
        self.headcounts: dict[float, dict[str, int]] = {}
        self._joined: list[Account] = []
        self.world.crowd.on_joining.append(self._joined.extend)
        self._count()
        self.moves: dict[float, dict[str, float]] = {}
        """What the sliders were set to, by time."""
        self._saved: Path | None = None
        viewing.run = self

    def step(self) -> None:
        with self.lock:
            super().step()
            self._count()

    def _count(self) -> None:
        """A museum is empty at midnight, so those present alone would show nobody."""
        groups = self.world.crowd.groups
        self.accounts = {name: list(group.members.values()) for name, group in groups.items()}
        for one in self._joined:
            if one.unique_id not in groups[one.population].members:
                self.accounts[one.population].append(one)
        self._joined.clear()
        self.headcounts[self.now] = {name: len(own) for name, own in self.accounts.items()}

    def value(self, control: Control) -> float | None:
        """As it stands, whether a slider or the timeline set it."""
        with self.lock:
            in_force = changes.current(self.timeline.runner.scenario, control.path)
            value = self.moves.get(self.now, {}).get(control.path, in_force)
        return value if isinstance(value, int | float) else None

    def move(self, control: Control, value: float) -> None:
        """Raises an `InputError`, and changes nothing, if the run cannot take the value now."""
        with self.lock:
            if (value := control.rounded(value)) != self.value(control):
                self.change({control.path: value})
                self.moves.setdefault(self.now, {})[control.path] = value

    def save(self) -> Path:
        """Write the scenario, with each move of a slider in its timeline.

        A run replaces only what it saved itself, so after a reset the file gets a number.
        """
        viewing, out = self.viewing, self.viewing.out
        if self._saved is None:
            names = (out.with_stem(out.stem + f"-{n}" * (n > 1)) for n in count(1))
            path = next(one for one in names if viewing.may_replace or not one.exists())
            check_files([path], force=viewing.may_replace)
            self._saved, viewing.may_replace = path, False
        with self.lock:
            write_files({self._saved: self.settings.to_yaml()})
        return self._saved
