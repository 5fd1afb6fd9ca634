"""What a worker with a reservation wage remembers of being paid."""

from dataclasses import dataclass

from ...core.units import DAY

HALF_LIFE = 14 * DAY


@dataclass(slots=True)
class RecentWork:
    """Counts of assignments, each of which weighs half as much after every `HALF_LIFE`."""

    since: float
    """When it began to count."""
    time: float
    handed_in: float = 0.0
    rejected: float = 0.0
    is_paused: bool = False

    def paid_share(self, now: float) -> float:
        """One more assignment is taken to be paid, so that hope returns as memories fade."""
        left = self._left(now - self.time)
        return max(1 - left * self.rejected / (left * self.handed_in + 1), 0.0)

    def hand_in(self, now: float) -> None:
        left = self._left(now - self.time)
        self.time, self.handed_in, self.rejected = (
            now,
            left * self.handed_in + 1,
            left * self.rejected,
        )

    def reject(self, handed_in_at: float) -> None:
        self.rejected += self._left(self.time - handed_in_at)

    @staticmethod
    def _left(seconds: float) -> float:
        return float(0.5 ** (seconds / HALF_LIFE))
