import pickle

import pytest

from crowdproof.core.errors import InputError
from crowdproof.scenarios import Simulation, check, load_scenario

DAY = 86400
SCREEN = {"kind": "majority_vote", "threshold": 0.8, "window": "1d"}


def answers_of(model):
    return model.table("events").query("event == 'answer'")


@pytest.mark.parametrize("tasks", [{"per_day": 600}, {"count": 400}])
def test_people_work_only_while_the_pay_reaches_their_wage(market, simulate, final, tasks):
    """A HIT takes 6 minutes, so a reward of 1 is 10 an hour."""
    wage = {"uniform": {"low": 0, "high": 20}}
    crowd = {
        "size": 20,
        "reservation_wage": wage,
        "activity": {"seconds_per_task": 72, "sittings_per_day": 12, "hits_per_sitting": 1},
    }
    market["environment"] |= {"reward": 1, "tasks": tasks, "redundancy": 8}
    market["timeline"] = [{"at": "1d", "for": "1d", "set": {"environment.reward": 0.4}}]
    model = simulate(market | {"duration": "3d", "populations": {"crowd": crowd}})
    wages, rows = model.table("agents")["reservation_wage"], answers_of(model)
    for day, hourly in enumerate([10, 4, 10]):
        working = rows[rows["time"].between(day * DAY + 360, (day + 1) * DAY)]["agent"]
        assert set(working) == set(wages.index[wages <= hourly])
    assert final(model, "environment", "priced_out") == (wages > 10).sum()


def test_respondents_weigh_the_reward_against_the_questionnaires_length(simulate):
    """About 22 items of 6 seconds each, so a reward of 0.2 is about 5 an hour."""
    reading = {"seconds_per_task": 6}
    populations = {
        name: {"size": 10, "reservation_wage": wage, "activity": reading}
        for name, wage in (("modest", 4), ("demanding", 7))
    }
    environment = {"kind": "survey", "reward": 0.2, "questionnaire": {"items": 20}}
    model = simulate({"duration": "2d", "environment": environment, "populations": populations})
    rows = answers_of(model).merge(model.table("agents"), on="agent")
    assert set(rows["population"]) == {"modest"}
    assert 4 < 3600 * rows["earned"].sum() / rows["seconds"].sum() < 7


def test_a_recorded_voter_loses_the_votes_of_its_suspension(simulate, tmp_path):
    votes = "".join(f"a,b,{'left' if row % 3 else 'right'},w\n" for row in range(40))
    (tmp_path / "votes.csv").write_text("left,right,winner,worker\n" + votes)
    screen = {"kind": "bradley_terry", "action": "suspend", "suspend_for": "1d", "threshold": 1}
    replay = {"answers": tmp_path / "votes.csv", "order": "file"}
    environment = {"kind": "arena", "replay": replay}
    model = simulate({"duration": "4d", "environment": environment, "components": {"s": screen}})
    rows = answers_of(model)
    assert (rows["time"] / DAY * 10).round().tolist() == [*range(10), *range(20, 30)]
    assert ((rows["answer"] == "right") == ((rows["time"] / DAY * 10).round() % 3 == 0)).all()


def test_rejected_work_is_unpaid_until_it_is_forgotten(simulate):
    activity = {"seconds_per_task": 360, "sittings_per_day": 4, "hits_per_sitting": 5}
    model = simulate(
        {
            "duration": "120d",
            "environment": {"kind": "labeling", "tasks": {"per_day": 20}, "reward": 1, "gold": 1},
            "populations": {
                "crowd": {"size": 1, "fallibility": 1, "reservation_wage": 5, "activity": activity}
            },
            "components": {"screen": SCREEN | {"action": "reject", "every": "1d"}},
            "timeline": [
                {
                    "at": "25h",
                    "set": {"components.screen.action": "none", "components.screen.every": "100d"},
                }
            ],
            "record": {"every": "60d"},
        }
    )
    events = model.table("events")
    rejected = (events["event"] == "reject").sum()
    pause, resume = (
        events.query(f"event == '{one}'")["time"].iloc[0] for one in ("pause", "resume")
    )
    assert rejected > 4
    assert DAY < pause < 2 * DAY
    # Half of its work is paid again once the rejections have faded to the weight of one HIT.
    assert 2 ** ((resume / DAY - 0.5) / 14) == pytest.approx(rejected, rel=0.15)


