"""A respondent driven by a language model."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator
from scipy import special

from ...core import needs
from ...core.arrays import Floats, Ints
from ...core.errors import SettingError, keys_under
from ...core.streams import derive
from ...core.units import Share, Text
from ...formats.check import Check
from ...inference.checks import LanguageModel
from ...inference.checks.pretrained import ModelName, load_pretrained
from ..strategies import Brief, Turn
from .brief import SurveyBrief
from .strategy import FormStrategy

_PEOPLE = [
    "a retired teacher who is content with life in a small town",
    "a student who rents a room in a large city and is short of money",
    "a nurse with two young children, who is often tired",
    "a shop owner who distrusts the authorities",
    "an engineer who is hopeful about the future",
    "a van driver who has had a bad year",
]
_PROMPT = (
    "You are {persona}. You are filling in a survey.\n\nQuestion: {text}\n\n"
    "Options:\n{options}\n\nWhich option do you choose?\nAnswer:"
)


class Persona(FormStrategy, kind="persona"):
    """A language model that plays a person: coherent, at a human pace, and right on checks.

    It follows Westwood (PNAS 2025), and rests on assumptions: no labelled data of such
    respondents is known. Without a `model`, an account has opinions as an attentive person does.
    For example: `strategy: {kind: persona, guesses_hypothesis: 0.8, by: 1}`.
    """

    requires = (needs.QUESTIONNAIRE,)
    rowwise = True
    is_human = False

    guesses_hypothesis: Share = 0.0
    """The share of accounts that work out what an experiment hopes to find, and oblige."""
    by: float = Field(1, ge=-1000, le=1000)
    """How many points those move the outcome: down in the first arm, and up in the others."""
    passes_checks: Share = 0.998
    """The probability of passing a check, however it is hardened. A `model` solves them itself."""
    model: ModelName | None = None
    """A Hugging Face model or folder that answers each item's text. Needs the `llm` extra."""
    personas: list[Text] = Field(_PEOPLE, min_length=1, max_length=1000)
    """The people whom a `model` plays, one for each account, as they follow "You are"."""
    prompt: str = _PROMPT
    """What a `model` is asked, with `{text}` and, if wanted, `{persona}` and `{options}`."""

    _has_arms: bool = False

    @classmethod
    def ranges(cls, brief: Brief) -> None:
        """A language model is a means that an attacker has or lacks, so no search adds one."""

    @model_validator(mode="after")
    def _settings_have_an_effect(self) -> Self:
        for key in ("passes_checks",) if self.model else ("personas", "prompt"):
            if getattr(self, key) != type(self).model_fields[key].default:
                problem = f"this has no effect {'with' if self.model else 'without'} a model"
                raise SettingError((key,), problem)
        if "{text}" not in self.prompt:
            raise SettingError(("prompt",), "it must contain {text}")
        return self

    def start(self, brief: Brief) -> None:
        self._has_arms = isinstance(brief, SurveyBrief) and bool(brief.arms)
        if self.model:
            with keys_under("model"):
                load_pretrained(self.model)

    def notes(self) -> list[str]:
        if self.guesses_hypothesis and not self._has_arms:
            return ["guesses_hypothesis changes nothing, as the survey has no arms"]
        if self.by != 1 and not self.guesses_hypothesis:
            return ["by changes nothing, as guesses_hypothesis is 0"]
        return []

    def answer(self, turn: Turn) -> Ints:
        if self.model:
            answers = self._by_the_model(self.model, turn)
        else:
            fails = turn.item_table.column("check", turn.items)
            fails = fails & (turn.uniform("passes") > self.passes_checks)
            wrong = turn.answer_type.oppose(turn.perceived, turn.uniform("wrong"))
            answers = np.where(fails, wrong, turn.perceived)
        return np.asarray(np.clip(answers + self._moves(turn), 0, turn.n_classes - 1))

    def _moves(self, turn: Turn) -> Ints | int:
        brief, items = turn.brief, turn.item_table
        if not isinstance(brief, SurveyBrief) or brief.arm is None:
            return 0
        obliges = brief.ring.at(turn.accounts, "guesses") < self.guesses_hypothesis
        obliges &= items.column("outcome", turn.items)
        upwards = items.column("reverse", turn.items) == (brief.arm == brief.arms[0])
        # A fraction of a point is a whole one on that share of the items.
        points = np.floor(self.by + turn.uniform("by")).astype(np.int64)
        return np.asarray(obliges * np.where(upwards, points, -points))

    def _by_the_model(self, model: str, turn: Turn) -> Ints:
        """The model reads each item once as each persona. An account draws its answer from the
        model's probabilities, and keeps it for life."""
        ring, count = turn.brief.ring, len(self.personas)
        persona = (ring.at(turn.accounts, "persona") * count).astype(np.int64)
        pairs, place = np.unique(turn.items * count + persona, return_inverse=True)
        chances = [self._chances(model, turn, *divmod(pair, count)) for pair in pairs.tolist()]
        lots = ring.at(derive(derive(0, turn.accounts), turn.items).view(np.int64), "opinion")
        edges = np.cumsum(chances, axis=1)[place, :-1]
        return np.asarray((edges < lots[:, np.newaxis]).sum(axis=1))

    def _chances(self, model: str, turn: Turn, item: int, persona: int) -> Floats:
        text, labels, is_check = (
            turn.item_table.column(name, np.array([item]))[0]
            for name in ("text", "labels", "check")
        )
        if is_check:
            return LanguageModel(model=model).chances(Check("", "", text, labels, correct=(0,)))
        if all(label.isdigit() for label in labels):
            text += f" ({labels[0]} is strongly disagree and {labels[-1]} is strongly agree.)"
        # With the persona in the text, one reader remembers the answers of them all.
        wording = self.prompt.replace("{persona}", self.personas[persona]).replace("{text}", text)
        wording = wording.replace("{options}", "\n".join(f"- {label}" for label in labels))
        reader = LanguageModel(model=model, prompt="{text}")
        return np.asarray(special.softmax(reader.scores(Check("", "", wording, labels, (0,)))))
