import pytest

from crowdproof.scenarios import Simulation, check, load_scenario

DAY = 86_400


def headcounts(scenario, *days):
    model, counts = Simulation(load_scenario(scenario)), []
    for day in days:
        model.run_to(day * DAY + 1)
        counts.append(list(model.world.crowd.headcounts().values()))
    return counts


def changes(model, field):
    return model.table("events").query("event == 'change' and field == @field")


def test_shares_are_resolved_together_and_rounded_half_up(market):
    market["populations"] = {"crowd": {"size": 25}, "a": {"share": 0.25}, "b": {"share": "25%"}}
    assert headcounts(market, 0) == [[25, 13, 13]]


def test_a_peak_resizes_only_its_population_and_the_newest_leave_first(market, simulate):
    market["populations"]["idle"] = {"share": 0.5}
    market["timeline"] = [
        {
            "at": "1d",
            "for": "12h",
            "every": "1d",
            "until": "3d",
            "population": "ring",
            "set": {"share": 0.4},
        }
    ]
    during, outside = [40, 60, 50], [40, 10, 50]
    assert headcounts(market, 0.9, 1, 1.5, 2, 2.5, 3) == [
        outside,
        during,
        outside,
        during,
        outside,
        outside,
    ]
    assert [list(row.values()) for row in check(market).populations.values()] == [
        outside,
        during,
    ] * 2 + [outside]
    model = simulate(market)
    assert sorted(model.table("events").query("event == 'leave'")["agent"]) == list(range(100, 200))
    assert len({agent.stream.key for agent in model.agents}) == 100


def test_a_ramp_is_even_and_ends_with_its_entry(market):
    market["timeline"] = [
        {"at": "1d", "ramp": "1d", "for": "2d", "population": "ring", "set": {"size": 110}}
    ]
    assert [ring for _, ring in headcounts(market, 1, 1.2, 1.5, 2, 2.9, 3)] == [
        10,
        30,
        60,
        110,
        110,
        10,
    ]


