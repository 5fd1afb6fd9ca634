"""The report on a sweep."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.run_folder import MANIFEST, SCENARIO
from .. import curves, sweep_charts
from ..arms import SIGNIFICANT
from ..chart import Chart, drawable
from ..curves import When
from ..measures import evenly
from ..run import load_run
from ..samples import sampled_paths, strongest
from ..sources import calendar_of
from ..sweep import Sweep
from ..wording import counted, days, phrase
from .census import Census
from .explorer import RUNS, explorer
from .page import render_for_others
from .sections import Metrics, with_interval
from .sweep_story import of_sweep, too_few_points, too_few_seeds


class SweepReport:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        kept = [
            bool(trace) and (sweep.path / trace / MANIFEST).exists()
            for trace in sweep.runs["trace"]
        ]
        self.traced = sweep.runs[kept].sort_values("seed", kind="stable")
        one_each = self.traced.drop_duplicates(sweep.parameters or "seed").sort_index()
        self.censuses = {
            curves.described({key: row[key] for key in (*sweep.parameters, "seed")}): Census.of(
                load_run(sweep.path / row["trace"])
            )
            for row in evenly(one_each, RUNS).to_dict("records")
        }

    def html(self, share: float) -> str:
        """`share` scales every sample."""
        sweep, info = self.sweep, self.sweep.info
        metrics = Metrics(sweep, share)
        agents, left_out = explorer(self.censuses, share)
        if len(self.traced) > len(self.censuses):
            left_out.insert(
                0, f"The explorer holds {len(self.censuses)} of {len(self.traced):,} traces."
            )
        times = sweep.results["time"][sweep.results["metric"] == sweep.headline]
        is_timed = not sweep.is_sampled and (times.nunique() > 1 or not sweep.parameters)
        over_time = curves.time_charts(sweep, sweep.headline) if is_timed else {}
        # An experiment's power or false-positive rate is what it was swept for.
        has_rates = bool(sweep.parameters) and not sweep.is_sampled
        facts = [
            Path(info["environment"]).name,
            *([f"from {calendar.point(0)}"] if (calendar := calendar_of(sweep)).start else []),
            days(info["duration"]),
            counted(len(sweep.runs), "run"),
            info["status"],
        ]
        return render_for_others(
            "sweep.html",
            title=sweep.path.resolve().name,
            about=info["description"],
            facts=facts,
            sweep=sweep,
            metrics=metrics,
            findings=[*self._breaking_point(), *of_sweep(sweep)],
            warnings=[*sweep.notes[:20], too_few_points(sweep), too_few_seeds(sweep)],
            outcomes=[self._outcome(metrics, when) for when in curves.moments(sweep) if len(times)],
            rates=has_rates
            and sweep.headline != SIGNIFICANT
            and drawable(sweep_charts.along, sweep, metric=SIGNIFICANT),
            over_time=metrics.panels(list(over_time.values()), sweep.headline),
            further=self._further(metrics, [sweep.headline, *[SIGNIFICANT] * has_rates]),
            explorer=agents,
            varied=pd.DataFrame(
                {"Varied": sweep.parameters, "Values": list(map(self._values, sweep.parameters))}
            ),
            scenario=(sweep.path / SCENARIO).read_text("utf-8"),
            left_out=left_out,
        )

    def _values(self, parameter: str) -> str:
        labels, places = self.sweep.info["values"][parameter], self.sweep.positions(parameter)
        if self.sweep.is_sampled and places:
            low, *_, high = sorted([*labels, *labels], key=places.__getitem__)
            return f"{counted(len(labels), 'value')} from {low} to {high}"
        return ", ".join(map(str, labels))

    def _breaking_point(self) -> list[str]:
        found = self.sweep.path / "breakpoint.json"
        return [json.loads(found.read_bytes())["message"]] if found.exists() else []

    def _outcome(self, metrics: Metrics, when: When) -> dict[str, Any]:
        sweep, metric = self.sweep, self.sweep.headline
        if not sweep.parameters:
            return {"charts": [], "maps": [], "table": self._table(metrics, when)}
        charts = list(sweep_charts.outcome_charts(sweep, metric, when).values())
        return {
            "charts": [*sweep_charts.sensitivity(sweep).values(), *metrics.panels(charts, metric)],
            "maps": sweep_charts.heat_maps(sweep, when).values(),
            "table": _indices(sweep) if sweep.is_sampled else self._table(metrics, when),
        }

    def _table(self, metrics: Metrics, when: When) -> tuple[pd.DataFrame, list[str], str]:
        """With the columns that hold numbers as text, and a caption."""
        sweep, metric = self.sweep, self.sweep.headline
        cells = curves.outcome(sweep, metric, when=when).assign(metric=metric)
        cells["text"] = with_interval(cells, metrics.words)
        wide = cells.pivot_table(
            "text", sweep.parameters or "metric", "component", aggfunc="first", sort=False
        )
        frame = wide.fillna("").rename(index=str).reset_index(allow_duplicates=True)
        interval = ", ± its 95% interval over seeds" if cells["seeds"].max() > 1 else ""
        return frame, list(wide.columns), f"{curves.heading(sweep, metric, when)}{interval}."

    def _further(self, metrics: Metrics, shown: list[str]) -> list[Chart]:
        sweep, main = self.sweep, None
        if not sweep.parameters:
            return metrics.further(shown, partial(curves.over_time, sweep))
        if sweep.is_sampled:
            main = found.parameter if (found := strongest(sweep)) else sampled_paths(sweep)[0]
        when = curves.moments(sweep)[0]
        return metrics.further(shown, partial(sweep_charts.along, sweep, main, when=when))


def _indices(sweep: Sweep) -> tuple[pd.DataFrame, list[str], str]:
    if sweep.sample != "sobol":
        return pd.DataFrame(), [], ""
    rows = sweep.sensitivity(sweep.headline).sort_values("total", ascending=False)
    shown = {phrase(key): rows[key] for key in ("parameter", "case", "component") if key in rows}
    for index, heading in (("first", "Alone"), ("total", "With interactions")):
        cells = rows[[index, f"{index}_low", f"{index}_high"]].to_numpy()
        texts = ["{:.2f} ({:.2f} to {:.2f})".format(*one) for one in cells]
        shown[heading] = pd.Series(texts, rows.index)
    caption = "The share of the variance that a parameter accounts for, with its 95% interval."
    return pd.DataFrame(shown), [], caption
