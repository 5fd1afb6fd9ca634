"""What an experiment found, beside what is true."""

from collections.abc import Iterator, Mapping
from typing import Any

from markupsafe import Markup

from .. import curves
from ..arms import EFFECT, P_VALUE, SIGNIFICANT, Contrast, contrast
from ..run import Run
from ..sources import settings_of
from ..sweep import Sweep
from ..wording import counted, listed, number, percent
from .page import sentence
from .story import TOLD


def of_experiment(run: Run) -> Iterator[Markup]:
    """A sentence for each component that compares two arms."""
    summary = run.summary()
    if SIGNIFICANT not in summary:
        return
    for name, last in summary.dropna(subset=SIGNIFICANT).head(TOLD).iterrows():
        if (arms := contrast(run.settings, str(name))) is None:
            continue
        if last.reindex([EFFECT, P_VALUE]).isna().any():
            yield sentence("<b>{}</b> had too little kept work to compare the arms.", name)
            continue
        yield sentence(
            "For {} against {}, {} found an effect of <b>{}</b> standard deviations, with a "
            "p-value of {}. The true effect is <b>{}</b>, {}.",
            arms.treatment, arms.control, name, number(last[EFFECT]),
            run.words.number(P_VALUE, last[P_VALUE]), f"{arms.effect:.3g}",
            _verdict(arms, last[EFFECT], is_significant=bool(last[SIGNIFICANT])),
        )  # fmt: skip


def _verdict(arms: Contrast, found: float, *, is_significant: bool) -> str:
    if not arms.effect:
        wrong = "so this significant result is a false positive"
        return wrong if is_significant else "and the result is rightly not significant"
    if not is_significant:
        return "and the study missed it: the result is not significant"
    sign = "right" if found * arms.effect > 0 else "wrong"
    return f"and the result is significant, with the {sign} sign"


def of_rates(sweep: Sweep) -> Iterator[Markup]:
    """How often each component that compares two arms found a difference, over a sweep's seeds."""
    if not (sweep.results["metric"] == SIGNIFICANT).any():
        return
    rates = sweep.summary(SIGNIFICANT, by="last").dropna(subset="mean")
    for name, own in list(rates.groupby("component", sort=False))[:TOLD]:
        rows = own.sort_values("mean", kind="stable").to_dict("records")
        said = [_rate(sweep, row) for row in (rows if len(rows) <= 3 else (rows[0], rows[-1]))]
        ends = f" Those are the least and the most of {len(rows):,} settings." * (len(rows) > 3)
        yield sentence(
            "<b>{}</b> found a significant difference in {}.{} {}",
            name, Markup(listed(said)), ends, _meaning(sweep, str(name)),
        )  # fmt: skip


def _rate(sweep: Sweep, row: Mapping[Any, Any]) -> Markup:
    setting = curves.described({key: row[key] for key in sweep.parameters})
    return sentence(
        "<b>{}</b> of {}{} (95% interval {} to {})", round(row["mean"] * row["seeds"]),
        counted(row["seeds"], "seed"), f" with {setting}" if setting else "",
        percent(row["low"]), percent(row["high"]),
    )  # fmt: skip


def _meaning(sweep: Sweep, component: str) -> str:
    """The sweep's scenario holds the true effect only if no setting can have changed that."""
    is_fixed = all(path.startswith(("populations.", "timeline.")) for path in sweep.parameters)
    if is_fixed and (arms := contrast(settings_of(sweep), component)):
        rate = "power" if arms.effect else "false-positive rate"
        return f"The true effect is {arms.effect:.3g}, so that is the {rate}."
    return "That is the power, or where the true effect is 0 the false-positive rate."
