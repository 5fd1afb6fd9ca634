"""Numbers, times and users' names as a reader would like to see them."""

import math
import re
from collections.abc import Iterable
from typing import Any

from ..core.units import DAY

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def number(value: float) -> str:
    """Three decimals, or fewer as the number grows."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value)
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    if abs(value) >= 10 and float(value).is_integer():
        return f"{value:.0f}"
    return f"{value:.{3 if abs(value) < 10 else 2 if abs(value) < 100 else 1}f}"


def label_text(value: object) -> str:
    """A parameter's value as it was written, not to three decimals."""
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def may_be_share(unit: str) -> bool:
    """Whether values in a metric's unit, which may be unknown, are fractions that never pass 1."""
    return not unit or unit.startswith(("share", "probability", "0 to 1", "-1 to 1", "1 is"))


def percent(share: float) -> str:
    """Never 0% for a few, nor 100% for nearly all."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def ordinal(rank: float) -> str:
    whole = round(rank)
    endings = {} if whole % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{whole:,}{endings.get(whole % 10, 'th')}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def days(seconds: float) -> str:
    count = seconds / DAY
    text = f"{count:,.0f}" if count >= 100 else f"{count:.3g}"
    return f"{text} {'day' if text == '1' else 'days'}"


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def shortened(text: object, most: int = 60) -> str:
    """On one line. The middle goes, since names often differ only at the end."""
    line = str(text)
    if len(line) > most:
        line = f"{line[: most // 2]}…{line[1 - most // 2 :]}"
    return line if line.isprintable() else _CONTROLS.sub(" ", line)


def phrase(name: str) -> str:
    """A metric's or an event's name as a heading."""
    words = name.replace("_", " ").replace(" hits", " HITs")
    return words[:1].upper() + words[1:]


def group_name(population: str, intent: str) -> str:
    return intent if population in ("", intent) else f"{population} ({intent})"


def role(agent: Any) -> str:
    """The population in an agent's row. One that runs a ring of accounts has none."""
    return agent["population"] if isinstance(agent["population"], str) else "attacker"
