"""A report opens with what its scenario was written to find."""

import pandas as pd
import pytest

from crowdproof.analysis import figures
from crowdproof.analysis.chart import Axis, Chart, Series
from crowdproof.analysis.populations import by_population
from crowdproof.analysis.series import on_one_scale
from crowdproof.analysis.targets import TargetedItems
from crowdproof.analysis.wording import ordinal
from crowdproof.scenarios import run
from crowdproof.scenarios.studies import sweep

TRIAL = {
    "duration": "1d",
    "environment": {"kind": "survey", "questionnaire": {"items": 5}, "assignments": 100,
                    "arms": {"old": {}, "new": {}}},
    "populations": {
        "panel": {"size": 150},
        "machines": {"intent": "malicious", "share": 0.5,
                     "strategy": {"kind": "persona", "guesses_hypothesis": 1, "by": 2}},
    },
    "components": {"study": "compare_arms"},
}  # fmt: skip
LABELS = {"kind": "labeling", "tasks": {"per_day": 100}, "tasks_per_hit": 10, "redundancy": 7}


def opening(soup):
    return [one.text for one in soup.select(".findings p")]


@pytest.mark.parametrize(
    ("changes", "ending"),
    [
        ({}, "is 0, so this significant result is a false positive."),
        ({"environment.arms.old.effect": 0.2}, "is -0.2, and the result is significant, with the "
         "wrong sign."),
        ({"environment.arms.new.effect": 1.5, "populations.machines.share": 0},
         "is 1.5, and the result is significant, with the right sign."),
    ],
)  # fmt: skip
def test_an_experiment_is_set_beside_its_true_effect(read, tmp_path, changes, ending):
    done = run(TRIAL, tmp_path / "run", changes)
    soup = read(done)
    first, *rest = opening(soup)
    assert soup.select_one("figure h3").text == "Estimated effect"
    effect = done.summary().loc["study", "effect"]
    assert first.startswith(f"For new against old, study found an effect of {effect:.3f}")
    assert first.endswith(ending)
    assert "only watches" not in " ".join(rest)


def test_single_readings_get_no_empty_time_axis(tmp_path):
    done = run(TRIAL, tmp_path / "run")
    ax = figures.metric_over_time(done, "effect", ax=figures.new_figure().subplots())
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["study", "true effect"]
    names = {path.stem for path in figures.plot_run(done, format="svg", titles=False)}
    assert "metrics-effect" in names
    assert "load-answers" not in names


def test_a_sweep_of_experiments_gives_its_false_positive_rate(read, tmp_path):
    done = sweep(TRIAL, tmp_path / "rates", seeds=2, jobs=1, figures=False)
    assert (
        "study found a significant difference in 2 of 2 seeds (95% interval 34% to 100%). "
        "The true effect is 0, so that is the false-positive rate."
    ) in opening(read(done))


def test_a_leaderboard_opens_with_where_the_target_ended(read, tmp_path):
    ring = {"intent": "malicious", "size": 4, "battles_per_day": 200,
            "strategy": {"kind": "promote", "target": {"rank": 3}}}  # fmt: skip
    scenario = {
        "duration": "2d",
        "environment": {"kind": "arena", "contestants": 8},
        "populations": {"crowd": {"size": 30}, "ring": ring},
        "components": {"board": "bradley_terry"},
    }
    done = run(scenario, tmp_path / "run")
    first = opening(read(done))[0]
    assert first.startswith(
        f"The target of ring was {done.items.dropna(subset='targeted_by')['name'].item()}."
    )
    assert "(truly 3rd)" in first
    assert first.endswith(f"ended at {ordinal(done.summary().loc['board', 'target_rank'])}.")
    ax = figures.metric_over_time(done, "target_rank", ax=figures.new_figure().subplots())
    assert ax.yaxis_inverted()


def test_panels_on_one_scale_keep_ranks_running_downwards():
    rank = Axis("Rank (place, from 1 at the top)")
    charts = [Chart("", Axis(), rank, [Series("", [1, 2], [1, worst])]) for worst in (5, 11)]
    assert [one.y.limits for one in on_one_scale(charts)] == [(11.4, 0.6)] * 2


