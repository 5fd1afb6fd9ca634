"""Each trait against the arithmetic of its definition."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats


@pytest.fixture
def answers(simulate):
    """The answers of 20 agents to 2,000 tasks each, beside the tasks."""

    def answers(population, *, classes=2, gold=0, **tasks):
        environment = {
            "kind": "labeling",
            "tasks": {"count": 2000, "classes": classes, **tasks},
            "tasks_per_hit": 50,
            "gold": gold,
        }
        crowd = {"size": 20, "workload": 2000, **population}
        model = simulate(
            {"duration": "10d", "environment": environment, "populations": {"crowd": crowd}}
        )
        return model.table("events").merge(model.table("items"), on="item")

    return answers


def confusion(rows):
    return pd.crosstab(rows["truth"], rows["answer"], normalize="index").to_numpy()


@pytest.mark.parametrize(
    ("population", "expected"),
    [
        ({"fallibility": 0.3}, [[0.7, 0.15, 0.15], [0.15, 0.7, 0.15], [0.15, 0.15, 0.7]]),
        (
            {"fallibility": {"per_class": [0, 0.2, 0.6]}},
            [[1, 0, 0], [0.1, 0.8, 0.1], [0.3, 0.3, 0.4]],
        ),
        (
            {"fallibility": {"confusion": [[0.5, 0.5, 0], [0, 1, 0], [0.1, 0.3, 0.6]]}},
            [[0.5, 0.5, 0], [0, 1, 0], [0.1, 0.3, 0.6]],
        ),
        ({"intent": "careless"}, np.full((3, 3), 1 / 3)),
        ({"intent": "malicious"}, (1 - np.eye(3)) / 2),
        (
            {"strategy": {"kind": "invert", "shift": 1}, "disguise": 0.25},
            [[0.25, 0.75, 0], [0, 0.25, 0.75], [0.75, 0, 0.25]],
        ),
        (
            {"strategy": {"kind": "constant", "label": 2}, "disguise": 0.5},
            [[0.5, 0, 0.5], [0, 0.5, 0.5], [0, 0, 1]],
        ),
    ],
)
def test_confusion_matrices(answers, population, expected):
    np.testing.assert_allclose(confusion(answers(population, classes=3)), expected, atol=0.015)


def test_an_attacker_inverts_what_it_perceives(answers):
    rows = answers({"intent": "malicious", "fallibility": 0.2, "disguise": 0.3})
    assert rows["disguised"].mean() == pytest.approx(0.3, abs=0.01)
    assert list(rows.groupby("disguised")["correct"].mean()) == pytest.approx([0.2, 0.8], abs=0.015)


def test_per_class_draws_are_independent(answers):
    rows = answers({"fallibility": {"per_class": {"uniform": {"low": 0, "high": 1}}}})
    by_class = rows.pivot_table("correct", "agent", "truth").astype(float)
    assert by_class.std().min() > 0.2
    assert abs(by_class.corr().iloc[0, 1]) < 0.6


def test_difficulty_adds_to_the_log_odds(answers):
    rows = answers(
        {"fallibility": 0.2}, difficulty={"normal": {"mean": 0, "sd": 1.5}}, prior=[0.8, 0.2]
    )
    rows["expected"] = special.expit(-special.logit(0.2) - rows["difficulty"])
    fifths = (
        rows.groupby(pd.qcut(rows["difficulty"], 5))[["correct", "expected"]].mean().astype(float)
    )
    np.testing.assert_allclose(fifths["correct"], fifths["expected"], atol=0.015)
    assert (rows["truth"] == "0").mean() == pytest.approx(0.8, abs=0.03)


def test_recognised_gold_is_answered_honestly(answers):
    rows = answers({"intent": "malicious", "recognizes": 0.7}, gold="25%")
    assert rows["gold"].mean() == 0.25
    assert list(rows.groupby("gold")["correct"].mean()) == pytest.approx([0, 0.7], abs=0.015)


@pytest.mark.parametrize(
    ("drift", "shift"),
    [
        ({"per_day": 0.3}, lambda rows: 0.3 * rows["time"] / 86_400),
        (
            {"learning": 0.4},
            lambda rows: -0.4 * np.log2(1 + rows.groupby("agent").cumcount() // 50),
        ),
    ],
)
def test_drift(answers, drift, shift):
    rows = answers({"fallibility": 0.3, "drift": drift})
    rows["expected"] = special.expit(-special.logit(0.3) - shift(rows))
    days = rows.groupby(rows["time"] // 172_800)[["correct", "expected"]].mean().astype(float)
    np.testing.assert_allclose(days["correct"], days["expected"], atol=0.02)


def test_fatigue_grows_through_a_sitting(market, simulate):
    activity = {"hits_per_sitting": 2, "seconds_per_task": 36, "sittings_per_day": 1}
    market["environment"] |= {"tasks": {"per_day": 20_000}, "tasks_per_hit": 50}
    market["populations"] = {
        "crowd": {"size": 60, "fallibility": 0.1, "drift": {"fatigue": 2}, "activity": activity}
    }
    rows = simulate(market).table("events")
    by_hit = rows.groupby(rows["assignment"] % 2)["correct"].mean()
    assert list(by_hit) == pytest.approx(
        special.expit(-special.logit(0.1) - np.array([1, 2])), abs=0.02
    )


def test_arrivals_and_lifetimes_make_an_infinite_server_queue(market, simulate):
    market |= {"duration": "100d", "components": {}}
    market["environment"]["tasks"] = {"per_day": 10}
    market["populations"] = {
        "crowd": {"arrivals_per_day": 20, "lifetime": {"gamma": {"shape": 2, "scale": "1d"}}}
    }
    model = simulate(market)
    joined = model.table("agents").set_index("agent")["joined"]
    assert stats.kstest(np.diff(joined) * 20 / 86_400, "expon").pvalue > 0.01
    present = model.table("metrics").query("metric == 'accounts'")["value"][10:]
    assert present.mean() == pytest.approx(20 * 2, rel=0.1)
    events = model.table("events")
    left = events.query("event == 'leave'").set_index("agent")["time"]
    assert len(joined) - len(left) == len(model.agents)
    assert not (events["time"] > events["agent"].map(left)).any()
