"""The populations of a running model: who joins, leaves, moves and changes."""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import compress, product
from typing import get_args

import numpy as np

from ..core import limits, needs
from ..core.arrays import Ints, Keys, Values
from ..core.distributions import Trait
from ..core.errors import InputError, SettingError, keys_under
from ..core.model import Model
from ..core.streams import Stream, uniforms
from ..core.units import DAY
from .account import Account, give_traits
from .attacker.agent import Attacker, AttackerView
from .attacker.victims import disclosed
from .group import LivePopulation, started
from .population import Population
from .strategies import Brief
from .traits import Intent

_ZERO = Trait(0)
_TRACED_TRAITS = ("intent", "fallibility", "disguise", "knowledge", "strategy")


class Crowd:
    world: AttackerView
    """The world, which sets this before anyone joins."""

    def __init__(
        self,
        model: Model,
        populations: Mapping[str, Population],
        new_account: Callable[[], Account],
        brief: Callable[[str], Brief],
    ) -> None:
        self.model = model
        self.new_account = new_account
        self.groups: dict[str, LivePopulation] = {}
        self.on_joining: list[Callable[[Sequence[Account]], None]] = []
        """Each is given the new accounts, before they start."""
        self.quit = 0
        self.revision = 0
        """Counts the changes in who is malicious, and in what they are after."""
        self._gone, self._gone_as = array("q"), array("i")
        """The accounts that have left, each with its place in `_standings`."""
        self._standings = list(product(populations, get_args(Intent)))
        for name, settings in populations.items():
            told = brief(name)
            stream = model.stream.child("population", name)
            with keys_under("populations", name):
                self.groups[name] = group = LivePopulation(
                    name, settings, started(settings, told), told, stream
                )
                if people := settings.people():
                    group.people = people
                    group.first_traits = settings.traits() | (settings.named_traits or {})
                    model.notes += people.notes
            model.recorder["agents"].admit(self._columns(group, []))

        self.capped = {name for name, one in populations.items() if one.max_answers}
        self.rowwise = all(group.strategy.rowwise for group in self.groups.values())
        """Whether all strategies have been so far, which spares asking at each turn."""

    def check(self, population: str, settings: Population) -> None:
        """Raise a `SettingError` if the population could not have these settings."""
        group = self.groups[population]
        strategy = started(settings, group.brief)
        if {*(settings.named_traits or ())} != {*(group.settings.named_traits or ())}:
            raise SettingError(("traits",), "their names cannot change. Set one, as in traits.NAME")
        if settings.attacker and settings.attacker.reinvests:
            with keys_under("attacker", "reinvests"):
                needs.check("this", [needs.PAID_WORK], group.brief.offers)
        with keys_under("strategy"):
            strategy.study(disclosed(self.world.components, settings))
        notes = (f"{population}: {note}." for note in (*strategy.notes(), *self._idle(settings)))
        self.model.notes += [note for note in notes if note not in self.model.notes]

    def _idle(self, settings: Population) -> Iterator[str]:
        """Settings that can have no effect."""
        strategy, conforms = settings.strategy, settings.conformity.constant != 0
        if conforms and settings.sees is None:
            yield "conformity has no effect while it sees nothing. Set sees"
        if settings.sees and not (conforms or settings.table) and strategy.kind_name == "truthful":
            yield "what it sees has no effect while its conformity is 0"
        if strategy.needs != "black_box" and not strategy.planned and len(self.groups) == 1:
            yield "turn.others is empty, as it leaves out an agent's own population. Set sees"
        if not getattr(settings, "quits", _ZERO).is_zero and settings.intent != "honest":
            yield "only honest workers quit"

    def attackers(self) -> dict[str, float]:
        """Metrics: sums over all attackers, and each one's own figures if there are several."""
        rings = {name: one.attacker.figures() for name, one in self.groups.items() if one.attacker}
        metrics: dict[str, float] = {}
        for ring, figures in rings.items():
            for name, value in figures.items():
                if name != "disguise" or len(rings) == 1:
                    metrics[f"attacker_{name}"] = metrics.get(f"attacker_{name}", 0) + value
                if len(rings) > 1:
                    metrics[f"attacker_{name}_{ring}"] = value
        return metrics

    def headcounts(self) -> dict[str, int]:
        return {name: len(group.members) for name, group in self.groups.items()}

    def malicious(self) -> Ints:
        """For metrics: the accounts that are malicious now, or were when they left."""
        rings = [group for group in self.groups.values() if group.settings.intent == "malicious"]
        present = [account for group in rings for account in group.members]
        is_malicious = np.array([intent == "malicious" for _, intent in self._standings])
        gone = np.array(self._gone)[is_malicious[self._gone_as]]
        return np.concatenate([gone, np.array(present, dtype=np.int64)])

    def standing(self, accounts: Ints) -> list[tuple[str, str]]:
        """Each account's population and intent, now or when it left."""
        ids = np.array(self._gone)
        known = {
            self._gone[row]: self._standings[self._gone_as[row]]
            for row in np.flatnonzero(np.isin(ids, accounts)).tolist()
        }
        known |= {
            one.unique_id: (one.population, one.intent) for one in self.present(accounts.tolist())
        }
        return [known.get(account, ("", "")) for account in accounts.tolist()]

    def forget_departed(self, except_for: Ints) -> None:
        """Drop what is known of the accounts that have left."""
        present = np.fromiter(self.model.agents_by_id, np.int64)
        self.model.joined.keep(np.union1d(present, except_for))
        kept = np.isin(self._gone, except_for).tolist()
        self._gone = array("q", compress(self._gone, kept))
        self._gone_as = array("i", compress(self._gone_as, kept))

    def join(
        self,
        population: str,
        count: int = 1,
        *,
        leaves_at: float = math.inf,
        names: Sequence[str] | None = None,
    ) -> list[Account]:
        """Make new accounts, record them and start them. An attacker may afford fewer, or none."""
        group, now = self.groups[population], self.model.now
        attacker = self._attacker_of(group)
        count = 0 if group.is_spent else attacker.buy(count) if attacker else count
        if len(self.model.agents_by_id) + count > limits.AGENTS:
            raise InputError(f"{population} would grow past the limit of {limits.AGENTS:,} agents")
        first, accounts = group.made, []
        if group.people and group.people.names and not names:
            names = group.people.names[first : first + count]
        for index, (key, traits, values, draws) in enumerate(group.newcomers(count)):
            account = self.new_account()
            account._population, account.stream = population, Stream(key)
            account.leaves_at = leaves_at
            if draws:
                account.stream.load(draws)
            if names and index < len(names):
                account.name = names[index]
            if group.people:
                account.row = first + index
            if attacker:
                account.owner = attacker.unique_id
            give_traits(account, traits, values)
            group.members[account.unique_id] = account
            accounts.append(account)
        if attacker:
            attacker.enlist(accounts)
            attacker.dress(accounts)
        if group.settings.lifetime is not None:
            spans = group.settings.lifetime.draws(_keys(accounts), "lifetime")
            for account, span in zip(accounts, spans, strict=True):
                account.leaves_at = min(leaves_at, now + span)
                departure = _Departure(self, account.unique_id)
                account.departure = self.model.clock.wake(departure, now + span)
        for callback in self.on_joining if accounts else ():
            callback(accounts)
        self._start(accounts, self._columns(group, accounts))
        return accounts

    def _columns(self, group: LivePopulation, accounts: Sequence[Account]) -> dict[str, Values]:
        """Those of `agents` that only some runs have."""
        columns = group.attributes(accounts)
        if group.may_have(wage := "reservation_wage"):
            columns[wage] = np.array([getattr(one, wage) for one in accounts], dtype=np.float64)
            self.model.recorder["agents"].admit(columns)
        return columns

    def _start(self, accounts: Sequence[Account], attributes: Mapping[str, Values]) -> None:
        record = self.model.recorder["agents"].add
        for index, one in enumerate(accounts):
            record(
                agent=one.unique_id, name=one.name, population=one.population, owner=one.owner,
                joined=one.joined, intent=one.intent, fallibility=one.fallibility,
                disguise=one.disguise, knowledge=one.knowledge, strategy=one.strategy,
                **({name: own[index] for name, own in attributes.items()} if attributes else {}),
            )  # fmt: skip
            one.start()

    def present(self, ids: Iterable[int]) -> list[Account]:
        found = map(self.model.agents_by_id.get, ids)
        return [agent for agent in found if isinstance(agent, Account)]

    def leave(self, account: Account, event: str | None = "leave") -> None:
        if event:
            account.log(event)
        self._gone.append(account.unique_id)
        self._gone_as.append(self._standings.index((account.population, account.intent)))
        del self.groups[account.population].members[account.unique_id]
        account.remove()

    def count_turn(self, population: str, size: int) -> None:
        """A population with `max_answers` has handed in so many more."""
        group = self.groups[population]
        group.answers += size
        group.longest_turn = max(group.longest_turn, size)
        if group.answers + group.longest_turn > (group.settings.max_answers or math.inf):
            group.is_spent = True
            for account in group.members.values():
                account.leaves_at = self.model.now
                self.schedule_departure(account)

    def rejected(self, accounts: Ints) -> None:
        """To an honest worker, who did its best, every rejection is unfair."""
        for account, count in zip(*np.unique(accounts, return_counts=True), strict=True):
            for worker in self.present([int(account)]):
                quits = getattr(worker, "quits", 0)
                lot = worker.stream.child("quit", repr(self.model.now)).uniform() if quits else 1
                if worker.intent == "honest" and lot < 1 - (1 - quits) ** count:
                    worker.log("leave", value="rejected")
                    self.leave(worker, event=None)
                    self.quit += 1

    def schedule_departure(self, account: Account) -> None:
        """Make an account leave when it is due to, though no timeline entry knows of it."""
        if account.leaves_at < math.inf:
            if account.departure is not None:
                account.departure.cancel()
            departure = _Departure(self, account.unique_id)
            account.departure = self.model.clock.wake(departure, account.leaves_at)

    def resize(self, population: str, size: int, leaves_at: float = math.inf) -> None:
        """The newest accounts leave first."""
        members = self.groups[population].members
        if attacker := self.groups[population].attacker:
            attacker.forget_vacancies()
        if size > len(members):
            self.join(population, size - len(members), leaves_at=leaves_at)
        for newest in nlargest(len(members) - size, members):
            self.leave(members[newest])

    def pick(self, population: str, count: int, occasion: str) -> list[Account]:
        """Some of a population's accounts, at random."""
        members = list(self.groups[population].members.values())
        chosen = np.argsort(uniforms(_keys(members), occasion))[:count]
        return [members[place] for place in np.sort(chosen)]

    def move(self, accounts: Sequence[Account], population: str) -> None:
        """The accounts keep their id, stream and reputation, and take the population's traits."""
        group = self.groups[population]
        attacker = self._attacker_of(group)
        for account in accounts:
            source = self.groups[account.population]
            if source.attacker:
                source.attacker.release([account])
            del source.members[account.unique_id]
            group.members[account.unique_id] = account
            account._population = population
            if group.people and not source.people:
                account.row = account.unique_id
        self.revision += 1
        self._log_changes("population", accounts)
        self._hand_over(accounts, attacker)
        self._renew_traits(group, accounts)

    def configure(self, population: str, settings: Population) -> None:
        """Give a population new settings. Resizing it is a separate matter."""
        group = self.groups[population]
        before, after = group.settings.plain(), settings.plain()
        changed = {key for key in before | after if before.get(key) != after.get(key)}
        if "strategy" in changed and group.settings.strategy not in group.past_strategies:
            group.past_strategies.append(group.settings.strategy)
        group.settings, group.ahead = settings, []
        self.revision += bool(changed & {"strategy", "intent"})
        if "arrivals_per_day" in changed:
            self.schedule_arrivals(population)
        if "chooses" in changed:
            group.start_choosing()
        if "strategy" in changed:
            group.strategy = started(settings, group.brief)
            self.rowwise &= group.strategy.rowwise
        if attacker := self._attacker_of(group):
            if "disguise" in changed:
                attacker.disguise = None
            if changed & {"strategy", "knowledge", "attacker"}:
                attacker.start_over()
        if changed - {"size", "share", "arrivals_per_day", "lifetime"}:
            self._renew_traits(group, list(group.members.values()))

    def renew(self, population: str, accounts: Sequence[Account]) -> None:
        """Give some accounts their traits again, as their attacker now wants them."""
        self._renew_traits(self.groups[population], accounts)

    def schedule_arrivals(self, population: str) -> None:
        group = self.groups[population]
        if group.arrivals is not None:
            group.arrivals.cancel()
        if group.settings.arrivals_per_day:
            arrivals = _Arrivals(
                self, population, group.stream.child("arrivals", repr(self.model.now))
            )
            group.arrivals = self.model.clock.wake(arrivals, self.model.now + arrivals.gap())

    def _attacker_of(self, group: LivePopulation) -> Attacker | None:
        if group.attacker is None and group.settings.campaign is not None:
            group.attacker = Attacker(self, self.world, group)
            self._hand_over(list(group.members.values()), group.attacker)
        return group.attacker

    def _hand_over(self, accounts: Sequence[Account], attacker: Attacker | None) -> None:
        owner = attacker.unique_id if attacker else None
        changing = [account for account in accounts if account.owner != owner]
        for account in changing:
            account.owner = owner
        self._log_changes("owner", changing)
        if attacker:
            attacker.enlist(accounts)

    def _renew_traits(self, group: LivePopulation, accounts: Sequence[Account]) -> None:
        earlier = {
            trait: [getattr(account, trait) for account in accounts] for trait in _TRACED_TRAITS
        }
        drawn = group.draw_traits(np.array([one.row for one in accounts], int), _keys(accounts))
        for account, *values in zip(accounts, *drawn.values(), strict=True):
            give_traits(account, tuple(drawn), values)
        if group.attacker:
            group.attacker.dress(accounts)
        for trait, values in earlier.items():
            pairs = zip(accounts, values, strict=True)
            self._log_changes(
                trait, [account for account, was in pairs if getattr(account, trait) != was]
            )
        for account in accounts:
            account.traits_changed()

    def _log_changes(self, trait: str, accounts: Sequence[Account]) -> None:
        self.model.recorder["events"].extend(
            len(accounts),
            time=self.model.now,
            agent=[account.unique_id for account in accounts],
            event="change",
            field=trait,
            value=[str(getattr(account, trait)) for account in accounts],
        )


def _keys(accounts: Sequence[Account]) -> Keys:
    return np.array([account.stream.key for account in accounts], dtype=np.uint64)


@dataclass
class _Departure:
    lets_turns_wait = True
    crowd: Crowd
    account: int

    def step(self) -> None:
        for account in self.crowd.present([self.account]):
            self.crowd.leave(account)


@dataclass
class _Arrivals:
    lets_turns_wait = True
    crowd: Crowd
    population: str
    stream: Stream

    def gap(self) -> float:
        rate = self.crowd.groups[self.population].settings.arrivals_per_day
        return self.stream.exponential() * DAY / rate

    def step(self) -> float:
        self.crowd.join(self.population)
        return self.gap()
