"""Every item that a respondent can meet, by id: the opinion items, and then the checks."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...agents.respondent.agent import effort
from ...agents.respondent.opinions import Opinions
from ...core.arrays import UNKNOWN, Bools, Floats, Ints, Keys
from ...core.errors import SettingError, keys_under
from ...core.items import ItemTable
from ...core.recorder import Table
from ...core.streams import Stream
from ...core.words import some_of
from ...formats.questionnaire import Contents, Item
from ...inference.checks import (
    Check,
    Hardening,
    Solver,
    bank,
    harden,
    looks_like_check,
    read_checks,
)
from ...inference.components.answer_key import AnswerKey, ExperimentArms
from .experiment import design_of, true_shifts
from .settings import Checks, SurveySettings

_USUAL_COUNT = 2
_looks_like_check = lru_cache(maxsize=4096)(looks_like_check)
"""Every run of a study has the same texts."""


class Catalogue:
    """Each hardening of the bank adds all of its checks again, under new ids."""

    def __init__(
        self, contents: Contents, settings: SurveySettings, table: Table, stream: Stream
    ) -> None:
        self.notes = list(contents.notes)
        with keys_under("checks"):
            self.bank, self.count = self._choose_bank(contents.checks, settings.checks)
        # A bank can correct the reading of a .qsf, by naming a check that was taken for an item.
        named = {check.id for check in self.bank if isinstance(settings.checks.bank, Path)}
        self.items = [item for item in contents.items if item.name not in named]
        if not self.items:
            problem = ". ".join(["it has no opinion item that can be simulated", *self.notes])
            raise SettingError(("questionnaire",), problem)
        self.widest = max(
            [len(item.options) for item in self.items] + [len(one.options) for one in self.bank]
        )
        topics = {name: n for n, name in enumerate(dict.fromkeys(one.topic for one in self.items))}
        topic = np.array([topics[item.topic] for item in self.items])
        design = design_of(settings, self.items, stream)
        self.key = self._answer_key(topic, design)
        means = [item.mean for item in self.items]
        self.opinions = Opinions(
            self.key.points, topic, self.key.reverse, means, settings.correlation
        )
        self.outcome = design.outcome if design else np.zeros(len(self.items), dtype=bool)
        self.shifts = true_shifts(settings, self.opinions, self.outcome) if design else np.zeros(1)
        """How far each arm moves opinions on the outcome's items."""

        self.entries: list[Item | Check] = []
        self.points = self.truth = self.hardenings = np.empty(0, dtype=np.int64)
        self.effort: Floats = np.empty(0)
        self._suspicious: Bools = np.empty(0, dtype=bool)
        self.item_table = ItemTable()
        self._table = table
        self._editions: dict[str, int] = {}
        self._picks: dict[tuple[str, int], Floats] = {}
        table.declare(
            {"truth": "id", "kind": "text", "text": "text", "options": "int", "topic": "text",
             "reverse": "flag", "hardening": "text", "labels": "text"}
        )  # fmt: skip
        self._add(self.items, ())

    def first_check(self, hardenings: Sequence[Hardening]) -> int:
        """The id of the bank's first check in this wording."""
        edition = repr([hardening.plain() for hardening in hardenings])
        if edition not in self._editions:
            self._editions[edition] = len(self.entries)
            self._add([harden(check, hardenings) for check in self.bank], hardenings)
        return self._editions[edition]

    def mean_opinions(self, keys: Keys, shifts: Floats) -> Floats:
        """Each item's mean over these accounts, and over the arms with their true effects."""
        means = [self.opinions.mean(keys, shifts, arm * self.outcome) for arm in self.shifts]
        return self.key.design.shares @ np.array(means) if self.key.design else means[0]

    def suspicious(self, items: Ints) -> Bools:
        """Which read like a check. Only a solver asks, so the texts are not read until then."""
        if unread := self.entries[len(self._suspicious) :]:
            read = [_looks_like_check(entry.text, tuple(entry.options)) for entry in unread]
            self._suspicious = np.append(self._suspicious, read)
        return self._suspicious[items]

    def solved(self, solver: Solver, items: Ints, lots: Floats) -> Ints:
        """The solver's answers. It reads each wording once, and `lots` break its ties."""
        name = repr(solver.plain())
        distinct, place = np.unique(items, return_inverse=True)
        edges = np.ones((len(distinct), self.widest))
        for row, item in enumerate(distinct.tolist()):
            if (name, item) not in self._picks:
                entry = self.entries[item]
                asked = Check("", "", entry.text, entry.options, correct=(0,))
                self._picks[name, item] = np.cumsum(solver.chances(asked))[:-1]
            edges[row, : self.points[item] - 1] = self._picks[name, item]
        return np.asarray((edges[place] < lots[:, np.newaxis]).sum(axis=1))

    def _choose_bank(self, own: list[Check], settings: Checks) -> tuple[list[Check], int]:
        """The checks to draw from, and how many to draw."""
        count = settings.count
        if settings.bank is None and (usable := self._usable(own)):
            if count is not None and count > len(usable):
                self.notes.append(
                    f"checks.count is {count}, but the questionnaire has only {len(usable)} of its "
                    "own. To draw from the package's, set checks.bank to built_in"
                )
            count = len(usable) if count is None else min(count, len(usable))
        else:
            with keys_under("bank"):
                is_file = isinstance(settings.bank, Path)
                usable = self._usable(read_checks(str(settings.bank)) if is_file else bank())
            if count is None:
                count = 1 if len(usable) == 1 else _USUAL_COUNT
            if count > len(usable):
                raise SettingError(("count",), f"the bank has only {len(usable)} checks")
        return usable if count else [], count

    def _usable(self, checks: Sequence[Check]) -> list[Check]:
        usable = [check for check in checks if check.wrong and not check.needs_several]
        if skipped := [check.id for check in checks if not check.wrong or check.needs_several]:
            self.notes.append(f"skipped checks that no single option decides: {some_of(skipped)}")
        return usable

    def _answer_key(self, topic: Ints, design: ExperimentArms | None) -> AnswerKey:
        right = np.zeros((len(self.bank), self.widest), dtype=bool)
        for row, check in enumerate(self.bank):
            right[row, list(check.correct)] = True
        scales = [np.flatnonzero(topic == number).tolist() for number in range(topic.max() + 1)]
        return AnswerKey(
            points=np.array([len(item.options) for item in self.items]),
            reverse=np.array([item.reverse for item in self.items]),
            scales=[scale for scale in scales if len(scale) > 1],
            right=right,
            design=design,
        )

    def _add(self, entries: Sequence[Item | Check], hardenings: Sequence[Hardening]) -> None:
        for entry in entries:
            row: dict[str, object]
            if isinstance(entry, Check):
                row = {"name": entry.id, "kind": entry.kind, "truth": entry.correct[0] + 1}
                row["hardening"] = " ".join(one.kind_name for one in hardenings) or None
            else:
                row = {"name": entry.name, "kind": "opinion"}
                row |= {"topic": entry.topic, "reverse": entry.reverse}
            self._table.add(
                item=len(self.entries),
                gold=isinstance(entry, Check),
                text=entry.text,
                options=len(entry.options),
                labels=json.dumps(entry.options, ensure_ascii=False),
                **row,
            )
            self.entries.append(entry)
        self.points = np.array([len(entry.options) for entry in self.entries])
        self.item_table.columns = {
            "text": np.array([entry.text for entry in self.entries], dtype=object),
            "labels": np.fromiter((entry.options for entry in self.entries), dtype=object),
            "options": self.points,
            "check": self.key.is_check(np.arange(len(self.entries))),
            "outcome": np.pad(self.outcome, (0, len(self.entries) - len(self.items))),
            "reverse": np.array([getattr(entry, "reverse", False) for entry in self.entries]),
        }
        self.truth = np.array(
            [entry.correct[0] if isinstance(entry, Check) else UNKNOWN for entry in self.entries]
        )
        self.effort = np.array([effort(entry.text) for entry in self.entries])
        self.hardenings = np.append(self.hardenings, np.full(len(entries), len(hardenings)))
