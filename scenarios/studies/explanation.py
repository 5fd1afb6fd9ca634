"""Finds what one population caused, by running the same seed without it."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...analysis import Run, load_run
from ...analysis.causes import CHANGED, Explanation
from ...analysis.report import causes
from ...core import run_folder
from ...core.errors import InputError, suggest
from ...core.run_folder import write_atomically
from ...formats.spreadsheet import to_csv
from .. import runner
from ..loader import validate
from ..saved import changed_versions, check_is_run, saved_scenario
from ..schema import Scenario
from .counterfactuals import made_honest, without
from .store import locked

MANIFEST = "explain.json"
_RUNS = ("without", "honest", "again")
_ENTRIES = ("changed.csv", "metrics.csv", "accounts.csv", "report.html", *_RUNS)


def explain(
    run: str | Path,
    population: str,
    out: str | Path,
    *,
    force: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Explanation:
    """Run a finished run's seed again without a population, and again with it honest.

    `out` gets both runs, tables of what changed, and a report.
    """
    source, folder = Path(run), Path(out)
    check_is_run(source)
    original = load_run(source)
    if original.status != "finished":
        raise InputError(f"{source} has not finished. First: crowdproof resume {source}")
    scenario = validate(saved_scenario(source, "A rerun would differ for that reason too."))
    if scenario.duration != original.info["duration"]:
        raise InputError(f"the duration in {source / run_folder.SCENARIO} has been edited")
    _check_population(original, scenario, population)
    absent, notes = without(scenario, population)
    versions = changed_versions(original.info)
    reruns = {"again": scenario} if versions else {}
    reruns["without"] = absent
    honest = made_honest(scenario, population)
    if honest.plain() != scenario.plain() or honest.populations[population].intent != "honest":
        reruns["honest"] = honest
    if scenario.record.answers < 1:
        notes.append(f"The run recorded the answers of {scenario.record.answers:.0%} of accounts.")

    _check_folder(folder, source, force=force)
    with locked(folder):
        run_folder.clear(folder, _ENTRIES[: -len(_RUNS)])
        for name in _RUNS:
            if run_folder.is_run(folder / name):
                _discard(folder / name)
        manifest = {"run": str(source.resolve()), "without": population}
        write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")
        made = {}
        for place, (name, settings) in enumerate(reruns.items()):
            report = progress and partial(_share_done, progress, place, len(reruns))
            made[name] = runner.run(settings, folder / name, progress=report)
            if name == "again":
                _check_same(original, made[name], versions)
        if _members(made["without"], population):
            raise InputError(f"{population} cannot be removed: the environment brings it back")
        found = Explanation(
            population, original, made["without"], made.get("honest", original), notes
        )
        write_atomically(folder / "changed.csv", to_csv(found.changed[CHANGED]))
        write_atomically(folder / "metrics.csv", to_csv(found.metrics))
        write_atomically(folder / "accounts.csv", to_csv(found.accounts))
        write_atomically(folder / "report.html", causes.html(found))
    return found


def _share_done(progress: Callable[[float], None], place: int, runs: int, done: float) -> None:
    progress((place + done) / runs)


def _members(run: Run, population: str) -> int:
    return len(run.table("agents", ["agent"], population=population))


def _check_population(run: Run, scenario: Scenario, population: str) -> None:
    if population in scenario.populations:
        if not _members(run, population):
            raise InputError(f"{population} never had an account in this run, so it caused nothing")
    elif population in set(run.table("agents", ["population"])["population"]):
        raise InputError(f"{population} comes with the environment, and cannot be removed")
    else:
        hint = suggest(population, scenario.populations)
        raise InputError(f"the run has no population {population!r}. {hint}")


def _check_folder(folder: Path, source: Path, *, force: bool) -> None:
    if source.resolve() in [(folder / name).resolve() for name in ("", *_RUNS)]:
        raise InputError(f"this would overwrite {source}. Choose another folder for --out.")
    taken = [name for name in _ENTRIES if (folder / name).exists()]
    if taken and not (folder / MANIFEST).exists():
        raise InputError(f"{folder} has a {taken[0]} of its own. Choose another folder.")
    if taken and not force:
        raise InputError(f"{folder} holds earlier results. Choose another, or use --force.")


def _discard(folder: Path) -> None:
    """Remove an earlier rerun, and leave what else the user keeps there."""
    run_folder.clear(folder)
    run_folder.clear(folder, [run_folder.CHECKPOINT])
    with suppress(OSError):
        folder.rmdir()


def _check_same(original: Run, again: Run, versions: str) -> None:
    repeated = Explanation("", original, again, again, [])
    if repeated.conduct_matters:
        raise InputError(
            f"another version wrote {original.path} ({versions}), and this one gives other results "
            f"from the same seed. Explain {again.path}, which it has just run, into a new folder."
        )
