"""`inspect`: who among a real job's workers is suspect."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..analysis.report.inspection import background, findings, inspection_page
from ..core.job import Job
from ..core.outputs import Folder
from ..core.run_folder import REPORT
from ..formats.options import ReadOptions, takes_read_options
from ..formats.reading import KnownLabels, Table, read
from ..formats.spreadsheet import to_csv
from ..formats.tables import release_memory
from ..inference.inspection import CHECKS, Inspection, inspect_answers
from .origin import Origin
from .saving import files_among, save_texts

_TABLES = ("workers", "changed", "check_next", "disputes")
_FILES = (*(f"{name}.csv" for name in _TABLES), "inspect.json", REPORT)


@dataclass(frozen=True)
class InspectionReport(Inspection):
    """An `Inspection` that knows which files it is about, and can be saved."""

    _origin: Origin
    _more: dict[str, Path]

    @property
    def findings(self) -> list[str]:
        """What the report says, as plain text."""
        facts = self._summary()
        return [*findings(facts, self.workers), *background(facts)]

    def save(self, folder: str | PathLike[str], *, force: bool = False) -> None:
        """Write the tables, `inspect.json` and `report.html` into a folder."""
        origin, facts = self._origin, self._summary()
        more = [word for option in self._more.items() for word in option]
        gold = origin.known or "checked.csv"
        again = origin.command("inspect", *more, "--gold", gold, "--out", folder, "--force")
        tables = {name: getattr(self, name) for name in _TABLES}
        page = inspection_page(origin.name, facts, tables, command=again)
        as_csv = [to_csv(table.round(6)) for table in tables.values()]
        as_json = json.dumps(facts, indent=2, ensure_ascii=False) + "\n"
        texts = dict(zip(_FILES, [*as_csv, as_json, page], strict=True))
        save_texts(Path(folder), texts, (*origin.files, *self._more.values()), force=force)

    def _summary(self) -> dict[str, Any]:
        blocs = self.blocs.astype(object).where(self.blocs.notna(), None)
        return {
            "ring": self.ring,
            "sure": self.sure,
            "could_miss": self.could_miss,
            "least_lies": self.least_lies,
            "named": int((self.workers["reasons"] != "").sum()),
            "changed": len(self.changed),
            "alpha": self.alpha,
            "alpha_interval": self.alpha_interval,
            "type": self.type,
            "tasks": self.n_tasks,
            "workers": len(self.workers),
            "answers": int(self.workers["answers"].sum()),
            "blocs": blocs.to_dict("records"),
            "camps": self.camps.to_dict("records"),
            "suspects": dict(self.suspects),
            "notes": self.notes,
        }


@takes_read_options
def inspect(
    answers: Table | Job,
    out: str | PathLike[str] | None = None,
    *,
    gold: KnownLabels | None = None,
    models: Table | None = None,
    history: Table | None = None,
    check: int = CHECKS,
    force: bool = False,
    **options: Any,
) -> InspectionReport:
    """Look for rings, guessers, speeders, copied accounts and pasted answers.

    `gold` holds known labels, and `models` holds language models' answers to the same tasks.
    `history` holds earlier answers, which count as evidence. `check` is how many tasks to list for
    checking. With `out`, the result is saved in that folder. The other keywords are those of
    `ReadOptions`.
    """
    reading = ReadOptions.of(**options)
    if out is not None:
        inputs = files_among(answers, gold, models, history)
        Folder(out, inputs).check(_FILES, force=force)
    job = read(answers, reading, gold=gold, models=models, history=history)
    release_memory()
    found = inspect_answers(job, check=check)
    more = {"--models": models, "--history": history}
    report = InspectionReport(
        **vars(replace(found, notes=[*job.notes, *found.notes])),
        _origin=Origin.of(answers, gold, reading),
        _more={flag: path for flag, one in more.items() for path in files_among(one)},
    )
    if out is not None:
        report.save(out, force=force)
    return report
