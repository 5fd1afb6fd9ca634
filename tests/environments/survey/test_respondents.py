import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from crowdproof.core.errors import InputError
from crowdproof.inference.checks import WordOverlap, bank

PLAIN = "Please select Often.", [3]
BOGUS = "I swim across the ocean to work.", [0, 1]


def opinions(rows):
    return rows[~rows["gold"]].pivot(index="assignment", columns="item", values="answer")


def pass_rate(rows):
    return rows.loc[rows["gold"], "correct"].mean()


def durations(rows):
    return rows.groupby("assignment")["seconds"].sum()


def test_items_of_a_topic_correlate_with_the_sign_of_their_keys(poll, simulate, answers):
    model = simulate(poll, {"environment.questionnaire.scale": 6, "populations.panel.size": 1500})
    items = model.table("items").query("not gold")
    signs = np.where(items["reverse"], -1, 1)
    given = opinions(answers(model))
    keyed = given.corr().to_numpy() * np.outer(signs, signs)
    same_topic = items["topic"].to_numpy()[:, None] == items["topic"].to_numpy()
    assert (signs < 0).sum() == 6
    # The real respondents of `bfi` have 0.355 and 1.41 on their scale of six.
    assert keyed[same_topic & ~np.eye(20, dtype=bool)].mean() == approx(0.355, abs=0.03)
    assert given.std().mean() == approx(1.41, abs=0.07)
    assert abs(keyed[~same_topic]).max() < 0.1


def test_a_person_keeps_their_opinions_until_the_timeline_moves_them(poll, simulate, answers):
    poll["duration"] = "3d"
    poll["timeline"] = [{"at": "2d", "population": "panel", "set": {"opinion": -1}}]
    rows = answers(simulate(poll, {"populations.panel.size": 50})).query("not gold")
    by_day = rows.pivot(index=["reverse", "agent", "item"], columns="hit", values="answer")
    assert by_day[0].equals(by_day[1])
    change = (by_day[2] - by_day[1]).groupby("reverse").mean()
    assert change[False] < -0.8 < 0.8 < change[True]


def test_time_follows_the_length_of_the_text(poll, simulate, answers):
    poll["populations"]["panel"]["activity"]["seconds_per_task"] = 8
    rows = answers(simulate(poll))
    words = rows["text"].str.split().str.len()
    assert words.max() > 5 * words.min()
    np.testing.assert_allclose(rows["seconds"], 4 + 0.4 * words)


def test_people_fail_checks_as_often_as_they_lapse(poll, add, simulate, answers, bank_file):
    poll["environment"]["checks"] = {"bank": bank_file(*[PLAIN] * 5), "count": 5}
    add("dozy", fallibility=0.2, drift={"fatigue": 0})
    model = simulate(poll)
    assert pass_rate(answers(model, "panel")) == 1
    assert pass_rate(answers(model, "dozy")) == approx(0.8, abs=0.03)


def test_lapses_grow_through_a_long_questionnaire(poll, add, simulate, answers, bank_file):
    poll["environment"]["checks"] = {"bank": bank_file(*[PLAIN] * 20), "count": 20}
    activity = {"sittings_per_day": 24, "seconds_per_task": 60}
    add("panel", fallibility=0.05, drift={"fatigue": 6}, activity=activity)
    rows = answers(simulate(poll))
    rows["hours"] = rows.groupby("assignment")["seconds"].cumsum() / 3600
    rows["expected"] = 1 / (1 + 19 * np.exp(-6 * rows["hours"]))
    halves = rows[rows["gold"]].groupby(rows["hours"] > 0.3)
    assert list(1 - halves["correct"].mean()) == approx(list(halves["expected"].mean()), abs=0.025)
    assert halves["expected"].mean().diff().iloc[-1] > 0.2


def test_each_hardening_confuses_the_stated_share(poll, simulate, answers):
    harden = ["typos", "adversarial_sentence"]
    poll["environment"]["checks"] = {"count": 8, "harden": harden, "confuses": 0.1}
    rows = answers(simulate(poll))
    assert pass_rate(rows) == approx(0.81, abs=0.025)
    assert (rows["answer"] <= rows["options"]).all()


@pytest.mark.parametrize(("draw", "forms"), [("assignment", 60), ("hit", 3), ("run", 1)])
def test_checks_are_drawn_as_often_as_asked(poll, simulate, answers, draw, forms):
    poll["environment"] |= {"checks": {"count": 4, "draw": draw}, "hits_per_day": 3}
    rows = answers(simulate(poll, {"populations.panel.size": 20}))
    assert rows.groupby("assignment")["item"].agg(tuple).nunique() == forms
    assert set(rows.groupby("assignment")["item"].nunique()) == {24}


@pytest.mark.parametrize(
    ("strategy", "shares"),
    [
        ("random", [0.2] * 5),
        ({"kind": "constant", "label": 4}, [0, 0, 0, 1, 0]),
        ("agreeable", [0.04, 0.04, 0.04, 0.44, 0.44]),
        ("push", [0.5, 0.5, 0, 0, 0]),
        ({"kind": "push", "towards": "high"}, [0, 0, 0, 0.5, 0.5]),
        ({"kind": "push", "keyed": True}, [0.35, 0.35, 0, 0.15, 0.15]),
    ],
    ids=str,
)
def test_each_strategys_answers(poll, add, simulate, answers, strategy, shares):
    add("panel", 200, intent="careless", strategy=strategy)
    rows = answers(simulate(poll))
    given = rows.loc[~rows["gold"], "answer"]
    assert list(np.bincount(given - 1, minlength=5) / len(given)) == approx(shares, abs=0.025)
    assert rows["answer"].between(1, rows["options"]).all()


