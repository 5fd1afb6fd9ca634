"""Keeps the meaning of a scenario that an earlier version stored in a run's or a sweep's folder."""

import json
from pathlib import Path
from typing import Any

from ..analysis.sweep import MANIFEST as SWEEP_MANIFEST
from ..core.run_folder import MANIFEST, SCENARIO

_KEYS_OF_THE_METHOD = {"blocs", "seed", "warm_start"}


def migrate(path: Path, values: dict[str, Any]) -> None:
    """Change the values of the scenario at `path` in place, if version 0.1.0 stored it."""
    if path.name != SCENARIO or _stored_by(path.parent) != "0.1.0":
        return
    environment = values.get("environment")
    if isinstance(environment, dict) and environment.get("kind") == "museum":
        values |= _with_mixture(values, is_defence=False)


def _stored_by(folder: Path) -> str | None:
    for name in (MANIFEST, SWEEP_MANIFEST):
        try:
            manifest = json.loads((folder / name).read_bytes())
            return str(manifest.get("version") or manifest["versions"]["crowdproof"])
        except (OSError, ValueError, KeyError, AttributeError):
            continue
    return None


def _with_mixture(value: Any, *, is_defence: bool) -> Any:
    """A museum's `defence: anchored` meant `visitor_mixture`, unless it had the method's keys."""
    if is_defence and value == "anchored":
        return "visitor_mixture"
    if isinstance(value, list):
        return [_with_mixture(one, is_defence=is_defence) for one in value]
    if not isinstance(value, dict):
        return value
    if is_defence and value.get("kind") == "anchored" and not value.keys() & _KEYS_OF_THE_METHOD:
        return value | {"kind": "visitor_mixture"}
    return {
        key: _with_mixture(inner, is_defence=str(key).split(".")[-1] == "defence")
        for key, inner in value.items()
    }
