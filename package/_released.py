"""Keeps modules that have moved since a release importable where they were."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_MOVED = {
    "agents.activity": "agents.worker.activity",
    "agents.memory": "agents.attacker.memory",
    "agents.respondent_opinions": "agents.respondent.opinions",
    "core.spreadsheet": "formats.spreadsheet",
    "core.tables": "formats.tables",
    "environments.environment": "environments.base.environment",
    "environments.turns": "environments.base.turns",
    "environments.world": "environments.base.world",
    "environments.museum.corpus": "formats.corpus",
    "environments.survey.questionnaire": "formats.questionnaire",
    "inference.checks.check": "formats.check",
    "inference.checks.files": "formats.check_files",
    "inference.checks.qsf": "inference.checks.qsf_checks",
    "inference.components.retrain": "inference.retrieval.retrain",
    "inference.defences.anchored": "inference.defences.visitor_mixture",
    "inference.screening.labels": "formats.responses.labels",
    "inference.screening.responses": "formats.responses.reader",
    "inference.truth.files": "formats.answers.reader",
}


class _Finder:
    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        package, _dot, inner = name.partition(".")
        if package == __package__ and inner in _MOVED:
            return ModuleSpec(name, self, origin=f"{package}.{_MOVED[inner]}")  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        sys.modules[module.__name__] = import_module(str(module.__spec__.origin))


def install() -> None:
    sys.meta_path.append(_Finder())
