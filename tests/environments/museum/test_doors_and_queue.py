import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.core.errors import InputError
from crowdproof.core.units import DAY, HOUR, MINUTE
from crowdproof.environments.museum.calendar import OpeningHours
from crowdproof.scenarios import load_scenario


def rows(model, event):
    return model.table("events").query("event == @event")


def markovian(kiosks, per_day, patience, days):
    """Always open, with exponential visits of five minutes on average."""
    visitors = {"questions": 1, "visit_time": {"gamma": {"shape": 1, "scale": "5m"}}}
    return {
        "seed": 1,
        "duration": f"{days}d",
        "environment": {
            "kind": "museum",
            "hours": "00:00-24:00",
            "kiosks": kiosks,
            "visitors_per_day": per_day,
        },
        "populations": {"public": visitors | {"patience": patience}},
    }


def steady_state(kiosks, load, abandonment=0.0):
    """Of the birth-and-death chain, with rates in visits' lengths."""
    n = np.arange(1, 400)
    deaths = np.minimum(n, kiosks) + np.maximum(n - kiosks, 0) * abandonment
    weights = np.append(1, np.cumprod(load / deaths))
    return weights / weights.sum()


@pytest.mark.slow
def test_waits_follow_erlang_c(simulate, series):
    model = simulate(markovian(kiosks=3, per_day=576, patience="1y", days=60))
    waits = rows(model, "visit")["seconds"]
    queues = steady_state(3, load=2)[3:].sum()
    assert queues == pytest.approx(4 / 9)
    assert (waits > 0).mean() == pytest.approx(queues, abs=0.02)
    assert waits.mean() == pytest.approx(queues * 5 * MINUTE / (3 - 2), rel=0.1)
    assert (waits > 5 * MINUTE).mean() == pytest.approx(queues / math.e, abs=0.02)
    assert series(model, "environment", "kiosk_hours").mean() == pytest.approx(48, rel=0.03)


def test_without_patience_losses_follow_erlang_b(simulate):
    model = simulate(markovian(kiosks=2, per_day=576, patience=0, days=7))
    lost = len(rows(model, "give_up")) / len(model.table("agents"))
    assert lost == pytest.approx(2 / (1 + 2 + 2), abs=0.025)


def test_giving_up_follows_erlang_a(simulate):
    patience = {"gamma": {"shape": 1, "scale": "10m"}}
    model = simulate(markovian(kiosks=2, per_day=576, patience=patience, days=7))
    chances = steady_state(2, load=2, abandonment=0.5)
    waiting = chances @ np.maximum(np.arange(len(chances)) - 2, 0)
    lost = len(rows(model, "give_up")) / len(model.table("agents"))
    assert lost == pytest.approx(waiting * 0.5 / 2, abs=0.025)


def test_a_party_at_one_kiosk_by_hand(museum, simulate, series):
    museum["environment"] |= {"kiosks": 1, "visitors_per_day": 0}
    museum["populations"] = {"pupils": {"visit_time": "4m", "patience": "10m"}}
    museum["timeline"] = [
        {"at": "12h", "population": "pupils", "arrive": 5},
        {"at": "1d 17h 57m", "population": "pupils", "arrive": 2},
        {"at": "1d 20h", "population": "pupils", "arrive": 1},
    ]
    model = simulate(museum)
    assert list(rows(model, "visit")["seconds"]) == [0, 240, 480, 0]
    assert list(rows(model, "give_up")["seconds"]) == [600, 600, 180]
    assert list(rows(model, "turned_away")["time"]) == [DAY + 20 * HOUR]
    assert rows(model, "answer")["time"].max() == DAY + 18 * HOUR + MINUTE
    expected = {
        "arrivals": [5, 2],
        "visits": [3, 1],
        "gave_up": [2, 1],
        "longest_queue": [4, 1],
        "mean_wait": [240, 0],
        "kiosk_hours": [12 / 60, 4 / 60],
    }
    for metric, values in expected.items():
        assert series(model, "environment", metric) == pytest.approx(values), metric
    assert model.notes == ["On day 2, Tuesday 20:00 the museum was closed, and turned pupils away."]
    assert len(model.agents) == 0


def test_the_timeline_opens_a_kiosk_and_closes_early(museum, simulate):
    museum["environment"] |= {"kiosks": 1, "visitors_per_day": 0}
    museum["populations"] = {"pupils": {"visit_time": "3h", "patience": "9h"}}
    museum["timeline"] = [
        {"at": "10h", "population": "pupils", "arrive": 3},
        {"at": "11h", "set": {"environment.kiosks": 2, "environment.hours": "10:00-12:00"}},
    ]
    model = simulate(museum)
    assert list(rows(model, "visit")["time"] / HOUR) == [10, 11]
    assert list(rows(model, "give_up")["time"] / HOUR) == [12]


