"""Any ranking method as a component."""

from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from ...core.arrays import compact
from ...core.errors import SettingError
from ...core.kinds import Adapter, ByName
from ...core.pair import PAIRS, PairTable, item_of, rank_labels
from ..components import Component, Findings, Observed
from .battles import Battles, ranks_of
from .caveats import connections
from .method import RankingMethod


class Leaderboard(Component, Adapter):
    """Any ranking method as a component. Its items are the contestants, and its labels ranks."""

    wraps = "ranking method"
    requires = (PAIRS,)

    method: Annotated[RankingMethod, ByName("ranking method")]

    @model_validator(mode="after")
    def _no_idle_keys(self) -> Self:
        if self.audits or self.audit_share:
            key = "audits" if self.audits else "audit_share"
            raise SettingError((key,), "a ranking method makes no use of audits")
        for key in ("resamples", "seed"):
            if getattr(self.method, key) != RankingMethod.model_fields[key].default:
                raise SettingError((key,), "this is for rank intervals, and a run records none")
        return self

    def fit(self, seen: Observed) -> Findings:
        answers, table = seen.answers, seen.item_table
        if len(answers) == 0:
            return Findings()
        sides = [table.column(side, answers.item) for side in ("left", "right")]
        contestants, places = compact(np.concatenate(sides))
        accounts, voter = compact(answers.account)
        left, right = np.split(places, 2)
        battles = Battles.of(left, right, answers.answer, voter)
        found = self.method.rank(battles)
        names = table.contestants if isinstance(table, PairTable) else range(contestants[-1] + 1)
        return Findings(
            item_of(contestants, contestants),
            rank_labels(ranks_of(found.scores)),
            accounts=accounts,
            trust=found.trust(battles),
            detail=found,
            notes=connections(battles, pd.Index(names).take(contestants)),
        )
