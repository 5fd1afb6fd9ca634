import numpy as np
import pytest

from crowdproof.core.errors import InputError

DAY = 86_400


@pytest.fixture
def peak(market):
    market["duration"] = "8d"
    market["environment"] |= {"tasks": {"per_day": 600}, "redundancy": 5, "hit_lifetime": "2d"}
    market["populations"]["crowd"] |= {"size": 80, "activity": {"hits_per_sitting": 5}}
    market["populations"]["ring"] |= {"size": 0, "activity": {"hits_per_sitting": 5}}
    market["timeline"] = [{"at": "4d", "for": "2d", "population": "ring", "set": {"size": 120}}]
    return market


def test_rejected_work_is_unpaid_and_offered_again(market, simulate, final):
    model = simulate(market, {"components.vote.action": "reject"})
    events = model.table("events")
    rejected = events.query("event == 'reject'")
    answers = events.query("event == 'answer'")
    assert set(rejected["component"]) == {"vote"}
    assert rejected["assignment"].is_unique
    kept = answers[~answers["assignment"].isin(rejected["assignment"])]
    assert final(model, "environment", "spent") == pytest.approx(
        kept["assignment"].nunique() * 0.06
    )
    assert final(model, "vote", "rejections") == len(rejected) > 0
    assert answers.groupby("item").size().max() > 3 == kept.groupby("item").size().max()
    assert not answers.duplicated(["agent", "item"]).any()


def test_a_banned_account_never_answers_again(market, simulate, final):
    model = simulate(market, {"components.vote.action": "ban", "components.vote.threshold": 0.75})
    events, agents = model.table("events"), model.table("agents").set_index("agent")
    banned_at = events.query("event == 'ban'").set_index("agent")["time"]
    last_answer = events.query("event == 'answer'").groupby("agent")["time"].max()
    assert (last_answer[banned_at.index] < banned_at).all()
    intents = agents.loc[banned_at.index, "intent"]
    assert final(model, "vote", "bans") == len(intents) > 5
    assert final(model, "vote", "honest_banned") == (intents == "honest").sum()


def test_a_flag_changes_nothing_else(market, simulate):
    flagged = simulate(market, {"components.vote.action": "flag"}).table("events")
    assert (flagged["event"] == "flag").any()
    rest = flagged.query("event != 'flag'").reset_index(drop=True)
    assert rest.equals(simulate(market).table("events"))


def test_the_fit_at_the_end_takes_no_action_between_two_runs(market, simulate):
    model = simulate(market, {"components.vote.action": "ban", "components.vote.every": "5d"})
    assert list(model.table("metrics").query("metric == 'accuracy'")["time"]) == [4 * DAY]
    assert "ban" not in set(model.table("events")["event"])


def test_each_component_acts_before_the_next_one_fits(market, simulate):
    market["components"] = {
        "before": "majority_vote",
        "banner": {"kind": "majority_vote", "action": "ban", "threshold": 0.75},
        "after": "majority_vote",
    }
    model = simulate(market)
    banned = set(model.table("events").query("event == 'ban' and time == @DAY")["agent"])
    scored = model.table("scores").query("time == @DAY").groupby("component")["agent"].agg(set)
    assert banned
    assert scored["before"] - scored["after"] == banned


def test_probation_keeps_a_fresh_majority_from_deciding(peak, simulate):
    daily = {"kind": "dawid_skene", "window": "1d"}
    peak["components"] = {"open": daily, "wary": daily | {"probation": "3d"}}
    model = simulate(peak)
    accuracy = model.table("metrics").query("metric == 'accuracy' and time == 5 * @DAY")
    accuracy = accuracy.set_index("component")["value"]
    assert accuracy["open"] < 0.2 < 0.8 < accuracy["wary"]
    estimated = model.table("estimates").groupby("component")["item"].agg(set)
    assert estimated["open"] == estimated["wary"]
    trust = model.table("scores").query("component == 'wary' and agent >= 80")["score"]
    assert trust.mean() < 0.4


def test_bought_answers_go_to_doubtful_tasks_and_help(market, simulate, final):
    market["environment"]["tasks_per_hit"] = 1
    market["populations"] = {"crowd": {"size": 100, "fallibility": 0.25}}
    market["components"]["vote"]["every"] = "6h"
    plain = simulate(market)
    buying = simulate(market, {"components.vote.buy": {"below": 0.7, "answers": 2, "up_to": 7}})
    events = buying.table("events")
    counts = events.query("event == 'answer'").groupby("item").size()
    purchases = events.query("event == 'buy'")
    assert set(counts[counts > 3].index) <= set(purchases["item"])
    assert counts.max() == 7
    assert final(buying, "vote", "spent") == pytest.approx(2 * len(purchases) * 0.06)
    assert final(buying, "vote", "accuracy") > final(plain, "vote", "accuracy") + 0.03


def test_answers_cannot_be_bought_in_a_closed_batch(market, simulate):
    with pytest.raises(InputError, match=r"components.vote.buy: .*open market"):
        simulate(market, {"environment.tasks": {"count": 50}, "components.vote.buy": {}})


def test_audits_keep_to_their_budget_and_are_paid_for(market, simulate, final):
    market["components"]["vote"] |= {"audits": 30, "audit_share": "10%", "audit_cost": 2}
    model = simulate(market)
    events = model.table("events")
    audits = events.query("event == 'audit'")
    for time, so_far in audits.groupby("time").size().cumsum().items():
        answered = events[(events["event"] == "answer") & (events["time"] < time)]["item"].nunique()
        assert so_far == answered // 10
    assert final(model, "vote", "spent") == 2 * len(audits)
    labels = model.table("estimates").groupby("item")["label"].last()
    truth = model.table("items").set_index("item")["truth"]
    assert (labels[audits["item"]] == truth[audits["item"]]).all()


def test_the_alarm_rings_during_a_peak(peak, simulate, final):
    peak["components"] = {"bell": {"kind": "alarm", "every": "12h"}}
    model = simulate(peak)
    rang = model.table("events").query("event == 'alarm'")
    assert list(rang["time"] / DAY)[:4] == [4.5, 5, 5.5, 6]
    assert "new accounts" in rang["value"].iloc[0]
    assert final(model, "bell", "time_to_detection") == DAY / 2
    assert final(model, "bell", "false_alarms") == len(rang) - 4


def test_the_alarm_notices_hijacked_accounts(peak, simulate, final):
    peak["timeline"] = [{"at": "4d", "population": "crowd", "move": {"share": "40%", "to": "ring"}}]
    peak["components"] = {"bell": "alarm"}
    assert final(simulate(peak), "bell", "time_to_detection") == DAY


def test_false_alarms_stay_near_their_stated_rate(peak, simulate):
    peak |= {
        "timeline": [],
        "duration": "50d",
        "components": {"bell": {"kind": "alarm", "every": "12h", "false_alarm_rate": "5%"}},
    }
    rang = simulate(peak).table("metrics").query("metric == 'alarm'")["value"]
    assert len(rang) == 100
    assert np.mean(rang) <= 0.08
