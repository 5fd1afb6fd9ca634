"""Three parties, three views: what a component and a strategy can reach, and windows."""

import gc
import types

import numpy as np
import pandas as pd
import pytest

from crowdproof.agents import Brief, Strategy, Turn
from crowdproof.core.answer_types import Classes
from crowdproof.core.errors import InputError
from crowdproof.core.item_traits import Eras, ItemTraits
from crowdproof.core.items import ItemTable
from crowdproof.core.streams import Stream
from crowdproof.inference.components import Answers, Component, Findings, Observed
from crowdproof.inference.truth import DawidSkene
from crowdproof.scenarios import Simulation, load_scenario

DAY = 86_400
PLAIN = (np.ndarray, np.generic, str, int, float, type(None), tuple, list, dict, set)
given = []


class Spy(Component):
    def start(self, seen):
        given.append(seen)

    def choose_audits(self, seen, budget):
        return np.setdiff1d(seen.answers.item, seen.audits.items)[:budget]

    def fit(self, seen):
        given.append(seen)
        return Findings()


class Mole(Strategy):
    def answer(self, turn):
        given.append(turn)
        return turn.perceived


class GrayMole(Mole):
    needs = "gray_box"


def reachable(root):
    """Every object that can be reached from `root`, but not through a class."""
    found, waiting = {}, [root]
    while waiting:
        thing = waiting.pop()
        if id(thing) not in found and not isinstance(thing, type | types.ModuleType):
            found[id(thing)] = thing
            waiting += [thing.base] if isinstance(thing, np.ndarray) else gc.get_referents(thing)
    return list(found.values())


@pytest.fixture
def watch(market):
    def watch(component=None, strategy=None, **overrides):
        given.clear()
        scenario = load_scenario(market, overrides)
        ring = scenario.populations["ring"]
        scenario = scenario.replace(
            components={"spy": component} if component else {},
            populations=scenario.populations
            | {"ring": ring.replace(strategy=strategy or ring.strategy)},
        )
        model = Simulation(scenario)
        model.run_to(model.duration)
        return model

    return watch


def test_a_component_reaches_only_the_operators_records(watch):
    model = watch(Spy(audits=2), **{"environment.gold": "10%"})
    first, *fits = given
    assert len(first.answers) == 0
    assert {type(thing) for thing in reachable(given) if not isinstance(thing, PLAIN)} == {
        Observed,
        Answers,
        Stream,
        Classes,
        ItemTable,
    }
    # A new field must be weighed against the rule before it is listed here.
    seen = fits[-1]
    assert set(vars(seen)) == {
        "now",
        "answers",
        "n_classes",
        "gold",
        "audits",
        "stream",
        "joined",
        "withheld",
        "answer_type",
        "item_table",
        "answer_key",
        "library",
        "trait",
    }
    assert seen.trait is None  # Only a component that names a trait is told of it.
    assert set(vars(seen.answers)) == {"time", "account", "item", "answer", "seconds", "assignment"}
    items = model.table("items")
    assert set(seen.gold.items) == set(items.query("gold")["item"]) & set(seen.answers.item)
    assert list(seen.audits.items) == list(model.table("events").query("event == 'audit'")["item"])
    assert len(seen.audits.items) == 2 * 4
    with pytest.raises(ValueError, match="read-only"):
        seen.answers.answer[0] = 1


@pytest.mark.parametrize("knowledge", ["black_box", "white_box"])
def test_a_strategy_that_needs_nothing_reaches_only_its_own_turn(watch, knowledge):
    watch(strategy=Mole(), **{"populations.ring.knowledge": knowledge})
    things = reachable(given)
    assert {type(thing) for thing in things if not isinstance(thing, PLAIN)} == {
        Turn,
        Brief,
        ItemTraits,
        Eras,
        Stream,
        Classes,
        ItemTable,
    }
    assert {len(thing) for thing in things if isinstance(thing, np.ndarray)} == {5}


def test_a_gray_box_sees_its_share_of_the_past_and_always_the_same(watch):
    model = watch(strategy=GrayMole(), **{"populations.ring.knowledge": {"gray_box": 0.3}})
    earlier, last = (
        {*zip(turn.others.account, turn.others.item, strict=True)}
        for turn in (given[len(given) // 2], given[-1])
    )
    honest = model.table("events").query("event == 'answer' and agent < 40")
    assert earlier < last
    assert given[-1].others.account.max() < 40
    assert len(last) / len(honest) == pytest.approx(0.3, abs=0.04)


def test_a_strategy_cannot_ask_for_more_than_its_population_knows(market, tmp_path):
    (tmp_path / "mole.py").write_text(
        "from crowdproof.agents import Strategy\n"
        "class Mole(Strategy):\n"
        "    needs = 'gray_box'\n"
        "    def answer(self, turn): return turn.perceived\n"
    )
    with pytest.raises(InputError, match="needs gray_box knowledge at least"):
        load_scenario(market, {"populations.ring.strategy": f"{tmp_path}/mole.py:Mole"})


def test_a_window_holds_the_items_last_answered_in_it_with_all_their_answers(watch):
    slow = {"populations.crowd.size": 8, "populations.ring.size": 1, "duration": "8d"}
    model = watch(Spy(every="6h", window="9h"), **slow)
    answers = model.table("events").query("event == 'answer'")
    reached_back = 0
    for seen in given[1:]:
        so_far = answers[answers["time"] < seen.now]
        expected = so_far[so_far.groupby("item")["time"].transform("max") >= seen.now - 9 * 3600]
        assert list(zip(seen.answers.account, seen.answers.item, strict=True)) == list(
            zip(expected["agent"], expected["item"], strict=True)
        )
        reached_back += (seen.answers.time < seen.now - 9 * 3600).any()
    assert reached_back
    assert len(model.world.log.all()) < len(answers) / 3


def test_a_component_concludes_what_the_estimator_does(market, simulate, final):
    market["environment"]["gold"] = "20%"
    model = simulate(market, {"components.vote.kind": "dawid_skene"})
    answers = model.table("events").query("event == 'answer'")
    items = model.table("items").set_index("item")
    frame = pd.DataFrame(
        {"task": answers["item"], "worker": answers["agent"], "label": answers["answer"]}
    )
    method = DawidSkene().fit(frame, gold=items.query("gold")["truth"])
    estimates = model.table("estimates")
    assert estimates.groupby("item")["label"].last().to_dict() == method.labels_.to_dict()
    assert len(estimates) < (1 + 2 + 3 + 4) * 200  # Only changes are written.
    scores = model.table("scores").groupby("agent")["score"].last()
    np.testing.assert_allclose(scores, method.reliabilities_)
    scored = items.assign(label=method.labels_).dropna(subset="label").query("not gold")
    assert final(model, "vote", "accuracy") == (scored["truth"] == scored["label"]).mean()


@pytest.mark.usefixtures("data")
def test_a_warm_start_remembers_the_time_before_a_majority_came(simulate, final):
    scenario = {
        "duration": "10d",
        "environment": {
            "kind": "labeling",
            "replay": {"dataset": "possent", "over": "5d"},
            "tasks_per_hit": 5,
        },
        "populations": {"ring": {"intent": "malicious", "size": 0}},
        "timeline": [{"at": "5d", "population": "ring", "set": {"share": 0.6}}],
        "components": {"cold": "dawid_skene", "warm": {"kind": "dawid_skene", "warm_start": True}},
    }
    model = simulate(scenario)
    assert final(model, "cold", "accuracy") < 0.01 < 0.99 < final(model, "warm", "accuracy")
