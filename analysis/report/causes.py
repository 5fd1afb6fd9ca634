"""The page of `explain`."""

from functools import partial

import numpy as np
import pandas as pd
from markupsafe import Markup

from ...core.arrays import Floats
from ...core.units import DAY
from ..causes import Explanation, differs
from ..palette import series_colours
from ..run import WORLD
from ..series import Curves
from ..sources import calendar_of
from ..statistics import sign_flip_p_value
from ..wording import listed
from . import page
from .sections import Charts

_CHARTS = 12
_ROWS = 40
_LEVEL = 0.05
_TWIN = (
    ", and again with its accounts answering honestly. Removing any population moves some results, "
    "so only the difference from the honest run is due to how it behaves."
)


def findings(found: Explanation) -> list[str]:
    """What the population did, in sentences. Only the run with it honest can lay blame."""
    name, sentences = found.population, []
    if found.changed.empty and not found.metrics["widest_gap"].any():
        sentences.append(f"Without {name}, no label and no metric changes.")
    elif not found.was_honest and not found.conduct_matters:
        sentences.append(
            f"No harm can be laid to how {name} behaves: made honest, it gives exactly the same "
            "labels and metrics. What changes without it comes from there being fewer accounts."
        )
    alike: dict[str, list[str]] = {}
    for component in [*found.run.info["components"], WORLD]:
        if told := [*_about_metrics(found, component), *_about_labels(found, component)]:
            alike.setdefault(" ".join(told), []).append(component)
    sentences += [f"{listed(components)}: {text}" for text, components in alike.items()]
    return sentences or [f"Without {name}, only the metrics in the table change."]


def _about_metrics(found: Explanation, component: str) -> list[str]:
    """The headline, the first metric that only its strategy gives a meaning (of its targets), and
    the first two others that lead."""
    rows = found.metrics.query("component == @component").dropna(subset=["value", "value_without"])
    aimed = list(rows["metric"][rows["value_honest"].isna() & (component != WORLD)])
    shared = rows["metric"][rows["value_honest"].notna()]
    leading = [metric for metric in shared if found.run.words.metric(metric).leads]
    metrics = dict.fromkeys([found.run.headline, *aimed[:1], *leading[:2]])
    return [told for metric in metrics for told in _about_metric(found, component, metric)]


def _about_metric(found: Explanation, component: str, metric: str) -> list[str]:
    name = found.population
    rows = found.metrics.query("component == @component and metric == @metric")
    if rows[["value", "value_without"]].dropna().empty:
        return []
    row, figure = rows.iloc[0], partial(found.run.words.number, metric)
    has_twin = not found.was_honest and pd.notna(row["value_honest"])
    twin = f", and {figure(row['value_honest'])} with it honest" if has_twin else ""
    told = [
        f"{found.run.words.metric(metric).name} ends at {figure(row['value'])}, against "
        f"{figure(row['value_without'])} without {name}{twin}."
    ]
    if abs(row["widest_gap"]) > 2 * abs(row["value"] - row["value_without"]) + 0.01:
        told.append(
            f"It was furthest from the run without it {calendar_of(found.run).at(row['time'])}: "
            f"{figure(abs(row['widest_gap']))} {'above' if row['widest_gap'] > 0 else 'below'}."
        )
    return told


def _about_labels(found: Explanation, component: str) -> list[str]:
    labels, name = found.labels[found.labels["component"] == component], found.population
    if labels.empty:
        return []
    changed = found.changed[found.changed["component"] == component]
    told = [f"{len(changed):,} of {len(labels):,} {_labels(found)} differ without {name}"]
    if len(changed):
        told[0] += f": with it {_worse_and_better(found.extra_losses(component, '_without'))}"
    if lone := int(changed[["label", "label_without"]].isna().any(axis=1).sum()):
        told[0] += f", and {lone:,} are given in only one of the runs"
    told[0] += "."
    if found.was_honest or not found.conduct_matters:
        return told
    if len(extra := found.extra_losses(component, "_honest")):
        verdict = _verdict(found, component, extra)
        told.append(f"Beside the run with it honest, {_worse_and_better(extra)}, {verdict}.")
    # A ring that hurts a few targets is lost among the many labels that it leaves to chance.
    aimed = found.extra_losses(component, "_honest", targets=True)
    if sign_flip_p_value(aimed) < _LEVEL and aimed.sum() > 0:
        told.append(f"Of its targets, {_worse_and_better(aimed)}, so it did harm there.")
    return told


def _worse_and_better(extra: Floats) -> str:
    worse, better = int((extra > 0).sum()), int((extra < 0).sum())
    return f"{worse:,} {'is' if worse == 1 else 'are'} worse and {better:,} better"


