"""Reads the questions of a Qualtrics survey file (`.qsf`), in the order of its flow.

The format is undocumented JSON written by PHP, so any collection can be a list or a mapping,
and anything can be `null`, `false` or absent.
"""

import json
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.files import read_text
from .check import Check

_FILE_BYTES = 50_000_000
_SLIDER_POINTS = 11
_TYPE_NAMES = {
    "TE": "text entry", "RO": "rank order", "CS": "constant sum", "SBS": "side by side",
    "PGR": "pick, group and rank", "DD": "drill down", "HL": "highlight", "HotSpot": "hot spot",
    "HeatMap": "heat map", "Draw": "signature", "FileUpload": "file upload", "Timing": "timing",
    "Meta": "browser information", "Captcha": "captcha", "SS": "graphic slider",
    "MaxDiff": "MaxDiff", "MC": "multiple choice", "Matrix": "matrix", "Slider": "slider",
}  # fmt: skip
_INLINE = ("a", "b", "em", "font", "i", "span", "strong", "sub", "sup", "u")
_SEVERAL = ("MAVR", "MAHR", "MACOL", "MSB", "MultipleAnswer")
_LOCATOR = re.compile(r"q://(?:\d+_)?(QID[^/]+)/Selectable(?:Choice|Answer)/(.+)")


@dataclass(frozen=True)
class Question:
    """A multiple-choice question, a row of a matrix, or a slider."""

    id: str
    """Its column in a response export."""
    text: str
    options: tuple[str, ...]
    stem: str = ""
    """For a row, the text above its matrix."""
    matrix: str = ""
    """For one of several rows, the id of its matrix."""
    block: str = ""
    several: bool = False
    """Whether several options can be ticked."""
    passages: tuple[str, ...] = ()
    """The text blocks between the question before and this one."""
    keyed: tuple[int, ...] = ()
    """The options that the survey's scoring, validation or logic treats as the right ones."""
    codes: tuple[str, ...] = ()
    """The number that stands for each option in a numeric export. A slider has none."""

    @property
    def wording(self) -> str:
        """All that there is to read, apart from a stem that other rows share."""
        return self.text if self.matrix else f"{self.stem} {self.text}".strip()


@dataclass(frozen=True)
class QualtricsSurvey:
    questions: tuple[Question, ...]
    """Everything that is answered by choosing, checks included. A matrix gives one for each row."""
    checks: tuple[Check, ...]
    """The likely attention checks, each with the answer that it is taken to want."""
    undecided: tuple[Question, ...]
    """Likely checks whose answer the file does not give away."""
    skipped: Mapping[str, str]
    """The other questions by id, each with its type in words."""


def read_questions(path: str | Path) -> QualtricsSurvey:
    """The survey, with none of its questions taken for a check yet."""
    elements = _elements(Path(path))
    payloads = {
        str(payload.get("QuestionID") or element.get("PrimaryAttribute")): payload
        for element in elements["SQ"]
        if (payload := _mapping(element.get("Payload")))
    }
    keyed = _keyed_choices([element for kind in ("FL", "BL", "SQ") for element in elements[kind]])
    questions: list[Question] = []
    skipped: dict[str, str] = {}
    names: Counter[str] = Counter()
    passages: list[str] = []

    def unique(name: str) -> str:
        names[name] += 1
        return name if names[name] == 1 else unique(f"{name}#{names[name]}")

    for block, qid in _running_order(elements, list(payloads)):
        payload = payloads[qid]
        tag = _text(payload.get("DataExportTag")) or qid
        if payload.get("QuestionType") == "DB":
            passages.append(_text(payload.get("QuestionText")))
        elif found := _questions(payload, tag, keyed[qid] | _rewarded(payload), payloads):
            for question in found:
                questions.append(
                    replace(question, id=unique(question.id), block=block, passages=tuple(passages))
                )
                passages = []
        else:
            skipped[unique(tag)] = _type_name(payload)
    return QualtricsSurvey(tuple(questions), (), (), skipped)


