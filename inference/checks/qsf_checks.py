"""Picks out the likely attention checks among a survey's questions, and what each wants."""

import operator
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .check import Check
from .recognition import looks_like_check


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

    @property
    def wording(self) -> str:
        """All that there is to read, apart from a stem that other rows share."""
        return self.text if self.matrix else f"{self.stem} {self.text}".strip()


class _Answer(NamedTuple):
    correct: tuple[int, ...]
    need: Literal["any", "all"] = "any"
    kind: str = "instructed"


_IMC_WORDS = 40
_PASSAGE_REACH = 10
"""How many questions later an instruction in a text block can still apply."""
_SCALE_ITEMS = 4
"""So many questions named `attention` measure attention, and do not check it."""

_LABEL = re.compile(
    r"attent(?!at)|aufmerksam|(?:att|atten|bot|quality|comprehension|instruction) ?(?:check|chk)"
    r"|\b(?:attn|att|atcheck|acq?|imc|catch|trap|bogus|infrequency)\b"
)
_CONSENT = re.compile(r"\bconsent|\bagree to (?:participate|take part)|\bvoluntary\b")
_ADMISSION = re.compile(
    r"attention (?:check|test|filter)|(?:this|following) (?:question|item) is (?:a|an|to|just)\b"
    r"|(?:test|check) your attention|regardless of (?:your|what|how)|ignore (?:the|this)"
)
_WORD = re.compile(
    r"""\d+(?:\.\d+)?|\w+(?:'\w+)*|(?<!\w)[.!?](?!\w)|[.!?](?=\s|$)|[^\w\s,.:;!?()-]"""
)
_QUOTES = frozenset("\"'“”„«»")
_COMMANDS = frozenset(
    """select choose pick click mark tick check answer respond press indicate rate put enter
    move drag slide set give must selecting choosing picking clicking marking ticking checking answering
    responding wähle wählen kreuzen klicken seleccione selecciona elija marque sélectionnez
    choisissez cochez selecione escolha seleziona selecteer kies""".split()  # noqa: SIM905
)
_FILLERS = frozenset(
    """the a an only just simply both on to for with as by this that it here below please now item
    question statement row line one option options answer answers response category choice box
    button circle bubble number value word color colour labeled labelled marked says reads saying
    be 1 slider bar scale point following you sie bitte hier la le de opción""".split()  # noqa: SIM905
)
_CONDITIONS = frozenset(
    {"if", "when", "unless", "otherwise", "where", "whether", "should", "can", "may"}
)
_ABOUT_READING = re.compile(
    r"(?:are|'re|still) reading|attenti|this far|regardless|ignore|disregard|\bprove|human|robot"
    r"|(?:ask|like|need|want) (?:that )?you"
)
_SUBJECTS = frozenset({"i", "he", "she", "they", "people", "who", "would"})
_HOW_MANY = re.compile(
    r"\b(select|choose|pick|check|tick|mark|only|just) (?:one|all|any)\b(?! of the above)", re.I
)
_NEGATIONS = frozenset({"not", "don't", "never", "than", "of", "without", "avoid"})
_NUMBERS = {
    word: str(number)
    for number, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
}
_POSITION = re.compile(
    r"\b(?:select|choos|pick|click|mark|tick|check)\w* (?:on )?the (?:(?:very|far) )?(?:"
    r"(?P<before>first|second|third|fourth|fifth|last|middle|left|right(?=.?most)|top|bottom)"
    r"(?:.?most)? (?:\w+ )?(?:option|answer|choice|response|button|box|circle|one)\b"
    r"(?P<backwards> from the (?:right|bottom|end))?(?! (?:that|which))"
    r"|\w+ (?:that is )?(?:f[ua]rthest (?:to|on) the|on the far|in the) (?P<after>left|right|middle))"
)
_PLACES = {
    "first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1,
    "left": 0, "right": -1, "top": 0, "bottom": -1,
}  # fmt: skip
_SUM = re.compile(
    r"(?:what is|what's|what does|how much is|^) ?(\d{1,6}) ?(\+|-|\*|x|plus|minus|times) ?(\d{1,6}) ?(?:[=?]|equal)"
)
_OPERATIONS = {
    "+": operator.add, "plus": operator.add, "-": operator.sub, "minus": operator.sub,
    "*": operator.mul, "x": operator.mul, "times": operator.mul,
}  # fmt: skip
_IMPOSSIBLE = re.compile(
    r"fatal heart attack|leprechaun|february (?:30|31)|(?:30|31)\w* of february|eats? (?:cement|concrete)"
    r"|never (?:brushed my teeth|used a computer|slept)|(?:\bi|you)\b.*\b(?:on|to) (?:the moon|mars)\b(?<!go to mars)"
    r"|every country in the world|not understand a word of english|travel(?:l?ed)? (?:back in|through) time"
)
_WISH = re.compile(r"\b(?:would|will|want|like|should|believe|think|wish)\b")
_DENIAL = re.compile(r"(?<!nor )(?<!or )disagree|^no\b|never|false|not at all|untrue")
_THIS_OPTION = re.compile(r"(?:please )?(?:select|choose|pick|click|tick|check) this\b(?!.* if )")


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
            admitted = question.id in labelled or bool(_ADMISSION.search(passage.casefold()))
            answer = _instructed(passage, question.options, admitted or looks_like_check(passage))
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