def test_strategies_that_start_from_ones_own_opinion(poll, simulate, answers):
    def given(strategy):
        changes = {"populations.panel.strategy": strategy, "populations.panel.size": 100}
        return opinions(answers(simulate(poll, changes)))

    own = given("truthful")
    expected = own.copy()
    expected[[0, 2]] = (own[[0, 2]] - 1).clip(lower=1)
    pd.testing.assert_frame_equal(given({"kind": "push", "by": 1, "items": ["q1", "q3"]}), expected)
    assert (given("speeding") == own).mean(axis=None) == approx(0.6, abs=0.04)
    assert not (given("invert") == own).any(axis=None)


def test_each_straightliner_has_a_column_of_its_own(poll, simulate, answers):
    given = opinions(answers(simulate(poll, {"populations.panel.strategy": "constant"})))
    assert set(given.nunique(axis=1)) == {1}
    assert set(given[0]) == {1, 2, 3, 4, 5}


def test_disguise_covers_pattern_and_timing(poll, add, simulate, answers):
    def bots(**settings):
        add("panel", 100, **settings)
        return answers(simulate(poll))

    honest = bots()
    for disguise, pace in ((0, 0.25), (0.6, 0.7), (1, 1)):
        rows = bots(intent="malicious", strategy="push", disguise=disguise)
        np.testing.assert_allclose(durations(rows), pace * durations(honest))
        assert rows["disguised"].mean() == approx(disguise, abs=0.04)
    pd.testing.assert_frame_equal(opinions(rows), opinions(honest))


@pytest.mark.parametrize("kind", ["random", "constant", "agreeable", "speeding", "push", "invert"])
def test_any_strategy_can_hand_checks_to_a_solver(poll, add, simulate, answers, bank_file, kind):
    poll["environment"]["checks"] = {"bank": bank_file(PLAIN)}
    add("panel", 30, strategy=kind)
    add("reader", 30, strategy={"kind": kind, "solver": "word_overlap"})
    add("first", 30, strategy={"kind": kind, "solver": "fixed"})
    rates = answers(simulate(poll)).groupby("population").apply(pass_rate)
    assert rates["reader"] == 1 > rates["panel"]
    assert rates["first"] == 0


def test_bots_pass_as_often_as_their_solver_does(poll, add, simulate, answers):
    poll["environment"]["checks"] = {"count": 8}
    add("panel", strategy={"kind": "push", "solver": "word_overlap"}, recognizes=1)
    add("guessers", strategy={"kind": "push", "solver": "random"}, recognizes=1)
    add("people", 20, strategy="push", recognizes=1)
    rates = answers(simulate(poll)).groupby("population").apply(pass_rate)
    guessing = np.mean([len(check.correct) / len(check.options) for check in bank()])
    assert rates["panel"] == approx(np.mean([*map(WordOverlap().pass_chance, bank())]), abs=0.03)
    assert rates["guessers"] == approx(guessing, abs=0.03)
    assert rates["people"] == 1


def test_a_bot_judges_by_the_text_what_it_does_not_recognise(
    poll, add, simulate, answers, bank_file
):
    decoy = {"text": "Ads are an attention test for the viewer.", "name": "decoy"}
    poll["environment"] |= {
        "questionnaire": {"items": ["I like tea.", decoy]},
        "checks": {"bank": bank_file(PLAIN, BOGUS)},
    }
    strategy = {"kind": "constant", "label": 5, "solver": "fixed"}
    poll["populations"] = {}
    for name, recognizes in (("blind", 0), ("half", 0.5), ("sharp", 1)):
        add(name, 300, strategy=strategy, recognizes=recognizes)
    rows = answers(simulate(poll))
    handed = (rows["answer"] == 1).groupby([rows["population"], rows["item"]]).mean()
    assert list(handed["blind"]) == [0, 1, 1, 0]
    assert list(handed["half"]) == approx([0, 0.5, 1, 0.5], abs=0.08)
    assert list(handed["sharp"]) == [0, 0, 1, 1]


def test_a_solver_reads_each_wording_once(poll, add, simulate, monkeypatch):
    read = []
    chances = WordOverlap.chances
    monkeypatch.setattr(WordOverlap, "chances", lambda *a: read.append(a[1].text) or chances(*a))
    for name in ("panel", "others"):
        add(name, 100, strategy={"kind": "random", "solver": "word_overlap"}, recognizes=1)
    simulate(poll, {"duration": "3d"})
    assert 10 < len(read) == len(set(read))


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("strategy", {"kind": "push", "items": ["q21"]}, "items.0: there is no item named 'q21'"),
        ("strategy", {"kind": "invert", "solvr": "fixed"}, "Did you mean 'solver'"),
        ("strategy", {"kind": "push", "solver": "easypass"}, "Did you mean 'ac_easypass'"),
        ("fallibility", {"per_class": 0.1}, "probability of a lapse"),
    ],
)
def test_mistakes_in_a_population(poll, simulate, path, value, message):
    with pytest.raises(InputError, match=message):
        simulate(poll, {f"populations.panel.{path}": value})