def test_targets_are_named_with_each_methods_worst_and_last_value(handmade, read):
    courses = {"frail": (4.5, 1.5, 3.5), "steady": (4.5, 4.4, 4.5)}
    one = handmade(
        info={"components": list(courses)},
        agents=[{"agent": 0, "population": "ring", "intent": "malicious"}],
        items=[
            {"item": 0, "name": "kettle", "truth": "5", "targeted_by": "ring"},
            {"item": 1, "name": "mug", "truth": "1"},
        ],
        events=[{"time": 1.5, "agent": 0, "event": "answer", "item": 0}],
        estimates=[
            {"time": time, "component": name, "item": item, "label": str(1 if item else label)}
            for name, labels in courses.items()
            for time, label in enumerate((1, *labels))  # The first is from long before the attack.
            for item in (0, 1)
        ],
    )
    for part in (one.path / "estimates").glob("*.parquet"):
        pd.read_parquet(part).astype({"label": float}).to_parquet(part)
    soup = read(one.path)
    assert opening(soup)[:2] == [
        "The target of ring was kettle. "
        "Under frail, kettle (truly 5) was 1.5 at the worst and ended at 3.5.",
        "steady held, and frail did not. At the worst, the mean distance from the truth was 0.6 "
        "for steady and 3.5 for frail. At the end it was 0.5 for steady and 1.5 for frail. "
        "Before the attack it was 0.5 for steady and 0.5 for frail.",
    ]
    assert [[cell.text for cell in row] for row in soup.table.select("tbody tr")] == [
        ["kettle", "frail", "5", "4.5", "1.5", "3.5"],
        ["kettle", "steady", "5", "4.5", "4.4", "4.5"],
    ]


def test_targets_that_could_not_move_do_not_hide_one_that_did(handmade):
    one = handmade(
        info={"vocabulary": {"ranks": True}},
        agents=[{"agent": 0, "population": "ring", "intent": "malicious"}],
        items=[{"item": n, "truth": str(n), "targeted_by": "ring"} for n in range(12)],
        events=[{"time": 1, "agent": 0, "event": "answer"}],
        estimates=[
            *({"time": 0, "component": "judge", "item": n, "label": str(n)} for n in range(12)),
            {"time": 2, "component": "judge", "item": 11, "label": "0"},
        ],
    )
    errors = TargetedItems(one).errors().loc["judge"]
    assert (errors["usual"], errors["worst"], errors["held"]) == (0, 11 / 12, False)


def test_two_rings_can_share_a_target(read, tmp_path):
    ring = {"intent": "malicious", "size": 3, "strategy": {"kind": "targeted", "targets": "100%"}}
    scenario = {
        "duration": "1d",
        "environment": LABELS,
        "populations": {"crowd": {"size": 20}, "red": ring, "blue": ring},
        "components": {"vote": "majority_vote"},
    }
    assert opening(read(run(scenario, tmp_path / "run")))[0].startswith(
        "The targets of blue and red"
    )


def test_a_backdoor_and_low_pay_are_told(handmade, read):
    values = {"test_accuracy_clean": 0.9, "test_accuracy_triggered": 0.4, "priced_out": 7}
    rows = [
        {"time": 0, "component": "judge", "metric": key, "value": values[key]} for key in values
    ]
    first, *rest = opening(read(handmade(metrics=rows)))
    assert first == (
        "The test accuracy of the model that judge trained was 0.900 on the test set clean and "
        "0.400 on the test set triggered."
    )
    assert "7 agents stayed away because the work paid too little" in " ".join(rest)


def test_ordinals():
    assert " ".join(map(ordinal, (1, 2, 3, 4, 11, 12, 21, 113))) == (
        "1st 2nd 3rd 4th 11th 12th 21st 113th"
    )


def test_populations_stand_side_by_side(read, tmp_path):
    scenario = {
        "duration": "2d",
        "environment": LABELS,
        "populations": {
            "many": {"size": 30, "fallibility": 0},
            "few": {"size": 3, "fallibility": 0, "perspective": 0.6},
        },
        "components": {"ds": {"kind": "dawid_skene", "action": "ban", "threshold": 0.8}},
        "record": {"by_population": True},
    }
    done = run(scenario, tmp_path / "run")
    last, soup = done.summary().loc["ds"], read(done)
    told = " ".join(opening(soup))
    assert f"{last['accuracy_many']:.3f} for many and {last['accuracy_few']:.3f} for few" in told
    assert f"{last['bans_few']:.0f} on few and none on many" in told
    lines = by_population(done)["accuracy-ds"].series
    assert {one.name: one.rows["y"].iloc[-1] for one in lines} == {
        name: last[f"accuracy_{name}"] for name in ("many", "few")
    }
    titles = [one.text for one in soup.select("h3")]
    assert {"Accuracy by population: ds", "Bans by population: ds"} <= set(titles)
    assert not any("for few" in title for title in titles)


@pytest.mark.parametrize("kind", ["classes", {"kind": "scale", "low": 1, "high": 5}])
def test_those_who_always_conform_are_said_to(read, tmp_path, kind):
    scenario = {
        "duration": "1d",
        "environment": LABELS | {"answer_type": kind},
        "populations": {"herd": {"size": 30, "fallibility": 0.3, "sees": "tally", "conformity": 1}},
    }
    done = run(scenario, tmp_path / "run")
    shown = done.table("events", event="answer")["suggested"].notna().mean()
    assert (
        f"For {shown:.0%} of their answers, workers from herd (honest) were shown one first, and "
        "gave the same 100% of the time."
    ) in " ".join(opening(read(done)))
    assert done.words.wrong == ("wrong" if kind == "classes" else "off")
