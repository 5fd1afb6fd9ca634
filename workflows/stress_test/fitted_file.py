"""The fitted scenario as the user gets it."""

from collections.abc import Sequence
from typing import Any

from ...scenarios.loader import load_scenario
from ...scenarios.studies.work import run_for_metrics
from .fitting import QUICKLY, fit_scenario
from .job import LabelJob

HEADER = """\
# Fitted by `crowdproof stress`. It generates jobs like the real one, and replays nothing.
# Each crowd_N stands for real workers of similar workload and fallibility, the busiest first.
# `quantiles` are evenly spaced, from least to greatest. `per_class` is in the order of `classes`.
# Workloads are multiples of the mean, so they follow `redundancy`.
# To add attackers, give the ring a share. `crowdproof sweep` on this file tries several.

"""


def fitted_scenario(job: LabelJob) -> dict[str, Any]:
    """With an empty ring, and what else a user needs to go on from the file."""
    scenario = fit_scenario(job)
    ring = {"intent": "malicious", "strategy": "invert", "share": 0, "disguise": 0}
    return scenario | {
        "populations": scenario["populations"] | {"ring": ring},
        "components": scenario["components"]
        | {"ds": {"kind": "dawid_skene", "every": scenario["duration"]}},
        "sweep": {"seeds": 5, "vary": {"populations.ring.share": [0, 0.1, 0.2, 0.3, 0.4, 0.5]}},
    }


def compare_fit(scenario: dict[str, Any], methods: Sequence[str]) -> list[float]:
    """Each method's accuracy in the scenario as it is written."""
    components = {
        f"method_{place}": {"kind": method, "every": scenario["duration"]}
        for place, method in enumerate(methods)
    }
    model = run_for_metrics(load_scenario(scenario, QUICKLY | {"components": components}))
    rows = model.table("metrics").query("metric == 'accuracy'")
    last = dict(zip(rows["component"], rows["value"], strict=True))
    return [last[name] for name in components]