def test_earnings_and_harm_add_up_from_each_agents_events(market, simulate, final):
    market["populations"]["crowd"]["lifetime"] = {"uniform": {"low": "1d", "high": "6d"}}
    market["environment"] |= {"reward": 0.5, "approval_delay": "36h"}
    market["components"]["vote"] = SCREEN | {"action": "ban"}
    market["timeline"] = [{"at": "2d", "set": {"environment.reward": 0.2}}]
    model = simulate(market | {"record": {"by_population": True}})
    events = model.table("events").merge(model.table("agents"), on="agent")
    earnings = events.groupby("population")["earned"].sum()
    for name, own in events.groupby("population"):
        count = own["event"].value_counts()
        assert final(model, "environment", f"earnings_{name}") == pytest.approx(earnings[name])
        assert final(model, "environment", f"bans_{name}") == count["ban"]
        assert final(model, "vote", f"rejections_{name}") == count["reject"]
        unfair = own.query("event == 'reject'")["unfair"].sum()
        assert unfair == final(model, "environment", f"unfair_rejections_{name}")
        assert unfair == count["reject"] * (name == "crowd")
    assert 1.2 * earnings.sum() == pytest.approx(final(model, "environment", "spent"))


def test_counts_are_zero_when_nothing_happened(market, simulate, final):
    market["components"] = {"idle": SCREEN | {"action": "ban", "threshold": 0}, "later": SCREEN}
    market["timeline"] = [{"when": "idle.bans > 0", "set": {"components.later.action": "suspend"}}]
    model = simulate(market | {"record": {"by_population": True}})
    for component, names in {
        "idle": "bans_crowd rejections_ring bans honest_banned rejections discarded",
        "later": "suspensions rejections bans_ring",
        "environment": "bans_crowd unfair_rejections_crowd suspensions_ring quit priced_out",
    }.items():
        assert {final(model, component, name) for name in names.split()} == {0}


WORLDS = {
    "stream": (
        {"kind": "labeling", "tasks": {"per_day": 100}, "redundancy": 9},
        {},
        "majority_vote",
    ),
    "batch": ({"kind": "labeling", "tasks": {"count": 60}}, {}, "majority_vote"),
    "arena": ({"kind": "arena", "contestants": 5}, {}, "bradley_terry"),
    "museum": (
        {"kind": "museum", "kiosks": 9, "hours": "00:00-24:00", "visitors_per_day": 0},
        {"visits_per_day": 4},
        "majority_vote",
    ),
}


def small(world):
    environment, habits, method = WORLDS[world]
    return {
        "duration": "4d",
        "environment": environment,
        "populations": {"crowd": {"size": 8, **habits}},
        "components": {"screen": {"kind": method}},
    }


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.slow
def test_a_suspended_account_is_away_for_that_long(world, simulate, assert_same_tables):
    scenario = small(world)
    scenario["populations"]["crowd"]["fallibility"] = 0.4
    scenario["components"]["screen"] |= {"action": "suspend", "suspend_for": "30h", "threshold": 1}
    scenario["timeline"] = [{"at": "30h", "population": "crowd", "set": {"fallibility": 0.3}}]
    whole, model = simulate(scenario), Simulation(load_scenario(scenario))
    suspensions = whole.table("events").query("event == 'suspend'")[["agent", "time"]]
    rows = answers_of(whole).merge(suspensions, on="agent", suffixes=("", "_from"))
    hours = (rows["time"] - rows["time_from"]) / 3600
    assert not hours.between(0, 30).any()
    assert rows["agent"][hours > 30].nunique() >= 6
    model.run_to(1.5 * DAY)
    model = pickle.loads(pickle.dumps(model))
    model.run_to(model.duration)
    assert_same_tables(model, whole)


@pytest.mark.parametrize("world", ["stream", "batch", "arena"])
def test_an_attacker_gives_the_answers_that_it_can_pay_for(world, simulate, final):
    attacker = {"budget": 10, "account_cost": 1, "answer_cost": 0.25}
    model = simulate(small(world), {"populations.crowd.attacker": attacker})
    assert len(answers_of(model)) == 8
    assert final(model, "environment", "attacker_spent") == 10


def test_an_attackers_earnings_add_to_its_budget(simulate, final):
    attacker = {"budget": 1, "answer_cost": 0.1, "reinvests": True}
    model = simulate(small("stream"), {"populations.crowd.attacker": attacker})
    assert len(answers_of(model)) == 20  # Each costs 0.1 and earns 0.05.
    assert final(model, "environment", "attacker_earned") == pytest.approx(1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"components.screen.suspend_for": "1d"}, "needs action: suspend"),
        ({"populations.crowd.attacker": {"reinvests": True}}, "no budget"),
        ({"populations.crowd.attacker": {"reinvests": True, "budget": 1}}, "needs a marketplace"),
    ],
)
def test_settings_without_an_effect_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        check(small("arena"), changes)
