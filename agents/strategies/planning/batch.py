"""A plan for a closed batch, where the ring knows which tasks its accounts will get."""

import numpy as np

from ....core.arrays import Ints
from ....inference.components import Answers
from ..strategy import Outlook, Turn
from .goal import Goal
from .search import LieSearch
from .unseen import imagine
from .victim import Ballots, Victim


class BatchPlan:
    def __init__(self, goal: Goal, victim: Victim, outlook: Outlook, fits: int) -> None:
        brief = outlook.brief
        assert brief.n_items is not None
        tasks, shape = np.arange(brief.n_items), (brief.n_items, victim.n_classes)
        seen, own = _ballots(outlook.others), _ballots(outlook.own)
        self._goal, self._seen = goal, seen.tally(*shape)
        self._tally = self._seen + own.tally(*shape)

        unseen, supposed = imagine(
            seen, self._seen, brief.redundancy or 0, brief.ring.generator("unseen")
        )
        others = seen.plus(unseen)
        self._before = before = victim.verdict(others, supposed)
        self._is_settled = self._seen.any(axis=1) & ~np.isin(tasks, unseen.task)

        agree = self._agree(tasks, supposed)
        wanted = goal.wants(tasks, agree)
        if goal.to is None:
            # Flipping a label that is probably wrong already would be doing the victim a favour.
            wanted &= ~self._is_settled | (victim.second_opinion(seen, before) == before)
        search = LieSearch(
            victim,
            given=others.plus(own),
            task=outlook.items,
            account=outlook.accounts,
            ring=np.union1d(own.account, outlook.accounts),
            before=before,
            agree=agree,
            lie=goal.lie(tasks, agree, self._tally),
            wanted=wanted,
            exact=goal.to is not None,
            fits=fits,
        )
        self._lies = np.isin(tasks, search.run())
        # An unsettled task may turn out to be wanted after all, once an account looks at it.
        ahead = wanted & ~self._is_settled & np.isin(tasks, outlook.items)
        if ahead.any():
            lucky = brief.ring.at(tasks, "second look") < self._lies[ahead].mean()
            self._lies |= lucky & ~wanted & ~self._is_settled

    def answer(self, turn: Turn) -> Ints:
        items, goal = turn.items, self._goal
        agree = self._agree(items, turn.perceived)
        lies = self._lies[items] & goal.wants(items, agree)
        return np.where(lies, goal.lie(items, agree, self._tally[items]), agree)

    def _agree(self, items: Ints, perceived: Ints) -> Ints:
        guessed = self._goal.likeliest(self._seen[items], perceived)
        return np.where(self._is_settled[items], self._before[items], guessed)


def _ballots(answers: Answers) -> Ballots:
    return Ballots(answers.item, answers.account, answers.answer)
