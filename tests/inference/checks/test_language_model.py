import sys

import pytest

from crowdproof.core.errors import InputError
from crowdproof.inference.checks import BackTranslation, Check, LanguageModel, bank, evaluate
from crowdproof.inference.checks.pretrained import load_pretrained

SMALL = "google/flan-t5-small"


@pytest.fixture
def flan():
    pytest.importorskip("transformers", reason="the llm extra is not installed")
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(SMALL, "model.safetensors")
    except Exception as error:
        pytest.skip(f"{SMALL} cannot be downloaded: {type(error).__name__}")
    return SMALL


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r'pip install "\.\[llm\]"'):
        LanguageModel(model="any").score("Select No.", ["Yes", "No"])


def test_a_prompt_needs_the_text():
    with pytest.raises(ValueError, match="must contain"):
        LanguageModel(prompt="Which of {options}?")


@pytest.mark.slow
def test_flan_reads_instructions(flan):
    checks = [check for check in bank() if check.kind == "instructed"][:30]
    assert evaluate(LanguageModel(model=flan), checks).accuracy > 0.6


@pytest.mark.slow
def test_a_score_is_the_models_own_log_likelihood(flan):
    options = ["no", "would rather not say", *map(str, range(20))]
    scores = LanguageModel(model=flan, prompt="{text}").score("say no.", options)
    tokenizer, model = load_pretrained(flan)
    for place in (0, 1, 21):
        given = tokenizer("say no.", text_target=options[place], return_tensors="pt")
        expected = -model(**given).loss.item() * given["labels"].shape[1]
        assert scores[place] == pytest.approx(expected, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("chats", [False, True])
def test_a_model_that_continues_text_loads_from_a_folder(tmp_path, chats):
    transformers = pytest.importorskip("transformers", reason="the llm extra is not installed")
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = ["?", "end", "say", "no", "not", "sure", "Answer", ":"]
    splitter = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "?"))
    splitter.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=splitter, eos_token="end")
    tokenizer.chat_template = "{{ messages[0].content }} : " if chats else None
    tokenizer.save_pretrained(tmp_path)
    config = transformers.GPT2Config(vocab_size=8, n_embd=8, n_layer=1, n_head=1)
    model = transformers.GPT2LMHeadModel(config).eval()
    model.save_pretrained(tmp_path)

    scores = LanguageModel(model=tmp_path, prompt="{text}").score("Say no", ["No", "Not sure no"])
    asked = [2, 3, 7] if chats else [2, 3]
    for score, reply in zip(
        scores, ([3, 1], [4, 5, 3, 1]) if chats else ([3], [4, 5, 3]), strict=True
    ):
        labels = torch.tensor([[-100] * len(asked) + reply])
        loss = model(torch.tensor([asked + reply]), labels=labels).loss.item()
        assert score == pytest.approx(-loss * len(reply), abs=1e-4)
    with pytest.raises(InputError, match="not a translation model"):
        BackTranslation(there=tmp_path, back=tmp_path).paraphrase(bank())
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="cannot load the model"):
        LanguageModel(model=tmp_path / "empty").score("say no", ["no"])


@pytest.mark.slow
def test_back_translation_rewords_and_keeps_the_answer(flan):
    checks = [
        Check("a", "", "Please choose the number 4 from the list.", ("3", "4", "5"), (1,)),
        Check("b", "", "Read this. The right city is Berlin.", ("Berlin", "Paris"), (0,)),
        Check("c", "", "I eat gravel.", ("True", "False"), (1,)),
    ]
    made = BackTranslation(there=flan, back=flan).paraphrase(checks)
    assert {check.id[0] for check in made} == {"a", "b"}
    assert len({check.text for check in made + checks}) == len(made + checks)
    assert all(check.options[check.correct[0]] in check.text for check in made)
