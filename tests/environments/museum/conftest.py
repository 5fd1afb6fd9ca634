import pytest


@pytest.fixture
def museum():
    """A small museum on the built-in corpus, as a mapping to change at will."""
    return {
        "seed": 1,
        "duration": "2d",
        "environment": {"kind": "museum", "kiosks": 4, "visitors_per_day": 100},
        "populations": {
            "public": {"fallibility": 0.18},
            "vandals": {"intent": "malicious", "fallibility": 0.18, "share": 0.3},
        },
        "components": {"guide": {"kind": "retrain", "rule": "suppress"}},
    }


@pytest.fixture(scope="session")
def votes():
    """A model's answers, each with its question's and its visitor's columns."""

    def votes(model):
        answers = (
            model.table("events").query("event == 'answer'").astype({"item": int, "agent": int})
        )
        agents = model.table("agents")[["agent", "population"]]
        return answers.merge(model.table("items"), on="item").merge(agents, on="agent")

    return votes


@pytest.fixture(scope="session")
def series():
    """A metric's values, in order of time."""

    def series(model, component="guide", metric="precision"):
        rows = model.table("metrics").query("component == @component and metric == @metric")
        return rows["value"].to_numpy()

    return series


@pytest.fixture(scope="session")
def heritage(data):
    folder = data / "museum" / "heritage"
    return {"questions": str(folder / "questions.csv"), "answers": str(folder / "answers.csv")}
