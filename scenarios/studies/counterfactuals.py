"""A scenario as it would be without one population, or with that population honest."""

from collections.abc import Callable
from typing import Any

from ...core.dates import starting
from ...core.errors import InputError
from ..loader import load_scenario
from ..schema import Scenario
from ..simulation import prepare
from ..timeline import Entry

Values = dict[str, Any]
_NUMBERS = ("size", "share", "arrivals_per_day", "table", "attacker")
_CONDUCT = ("intent", "strategy", "attacker.stop_at_goal")


def without(scenario: Scenario, population: str) -> tuple[Scenario, list[str]]:
    """Nobody ever joins the population, and accounts that would be moved into it stay as they
    are. Its settings remain, so that metrics about its targets do too. Also gives notes."""
    values = scenario.plain()
    _drop(values, population, _NUMBERS)
    values["populations"][population]["size"] = 0
    values["timeline"] = [
        entry
        for entry in values["timeline"]
        if entry.get("move", {}).get("to") != population
        and not ("arrive" in entry and entry["population"] == population)
    ]
    if scenario.environment.shares_of == "arrivals":
        notes = _pass_on_arrivals(scenario, values, population)
    else:
        notes = _keep_sizes(scenario, values, population)
    return _loaded(values, f"without {population}"), notes


def made_honest(scenario: Scenario, population: str) -> Scenario:
    """The same accounts, as active and as fallible, give the answers that they believe."""
    values = scenario.plain()
    _drop(values, population, _CONDUCT)
    if (
        scenario.environment.attackers_add_work
        and (own := scenario.populations[population]).intent == "malicious"
    ):
        # Called honest, they would take over part of the others' work, and all would answer less.
        conduct = {"intent": own.intent, "strategy": own.default_strategies["honest"]}
        values["populations"][population] |= conduct
    return _loaded(values, f"with {population} honest")


def _loaded(values: Values, how: str) -> Scenario:
    try:
        scenario = load_scenario(values)
        prepare(scenario)
    except InputError as error:
        raise InputError(f"the scenario cannot run {how}: {error}") from None
    return scenario


def _drop(values: Values, population: str, keys: tuple[str, ...]) -> None:
    """Remove some of a population's keys, and every change that the timeline makes to them."""

    def strip(settings: Values, prefix: str) -> None:
        for key, value in list(settings.items()):
            if any(
                f"{prefix}{key}.".startswith(f"populations.{population}.{one}.") for one in keys
            ):
                del settings[key]
            elif isinstance(value, dict) and value:
                strip(value, f"{prefix}{key}.")

    strip(values["populations"], "populations.")
    _edit_changes(values, lambda entry, prefix: strip(entry["set"], prefix))


def _edit_changes(values: Values, edit: Callable[[Values, str], None]) -> None:
    """`edit` gets each entry that sets keys, with the beginning of their paths."""
    for entry in values["timeline"]:
        if "set" in entry:
            before = set(entry["set"])
            edit(entry, f"populations.{entry['population']}." if "population" in entry else "")
            if set(entry["set"]) != before and not any(map(_is_number, entry["set"].values())):
                for key in ("ramp", "ramp_down"):  # What was to ramp has gone.
                    entry.pop(key, None)
    values["timeline"] = [entry for entry in values["timeline"] if entry.get("set") != {}]


def _is_number(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_is_number, value.values()))
    return isinstance(value, int | float) or str(value)[:1].isdigit()


def _keep_sizes(scenario: Scenario, values: Values, population: str) -> list[str]:
    """A share is measured against all accounts, so the others' would shrink with the removal."""
    prepared, pinned = prepare(scenario), set()
    intervals = prepared.dry_run.intervals
    if not any(one.sizes[population] for one in intervals) and not prepared.sizes[population]:
        return []
    for name, settings in values["populations"].items():
        if "share" in settings and prepared.sizes[population]:
            del settings["share"]
            settings["size"] = prepared.sizes[name]
    for entry, read in zip(values["timeline"], _entries(values), strict=True):
        reached = (read.at or 0) + (read.ramp or 0)
        sizes = next((one.sizes for one in intervals if reached < one.end), intervals[-1].sizes)
        for key, path in zip(list(entry.get("set", ())), read.paths(), strict=True):
            if path.startswith("populations.") and path.split(".")[2:] == ["share"]:
                name = path.split(".")[1]
                del entry["set"][key]
                entry["set"][key.removesuffix("share") + "size"] = sizes[name]
                pinned.add(name)
    return [
        f"The timeline gives {name} a share. Without {population}, it has the number of accounts "
        "that this share first comes to, not counting random arrivals and bans."
        for name in sorted(pinned)
    ]


def _entries(values: Values) -> list[Entry]:
    with starting(values["start"]):
        return [Entry.model_validate(entry) for entry in values["timeline"]]


def _pass_on_arrivals(scenario: Scenario, values: Values, population: str) -> list[str]:
    """Shares of arrivals add up to 1, so somebody else comes in the population's place."""
    states = [one.populations for one in prepare(scenario).dry_run.intervals]
    own = scenario.populations[population]
    is_rest = own.size is None and own.share is None and not own.arrivals_per_day
    if not (is_rest or any(state[population].share for state in states)):
        return []
    others = {name: one for name, one in scenario.populations.items() if name != population}
    rest = [
        name
        for name, one in others.items()
        if one.size is None and one.share is None and not one.arrivals_per_day
    ]
    if not rest and (shared := {name: one.share for name, one in others.items() if one.share}):
        rest = [max(shared, key=shared.__getitem__)]
        _drop(values, rest[0], ("share",))
    return [f"Without {population}, its share of the arrivals goes to {name}." for name in rest]
