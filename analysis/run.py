"""A run folder as pandas frames. Reading one never unpickles anything."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..core.errors import InputError, suggest
from ..core.recorder import COLUMNS
from ..core.run_folder import read_manifest


class Run:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.info: dict[str, Any] = read_manifest(path)
        """The content of `run.json`."""

    @property
    def status(self) -> str:
        return str(self.info["status"])

    @property
    def headline(self) -> str:
        return str(self.info["headline"])

    def table(self, name: str) -> pd.DataFrame:
        if name not in COLUMNS:
            raise InputError(f"a run has no table '{name}'. {suggest(name, COLUMNS)}")
        return pd.read_parquet(self.path / name)

    @property
    def metrics(self) -> pd.DataFrame:
        return self.table("metrics")

    def summary(self) -> pd.DataFrame:
        """Each component's last value of each metric."""
        metrics = self.metrics
        metrics = metrics[metrics["component"] != "environment"]
        return metrics.pivot_table("value", "component", "metric", aggfunc="last", sort=False)


def load_run(path: str | Path) -> Run:
    """Open a run folder, finished or still going."""
    return Run(Path(path))
