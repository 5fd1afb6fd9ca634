"""A ring's targets by name, and which components held against it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import pandas as pd
from markupsafe import Markup

from ..lives import texts_by_id
from ..measures import known_items, last_labels
from ..run import Run
from ..targets import TargetedItems
from ..wording import listed, ordinal, percent, shortened
from .page import TABLE_ROWS, sentence
from .private import item_names, may_show
from .story import TOLD


def label(targets: TargetedItems, value: Any) -> str:
    """As a reader would say it: `3rd`, `4.49` or `cat`."""
    if pd.isna(value):
        return ""
    if targets.run.words.ranks:
        return ordinal(float(value))
    if not targets.are_numbers:
        return shortened(_texts(targets.run).get(str(value), value))
    return f"{float(value):,.{2 if abs(float(value)) >= 1 else 3}f}".rstrip("0").rstrip(".")


@lru_cache(maxsize=1)
def _texts(run: Run) -> dict[str, str]:
    """Where labels are ids, as a guide's answers are, what each stands for."""
    pairs = [one.texts for one in run.words.columns if one.texts and one.texts[0] == "truth"]
    return texts_by_id(run, *pairs[0]) if pairs and may_show(run, pairs[0][1]) else {}


def ranked(targets: TargetedItems, labels: pd.DataFrame, by: str) -> pd.DataFrame:
    """With names that a page may show, the hardest hit first."""
    rows = labels.assign(name=item_names(targets.run, labels["item"], labels["name"]))
    return rows.sort_values([by, "item"], ascending=[False, True], kind="stable")


def of_targets(targets: TargetedItems) -> Iterator[Markup]:
    if targets.labels.empty or targets.since == float("inf"):
        return
    words, errors = targets.run.words, targets.errors()
    labels = targets.labels.assign(harm=lambda rows: rows["worst_error"] + rows["last_error"] / 2)
    rows = ranked(targets, labels, "harm")
    names, hardest = list(rows.drop_duplicates("item")["name"]), rows.iloc[0]
    if len(names) > (most := TOLD if max(map(len, names[:TOLD])) < 25 else 3):
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    noun, verb = ("target", "was") if len(names) == 1 else ("targets", "were")
    said = sentence("The {} of {} {} <b>{}</b>. ", noun, listed(targets.rings), verb, listed(names))
    if hardest["worst_error"] and not _texts(targets.run):
        said += sentence(
            "Under {}, {} (truly {}) was <b>{}</b> at the worst and ended at <b>{}</b>.",
            hardest["component"], hardest["name"],
            *(label(targets, hardest[key]) for key in ("truth", "worst", "last")),
        )  # fmt: skip
    yield said
    yield from _attention(targets)

    def gap(error: float) -> str:
        return f"{error:.3g}" if targets.are_numbers else percent(error)

    held, lost = (list(errors.index[errors["held"] == one]) for one in (True, False))
    if held:
        verdict = sentence(
            "<b>{} held</b>{}.", listed(held), f", and {listed(lost)} did not" if lost else ""
        )
    elif len(lost) > 1:
        verdict = sentence("<b>No method held</b>; {} came closest.", lost[0])
    else:
        verdict = sentence("<b>{} did not hold.</b>", lost[0])
    usual, worst, last = (
        listed(f"{gap(error)} for {name}" for name, error in errors[stage].head(TOLD).items())
        for stage in ("usual", "worst", "last")
    )
    measure = "the share of the targets that had a wrong label"
    if targets.are_numbers:
        measure = f"the mean distance from the {'true rank' if words.ranks else 'truth'}"
    others = f"Other {words.plural(words.item)} had" if errors["is_new"].any() else ""
    yield verdict + sentence(
        " At the worst, {} was {}. At the end it was {}. {} {}.",
        measure, worst, last, others or "Before the attack it was", usual,
    )  # fmt: skip


def _attention(targets: TargetedItems) -> Iterator[Markup]:
    """Where people choose their items, a ring can also draw honest answers to its targets."""
    run, words = targets.run, targets.run.words
    choices = [one.get("chooses") for one in (run.settings.get("populations") or {}).values()]
    shares = run.metrics.query("metric == 'attention_targeted'")["value"].dropna()
    if len(shares) and any(one not in (None, "random", {"kind": "random"}) for one in choices):
        yield sentence(
            "The targets drew <b>{}</b> of the honest {}. An even share would be {}.",
            f"{shares.iloc[-1]:.1%}", words.plural(words.answer),
            f"{len(targets.items) / run.rows('items'):.1%}",
        )  # fmt: skip


def targets_table(targets: TargetedItems) -> pd.DataFrame:
    """A row for each target and component, with the hardest hit targets first."""
    if targets.labels.empty or targets.since == float("inf"):
        return pd.DataFrame()
    harm = targets.labels.groupby("item")["worst_error"].transform("sum")
    rows = ranked(targets, targets.labels.assign(harm=harm), "harm")
    columns = {"Target": rows["name"], "Method": rows["component"]}
    stages = {"truth": "Truth", "before": "Before", "worst": "Worst", "last": "End"}
    for key, heading in stages.items():
        if rows[key].notna().any():
            columns[heading] = rows[key].map(lambda one: label(targets, one))
    return pd.DataFrame(columns | ({"Of": rows["targeted_by"]} if len(targets.rings) > 1 else {}))


def ranks_table(run: Run) -> pd.DataFrame:
    """A leaderboard's last ranks beside the true ones, in the order of the first component's."""
    if not run.words.ranks or (last := last_labels(run).dropna().astype({"label": float})).empty:
        return pd.DataFrame()
    ranks = last.pivot(index="item", columns="component", values="label").round().astype("Int64")
    ranks = ranks[[name for name in run.info["components"] if name in ranks]]
    ranks = ranks.sort_values(ranks.columns[0], kind="stable")
    items = known_items(run, ranks.index[:TABLE_ROWS]).set_index("item").reindex(ranks.index)
    names = items["name"].where(items["targeted_by"].isna(), items["name"] + " (target)")
    truth = items["truth"].astype(float).round().astype("Int64")
    return pd.concat([names.rename("Name"), truth.rename("True rank"), ranks], axis=1)
