"""Finds what one population caused, by running the same seed without it."""

import json
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from ...analysis import Run, load_run
from ...analysis.causes import CHANGED, Explanation, harms
from ...analysis.report import causes
from ...core import run_folder
from ...core.errors import InputError, suggest
from ...core.outputs import Folder
from ...formats.spreadsheet import to_csv
from .. import runner
from ..inputs import relative
from ..loader import validate
from ..saved import changed_versions, check_is_run, saved_scenario
from ..schema import Scenario
from .counterfactuals import made_honest, without
from .store import discard_run, locked

MANIFEST = "explain.json"
_RUNS = ("without", "honest", "again")
_RESULTS = ("changed.csv", "metrics.csv", "accounts.csv", run_folder.REPORT)


def explain(
    run: str | Path,
    population: str,
    out: str | Path,
    *,
    seeds: int = 5,
    force: bool = False,
    trust: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Explanation:
    """Run a finished run's seed again without a population, and again with it honest.

    `out` gets both runs, tables of what changed, and a report. The verdict compares the effect
    with its spread over so many `seeds`, each further one of which takes two more runs. `trust`
    runs the plug-ins of a folder that another person wrote.
    """
    source, folder = Path(run), Path(out)
    if seeds < 1:
        raise InputError(f"explain needs at least one seed, not {seeds}")
    check_is_run(source)
    original = load_run(source)
    if original.status != "finished":
        raise InputError(f"{source} has not finished. First: crowdproof resume {source}")
    scenario = validate(
        saved_scenario(source, "A rerun would differ for that reason too.", trust=trust)
    )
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

    if source.resolve() in [(folder / name).resolve() for name in ("", *_RUNS)]:
        raise InputError(f"this would overwrite {source}. Choose another folder for --out.")
    files = Folder(folder, scenario.input_files())
    files.check([MANIFEST, *_RESULTS], force=force)
    for name in _RUNS:
        if run_folder.is_run(folder / name) and not files.wrote(MANIFEST):
            raise InputError(f"{folder} has a run named {name} of its own. Choose another folder.")
        run_folder.check_free(folder / name, (), scenario.input_files())
    with locked(folder):
        files.remove(reversed(_RESULTS))
        manifest = {"run": relative(str(source.resolve()), folder), "without": population}
        files.write(MANIFEST, json.dumps(manifest, indent=2) + "\n", before=run_folder.REPORT)
        for name in _RUNS:
            discard_run(folder / name)
        made, places = {}, count()

        def rerun(settings: Scenario, path: Path) -> Run:
            runs = len(reruns) + 2 * (seeds - 1)
            report = progress and partial(_share_done, progress, next(places), runs)
            return runner.run(settings, path, progress=report)

        for name, settings in reruns.items():
            made[name] = rerun(settings, folder / name)
            if name == "again":
                _check_same(original, made[name], versions)
        if _members(made["without"], population):
            raise InputError(f"{population} cannot be removed: the environment brings it back")
        others = []
        for seed in range(scenario.seed + 1, scenario.seed + seeds):
            with TemporaryDirectory() as scratch:
                as_run, twin = (
                    rerun(settings.replace(seed=seed), Path(scratch, name))
                    for name, settings in (
                        ("run", scenario),
                        ("twin", reruns.get("honest", absent)),
                    )
                )
                others.append(harms(as_run, twin, population))
        found = Explanation(
            population, original, made["without"], made.get("honest", original), notes, others
        )
        tables = map(to_csv, (found.changed[CHANGED], found.metrics, found.accounts))
        files.save(dict(zip(_RESULTS, [*tables, causes.html(found)], strict=True)), force=True)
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


def _check_same(original: Run, again: Run, versions: str) -> None:
    repeated = Explanation("", original, again, again, [])
    if repeated.conduct_matters:
        raise InputError(
            f"another version wrote {original.path} ({versions}), and this one gives other results "
            f"from the same seed. Explain {again.path}, which it has just run, into a new folder."
        )
