"""The results of `stress` and `plan` as plain data. Text, tables and charts all come from these."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .rule import Count

Form = Literal["classes", "ratings", "votes"]
SEARCHED = "searched"
"""The name of whichever attack a search has found."""


class Setup(NamedTuple):
    """How a job is run."""

    method: str
    gold: int = 0
    """How many tasks' truth is known beforehand."""
    audits: int = 0
    """How many tasks the method may have checked once the answers are in."""
    redundancy: int = 0
    """The most answers that a task gets. With 0, all that were recorded."""


@dataclass(frozen=True)
class Limit:
    """What one set-up withstood of one attack."""

    setup: Setup
    attack: str
    held: int | None
    """The most accounts at which it held. `None` if there is no such number."""
    broke: int | None
    """The fewest accounts at which too many runs failed, if there is such a number."""
    count: Count
    """The runs at `held`, or without it those at `broke`."""
    disguise: float | None = None
    """The one that did the most harm at `broke`."""
    failed: bool = False
    """Whether a run crashed or timed out, which leaves no verdict."""


def weakest(limits: Iterable[Limit]) -> Limit:
    """The one that broke soonest."""
    return min(limits, key=lambda one: (one.broke is None, one.broke or 0, one.held or 0))


@dataclass(frozen=True)
class Advice:
    """A set-up that held against every attack by so many accounts."""

    setup: Setup
    accounts: int
    counts: list[Count]
    """By attack."""
    lowest: float
    """The lowest score in any run: on a leaderboard, the best place that the contestant got."""

    @property
    def failure_at_most(self) -> float:
        return max(count.failure_at_most for count in self.counts)


class Suspects(NamedTuple):
    """What an inspection of the file found."""

    ring: bool
    sure: bool
    """Whether the file shows which side is honest."""
    set_aside: Sequence[str]


@dataclass(frozen=True)
class JobFacts:
    """The job that was attacked, without the workers who were set aside."""

    name: str
    form: Form
    tasks: int
    """On a leaderboard, the contestants."""
    workers: int
    answers: int
    busiest: int
    """The most answers that one worker gave."""
    known: int
    """How many tasks' truth was given."""
    inferred: bool
    """Whether it is scored against inferred labels."""
    suspects: Suspects
    notes: Sequence[str]
    span: float = 1.0
    """For ratings, the width of their range."""
    without_asking: float = 0.0
    """The accuracy of the best answer that is the same for every task."""

    @property
    def workload(self) -> float:
        return self.answers / self.workers

    def share(self, accounts: int) -> float:
        """Of all accounts, if so many hostile ones were added."""
        return accounts / (accounts + self.workers)


class Step(NamedTuple):
    """Something to do next."""

    purpose: str
    command: str = ""
    """Empty for what is done by hand."""


@dataclass(frozen=True)
class Promotion:
    """What it takes to put a contestant first, for someone who can pick its battles."""

    contestant: str
    rank: int
    votes: int | None
    """`None` if no number that was tried is enough."""
    rank_with_one_account: int
    """Where one account of average workload takes it."""


@dataclass(frozen=True)
class Breaking:
    """Where the usual set-up gives way."""

    setup: Setup
    safe: int
    """The most accounts against which it held, the search included."""
    broke: int | None = None
    """The fewest against which it did not."""
    attack: str = ""
    behaviour: dict[str, Any] = field(default_factory=dict)
    """If a search found that attack, what it chose."""
    mostly: int | None = None
    """The fewest with which that attack wins most trials."""
    overall: float | None = None
    """If it has targets, the mean accuracy on all tasks at `mostly`, or else at `broke`."""

    def plain(self) -> dict[str, Any]:
        return vars(self) | {"setup": self.setup.method}


@dataclass(frozen=True)
class StressResults:
    job: JobFacts
    breaking: Breaking | None
    """`None` if runs of the usual method crashed."""
    unattacked: dict[Setup, float]
    """Accuracy; on a leaderboard, the promoted contestant's rank."""
    drop: float
    contestant: str
    advice: Advice | None = None
    limits: Sequence[Limit] = ()
    """Those of the usual method come first."""
    busy: Sequence[Limit] = ()
    """The usual method's, against accounts as busy as the busiest worker."""
    promotions: Sequence[Promotion] = ()
    single_votes: Sequence[Limit] = ()
    """The advised ranking's limit, against accounts that vote once each."""
    steps: Sequence[Step] = ()

    @property
    def baseline(self) -> float:
        """The usual method's score without attackers."""
        assert self.breaking
        return self.unattacked[self.breaking.setup]

    @property
    def setups(self) -> list[Setup]:
        return list(dict.fromkeys([*self.unattacked, *(limit.setup for limit in self.limits)]))

    def of(self, setup: Setup) -> list[Limit]:
        return [limit for limit in self.limits if limit.setup == setup]


@dataclass(frozen=True)
class Option:
    """A set-up that `plan` tried."""

    setup: Setup
    cost: float
    accuracy: float
    """The mean under the attack that lowers it most."""
    on_targets: float
    """The same on a ring's targets."""
    attack: str
    """The attack with the highest bound on its failure rate."""
    count: Count
    """That attack's."""


@dataclass(frozen=True)
class PlanResults:
    job: JobFacts
    options: list[Option]
    """Those that held come first, and then the others, each from the cheapest up."""
    counts: list[Count]
    """By attack, of the cheapest option that held."""
    accounts: int
    accuracy: float
    leeway: float
    """How far below `accuracy` a ring's targets may fall."""
    price: float
    check_price: float
    steps: Sequence[Step] = ()

    @property
    def best(self) -> Option | None:
        return next((option for option in self.options if option.count.held), None)
