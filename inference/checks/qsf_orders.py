"""Finds the options that a text tells its reader to take."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from .numerals import with_digits

_WORD = re.compile(
    r"""\d+(?:\.\d+)?|\w+(?:'\w+)*|(?<!\w)[.!?](?!\w)|[.!?](?=\s|$)|[^\w\s,.:;!?()-]"""
)
_REACH = 6
"""The most words between a command and the option that it names."""
_LEADS = frozenset({"please", "kindly", "and", "then", "just", "simply", "to", "by", "you"})
_STOPS = (".", "!", "?")
_ASKING = frozenset({"how", "which", "what", "whether", "you", "your", "from", "each", "some"})
_QUOTES = frozenset("\"'“”„«»")
_COMMANDS = frozenset(
    """select choose pick click mark tick check answer respond press indicate rate put enter
    move drag slide set give selecting choosing picking clicking marking ticking checking
    answering responding giving hit report response
    wähle wählen kreuzen klicken seleccione selecciona elija marque
    sélectionnez choisissez cochez selecione escolha seleziona selecteer kies""".split()  # noqa: SIM905
)
_FILLERS = frozenset(
    """the a an only just simply both on to for with as by this that it here below please now item
    question statement row line one option options answer answers response category choice box
    button circle bubble number value word color colour labeled labelled marked says reads saying
    must should be 1
    slider bar scale point following you sie bitte hier la le de opción""".split()  # noqa: SIM905
)
_CONDITIONS = frozenset({"if", "when", "unless", "otherwise", "where", "can", "may"})
_ABOUT_READING = re.compile(
    r"(?:are|'re|still) reading|attenti|this far|regardless|ignore|disregard|\bprove|human|robot"
    r"|(?:ask|like|need|want) (?:that )?you|can read|you (?:get to|reach)"
)
_SUBJECTS = frozenset({"i", "he", "she", "they", "people", "who", "would"})
_HOW_MANY = re.compile(
    r"\b(select|choose|pick|check|tick|mark|only|just) (?:one|all|any)\b(?! of the above)", re.I
)
_NEGATIONS = frozenset({"not", "don't", "never", "than", "of", "without", "avoid"})


class Answer(NamedTuple):
    correct: tuple[int, ...]
    need: Literal["any", "all"] = "any"
    kind: str = "instructed"


def instructed(
    text: str, options: Sequence[str], *, suspect: bool, plainly: bool = False
) -> Answer | None:
    """In a text that is not `suspect`, the order must be plain and must bind everybody: "if
    unsure, select Other" is no check. In one that is, it need only be plain if asked for."""
    words = tokens(text if suspect else _HOW_MANY.sub(r"\1 some", text))
    mentions = list(named_options(words, options))
    orders = []
    for place, (start, end, option) in enumerate(mentions):
        plainness = _order_for(words, start, end, suspect)
        if plainness is None or (plainly and not plainness):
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
        orders.append((plainness, -place, Answer(tuple(chosen), need)))
    return max(orders)[2] if orders else None


def _order_for(words: list[str], start: int, end: int, suspect: bool) -> int | None:
    """How plainly the reader is told to take the option that is named here, if at all."""
    sentence = _sentence_before(words, start)
    commands = [n for n, word in enumerate(sentence) if word in _COMMANDS]
    # "Do not select the answer X" holds two words that could be the command.
    while len(commands) > 1 and _FILLERS.issuperset(sentence[commands[-2] + 1 : commands[-1] + 1]):
        commands.pop()
    if not commands:
        return None
    before, between = sentence[: commands[-1]], sentence[commands[-1] + 1 :]
    if _NEGATIONS.intersection(before[-2:]) or {"not", "than", "neither", "nor"}.intersection(
        between[-3:]
    ):
        return None
    quoted = bool(between) and between[-1] in _QUOTES
    direct = (_FILLERS | _QUOTES).issuperset(between)
    # "Indicate how much you agree" names an option by accident.
    is_imperative = _LEADS.issuperset(before[-1:]) and not _ASKING.intersection(between)
    is_near = len(between) <= _REACH and (quoted or is_imperative)
    after = words[end : end + 40]
    stop = next((n for n, word in enumerate(after) if word in _STOPS), len(after))
    binds_everybody = _ABOUT_READING.search(" ".join(sentence + after[:stop])) or not (
        _CONDITIONS.intersection(sentence + after[:2]) or _SUBJECTS.intersection(before[-3:])
    )
    is_plain = (direct or is_near) and after[stop : stop + 1] != ["?"]
    return direct + quoted if suspect or (is_plain and binds_everybody) else None


def _sentence_before(words: list[str], place: int) -> list[str]:
    recent = words[max(place - 40, 0) : place]
    stops = [n for n, word in enumerate(recent) if word in _STOPS]
    return recent[stops[-1] + 1 :] if stops else recent


def named_options(words: list[str], options: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Where each option is named: start, end and option. The longest name wins, so that
    "strongly agree" is not read as "agree"."""
    names: dict[tuple[str, ...], int] = {}
    # "7 Very much (please specify)" also goes by "7", "Very much" and "7 Very much".
    for pattern in (r"^(.*)$", r"^(.*?)\s*[(:]", r"^\d+\W+([^(]+)", r"^(\d+)\s", r"(\d+)\)?$"):
        for place, option in enumerate(options):
            if (found := re.search(pattern, option)) and (name := tokens(found[1].rstrip(".!?"))):
                names.setdefault(tuple(name), place)
    lengths = sorted({len(name) for name in names}, reverse=True)
    start = 0
    while start < len(words):
        candidates = (tuple(words[start : start + length]) for length in lengths)
        named = next((candidate for candidate in candidates if candidate in names), ())
        if named:
            yield start, start + len(named), names[named]
        start += len(named) or 1


def tokens(text: str) -> list[str]:
    """Words, numbers, quotation marks, symbols and the ends of sentences."""
    plain = re.sub("[\u2018\u2019`]", "'", text.casefold())
    return _WORD.findall(with_digits(plain))
