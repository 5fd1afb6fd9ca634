"""From opinions to answers: hardened checks confuse people, and bots call their solver."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...agents import Account
from ...agents.answering import Response, Shown, recognized, respond
from ...agents.group import Group
from ...agents.respondent.brief import on_scale
from ...agents.respondent.strategy import RespondentStrategy
from ...core.arrays import Floats, Ints, Keys, compact
from ...core.streams import derive, uniforms
from ...inference.components import Answers
from .catalogue import Catalogue


@dataclass(frozen=True)
class ShownForm(Shown):
    arm: Ints | None = None
    """In an experiment, the arm that each row's submission was dealt to."""


def fill_in(
    catalogue: Catalogue,
    confuses: float,
    group: Group,
    agents: Sequence[Account],
    who: Ints,
    shown: Shown,
    others: Answers | None,
) -> Response:
    """The answers of some respondents of one population. `who` gives each row's respondent."""
    strategy = group.strategy
    assert isinstance(strategy, RespondentStrategy)
    assert isinstance(shown, ShownForm)
    assert shown.occasion is not None
    own_keys, shifts = keys_and_shifts(agents)
    points, is_check = catalogue.points[shown.items], catalogue.key.is_check(shown.items)

    meant, asked = shown.truth.copy(), who[~is_check]
    items, shift = shown.items[~is_check], shifts[asked]
    if shown.arm is not None:
        shift = shift + catalogue.shifts[shown.arm[~is_check]] * catalogue.outcome[items]
    meant[~is_check] = catalogue.opinions.of(own_keys[asked], shift, items)
    if strategy.solver is None:
        if strategy.is_human and (hardenings := catalogue.hardenings[shown.items]).any():
            keys = derive(derive(own_keys[who], shown.items), shown.occasion)
            confused = uniforms(keys, "confused") > (1 - confuses) ** hardenings
            meant[confused] = _wrong(catalogue, shown.items[confused], keys[confused])
        met = replace(shown, truth=meant)
    else:
        keys = derive(derive(own_keys[who], shown.items), shown.occasion)
        # It reads no check itself: one that it fails to hand over is just another item to it.
        meant[is_check] = uniforms(keys[is_check], "unread") * points[is_check]
        met = replace(shown, truth=meant, gold=None)

    answers, disguised = np.empty_like(meant), np.empty_like(is_check)
    versions = points if shown.arm is None else points + shown.arm * (catalogue.widest + 1)
    for version in np.flatnonzero(np.bincount(versions)).tolist():
        rows = np.flatnonzero(versions == version)
        arm, count = divmod(version, catalogue.widest + 1)
        brief = on_scale(group.brief, count, None if shown.arm is None else arm)
        scaled = replace(group, strategy=strategy.method, brief=brief)
        # Most lengths of scale belong to a few checks, and so to a few of the agents.
        places, among = compact(who[rows])
        some = [agents[place] for place in places.tolist()]
        answers[rows], disguised[rows] = respond(scaled, some, among, met[rows], others)

    if strategy.solver is not None:
        # What it does not recognise, as a check or as an item, it judges by the text.
        unsure = uniforms(keys, "recognizes") >= np.array([one.recognizes for one in agents])[who]
        handed = recognized(group, agents, who, shown, keys)
        handed |= unsure & catalogue.suspicious(shown.items)
        lots = uniforms(keys[handed], "tie")
        answers[handed] = catalogue.solved(strategy.solver, shown.items[handed], lots)
        disguised[handed] = False
    return Response(answers, disguised)


def keys_and_shifts(respondents: Sequence[Any]) -> tuple[Keys, Floats]:
    """All that their opinions depend on."""
    keys = np.array([one.stream.key for one in respondents], dtype=np.uint64)
    return keys, np.array([one.opinion for one in respondents])


def _wrong(catalogue: Catalogue, checks: Ints, keys: Keys) -> Ints:
    """Any wrong option of each check."""
    key = catalogue.key
    offered = np.arange(catalogue.widest) < catalogue.points[checks, np.newaxis]
    counts = np.cumsum(offered & ~key.right[key.check_of(checks)], axis=1)
    lots = uniforms(keys, "wrong") * counts[:, -1]
    return np.asarray((counts < lots[:, np.newaxis]).sum(axis=1))
