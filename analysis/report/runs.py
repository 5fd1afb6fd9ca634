"""The report on one run or several."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd
from markupsafe import Markup

from .. import curves, sources
from ..run import WORLD, Run
from ..statistics import summarize
from ..wording import counted, days, percent, phrase
from . import charts, page, story
from .census import Census
from .explorer import RUNS, explorer
from .sections import Charts, with_interval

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
        pieces = [
            *self._warnings(),
            page.findings(story.of_run(census) if alone else story.of_runs(self.runs)),
            page.section(
                "Outcome",
                *map(drawn.over_time, headlines),
                _answers_chart(census) if alone else "",
                _last_values(self.runs, headlines),
            ),
            page.section("Metrics", drawn.other_metrics(headlines)),
            page.section("Agents", _populations(self.censuses), agents),
            page.section("Scenario", *self._scenarios(share)),
            page.section(
                "About this page", *drawn.account(left_out, explored=bool(agents)), self._versions()
            ),
        ]
        descriptions = {run.info["description"] for run in self.runs}
        facts = [
            *dict.fromkeys(run.info["environment"] for run in self.runs),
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

    def _scenarios(self, share: float) -> Iterator[Markup]:
        if len(self.runs) > 1:
            if not (different := sources.differences(self.runs)).empty:
                yield page.note("The settings that differ:")
                yield page.table(different.reset_index(allow_duplicates=True))
        else:
            yield page.table(_timeline(self.runs[0]))
        for name, run in list(self.named.items())[: max(int(_LISTED * share), 1)]:
            title = "scenario.yaml" if len(self.runs) == 1 else f"scenario.yaml of {name}"
            yield page.folded(f"{title}, with every default filled in", page.listing(run.scenario))

    def _versions(self) -> Markup:
        versions = self.runs[0].info["versions"]
        return page.note(
            f"Run with {', '.join(f'{name} {one}' for name, one in versions.items())}."
        )


def _answers_chart(census: Census) -> Markup:
    if not census.by_intent.to_numpy().any():
        return Markup("")
    spec = charts.stacked_answers(census.by_intent, census.bins)
    spec = charts.on_timeline(spec, sources.peaks(census.run), census.run.span)
    return page.chart(spec, "Who gave the answers", height=250)


def _last_values(runs: Sequence[Run], headlines: list[str]) -> Markup:
    rows, keys, _ = curves.results(runs)
    rows = rows[rows["component"] != WORLD].drop_duplicates([*keys, "seed", "metric"], keep="last")
    if rows.empty:
        return Markup("")
    summary = summarize(rows, [*keys, "metric"])
    shown = ["run", "component"] if rows["run"].nunique() > 1 else ["component"]
    cells = summary.assign(text=with_interval(summary))
    wide = cells.pivot_table("text", shown, "metric", aggfunc="first", sort=False).fillna("")
    wide = wide[sorted(wide.columns, key=lambda name: name not in headlines)].rename(columns=phrase)
    caption = "Each component's last values" + (
        ", ± their 95% intervals." if summary["seeds"].max() > 1 else "."
    )
    frame = wide.rename_axis(list(map(phrase, shown))).reset_index(allow_duplicates=True)
    return page.table(frame, numeric=wide.columns) + page.note(caption)


def _populations(censuses: Mapping[str, Census]) -> Markup:
    rows = pd.concat({name: one.populations() for name, one in censuses.items()}, names=["run"])
    rows = rows.reset_index("run", drop=len(censuses) == 1).reset_index(drop=True)
    shares = {
        "right": rows["right"] / (rows["right"] + rows["wrong"]),
        "disguised": (rows["disguised"] / rows["answers"]).where(rows["disguised"] > 0),
    }
    unused = [name for name in ("rejections", "bans") if not rows[name].any()]
    unused += [name for name, share in shares.items() if share.isna().all()]
    texts = {name: share.map(percent, na_action="ignore") for name, share in shares.items()}
    shown = rows.assign(**texts).drop(columns=["rows", "wrong", *unused]).rename(columns=phrase)
    table = page.table(shown, numeric=["Right", "Disguised"])
    if 0 < (rows["right"] + rows["wrong"]).sum() < rows["answers"].sum():
        return table + page.note(
            "“Right” counts only items with a known right answer, such as checks."
        )
    return table


def _timeline(run: Run) -> pd.DataFrame:
    rows = [
        (
            one["name"],
            days(one["start"]),
            days(one["end"]) if one["end"] else "",
            one["description"],
        )
        for one in run.info["intervals"]
    ]
    return pd.DataFrame(rows, columns=["Timeline entry", "From", "Until", "What changes"])
