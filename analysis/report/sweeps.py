"""The report on a sweep."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from ...core.run_folder import MANIFEST, SCENARIO
from .. import curves
from ..arms import SIGNIFICANT
from ..curves import NothingToDrawError, When
from ..measures import evenly
from ..run import load_run
from ..samples import sampled_paths, scatter, strongest
from ..sources import calendar_of
from ..sweep import Sweep
from ..wording import counted, days, phrase
from . import charts, page
from .census import Census
from .explorer import RUNS, explorer
from .sections import Charts, with_interval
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
        drawn = Charts(sweep, share)
        agents, left_out = explorer(self.censuses, share)
        if len(self.traced) > len(self.censuses):
            left_out.insert(
                0, f"The explorer holds {len(self.censuses)} of {len(self.traced):,} traces."
            )
        measured = (sweep.results["metric"] == sweep.headline).any()
        outcome = [
            one
            for when in (curves.moments(sweep) if measured else ())
            for one in self._outcome(drawn, when)
        ]
        rates = self._rates(drawn)
        times = sweep.results["time"][sweep.results["metric"] == sweep.headline]
        timed = not sweep.is_sampled and (times.nunique() > 1 or not sweep.parameters)
        varied = pd.DataFrame(
            [(name, self._values(name)) for name in sweep.parameters],
            columns=["Varied", "Values"],
        )
        pieces = [
            *self._warnings(),
            page.findings([*self._breaking_point(), *of_sweep(sweep)]),
            *map(page.warning, filter(None, [too_few_points(sweep), too_few_seeds(sweep)])),
            page.section("Outcome", *outcome, rates),
            page.section("Over time", drawn.over_time(sweep.headline) if timed else ""),
            page.section("Metrics", self._other_metrics(drawn), drawn.glossary()),
            page.section(
                "Agents",
                agents or page.note("The sweep kept no traces. Its option --traces keeps them."),
            ),
            page.section(
                "Failed runs", page.table(sweep.failures.drop(columns=["status", "trace"]))
            ),
            page.section(
                "Scenario",
                page.table(varied),
                page.folded(SCENARIO, page.listing((sweep.path / SCENARIO).read_text("utf-8"))),
            ),
            page.section("About this page", *drawn.account(left_out, explored=bool(agents))),
        ]
        facts = [
            Path(info["environment"]).name,
            *([f"from {calendar.point(0)}"] if (calendar := calendar_of(sweep)).start else []),
            days(info["duration"]),
            counted(len(sweep.runs), "run"),
            info["status"],
        ]
        return page.page(sweep.path.resolve().name, pieces, about=info["description"], facts=facts)

    def _values(self, parameter: str) -> str:
        labels, places = self.sweep.info["values"][parameter], self.sweep.positions(parameter)
        if self.sweep.is_sampled and places:
            low, *_, high = sorted([*labels, *labels], key=places.__getitem__)
            return f"{counted(len(labels), 'value')} from {low} to {high}"
        return ", ".join(map(str, labels))

    def _sample(self, drawn: Charts) -> Iterator[Markup]:
        sweep = self.sweep
        if sweep.sample == "sobol":
            yield page.table(_indices(sweep.sensitivity(sweep.headline)))
            yield page.note(
                "Sobol' indices, with 95% intervals: the share of the variance that a parameter "
                "accounts for alone, and with its interactions."
            )
        with suppress(NothingToDrawError):
            yield drawn.drawn(
                [scatter(sweep, path) for path in sampled_paths(sweep)[: curves.PANELS]]
            )

    def _breaking_point(self) -> list[str]:
        found = self.sweep.path / "breakpoint.json"
        return [json.loads(found.read_bytes())["message"]] if found.exists() else []

    def _warnings(self) -> Iterator[Markup]:
        runs = self.sweep.info["runs"]
        if runs["failed"]:
            yield page.warning(
                f"{runs['failed']:,} of {counted(runs['planned'], 'run')} failed. Means omit them."
            )
        if (missing := runs["planned"] - runs["finished"] - runs["failed"]) > 0:
            yield page.warning(f"This sweep had not finished: {counted(missing, 'run')} to go.")
        yield from map(page.warning, self.sweep.notes[:20])

    def _outcome(self, drawn: Charts, when: When) -> Iterator[Markup]:
        sweep, metric = self.sweep, self.sweep.headline
        if sweep.is_sampled:
            yield from self._sample(drawn)
            return
        summary = curves.outcome(sweep, metric, when=when)
        if sweep.parameters:
            main, found = curves.main_parameter(sweep), []
            for where in curves.line_panels(sweep, metric, main):
                with suppress(NothingToDrawError):
                    found.append(curves.along(sweep, main, metric, where, when))
            drawn.count_panels(metric, len(found))
            yield drawn.drawn(found)
            yield page.grid(self._heat_maps(when, (summary["mean"].min(), summary["mean"].max())))
        cells = summary.assign(metric=metric)
        cells["text"] = with_interval(cells, drawn.words)
        wide = cells.pivot_table(
            "text", sweep.parameters or "metric", "component", aggfunc="first", sort=False
        )
        frame = wide.fillna("").rename(index=str).reset_index(allow_duplicates=True)
        yield page.table(frame, numeric=wide.columns)
        interval = ", ± its 95% interval over seeds" if summary["seeds"].max() > 1 else ""
        yield page.note(f"{curves.heading(sweep, metric, when)}{interval}.")

    def _rates(self, drawn: Charts) -> Markup:
        """An experiment's power or false-positive rate, which is what it was swept for."""
        sweep = self.sweep
        if not sweep.parameters or sweep.is_sampled or sweep.headline == SIGNIFICANT:
            return Markup("")
        with suppress(NothingToDrawError):
            return drawn.drawn([curves.along(sweep, metric=SIGNIFICANT)])
        return Markup("")

    def _heat_maps(self, when: When, limits: tuple[float, float]) -> Iterator[Markup]:
        sweep, metric = self.sweep, self.sweep.headline
        for x, y, where in curves.heat_maps(sweep):
            with suppress(NothingToDrawError):
                means = curves.grid(sweep, x, y, metric, where, when).iloc[:60, :60]
                spec = charts.heat_map(means, limits, reverse=metric in sweep.lower_is_better)
                title = curves.titled(curves.heading(sweep, metric, when), where)
                yield page.chart(spec, title, "Darker is worse.", height=320)

    def _other_metrics(self, drawn: Charts) -> Markup:
        sweep = self.sweep
        if not sweep.parameters:
            return drawn.other_metrics([sweep.headline])
        figures, main = [], curves.main_parameter(sweep)
        if sweep.is_sampled:
            main = found.parameter if (found := strongest(sweep)) else sampled_paths(sweep)[0]
        shown = [sweep.headline] if sweep.is_sampled else [sweep.headline, SIGNIFICANT]
        for metric in drawn.further_metrics(shown):
            with suppress(NothingToDrawError):
                if sweep.is_sampled:
                    lines = scatter(sweep, main, metric)
                else:
                    lines = curves.along(sweep, main, metric, when=curves.moments(sweep)[0])
                figures.append(drawn.drawn([lines], small=True))
        return page.grid(figures)


def _indices(indices: pd.DataFrame) -> pd.DataFrame:
    rows = indices.sort_values("total", ascending=False)
    shown = rows[[key for key in ("parameter", "case", "component") if key in rows]]
    for index, heading in (("first", "Alone"), ("total", "With interactions")):
        cells = rows[[index, f"{index}_low", f"{index}_high"]].to_numpy()
        shown = shown.assign(
            **{heading: ["{:.2f} ({:.2f} to {:.2f})".format(*one) for one in cells]}
        )
    return shown.rename(columns=phrase)
