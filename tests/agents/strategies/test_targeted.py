import numpy as np
import pytest

from crowdproof.core.errors import InputError
from crowdproof.scenarios import load_scenario


def batch(strategy, classes=2, **ring):
    return {
        "seed": 3,
        "duration": "1d",
        "environment": {
            "kind": "labeling",
            "tasks": {"count": 400, "classes": classes},
            "tasks_per_hit": 50,
        },
        "populations": {
            "crowd": {"size": 20, "fallibility": 0.1},
            "ring": {"intent": "malicious", "size": 30, "strategy": strategy, **ring},
        },
        "components": {"vote": "majority_vote", "ds": "dawid_skene"},
    }


def ring_answers(model, ring="ring"):
    ids = model.table("agents").query("population == @ring")["agent"]
    answers = model.table("events").query("event == 'answer'")
    answers = answers[answers["agent"].isin(ids)]
    answers = answers.merge(model.table("items"), on="item")
    return answers.assign(target=answers["targeted_by"].notna())


def test_a_ring_lies_with_one_voice_on_exactly_its_share(simulate):
    model = simulate(batch({"kind": "targeted", "targets": "20%"}, classes=4))
    answers = ring_answers(model)
    assert model.table("items")["targeted_by"].value_counts().to_dict() == {"ring": 80}
    assert (answers["correct"] != answers["target"]).all()
    assert answers.groupby("item")["answer"].nunique().max() == 1


def test_a_class_is_pushed_to_a_label(simulate):
    strategy = {"kind": "targeted", "targets": {"class": "b"}, "to": "c"}
    answers = ring_answers(simulate(batch(strategy, classes=["a", "b", "c"])))
    assert set(zip(answers["truth"], answers["answer"], answers["target"], strict=True)) == {
        ("a", "a", False),
        ("b", "c", True),
        ("c", "c", False),
    }


def test_named_items_of_a_replay(simulate, tmp_path):
    (tmp_path / "a.csv").write_text("task,worker,label\nx,w,no\ny,w,yes\nz,w,no\n")
    (tmp_path / "t.csv").write_text("task,truth\nx,no\ny,yes\nz,no\n")
    scenario = batch({"kind": "targeted", "targets": {"items": ["z"]}})
    replay = {"answers": str(tmp_path / "a.csv"), "truth": str(tmp_path / "t.csv")}
    scenario["environment"] = {"kind": "labeling", "replay": replay}
    assert set(ring_answers(simulate(scenario)).query("not correct")["name"]) == {"z"}
    with pytest.raises(InputError, match=r"targets\.items\.1: there is no item 'q'"):
        simulate(scenario, {"populations.ring.strategy.targets.items": ["x", "q"]})


@pytest.mark.parametrize(("focus", "share"), [(0, 0.2), (0.5, 0.5), (1, 0.8)])
def test_focus_goes_as_far_as_the_targets_last(simulate, focus, share):
    answers = ring_answers(simulate(batch({"kind": "targeted", "targets": 0.2, "focus": focus})))
    assert answers["target"].mean() == pytest.approx(share, abs=0.02)
    assert set(answers.groupby("agent")["item"].nunique()) == {100}


def test_noise_changes_answers_on_and_off_the_targets(simulate):
    answers = ring_answers(simulate(batch({"kind": "targeted", "targets": 0.5, "noise": 0.1})))
    right = answers.groupby("target")["correct"].mean()
    assert list(right) == pytest.approx([0.9, 0.1], abs=0.025)


@pytest.mark.parametrize("tasks", [{"count": 400}, {"per_day": 400}])
def test_each_ring_has_its_own_targets_and_accuracy(simulate, final, tasks):
    scenario = batch({"kind": "targeted", "targets": 0.3})
    scenario["environment"] |= {"tasks": tasks, "tasks_per_hit": 10}
    scenario["populations"]["other"] = scenario["populations"]["ring"] | {"size": 0}
    model = simulate(scenario)
    tasks = model.table("estimates").query("component == 'vote'").merge(model.table("items"))
    right, rings = tasks["label"] == tasks["truth"], tasks["targeted_by"].fillna("")
    assert set(rings) == {"", "ring", "other", "ring,other"}
    for metric, pattern in {"": ".", "_ring": "ring", "_other": "other"}.items():
        expected = right[rings.str.contains(pattern)].mean()
        assert final(model, "vote", f"accuracy_targeted{metric}") == pytest.approx(expected)


def test_a_confusion_matrix_gives_its_frequencies(simulate):
    matrix = [[0.2, 0.8, 0], [0, 1, 0], [0.5, 0.25, 0.25]]
    answers = ring_answers(simulate(batch({"kind": "confusion", "matrix": matrix}, classes=3)))
    found = answers.groupby("truth")["answer"].value_counts(normalize=True).unstack(fill_value=0)
    np.testing.assert_allclose(found, matrix, atol=0.04)


@pytest.mark.parametrize(("shared", "ways"), [(True, 1), (False, 2)])
def test_a_ring_can_agree_on_its_disguise(simulate, shared, ways):
    answers = ring_answers(simulate(batch("invert", disguise=0.4, shared_disguise=shared)))
    assert answers.groupby("item")["disguised"].nunique().max() == ways
    assert answers["disguised"].mean() == pytest.approx(0.4, abs=0.06)


def test_recognizability_falls_from_one_to_zero_as_liars_take_over(simulate, final):
    few, many = (simulate(batch("invert"), {"populations.ring.size": n}) for n in (2, 60))
    assert final(few, "ds", "recognizability") > 0.95
    assert final(many, "ds", "recognizability") < 0.05
    answers = ring_answers(few).merge(
        few.table("estimates").query("component == 'vote'"), on="item"
    )
    agreement = (answers["answer"] == answers["label"]).groupby(answers["agent"]).mean()
    assert final(few, "vote", "recognizability") == pytest.approx(1 - agreement.mean())


@pytest.mark.parametrize("targets", [0.2, {"class": "1"}, {"items": ["3", "7"]}])
def test_targets_are_saved_as_they_were_written(targets):
    scenario = load_scenario(batch({"kind": "targeted", "targets": targets}))
    assert scenario.plain()["populations"]["ring"]["strategy"]["targets"] == targets


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"targets": 0.1, "share": 0.1}, "give targets or share, not both"),
        ({"targets": 20}, "write 20%"),
        ({"targets": {"class": 1, "items": [1]}}, "give one of"),
        ({"targets": {"clas": 1}}, "Did you mean 'class'"),
        ({"targets": {"class": 7}}, r"targets\.class: there is no class '7'"),
        ({"targets": {"items": [400]}}, "numbered from 0 to 399"),
        ({"targets": {"class": 1}, "to": 1}, "already have"),
    ],
)
def test_mistakes_are_named(simulate, settings, message):
    with pytest.raises(InputError, match=message):
        simulate(batch({"kind": "targeted", **settings}))


def test_targets_that_the_timeline_brings_are_scored_from_then_on(simulate):
    scenario = batch("truthful")
    change = {"strategy": {"kind": "targeted", "targets": 0.1}}
    scenario["timeline"] = [{"at": "10h", "for": "1h", "population": "ring", "set": change}]
    model = simulate(scenario, {"components": {"vote": {"kind": "majority_vote", "every": "8h"}}})
    assert model.table("items")["targeted_by"].count() == 40
    times = model.table("metrics").query("metric == 'accuracy_targeted'")["time"]
    assert list(times / 3600) == [16, 24]
