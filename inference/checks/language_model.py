"""A pretrained language model as a solver."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import field_validator

from ...core.arrays import Floats
from ...core.errors import InputError
from .mentions import option_names
from .pretrained import ModelName, Pretrained, load_pretrained
from .solver import Solver

_MOST_TOKENS = 900
_MOST_OPTION_TOKENS = 100
_NAMES_PER_BATCH = 16
_IGNORED = -100


class LanguageModel(Solver, kind="language_model"):
    """Takes the option that a Hugging Face model is likeliest to write. Needs the `llm` extra."""

    model: ModelName = "google/flan-t5-base"
    """A name on the Hugging Face hub, or a folder."""
    prompt: str = (
        "Answer the question based on the text.\n\nText: {text}\n\n"
        "Question: According to the text, what should you select?\nAnswer:"
    )
    """What the model is asked, with `{text}` and, if wanted, `{options}`."""

    @field_validator("prompt")
    @classmethod
    def _has_the_text(cls, prompt: str) -> str:
        if "{text}" not in prompt:
            raise InputError("it must contain {text}")
        return prompt

    def score(self, text: str, options: Sequence[str]) -> Floats:
        import torch

        # Models copy the text's capitals and its way of naming an option, so "Other (please
        # specify)" would lose to any short option when the text says "other".
        options = [option.lower() for option in options]
        owners, names = zip(*option_names(options), strict=True)
        listed = "\n".join(f"- {option}" for option in options)
        prompt = self.prompt.replace("{options}", listed).replace("{text}", text.lower())
        loaded = load_pretrained(self.model)
        answer = _answer if loaded.model.config.is_encoder_decoder else _continue
        likelihoods: list[float] = []
        with torch.inference_mode():
            for start in range(0, len(names), _NAMES_PER_BATCH):
                logits, wanted = answer(loaded, prompt, names[start : start + _NAMES_PER_BATCH])
                losses = torch.nn.functional.cross_entropy(logits.mT, wanted, reduction="none")
                likelihoods += (-losses.sum(dim=1)).tolist()
        scores = np.full(len(options), -np.inf)
        np.maximum.at(scores, list(owners), likelihoods)
        return scores


def _answer(loaded: Pretrained, prompt: str, options: Sequence[str]) -> tuple[Any, Any]:
    """An encoder-decoder's logits for each option, and the option's tokens."""
    import torch

    tokenizer, model = loaded
    asked = torch.tensor([tokenizer(prompt).input_ids[-_MOST_TOKENS:]])
    read = model.get_encoder()(input_ids=asked).last_hidden_state.expand(len(options), -1, -1)
    wanted = _padded(tokenizer(text_target=list(options)).input_ids)
    return model(encoder_outputs=(read,), labels=wanted, use_cache=False).logits, wanted


def _continue(loaded: Pretrained, prompt: str, options: Sequence[str]) -> tuple[Any, Any]:
    """The same for a model that continues its prompt. An option ends with its turn or line."""
    import torch

    tokenizer, model = loaded
    if tokenizer.chat_template:
        turn = [{"role": "user", "content": prompt}]
        prompt = tokenizer.apply_chat_template(turn, add_generation_prompt=True, tokenize=False)
        replies = [f"{option}{tokenizer.eos_token}" for option in options]
    else:
        replies = [f" {option}\n" for option in options]
    asked = tokenizer(prompt, add_special_tokens=not tokenizer.chat_template).input_ids
    asked = torch.tensor([asked[-_MOST_TOKENS:]]).expand(len(options), -1)
    wanted = _padded(tokenizer(replies, add_special_tokens=False).input_ids)
    logits = model(input_ids=torch.cat([asked, wanted.clamp(min=0)], dim=1)).logits
    return logits[:, asked.shape[1] - 1 : -1], wanted


def _padded(rows: list[list[int]]) -> Any:
    import torch

    tensors = [torch.tensor(row[:_MOST_OPTION_TOKENS]) for row in rows]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=_IGNORED)
