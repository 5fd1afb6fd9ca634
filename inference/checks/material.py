"""Checks to train on, put together from parts that have nothing to do with the bank."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from random import Random

from ...formats.check import Check
from .numerals import NUMBER_WORDS


def training_material(count: int = 1200, seed: int = 0) -> list[Check]:
    """Instructed items, IMCs and questions of common knowledge."""
    parts = tomllib.loads(files(__package__).joinpath("data/material.toml").read_text("utf-8"))
    writer = _Writer(Random(seed), **parts)
    forms = writer.random.choices(
        [writer.instructed, writer.imc, writer.knowledge], weights=[5, 4, 1], k=count
    )
    return [form(str(number)) for number, form in enumerate(forms)]


@dataclass(frozen=True)
class _Writer:
    random: Random
    verbs: list[str]
    instructions: list[str]
    asides: list[str]
    filler: list[str]
    scale_questions: list[str]
    scales: list[list[str]]
    escapes: list[str]
    categories: dict[str, list[str]]

    def instructed(self, name: str) -> Check:
        _, options = self._question(scale_share=0.75)
        right = self.random.randrange(len(options))
        sentences = [self._instruction(options[right]), *self._asides(options, share=0.15)]
        self.random.shuffle(sentences)
        return Check(name, "instructed", " ".join(sentences), tuple(options), (right,))

    def imc(self, name: str) -> Check:
        question, options = self._question(scale_share=0.25)
        right = self.random.randrange(len(options))
        sentences = self.random.sample(self.filler, self.random.randint(3, 8))
        for sentence in (*self._asides(options, share=0.2), self._instruction(options[right])):
            sentences.insert(self.random.randint(2, len(sentences)), sentence)
        return Check(name, "imc", " ".join([*sentences, question]), tuple(options), (right,))

    def knowledge(self, name: str) -> Check:
        categories = self.random.sample(list(self.categories), 4)
        options = tuple(self.random.choice(self.categories[category]) for category in categories)
        right = self.random.randrange(len(options))
        return Check(name, "other", f"Which one is a {categories[right]}?", options, (right,))

    def _question(self, scale_share: float) -> tuple[str, list[str]]:
        if self.random.random() < scale_share:
            return self.random.choice(self.scale_questions), self.random.choice(self.scales)
        category = self.random.choice(list(self.categories))
        options = self.random.sample(self.categories[category], self.random.randint(3, 5))
        return f"What is your favorite {category}?", [*options, self.random.choice(self.escapes)]

    def _instruction(self, option: str) -> str:
        # People name "Other (please specify)" or "1 - Not at all" by a part, and spell out digits.
        parts = option.replace(" (", " - ").rstrip(")").split(" - ")
        answer = self.random.choice(parts)
        if answer.isdigit() and self.random.random() < 0.3:
            answer = NUMBER_WORDS[int(answer)]
        form = self.random.choice(self.instructions)
        return form.format(verb=self.random.choice(self.verbs), answer=answer)

    def _asides(self, options: Sequence[str], share: float) -> list[str]:
        if self.random.random() >= share:
            return []
        option, other = self.random.sample(options, 2)
        return [self.random.choice(self.asides).format(option=option, other=other)]
