"""From opinions to answers: hardened checks confuse people, and bots call their solver."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from ...agents import Account
from ...agents.answering import Response, Shown, recognized, respond
from ...agents.group import LivePopulation
from ...agents.respondent.brief import on_scale
from ...agents.respondent.strategy import RespondentStrategy
from ...agents.strategies.simple import Truthful
from ...core.answer_types import Options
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
    group: LivePopulation,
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

    answers, disguised = _by_scale(catalogue, group, agents, who, met, others)

    if strategy.solver is not None:
        # What it does not recognise, as a check or as an item, it judges by the text.
        unsure = uniforms(keys, "recognizes") >= np.array([one.recognizes for one in agents])[who]
        handed = recognized(group, agents, who, shown, keys)
        handed |= unsure & catalogue.suspicious(shown.items)
        lots = uniforms(keys[handed], "tie")
        answers[handed] = catalogue.solved(strategy.solver, shown.items[handed], lots)
        disguised[handed] = False
    return Response(answers, disguised)


class _MixedOptions(Options):
    """Options whose number differs from row to row. It serves to perceive, and no more."""

    _counts: Ints

    def perceive(self, truth: Ints, fallibility: Floats, keys: Keys, authors: Keys) -> Ints:
        wrong, perceived = np.flatnonzero(uniforms(keys, "perceive") < fallibility), truth.copy()
        counts = self._counts[wrong]
        steps = 1 + (uniforms(keys[wrong], "mistake") * (counts - 1)).astype(np.int64)
        perceived[wrong] = (truth[wrong] + steps) % counts
        return perceived


def _by_scale(
    catalogue: Catalogue,
    group: LivePopulation,
    agents: Sequence[Account],
    who: Ints,
    met: ShownForm,
    others: Answers | None,
) -> Response:
    """Calls the strategy once for each length of scale and each arm."""
    method, points = cast(RespondentStrategy, group.strategy).method, catalogue.points[met.items]
    if type(method) is Truthful:  # It looks at neither, and most respondents are of this kind.
        options = _MixedOptions()
        options._counts = points
        whole = replace(group, strategy=method, brief=replace(group.brief, answer_type=options))
        return respond(whole, agents, who, met, others)

    answers, disguised = np.empty_like(points), np.empty(len(points), dtype=bool)
    versions = points if met.arm is None else points + met.arm * (catalogue.widest + 1)
    for version in np.flatnonzero(np.bincount(versions)).tolist():
        rows = np.flatnonzero(versions == version)
        arm, count = divmod(version, catalogue.widest + 1)
        brief = on_scale(group.brief, count, None if met.arm is None else arm)
        places, among = compact(who[rows])
        some = [agents[place] for place in places.tolist()]
        scaled = replace(group, strategy=method, brief=brief)
        answers[rows], disguised[rows] = respond(scaled, some, among, met[rows], others)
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
