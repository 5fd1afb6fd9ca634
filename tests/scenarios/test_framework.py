"""What the author of a world, a strategy or a component can count on."""

import mesa
import numpy as np
import pandas as pd
import pytest

from crowdproof.agents import Account, Strategy
from crowdproof.core.answer_types import Scale
from crowdproof.core.errors import InputError
from crowdproof.environments import Environment, World
from crowdproof.inference.components import Component, Findings
from crowdproof.scenarios import Simulation, check, load_scenario, resume, run

HOUR, DAY = 3600, 86_400


class Lamp(World):
    """A lamp that is switched by the hour, by each look at it, or by nothing but the time."""

    classes = ("off", "on")

    def __init__(self, model, settings):
        super().__init__(model, settings)
        self.state, self.truths, self.logged = 0, [], []
        model.clock.wake(self, HOUR)

    def step(self):
        self.state ^= self.settings.switched_by == "world"
        hour = int(self.model.now // HOUR)
        further = {"watts": [hour / 2], "room": "hall"} if hour > 3 else {}
        self.record_items(np.array([hour]), **further)
        return HOUR

    def truth(self, items):
        by_time = int(self.model.now // 1000) % 2
        return np.full(len(items), by_time if self.settings.switched_by == "time" else self.state)

    def new_account(self):
        return Onlooker(self)


class Onlooker(Account):
    def __init__(self, world):
        super().__init__(world.model)
        self.world = world

    def step(self):
        world = self.world
        world.truths.append(world.classes[world.truth(np.zeros(1))[0]])
        world.submit(self, 0, 1, 5)
        world.state ^= world.settings.switched_by == "agents"
        if world.settings.switched_by == "nobody":
            world.logged.append(len(world.log.all()))
        return 700.0


class Lamps(Environment, kind="test_lamps"):
    switched_by: str = "world"

    def build(self, model):
        return Lamp(model, self)


def lamps(switched_by):
    return {
        "duration": "8h",
        "environment": {"kind": "test_lamps", "switched_by": switched_by},
        "populations": {"crowd": {"size": 3}},
        "components": {"vote": "majority_vote"},
    }


@pytest.mark.parametrize("switched_by", ["world", "agents", "time"])
def test_a_turn_is_answered_as_things_stood_when_it_was_handed_in(switched_by, simulate):
    model = simulate(lamps(switched_by))
    answers = model.table("events").query("event == 'answer'")
    assert list(answers["answer"]) == model.world.truths
    assert set(answers["answer"]) == {"off", "on"}


def test_an_agent_that_reads_the_log_finds_every_turn_so_far(simulate):
    logged = simulate(lamps("nobody")).world.logged
    assert logged == list(range(1, len(logged) + 1))


def test_items_can_get_further_columns_at_any_time(tmp_path):
    run(lamps("world"), tmp_path, {"duration": "3h"}, checkpoint_every="0s")
    resume(tmp_path, extend="4h")
    items = pd.read_parquet(tmp_path / "items")
    assert list(items["watts"].fillna(0)) == [0, 0, 0, 2, 2.5, 3]
    assert list(items["room"].fillna("")) == ["", "", "", "hall", "hall", "hall"]


@pytest.fixture
def one_day_in(market):
    market["populations"]["crowd"]["fallibility"] = {"per_class": 0}
    model = Simulation(market)
    model.run_to(DAY)
    return model


def test_setting_a_trait_takes_effect_and_is_recorded(one_day_in):
    model = one_day_in
    model.agents.select(lambda agent: agent.unique_id < 5).set("fallibility", 1)
    model.agents.select(lambda agent: 5 <= agent.unique_id < 10).set("sittings_per_day", 0)
    model.run_model()
    events = model.table("events")
    changes = events.query("event == 'change'")
    assert list(changes["field"]) == ["fallibility"] * 5 + ["sittings_per_day"] * 5
    assert set(changes["time"]) == {DAY}
    answers = events.query("event == 'answer' and agent < 40")
    assert (answers["correct"] == ((answers["time"] < DAY) | (answers["agent"] >= 5))).all()
    assert answers.query("5 <= agent < 10")["time"].max() < 1.1 * DAY


@pytest.mark.parametrize(
    ("trait", "value", "message"),
    [
        ("strategy", "invert", "strategy cannot be set on one agent"),
        ("intent", "careless", "timeline entry"),
        ("population", "ring", "timeline entry"),
        ("disguise", 7, "disguise: 7 is not between 0 and 1"),
    ],
)
def test_a_trait_that_cannot_be_set_says_so(one_day_in, trait, value, message):
    with pytest.raises(InputError, match=message):
        one_day_in.agents.set(trait, value)


@pytest.fixture
def with_findings(market):
    def with_findings(**parts):
        class Fixed(Component):
            def fit(self, seen):
                return Findings(**parts)

        model = Simulation(load_scenario(market).replace(components={"fixed": Fixed()}))
        model.run_model()
        return model

    return with_findings


def test_every_part_of_findings_is_optional_and_in_any_order(with_findings, final):
    model = with_findings(items=[2, 0], labels=[1.0, 0.0], accounts=[3], metrics={"mood": 0.25})
    estimates = model.table("estimates")
    assert list(zip(estimates["item"], estimates["label"], strict=True)) == [(0, "0"), (2, "1")]
    assert estimates["confidence"].isna().all()
    assert final(model, "fixed", "mood") == 0.25
    assert final(with_findings(items=[0, 1]), "fixed", "accuracy") == 0


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"items": [0], "labels": [0.7]}, "gave the label 0.7"),
        ({"items": [0], "labels": [0, 1]}, "2 labels for 1 items"),
        ({"items": [0], "labels": [0], "metrics": {"accuracy": 1}}, "cannot name a metric"),
    ],
)
def test_findings_that_make_no_sense_are_refused(with_findings, parts, message):
    with pytest.raises(ValueError, match=message):
        with_findings(**parts)


