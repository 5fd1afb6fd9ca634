"""The outcome of a sweep in plain sentences: its largest effect first."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd
from markupsafe import Markup

from .. import curves
from ..arms import P_VALUE, SIGNIFICANT
from ..curves import MOMENTS, When, of_components
from ..effects import Effect, largest_effect
from ..run import WORLD
from ..samples import strongest
from ..sensitivity import roughness
from ..sources import words_of
from ..sweep import Sweep
from ..wording import counted, label_text, number
from .arms import of_rates
from .page import sentence
from .story import TOLD, leading, meaning, ranking

ENOUGH_SEEDS = 5


def too_few_seeds(sweep: Sweep) -> str:
    """A warning, or nothing."""
    seeds = sweep.results["seed"].nunique()
    if not 0 < seeds < ENOUGH_SEEDS:
        return ""
    if sweep.is_sampled:
        return f"Too few seeds: with {seeds} for each setting, the effects may not hold for others."
    why = "no difference here has an interval" if seeds == 1 else "intervals are wide and unsteady"
    return (
        f"Too few seeds: with {seeds}, {why}. Run the sweep with --seeds {ENOUGH_SEEDS} or more "
        "before you rely on a small difference."
    )


def too_few_points(sweep: Sweep) -> str:
    """A warning, or nothing."""
    if sweep.sample != "sobol" or not (sweep.results["metric"] == sweep.headline).any():
        return ""
    return roughness(sweep.sensitivity(sweep.headline))


def of_sweep(sweep: Sweep) -> Iterator[Markup]:
    words, metric = words_of(sweep), sweep.headline
    if of_components(sweep.results, metric).empty:
        yield sentence("There is no {} to report.", words.spoken(metric))
        return
    if sweep.is_sampled:
        yield _influence(sweep)
        yield from meaning(words, metric)
        yield from _spread(sweep)
        return
    moments = curves.moments(sweep)
    effects = {when: found for when in moments if (found := _effect(sweep, when))}
    ranges = [one for when in moments for one in _ranges(sweep, metric, when)]
    if effects:
        when = max(effects, key=lambda when: abs(effects[when].change.mean))
        ranges.insert(0, _told(sweep, effects[when], when))
    yield ranges[0]
    yield from meaning(words, metric)
    yield from of_rates(sweep)
    yield from ranges[1:]
    for further in leading(sweep.results, words, metric):
        if further not in (P_VALUE, SIGNIFICANT):
            yield from _ranges(sweep, further, moments[0])


def _influence(sweep: Sweep) -> Markup:
    metric = f"{words_of(sweep).spoken(sweep.headline)} {MOMENTS[curves.moments(sweep)[0]]}"
    if (found := strongest(sweep)) is None:
        return sentence("No parameter shows an effect on {} in this sample.", metric)
    where = {key: value for key, value in found.where.items() if value != WORLD}
    measure = "total Sobol' index" if sweep.sample == "sobol" else "rank correlation"
    return sentence(
        "The largest effect on {}{} is that of <b>{}</b>: its {} is <b>{}</b>, with a 95% interval "
        "from {} to {}{}.",
        metric, f" ({curves.described(where)})" if where else "",
        curves.short_path(found.parameter), measure, *map(number, found[2:]),
        ", so there are too few points to tell it from chance" * (found.low <= 0 <= found.high),
    )  # fmt: skip


def _spread(sweep: Sweep) -> Iterator[Markup]:
    means = of_components(sweep.final(sweep.headline), sweep.headline)
    means = means.groupby(["component", *sweep.parameters], sort=False)[["value"]].mean()
    for name, own in list(means.groupby("component", sort=False)["value"])[:TOLD]:
        yield sentence(
            "Over {}, <b>{}</b> ranged from {} to {}, with a median of {}.",
            counted(len(own), "setting"), name, *map(number, own.quantile([0, 1, 0.5])),
        )  # fmt: skip


def _effect(sweep: Sweep, when: When) -> Effect | None:
    """Of a parameter, or where none is varied, of the choice of component."""
    judged = of_components(sweep.results, sweep.headline)["component"].unique()
    outcomes = curves.outcomes(sweep, sweep.headline, when=when)
    outcomes, keys = outcomes[outcomes["component"].isin(judged)], ["component", *sweep.parameters]
    is_low = words_of(sweep).is_harm(sweep.headline)
    return largest_effect(outcomes, keys, sweep.parameters, is_low) or largest_effect(
        outcomes, keys, ["component"], is_low
    )


def _told(sweep: Sweep, effect: Effect, when: When) -> Markup:
    change, metric = effect.change, f"{words_of(sweep).spoken(sweep.headline)} {MOMENTS[when]}"
    if not change.mean:
        return sentence("No setting made any difference to {}.", metric)
    where = {key: value for key, value in effect.where.items() if value != WORLD}
    said = sentence(
        "The largest effect is that of <b>{}</b>: from {} to {}, {} {} by <b>{}</b>, "
        "from {} to {}{}.",
        curves.short_path(effect.column), label_text(effect.best), label_text(effect.worst), metric,
        "rose" if change.mean > 0 else "fell", number(abs(change.mean)),
        *map(number, effect.means), f" ({curves.described(where)})" if where else "",
    )  # fmt: skip
    if math.isnan(change.low):
        return said + " With one seed, it has no interval."
    low, high = (change.low, change.high) if change.mean > 0 else (-change.high, -change.low)
    return said + sentence(
        " Its 95% interval over {} is {} to {}{}.", counted(change.seeds, "seed"), number(low),
        number(high), "" if low > 0 else ", so there are too few seeds to tell it from chance",
    )  # fmt: skip


def _ranges(sweep: Sweep, metric: str, when: When) -> Iterator[Markup]:
    words = words_of(sweep)
    components, is_low = (
        of_components(sweep.results, metric)["component"].unique(),
        words.is_harm(metric),
    )
    summary = curves.outcome(sweep, metric, when=when)
    summary = summary[summary["component"].isin(components)]
    ranked = summary.sort_values("mean", ascending=is_low, kind="stable")
    settings = summary["component"].value_counts().max()
    seeds = counted(summary["seeds"].max(), "seed")

    def at(row: "pd.Series[Any]") -> str:
        return f"{number(row['mean'])} ({curves.described(dict(row[sweep.parameters]))})"

    if settings == 1:
        means = ranking(summary.set_index("component")["mean"], words, metric)
        yield sentence(
            "Over {}, mean {} {} was {}.", seeds, words.spoken(metric), MOMENTS[when], means
        )
        return
    parts = []
    for name in components[:TOLD]:
        own = ranked[ranked["component"] == name]
        best, worst = own.iloc[0], own.iloc[-1]
        if number(best["mean"]) == number(worst["mean"]):
            parts.append(sentence("<b>{}</b> had {} at every setting.", name, number(best["mean"])))
        else:
            parts.append(sentence("<b>{}</b> ranged from {} to {}.", name, at(best), at(worst)))
    yield sentence(
        "{}, over {} settings and {}: {}", curves.heading(sweep, metric, when), f"{settings:,}",
        seeds, Markup(" ").join(parts),
    )  # fmt: skip
