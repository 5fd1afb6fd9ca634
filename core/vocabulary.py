"""How an environment's agents, items, answers and metrics are put into words."""

from .settings import Settings


class Metric(Settings):
    """What a metric is called on pages and axes."""

    name: str
    """As a heading, such as `Mean wait`."""
    unit: str = ""
    """Such as `share of tasks`, `seconds` or `scale points`."""
    meaning: str = ""
    """One line, for a reader who has not seen the manual."""
    leads: bool = False
    """Whether a report's opening gives it, beside the headline."""
    against: str = ""
    """Another metric that its chart shows too, dashed, as a yardstick."""


class Column(Settings):
    """A column of an environment's own that a trace shows beside each item."""

    name: str
    """Its name in `events`, or else in `items`."""
    heading: str
    texts: tuple[str, str] | None = None
    """If it holds ids: the two columns of `items` that pair such an id with its text."""


class Vocabulary(Settings):
    """An environment's words. They go to `run.json`, so that analysis needs none of its code.

    Nouns are singular, and as they stand in the middle of a sentence.
    """

    agent: str = "agent"
    item: str = "item"
    answer: str = "answer"
    turn: str = "turn"
    """The answers that an agent hands in together."""
    plurals: dict[str, str] = {}
    """For those nouns that do not just take an s."""

    item_text: str = "name"
    """The column of `items` that a trace shows for an item."""
    columns: tuple[Column, ...] = ()
    events: dict[str, str] = {}
    """What its own events are called, such as `gave up` for `give_up`."""
    by_turn: bool = False
    """Whether a turn is kept or rejected as a whole. Reports then count and group by turn."""

    ranks: bool = False
    """Whether components' labels are ranks, and so nearer or further, not right or wrong."""
    right: str = "right"
    wrong: str = "wrong"
    """The verdicts on an answer: what `correct` in `events` is called when true, and when false."""
    verdict: str = ""
    """A sentence that says what those judge, where a reader might wonder."""
    watching: str = ""
    """A sentence that says what the metrics of a component without an action mean."""

    metrics: dict[str, Metric] = {}
    """Its own metrics, and any common one that means something else here. `METRIC_POPULATION`
    needs no entry: it is described as that metric for that population."""

    def plural(self, noun: str) -> str:
        return self.plurals.get(noun, f"{noun}s")
