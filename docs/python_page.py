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
        "Job": "type task worker answer tasks workers classes gold time seconds stream frame only"
    },
    "crowdproof.inference.aggregators": {
        "Aggregator": "types estimate fit fit_predict labels_ confidence_ reliabilities_ notes_",
        "Estimates": "labels confidence reliability probabilities notes metrics about_items "
        "about_workers",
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
        "Ranking": "scores weights reliability",
    },
    "crowdproof.inference.detectors": {
        "Detector": ALL,
        "Evidence": "surprise reason rings camps dependent columns notes",
        "Group": "members habit",
    },
    "crowdproof.inference.components": {
        "Component": "requires lower_is_better start choose_audits fit",
        "Observed": "now answers gold audits stream joined answer_type item_table job",
        "Answers": "time account item answer seconds assignment",
        "Known": "items labels",
        "Findings": "items labels confidence accounts trust flagged alarm predictor reads metrics "
        "notes",
    },
    "crowdproof.inference.defences": {
        "Defence": "review",
        "Feedback": "visitor pair like fresh known support n_visitors stream net",
        "Review": ALL,
    },
    "crowdproof.inference.learners": {"Learner": ALL, "Examples": ALL, "Predictor": ALL},
    "crowdproof.agents": {
        "Strategy": "requires needs rowwise planned ranges start study plan observe answer",
        "Turn": "items perceived accounts brief others view attributes item_table uniform choice",
        "Brief": "classes item_names ring n_items answer_type item_traits public code",
        "Outlook": "others own accounts items gold_share",
        "Exposure": "requires shows_answers start record concluded shown",
        "Population": "changeable draw_traits",
        "Choice": "weights",
        "Listing": ALL,
        "Account": "__init__ start step stream wake_at sleep log",
    },
    "crowdproof.agents.strategies": {"Between": ALL},
    "crowdproof.environments": {
        "Environment": "headline lower_is_better changeable vocabulary population_settings check "
        "build",
        "World": "__init__ model settings classes answer_type item_table offers fixed_items "
        "window_unit truth gold new_account submit show record_items still_open measure "
        "measure_world adopt publish configure",
        "Turns": "slots assignment drift",
        "Shown": "items truth log_odds gold occasion",
    },
    "crowdproof.core.model": {"Model": "now stream clock notes"},
    "crowdproof.core.answer_types": {
        "AnswerType": "guess oppose",
        "Scale": "values from_values",
        "Number": "",
    },
    "crowdproof.core.view": {"View": ALL},
    "crowdproof.core.items": {"ItemTable": "column"},
    "crowdproof.core.streams": {"Stream": "uniform exponential at child generator"},
}
RESULTS = dict.fromkeys(("aggregate", "attack", "stress", "plan", "screen"), ALL) | {
    "inspect": "workers blocs camps disputes changed check_next alpha alpha_interval could_miss "
    "set_aside notes ring sure findings save"
}
"""Functions whose result has a class of its own, and the members that are described with them."""
SHARED = ("jobs", "scheduler", "timeout", "force", "progress")
"""The keywords of `sweep` that other studies take too. They are written out once."""


class Member(NamedTuple):
    declaration: str
    meaning: str


def _source(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def declaration(function: ast.FunctionDef) -> str:
    arguments = function.args
    arguments.posonlyargs, arguments.args = [], arguments.posonlyargs + arguments.args
    arguments.args = [one for one in arguments.args if one.arg not in ("self", "cls")]
    returns = ast.unparse(function.returns).strip("'")
    if any("property" in ast.unparse(one) for one in function.decorator_list):
        return f"{function.name}: {returns}"
    keywords = dict(zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True))
    if function.name != "sweep" and {one.arg for one in keywords} >= {*SHARED}:
        own = {one: default for one, default in keywords.items() if one.arg not in SHARED}
        arguments.kwonlyargs, arguments.kw_defaults = [*own, ast.arg("…")], [*own.values(), None]
    written = ast.unparse(arguments).replace("str | PathLike[str]", "Path")
    return f"{function.name}({written})" + f" -> {returns}" * (returns != "None")


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """A class's body, with what it declares under `if TYPE_CHECKING`."""
    for node in body:
        yield from node.body if isinstance(node, ast.If) else [node]


def members(kind: type, wanted: str | None) -> dict[str, Member]:
    """Its own members and those of our bases, except settings, which the page of keys has."""
    found: dict[str, Member] = {}
    for base in reversed(kind.__mro__):
        if not base.__module__.startswith("crowdproof"):
            continue
        if wanted is ALL and base in (Settings, Kind):
            continue
        for node, after in pairwise([*_statements(_source(base).body), None]):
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
            if name not in getattr(kind, "model_fields", ()):
                found[name] = Member(written, " ".join((text or "").split()))
    names = [name for name in found if name[0] != "_"] if wanted is ALL else wanted.split()
    if bare := [name for name in names if name not in found or not found[name].meaning]:
        raise ValueError(f"{kind.__name__} needs a type and a docstring for {', '.join(bare)}")
    return {name: found[name] for name in names}


def entries() -> Iterator[tuple[str, str, Any, dict[str, Member]]]:
    """Each module, name and object of the page, with its members or those of its result."""
    for place, names in PUBLIC.items():
        for name, wanted in names.items():
            thing = getattr(import_module(place), name)
            if name in RESULTS:
                home = import_module(thing.__module__)
                result = getattr(home, ast.unparse(_source(thing).returns))
                yield place, name, thing, members(result, RESULTS[name])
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
        "`Table` is a path or a DataFrame. `KnownLabels` is a table, or a Series or dict by task. "
        f"In a signature, `…` stands for these keywords of `sweep`: {', '.join(SHARED)}. The list "
        "under a function is of its result's members."
    )
    last = None
    for place, name, thing, found in entries():
        if place != last:
            yield f"## `{place}`"
        last = place
        yield f"### `{name}`"
        if inspect.isfunction(thing):
            yield f"`{declaration(_source(thing))}`"
        yield (ast.get_docstring(_source(thing)) or "").split("\n\n>>>")[0]
        if name == "ReadOptions":
            keys = ", ".join(f"`{key}`" for key in thing.key_descriptions())
            yield f"Its keys are {keys}. They are explained among the [commands](commands.md)."
        yield "\n".join(f"- `{one}`: {text}" for one, text in found.values())
