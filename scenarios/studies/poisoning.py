"""Tahmasebian, Xiong, Sotoodeh and Sunderam 2020, "Crowdsourcing under data poisoning attacks:
a comparative study": each experiment is a library scenario, and the tables come from them all."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

from ...analysis.statistics import normalized_auc, summarize
from ...analysis.sweep import MANIFEST, RESULTS, Sweep, load_sweep
from ...core.errors import InputError, suggest
from ...core.outputs import Folder
from ...formats.spreadsheet import to_csv
from ..recording import Progress
from .grid import sweep

_SHARE, _JOINING = "populations.ring.share", "timeline.attack.set.share"
_VICTIM, _DATASET = "components.victim.kind", "environment.replay.dataset"


class Experiment(NamedTuple):
    """Which column of a sweep's results says what."""

    x: str
    data: str | None = "case"
    method: str = "component"


EXPERIMENTS = {
    "share": Experiment(_SHARE),
    "redundancy": Experiment("environment.redundancy", None),
    "engagement": Experiment("case", None),
    "skew": Experiment("case", None),
    "disguise": Experiment("populations.ring.disguise"),
    "confusion": Experiment("case", _DATASET),
    "targeted": Experiment(_SHARE),
    "targets": Experiment("populations.ring.strategy.targets"),
    "optimize": Experiment(_JOINING, method=_VICTIM),
    "optimize-targeted": Experiment(_JOINING, method=_VICTIM),
}
"""Each is the library scenario `poisoning-NAME`."""

ATTACKS = {
    "share": "accuracy",
    "targeted": "accuracy_targeted",
    "optimize": "accuracy",
    "optimize-targeted": "accuracy_targeted",
}
"""The experiments over the share of attackers, with the metric that each attack is after."""

_METRICS = ["accuracy", "f1", "accuracy_targeted", "recognizability"]
_CURVE = ["experiment", "data", "method"]
_TABLES, _FIGURES = ("measurements.csv", "table-4.csv", "table-5.csv"), "figures"


@dataclass(frozen=True)
class PoisoningStudy:
    runs: pd.DataFrame
    """Each run's results: `experiment`, `data`, `method`, `x`, `seed`, `metric` and `value`."""
    failures: Mapping[str, str]
    """For an experiment in which runs failed, the first error."""

    def measurements(self) -> pd.DataFrame:
        """Every point of every figure: a `mean` over `seeds`, and its 95% interval."""
        return summarize(self.runs, [*_CURVE, "metric", "x"])

    def areas(self, up_to: float) -> pd.DataFrame:
        """For each attack, its metric's mean from no attackers `up_to` a share of them."""
        aimed_at = self.runs[self.runs["metric"] == self.runs["experiment"].map(ATTACKS)]
        areas = []
        for curve, rows in aimed_at.groupby(_CURVE, sort=False):
            by_seed = rows.pivot(index="seed", columns="x", values="value").dropna()
            shares = by_seed.columns.to_numpy(float)
            if shares.min() == 0 and shares.max() >= up_to:  # Not so if runs failed.
                areas += [(*curve, normalized_auc(shares, y, 0, up_to)) for y in by_seed.to_numpy()]
        return summarize(pd.DataFrame(areas, columns=[*_CURVE, "value"]), _CURVE)

    def susceptibility(self) -> pd.DataFrame:
        """One minus the area up to 50% attackers. Lower is more robust."""
        areas = self.areas(0.5)
        return areas.assign(mean=1 - areas["mean"], low=1 - areas["high"], high=1 - areas["low"])

    def table_4(self) -> pd.DataFrame:
        """The area under accuracy against a ring that always lies."""
        areas = pd.concat(self.areas(end).assign(up_to=end) for end in (0.3, 0.4, 0.5))
        return _by_method(areas[areas["experiment"] == "share"], ["data", "up_to"])

    def table_5(self) -> pd.DataFrame:
        """Each method's susceptibility to each attack over both data sets, and the best two."""
        table = _by_method(self.susceptibility(), ["experiment"])
        ranked = [row.nsmallest(2).index for _, row in table.iloc[:, 1:].iterrows()]
        return table.assign(most_robust=[", ".join(best) for best in ranked])


def poisoning_study(
    out: str | Path,
    only: Iterable[str] = (),
    *,
    seeds: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> PoisoningStudy:
    """Run the experiments, or `only` some, and write their tables and figures in `out`.

    Each has a sweep's folder there, so runs that are already made are not made again.
    """
    from ...analysis.figures.poisoning import draw_figures

    folder, names = Path(out), list(dict.fromkeys(only)) or list(EXPERIMENTS)
    for name in names:
        if name not in EXPERIMENTS:
            raise InputError(f"there is no experiment {name!r}. {suggest(name, EXPERIMENTS)}")
    results = Folder(folder)
    earlier = [
        name
        for name in EXPERIMENTS
        if all((folder / name / one).exists() for one in (MANIFEST, RESULTS))
    ]
    results.check_own([*_TABLES, f"{_FIGURES}/figure-[01][0-9].png"])
    results.open()
    for done, name in enumerate(names):
        sweep(
            f"poisoning-{name}",
            folder / name,
            seeds=seeds,
            jobs=jobs,
            scheduler=scheduler,
            figures=False,
            force=force,
            progress=progress and partial(_report, progress, done, len(names)),
        )
    sweeps = {name: load_sweep(folder / name) for name in EXPERIMENTS if name in names + earlier}
    study = PoisoningStudy(
        pd.concat([_tidy(name, made) for name, made in sweeps.items()], ignore_index=True),
        {
            name: made.failures["error"].iloc[0]
            for name, made in sweeps.items()
            if len(made.failures)
        },
    )
    for file, table in zip(
        _TABLES, (study.measurements(), study.table_4(), study.table_5()), strict=True
    ):
        results.write(file, to_csv(table.round(4)))
    with TemporaryDirectory() as drawn:
        draw_figures(study.measurements(), study.susceptibility(), Path(drawn))
        for path in sorted(Path(drawn).glob("*.png")):
            results.write(f"{_FIGURES}/{path.name}", path.read_bytes())
    return study


def _report(progress: Progress, done: int, count: int, share: float) -> None:
    progress((done + share) / count)


def _tidy(name: str, made: Sweep) -> pd.DataFrame:
    columns, rows = EXPERIMENTS[name], made.final()
    rows = rows[rows["metric"].isin(_METRICS)]
    return pd.DataFrame(
        {
            "experiment": name,
            "data": rows[columns.data] if columns.data else "synthetic",
            "method": rows[columns.method],
            "x": rows[columns.x].astype(object),
            **{column: rows[column] for column in ("seed", "metric", "value")},
        }
    )


def _by_method(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    table = rows.pivot_table("mean", keys, "method", sort=False)
    return table.rename_axis(columns=None).reset_index()
