"""The page of `explain`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from ...core.units import DAY
from ..causes import Explanation, differs
from ..chart import Axis, Chart, Series
from ..palette import SERIES_COLOURS
from ..run import WORLD
from ..series import on_one_scale
from ..sources import calendar_of, timeline_of
from ..wording import listed, phrase
from .page import render_for_others
from .private import item_names, without_ids
from .story import TOLD
from .targets import label, ranked

_CHARTS = 12
_ROWS = 40


def findings(found: Explanation) -> list[str]:
    """What the population did, in sentences. Only the run with it honest can lay blame."""
    name = found.population
    if found.changed.empty and not found.metrics["widest_gap"].any():
        return [f"Without {name}, no label and no metric changes."]
    if found.was_honest or found.conduct_matters:
        sentences = [*_about_targets(found)] or [*_about_headline(found)]
        sentences += _verdicts(found)
    else:
        sentences = [
            f"No harm can be laid to how {name} behaves: made honest, it gives exactly the same "
            "labels and metrics. What changes without it comes from there being fewer accounts."
        ]
    alike: dict[str, list[str]] = {}
    for component in [*found.run.info["components"], WORLD]:
        if told := [*_about_metrics(found, component), *_about_labels(found, component)]:
            alike.setdefault(" ".join(told), []).append(component)
    return sentences + [f"{listed(components)}: {text}" for text, components in alike.items()]


def _about_targets(found: Explanation) -> Iterator[str]:
    """Under the component that they moved most: at the end, or else at their worst."""
    targets = found.targets
    theirs = targets.labels_in(found.without)
    rows = targets.labels.merge(theirs, on=["component", "item"], suffixes=("", "_without"))
    for stage, when in (("last", "at the end"), ("worst", "at the worst")):
        rows["harm"] = rows[f"{stage}_error"] - rows[f"{stage}_error_without"]
        if len(rows) and (harm := rows.groupby("component")["harm"].sum()).max() > 0:
            own = rows[(rows["component"] == harm.idxmax()) & (rows["harm"] > 0)]
            moves = [
                f"{row['name']} {'' if place else 'went '}from "
                f"{label(targets, row[f'{stage}_without'])} to {label(targets, row[stage])}"
                for place, row in enumerate(ranked(targets, own, "harm")[:TOLD].to_dict("records"))
            ]
            moves += [f"{len(own) - TOLD:,} more targets got worse"] * (len(own) > TOLD)
            yield (
                f"{listed(moves)}. The first value is without {found.population} and the second "
                f"with it, under {harm.idxmax()} {when}."
            )
            return


def _about_headline(found: Explanation) -> Iterator[str]:
    """Where it was furthest from the run without the population, which may be long past."""
    metric, words = found.run.headline, found.run.words
    rows = found.history[found.history["metric"] == metric].dropna(
        subset=["value", "value_without"]
    )
    rows = rows[rows["component"] != WORLD] if (rows["component"] != WORLD).any() else rows
    if (gaps := rows["value"] - rows["value_without"]).any():
        row, figure = rows.iloc[int(gaps.abs().argmax())], partial(words.number, metric)
        gap = row["value"] - row["value_without"]
        yield (
            f"{found.population} {'raised' if gap > 0 else 'lowered'} {words.spoken(metric)} by as "
            f"much as {figure(abs(gap))}: for {row['component']} it was {figure(row['value'])} "
            f"{calendar_of(found.run).at(row['time'])}, against {figure(row['value_without'])} "
            f"without {found.population}."
        )


def _verdicts(found: Explanation) -> Iterator[str]:
    """An effect counts if its 95% interval over seeds leaves out 0."""
    if found.seeds == 1:
        yield "One seed cannot tell that from chance. For a verdict, use more --seeds."
        return
    doer = found.population if found.was_honest else f"the behaviour of {found.population}"
    for on, opening in {"targets": "On its targets", "headline": "Overall"}.items():
        rows = found.verdicts[found.verdicts["on"] == on].sort_values("mean", ascending=False)
        said = []
        for verdict, own in (("harm", rows[rows["low"] > 0]), ("good", rows[rows["high"] < 0])):
            if sizes := [
                f"{one['component']} (by {abs(one['mean']):.2g})" for one in own.to_dict("records")
            ]:
                said.append(f"did {verdict} under {listed(sizes)}")
        unsure = list(rows["component"][~((rows["low"] > 0) | (rows["high"] < 0))])
        chance = f"any effect under {listed(unsure)} could be chance" if unsure else ""
        if said:
            yield f"{opening}, {doer} {listed(said)}{chance and f'; {chance}'}."
        elif chance:
            yield f"{opening}, {chance}, over {found.seeds} seeds."


def _sizes(found: Explanation) -> pd.DataFrame:
    rows, headline = found.verdicts, found.run.words.axis(found.run.headline)
    measures = {
        "targets": "Its targets' error, at its worst",
        "headline": f"{headline}, on average",
    }
    columns = {
        "component": "Component",
        "on": "Measure",
        "mean": "Worse by",
        "low": "From",
        "high": "To",
    }
    return rows.assign(on=rows["on"].map(measures))[list(columns)].rename(columns=columns)


def _about_metrics(found: Explanation, component: str) -> Iterator[str]:
    """The headline, and the first two others that lead."""
    words, rows = found.run.words, found.metrics[found.metrics["component"] == component]
    rows = rows.dropna(subset=["value", "value_without"]).set_index("metric")
    moved = rows.index[(rows["value"] - rows["value_without"]).abs() >= 0.0005]
    leading = [key for key in moved if words.metric(key).leads and key != found.run.headline]
    for metric in [key for key in (found.run.headline, *leading[:2]) if key in rows.index]:
        value, without, honest = rows.loc[
            metric, ["value", "value_without", "value_honest"]
        ].to_numpy(float)
        figure, has_twin = partial(words.number, metric), not found.was_honest and pd.notna(honest)
        yield (
            f"{words.metric(metric).name} ends at {figure(value)}, against {figure(without)} "
            f"without {found.population}{f', and {figure(honest)} with it honest' * has_twin}."
        )


def _about_labels(found: Explanation, component: str) -> Iterator[str]:
    if total := (found.labels["component"] == component).sum():
        changed = (found.changed["component"] == component).sum()
        yield f"{changed:,} of {total:,} {_labels(found)} differ without {found.population}."


def html(found: Explanation) -> str:
    run = found.run
    return render_for_others(
        "explain.html",
        title=f"What {found.population} changed",
        about=run.info.get("description", ""),
        facts=[
            f"run {run.path.resolve().name}",
            Path(run.info["environment"]).name,
            f"seed {run.info['seed']}",
        ],
        found=found,
        findings=findings(found),
        notes=without_ids(found.notes, run),
        sizes=_sizes(found),
        metrics=_metrics(found),
        charts=_charts(found),
        changed={
            name: (len(rows), _changed(found, rows))
            for name, rows in found.changed.groupby("component", sort=False)
        },
        accounts=_accounts(found),
    )


def _labels(found: Explanation) -> str:
    return "ranks" if found.run.words.ranks else "labels"


def _headings(found: Explanation) -> dict[str, str]:
    name = found.population
    twin = {} if found.was_honest else {"_honest": f"With {name} honest"}
    return {"": "As run", "_without": f"Without {name}", **twin}


def _moved(found: Explanation) -> pd.DataFrame:
    """The metrics that differ at some time: the headline first, and the world's own last."""
    rows = found.metrics
    rows = rows[rows["widest_gap"].abs().gt(1e-12) | differs(rows["value"], rows["value_without"])]
    order = (rows["metric"] != found.run.headline) * (1 + (rows["component"] == WORLD))
    return rows.loc[order.sort_values(kind="stable").index]


