from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from crowdproof.core.errors import InputError
from crowdproof.environments.marketplace import Board, Offer
from crowdproof.scenarios import check

DAY = 86_400


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9000), st.booleans()), max_size=80))
def test_the_board_matches_a_search_through_every_hit(visits):
    board = Board(Offer(hits_per_day=12, size=1, assignments=2, lifetime=30_000, price=1), 1)
    workers = [SimpleNamespace(unique_id=number, next_hit=0) for number in range(5)]
    takers, free, held, now = {}, {}, [], 0
    for number, wait, abandons in visits:
        now += wait
        if abandons and held:
            hit = held.pop(0)
            board.give_back(hit)
            free[hit.id] += 1
        alive = [hit for hit in range(now // 7200 + 1) if now < hit * 7200 + 30_000]
        open_to_it = [
            hit for hit in alive if free.get(hit, 2) and number not in takers.get(hit, ())
        ]
        taken = board.take(workers[number], now)
        assert (taken and taken.id) == (open_to_it[0] if open_to_it else None)
        if taken:
            takers.setdefault(taken.id, set()).add(number)
            free[taken.id] = free.get(taken.id, 2) - 1
            held.append(taken)
        board.drop(now - 10_000)


@pytest.fixture
def busy_market(market):
    """More work than the crowd can do, so that nobody ever finds the board empty."""
    market["environment"] |= {"tasks": {"per_day": 3000}, "tasks_per_hit": 1}
    market["populations"] = {
        "crowd": {"size": 100, "activity": {"hits_per_sitting": 1, "sittings_per_day": 10}}
    }
    return market | {"components": {}}


def test_tasks_arrive_evenly_and_each_gets_its_redundancy(market, simulate):
    model = simulate(market)
    items = model.table("items")
    assert list(items["posted"]) == [n // 5 * DAY / 40 for n in range(800)]
    counts = (
        model.table("events")
        .query("event == 'answer'")
        .groupby("item")["agent"]
        .agg(["size", "nunique"])
    )
    assert (counts.loc[:700] == 3).all().all()
    assert len(counts.loc[:700]) == 701


def test_sittings_are_poisson_and_follow_the_rhythm(busy_market, simulate):
    activity = {
        "hits_per_sitting": 1,
        "sittings_per_day": 10,
        "seconds_per_task": 0.001,
        "rhythm": [0, 1, 3, 0],
    }
    times = simulate(busy_market, {"populations.crowd.activity": activity}).table("events")["time"]
    assert len(times) == pytest.approx(100 * 10 * 4, rel=0.05)
    quarters = np.bincount((times % DAY // (DAY / 4)).astype(int), minlength=4) / len(times)
    assert quarters == pytest.approx([0, 0.25, 0.75, 0], abs=0.02)


def test_work_times_are_lognormal_with_most_variance_between_workers(busy_market, simulate):
    rows = simulate(busy_market, {"populations.crowd.size": 300, "duration": "2d"}).table("events")
    logs = np.log(rows["seconds"])
    within = logs - logs.groupby(rows["agent"]).transform("mean")
    assert logs.std() == pytest.approx(1.43, abs=0.12)
    assert 1 - within.var() / logs.var() == pytest.approx(0.74, abs=0.06)
    assert abs(stats.skew(within)) < 0.15


def test_an_assignment_that_runs_over_is_abandoned_and_offered_again(market, simulate):
    market["environment"]["assignment_duration"] = "10m"
    market["populations"]["ring"]["activity"] = {"seconds_per_task": 121}
    market["populations"]["crowd"]["activity"] = {"seconds_per_task": 120, "abandons": 0.2}
    events = simulate(market).table("events")
    by_ring = events[events["agent"] >= 40]
    assert set(by_ring["event"]) == {"abandon"}
    answers = events.query("event == 'answer'")
    assert (answers.groupby("item").size().reindex(range(700)) == 3).all()
    walked = (events[events["agent"] < 40]["event"] == "abandon").sum()
    assert walked / (walked + len(answers) / 5) == pytest.approx(0.2, abs=0.05)


def test_an_expired_hit_gets_no_more_answers(busy_market, simulate):
    model = simulate(busy_market, {"environment.hit_lifetime": "2h"})
    rows = model.table("events").merge(model.table("items"), on="item")
    waited = rows["time"] - rows["seconds"] - rows["posted"]
    assert 7100 < waited.max() < 7200
    assert rows["item"].nunique() < len(model.table("items"))


@pytest.mark.parametrize(("redundancy", "price"), [(9, 1.2), (10, 1.4)])
def test_reward_and_fee_are_paid_on_approval(market, simulate, final, redundancy, price):
    market["environment"] |= {"redundancy": redundancy, "reward": 1, "approval_delay": "1d"}
    model = simulate(market)
    submitted = (
        model.table("events").dropna(subset="assignment").groupby("assignment")["time"].first()
    )
    assert final(model, "environment", "paid") == pytest.approx(price * (submitted < 3 * DAY).sum())
    assert final(model, "environment", "spent") == pytest.approx(price * len(submitted))


def test_fresh_accounts_pass_an_approval_rate_but_not_a_count(market, simulate):
    market["populations"]["crowd"]["approved"] = 500

    def ring_works(qualifications):
        return (
            simulate(market, {"environment.qualifications": qualifications})
            .table("events")["agent"]
            .max()
            >= 40
        )

    assert ring_works({"approval_rate": "99%"})
    assert not ring_works({"approval_rate": "99%", "approved": 100})


def test_rejections_cost_a_worker_its_qualification(market, simulate):
    market["environment"]["qualifications"] = {"approval_rate": "90%", "rate_after": 1}
    market["components"]["vote"] |= {"action": "reject", "threshold": 0.7}
    events = simulate(market).table("events")
    rejected = events.query("event == 'reject' and time == @DAY")["agent"]
    assert len(rejected) > 0
    assert events.query("event == 'answer' and agent in @rejected")["time"].max() < DAY + 3600


@pytest.mark.parametrize(("fee", "price"), [(0.2, 0.02), (0, 0.01)])
def test_a_fee_is_at_least_a_cent(market, simulate, final, fee, price):
    model = simulate(market, {"environment.reward": 0.01, "environment.fee": fee})
    assignments = model.table("events")["assignment"].nunique()
    assert final(model, "environment", "spent") == pytest.approx(price * assignments)


@pytest.mark.parametrize(("redundancy", "most"), [(5, 9), (10, 14)])
def test_a_hit_cannot_grow_to_ten_assignments(market, simulate, redundancy, most):
    market["environment"] |= {"redundancy": redundancy, "tasks": {"per_day": 50}}
    market["components"]["vote"] |= {"every": "6h", "buy": {"below": 1, "up_to": 14}}
    model = simulate(market)
    assert model.table("events").query("event == 'answer'")["item"].value_counts().max() == most
    assert any("grow to 10" in note for note in model.notes) == (redundancy < 10)


def test_check_refuses_confusion_matrices_past_the_limit(market):
    market["environment"]["tasks"]["classes"] = 1000
    market["populations"]["crowd"]["size"] = 300
    with pytest.raises(InputError, match=r"components\.vote: confusion matrices for 310"):
        check(market, {"components.vote.kind": "dawid_skene"})
