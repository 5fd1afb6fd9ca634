"""`checks score`, `checks train` and `checks augment`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...core.errors import InputError
from ..options import Force
from ..output import print_table, progress_bar

if TYPE_CHECKING:
    from ...inference.checks.scoring import Found

app = typer.Typer()
checks = typer.Typer(
    help="See how easily machines pass attention checks.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.add_typer(checks, name="checks")

_SOLVERS = ["fixed", "random", "word_overlap", "cue_words", "bcnn", "ac_easypass"]
_HARDENINGS = ["adversarial_sentence", "typos"]

ChecksFile = Annotated[
    Path, typer.Argument(metavar="FILE", help="JSON Lines, a table, or a Qualtrics .qsf.")
]
SolverSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="A setting of the solver, as in spell_check=true."
    ),
]


@checks.command()
def score(
    file: ChecksFile,
    solver: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="A solver to try. By default, all but language_model."),
    ] = None,
    harden: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="adversarial_sentence or typos. Repeat it for both."),
    ] = None,
    changes: SolverSettings = None,
    answer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID=OPTION",
            help="Correct a check's answer, or make a check of a question. "
            "'A|B' lets either pass, and 'A&B' needs both.",
        ),
    ] = None,
    not_a_check: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Leave this question out.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write id,chosen,passed for each check, after --harden."),
    ] = None,
    wording: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the checks, after --harden, as .csv or .jsonl."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Breaks ties in --out.")] = 0,
    force: Force = False,
) -> None:
    """Print how often each solver passes a file's checks, plain and hardened."""
    from ...core.outputs import check_files, write_files
    from ...formats.tables.writing import writer_for
    from ...inference import checks as engine

    solvers = [_kind("solver", name, changes) for name in solver or _SOLVERS]
    hardenings = [_kind("hardening", name) for name in harden or _HARDENINGS]
    _check_format(wording)
    write = writer_for(out or Path())
    check_files([out, wording], [file], force=force)
    found = engine.gather_checks(file, dict(map(_id_and_option, answer or [])), not_a_check or [])
    if file.suffix.lower() == ".qsf" or not found.checks:
        _list_checks(file, found)
    if found.checks:
        with progress_bar("Solving") as progress:
            rates = engine.pass_rates(found.checks, solvers, hardenings, progress)
        print(f"Pass rates on {_count(len(found.checks))}:")
        print_table(["solver", *rates.columns], rates.itertuples(name=None))
    final = [engine.harden(check, hardenings if harden else []) for check in found.checks]
    if out:
        write_files({out: write(engine.answer_sheet(final, solvers, seed))})
        print(f"The answers are in {out}")
    if wording:
        engine.write_checks(final, wording)
        print(f"The {'hardened' if harden else 'plain'} wording is in {wording}")


@checks.command()
def train(
    source: Annotated[
        str, typer.Argument(metavar="[FILE]", help="A file of checks, or wikiqa.")
    ] = "wikiqa",
    solver: Annotated[
        str, typer.Option(metavar="KIND", help="ac_easypass or bcnn.")
    ] = "ac_easypass",
    changes: SolverSettings = None,
    epochs: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=1000, help="Passes over the data: 3, or 8 if adversarial."
        ),
    ] = None,
    test: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Checks to evaluate on. WikiQA has its own."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The weights' file. By default, KIND.safetensors."),
    ] = None,
    force: Force = False,
) -> None:
    """Train a network on WikiQA or on your own checks, and save its weights."""
    from ...core.outputs import check_files
    from ...inference import checks as engine
    from ...inference.checks.neural import NetworkSolver

    network = _kind("solver", solver, changes)
    if not isinstance(network, NetworkSolver):
        raise InputError(f"{network.kind_name} has nothing to train. Choose ac_easypass or bcnn.")
    out = out or Path(f"{network.registered_as}.safetensors")
    check_files([out], [Path(source), test, *network.input_files()], force=force)
    tests = {str(test): engine.gather_checks(test).checks} if test else {}
    if source == "wikiqa":
        material = engine.wikiqa("train")
        tests |= {"WikiQA dev": engine.wikiqa("dev"), "WikiQA test": engine.wikiqa("test")}
    else:
        material = engine.gather_checks(source).checks
    with progress_bar("Training") as progress:
        trained = network.train(material, out, epochs=epochs, progress=progress)
    print(f"Trained on {_count(len(material))}. The weights are in {out}")
    if rows := [(name, *engine.evaluate(trained, own)[:3]) for name, own in tests.items() if own]:
        print_table(["tested on", "MAP", "MRR", "accuracy"], rows)


@checks.command()
def augment(
    file: ChecksFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The new checks, as .csv or .jsonl.")],
    there: Annotated[
        str | None, typer.Option(metavar="MODEL", help="The model that translates from English.")
    ] = None,
    back: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="The model that translates back, if it differs."),
    ] = None,
    language: Annotated[
        str, typer.Option(metavar="NAME", help="The language that a T5 model translates into.")
    ] = "German",
    force: Force = False,
) -> None:
    """Make new checks by asking for each other option or, with --there, by back-translation."""
    from ...core.outputs import check_files
    from ...inference import checks as engine

    if back and not there:
        raise InputError("--back needs --there, the model that translates from English")
    _check_format(out)
    check_files([out], [file], force=force)
    originals = engine.gather_checks(file).checks
    if there:
        translation = engine.BackTranslation(there=there, back=back or there, language=language)
        with progress_bar("Translating") as progress:
            made = translation.paraphrase(originals, progress)
    else:
        made = engine.vary_answers(originals)
    engine.write_checks(made, out)
    print(f"Made {_count(len(made))} from {len(originals):,}. They are in {out}")


def _kind(family: str, written: str, changes: list[str] | None = None) -> Any:
    """Reads `typos` or `{kind: typos, seed: 2}`, as a scenario would."""
    from ...core.kinds import ByName
    from ...core.mistakes import validating
    from ..options import overrides

    value = overrides([f"{family}={written}"])[family]
    if changes:
        value = (value if isinstance(value, dict) else {"kind": value}) | overrides(changes)
    with validating():
        return ByName(family).read(value)


def _id_and_option(written: str) -> tuple[str, str]:
    name, equals, option = written.partition("=")
    if not equals:
        raise InputError(f"expected --answer ID=OPTION, as in Q7=Agree, not {written!r}")
    return name.strip(), option.strip()


def _check_format(path: Path | None) -> None:
    if path and path.suffix.lower() not in (".csv", ".jsonl"):
        raise InputError(f"checks are written as .csv or .jsonl, so {path} needs another ending")


def _list_checks(file: Path, found: "Found") -> None:
    rows = [
        (
            check.id,
            (" & " if check.needs_several else " | ").join(check.options[n] for n in check.correct),
            check.text,
        )
        for check in found.checks
    ]
    rows += [(question.id, "? (not scored)", question.wording) for question in found.undecided]
    if not rows:
        print(f"No attention checks were found in {file}. Name one with --answer ID=OPTION.")
        return
    print(f"Likely attention checks in {file}:")
    print_table(["id", "wants", "text"], [(name, _brief(a), _brief(b)) for name, a, b in rows])
    print("To correct this list, use --answer ID=OPTION and --not-a-check ID.\n")


def _brief(text: str) -> str:
    """A long check's instruction is most often near its end."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line if len(line) <= 110 else f"{line[:30]} ... {line[-75:]}"


def _count(number: int) -> str:
    return f"{number:,} check{'' if number == 1 else 's'}"