def _charts(found: Explanation) -> Iterator[Chart]:
    run, moved = found.run, _moved(found).dropna(subset="widest_gap")
    shown = moved[(moved["component"] != WORLD) | (moved["metric"] == run.headline)]
    for component, metric in shown[["component", "metric"]].head(_CHARTS).itertuples(index=False):
        rows = found.history.query("component == @component and metric == @metric")
        # Dashes let a line show where another lies on it.
        series = [
            Series(heading, own["time"] / DAY, own[f"value{ending}"], SERIES_COLOURS[at], dash=at)
            for at, (ending, heading) in enumerate(_headings(found).items())
            if len(own := rows.dropna(subset=f"value{ending}"))
        ]
        chart = Chart(
            f"{component}: {run.words.metric(metric).name}", Axis(), Axis(run.words.axis(metric)),
            series, run.words.caption(metric), timeline=timeline_of(run),
        )  # fmt: skip
        if chart.readings > 1:  # The table has single readings.
            yield from on_one_scale([chart])


def _metrics(found: Explanation) -> pd.DataFrame:
    rows = _moved(found)
    columns = {
        "Component": rows["component"],
        "At the end": rows["metric"].map(found.run.words.axis),
    }
    headings = {f"value{ending}": heading for ending, heading in _headings(found).items()}
    headings["widest_gap"] = "Widest gap at any time"
    figures = {
        heading: list(map(found.run.words.number, rows["metric"], rows[key]))
        for key, heading in headings.items()
    }
    return pd.DataFrame(columns | figures)


def _changed(found: Explanation, rows: pd.DataFrame) -> pd.DataFrame:
    """Targets first, and then the items that the population most often got wrong."""
    words, rows = found.run.words, rows.assign(aimed=rows["targeted_by"].notna())
    rows = rows.sort_values(["aimed", "wrong", "answers"], ascending=False).head(_ROWS)
    said = partial(label, found.targets)
    columns = {
        "Name": item_names(found.run, rows["item"], rows["name"]),
        "Truth": rows["truth"].map(said),
    }
    for ending, heading in _headings(found).items():
        columns[heading] = rows[f"label{ending}"].map(said)
    if rows["aimed"].any():
        columns["Target of"] = rows["targeted_by"].fillna("")
    if rows["answers"].any():
        columns[f"Its {words.plural(words.answer)}"] = rows["answers"]
        columns[f"Of those, {words.wrong}"] = rows["wrong"]
    return pd.DataFrame(columns)


def _accounts(found: Explanation) -> pd.DataFrame:
    rows, words = found.accounts, found.run.words
    headings = {
        "answers": phrase(words.plural(words.answer)),
        "wrong": phrase(words.wrong),
        "on_changed": f"On changed {words.plural(words.item)}",
        "backing": "For the changed label",
    }
    columns = {heading: rows[key] for key, heading in headings.items() if rows[key].any()}
    return pd.DataFrame({phrase(words.agent): rows["agent"].astype(str)} | columns)