def test_arrivals_follow_the_calendar(museum, simulate):
    museum |= {"duration": "7d", "start": "friday", "components": {}}
    museum["environment"] |= {
        "hours": {"default": "10:00-18:00", "Saturday": "09:00-12:00, 20:00-22:00"},
        "closed": ["monday", 6],
        "rhythm": [1, 3],
        "visitors_per_day": 200,
    }
    day, time = np.divmod(simulate(museum).table("agents")["joined"].to_numpy(), DAY)
    assert set(day + 1) == {1, 2, 3, 5, 7}
    assert len(day) == pytest.approx(5 * 200, rel=0.1)
    assert set(time[day == 1] // HOUR) == {9, 10, 11, 20, 21}
    assert set(time[day != 1] // HOUR) == set(range(10, 18))
    assert (time[day != 1] > 14 * HOUR).mean() == pytest.approx(0.75, abs=0.05)


def test_parties_come_together_and_keep_the_share(museum, simulate):
    museum |= {"duration": "5d", "components": {}}
    museum["environment"] |= {"visitors_per_day": 400, "kiosks": 0}
    museum["populations"]["vandals"]["party_size"] = 4
    agents = simulate(museum).table("agents")
    sizes = agents.groupby(["population", "joined"]).size()
    assert (set(sizes["vandals"]), set(sizes["public"])) == ({4}, {1})
    assert len(agents) == pytest.approx(2000, rel=0.08)
    assert (agents["population"] == "vandals").mean() == pytest.approx(0.3, abs=0.05)


def test_a_peak_changes_who_comes_but_not_when(museum, simulate):
    peak = {"at": "1d", "for": "1d", "population": "vandals", "set": {"share": 1}}
    calm, peaked = (simulate(museum, {"timeline": t}).table("agents") for t in ([], [peak]))
    assert list(calm["joined"]) == list(peaked["joined"])
    assert set(peaked.query("joined > @DAY")["population"]) == {"vandals"}


@given(
    now=st.floats(0, 20 * DAY),
    attendance=st.floats(0.001, 9),
    rhythm=st.lists(st.integers(1, 5), min_size=1, max_size=7),
)
def test_the_next_arrival_inverts_the_attendance(now, attendance, rhythm):
    hours = {"default": ((9 * HOUR, 12 * HOUR), (13 * HOUR, 17 * HOUR))}
    calendar = OpeningHours(hours, ["sunday", 3], rhythm, "tuesday")
    then = calendar.after(now, attendance)
    assert calendar.attendance(now, then) == pytest.approx(attendance)
    assert calendar.closes(then) > then or calendar.closes(then - 1e-3) == pytest.approx(then)


def test_a_museum_that_never_opens_runs(museum, simulate):
    assert simulate(museum, {"environment.hours": "closed"}).table("agents").empty


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("environment.hours", "ten to six", "such as 10:00-18:00"),
        ("environment.hours", "18:00-10:00", "must rise"),
        ("environment.hours", {"mondya": "closed"}, "Did you mean 'monday'"),
        ("environment.closed", ["sundy"], "Did you mean 'sunday'"),
        ("environment.guide", "gide", "Did you mean 'guide'"),
        ("environment.split.initial", 0.7, "add up to 100%, not 110%"),
        ("populations.pupils", {}, "write share: 0"),
        ("populations.public.share", 0.8, "add up to 110%"),
        ("populations.public.share", 0.5, "takes the rest"),
        ("components.guide.audits", 10, "the defence has the checks"),
        ("components.guide.defence", "ancored", "Did you mean 'anchored'"),
    ],
)
def test_mistakes_are_named(museum, path, value, message):
    with pytest.raises(InputError, match=message):
        load_scenario(museum, {path: value})


def test_nobody_queues_or_gives_up_on_a_closed_day(simulate):
    model = simulate(
        {
            "duration": "1d",
            "environment": {"kind": "museum", "closed": ["monday"]},
            "populations": {"public": {}, "pupils": {"share": 0}},
            "timeline": [{"at": "11h", "population": "pupils", "arrive": 25}],
        }
    )
    metrics = model.table("metrics").set_index("metric")["value"]
    assert list(metrics[["longest_queue", "gave_up", "visits"]]) == [0, 0, 0]
    assert model.table("events")["event"].value_counts().to_dict() == {
        "turned_away": 25,
        "leave": 25,
    }
