"""The Python page: what a user calls or subclasses, read from the source as it is written."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from typing import Any, NamedTuple

from crowdproof.core.kinds import Kind
from crowdproof.core.settings import Settings

ALL = None
"""Every public member. Otherwise a string names those that are meant for users."""

PUBLIC: dict[str, dict[str, str | None]] = {
    "crowdproof": dict.fromkeys(import_module("crowdproof").__all__, ALL)
    | {"Simulation": "now step step_seconds run_to change table agents", "ReadOptions": ""},
    "crowdproof.analysis": {
        "Run": "status settings agents items events scores estimates metrics where table chunks "
        "find_agent summary",
        "Sweep": "parameters notes results runs failures final summary sensitivity auc "
        "susceptibility difference curve",
    },
    "crowdproof.core.job": {
        "Job": "type task worker answer tasks workers classes gold sides time seconds truth notes "
        "stream frame only"
    },
    "crowdproof.inference.aggregators": {
        "Aggregator": "types estimate fit fit_predict labels_ confidence_ reliabilities_ notes_",
        "Estimates": ALL,
    },
    "crowdproof.inference.truth": {
        "TruthMethod": "infer choose_audits probabilities_ confusion_matrices_",
        "Votes": "task worker label n_tasks n_workers n_classes known stream tally shares",
        "Inferred": ALL,
    },
    "crowdproof.inference.ratings": {
        "RatingMethod": "infer biases_",
        "Ratings": "task worker value known",
    },
    "crowdproof.inference.ranking": {
        "RankingMethod": "rank leaderboard_",
        "Battles": "left right points voter",
        "Ranking": ALL,
    },
    "crowdproof.inference.detectors": {"Detector": ALL, "Evidence": ALL},
    "crowdproof.inference.components": {
        "Component": "requires lower_is_better start choose_audits fit",
        "Observed": "now answers gold audits stream joined answer_type item_table job",
        "Answers": "time account item answer seconds assignment",
        "Known": ALL,
        "Findings": ALL,
    },
    "crowdproof.inference.defences": {"Defence": "review", "Feedback": ALL, "Review": ALL},
    "crowdproof.inference.learners": {"Learner": ALL, "Examples": ALL, "Predictor": ALL},
    "crowdproof.agents": {
        "Strategy": "requires needs rowwise planned start study plan observe answer",
        "Turn": "items perceived accounts brief others view attributes item_table uniform choice",
        "Brief": "classes item_names ring n_items answer_type item_table public code",
        "Outlook": ALL,
        "Exposure": "requires shows_answers start record concluded shown",
        "Account": "start step stream wake_at sleep log",
    },
    "crowdproof.environments": {
        "Environment": "headline lower_is_better vocabulary population_settings check build",
        "World": "classes answer_type item_table offers fixed_items truth gold new_account submit "
        "record_items still_open measure measure_world adopt publish configure",
    },
    "crowdproof.core.view": {"View": ALL},
    "crowdproof.core.items": {"ItemTable": "column"},
    "crowdproof.core.streams": {"Stream": "uniform exponential at child generator"},
}
RESULTS = ("aggregate", "attack", "inspect", "stress", "plan", "screen")
"""Functions whose result has a class of its own, which is described with them."""


class Member(NamedTuple):
    declaration: str
    meaning: str


def _source(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def declaration(function: ast.FunctionDef) -> str:
    arguments = function.args
    arguments.args = [one for one in arguments.args if one.arg not in ("self", "cls")]
    returns = ast.unparse(function.returns).strip("'")
    if any("property" in ast.unparse(one) for one in function.decorator_list):
        return f"{function.name}: {returns}"
    written = ast.unparse(arguments).replace("str | PathLike[str]", "Path")
    return f"{function.name}({written})" + f" -> {returns}" * (returns != "None")


def members(kind: type, wanted: str | None) -> dict[str, Member]:
    """Its own members and those of our bases, except settings, which the page of keys has."""
    found: dict[str, Member] = {}
    for base in reversed(kind.__mro__):
        if not base.__module__.startswith("crowdproof") or base in (Settings, Kind):
            continue
        for node, after in pairwise([*_source(base).body, None]):
            if isinstance(node, ast.FunctionDef):
                name, written, text = node.name, declaration(node), ast.get_docstring(node)
            elif isinstance(node, ast.AnnAssign):
                name, annotation = ast.unparse(node.target), node.annotation
                if ast.unparse(annotation).startswith("ClassVar["):
                    annotation = annotation.slice
                written = f"{name}: {ast.unparse(annotation).strip(chr(39))}"
                text = after.value.value if isinstance(after, ast.Expr) else None
            else:
                continue
            if name in found and not text:
                continue
            if not name.startswith("_") and name not in getattr(kind, "model_fields", ()):
                found[name] = Member(written, " ".join((text or "").split()))
    if wanted is ALL:
        return found
    return {name: found.get(name, Member(name, "")) for name in wanted.split()}


def entries() -> Iterator[tuple[str, str, Any, dict[str, Member]]]:
    """Each module, name and object of the page, with its members or those of its result."""
    for place, names in PUBLIC.items():
        for name, wanted in names.items():
            thing = getattr(import_module(place), name)
            if name in RESULTS:
                home = import_module(thing.__module__)
                result = getattr(home, ast.unparse(_source(thing).returns))
                yield place, name, thing, members(result, ALL)
            else:
                yield place, name, thing, members(thing, wanted) if inspect.isclass(thing) else {}


def blocks(generated: str) -> Iterator[str]:
    yield "# Python"
    yield (
        "This page lists what you can call or subclass. Anything else in the package may change "
        f"without notice. Settings are among the [scenario keys](keys.md). {generated}"
    )
    yield (
        "`Ints`, `Floats` and `Bools` are NumPy arrays, and `Values` is an array of answers. A "
        "`Table` is a path or a DataFrame. `KnownLabels` is a table, or a Series or dict by task."
    )
    last = None
    for place, name, thing, found in entries():
        if place != last:
            yield f"## `{place}`"
        last = place
        yield f"### `{name}`"
        if inspect.isfunction(thing):
            yield f"`{declaration(_source(thing))}`"
        yield inspect.cleandoc(thing.__doc__ or "").split("\n\n>>>")[0]
        if name == "ReadOptions":
            described = thing.key_descriptions().items()
            found = {key: Member(key, " ".join(text.split())) for key, text in described}
        if found:
            rows = [f"| `{one}` | {text} |" for one, text in map(_escaped, found.values())]
            title = "the result's member" if name in RESULTS else "member"
            yield "\n".join([f"| {title} | meaning |", "| --- | --- |", *rows])


def _escaped(member: Member) -> Member:
    return Member(*(part.replace("|", r"\|") for part in member))
