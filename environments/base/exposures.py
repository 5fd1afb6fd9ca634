"""What a world's platform shows, for all populations that see anything."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...agents import Account, Brief
from ...agents.answering import Response
from ...agents.exposure import Exposure
from ...core import needs
from ...core.arrays import UNKNOWN, Ints, Values, positions, take
from ...core.errors import InputError, keys_under
from ...core.streams import Stream
from ...core.view import View
from ...inference.components import Component


class Viewers(NamedTuple):
    """One population's part of the turns that are being answered."""

    sees: Exposure
    rows: Ints
    ask: Callable[[Ints, View], Response]
    """Gives its answers at some places among `rows`."""


class Exposures:
    def __init__(self) -> None:
        self.all: list[Exposure] = []
        self._settings: list[dict[str, object]] = []
        self._has_begun = False
        self._populations: list[str] = []
        self._expected: tuple[Sequence[str | None], Stream] | None = None

    def of(self, sees: Exposure) -> Exposure:
        """The run's own copy."""
        return self.all[self._settings.index(sees.plain())]

    def foresee(
        self, population: str, sees: Exposure, brief: Brief, components: Mapping[str, Component]
    ) -> None:
        if sees.plain() not in self._settings:
            exposure = sees.model_copy(deep=True)
            with keys_under("sees"):
                if self._has_begun:
                    raise InputError("only a timeline that was there at time 0 can set this")
                needs.check(sees.kind_name, sees.requires, brief.offers)
                exposure.start(brief.answer_type, brief.item_table, components)
                if self._expected is not None:
                    exposure.expect(*self._expected)
            self.all.append(exposure)
            self._settings.append(sees.plain())
            self._populations.append(population)

    def expect(self, names: Sequence[str | None], stream: Stream) -> None:
        """These are the accounts of time 0."""
        self._expected = names, stream
        for population, exposure in zip(self._populations, self.all, strict=True):
            with keys_under("populations", population, "sees"):
                exposure.expect(names, stream)

    def joined(self, accounts: Sequence[Account]) -> None:
        self._has_begun = True
        for exposure in self.all:
            keys = np.array([account.stream.key for account in accounts], dtype=np.uint64)
            exposure.joined(np.array([account.unique_id for account in accounts]), keys)

    def answer(
        self, seeing: Sequence[Viewers], accounts: Ints, items: Ints, given: Response
    ) -> Values:
        """Fill in the answers of those who see something, in turn. Returns what they saw."""
        suggested = take(given.answers[:0], np.full(len(items), UNKNOWN))
        exposures = [self.of(viewers.sees) for viewers in seeing]
        for rows in self._rounds(items):
            for viewers, exposure in zip(seeing, exposures, strict=True):
                places = positions(viewers.rows, rows)
                if len(own := rows[places >= 0]):
                    view = exposure.shown(accounts[own], items[own])
                    suggested[own] = view.suggested
                    given.answers[own], given.disguised[own] = viewers.ask(
                        places[places >= 0], view
                    )
            for exposure in self.all:
                exposure.record(accounts[rows], items[rows], given.answers[rows])
        return suggested

    def _rounds(self, items: Ints) -> list[Ints]:
        """The rows, split so that each answer comes in a later round than those it can see."""
        if not any(exposure.shows_answers for exposure in self.all):
            return [np.arange(len(items))]
        order = np.argsort(items, kind="stable")
        is_first = np.append(True, np.diff(items[order]) != 0)
        places = np.arange(len(items))
        earlier = np.empty_like(order)
        earlier[order] = places - np.maximum.accumulate(places * is_first)
        return np.split(np.argsort(earlier, kind="stable"), np.cumsum(np.bincount(earlier))[:-1])
