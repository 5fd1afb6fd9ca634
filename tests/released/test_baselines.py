"""Each library scenario gives the tables that it gave before, under its own seed.

To store a new scenario's baseline, or a corrected result, run this file with the scenario's name.
"""

import hashlib
import json
import sys
from pathlib import Path

import pandas as pd
import pytest

from crowdproof.scenarios import Simulation, load_scenario
from crowdproof.scenarios.loader import library, read_document

FOLDER = Path(__file__).with_name("baselines")
TABLES = ("agents", "items", "events", "scores", "estimates", "metrics")
QUICK = ("demo", "museum", "museum-accounts", "survey-screens")


def describe(name, earlier=None):
    """With an `earlier` description, only its columns and metrics count: new ones are no change."""
    model = Simulation(load_scenario(name))
    model.run_to(model.duration)
    tables = {table: model.table(table) for table in TABLES}
    if earlier:
        tables = {table: tables[table][earlier[table]["columns"].split()] for table in TABLES}
        metrics = tables["metrics"]
        names = metrics["component"] + "." + metrics["metric"]
        tables["metrics"] = metrics[names.isin(list(earlier["last"]))]
    last = tables["metrics"].groupby(["component", "metric"])["value"].last().round(6)
    return {"last": {".".join(key): value for key, value in last.items()}} | {
        table: {"columns": " ".join(rows), "rows": len(rows), "digest": digest(rows)}
        for table, rows in tables.items()
    }


def digest(rows):
    hashes = pd.util.hash_pandas_object(rows.round(6), index=False)
    return hashlib.sha256(hashes.to_numpy().tobytes()).hexdigest()[:16]


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK)) for name in library()],
)
def test_a_library_scenario_gives_its_stored_tables(name, request):
    if "dataset" in str(read_document(name).values["environment"]):
        request.getfixturevalue("data")
    stored = json.loads((FOLDER / f"{name}.json").read_text("utf-8"))
    assert describe(name, stored) == stored


if __name__ == "__main__":
    for scenario in sys.argv[1:]:
        text = json.dumps(describe(scenario), indent=1)
        (FOLDER / f"{scenario}.json").write_text(text + "\n", "utf-8")
