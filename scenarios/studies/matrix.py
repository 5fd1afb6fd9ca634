"""Every attack against every defence, with what each side spends."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from ...analysis.advice.matrix_findings import matrix_findings, worst_cases
from ...analysis.statistics import summarize
from ...analysis.sweep import Sweep
from ...core.errors import InputError
from ...core.outputs import Folder
from ...formats.spreadsheet import to_csv
from ..loader import Source, load_scenario
from ..recording import Progress
from ..simulation import prepare
from .grid import sweep
from .store import MATRIX

Cases = Mapping[str, Mapping[str, Any]]

_LIBRARY = "matrix"
_FIGURE = "figures/matrix.png"
_WORLD = "environment"
_COSTS = {"spent": "operator_spent", "attacker_spent": "attacker_spent"}


@dataclass(frozen=True)
class Matrix:
    table: pd.DataFrame
    """A row for each `attack` and `defence`: the headline metric's mean over seeds with its 95%
    interval from `low` to `high`, then `operator_spent`, `attacker_spent` and `honest_banned`."""
    sweep: Sweep
    """All its runs."""
    defences: pd.DataFrame
    """A row for each `defence`, the best first, with its `worst` mean and the `attack`."""
    findings: list[str]
    """The same in sentences."""


def run_matrix(
    scenario: Source,
    out: str | Path,
    seeds: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    attacks: Cases | None = None,
    defences: Cases | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    traces: bool = False,
    figure: bool = True,
    force: bool = False,
    progress: Progress | None = None,
) -> Matrix:
    """Sweep each pair into `out`, and write `matrix.csv` and `figures/matrix.png` there.

    Attacks and defences are named sets of changes. By default they are the scenario's sweep
    cases named `attack/NAME` and `defence/NAME`, or the library's where it has none. A run is
    scored by the last value of its headline metric. The other arguments are those of `sweep`.
    """
    attacks = attacks or _side("attack", scenario, overrides)
    defences = defences or _side("defence", scenario, overrides)
    pairs = {f"{one} against {other}": (one, other) for one, other in product(attacks, defences)}
    cases = {}
    for case, (attack, defence) in pairs.items():
        if shared := sorted(attacks[attack].keys() & defences[defence].keys()):
            raise InputError(f"attack/{attack} and defence/{defence} both set {shared[0]}")
        cases[case] = {**attacks[attack], **defences[defence]}
        if overruled := sorted(cases[case].keys() & (overrides or {}).keys()):
            raise InputError(f"--set {overruled[0]}: the case '{case}' sets this itself")
    Folder(out).check([MATRIX, *[_FIGURE] * figure], force=True)
    result = sweep(
        scenario, out, {}, seeds, overrides, cases=cases, by="last", jobs=jobs,
        scheduler=scheduler, timeout=timeout, traces=traces, figures=False, force=force,
        progress=progress,
    )  # fmt: skip
    table = _table(result, pairs)
    Folder(out).write(MATRIX, to_csv(table))
    if figure and table[result.headline].notna().any():
        from ...analysis.figures.matrix import plot_matrix

        plot_matrix(table, result)
    is_harm = result.headline in result.info["lower_is_better"]
    worst = worst_cases(table, result.headline, lower_is_better=is_harm)
    return Matrix(table, result, worst, matrix_findings(worst, result.headline))


def _side(side: str, scenario: Source, overrides: Mapping[str, Any] | None) -> Cases:
    settings = load_scenario(scenario, overrides)
    cases = settings.sweep.cases if settings.sweep else {}
    prefix = f"{side}/"
    found = {name.removeprefix(prefix): cases[name] for name in cases if name.startswith(prefix)}
    if found:
        return found
    usual = _side(side, _LIBRARY, None)
    for name, changes in usual.items():
        try:
            prepare(load_scenario(scenario, {**(overrides or {}), **changes}))
        except InputError as error:
            raise InputError(
                f"the scenario has no sweep cases named {prefix}NAME, and the library's "
                f"{prefix}{name} does not fit it ({str(error).removeprefix('--set ')}). Write your "
                f"own, as in the file from: crowdproof new mine --from {_LIBRARY}"
            ) from None
    return usual


def _table(result: Sweep, pairs: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    final, run = result.final(), ["case", "seed"]
    scores = result.results[result.results["metric"] == result.headline]
    scores = summarize(scores.drop_duplicates(run, keep="last"), ["case"]).set_index("case")
    table = pd.DataFrame(list(pairs.values()), index=list(pairs), columns=["attack", "defence"])
    table = table.join(scores[["mean", "low", "high"]].rename(columns={"mean": result.headline}))
    finished = final.groupby("case")["seed"].nunique()
    for metric, column in (_COSTS | {"honest_banned": "honest_banned"}).items():
        rows = final[
            (final["metric"] == metric) & ((final["component"] == _WORLD) == (metric in _COSTS))
        ]
        table[column] = rows.groupby("case")["value"].sum().div(finished, fill_value=0)
    return table.reset_index(drop=True)
