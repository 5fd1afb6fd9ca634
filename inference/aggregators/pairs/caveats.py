"""Where a leaderboard rests on too little."""

import numpy as np
import pandas as pd

from ....core.arrays import Bools, Floats
from ....core.words import some_of
from .battles import Battles
from .strengths import Results

_FEW_VOTERS = 10


def connections(battles: Battles, contestants: pd.Index) -> list[str]:
    """Notes on contestants that the votes cannot place: unbeaten, winless or disconnected."""

    def listed(chosen: Bools) -> str:
        return some_of([str(name) for name in contestants[chosen]])

    results = Results.of(battles)
    connected, mutual = results.groups()
    notes = []
    if connected.any():
        apart = connected != np.bincount(connected).argmax()
        notes.append(
            f"The contestants form {connected.max() + 1:,} disconnected groups that never met, so "
            f"scores and ranks compare only within a group. Outside the largest: {listed(apart)}."
        )
    unbeaten = results.totals(results.lost, results.won) == 0
    winless = results.totals(results.won, results.lost) == 0
    # Of the groups that trade points both ways, each connected group's largest is the reference.
    by_size = np.lexsort((mutual, -np.bincount(mutual)[mutual]))
    _, firsts = np.unique(connected[by_size], return_index=True)
    one_sided = (mutual != mutual[by_size[firsts]][connected]) & ~unbeaten & ~winless
    for chosen, what, gap in (
        (unbeaten, "Unbeaten", "ahead"),
        (winless, "Without a win or a tie", "behind"),
        (one_sided, "In a group that only won or only lost against the rest", "apart"),
    ):
        if chosen.any():
            notes.append(
                f"{what}: {listed(chosen)}. The votes do not say how far {gap}, so the score is "
                "kept finite and its size means little."
            )
    return notes


def about_voters(count: int) -> list[str]:
    if count == 1:
        return ["All votes are one voter's, so the rank intervals resample votes, not voters."]
    if count < _FEW_VOTERS:
        return [f"The rank intervals resample only {count} voters, and may be too narrow."]
    return []


def discounted(battles: Battles, weights: Floats, voters: pd.Index) -> list[str]:
    """A note on the voters whose votes count for less than half."""
    halved = battles.by_voter(weights) < battles.by_voter() / 2
    if not halved.any():
        return []
    return [
        "So that no account decides the board alone, these voters' votes count for less than half: "
        f"{some_of([str(name) for name in voters[halved]])}. bradley_terry counts all votes alike."
    ]
