"""Loads Hugging Face models, by name or from a folder. They need the `llm` extra."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator

from ...core.errors import InputError
from ...core.settings import Written


def _name_or_folder(value: object) -> object:
    if not isinstance(value, str | Path):
        return value
    folder = (value.folder if isinstance(value, Written) else Path()) / Path(value).expanduser()
    return str(folder.resolve() if folder.is_dir() else value)


ModelName = Annotated[str, BeforeValidator(_name_or_folder)]


class Pretrained(NamedTuple):
    tokenizer: Any
    model: Any


@lru_cache(maxsize=2)
def load_pretrained(name: str) -> Pretrained:
    """A model that writes text. Code that comes with it is never run."""
    try:
        import transformers
    except ImportError:
        raise InputError(
            f'{name} needs an extra. In the clone of crowdproof: pip install ".[llm]"'
        ) from None
    import torch

    library: Any = transformers
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    try:
        config = library.AutoConfig.from_pretrained(name, trust_remote_code=False)
        loader = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
        model = getattr(library, loader).from_pretrained(name, trust_remote_code=False)
        tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # The hub, its HTTP client and each format have their own.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the model {name}: {cause}") from None
    return Pretrained(tokenizer, model.to(torch.float32).eval())
