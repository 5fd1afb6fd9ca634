"""Careless-response indices for a file of real responses."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.words import some_of
from ..formats.responses.names import columns_named, is_marked_reversed
from ..formats.responses.orders import Order, orders_in
from ..formats.responses.reader import Responses, read_responses
from ..formats.spreadsheet import to_csv
from ..inference.detectors.careless.cutoffs import FEWEST_ITEMS, Index, all_indices
from ..inference.detectors.careless.fit import misfit
from ..inference.detectors.careless.flags import flags_for
from ..inference.detectors.careless.indices import varying
from ..inference.detectors.careless.scales import (
    ENOUGH_RESPONDENTS,
    contrary_items,
    ends_of,
    scales_by_name,
    scales_by_size,
)
from ..inference.detectors.careless.score import pace, suspicion
from .saving import files_among, save_texts


@dataclass(frozen=True)
class Screening:
    table: pd.DataFrame
    """A row for each respondent, with the columns that the `screen` command writes. For a frame,
    `respondent` is its id column, or else its index."""
    items: list[str]
    """The columns that were screened."""
    scales: list[list[str]]
    """The items of each scale."""
    reverse: list[str]
    """The items that were taken to be reverse-keyed."""
    notes: list[str]
    """What was taken for what, and why an index is blank."""
    honest_flagged: float | None = None
    """The share of attentive respondents who are likely to be flagged."""
    _inputs: tuple[Path, ...] = ()

    def save(self, folder: str | PathLike[str], *, force: bool = False) -> None:
        """Write `table` into a folder, as `respondents.csv`."""
        save_texts(Path(folder), {"respondents.csv": to_csv(self.table)}, self._inputs, force=force)


def screen(
    responses: str | Path | pd.DataFrame,
    *,
    items: Sequence[str] | None = None,
    scales: int | Sequence[int] | None = None,
    reverse: Sequence[str] | None = None,
    ends: tuple[float, float] | None = None,
    missing: Iterable[str | float] = (),
    labels: Order | Sequence[Order] = (),
    seconds: Sequence[str] | None = None,
    encoding: str | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
) -> Screening:
    """Look for careless respondents in a survey tool's export, an SPSS file or a table.
    Any argument that you leave out is worked out from the file, and a note says how.

    `items`, `reverse` and `seconds` (the columns of times) hold names, patterns (`Q5_*`) and
    ranges (`A1..O5`). `scales` is the size of each scale in order, or one for all. `ends` are the
    lowest and highest scale point, and `missing` any more codes for no answer. `labels` is a
    scale's labels from low to high, the survey's `.qsf` file, or a list of such. With `out`, the
    result is saved in that folder.
    """
    source = responses if isinstance(responses, pd.DataFrame) else Path(responses)
    found = read_responses(
        source, items, map(str, missing), labels=orders_in(labels), seconds=seconds, ends=ends,
        encoding=encoding,
    )  # fmt: skip
    names, answers = found.items, found.answers
    notes = [f"{len(answers):,} respondents, {len(names):,} items: {some_of(names)}", *found.notes]
    if ends is not None:
        _check_ends(found, ends)
    if scales:
        groups = scales_by_size([scales] if isinstance(scales, int) else scales, len(names))
    else:
        groups = scales_by_name(names)
    turned, why = _reverse_keyed(found, groups, reverse)
    keyed, mirrors = _turn_round(answers, groups, turned, ends)

    indices = all_indices(answers, keyed, groups)
    if len(names) < FEWEST_ITEMS:
        notes.append(f"With under {FEWEST_ITEMS} items, flags and scores say little of anybody")
    if len(groups) < 2:
        notes.append(
            "evenodd is blank: it needs two scales or more. Give their sizes with --scales"
        )
    else:
        notes.append(f"Scales: {some_of([f'{names[g[0]]}..{names[g[-1]]}' for g in groups])}")
        keys = f"{some_of([names[item] for item in turned], 50)} ({mirrors})" if turned else "none"
        notes.append(f"Reverse-keyed, {why}: {keys}")
    if np.isnan(indices["mahalanobis"]).all():
        notes.append("mahalanobis is blank: it needs more respondents than items")
    if is_blank := (indices["mahalanobis"] < 0).any():
        indices["mahalanobis"][:] = np.nan
        notes.append("mahalanobis is blank: too few respondents answered the same items")

    def indices_of(table: Floats) -> dict[Index, Floats]:
        values = all_indices(table, _turn_round(table, groups, turned, ends)[0], groups)
        return values | {"mahalanobis": np.full(len(table), np.nan)} if is_blank else values

    flags = flags_for(answers, indices_of, len(groups))
    objections = flags.against
    table = pd.DataFrame(indices).astype({"longstring": int})
    table.insert(0, "respondent", found.respondents)
    table["answered"] = (~np.isnan(answers)).sum(axis=1)
    table["flags"] = [
        " ".join(name for name, objects in zip(objections, row, strict=True) if objects)
        for row in zip(*objections.values(), strict=True)
    ]
    table["pace"], table["misfit"] = pace(list(found.seconds.values()), answers), misfit(answers)
    table["score"] = suspicion(table["pace"].to_numpy(), table["misfit"].to_numpy())
    notes.append(_score_note(table, list(found.seconds)))

    enough = len(answers) >= ENOUGH_RESPONDENTS and varying(answers).any()
    honest_flagged = flags.honest_share if enough else None
    notes.append(_false_alarm_note(honest_flagged, len(answers)))
    result = Screening(
        table,
        names,
        [[names[item] for item in group] for group in groups],
        [names[item] for item in turned],
        notes,
        honest_flagged,
        files_among(responses),
    )
    if out is not None:
        result.save(out, force=force)
    return result


def _score_note(table: pd.DataFrame, timers: list[str]) -> str:
    if table["pace"].nunique() > 1:
        return f"score combines misfit with the times in: {some_of(timers)}"
    why = "the times do not differ" if timers else "name the columns of times with --seconds"
    return f"score rests on misfit alone: {why}"


def _false_alarm_note(share: float | None, respondents: int) -> str:
    if share is None:
        return "This file is too small to show how many honest respondents are flagged"
    return (
        f"The indices are likely to flag about {share:.0%} of honest respondents: "
        f"{share * respondents:,.0f} of {respondents:,}, if all are honest"
    )


def _check_ends(found: Responses, ends: tuple[float, float]) -> None:
    low, high = ends
    for row, item in np.argwhere((found.answers < low) | (found.answers > high))[:1]:
        raise InputError(
            f"respondent {found.respondents[row]} answers {found.items[item]} with "
            f"{found.answers[row, item]:g}, outside {low:g}..{high:g}. "
            "If that stands for no answer, name it with --missing."
        )


def _reverse_keyed(
    found: Responses, scales: list[list[int]], named: Sequence[str] | None
) -> tuple[list[int], str]:
    if named is not None:
        return columns_named(named, found.items), "as given"
    if len(found.answers) < ENOUGH_RESPONDENTS:
        return [n for n, name in enumerate(found.items) if is_marked_reversed(name)], "by name"
    # A name cannot tell whether its column has been turned round already. The answers can.
    contrary = [item for scale in scales for item in contrary_items(found.answers, scale)]
    return contrary, "by their correlations"


def _turn_round(
    answers: Floats, scales: list[list[int]], items: list[int], ends: tuple[float, float] | None
) -> tuple[Floats, str]:
    """The answers with these items mirrored, and the formulas in words."""
    keyed, formulas = answers.copy(), []
    scale_of = {item: scale for scale in scales for item in scale}
    for item in items:
        has_own_ends = len(answers) >= ENOUGH_RESPONDENTS and item in scale_of
        total = sum(ends or ends_of(answers[:, scale_of[item]] if has_own_ends else answers))
        keyed[:, item] = total - answers[:, item]
        formulas.append(f"{total:g} - x")
    return keyed, ", ".join(dict.fromkeys(formulas))
