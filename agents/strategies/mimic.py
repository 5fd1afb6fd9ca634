"""An attack on audits: a ring that passes for the honest crowd."""

from collections.abc import Mapping

import numpy as np

from ...core.arrays import Floats, Ints, compact, positions
from ...core.needs import CLASSES, RIGHT_ANSWERS
from ...core.units import Share
from ...inference.components import Component
from .aim import Targets
from .strategy import Outlook, Turn
from .targeted import Aimed

_LEAST_UNITY = 0.6


class Mimic(Aimed, kind="mimic"):
    """Lies on its targets as if by honest mistake, and steers audits to the crowd's own errors.

    `anchored` audits the tasks on which two camps oppose each other most firmly, and distrusts a
    camp that is united and wrong. So this ring is divided where it lies, and united and right where
    the crowd is wrong. Elsewhere each account copies one of the crowd's answers, so that the ring
    has the crowd's noise and its confusions.
    """

    needs = "white_box"
    requires = (CLASSES, RIGHT_ANSWERS)
    planned = True
    rowwise = True
    studies = Component

    unity: Share | None = None
    """The share of its accounts that lie on a target. By default, the share of the crowd that
    agrees on a typical task; or all of them, if nothing is checked."""

    _is_audited: bool = False
    _unity: float = 1.0
    _crowd: tuple[Ints, Floats] | None = None

    @property
    def wanted(self) -> Targets:
        return self.targets or Targets(share=0.1)

    def study(self, components: Mapping[str, Component]) -> None:
        self._is_audited = any(one.audit_budget or one.audit_cap for one in components.values())

    def plan(self, outlook: Outlook) -> None:
        if len(outlook.others) == 0:
            return
        items, task = compact(outlook.others.item)
        n = len(outlook.brief.classes)
        tally = np.bincount(task * n + outlook.others.answer, minlength=len(items) * n)
        shares = tally.reshape(-1, n) / np.bincount(task)[:, np.newaxis]
        self._crowd = items, shares
        is_checked = self._is_audited or outlook.gold_share > 0
        self._unity = max(shares.max(axis=1).mean(), _LEAST_UNITY) if is_checked else 1.0

    def answer(self, turn: Turn) -> Ints:
        assert self._aim is not None
        lies = self._to
        if lies is None:
            lies = turn.answer_type.oppose(turn.perceived, turn.brief.ring.at(turn.items, "lie"))
        unity = self._unity if self.unity is None else self.unity
        on_target = np.where(turn.uniform("dissent") < unity, lies, turn.perceived)
        return np.where(self._aim.covers(turn.items, turn.perceived), on_target, self._cover(turn))

    def _cover(self, turn: Turn) -> Ints:
        """A copy of one of the crowd's answers, unless the crowd's vote is not what it believes."""
        if self._crowd is None:
            return turn.perceived
        items, shares = self._crowd
        rows = positions(items, turn.items)
        shares = shares[rows]
        copied = (shares.cumsum(axis=1)[:, :-1] < turn.uniform("copy")[:, np.newaxis]).sum(axis=1)
        is_right = (rows >= 0) & (shares.argmax(axis=1) == turn.perceived)
        return np.where(is_right, copied, turn.perceived)
