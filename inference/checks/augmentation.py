"""Makes more checks out of a few (Pei et al. 2020, section 4.1.1)."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from pydantic import Field, PositiveInt

from ...core.errors import InputError
from ...core.settings import Settings
from ...formats.check import Check
from .mentions import find_mentions
from .pretrained import ModelName, load_pretrained

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=\W?[A-Z])")
_SENTENCES_PER_BATCH = 24


def vary_answers(checks: Iterable[Check]) -> list[Check]:
    """For each check that names its answer once, a new check that names each other option."""
    varied = []
    for check in checks:
        mentions = find_mentions(check.text, enumerate(check.options))
        named = [mention for mention in mentions if mention.option in check.correct]
        if len(named) != 1 or len(check.correct) != 1:
            continue
        before, after = check.text[: named[0].start], check.text[named[0].end :]
        # An option that the text names already may be one that it forbids.
        taken = {mention.option for mention in mentions}
        varied += [
            replace(check, id=f"{check.id}-a{n}", text=before + option + after, correct=(n,))
            for n, option in enumerate(check.options)
            if n not in taken and option.strip()
        ]
    return varied


def keeps_answer(check: Check, paraphrase: str) -> bool:
    """Whether both wordings name the right options, and each option equally often."""
    old, new = (
        Counter(mention.option for mention in find_mentions(text, enumerate(check.options)))
        for text in (check.text, paraphrase)
    )
    return old == new and all(place in new for place in check.correct)


class BackTranslation(Settings):
    """Paraphrases checks by translating them into another language and back."""

    there: ModelName
    """A Hugging Face model that translates from English, by name or folder."""
    back: ModelName
    """One that translates into English."""
    language: str = "German"
    """Named in the prompt of a T5 model. Others, such as Marian's, get the bare sentence."""
    beams: int = Field(2, ge=1, le=10)
    """Translations in each direction, so that 2 gives up to 4 paraphrases."""
    most_words: PositiveInt = 160
    """Longer checks are left out."""

    def paraphrase(
        self, checks: Iterable[Check], progress: Callable[[float], None] | None = None
    ) -> list[Check]:
        """The new wordings. Any that loses the answer, or repeats another, is dropped."""
        usable = [
            check
            for check in checks
            if len(check.text.split()) <= self.most_words and keeps_answer(check, check.text)
        ]
        sentences = {check: _SENTENCE_BREAK.split(check.text) for check in usable}
        report = progress or (lambda done: None)
        foreign = self._translate(
            self.there, f"English to {self.language}", sentences.values(), lambda n: report(n / 3)
        )
        english = self._translate(
            self.back,
            f"{self.language} to English",
            foreign.values(),
            lambda n: report((1 + 2 * n) / 3),
        )
        found = []
        for check, parts in sentences.items():
            versions = [[new for step in foreign[part] for new in english[step]] for part in parts]
            texts = dict.fromkeys(map(" ".join, zip(*versions, strict=True)))
            kept = [text for text in texts if text != check.text and keeps_answer(check, text)]
            found += [replace(check, id=f"{check.id}-q{n}", text=t) for n, t in enumerate(kept, 1)]
        return found

    def _translate(
        self,
        name: str,
        direction: str,
        groups: Iterable[Sequence[str]],
        report: Callable[[float], None],
    ) -> dict[str, list[str]]:
        tokenizer, model = load_pretrained(name)
        if not model.config.is_encoder_decoder:
            raise InputError(f"{name} is not a translation model: it has no encoder")
        prefix = f"translate {direction}: " if "t5" in model.config.model_type else ""
        sentences = sorted({one for group in groups for one in group}, key=lambda s: (len(s), s))
        translations = {}
        for start in range(0, len(sentences), _SENTENCES_PER_BATCH):
            batch = sentences[start : start + _SENTENCES_PER_BATCH]
            asked = tokenizer([prefix + one for one in batch], padding=True, return_tensors="pt")
            written = model.generate(
                **asked,
                do_sample=False,
                num_beams=self.beams,
                num_return_sequences=self.beams,
                max_new_tokens=2 * asked.input_ids.shape[1],
            )
            texts = tokenizer.batch_decode(written, skip_special_tokens=True)
            for place, sentence in enumerate(batch):
                translations[sentence] = texts[place * self.beams : (place + 1) * self.beams]
            report(len(translations) / len(sentences))
        return translations