def _verdict(found: Explanation, component: str, extra: Floats) -> str:
    """By the size of the changes, as many labels can be a little better and a few much worse."""
    if sign_flip_p_value(extra) >= _LEVEL:
        return "which over all of them could be chance"
    metric, words = found.run.headline, found.run.words
    rows = found.metrics.query("component == @component and metric == @metric")
    rise = (rows["value"] - rows["value_honest"]).sum()
    harm = rise if words.is_harm(metric) else -rise
    if harm * extra.sum() < 0:
        return f"though {words.spoken(metric)} at the end points the other way"
    sizes = "and by the size of those changes" if np.ptp(np.abs(extra)) else "so"
    return f"{sizes} its behaviour did {'harm' if extra.sum() > 0 else 'good'}"


def html(found: Explanation) -> str:
    run, name = found.run, found.population
    method = (
        f"The same seed was run again without {name}"
        + ("." if found.was_honest else _TWIN)
        + " This is one seed: a sweep says how typical it is."
    )
    return page.page(
        f"What {name} changed",
        [
            page.findings(findings(found), plain=True),
            *map(page.warning, found.notes),
            page.note(method),
            page.section("Metrics", _metrics(found), page.grid(_charts(found))),
            page.section(f"{_labels(found).capitalize()} that changed", *_changed(found)),
            page.section(f"Whose {run.words.plural(run.words.answer)} did it", *_accounts(found)),
        ],
        about=run.info.get("description", ""),
        facts=[run.path.resolve().name, run.info["environment"], f"seed {run.info['seed']}"],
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


def _charts(found: Explanation) -> list[Markup]:
    run, drawn, charts = found.run, [], Charts(found.run, 1)
    moved = _moved(found).dropna(subset="widest_gap")
    shown = moved[(moved["component"] != WORLD) | (moved["metric"] == run.headline)]
    headings = list(_headings(found).values())
    # Dashes let a line show where another lies on it.
    colours, dashes = series_colours(headings), {name: at for at, name in enumerate(headings)}
    for component, metric in shown[["component", "metric"]].head(_CHARTS).itertuples(index=False):
        rows = found.history.query("component == @component and metric == @metric")
        series = {
            heading: pd.DataFrame(
                {"x": rows["time"] / DAY, "mean": values, "low": np.nan, "high": np.nan}
            ).dropna(subset="mean")
            for ending, heading in _headings(found).items()
            if (values := rows[f"value{ending}"]).notna().any()
        }
        lines = Curves(
            series, f"{component}: {run.words.metric(metric).name}", calendar_of(run).axis,
            run.words.axis(metric), run.words.caption(metric), colours=colours, dashes=dashes,
        )  # fmt: skip
        if lines.readings > 1:  # The table has single readings.
            drawn.append(charts.drawn([lines], timed=True))
    return drawn


def _metrics(found: Explanation) -> Markup:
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
    return page.table(pd.DataFrame(columns | figures), numeric=figures)


def _changed(found: Explanation) -> list[Markup]:
    words, pieces = found.run.words, list[Markup]()
    for component, rows in found.changed.groupby("component", sort=False):
        ranked = rows.assign(aimed=rows["targeted_by"].notna())
        rows = ranked.sort_values(["aimed", "wrong", "answers"], ascending=False).head(_ROWS)
        names = rows["name"].astype(object).fillna(rows["item"].astype(str))
        columns = {"Item": names, "Truth": rows["truth"]}
        columns |= {heading: rows[f"label{ending}"] for ending, heading in _headings(found).items()}
        if rows["aimed"].any():
            columns["Targeted by"] = rows["targeted_by"]
        if rows["answers"].any():
            columns[f"Its {words.plural(words.answer)}"] = rows["answers"]
            columns[f"Of those, {words.wrong}"] = rows["wrong"]
        more = f"These are the first {_ROWS}, and changed.csv has them all." * (len(ranked) > _ROWS)
        title, table = f"{component}: {len(ranked):,} changed", page.table(pd.DataFrame(columns))
        if pieces:
            pieces.append(page.folded(title, table, page.note(more)))
        else:
            pieces += [page.note(f"{title}. {more}"), table]
    return pieces


def _accounts(found: Explanation) -> list[Markup]:
    rows, words = found.accounts, found.run.words
    if rows.empty:
        return []
    answers = words.plural(words.answer)
    headings = {
        "answers": answers.capitalize(),
        "wrong": words.wrong.capitalize(),
        "on_changed": f"On changed {words.plural(words.item)}",
        "backing": "For the changed label",
    }
    names = rows["name"].astype(object).fillna(rows["agent"].astype(str))
    columns = {heading: rows[key] for key, heading in headings.items() if rows[key].any()}
    caption = f"The {answers} of {found.population}'s accounts. {words.verdict}"
    return [
        page.note(caption),
        page.table(pd.DataFrame({words.agent.capitalize(): names} | columns)),
    ]