class Counting(Strategy, kind="test_counting"):
    rowwise = True
    _counts: tuple[int, int] = (0, 0)

    def observe(self, others, own):
        self._counts = self._counts[0] + len(others), self._counts[1] + len(own)

    def plan(self, outlook):
        raise AssertionError

    def answer(self, turn):
        return turn.perceived


@pytest.mark.parametrize(("knowledge", "share"), [("black_box", 0), ("white_box", 1)])
def test_any_strategy_observes_what_its_knowledge_grants(market, simulate, knowledge, share):
    market["populations"]["ring"] |= {"strategy": "test_counting", "knowledge": knowledge}
    model = simulate(market)
    is_own = model.table("events").query("event == 'answer'")["agent"] >= 40
    counts = model.world.crowd.groups["ring"].strategy._counts
    assert counts == (share * (~is_own).sum(), is_own.sum())
    assert "never asked to plan" in model.notes[0]


def test_optimize_plans_against_a_guides_own_defence(simulate):
    ring = {"intent": "malicious", "size": 9, "knowledge": "white_box", "strategy": "optimize"}
    scenario = {
        "duration": "1d",
        "environment": {"kind": "museum", "visitors_per_day": 30},
        "populations": {"public": {}, "ring": ring | {"visits_per_day": 2}},
        "components": {
            "guide": {"kind": "retrain", "defence": {"kind": "visitor_mixture", "audits": 3}}
        },
    }
    model = simulate(scenario)
    victim = model.world.crowd.groups["ring"].strategy._victim
    assert (type(victim.method).__name__, victim.audit_budget) == ("VisitorMixture", 3)
    assert model.notes == []
    [note] = check(scenario, {"populations.ring.strategy.against": "bcc"}).notes
    assert "plans against bcc, which no component runs" in note


@pytest.mark.parametrize(
    ("defence", "made"),
    [
        ({"kind": "anchored", "blocs": 1, "audit_share": 0.1}, "InferredVotes"),
        ({"kind": "bcc", "warm_start": True, "probation": "1d", "max_iter": 5}, "InferredVotes"),
        ({"kind": "speeders", "threshold": 0.9}, "ComponentVotes"),
    ],
)
def test_any_method_or_component_defends_a_guide(defence, made, tmp_path, assert_same_tables):
    changes = {"duration": "3d", "timeline": [], "components.defended": None}
    changes |= {"components.guide.defence": defence}
    first = run("museum", tmp_path / "first", changes | {"environment.visitors_per_day": 30})
    assert type(load_scenario("museum", changes).components["guide"].defence).__name__ == made
    assert first.scores["component"].eq("guide").any()
    assert first.events["event"].eq("audit").any() == ("audit_share" in defence)
    assert_same_tables(first, run(first.path / "scenario.yaml", tmp_path / "again"))


