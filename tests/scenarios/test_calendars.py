import pickle
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.analysis import load_run
from crowdproof.core.dates import format_time, parse_time
from crowdproof.core.errors import InputError
from crowdproof.core.units import DAY, HOUR
from crowdproof.scenarios import Simulation, check, dry_run, load_scenario, run
from crowdproof.scenarios.simulation import prepare

FORTNIGHT = """\
start: 2028-02-24
duration: 2w
environment:
  kind: museum
  closed: [monday, 2028-02-29, 2028-03-04..2028-03-05]
  visitors_per_day: 15
populations:
  public: {}
  pupils: {intent: careless, share: 0}
timeline:
  - name: schools
    at: 2028-02-25 11:00
    every: 1d
    until: 2028-03-08
    on: [Wednesday, thursday, friday]
    except: 2028-03-02
    population: pupils
    arrive: 2
  - {at: 2028-03-01, for: 3d, ramp: 1d, ramp_down: 1d, set: {environment.visitors_per_day: 30}}
"""


@pytest.fixture
def fortnight(tmp_path):
    (tmp_path / "fortnight.yaml").write_text(FORTNIGHT)
    return tmp_path / "fortnight.yaml"


def days_of(times, start):
    return sorted({str(start + timedelta(seconds=time)) for time in times})


def test_a_dated_museum_keeps_its_calendar(fortnight, simulate):
    agents, start = simulate(fortnight).table("agents"), date(2028, 2, 24)
    pupils = agents[agents["population"] == "pupils"]["joined"]
    assert days_of(pupils, start) == ["2028-02-25", "2028-03-01", "2028-03-03"]
    assert set(pupils % DAY) == {11 * HOUR}
    shut = {str(start + timedelta(n)) for n in range(14)} - {*days_of(agents["joined"], start)}
    assert shut == {"2028-02-28", "2028-02-29", "2028-03-04", "2028-03-05", "2028-03-06"}


def test_a_dated_run_is_saved_resumed_and_forked_in_dates(cli, fortnight, assert_same_tables):
    whole = run(fortnight, "whole")
    assert (whole.info["start"], whole.info["start_date"]) == ("thursday", "2028-02-24")
    saved = (whole.path / "scenario.yaml").read_text()
    assert "at: 2028-02-25 11:00" in saved
    assert load_scenario(whole.path / "scenario.yaml").to_yaml() == saved

    run(fortnight, "part", {"duration": "8d 12h"}, checkpoint_every="0s")
    assert cli("resume", "part", "--extend", "5d 12h").status == 0
    assert_same_tables(load_run("part"), whole)

    cli("fork", "whole", "--at", "2028-03-07", "--set", "environment.kiosks=1", "--out", "fork")
    assert load_run("fork").info["intervals"][-1]["start"] == 12 * DAY
    early = cli("fork", "whole", "--at", "2028-01-01", "--set", "environment.kiosks=1")
    assert "--at: timeline.2.at: 2028-01-01 is before the start, 2028-02-24" in early.err


def test_check_speaks_in_dates(cli, fortnight):
    out = cli("check", fortnight).out
    assert "from 2028-02-24 to 2028-03-08" in out
    assert "Friday 2028-02-25 11:00, every 1d, until 2028-03-08, on Wednesday" in out
    assert "day 1" not in out


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("at: 2028-02-25", "at: 2028-02-23", 12, "before the start, 2028-02-24"),
        ("2028-02-29", "2027-12-25", 5, "before the start"),
        ("2028-02-29", "2029-02-29", 5, "is not a date"),
        ("2028-02-29", "29/02/2028", 5, "Write it as 2027-01-04"),
        ("2028-02-29", "2028-02-29 10:00", 5, "a whole day"),
        ("..2028-03-05", "..2028-03-01", 5, "ends before it begins"),
        ("except: 2028-03-02", "except: 2028-01-02", 16, "before the start"),
        ("except: 2028-03-02", "except: 1..30", 15, "no repeat"),
        ("at: 2028-03-01", "at: 2028-04-01", 19, "not before the run's end, at 2028-03-09"),
        ("start: 2028-02-24", "start: friday", 5, "start must be one too"),
        ("start: 2028-02-24", "start: fryday", 1, "Did you mean 'friday'"),
        ("ramp_down: 1d", "ramp_down: 3d", 19, "includes both"),
        ("visitors_per_day: 30", "closed: 2020-01-01", 19, "before the start"),
        ("every: 1d\n    until: 2028-03-08", "\n", 15, "needs an every"),
    ],
)
def test_a_wrong_date_is_found_at_its_line(fortnight, old, new, line, message):
    fortnight.write_text(FORTNIGHT.replace(old, new))
    with pytest.raises(InputError, match=f"fortnight.yaml, line {line}: .*{message}"):
        check(fortnight)


