"""The report on one run or several."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from .. import crowd_charts, curves, sources
from ..arms import EFFECT, P_VALUE, SIGNIFICANT
from ..chart import drawable
from ..populations import by_population, split_metrics
from ..run import WORLD, Run
from ..statistics import summarize
from ..targets import TargetedItems
from ..wording import counted, days, listed, phrase
from ..words import TEST_SET
from . import crowd, story
from .arms import of_experiment
from .census import Census
from .explorer import RUNS, explorer
from .page import render_for_others
from .private import without_ids
from .sections import Metrics, with_interval
from .targets import of_targets, ranks_table, targets_table
from .timeline import TimelineStory, entries_table

_SCENARIOS = 20


class RunsReport:
    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        self.named = dict(zip(sources.names(runs), runs, strict=True))
        self.censuses = {name: Census.of(run) for name, run in list(self.named.items())[:RUNS]}
        self.targets = TargetedItems(runs[0]) if len(runs) == 1 else None

    def html(self, share: float) -> str:
        """`share` scales every sample."""
        runs, first, alone = self.runs, self.runs[0], len(self.runs) == 1
        metrics, timeline = Metrics(runs, share), TimelineStory(runs)
        agents, left_out = explorer(self.censuses, share)
        if len(runs) > RUNS:
            left_out.insert(0, f"The explorer holds the first {RUNS} of {len(runs)} runs.")
        effect = [EFFECT] if alone and any(of_experiment(first)) else []
        headlines = list(dict.fromkeys([*effect, *(run.headline for run in runs)]))
        split = list(split_metrics(first)["key"]) if alone else []
        descriptions = {run.info["description"] for run in runs}
        listed_runs = list(self.named.items())[: max(int(_SCENARIOS * share), 1)]
        return render_for_others(
            "runs.html",
            title=next(iter(self.named)) if alone else counted(len(runs), "run"),
            about=descriptions.pop() if len(descriptions) == 1 else "",
            facts=self._facts(),
            status=without_ids([story.status(first)], first)[0] if alone else "",
            findings=self._opening(timeline),
            differences=None if alone else _differences(runs),
            notes=self._notes(),
            one=self._of_one(metrics) if alone else None,
            metrics=metrics,
            timeline=timeline,
            headlines=[
                metrics.panels([*curves.time_charts(runs, one).values()], one) for one in headlines
            ],
            last_values=_last_values(runs, headlines, split),
            further=metrics.further([*headlines, *split], partial(curves.over_time, runs)),
            populations=crowd.populations_table(self.censuses),
            explorer=agents,
            scenarios={name: without_ids([run.scenario], run)[0] for name, run in listed_runs},
            left_out=left_out,
            versions=first.info["versions"],
        )

    def _of_one(self, metrics: Metrics) -> dict[str, Any]:
        """The parts that only a single run has."""
        (run,), (census,) = self.runs, self.censuses.values()
        suspects = list(census.detection.suspects)[: curves.PANELS]
        return {
            "targets": self.targets and targets_table(self.targets),
            "crowd": crowd.told(census),
            "load": drawable(crowd_charts.load, run),
            "ranks": ranks_table(run),
            "split": _by_population(run),
            "split_charts": metrics.panels(
                [one for one in by_population(run).values() if one.timeline]
            ),
            "detection": [
                drawable(crowd_charts.detection, run, census.detection, name) for name in suspects
            ],
            "entries": entries_table(run),
        }

    def _opening(self, timeline: TimelineStory) -> Iterator[Markup]:
        """What a scenario was written to find comes first: an experiment's effect, a ring's aim."""
        if self.targets is None:
            yield from story.of_runs(self.runs)
            yield from timeline.sentences()
            yield from story.of_further_metrics(self.runs)
            return
        (run,) = self.runs
        experiment, targets = list(of_experiment(run)), list(of_targets(self.targets))
        yield from (*experiment, *story.of_test_sets(run), *targets)
        yield from story.of_headline(run, courses=not timeline.rows)
        yield from story.of_populations(run)
        yield from timeline.sentences()
        told = [EFFECT, P_VALUE, SIGNIFICANT] * bool(experiment)
        told += ["target_shift", "accuracy_targeted", "rmse_targeted"] * bool(targets)
        told += [key for key in run.metrics["metric"].unique() if TEST_SET.fullmatch(key)]
        yield from story.of_further_metrics(self.runs, told)

    def _facts(self) -> list[str]:
        runs, calendar = self.runs, sources.calendar_of(self.runs)
        seeds = {run.info["seed"] for run in runs}
        return [
            *dict.fromkeys(Path(run.info["environment"]).name for run in runs),
            *([f"from {calendar.point(0)}"] if calendar.start else []),
            *dict.fromkeys(days(run.info["duration"]) for run in runs),
            f"seed {min(seeds)}" if len(seeds) == 1 else counted(len(seeds), "seed"),
            *dict.fromkeys(run.status for run in runs),
        ][:12]

    def _notes(self) -> list[str]:
        if len(self.runs) == 1:
            return without_ids(self.runs[0].info["notes"], self.runs[0])
        return [
            f"{name}: {text}"
            for name, run in self.named.items()
            for text in without_ids(filter(None, [story.status(run), *run.info["notes"]]), run)
        ]


def _differences(runs: Sequence[Run]) -> dict[str, Any]:
    """What a reader must know before comparing several runs."""
    different = sources.differences(runs)
    if not (changed := [name for name in different.index if name not in ("seed", "description")]):
        what = "differ only in their seed" if "seed" in different.index else "are alike"
        return {
            "sentence": f"The runs' settings {what}.",
            "table": different[:0],
            "seeds_differ": False,
        }
    more = [f"{len(changed) - 3} more settings"] if len(changed) > 4 else changed[3:]
    seeds = {frozenset(run.info["seed"] for run in own) for own in sources.variants(runs).values()}
    for name, run in zip(different.columns, runs, strict=True):
        different[name] = without_ids(different[name], run)
    return {
        "sentence": f"The runs differ in {listed([*changed[:3], *more])}.",
        "table": different.rename_axis("Setting").reset_index(allow_duplicates=True),
        "seeds_differ": len(seeds) > 1,
    }


def _by_population(run: Run) -> pd.DataFrame:
    rows = split_metrics(run)
    if (rows := rows[rows.groupby("metric")["value"].transform("any").astype(bool)]).empty:
        return rows
    cells = rows.assign(text=list(map(run.words.number, rows["key"], rows["value"])))
    wide = cells.pivot_table("text", ["metric", "component"], "population", "first", sort=False)
    wide = wide.fillna("").rename(index=run.words.axis, level="metric")
    return wide.rename_axis(["Last value", "Component"]).reset_index(allow_duplicates=True)


def _last_values(runs: Sequence[Run], headlines: list[str], split: list[str]) -> pd.DataFrame:
    rows, keys, _ = curves.results(runs)
    rows = rows[~rows["metric"].isin([*split, *runs[0].words.repeated(rows)])]
    rows = rows[rows["component"] != WORLD].drop_duplicates([*keys, "seed", "metric"], keep="last")
    if rows.empty:
        return rows
    summary = summarize(rows, [*keys, "metric"])
    shown = ["run", "component"] if rows["run"].nunique() > 1 else ["component"]
    cells = summary.assign(text=with_interval(summary, runs[0].words))
    cells["line"] = cells[shown].agg(", ".join, axis=1)
    wide = cells.pivot_table("text", "metric", "line", aggfunc="first", sort=False).fillna("")
    wide = wide.loc[sorted(wide.index, key=lambda name: name not in headlines)]
    wide = wide.rename(index=runs[0].words.axis).rename_axis("Last value")
    if len(wide.columns) > 6:
        wide = wide.T.rename_axis(phrase(", ".join(shown)))
    return wide.reset_index(allow_duplicates=True)
