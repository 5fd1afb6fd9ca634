"""Whether the titles of a wide table's columns name workers. A title that is not known here only
means that the user is asked."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..tables import column_key
from . import names

_OTHERS = ("subject", "expert", "observer", "reader", "human")
_ROLES = "|".join(map(column_key, names.flat(names.WORKERS, [_OTHERS])))
_NUMBERED = re.compile(rf"([rwa]|ann|{_ROLES})\d+")
_WORKER = re.compile(rf"\b(({_ROLES}) (\d+|[a-z])|annotator|rater|coder|worker|judge|labell?er)\b")
_ACCOUNT = re.compile(r"\S+@\S+|A(?=.*\d)[A-Z\d]{8,20}|[\da-f-]{24,}")  # MTurk's and Prolific's.
_SLOT = re.compile(rf"(|[a-z]|col|label|answer|{'|'.join(names.LIKELY_LABELS)})\d+|[a-z]{{1,2}}")
_QUESTION = re.compile(r"(q|question|item|task)\d+")
_NAMES = re.compile(
    "gpt|chatgpt|claude|gemini|llama|mistral|qwen|deepseek|dr|adam|ahmed|alex|ali|alice|amir|amy|"
    "ana|andrew|ann|anna|anne|ben|beth|bob|carl|carla|carlos|carol|charlie|chen|chris|dan|dana|"
    "daniel|dave|david|elena|emily|emma|eric|erin|eva|eve|fatima|frank|grace|hannah|hans|ivan|jack|"
    "james|jan|jane|jen|jim|joe|john|jose|juan|julia|karen|kate|kim|laura|lee|lena|li|lisa|lucy|"
    "luis|maria|marie|mark|mary|matt|mei|michael|mike|nina|olga|omar|paul|peter|priya|rachel|raj|"
    "robert|sam|sara|sarah|sofia|sophie|steve|sue|thomas|tim|tom|wei|yuki|zoe"
)


def is_numbered(title: str) -> bool:
    """As `rater3` is."""
    return bool(_NUMBERED.fullmatch(column_key(title)))


def are_people(titles: Sequence[str]) -> bool:
    """Each is an account or has a role, as `coder_kim` has, or a third have a common given name or
    a language model's."""
    words = [names.words(title) for title in titles]
    return (
        3 * sum(any(map(_NAMES.fullmatch, one)) for one in words) >= len(titles)
        or all(_WORKER.search(" ".join(one)) for one in words)
        or all(map(_ACCOUNT.fullmatch, titles))
    )


def are_slots(titles: Sequence[str]) -> bool:
    """Such as `label_1`, `7` or initials, which suit workers but do not prove them."""
    return all(_SLOT.fullmatch(column_key(title)) for title in titles)


def are_questions(titles: Sequence[str]) -> bool:
    """Numbered as `q1` is, or every pairing of two lists, as `ann_spam` to `bob_rude` are."""
    if any(_QUESTION.fullmatch(column_key(title)) for title in titles):
        return True
    words = [tuple(names.words(title)) for title in titles]
    for cut in (1, 2, -1):
        sizes = len({one[:cut] for one in words}), len({one[cut:] for one in words})
        if min(sizes) > 1 and sizes[0] * sizes[1] == len(titles):
            return True
    return False