def _elements(path: Path) -> defaultdict[str, list[dict[str, Any]]]:
    try:
        document = json.loads(read_text(path, _FILE_BYTES), strict=False)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: not a Qualtrics survey file, which is JSON: {error.msg}"
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(f"{path} is nested too deeply, or holds too long a number") from None
    if "SurveyElements" not in _mapping(document):
        raise InputError(
            f"{path} is not a Qualtrics survey file: it has no SurveyElements. "
            "Export one with Tools > Import/Export > Export survey."
        )
    by_kind = defaultdict(list)
    for element in _records(document["SurveyElements"]):
        by_kind[str(element.get("Element"))].append(element)
    return by_kind


def _running_order(
    elements: Mapping[str, list[dict[str, Any]]], qids: list[str]
) -> Iterator[tuple[str, str]]:
    """Each question once, after its block's name. Every branch and every arm is followed."""
    blocks = [block for element in elements["BL"] for block in _records(element.get("Payload"))]
    if not blocks:
        yield from (("", qid) for qid in qids)
    blocks = [block for block in blocks if block.get("Type") != "Trash"]
    by_id = {str(block.get("ID")): block for block in blocks}
    flow = [str(step.get("ID")) for step in _walk(elements["FL"])]
    unseen = set(qids)
    for block in [by_id[name] for name in dict.fromkeys(flow) if name in by_id] or blocks:
        for entry in _records(block.get("BlockElements")):
            if (qid := str(entry.get("QuestionID"))) in unseen:
                unseen.remove(qid)
                yield _text(block.get("Description")), qid


def _questions(
    payload: dict[str, Any], tag: str, keyed: set[str], payloads: Mapping[str, dict[str, Any]]
) -> list[Question]:
    kind, selector = payload.get("QuestionType"), payload.get("Selector")
    text = _text(payload.get("QuestionText"))
    several = selector in _SEVERAL or payload.get("SubSelector") in _SEVERAL
    choices = _carried_forward(payload, payloads) | _labels(payload, "Choices", "ChoiceOrder")
    if kind == "MC" and len(choices) > 1:
        wanted = tuple(place for place, key in enumerate(choices) if key in keyed)
        codes = _codes(payload, choices)
        return [Question(tag, text, _options(choices), several=several, keyed=wanted, codes=codes)]
    if kind == "Slider":
        columns = _slider_points(_mapping(payload.get("Configuration")))
    elif kind == "Matrix" and selector in ("Likert", "Bipolar", "Profile"):
        columns = _labels(payload, "Answers", "AnswerOrder")
    else:
        return []
    own_tags = _mapping(payload.get("ChoiceDataExportTags"))
    rows = []
    for key, statement in choices.items():
        if selector == "Profile":  # Each row has its own scale.
            own = {**payload, "Answers": _mapping(payload.get("Answers")).get(key)}
            columns = _labels(own, "Answers", "AnswerOrder")
        if len(columns) > 1:
            rows.append(
                Question(
                    _text(own_tags.get(key)) or f"{tag}_{key}",
                    statement or text,
                    _options(columns),
                    stem=text if statement else "",
                    matrix=tag if len(choices) > 1 else "",
                    several=several,
                    keyed=tuple(
                        n for n, column in enumerate(columns) if f"{key}/{column}" in keyed
                    ),
                    codes=_codes(payload, columns) if kind == "Matrix" else (),
                )
            )
    return rows


def _labels(payload: Mapping[str, Any], field: str, order_field: str) -> dict[str, str]:
    """The text of each choice or column by its key, in the order shown."""
    entries = _mapping(payload.get(field))
    order = [key for key in map(str, _mapping(payload.get(order_field)).values()) if key in entries]
    return {
        key: _text(entry.get("Display") if isinstance(entry := entries[key], dict) else entry)
        for key in [*order, *entries]
    }


def _options(labels: Mapping[str, str]) -> tuple[str, ...]:
    """A scale often labels only its ends. A blank option goes by its position."""
    return tuple(label or str(place) for place, label in enumerate(labels.values(), start=1))


def _codes(payload: Mapping[str, Any], labels: Mapping[str, str]) -> tuple[str, ...]:
    recoded = _mapping(payload.get("RecodeValues"))
    return tuple(str(recoded.get(key, key)) for key in labels)


