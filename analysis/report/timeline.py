"""The headline metric before, during and after each entry of the timeline."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from .. import curves, sources
from ..entries import Course, StoredEntry, course, entries, paired
from ..run import WORLD, Run
from ..times import Calendar
from ..wording import listed, number, phrase
from .page import TABLE_ROWS, sentence

_TOLD = 4
"""How many entries get a sentence. The table has them all."""


class _Row(NamedTuple):
    run: str
    entry: StoredEntry
    when: str
    component: str
    course: Course


class TimelineStory:
    """Of one run, or of several. Runs that differ only in their seed are averaged."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.words, self.metric = runs[0].words, runs[0].headline
        self.label = self.words.axis(self.metric)
        self.rows = list(self._rows(runs))

    def _rows(self, runs: Sequence[Run]) -> Iterator[_Row]:
        readings = curves.of_components(curves.results(runs)[0], self.metric)
        is_low = self.words.is_harm(self.metric)
        for name, (run, *_) in sources.variants(runs).items():
            (start, end), calendar = run.span, Calendar.of(run.info)
            intervals = paired(run.info["intervals"], run.settings)
            timeline = entries(one for one in intervals if start <= one["start"] <= end)
            own = readings[readings["run"] == name].groupby("component", sort=False)
            lines = {str(key): rows.groupby("time")["value"].mean() for key, rows in own}
            for entry in timeline[: TABLE_ROWS + 1]:
                for component, line in lines.items():
                    found = course(line, entry, timeline, is_low)
                    yield _Row(name, entry, entry.when(calendar), component, found)

    def sentences(self) -> Iterator[Markup]:
        """For the entries with the most harm, each by the component that fared worst."""
        if len({row.run for row in self.rows}) > 1:
            return
        by_entry: dict[StoredEntry, list[_Row]] = {}
        for row in self.rows:
            if not math.isnan(row.course.worst):
                by_entry.setdefault(row.entry, []).append(row)
        hardest = [max(rows, key=self._harm) for rows in by_entry.values()]
        for row in sorted(sorted(hardest, key=self._harm)[-_TOLD:], key=hardest.index):
            yield self._sentence(row, by_entry[row.entry])

    def _harm(self, row: _Row) -> tuple[float, float]:
        sign = 1 if self.words.is_harm(self.metric) else -1
        change = sign * (row.course.worst - row.course.before)
        return -math.inf if math.isnan(change) else change, sign * row.course.worst

    def _sentence(self, row: _Row, everyone: list[_Row]) -> Markup:
        before, worst, after, last, *_ = row.course
        stages = {"before": before, "at its worst": worst, "after": after}
        said = sentence(
            "“{}”, {}: {}{} was {}.", row.entry.name, row.when, self.words.spoken(self.metric),
            "" if row.component == WORLD else f" for {row.component}",
            Markup(listed(
                sentence("<b>{}</b> {}", number(value), stage)
                for stage, value in stages.items() if not math.isnan(value)
            )),
        )  # fmt: skip
        if math.isnan(after):
            said += sentence(" The readings end with it, at {}.", number(last))
        held = [one.component for one in everyone if not one.course.harmed]
        if 0 < len(held) < len(everyone):
            said += sentence(" It held for {}.", listed(held))
        if lasting := [one.component for one in everyone if one.course.lasting]:
            who = "It" if len(everyone) == 1 else listed(lasting)
            said += sentence(" {} had not recovered.", who)
        if back := [one.component for one in everyone if one.course.harmed > one.course.lasting]:
            said += sentence(" {} recovered.", "It" if len(everyone) == 1 else listed(back))
        return said

    def table(self) -> pd.DataFrame:
        if len(self.rows) < 2:
            return pd.DataFrame()
        frame = pd.DataFrame(
            [
                (row.run, row.entry.name, row.when, row.component, *row.course[:3])
                for row in self.rows
            ],
            columns=["Run", "Timeline entry", "When", "Component", "Before", "Worst", "After"],
        )
        return frame.drop(columns="Run") if frame["Run"].nunique() == 1 else frame


def entries_table(run: Run) -> pd.DataFrame:
    calendar = Calendar.of(run.info)
    rows = [
        (
            one.name if one.name != one.description else "",
            phrase(one.when(calendar)),
            one.description,
        )
        for one in entries(run.info["intervals"])
    ]
    return pd.DataFrame(rows, columns=["Timeline entry", "When", "What changes"])
