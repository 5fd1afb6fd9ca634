"""From the truth to an answer, through fallibility, strategy and disguise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from ..core.answer_types import Numeric
from ..core.arrays import Bools, Floats, Ints, Keys, Values, known
from ..core.streams import derive, uniforms
from ..core.view import View
from ..inference.components import Answers
from .account import Account
from .group import LivePopulation
from .strategies import Turn
from .strategies.simple import Truthful


@dataclass(frozen=True)
class Shown:
    """Items put before agents, with one entry for each answer that is due."""

    items: Ints
    """The ids of the items."""
    truth: Values
    """Their right answers."""
    log_odds: Floats | None = None
    """What difficulty and drift add to the log-odds of misperceiving."""
    gold: Bools | None = None
    """Which items an agent may recognise as a test."""
    occasion: Ints | None = None
    """A number for each meeting. Without it, an agent that meets an item again errs alike."""
    guessed: bool = False
    """Whether `truth` holds stand-ins for items whose truth nobody knows."""
    content: Ints | None = None
    """Where tests come back, what each row shows: equal numbers look alike, and -1 is unique."""
    meeting: Ints | None = None
    """With `content`: equal where accounts share one showing, as on one HIT. Else none do."""

    view: View | None = None
    """What the platform shows beside them."""

    def __getitem__(self, rows: Ints | slice) -> "Shown":
        arrays = {
            name: value
            for name, value in vars(self).items()
            if isinstance(value, np.ndarray | View)
        }
        return replace(self, **{name: column[rows] for name, column in arrays.items()})  # type: ignore[arg-type]

    @staticmethod
    def join(parts: Sequence["Shown"]) -> "Shown":
        fillers = {"items": 0, "truth": 0, "log_odds": 0.0, "gold": False}
        columns = {
            name: np.concatenate([_or(getattr(one, name), len(one.items), filler) for one in parts])
            for name, filler in (
                fillers | dict.fromkeys(("occasion", "content", "meeting"), -1)
            ).items()
            if any(getattr(one, name) is not None for one in parts)
        }
        return replace(parts[0], **columns)  # type: ignore[arg-type]


def _or(column: Values | None, size: int, filler: float) -> Values:
    return np.full(size, filler) if column is None else column


class Response(NamedTuple):
    answers: Values
    disguised: Bools


def respond(
    group: LivePopulation,
    agents: Sequence[Account],
    who: Ints,
    shown: Shown,
    others: Answers | None = None,
) -> Response:
    """The answers of some agents of one population. `who` gives each row's place in `agents`."""
    keys = _keys(agents, who, shown)
    perceived = _perceive(group, agents, who, shown, keys)
    if shown.view is not None:
        conforms = _happens([agent.conformity for agent in agents], who, keys, "conformity")
        perceived = np.where(
            conforms & known(shown.view.suggested), shown.view.suggested, perceived
        )
    strategy = group.strategy
    if type(strategy) is Truthful:
        return Response(perceived, np.zeros(len(who), dtype=bool))

    accounts = np.array([agent.unique_id for agent in agents])[who]
    attributes = {name: column[who] for name, column in group.attributes(agents).items()}
    turn = Turn(
        shown.items.copy(),
        perceived.copy(),
        accounts,
        keys,
        group.brief,
        others,
        shown.view,
        attributes,
    )
    source = f"the strategy {strategy.kind_name}"
    answers = turn.answer_type.checked(strategy.answer(turn), source)
    if answers.shape != turn.items.shape:
        raise ValueError(f"{source} must return one answer for each item")
    lots = derive(group.brief.ring.key, shown.items) if group.settings.shared_disguise else keys
    disguised = _happens([agent.disguise for agent in agents], who, lots, "disguise")
    if shown.gold is not None:
        disguised |= recognized(group, agents, who, shown, keys)
    return Response(np.where(disguised, perceived, answers), disguised)


def recognized(
    group: LivePopulation,
    agents: Sequence[Account],
    who: Ints,
    shown: Shown,
    keys: Keys | None = None,
) -> Bools:
    """Which rows are tests that the agent spots, by its own eye or because its ring knows them."""
    if shown.gold is None:
        return np.zeros(len(who), dtype=bool)
    keys = _keys(agents, who, shown) if keys is None else keys
    spotted = shown.gold & _happens([agent.recognizes for agent in agents], who, keys, "recognizes")
    if group.attacker and group.attacker.campaign.learn_after and shown.content is not None:
        rows = np.flatnonzero(shown.gold & (shown.content >= 0))
        meetings = keys.view(np.int64) if shown.meeting is None else shown.meeting
        spotted[rows] |= group.attacker.memory.meet(shown.content[rows], meetings[rows])
    return spotted


def preview(group: LivePopulation, agent: Account, shown: Shown) -> Values:
    """What one agent takes the right answers to be, without answering."""
    who = np.zeros(len(shown.items), dtype=np.int64)
    return _perceive(group, [agent], who, shown, _keys([agent], who, shown))


def _authors(agents: Sequence[Account]) -> Keys:
    return np.array([agent.stream.key for agent in agents], dtype=np.uint64)


def _keys(agents: Sequence[Account], who: Ints, shown: Shown) -> Keys:
    keys = derive(_authors(agents)[who], shown.items)
    return keys if shown.occasion is None else derive(keys, shown.occasion)


def _happens(chances: list[float], who: Ints, keys: Keys, purpose: str) -> Bools:
    if not any(chances):
        return np.zeros(len(who), dtype=bool)
    return np.asarray(uniforms(keys, purpose) < np.array(chances)[who])


def _perceive(
    group: LivePopulation, agents: Sequence[Account], who: Ints, shown: Shown, keys: Keys
) -> Values:
    if agents[0].class_errors is None:
        error = np.array([agent.fallibility for agent in agents])[who]
    else:
        error = np.array([agent.class_errors for agent in agents])[who, shown.truth]
    if shown.log_odds is not None:
        # Where nothing is added the error stays exact, whatever else is in the batch.
        shifted = special.expit(special.logit(error) + shown.log_odds)
        error = np.where(shown.log_odds == 0, error, shifted)
    kind, authors = group.brief.answer_type, _authors(agents)[who]
    perceived = kind.perceive(shown.truth, error, keys, authors)
    if isinstance(kind, Numeric) and any(biases := [agent.bias for agent in agents]):
        perceived = kind.shifted(perceived, np.array(biases)[who], uniforms(keys, "bias"))
    if (confusion := group.settings.fallibility.confusion) is not None:
        wrong = np.flatnonzero(perceived != shown.truth)
        edges = np.cumsum(np.array(confusion) * (1 - np.eye(len(confusion))), axis=1)
        edges, lots = edges[shown.truth[wrong]], uniforms(keys[wrong], "mistake")
        perceived[wrong] = (edges < lots[:, np.newaxis] * edges[:, -1:]).sum(axis=1)
    return perceived
