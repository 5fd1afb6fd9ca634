"""Every name, argument, command, flag and scenario key of a release is still there.

`interface.txt` only grows. At a release, run this file to add what is new.
"""

import inspect
from importlib import import_module
from pathlib import Path

import typer.main

from crowdproof.cli.app import app
from crowdproof.scenarios.json_schema import json_schema

LISTED = Path(__file__).with_name("interface.txt")


def released():
    """Each line is a thing, a colon, and what it has."""
    lines = (line.partition(":") for line in LISTED.read_text("utf-8").splitlines())
    return {thing: parts.split() for thing, _, parts in lines}


def arguments(function):
    """Those that can be given by position come with it."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    own = [one for one in parameters if one.name not in ("self", "cls")]
    return [
        f"{one.name}@{place}" if one.kind is one.POSITIONAL_OR_KEYWORD else one.name
        for place, one in enumerate(own)
        if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)
    ]


def python_names(place, module, names):
    names = [name for name in names if hasattr(module, name)]
    yield place, names
    for name in names:
        path, thing = f"{place}.{name}", getattr(module, name)
        if inspect.isroutine(thing) or (inspect.isclass(thing) and not hasattr(thing, "plain")):
            yield f"{path}()", arguments(thing)
        if inspect.isclass(thing):
            ours = [base for base in thing.__mro__ if base.__module__.startswith("crowdproof")]
            members = {one for base in ours for one in vars(base)}
            members = sorted(one for one in members if not one.startswith(("_", "model_")))
            yield f"{path}.*", [*getattr(thing, "model_fields", ()), *members]
            for member in members:
                if inspect.isroutine(method := getattr(thing, member, None)):
                    yield f"{path}.{member}()", arguments(method)


def commands(name, command):
    yield name, [flag for one in command.params for flag in one.opts if flag.startswith("-")]
    for child, inner in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {child}", inner)


def keys(node):
    if isinstance(node, dict):
        if fields := node.get("properties"):
            yield f"keys of {fields.get('kind', {}).get('const', 'any')}", list(fields)
        node = list(node.values())
    for inner in node if isinstance(node, list) else ():
        yield from keys(inner)


def interface(*, with_new_names=False):
    pairs = [*commands("$ crowdproof", typer.main.get_command(app)), *keys(json_schema())]
    for thing, names in released().items():
        if thing.startswith("crowdproof") and not thing.endswith(("()", "*")):
            module = import_module(thing)
            new = getattr(module, "__all__", ()) if with_new_names else ()
            pairs += python_names(thing, module, [*names, *new])
    found = {}
    for thing, parts in pairs:
        found[thing] = sorted({*found.get(thing, ()), *parts})
    return found


def test_nothing_that_was_released_is_gone():
    now = interface()
    gone = {
        thing: set(parts) - set(now.get(thing, ())) or "all of it"
        for thing, parts in released().items()
        if thing not in now or not set(parts) <= set(now[thing])
    }
    assert gone == {}


if __name__ == "__main__":
    found = interface(with_new_names=True)
    lines = [f"{thing}: {' '.join(parts)}".strip() for thing, parts in sorted(found.items())]
    LISTED.write_text("".join(f"{line}\n" for line in lines if not line.endswith("():")), "utf-8")