def _carried_forward(
    payload: Mapping[str, Any], payloads: Mapping[str, dict[str, Any]]
) -> dict[str, str]:
    """Choices that come from an earlier question. All of them, as if none had been ruled out."""
    locator = str(_mapping(payload.get("DynamicChoices")).get("Locator"))
    source = re.match(r"q://(QID[^/]+)/ChoiceGroup", locator)
    labels = _labels(payloads.get(source[1], {}), "Choices", "ChoiceOrder") if source else {}
    return {f"x{key}": label for key, label in labels.items()}


def _slider_points(configuration: Mapping[str, Any]) -> dict[str, str]:
    try:
        low = float(configuration.get("CSSliderMin") or 0)
        high = float(configuration.get("CSSliderMax", configuration.get("StarCount", 100)))
        steps = min(max(round(high - low), 0), _SLIDER_POINTS - 1)
    except (TypeError, ValueError, OverflowError):
        return {}
    steps = _SLIDER_POINTS - 1 if 0 < high - low <= 1 else steps
    return {str(n): f"{low + (high - low) * n / max(steps, 1):g}" for n in range(steps + 1)}


def _keyed_choices(elements: list[dict[str, Any]]) -> defaultdict[str, set[str]]:
    """By question, the choices whose absence the survey's logic looks for, as it does to screen
    out those who fail a check."""
    keyed = defaultdict(set)
    for step in _walk(elements):
        found = _LOCATOR.fullmatch(str(step.get("ChoiceLocator")))
        if found and "NotSelected" in (step.get("Operator"), step.get("Condition")):
            keyed[found[1]].add(found[2])
    return keyed


def _rewarded(payload: Mapping[str, Any]) -> set[str]:
    """The choices that score a point, or that validation insists on."""
    scored = {
        "/".join(str(grade[key]) for key in ("ChoiceID", "AnswerID") if key in grade)
        for grade in _records(payload.get("GradingData"))
        if any(re.match(r"[\d.]*[1-9]", str(n)) for n in _mapping(grade.get("Grades")).values())
    }
    return scored | {
        found[2]
        for rule in _walk(payload.get("Validation"))
        if rule.get("Operator") == "Selected"
        and (found := _LOCATOR.fullmatch(str(rule.get("ChoiceLocator"))))
    }


def _type_name(payload: Mapping[str, Any]) -> str:
    kind, selector = str(payload.get("QuestionType")), str(payload.get("Selector"))
    if kind == "Matrix" and selector in _TYPE_NAMES:
        return f"{_TYPE_NAMES[selector]} matrix"
    if kind in ("MC", "Matrix", "Slider"):
        return f"{_TYPE_NAMES[kind]} with nothing to choose between"
    return _TYPE_NAMES.get(kind, f"type {_text(kind)}")


def _mapping(value: object) -> dict[str, Any]:
    """PHP writes a mapping whose keys are 0, 1, 2, ... as a list."""
    if isinstance(value, list):
        return {str(place): inner for place, inner in enumerate(value)}
    return value if isinstance(value, dict) else {}


def _records(value: object) -> list[dict[str, Any]]:
    return [inner for inner in _mapping(value).values() if isinstance(inner, dict)]


def _walk(value: object) -> Iterator[dict[str, Any]]:
    """Every mapping inside a value, in the order written."""
    waiting = [value]
    while waiting:
        if isinstance(current := waiting.pop(), dict):
            yield current
        waiting += reversed(_mapping(current).values())


def _text(html: object) -> str:
    if isinstance(html, bool) or not isinstance(html, str | int | float):
        return ""
    from bs4 import BeautifulSoup

    # The parser raises on a marked section that it does not know, as Word's pastes can hold.
    with warnings.catch_warnings(action="ignore"):  # An option can look like a file's name.
        page = BeautifulSoup(str(html).replace("<![", "<!-["), "html.parser")
    for tag in page.find_all(lambda tag: tag.name not in _INLINE):
        tag.insert_before(f" {tag.get('alt') or ''} " if tag.name == "img" else " ")
        tag.insert_after(" ")
    # JSON can hold half of a surrogate pair, which no file can be written with.
    visible = page.get_text().encode(errors="replace").decode()
    return " ".join(visible.replace("\u200b", "").split())
