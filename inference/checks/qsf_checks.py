"""Picks out the likely attention checks among a survey's questions, and what each wants."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...formats.check import Check
from ...formats.qsf import QualtricsSurvey, Question, read_questions
from .numerals import SUM, place_of, with_digits, worked_out
from .qsf_orders import Answer, instructed, named_options, tokens
from .recognition import looks_like_check

_IMC_WORDS = 40
_PASSAGE_REACH = 10
"""How many questions later an instruction in a text block can still apply."""
_SCALE_ITEMS = 4
"""So many questions named `attention` measure attention, and do not check it."""

_LABEL = re.compile(
    r"attent(?!at)|aufmerksam|(?:att|atten|bot|quality|comprehension|instruction) ?(?:check|chk)"
    r"|\b(?:attn|atcheck|acq?|imc|catch|trap|bogus|infrequency)\b"
)
_CONSENT = re.compile(r"\bconsent|\bagree to (?:participate|take part)|\bvoluntary\b")
_ADMISSION = re.compile(
    r"attention (?:check|test|filter)|(?:this|following) (?:question|item) is (?:a|an|to|just)\b"
    r"|(?:test|check) your attention|regardless of (?:your|what|how)|ignore (?:the|this)"
)
_ON_READING = re.compile(
    r"(?:you|who) (?:\w+ )?read|skim|attenti|regardless|instead|ignor|careless"
)
_POSITION = re.compile(
    r"\b(?:select|choos|pick|click|mark|tick|take)\w* (?:on )?the (?:(?:very|far) )?(?:"
    r"(?P<before>first|second|third|fourth|fifth|last|middle|left|right(?=.?most)|top|bottom)"
    r"(?:.?most)? (?:\w+ )?(?:option|answer|choice|response|button|box|circle|one)\b"
    r"(?P<backwards> from the (?:right|bottom|end))?(?! (?:that|which))"
    r"|\w+ (?:that is )?(?:f[ua]rthest (?:to|on) the|on the far|in the) "
    r"(?P<after>left|right|middle))"
)
_SUM = re.compile(rf"(?:what is|what's|what does|how much is|^) ?{SUM} ?(?:[=?]|equal)")
_IMPOSSIBLE = re.compile(
    r"fatal heart attack|leprechaun|february (?:30|31)|(?:30|31)\w* of february|eat cement"
    r"|never (?:brushed my teeth|used a computer)|\b(?:i|you)\b.*\b(?:on|to) (?:the moon|mars)\b"
    r"|every country in the world|not understand a word of english|travel\w* back in time"
)
_WISH = re.compile(r"\b(?:would|will|want|like|should|believe|think|wish)\b")
_DENIAL = re.compile(r"(?<!nor )(?<!or )disagree|^no\b|never|false|not at all|untrue")
_THIS_OPTION = re.compile(r"(?:please )?(?:select|choose|pick|click|tick|check) this\b(?!.* if )")


def read_qsf(path: str | Path) -> QualtricsSurvey:
    """A Qualtrics survey file's questions, and the likely attention checks among them.

    The trash, and blocks that the flow never reaches, are not part of the survey.
    """
    survey = read_questions(path)
    checks, undecided = find_checks(survey.questions)
    return replace(survey, checks=checks, undecided=undecided)


def find_checks(questions: Sequence[Question]) -> tuple[tuple[Check, ...], tuple[Question, ...]]:
    """The likely checks, and the likely checks whose answer cannot be told."""
    checks, undecided = [], []
    labelled = _labelled(questions)
    passage, reach = "", 0
    for question in questions:
        for text in question.passages:
            # A block just before a question is addressed to it, even if it does not say why.
            if looks_like_check(text) or (text is question.passages[-1] and not reach):
                passage, reach = text, _PASSAGE_REACH if looks_like_check(text) else 1
        text, lowered = question.wording, question.wording.casefold()
        suspect = question.id in labelled or (
            looks_like_check(text) and not _CONSENT.search(lowered)
        )
        answer = _own_answer(question, suspect)
        if answer is None and reach and not _CONSENT.search(f"{passage} {text}".casefold()):
            is_labelled = question.id in labelled
            admitted = is_labelled or looks_like_check(passage)
            answer = instructed(
                passage, question.options, suspect=admitted, plainly=not is_labelled
            )
            if answer:
                text, reach = f"{passage} {text}", 0
        reach = max(reach - 1, 0)
        if answer is None and suspect:
            answer = _implied(question, question.id in labelled)
        if answer:
            is_imc = answer.kind == "instructed" and len(text.split()) >= _IMC_WORDS
            kind = "imc" if is_imc else answer.kind
            checks.append(
                Check(question.id, kind, text, question.options, answer.correct, answer.need)
            )
        elif question.id in labelled or (suspect and "attention check" in lowered):
            undecided.append(question)
    return tuple(checks), tuple(undecided)


def _labelled(questions: Sequence[Question]) -> set[str]:
    """The questions that their author named, or put in a block named, as a check."""

    def stem(name: str) -> str:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", name).casefold().strip()
        return spaced if _LABEL.search(spaced) else ""

    found = set()
    for names in ([q.id for q in questions], [q.block for q in questions]):
        stems = list(map(stem, names))
        counts = Counter(stems)
        found |= {
            question.id
            for question, name in zip(questions, stems, strict=True)
            if name and (counts[name] < _SCALE_ITEMS or "check" in name)
            # A matrix that is named for a check hides one among its rows.
            if not (question.matrix and name in (stem(question.matrix), stem(question.block)))
        }
    return found


def _own_answer(question: Question, suspect: bool) -> Answer | None:
    """What the question's text asks for in so many words."""
    text, options = question.wording.casefold(), question.options
    if _CONSENT.search(text) and not suspect:
        return None
    if len(text.split()) >= _IMC_WORDS and _ON_READING.search(text) and not suspect:
        answer = instructed(text, options, suspect=True, plainly=True)
    else:
        answer = instructed(text, options, suspect=suspect)
    if answer:
        return answer
    if (found := _POSITION.search(text)) and (suspect or not re.search(r"\bif\b", text)):
        place = place_of(found["before"] or found["after"], len(options))
        if place < len(options):
            return Answer(((~place if found["backwards"] else place) % len(options),))
    if found := _SUM.search(re.sub(r"(?<=\d)-(?=\d)", " - ", with_digits(text))):
        result = [str(worked_out(found))]
        if right := [n for n, option in enumerate(options) if tokens(option) == result]:
            return Answer(tuple(right), kind="arithmetic")
    is_bogus = len(text.split()) < _IMC_WORDS and _IMPOSSIBLE.search(text)
    denials = [n for n, option in enumerate(options) if _DENIAL.search(option.casefold())]
    if is_bogus and denials and not _WISH.search(text):
        return Answer(tuple(denials), kind="bogus")
    right = [n for n, option in enumerate(options) if _THIS_OPTION.match(option.casefold())]
    return Answer(tuple(right)) if len(right) == 1 else None


def _implied(question: Question, labelled: bool) -> Answer | None:
    """For a likely check that gives no plain order: the survey's own key, or the one option that
    the text names."""
    if 0 < len(question.keyed) < len(question.options):
        return Answer(question.keyed, "all" if question.several else "any", "other")
    named = {option for _, _, option in named_options(tokens(question.wording), question.options)}
    is_check = labelled or _ADMISSION.search(question.wording.casefold())
    return Answer(tuple(named)) if is_check and len(named) == 1 else None
