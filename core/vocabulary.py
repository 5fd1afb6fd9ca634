"""How an environment's agents, items, answers and metrics are put into words."""

from .settings import Settings


class Metric(Settings):
    """What a metric is called on pages and axes."""

    name: str
    unit: str = ""
    """Such as `share`, `seconds` or `scale points`."""
    meaning: str = ""
    """One line, for a reader who has not seen the manual."""


class Vocabulary(Settings):
    """It is written to `run.json`, so that analysis needs no environment's code."""

    agent: str = "agent"
    item: str = "item"
    answer: str = "answer"
    turn: str = "turn"
    metrics: dict[str, Metric] = {}
