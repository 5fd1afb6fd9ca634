"""Deals pairs to voters, and shows everybody the leaderboard."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats

from ...agents import Account, Brief, Population
from ...agents.answering import Response, Shown
from ...agents.formulas import AboutItems
from ...agents.group import LivePopulation
from ...agents.strategies.simple import Truthful
from ...agents.voter import Voter, VoterPopulation
from ...agents.voter.rigging import ArenaBrief, RiggingStrategy
from ...core import needs
from ...core.answer_types import Number
from ...core.arrays import UNKNOWN, Bools, Floats, Ints, Keys
from ...core.errors import SettingError, keys_under
from ...core.item_traits import ItemTraits
from ...core.model import Model
from ...core.pair import (
    LEADERBOARD,
    OUTCOMES,
    TIE,
    Pair,
    PairTable,
    item_of,
    rank_labels,
    ranks_among,
    sides_of,
)
from ...core.recorder import Coded
from ...core.streams import derive, uniforms
from ...core.units import DAY
from ...inference.components import Answers, Component, Findings, Observed
from ..base.environment import Interval
from ..base.held_out import Features, HeldOut
from ..base.turns import Turns, assignment_id
from ..base.world import World
from .contestants import Contestants, drawn_scores, outcomes
from .features import ContestantFeatures
from .settings import ArenaSettings


class ArenaWorld(World):
    settings: ArenaSettings
    classes = OUTCOMES
    fixed_items = True
    window_unit = "answer"

    def __init__(
        self,
        model: Model,
        settings: ArenaSettings,
        contestants: Contestants,
        spread: float,
        ties: float,
    ) -> None:
        """`spread` and `ties` hold unless the settings give them."""
        super().__init__(model, settings)
        stream, count = model.stream.child("newcomers"), len(settings.newcomers)
        contestants.add(settings.newcomers, drawn_scores(stream, count, settings.spread or spread))
        self.contestants, self._usual_ties = contestants, ties
        self._item_traits = traits = ItemTraits(settings.traits or {}, model.stream.child("traits"))
        self._features = features = None
        if settings.replay is None:
            self._features = ContestantFeatures(
                settings.features or Features(),
                traits,
                settings.spread or spread,
                model.stream.child("features"),
            )
            with keys_under("features"):
                self._features.settings.check(traits.names)
                if self._features.settings.test_sets:
                    self._features.held_out().check()
            features = self._features.of(np.arange(len(contestants)), contestants.scores)
        self.answer_type, self.item_table = Pair(), PairTable(contestants.names, features)
        self._ranked: dict[str, dict[int, int]] = {}
        self._targets: dict[str, int] = {}
        """The first that each ring has at any time."""
        self._first_board: str | None = None

    @property
    def offers(self) -> set[str]:
        return super().offers - {needs.TIMES} | ({needs.FEATURES} if self._features else set())

    # Populations

    def new_account(self) -> Account:
        return Voter(self)

    def brief(self, population: str) -> Brief:
        ranked = self._ranked.setdefault(population, {})
        return ArenaBrief(**vars(super().brief(population)), ranked=ranked)

    def populate(self, populations: Mapping[str, Population]) -> None:
        for name, population in populations.items():
            with keys_under("populations", name):
                self._look_up_rank(name, population)
        super().populate(populations)

    def foresee(self, name: str, population: Population) -> None:
        self._look_up_rank(name, population)
        super().foresee(name, population)
        if isinstance(population.strategy, RiggingStrategy):
            strategy = population.strategy.model_copy(deep=True)
            strategy.start(self.brief(name))
            self._targets.setdefault(name, strategy.contestant)

    def _look_up_rank(self, name: str, population: Population) -> None:
        strategy, order = population.strategy, self.contestants.by_rank
        if isinstance(strategy, RiggingStrategy) and (rank := strategy.target.rank):
            if rank > len(order):
                problem = f"there are only {len(order)} contestants"
                raise SettingError(("strategy", "target", "rank"), problem)
            self._ranked.setdefault(name, {})[rank] = order[rank - 1]

    def start(self, sizes: Mapping[str, int]) -> None:
        self._record_items()
        super().start(sizes)

    def expected_answers(self, spells: Sequence[Interval]) -> float | None:
        total = 0.0
        for spell in spells:
            for name, one in spell.populations.items():
                skips = isinstance(one.strategy, RiggingStrategy) and one.strategy.skip_others
                if not isinstance(one, VoterPopulation) or skips or one.max_votes:
                    return None
                days = (spell.end - spell.start) / DAY
                total += spell.sizes[name] * one.battles_per_day.mean() * days
        return total

    # Battles

    def battle(self, voter: Voter) -> None:
        """Deal a voter two contestants, and take its vote unless it skips them."""
        left, right = self.contestants.deal(self.model.now, voter.stream)
        strategy = self.crowd.groups[voter.population].strategy
        if isinstance(strategy, RiggingStrategy) and strategy.skip_others:
            lot = voter.stream.child("spots", voter.battles).uniform()
            if strategy.contestant not in (left, right) or lot >= voter.recognizes:
                return
        self.submit(voter, item_of(left, right), 1, math.nan)

    def truth(self, items: Ints) -> Ints:
        return self.contestants.stronger(items)

    def trait(self, name: str, items: Ints) -> Floats:
        """The left contestant's value, less the right one's."""
        left, right = (self.item_table.column(side, items) for side in ("left", "right"))
        return np.asarray(super().trait(name, left) - super().trait(name, right))

    def items_at(self, slots: Ints) -> Ints:
        return slots

    def show(self, turns: Turns) -> Shown:
        items = self.items_at(turns.slots)
        firsts = np.array([assignment_id(agent) - agent.turns for agent in turns.agents])
        numbers = turns.assignment - firsts[turns.who]
        ended = self._battles(self.contestants.gaps(items), turns.agents, turns.who, numbers)
        return Shown(items, ended, turns.drift, occasion=numbers, guessed=True)

    def _battles(self, gaps: Floats, agents: Sequence[Account], who: Ints, turns: Ints) -> Ints:
        lots = uniforms(derive(_keys(agents)[who], turns), "battle")
        return outcomes(
            gaps, lots, self._usual_ties if self.settings.ties is None else self.settings.ties
        )

    def _sight(self, group: LivePopulation, settings: Population) -> AboutItems | None:
        return group.sight(settings, Number())

    def _without_error(
        self, group: LivePopulation, agents: Sequence[Account], who: Ints, shown: Shown
    ) -> Ints:
        """Here `perceives` gives each contestant's score, and the battle follows from the two."""
        sight, scores = self._sight(group, group.settings), self.contestants.scores
        assert sight is not None
        assert shown.occasion is not None
        own = {name: column[who] for name, column in group.attributes(agents).items()}
        left, right = (sight.finite(side, scores[side], own) for side in sides_of(shown.items))
        return group.truth(shown.items, self._battles(left - right, agents, who, shown.occasion))

    def respond(
        self, group: LivePopulation, agents: Sequence[Account], who: Ints, shown: Shown, slots: Ints
    ) -> Response:
        response = super().respond(group, agents, who, shown, slots)
        chances = np.array([agent.recognizes for agent in agents])[who]
        skips = isinstance(group.strategy, RiggingStrategy) and group.strategy.skip_others
        if chances.min() == 1 or skips:  # Those who skip have recognised the target already.
            return response
        assert shown.occasion is not None
        blind = uniforms(derive(_keys(agents)[who], shown.occasion), "spots") >= chances
        honest = super().respond(replace(group, strategy=Truthful()), agents, who, shown, slots)
        return Response(np.where(blind, honest.answers, response.answers), response.disguised)

    # Records

    def record_answers(self, answers: Answers, correct: Ints, disguised: Bools, **own: Any) -> None:
        verdicts = np.where(answers.answer == TIE, UNKNOWN, correct)
        super().record_answers(answers, verdicts, disguised, **own)

    def estimate_names(self) -> Sequence[str]:
        return [*OUTCOMES, *map(str, range(1, len(self.contestants) + 1))]

    def _record_items(self) -> None:
        contestants, names = self.contestants, self.contestants.names
        items = np.arange(len(names) ** 2)
        left, right = sides_of(items)
        alone, ranks = left == right, contestants.true_ranks(np.arange(len(names)))
        rings: dict[int, list[str]] = {}
        for ring, target in self._targets.items():
            rings.setdefault(item_of(target, target), []).append(ring)
        self.record_items(
            items,
            name=[
                names[one] if one == other else f"{names[one]} vs {names[other]}"
                for one, other in zip(left.tolist(), right.tolist(), strict=True)
            ],
            truth=self.label_column(np.where(alone, rank_labels(ranks[left]), self.truth(items))),
            targeted_by=[", ".join(rings.get(item, ())) or None for item in items.tolist()],
            left=Coded(np.where(alone, UNKNOWN, left), names),
            right=Coded(np.where(alone, UNKNOWN, right), names),
            strength=np.where(alone, contestants.scores[left], np.nan),
            **{
                name: np.where(alone, self._item_traits.column(name, left), np.nan)
                for name in self._item_traits.names
            },
        )

    # The leaderboard

    def concluded(self, name: str, findings: Findings) -> None:
        super().concluded(name, findings)
        ranks = ranks_among(findings.items, findings.labels, len(self.contestants))
        if ranks.any():
            self._first_board = self._first_board or name
        if name == (self.settings.leaderboard or self._first_board):
            ranks.flags.writeable = False
            self.publish(LEADERBOARD, ranks)

    def measure(self, component: Component, seen: Observed, findings: Findings) -> dict[str, float]:
        ranks = ranks_among(findings.items, findings.labels, len(self.contestants))
        if not len(ranked := np.flatnonzero(ranks)):
            return super().measure(component, seen, findings) | self._of_model(
                component, seen, findings
            )
        truth = np.zeros_like(ranks)
        truth[ranked] = self.contestants.true_ranks(ranked)
        metrics = self._of_model(component, seen, findings)
        if ranks.max() > 1 and truth.max() > 1:
            metrics["rank_correlation"] = float(stats.spearmanr(ranks[ranked], truth[ranked])[0])
        for place, (ring, first) in enumerate(self._targets.items()):
            strategy = self.crowd.groups[ring].strategy
            target = strategy.contestant if isinstance(strategy, RiggingStrategy) else first
            endings = [""] * (place == 0) + [f"_{ring}"] * (len(self._targets) > 1)
            for ending in endings if ranks[target] else ():
                metrics[f"target_rank{ending}"] = ranks[target]
                metrics[f"target_shift{ending}"] = abs(ranks[target] - truth[target])
        return metrics

    def held_out(self) -> HeldOut | None:
        return self._features.held_out() if self._features else None

    def _true_lessons(self, seen: Observed, findings: Findings) -> tuple[Ints, Ints]:
        return seen.answers.item, self.truth(seen.answers.item)

    def measure_world(self) -> dict[str, float]:
        return super().measure_world() | {"contestants": self.contestants.present(self.model.now)}


def _keys(agents: Sequence[Account]) -> Keys:
    return np.array([agent.stream.key for agent in agents], dtype=np.uint64)
