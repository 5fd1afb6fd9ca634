"""`inspect`: who among a real job's workers is suspect."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..analysis.report.inspection import findings, inspection_page
from ..core.job import Job
from ..formats.options import ReadOptions, takes_read_options
from ..formats.reading import KnownLabels, Table, read
from ..formats.spreadsheet import check_outputs, to_csv
from ..inference.inspection import Inspection, inspect_answers
from .origin import Origin
from .saving import files_among, save_texts

REPORT = "report.html"
_FILES = ("workers.csv", "check_next.csv", "disputes.csv", "inspect.json", REPORT)


@dataclass(frozen=True)
class InspectionReport(Inspection):
    """An `Inspection` that knows which files it is about, and can be saved."""

    _origin: Origin
    _models: tuple[Path, ...]

    @property
    def findings(self) -> list[str]:
        """The report's opening, as plain text."""
        return findings(self._summary())

    def save(self, folder: str | PathLike[str], *, force: bool = False) -> None:
        """Write the tables, `inspect.json` and `report.html` into a folder."""
        origin, facts = self._origin, self._summary()
        models = [word for path in self._models for word in ("--models", path)]
        gold = origin.known or "checked.csv"
        again = origin.command("inspect", *models, "--gold", gold, "--out", folder, "--force")
        page = inspection_page(
            origin.name, facts, self.workers, self.check_next, self.disputes, command=again
        )
        tables = (self.workers.drop(columns="answers").round(6), self.check_next, self.disputes)
        as_json = json.dumps(facts, indent=2, ensure_ascii=False) + "\n"
        texts = dict(zip(_FILES, [*map(to_csv, tables), as_json, page], strict=True))
        save_texts(Path(folder), texts, (*origin.files, *self._models), force=force)

    def _summary(self) -> dict[str, Any]:
        blocs = self.blocs.astype(object).where(self.blocs.notna(), None)
        return {
            "ring": self.ring,
            "sure": self.sure,
            "alpha": self.alpha,
            "type": self.type,
            "tasks": self.n_tasks,
            "workers": len(self.workers),
            "answers": int(self.workers["answers"].sum()),
            "blocs": blocs.to_dict("records"),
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
    force: bool = False,
    **options: Any,
) -> InspectionReport:
    """Look for rings, guessers, speeders, copied accounts and pasted answers.

    `gold` holds known labels, and `models` holds language models' answers to the same tasks. With
    `out`, the result is saved in that folder. The other keywords are those of `ReadOptions`.
    """
    reading = ReadOptions.of(**options)
    if out is not None:
        inputs = files_among(answers, gold, models)
        check_outputs([Path(out, name) for name in _FILES], inputs, force=force)
    job = read(answers, reading, gold=gold, models=models)
    found = inspect_answers(job)
    report = InspectionReport(
        **vars(replace(found, notes=[*job.notes, *found.notes])),
        _origin=Origin.of(answers, gold, reading),
        _models=files_among(models),
    )
    if out is not None:
        report.save(out, force=force)
    return report
