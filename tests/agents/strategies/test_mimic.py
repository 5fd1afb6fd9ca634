import pytest

from crowdproof.core.errors import InputError


def scenario(audits=12, knowledge="white_box", **strategy):
    return {
        "seed": 1,
        "duration": "2d",
        "environment": {"kind": "labeling", "tasks": {"count": 300, "over": "1d"}, "redundancy": 7},
        "populations": {
            "crowd": {"size": 30, "fallibility": 0.25},
            "ring": {
                "intent": "malicious",
                "size": 0,
                "knowledge": knowledge,
                "strategy": {"kind": "mimic", "targets": 0.2, **strategy},
            },
        },
        "timeline": [{"at": "1d", "population": "ring", "set": {"size": 30}}],
        "components": {"vote": {"kind": "majority_vote", "every": "2d", "audits": audits}},
    }


def answers(model):
    """The ring's answers, with whether it is on a target, and on a task that the crowd lost."""
    rows = model.table("events").dropna(subset="correct").astype({"correct": float})
    is_ring = model.table("agents").set_index("agent")["population"] == "ring"
    rows["ring"] = rows["agent"].map(is_ring).astype(bool)
    rows["target"] = rows["item"].map(model.table("items").set_index("item")["targeted_by"].notna())
    rows["lost"] = rows["item"].map(rows[~rows["ring"]].groupby("item")["correct"].mean() < 0.5)
    return rows[rows["ring"]]


def test_is_divided_on_its_lies_and_united_where_the_crowd_is_wrong(simulate):
    rows = answers(simulate(scenario()))
    cover = rows[~rows["target"]]
    assert rows[rows["target"]]["correct"].mean() == pytest.approx(0.23, abs=0.06)
    assert cover[cover["lost"]]["correct"].all()
    assert cover[~cover["lost"]]["correct"].mean() == pytest.approx(0.78, abs=0.04)


@pytest.mark.parametrize("settings", [{"audits": 0}, {"unity": 1}])
def test_lies_with_one_voice_if_nothing_is_checked_or_it_is_told_to(settings, simulate):
    rows = answers(simulate(scenario(**settings)))
    assert not rows[rows["target"]]["correct"].any()


def test_needs_to_see_the_crowds_answers(simulate):
    with pytest.raises(InputError, match="white_box"):
        simulate(scenario(knowledge="black_box"))
