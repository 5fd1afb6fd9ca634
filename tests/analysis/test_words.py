"""Vocabularies, and the figures behind a report's opening."""

import json
import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.analysis import load_run
from crowdproof.analysis.effects import largest_effect
from crowdproof.analysis.entries import course, entries, paired
from crowdproof.core.errors import InputError
from crowdproof.scenarios import run


def timeline(*spans):
    return entries(
        {"name": str(place), "description": "", "start": start, "end": end}
        for place, (start, end) in enumerate(spans)
    )


def undescribed(one):
    metrics = {key: one.words.metric(key) for key in one.metrics["metric"].unique()}
    return [key for key, metric in metrics.items() if not (metric.unit and metric.meaning)]


def test_every_metric_has_a_unit_and_a_meaning(hijack, survey, museum):
    assert [undescribed(one) for one in (hijack, survey, museum)] == [[], [], []]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["arms-race", "ratings", "trained-model", "museum-accounts"])
def test_so_have_those_of_attackers_ratings_models_and_populations(name, tmp_path):
    changes = {"duration": "2d", "timeline": [], "record.by_population": True}
    assert undescribed(run(name, tmp_path / "out", changes)) == []


def test_a_metric_for_one_population_is_described_by_the_whole(handmade):
    agents = [{"agent": 0, "population": "big_ring", "intent": "malicious"}]
    words = handmade(info={"lower_is_better": ["rmse_targeted"]}, agents=agents).words
    assert words.metric("rmse_targeted_big_ring").name == "RMSE on targets for big_ring"
    assert words.is_harm("rmse_targeted_big_ring")
    assert words.axis("spent_time") == "Spent time"


def test_an_environments_own_words_are_used(handmade):
    wait = {"name": "Wait", "unit": "minutes"}
    own = {"agent": "person", "plurals": {"person": "people"}, "metrics": {"w": wait}}
    words = handmade(info={"vocabulary": own}).words
    assert (words.axis("w"), words.axis("bans")) == ("Wait (minutes)", "Bans (people so far)")


def test_a_folder_without_a_vocabulary_gets_its_environments(handmade):
    assert handmade(info={"environment": "survey"}).words.axis("bias") == "Bias (scale points)"


def test_a_damaged_vocabulary_is_named(handmade):
    manifest = handmade().path / "run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"vocabulary": {"item": []}}))
    with pytest.raises(InputError, match="vocabulary is damaged"):
        load_run(manifest.parent).words.axis("accuracy")


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(2, 4)], (0.9, 0.2, 0.7)),
        ([(2, 4), (5, 6)], (0.9, 0.2, 0.8)),  # The next entry's dip is not this one's.
        ([(2, 2.5), (3, 4)], (0.9, 0.4, 0.4)),  # It falls between two readings.
        ([(0, 1)], (math.nan, 0.7, 0.7)),
        ([(5, 9)], (0.8, 0.1, math.nan)),
        ([(2, None)], (0.9, 0.1, 0.7)),
    ],
)
def test_before_worst_and_after(spans, expected):
    line = pd.Series([0.95, 0.9, 0.4, 0.2, 0.8, 0.1, 0.7], range(1, 8))
    found = course(line, timeline(*spans)[0], timeline(*spans), False)
    assert found[:3] == pytest.approx(expected, nan_ok=True)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12), st.integers(0, 12), st.integers(1, 5))
def test_harm_is_the_same_whichever_way_is_good(values, start, length):
    line, entry = pd.Series(values), timeline((start, start + length))
    high, low = course(line, entry[0], entry, False), course(-line, entry[0], entry, True)
    assert [-value for value in low[:4]] == pytest.approx(high[:4], nan_ok=True)
    assert low.lasting == high.lasting
    assert not high.worst > high.after
    assert not high.worst > high.before


@pytest.mark.parametrize(("last", "lasting"), [(0.95, False), (0.8, True)])
def test_recovery_is_judged_at_the_end_against_the_level_before(last, lasting):
    line = pd.Series([0.95, 0.96, 0.95, 0.3, 0.35, 0.6, last], range(1, 8))
    (entry,) = timeline((3, 4))
    assert course(line, entry, [entry], False).lasting == lasting


@pytest.mark.parametrize(
    ("then", "ends"),
    [("size = 5", [9]), ("size = 0", [None, None]), ("disguise = 0", [None, None])],
)
def test_an_entry_that_undoes_another_is_its_end(then, ends):
    intervals = [
        {"start": start, "end": None, "population": "ring", "description": f"ring: {change}"}
        for start, change in ((2, "size = 50"), (9, then))
    ]
    assert [one["end"] for one in paired(intervals, {"populations": {"ring": {"size": 5}}})] == ends


def test_the_largest_effect_is_paired_by_seed():
    rows = [
        {"size": size, "rule": rule, "seed": seed, "value": 100 * seed - size * (cost + seed)}
        for size in (0, 1)
        for rule, cost in (("a", 8), ("b", 5))
        for seed in (1, 2, 3)
    ]
    effect = largest_effect(pd.DataFrame(rows), ["size", "rule"], ["size", "rule"], False)
    assert (effect.column, effect.best, effect.worst, effect.where) == ("size", 0, 1, {"rule": "a"})
    margin = 4.3027 / 3**0.5  # Student's t with two degrees of freedom, at a deviation of 1
    assert effect.change == pytest.approx((-10, -10 - margin, -10 + margin, 3), rel=1e-4)