def test_traits_change_and_come_back(market, simulate):
    market["timeline"] = [
        {
            "at": "1d",
            "for": "1d",
            "population": "crowd",
            "set": {"intent": "malicious", "fallibility": 0},
        }
    ]
    model = simulate(market)
    rows = model.table("events").query("event == 'answer' and agent < 40")
    by_day = rows.groupby(rows["time"] // DAY)["correct"].mean()
    assert by_day[1] == 0
    assert by_day.drop(1).min() > 0.75
    assert list(changes(model, "strategy").groupby("time")["value"].first()) == [
        "invert",
        "truthful",
    ]
    restored = changes(model, "fallibility").query("time == 2 * @DAY")["value"].astype(float)
    assert list(restored) == list(model.table("agents")["fallibility"][:40])


def test_hijacked_accounts_keep_their_ids_and_return(market, simulate):
    market["populations"]["ring"]["disguise"] = 0
    market["timeline"] = [
        {"at": "1d", "for": "2d", "population": "crowd", "move": {"share": "25%", "to": "ring"}}
    ]
    assert headcounts(market, 1, 3) == [[30, 20], [40, 10]]
    model = simulate(market)
    moved = changes(model, "population").groupby("value")["agent"].agg(list)
    assert moved["ring"] == moved["crowd"] != list(range(10))
    rows = model.table("events").query("event == 'answer' and agent in @moved.ring")
    assert not rows[rows["time"].between(DAY, 3 * DAY)]["correct"].any()
    assert len(model.table("agents")) == 50


def test_extra_arrivals_come_together(market, simulate):
    market["timeline"] = [{"at": "1d 14h", "every": "1d", "population": "crowd", "arrive": 3}]
    joined = simulate(market).table("agents")["joined"][50:]
    assert list(joined / 3600) == [38] * 3 + [62] * 3 + [86] * 3


def test_any_changeable_path_can_be_set(market, simulate):
    market["timeline"] = [
        {"at": "1d", "for": "1d", "set": {"environment.tasks.per_day": 0}},
        {
            "at": "3d",
            "set": {
                "environment.gold": 1,
                "environment.redundancy": 1,
                "populations.ring.activity.sittings_per_day": 0,
            },
        },
    ]
    model = simulate(market)
    items = model.table("items")
    assert items.groupby(items["posted"] // DAY)["gold"].agg(["size", "sum"]).T.to_dict("list") == {
        0: [200, 0],
        2: [200, 0],
        3: [200, 200],
    }
    late = model.table("events").query("event == 'answer' and item >= 400")
    assert late["item"].is_unique
    assert late["agent"].max() < 40


def test_components_come_before_the_timeline_and_endings_before_starts(market, simulate):
    market["timeline"] = [
        {"at": "2d", "for": "1d", "population": "ring", "set": {"size": 30}},
        {"at": "1d", "for": "1d", "population": "ring", "set": {"size": 20}},
        {"at": "1d", "set": {"components.vote.action": "flag", "components.vote.threshold": 1}},
    ]
    assert headcounts(market, 1, 2, 3) == [[40, 20], [40, 30], [40, 10]]
    assert simulate(market).table("events").query("event == 'flag'")["time"].min() == 2 * DAY


def test_a_later_entry_replaces_one_that_was_for_good(market):
    market["timeline"] = [
        {"at": f"{day}d", "population": "ring", "set": {"size": size}}
        for day, size in [(0, 5), (1, 0), (2, 7)]
    ]
    assert headcounts(market, 0, 1, 2) == [[40, 5], [40, 0], [40, 7]]


def test_recording_less_keeps_whole_traces_and_the_same_metrics(
    market, simulate, assert_same_tables
):
    whole, part = simulate(market), simulate(market, {"record.answers": "30%"})
    kept = part.table("events").query("event == 'answer'").reset_index(drop=True)
    assert 5 < kept["agent"].nunique() < 25
    assert (
        whole.table("events")
        .query("event == 'answer' and agent in @kept.agent")
        .reset_index(drop=True)
        .equals(kept)
    )
    assert_same_tables(part, whole, ["metrics", "scores"])


def test_check_expects_about_as_many_answers_as_come(market, simulate, final):
    market["timeline"] = [{"at": "2d", "set": {"environment.tasks.per_day": 400}}]
    assert check(market).answers == pytest.approx(
        final(simulate(market), "environment", "answers"), rel=0.1
    )


def test_an_ending_undoes_only_its_own_entry(market):
    market["timeline"] = [
        {"at": "12h", "for": "2d", "population": "ring", "arrive": 30},
        {"at": "1d", "for": "2d", "population": "ring", "set": {"size": 50}},
        {"at": "2d", "population": "crowd", "move": {"count": 5, "to": "ring"}},
        {"at": "1d", "for": "12h", "population": "crowd", "set": {"size": 25}},
    ]
    expected = [[25, 50], [35, 55], [35, 25], [35, 15]]
    assert headcounts(market, 1, 2, 2.5, 3) == expected
    assert list(check(market).populations[3 * DAY].values()) == expected[-1]


def test_shares_in_one_entry_are_resolved_together(market):
    market["populations"]["idle"] = {"size": 0}
    shares = {"populations.ring.share": 0.3, "populations.idle.share": 0.3}
    assert headcounts(market | {"timeline": [{"at": "1d", "set": shares}]}, 1) == [[40, 30, 30]]


def test_a_block_keeps_its_other_keys_and_goes_when_its_entry_ends(market):
    market["populations"]["ring"]["activity"] = {"hits_per_sitting": 2}
    values = {
        "populations.ring.activity": {"sittings_per_day": 9},
        "components.vote.buy.below": 0.9,
    }
    model = Simulation(
        load_scenario(market | {"timeline": [{"at": "1d", "for": "1d", "set": values}]})
    )
    model.run_to(1.5 * DAY)
    worker = model.agents_by_id[45]
    assert (worker.sittings_per_day, worker.hits_per_sitting) == (9, 2)
    model.run_model()
    assert set(model.table("events").query("event == 'buy'")["time"]) == {2 * DAY}


def test_a_passing_change_of_every_leaves_the_schedule_as_it_was(market, simulate):
    market["components"]["bell"] = "alarm"
    faster = {"components.vote.every": "5h", "components.bell.every": "5h"}
    market["timeline"] = [{"at": "26h", "for": "10h", "set": faster}]
    hours = simulate(market).table("metrics").query("metric == 'accuracy'")["time"] / 3600
    assert list(hours) == [24, 29, 34, 48, 72, 96]
    model = Simulation(load_scenario(market))
    model.run_to(27 * 3600)
    assert model.operator.scheduled["bell"].component.window == 5 * 3600


@pytest.mark.parametrize(
    ("values", "peaks"),
    [({"disguise": 0}, 1), ({"size": 10}, 1), ({"share": "0%"}, 0), ({"size": 0}, 0)],
)
def test_what_counts_as_an_attack_peak(market, values, peaks):
    market["timeline"] = [{"at": "1d", "population": "ring", "set": values}]
    assert len(load_scenario(market).peaks()) == peaks
