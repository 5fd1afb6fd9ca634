"""A questionnaire from a designer's own file."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from ..core import limits
from ..core.document import parse
from ..core.errors import InputError, SettingError
from ..core.files import read_text
from ..core.mistakes import validating
from ..core.words import some_of
from .qsf import QualtricsSurvey, Question
from .questionnaire import Contents, Item, Questionnaire
from .responses.names import is_marked_reversed

_LONGEST_SCALE = 12
"""A longer list of options, such as one of countries, is no scale."""
_OFF_SCALE = re.compile(r"n/a\b|not applicable|(?:i )?(?:don.t know|prefer not to)")
_ASSENT = re.compile(r"^yes\b|^always\b|(?<!not )\b(?:agree|true|satisfied|likely)\b(?! nor)")
_DISSENT = re.compile(r"\b(?:not?|never|dis\w+|un\w+|false)\b|n't")


def read_questionnaire(path: Path, read_qsf: Callable[[Path], QualtricsSurvey]) -> Contents:
    """`read_qsf` is what tells a Qualtrics survey's checks from its items."""
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    return _from_yaml(path) if is_yaml else _from_qualtrics(path, read_qsf(path))


def _from_yaml(path: Path) -> Contents:
    document = parse(read_text(path, limits.SCENARIO_BYTES), str(path), path.parent)
    values = document.values
    try:
        with validating():
            if not isinstance(values, dict) or "items" not in values:
                raise InputError("a questionnaire needs the key 'items'")
            return Questionnaire.model_validate(values).contents()
    except SettingError as error:
        raise document.locate(error) from None


def _from_qualtrics(path: Path, survey: QualtricsSurvey) -> Contents:
    checks = {check.id for check in survey.checks}
    undecided = {question.id for question in survey.undecided}
    skipped = dict(survey.skipped)
    items = []
    for question in survey.questions:
        if question.id in checks:
            continue
        if question.id in undecided:
            skipped[question.id] = "likely check with no known answer"
        elif question.several:
            skipped[question.id] = "choice of several answers"
        elif len(question.options) > _LONGEST_SCALE:
            skipped[question.id] = f"list of more than {_LONGEST_SCALE} options"
        else:
            items.append(_item(question))
    by_type = defaultdict(list)
    for name, kind in skipped.items():
        by_type[kind].append(name)
    notes = [f"{path.name}: skipped {kind}: {some_of(names)}" for kind, names in by_type.items()]
    return Contents(items, list(survey.checks), notes)


def _item(question: Question) -> Item:
    """A matrix's rows share a topic, and so do a block's questions with equally many options."""
    on_scale = tuple(one for one in question.options if not _OFF_SCALE.match(one.casefold()))
    options = on_scale if len(on_scale) > 1 else question.options
    first, last = options[0].casefold(), options[-1].casefold()
    if _ASSENT.search(first) and not _DISSENT.search(first) and _DISSENT.search(last):
        options = options[::-1]
    topic = question.matrix or f"{question.block or 'questions'} ({len(options)} options)"
    reverse = is_marked_reversed(question.id) or question.text.endswith("(R)")
    return Item(question.id, question.wording, options, topic, reverse)
