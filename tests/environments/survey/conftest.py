import json

import pytest


@pytest.fixture
def poll():
    """One day on which 400 honest people all answer, as a mapping to change at will."""
    return {
        "seed": 1,
        "duration": "1d",
        "environment": {"kind": "survey", "assignments": 10_000, "reward": 1},
        "populations": {"panel": {"size": 400, "activity": {"sittings_per_day": 24}}},
    }


@pytest.fixture
def add(poll):
    """Adds a population that is sure to answer."""

    def add(name, size=400, **settings):
        poll["populations"][name] = {"size": size, "activity": {"sittings_per_day": 24}} | settings

    return add


@pytest.fixture(scope="session")
def answers():
    """A model's answers, each with its item's columns and its author's first population."""

    def answers(model, population=None):
        rows = (
            model.table("events")
            .query("event == 'answer'")
            .merge(model.table("items"), on="item")
            .merge(model.table("agents")[["agent", "population"]], on="agent")
            .astype({"answer": int, "item": int})
        )
        return rows[rows["population"] == population] if population else rows

    return answers


@pytest.fixture
def bank_file(tmp_path):
    """Writes checks, each as (text, correct options), on one scale of five."""

    def bank_file(*checks):
        options = ["Never", "Rarely", "Sometimes", "Often", "Always"]
        records = ({"text": text, "options": options, "correct": right} for text, right in checks)
        (tmp_path / "bank.jsonl").write_text("\n".join(map(json.dumps, records)))
        return str(tmp_path / "bank.jsonl")

    return bank_file


@pytest.fixture
def flan():
    pytest.importorskip("transformers", reason="the llm extra is not installed")
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download("google/flan-t5-small", "model.safetensors")
    except Exception as error:
        pytest.skip(f"the model cannot be downloaded: {type(error).__name__}")
    return "google/flan-t5-small"
