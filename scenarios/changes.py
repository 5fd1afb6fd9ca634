"""Applies a timeline's `set` to the settings of a run."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from ..agents import Population
from ..agents.traits import Fallibility, Knowledge
from ..core.dates import starting
from ..core.errors import SettingError, dotted, suggest
from ..core.kinds import Kind
from ..core.mistakes import validating
from ..core.settings import Settings
from ..inference.components.component import Periodic
from .paths import assign, lookup
from .schema import Scenario


class Part(NamedTuple):
    """What can be given new settings as a whole: the environment, a population or a component."""

    section: str
    name: str = ""

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.section, self.name) if self.name else (self.section,)

    def of(self, scenario: Scenario) -> Any:
        section = getattr(scenario, self.section)
        return section[self.name] if self.name else section


def split(scenario: Scenario, path: str) -> tuple[Part, list[str]]:
    """The part that a path leads into, and the keys within it."""
    section, *keys = path.split(".")
    if section == "environment" and keys:
        return Part(section), keys
    if section in ("populations", "components") and len(keys) > 1:
        names = getattr(scenario, section)
        if keys[0] not in names:
            raise SettingError(
                (section, keys[0]), f"there is none of this name. {suggest(keys[0], names)}"
            )
        return Part(section, keys[0]), keys[1:]
    if section not in Scenario.key_names():
        hint = suggest(section, ["environment", "populations", "components"])
        raise SettingError(
            (section,), f"unknown key. Name a population, or give a whole path. {hint}"
        )
    raise _fixed(path)


def current(scenario: Scenario, path: str) -> Any:
    part, keys = split(scenario, path)
    return lookup(part.of(scenario).plain(), ".".join(keys))


def first_unset(scenario: Scenario, path: str) -> str:
    """The path, cut after the first key that has no value: deleting that undoes a change."""
    part, keys = split(scenario, path)
    for depth in range(1, len(keys)):
        if current(scenario, shorter := dotted((*part.keys, *keys[:depth]))) is None:
            return shorter
    return path


def with_consequences(scenario: Scenario, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The changes key by key, with the defaults that follow from them."""
    own: dict[str, Any] = {}
    implied: dict[str, Any] = {}
    for path, value in changes.items():
        part, keys = split(scenario, path)
        settings, prefix = part.of(scenario), dotted(part.keys)
        block = getattr(settings, keys[0], None) if len(keys) == 1 else None
        is_block = isinstance(block, Settings) and not isinstance(
            block, Kind | Fallibility | Knowledge
        )
        if is_block and isinstance(value, Mapping) and value:
            own |= {f"{path}.{key}": inner for key, inner in value.items()}  # The rest stay.
        else:
            own[path] = value
        if isinstance(settings, Population) and keys == ["intent"] and value != settings.intent:
            defaults = settings.default_strategies
            if settings.strategy.kind_name == defaults[settings.intent]:
                implied[f"{prefix}.strategy"] = defaults.get(str(value))
        if (
            isinstance(settings, Periodic)
            and keys == ["every"]
            and settings.window == settings.every
        ):
            implied[f"{prefix}.window"] = value
    return implied | own


def apply(scenario: Scenario, changes: Mapping[str, Any]) -> tuple[Scenario, list[Part]]:
    """The scenario with these dotted paths changed, and the parts that they touch."""
    by_part: dict[Part, dict[str, list[str]]] = {}
    for path in changes:
        part, keys = split(scenario, path)
        by_part.setdefault(part, {})[path] = keys
    for part, paths in by_part.items():
        earlier: Settings = part.of(scenario)
        values = {part.section: {part.name: earlier.plain()} if part.name else earlier.plain()}
        for path in paths:
            assign(values, path, deepcopy(changes[path]))
        read = (
            scenario.environment.component_kinds.read
            if part.section == "components"
            else type(earlier).model_validate
        )
        with validating(*part.keys), starting(scenario.start):
            settings = read(lookup(values, dotted(part.keys)))
        for path, keys in paths.items():
            if not earlier.can_change(keys):
                raise _fixed(path)
        section = getattr(scenario, part.section) | {part.name: settings} if part.name else settings
        scenario = scenario.replace(**{part.section: section})
    scenario.check_state()
    return scenario, list(by_part)


def _fixed(path: str) -> SettingError:
    return SettingError(tuple(path.split(".")), "cannot change in the middle of a run")
