"""Turns that have been handed in and not yet answered."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from struct import Struct

import numpy as np

from ...agents import Account
from ...core.arrays import Floats, Ints, compact, ranges

TURNS_PER_ACCOUNT = 10**8
pack_turn = Struct("dqqqddd").pack
"""Time, assignment, first slot, size, seconds, drift and reward, as `Turns.of` reads them."""


def assignment_id(account: Account) -> int:
    """The account's id followed by its turn number, so other agents have no bearing on it."""
    return account.unique_id * TURNS_PER_ACCOUNT + account.turns


def author_of(assignments: Ints) -> Ints:
    return assignments // TURNS_PER_ACCOUNT


@dataclass(frozen=True)
class Turns:
    """Arrays with one entry for each answer that is due."""

    time: Floats
    account: Ints
    assignment: Ints
    """The id of the answer's turn."""
    slots: Ints
    """The numbers that were submitted: items, unless the world's `show` maps them to items."""
    seconds: Floats
    """The turn's time, shared evenly among its answers."""
    drift: Floats | None
    """What the agent's `drift` adds to the log-odds of a mistake, if any agent has one."""
    agents: list[Account]
    who: Ints
    """Each answer's place in `agents`."""
    earned: Floats | float
    """The turn's reward, shared evenly among its answers. It is one number if all are equal."""

    @classmethod
    def of(cls, packed: Sequence[bytes], agents: Mapping[int, Account]) -> "Turns":
        rows = np.frombuffer(b"".join(packed)).reshape(-1, 7).T
        (time, _, _, _, seconds, drift, reward), (assignments, first, sizes) = (
            rows,
            rows[1:4].view(np.int64),
        )
        accounts, earned = author_of(assignments), reward / sizes
        ids, who = compact(accounts)
        return cls(
            time.repeat(sizes),
            accounts.repeat(sizes),
            assignments.repeat(sizes),
            ranges(first, sizes),
            (seconds / sizes).repeat(sizes),
            drift.repeat(sizes) if drift.any() else None,
            [agents[account] for account in ids.tolist()],
            who.repeat(sizes),
            float(earned[0]) if (earned == earned[0]).all() else earned.repeat(sizes),
        )

    def by_population(self) -> Iterator[tuple[str, list[Account], Ints, Ints | slice]]:
        """For each population: its agents, `who` among those, and its rows."""
        populations = [agent.population for agent in self.agents]
        names = sorted(set(populations))
        if len(names) == 1:
            yield names[0], self.agents, self.who, slice(None)
            return
        for name in names:
            belongs = np.array([population == name for population in populations])
            rows = np.flatnonzero(belongs.take(self.who))
            agents = list(compress(self.agents, belongs))
            yield name, agents, (np.cumsum(belongs) - 1).take(self.who.take(rows)), rows
