"""The report on one run or several."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from markupsafe import Markup

from .. import curves, sources
from ..arms import EFFECT, P_VALUE, SIGNIFICANT
from ..populations import by_population, split_metrics
from ..run import WORLD, Run
from ..statistics import summarize
from ..wording import counted, days, listed, phrase
from . import crowd, page, populations, story
from .arms import of_experiment
from .census import Census
from .explorer import RUNS, explorer
from .ranks import Ranks
from .sections import Charts, with_interval
from .timeline import TimelineStory, entries_table

_LISTED = 20


class RunsReport:
    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        self.named = dict(zip(sources.names(runs), runs, strict=True))
        self.censuses = {name: Census.of(run) for name, run in list(self.named.items())[:RUNS]}

    def html(self, share: float) -> str:
        """`share` scales every sample."""
        first, alone = self.runs[0], len(self.runs) == 1
        census = next(iter(self.censuses.values()))
        drawn = Charts(self.runs, share)
        agents, left_out = explorer(self.censuses, share)
        if len(self.runs) > RUNS:
            left_out.insert(0, f"The explorer holds the first {RUNS} of {len(self.runs)} runs.")
        headlines = list(dict.fromkeys(run.headline for run in self.runs))
        if alone and any(of_experiment(first)):
            headlines = list(dict.fromkeys([EFFECT, *headlines]))
        timeline = TimelineStory(self.runs)
        ranks = Ranks(first)
        split = list(split_metrics(first)["key"]) if alone else []
        pieces = [
            *self._differences(),
            *self._warnings(),
            page.findings(self._opening(timeline, ranks)),
            timeline.table(),
            page.findings(crowd.told(census), plain=True) if alone else "",
            page.section(
                "Outcome",
                *map(drawn.over_time, headlines),
                crowd.answers_chart(census) if alone else "",
                _last_values(self.runs, headlines, split),
            ),
            page.section("Ranks", ranks.table() if alone else ""),
            page.section(
                "By population",
                populations.last_values(first) if alone else "",
                drawn.each(list(by_population(first).values()) if alone else []),
            ),
            page.section("Metrics", drawn.other_metrics([*headlines, *split]), drawn.glossary()),
            page.section("Detection", crowd.detection_charts(census) if alone else ""),
            page.section("Agents", crowd.populations_table(self.censuses), agents),
            page.section("Scenario", *self._scenarios(share)),
            page.section(
                "About this page", *drawn.account(left_out, explored=bool(agents)), self._versions()
            ),
        ]
        descriptions = {run.info["description"] for run in self.runs}
        calendar = sources.calendar_of(self.runs)
        facts = [
            *dict.fromkeys(Path(run.info["environment"]).name for run in self.runs),
            *([f"from {calendar.point(0)}"] if calendar.start else []),
            *dict.fromkeys(days(run.info["duration"]) for run in self.runs),
            f"seed {first.info['seed']}"
            if alone
            else counted(len({run.info["seed"] for run in self.runs}), "seed"),
            *dict.fromkeys(run.status for run in self.runs),
        ]
        return page.page(
            next(iter(self.named)) if alone else counted(len(self.runs), "run"),
            pieces,
            about=descriptions.pop() if len(descriptions) == 1 else "",
            facts=facts[:12],
        )

    def _opening(self, timeline: TimelineStory, ranks: Ranks) -> Iterator[Markup]:
        """What a scenario was written to find comes first: an experiment's effect, a ring's aim."""
        if len(self.runs) > 1:
            yield from story.of_runs(self.runs)
            yield from timeline.sentences()
            yield from story.of_further_metrics(self.runs)
            return
        (run,) = self.runs
        experiment, targets = list(of_experiment(run)), list(ranks.sentences())
        yield from (*experiment, *targets)
        yield from story.of_headline(run, courses=not timeline.rows)
        yield from populations.of_populations(run)
        yield from timeline.sentences()
        told = [EFFECT, P_VALUE, SIGNIFICANT] * bool(experiment) + ["target_shift"] * bool(targets)
        yield from story.of_further_metrics(self.runs, told)

    def _warnings(self) -> list[Markup]:
        said = [
            text if len(self.runs) == 1 else f"{name}: {text}"
            for name, run in self.named.items()
            for text in (story.status(run), *run.info["notes"])
            if text
        ]
        if len(said) > _LISTED:
            said[_LISTED:] = [f"There are {len(said) - _LISTED:,} more notes in run.json."]
        return list(map(page.warning, said))

    def _differences(self) -> Iterator[Markup]:
        """What a reader must know before comparing several runs."""
        if len(self.runs) == 1:
            return
        different = sources.differences(self.runs)
        changed = [name for name in different.index if name not in ("seed", "description")]
        if not changed:
            what = "differ only in their seed" if "seed" in different.index else "are alike"
            yield page.findings([f"The runs' settings {what}."], plain=True)
            return
        more = [f"{len(changed) - 3} more settings"] if len(changed) > 4 else changed[3:]
        yield page.findings([f"The runs differ in {listed([*changed[:3], *more])}."], plain=True)
        yield page.table(different.rename_axis("Setting").reset_index(allow_duplicates=True))
        groups = sources.variants(self.runs).values()
        if len({frozenset(run.info["seed"] for run in group) for group in groups}) > 1:
            yield page.warning(
                "The seed differs too, so a difference between these runs may be chance. To see "
                "what a setting does, run each with the same seeds."
            )

    def _scenarios(self, share: float) -> Iterator[Markup]:
        if len(self.runs) == 1:
            yield entries_table(self.runs[0])
        for name, run in list(self.named.items())[: max(int(_LISTED * share), 1)]:
            title = "scenario.yaml" if len(self.runs) == 1 else f"scenario.yaml of {name}"
            yield page.folded(f"{title}, with every default filled in", page.listing(run.scenario))

    def _versions(self) -> Markup:
        versions = self.runs[0].info["versions"]
        return page.note(
            f"Run with {', '.join(f'{name} {one}' for name, one in versions.items())}."
        )


def _last_values(runs: Sequence[Run], headlines: list[str], split: list[str]) -> Markup:
    rows, keys, _ = curves.results(runs)
    rows = rows[~rows["metric"].isin([*split, *runs[0].words.repeated(rows)])]
    rows = rows[rows["component"] != WORLD].drop_duplicates([*keys, "seed", "metric"], keep="last")
    if rows.empty:
        return Markup("")
    summary = summarize(rows, [*keys, "metric"])
    shown = ["run", "component"] if rows["run"].nunique() > 1 else ["component"]
    cells = summary.assign(text=with_interval(summary, runs[0].words))
    cells["line"] = cells[shown].agg(", ".join, axis=1)
    wide = cells.pivot_table("text", "metric", "line", aggfunc="first", sort=False).fillna("")
    wide = wide.loc[sorted(wide.index, key=lambda name: name not in headlines)]
    wide = wide.rename(index=runs[0].words.axis).rename_axis("Last value")
    if len(wide.columns) > 6:
        wide = wide.T.rename_axis(phrase(", ".join(shown)))
    caption = "Each component's last values" + (
        ", ± their 95% intervals." if summary["seeds"].max() > 1 else "."
    )
    frame = wide.reset_index(allow_duplicates=True)
    return page.table(frame, numeric=wide.columns) + page.note(caption)
