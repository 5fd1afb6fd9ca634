"""A study's `sweep.json`, and whether the runs of an earlier study are still of use."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from ...analysis.sweep import FORMAT, Label
from ..recording import described
from ..timeline import intervals
from .points import Point, describe


def new_manifest(
    design: Mapping[str, Any], points: Sequence[Point], seeds: Sequence[int]
) -> dict[str, Any]:
    timelines = [intervals(point.scenario.timeline, point.scenario.duration) for point in points]
    spans = [{(one["start"], one["end"]) for one in timeline} for timeline in timelines]
    shared = set.intersection(*spans)
    return {
        "format": FORMAT,
        "status": "running",
        "design": dict(design),
        **described(points[0].scenario),
        "lower_is_better": list(
            {name: 0 for one in points for name in one.scenario.lower_is_better}
        ),
        "intervals": [one for one in timelines[0] if (one["start"], one["end"]) in shared],
        "components": list({name: 0 for point in points for name in point.scenario.components}),
        "notes": [],
        "values": values_of(points, list(points[0].labels)),
        "seeds": list(seeds),
        "version": version("crowdproof"),
        "inputs": {path: digest for point in points for path, digest in point.inputs.items()},
        "fingerprints": {point.name: point.fingerprint for point in points},
    }


def values_of(points: Sequence[Point], parameters: Sequence[str]) -> dict[str, list[Label]]:
    return {name: list({point.labels[name]: 0 for point in points}) for name in parameters}


def what_changed(
    earlier: Mapping[str, Any], now: Mapping[str, Any], points: Sequence[Point]
) -> str | None:
    if earlier["design"] != now["design"]:
        return f"they are of another study ({describe(earlier['design'])})"
    if earlier.get("function") != now.get("function"):
        return "they go by another function of the run, or by none"
    if earlier["version"] != now["version"]:
        return f"crowdproof {earlier['version']} made them"
    for path, digest in earlier["inputs"].items():
        if now["inputs"].get(path, digest) != digest:
            return f"{path} has changed since"
    if not earlier["fingerprints"].keys() <= now["fingerprints"].keys():
        return "they are for settings that this study leaves out"
    if left_out := set(earlier["seeds"]) - set(now["seeds"]):
        return f"they include seed {min(left_out)}, which this study leaves out"
    for point in points:
        if earlier["fingerprints"].get(point.name, point.fingerprint) != point.fingerprint:
            return "the scenario has changed since"
    return None