def test_speeders_finds_who_rushes_through_hits(market, simulate):
    steady = {"activity": {"seconds_per_task": 10}}
    market["populations"] = {
        "crowd": {"size": 40} | steady,
        "hasty": {"size": 10, "strategy": "speeding"} | steady,
    }
    model = simulate(market, {"components.vote": {"kind": "speeders", "action": "flag"}})
    assert set(model.table("events").query("event == 'flag'")["agent"]) == set(range(40, 50))


def test_mesa_runs_batches(market, simulate, final):
    varied = {"scenario": [market], "seed": 4, "populations.ring.size": [0, 30]}
    if "rng" in mesa.batch_run.__code__.co_varnames:
        rows = mesa.batch_run(Simulation, varied, rng=varied.pop("seed"), display_progress=False)
    else:
        rows = mesa.batch_run(Simulation, varied, display_progress=False)
    assert [row["vote.accuracy"] for row in rows] == [
        final(simulate(market, {"populations.ring.size": size}, seed=4), "vote", "accuracy")
        for size in (0, 30)
    ]


@pytest.mark.skipif(not hasattr(mesa.Model, "schedule_event"), reason="needs Mesa 3.5")
@pytest.mark.parametrize("by_steps", [False, True])
def test_mesas_own_events_fire_once_at_their_step(market, by_steps):
    from mesa.time import Schedule

    model, fired = Simulation(market), []

    def note():
        fired.append(model.now / HOUR)

    model.run_to(0 if by_steps else 2 * HOUR)
    model.schedule_event(note, after=5 if by_steps else 3)
    model.schedule_recurring(note, Schedule(interval=10, start=10, count=2))
    model.run_model() if by_steps else model.run_to(DAY)
    assert fired == [5, 10, 20]


class Cafe(World):
    answer_type = Scale(low=1, high=5)

    def truth(self, items):
        return np.full(len(items), self.settings.truth)

    def new_account(self):
        return Diner(self)


class Diner(Onlooker):
    def step(self):
        self.world.submit(self, 0, 1, 5)


class Cafes(Environment, kind="test_cafes"):
    truth: int | float = 4

    def build(self, model):
        return Cafe(model, self)


def cafes(truth=4, **crowd):
    environment = {"kind": "test_cafes", "truth": truth}
    return {"duration": "1h", "environment": environment, "populations": {"a": {"size": 3} | crowd}}


def test_the_points_of_a_worlds_scale_are_its_classes(simulate):
    strategy = {"kind": "targeted", "targets": {"class": 5}, "to": 2}
    model = simulate(cafes(strategy=strategy, fallibility=0))
    assert list(model.table("events").query("event == 'answer'")["answer"]) == ["2"] * 3


@pytest.mark.parametrize("truth", [5, 2.5])
def test_a_truth_that_is_no_position_is_refused(truth, simulate):
    with pytest.raises(InputError, match=r"Cafe\.truth must give whole numbers from 0 to 4"):
        simulate(cafes(truth))


def test_a_world_without_possible_answers_is_refused(monkeypatch):
    monkeypatch.setattr(Lamp, "classes", ())
    with pytest.raises(InputError, match="Lamp must set `classes` or an `answer_type`"):
        check(lamps("world"))


@pytest.mark.parametrize(("least", "is_noted"), [(0, False), (9, True)])
def test_a_condition_that_no_task_meets_is_noted(least, is_noted, simulate):
    strategy = {"kind": "targeted", "targets": {"where": f"slant > {least}"}}
    model = simulate(
        {
            "duration": "1d",
            "environment": {"kind": "labeling", "tasks": {"count": 20, "traits": {"slant": 1}}},
            "populations": {
                "crowd": {"size": 5},
                "ring": {"intent": "malicious", "size": 2, "strategy": strategy},
            },
        }
    )
    assert model.notes == ["ring has no targets: no task has slant > 9."] * is_noted
