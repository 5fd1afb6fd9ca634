"""The HITs on offer. A worker takes the oldest one that is open to it."""

import math
from bisect import bisect_left
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from ...agents.worker.agent import Worker
from ...core.units import DAY


class Offer(NamedTuple):
    """The HITs that a requester is posting, evenly through the day."""

    hits_per_day: float
    size: int
    """Items in each."""
    assignments: int
    lifetime: float
    price: float
    """What an assignment costs the requester, with the fee."""


class Hit:
    __slots__ = (
        "asked",
        "expires",
        "free",
        "id",
        "missing",
        "posted",
        "price",
        "reward",
        "size",
        "takers",
    )

    def __init__(self, number: int, posted: float, offer: Offer, reward: float) -> None:
        _, self.size, assignments, lifetime, self.price = offer
        self.reward = reward
        self.id = number
        self.posted = posted
        self.expires = posted + lifetime
        self.asked = assignments
        """With those that were bought later."""
        self.free = assignments
        """Assignments that nobody holds."""
        self.missing = assignments
        """Assignments not yet submitted."""
        self.takers: dict[int, None] = {}


class Board:
    """HITs are posted when somebody looks, and each worker remembers how far it has read, so
    taking a HIT costs the same however many are open."""

    def __init__(self, offer: Offer, reward: float) -> None:
        self.offer, self._reward = offer, reward
        self.posted = 0
        """How many HITs there have been."""
        self._hits: list[Hit] = []
        self._dropped = 0
        self._front = 0  # All HITs before this one have been full or expired.
        self._reopened: list[Hit] = []
        self._origin = (0.0, 0)  # The time and id of the first HIT at the present rate.
        self._next_post = 0.0 if offer.hits_per_day else math.inf
        self.on_reopening: list[Callable[[Hit], None]] = []

    def post_through(self, now: float) -> None:
        if self._next_post <= now:
            self.post_before(math.nextafter(now, math.inf))

    def post_before(self, time: float) -> None:
        (start, first), offer, add = self._origin, self.offer, self._hits.append
        number, due = self.posted, self._next_post
        while due < time:
            add(Hit(number, due, offer, self._reward))
            number += 1
            due = start + (number - first) * DAY / offer.hits_per_day
        self.posted, self._next_post = number, due

    def change_offer(self, offer: Offer, reward: float, now: float) -> None:
        self.post_before(now)
        was, rate = self.offer.hits_per_day, offer.hits_per_day
        if rate != was:
            hits_to_wait = (self._next_post - now) * was if was else 0.0
            self._next_post = now + hits_to_wait / rate if rate else math.inf
            self._origin = (self._next_post, self.posted)
        self.offer, self._reward = offer, reward

    def take(self, worker: Worker, now: float) -> Hit | None:
        if self._next_post <= now:
            self.post_through(now)
        number = worker.next_hit if worker.next_hit > self._front else self._front
        hit = self._reopened_for(worker, number, now) if self._reopened else None
        while hit is None:
            if number >= self.posted:
                return None
            hit = self._hits[number - self._dropped]
            if not hit.free or hit.expires <= now:
                hit = None
                self._front += number == self._front
            worker.next_hit = number = number + 1
        hit.free -= 1
        hit.takers[worker.unique_id] = None
        return hit

    def hand_out(self, hit: Hit, worker: Worker) -> None:
        """The worker has picked this one from all that there are."""
        hit.free -= 1
        hit.takers[worker.unique_id] = None
        worker.next_hit = self.posted

    def give_back(self, hit: Hit) -> None:
        """Offer an assignment again, to workers who have not had this HIT."""
        hit.free += 1
        for callback in self.on_reopening:
            callback(hit)
        place = bisect_left(self._reopened, hit.id, key=attrgetter("id"))
        if self._reopened[place : place + 1] != [hit]:
            self._reopened.insert(place, hit)

    def repost(self, number: int) -> None:
        """Ask for one more assignment of a HIT, if it still lives."""
        if number >= self._dropped:
            hit = self._hits[number - self._dropped]
            hit.missing += 1
            self.give_back(hit)

    def complete(self, numbers: list[int], now: float) -> list[Hit]:
        """Those of these HITs that still live, and lack no assignment."""
        hits = (self._hits[n - self._dropped] for n in numbers if self._dropped <= n < self.posted)
        return [hit for hit in hits if not hit.missing and hit.expires > now]

    def since(self, number: int) -> list[Hit]:
        return self._hits[max(number - self._dropped, 0) :]

    def unfinished(self, expired_before: float) -> list[Hit]:
        return [hit for hit in self._hits if hit.missing and hit.expires >= expired_before]

    def drop(self, expired_before: float) -> None:
        """Forget the oldest HITs, on which nobody can be working any more."""
        live = (place for place, hit in enumerate(self._hits) if hit.expires >= expired_before)
        count = next(live, len(self._hits))
        del self._hits[:count]
        self._dropped += count
        self._front = max(self._front, self._dropped)

    def _reopened_for(self, worker: Worker, before: int, now: float) -> Hit | None:
        place = 0
        while place < len(self._reopened) and (hit := self._reopened[place]).id < before:
            if not hit.free or hit.expires <= now:
                del self._reopened[place]
            elif worker.unique_id in hit.takers:
                place += 1
            else:
                return hit
        return None
