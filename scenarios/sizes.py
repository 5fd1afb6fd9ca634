"""From shares to numbers of accounts."""

from collections.abc import Mapping
from typing import Literal

from ..agents import Population
from ..core import limits
from ..core.errors import InputError, SettingError
from ..core.units import round_half_up


def initial_sizes(
    populations: Mapping[str, Population], shares_of: Literal["accounts", "arrivals"]
) -> dict[str, int]:
    """Shares are resolved together, with the sized populations as the rest."""
    sizes = {name: population.size or 0 for name, population in populations.items()}
    if shares_of == "arrivals":
        return sizes
    shares = {name: one.share for name, one in populations.items() if one.share}
    for name, population in populations.items():
        if population.size is None and population.share is None and not population.arrivals_per_day:
            raise SettingError(("populations", name), "give it a size or a share")
    rest, total = sum(sizes.values()), sum(shares.values())
    for name, share in shares.items():
        if total > 1 - 1e-9:
            problem = f"the shares add up to {total * 100:g}%, which leaves no room for the rest"
            raise SettingError(("populations", [*shares][-1], "share"), problem)
        if rest == 0:
            problem = (
                "a share needs another population, with a size above zero, to be measured against"
            )
            raise SettingError(("populations", name, "share"), problem)
        sizes[name] = round_half_up(share / (1 - total) * rest)
    if sum(sizes.values()) > limits.AGENTS:
        problem = f"{sum(sizes.values()):,} agents are past the limit of {limits.AGENTS:,}"
        raise SettingError(("populations", max(sizes, key=sizes.__getitem__)), problem)
    return sizes


def later_sizes(named: Mapping[str, Population], headcounts: Mapping[str, int]) -> dict[str, int]:
    """Later in a run, only the populations that an entry names are resized."""
    sizes = {name: population.size or 0 for name, population in named.items()}
    shares = {name: one.share for name, one in named.items() if one.share}
    rest, total = sum({**headcounts, **sizes}.values()), sum(shares.values())
    if total > 1 - 1e-9:
        raise InputError(f"a share of {total * 100:g}% leaves no room for the other accounts")
    return sizes | {
        name: round_half_up(share / (1 - total) * rest) for name, share in shares.items()
    }