def _own_answer(question: Question, suspect: bool) -> _Answer | None:
    """What the question's text asks for in so many words."""
    text, options = question.wording.casefold(), question.options
    if _CONSENT.search(text) and not suspect:
        return None
    if answer := _instructed(text, options, suspect):
        return answer
    if (found := _POSITION.search(text)) and (suspect or not re.search(r"\bif\b", text)):
        word = found["before"] or found["after"]
        place = len(options) // 2 if word == "middle" else _PLACES[word]
        if place < len(options):
            return _Answer(((~place if found["backwards"] else place) % len(options),))
    if found := _SUM.search(
        " ".join(_NUMBERS.get(word, word) for word in re.split(r"\s+|(?=\?)", text))
    ):
        result = [str(_OPERATIONS[found[2]](int(found[1]), int(found[3])))]
        if right := [n for n, option in enumerate(options) if _words(option) == result]:
            return _Answer(tuple(right), kind="arithmetic")
    if _IMPOSSIBLE.search(text) and not _WISH.search(text) and len(text.split()) < _IMC_WORDS:
        if right := [n for n, option in enumerate(options) if _DENIAL.search(option.casefold())]:
            return _Answer(tuple(right), kind="bogus")
    right = [n for n, option in enumerate(options) if _THIS_OPTION.match(option.casefold())]
    return _Answer(tuple(right)) if len(right) == 1 else None


def _implied(question: Question, labelled: bool) -> _Answer | None:
    """For a likely check that gives no plain order: the survey's own key, or the one option that
    the text names."""
    if 0 < len(question.keyed) < len(question.options):
        return _Answer(question.keyed, "all" if question.several else "any", "other")
    named = {option for _, _, option in _mentions(_words(question.wording), question.options)}
    is_check = labelled or _ADMISSION.search(question.wording.casefold())
    return _Answer(tuple(named)) if is_check and len(named) == 1 else None


def _instructed(text: str, options: Sequence[str], suspect: bool) -> _Answer | None:
    """The options that the text tells the reader to take."""
    words = _words(text if suspect else _HOW_MANY.sub(r"\1 some", text))
    mentions = list(_mentions(words, options))
    orders = []
    for place, (start, end, option) in enumerate(mentions):
        plainness = _order_for(words, start, end, suspect)
        if plainness is None:
            continue
        chosen, joints = [option], set()
        for later_start, later_end, other in mentions[place + 1 : place + len(options)]:
            gap = set(words[end:later_start]) - _QUOTES - {"the"}
            if not gap <= {"and", "or", "&"}:
                break
            chosen.append(other)
            joints |= gap
            end = later_end
        if len(set(chosen)) == len(options):
            return None
        # "Select 1 for poor and 5 for excellent" explains a scale.
        ends = {0, len(options) - 1}
        if (
            not suspect
            and option in ends
            and ends <= {named for *_, named in mentions[place : place + 9]}
        ):
            return None
        need: Literal["any", "all"] = "all" if joints and "or" not in joints else "any"
        orders.append((plainness, -place, _Answer(tuple(chosen), need)))
    return max(orders)[2] if orders else None


def _order_for(words: list[str], start: int, end: int, suspect: bool) -> int | None:
    """How plainly the reader is told to take the option that is named here, if at all.

    Unless the question is already `suspect`, the order must be plain and must bind everybody:
    "if unsure, select Other" is no check.
    """
    sentence = _sentence_before(words, start)
    commands = [n for n, word in enumerate(sentence) if word in _COMMANDS]
    # "Do not select the answer X" holds two words that could be the command.
    while len(commands) > 1 and _FILLERS.issuperset(sentence[commands[-2] + 1 : commands[-1] + 1]):
        commands.pop()
    if not commands:
        return None
    before, between = sentence[: commands[-1]], sentence[commands[-1] + 1 :]
    if _NEGATIONS.intersection(before[-2:]) or {"not", "than"}.intersection(between[-3:]):
        return None
    quoted = bool(between) and between[-1] in _QUOTES
    direct = (_FILLERS | _QUOTES).issuperset(between)
    is_plain = direct or (quoted and len(between) <= 8)
    binds_everybody = not _CONDITIONS.intersection(words[end : end + 2]) and (
        _ABOUT_READING.search(" ".join(sentence))
        or not (
            _CONDITIONS.intersection(sentence)
            or _SUBJECTS.intersection(before[-3:])
            or before[-1:] in (["by"], ["to"], ["you"])
        )
    )
    return direct + quoted if suspect or (is_plain and binds_everybody) else None


def _sentence_before(words: list[str], place: int) -> list[str]:
    recent = words[max(place - 40, 0) : place]
    stops = [n for n, word in enumerate(recent) if word in (".", "!", "?")]
    return recent[stops[-1] + 1 :] if stops else recent


def _mentions(words: list[str], options: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Where each option is named: start, end and option. The longest name wins, so that
    "strongly agree" is not read as "agree"."""
    names: dict[tuple[str, ...], int] = {}
    # "7 Very much (please specify)" also goes by "7", "Very much" and "7 Very much".
    for pattern in (r"^(.*)$", r"^(.*?)\s*[(:]", r"^\d+\W+([^(]+)", r"^(\d+)\s", r"(\d+)\)?$"):
        for place, option in enumerate(options):
            if (found := re.search(pattern, option)) and (name := _words(found[1].rstrip(".!?"))):
                names.setdefault(tuple(name), place)
    lengths = sorted({len(name) for name in names}, reverse=True)
    start = 0
    while start < len(words):
        candidates = (tuple(words[start : start + length]) for length in lengths)
        named = next((candidate for candidate in candidates if candidate in names), ())
        if named:
            yield start, start + len(named), names[named]
        start += len(named) or 1


def _words(text: str) -> list[str]:
    """Words, numbers, quotation marks, symbols and the ends of sentences."""
    plain = re.sub("[\u2018\u2019`]", "'", text.casefold())
    return [_NUMBERS.get(word, word) for word in _WORD.findall(plain)]