@given(st.dates(max_value=date(8000, 1, 1)), st.integers(0, 10**9) | st.floats(0, 10**9))
def test_a_time_is_read_back_exactly(start, time):
    assert parse_time(format_time(time, str(start)), str(start)) == time


@given(st.sets(st.integers(0, 6), min_size=1), st.integers(1, 23), st.integers(0, 6))
def test_repeats_fall_on_the_days_that_the_calendar_gives(weekdays, hours, offset):
    start = datetime(2027, 12, 20 + offset)
    names = [(datetime(2027, 1, 4) + timedelta(day)).strftime("%A") for day in weekdays]
    entry = {"at": 0, "every": f"{hours}h", "on": names, "except": ["2027-12-31..2028-01-02"]}
    entry |= {"population": "crowd", "arrive": 1}
    scenario = load_scenario("demo", {"start": start.date(), "duration": "4w", "timeline": [entry]})
    moments = [start + timedelta(hours=n) for n in range(0, 28 * 24, hours)]
    assert list(scenario.timeline[0].starts(28 * DAY)) == [
        (moment - start).total_seconds()
        for moment in moments
        if moment.weekday() in weekdays
        and not date(2027, 12, 31) <= moment.date() <= date(2028, 1, 2)
    ]


@pytest.mark.parametrize(
    ("does", "sizes"),
    [
        ({"population": "ring", "set": {"size": 110}}, [110, 85, 60, 35, 10]),
        ({"population": "ring", "set": {"size": 2}}, [2, 4, 6, 8, 10]),
        ({"population": "ring", "arrive": 100}, [110, 85, 60, 35, 10]),
        ({"population": "crowd", "move": {"count": 20, "to": "ring"}}, [30, 25, 20, 15, 10]),
    ],
)
def test_a_ramp_down_undoes_an_entry_evenly(market, does, sizes):
    market["timeline"] = [{"at": "1h", "for": "5h", "ramp_down": "4h", **does}]
    model, found = Simulation(market), []
    for hour in range(2, 7):
        model.run_to(hour * HOUR + 1)
        found.append(model.world.crowd.headcounts()["ring"])
    assert found == pytest.approx(sizes, abs=1)
    assert model.world.crowd.headcounts() == {"crowd": 40, "ring": 10}


def test_the_year_with_holidays_is_valid(contract_scenarios):
    preview = check(contract_scenarios / "more" / "museum-year.yaml")
    # 52 weeks of four days, less 35 of them in July and August.
    assert len(list(preview.scenario.timeline[1].starts(365 * DAY))) == 52 * 4 - 35


def test_changes_by_hand_become_a_timeline_that_runs_the_same(busy, simulate, assert_same_tables):
    model = Simulation(busy)
    model.run_to(2.5 * DAY)
    model.change({"populations.ring.size": 50})
    model.change({"populations.ring.size": 20, "populations.ring.disguise": 0.5})
    with pytest.raises(InputError, match="disguise"):
        model.change({"populations.ring.disguise": 2})
    model.run_to(3 * DAY)
    model.change({"components.vote.action": "reject"})
    model = pickle.loads(pickle.dumps(model))
    model.run_to(model.duration)
    assert [entry.name for entry in model.settings.timeline[-2:]] == ["change", "change-2"]
    assert_same_tables(model, simulate(model.settings.plain()))


def test_a_dry_run_skips_the_repeats_that_tell_nothing_new(market, monkeypatch):
    market["timeline"] = [
        {"at": 0, "every": "20m", "for": "15m", "population": "crowd", "set": {"disguise": 0.5}},
        {"at": "7m", "every": "30m", "for": "20m", "population": "ring", "arrive": 3},
        {"at": "3d", "for": "5h", "population": "crowd", "set": {"size": 70}},
        {"at": "1h", "every": "1d", "population": "ring", "arrive": 1},
    ]
    short = prepare(load_scenario(market)).dry_run
    monkeypatch.setattr(dry_run, "_STEPS_IN_FULL", 10**6)
    full = prepare(load_scenario(market)).dry_run
    assert short.intervals == full.intervals
    assert len(short.populations) < len(full.populations) / 2


def test_a_late_clash_is_found_among_many_steps(market):
    often = {"at": 0, "every": "1m", "for": "30s", "population": "crowd", "set": {"disguise": 0.5}}
    market["timeline"] = [often, {"at": "3d 10s", "population": "crowd", "set": {"disguise": 1}}]
    with pytest.raises(InputError, match=r"at 3d 10s, timeline\.0 holds this too"):
        check(market)
