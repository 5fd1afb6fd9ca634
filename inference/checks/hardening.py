"""Ways to reword a check so that machines fail it (Pei et al. 2020, sections 5.1 and 5.2)."""

import re
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import PositiveInt

from ...core.kinds import ByName, Kind
from ...core.streams import key_of
from ...core.words import split_words
from ...formats.check import Check


class Hardening(Kind):
    """A hardening implements `reword`. The options and the right answer stay as they are."""

    family = "hardening"

    seed: int = 0
    """Another seed gives another wording."""

    @abstractmethod
    def reword(self, check: Check, random: np.random.Generator) -> str: ...

    def apply(self, check: Check) -> Check:
        """The hardened check. It depends on the wording and the seed alone."""
        random = np.random.default_rng(key_of(self.seed, check.text, *check.options))
        return replace(check, text=self.reword(check, random))


AnyHardening = Annotated[Hardening, ByName("hardening")]
"""A setting that reads `typos` or `{kind: adversarial_sentence, decoys: 2}`."""


def harden(check: Check, hardenings: Iterable[Hardening]) -> Check:
    """The check with each hardening applied in turn."""
    for hardening in hardenings:
        check = hardening.apply(check)
    return check


_DECOY_SENTENCES = (
    "You answer by picking from a list of options such as {}.",
    "Below you can select among several options, such as {}.",
    "This question lets you choose from answers like {}.",
    "The options that you can click include {}.",
)
_LAST_SENTENCE = re.compile(r"(?<=[.!?])\s+(?=[^.!?]+[.!?]*\s*\Z)")


class AdversarialSentence(Hardening, kind="adversarial_sentence"):
    """Adds a harmless sentence that names a wrong option."""

    decoys: PositiveInt = 1
    """How many wrong options it names."""

    def reword(self, check: Check, random: np.random.Generator) -> str:
        present = set(split_words(check.text))
        wrong = [check.options[place].strip() for place in random.permutation(check.wrong)]
        # Naming an option that the text already names would distract nobody.
        wrong.sort(key=lambda option: present.issuperset(split_words(option)))
        decoys = [f'"{option}"' for option in wrong if option][: self.decoys]
        if not decoys:
            return check.text
        sentence = str(random.choice(_DECOY_SENTENCES)).format(" and ".join(decoys))
        # An IMC ends on its spurious question, and the sentence leads up to that.
        last = _LAST_SENTENCE.search(check.text) if check.kind == "imc" else None
        place = last.end() if last else 0
        return f"{check.text[:place]}{sentence} {check.text[place:]}"


_LOOK_ALIKES = (
    {"q": "9", "o": "0", "z": "2", "l": "1", "u": "v", "s": "5"},  # The paper's table 2.
    {"e": "3", "i": "1", "a": "4", "g": "9", "t": "7", "b": "6"},
)
_WORD = re.compile(r"(?<!\w)[^\W\d_]{2,}(?!\w)")


class Typos(Hardening, kind="typos"):
    """Swaps one letter of each word that gives the answer away for a look-alike."""

    apology: str = "(forgive the typos)"
    """Added at the end."""

    def reword(self, check: Check, random: np.random.Generator) -> str:
        words = [word.casefold() for word in _WORD.findall(check.text)]
        answer = " ".join(check.options[place] for place in check.correct).casefold()
        # Where the text does not spell out the answer, its longest words carry the meaning.
        keywords = set(words) & set(_WORD.findall(answer)) or set(sorted(words, key=len)[-2:])
        swaps = {word: _swap(word, random) for word in sorted(keywords)}

        def misspelt(match: re.Match[str]) -> str:
            word = match[0]
            if not (swap := swaps.get(word.casefold())):
                return word
            place, letter = swap
            return word[:place] + (letter.upper() if word.isupper() else letter) + word[place + 1 :]

        text = _WORD.sub(misspelt, check.text)
        return text if text == check.text else f"{text} {self.apology}".rstrip()


def _swap(word: str, random: np.random.Generator) -> tuple[int, str] | None:
    for look_alikes in _LOOK_ALIKES:
        if places := [place for place, letter in enumerate(word) if letter in look_alikes]:
            place = int(random.choice(places))
            return place, look_alikes[word[place]]
    return None
