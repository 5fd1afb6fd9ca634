import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdproof.analysis import load_run
from crowdproof.core.errors import InputError

DAY = 86_400.0


@pytest.fixture(scope="module")
def replayed(hijack):
    """Every event with its agent's population and intent, found by walking through the rows."""
    joined = hijack.agents.set_index("agent")[["population", "intent"]].to_dict("index")
    events = pd.read_parquet(hijack.path / "events")
    moves = list(events[events["field"].isin(["population", "intent"])].itertuples())
    held = [
        joined.get(row.agent, {})
        | {
            move.field: move.value
            for move in moves
            if move.agent == row.agent
            and (move.time < row.time or (move.time == row.time and pd.isna(row.component)))
        }
        for row in events.fillna({"agent": -1}).itertuples()
    ]
    return events.join(pd.DataFrame(held))


@pytest.mark.parametrize("name", ["agents", "items", "events", "scores", "estimates", "metrics"])
def test_a_table_is_what_pandas_reads(hijack, name):
    assert len(list((hijack.path / "events").iterdir())) > 1
    pd.testing.assert_frame_equal(getattr(hijack, name), pd.read_parquet(hijack.path / name))
    assert hijack.rows(name) == len(hijack.table(name))


@settings(max_examples=25)
@given(
    agent=st.none() | st.lists(st.integers(0, 45), max_size=12),
    event=st.none() | st.lists(st.sampled_from(["answer", "ban", "change", "leave"]), max_size=2),
    population=st.sampled_from([None, "ring", "crowd", ["lazy", "ring"]]),
    days=st.lists(st.sampled_from([0, 1.5, 2, 4, 6]), min_size=2, max_size=2).map(sorted),
)
def test_filters_give_the_rows_that_filtering_afterwards_would(
    hijack, replayed, agent, event, population, days
):
    rows = replayed[replayed["time"].between(days[0] * DAY, days[1] * DAY)]
    for column, wanted in (("agent", agent), ("event", event), ("population", population)):
        if wanted is not None:
            rows = rows[rows[column].isin([wanted] if isinstance(wanted, str) else wanted)]
    time = f"{days[0]}d", days[1] * DAY
    found = load_run(hijack.path, agent=agent, event=event, population=population, time=time).events
    pd.testing.assert_frame_equal(found, rows[found.columns].reset_index(drop=True))


def test_each_row_gets_the_population_and_intent_of_its_time(hijack, replayed):
    found = load_run(hijack.path, attach=True).events
    some = load_run(hijack.path).table("events", ["time", "intent"])
    pd.testing.assert_frame_equal(some, found[["time", "intent"]])
    for trait in ("population", "intent"):
        assert (
            found[trait].astype(object).fillna("").tolist() == replayed[trait].fillna("").tolist()
        )
    assert found.groupby("agent")["intent"].nunique().max() == 2


def test_at_one_instant_components_come_before_a_change_and_agents_after(handmade):
    run = handmade(
        agents=[{"agent": 1, "population": "crowd", "intent": "honest", "disguise": 0.0}],
        events=[
            {"time": 9, "agent": 1, "event": "reject", "component": "judge"},
            {"time": 9, "agent": 1, "event": "change", "field": "intent", "value": "malicious"},
            {"time": 9, "agent": 1, "event": "change", "field": "disguise", "value": "0.25"},
            {"time": 9, "agent": 1, "event": "answer"},
        ],
        scores=[{"time": time, "component": "judge", "agent": 1, "score": 1} for time in (9, 10)],
    )
    events = run.table(
        "events", ["event"], event=["reject", "answer"], attach=["intent", "disguise"]
    )
    assert events.to_numpy().tolist() == [["reject", "honest", 0], ["answer", "malicious", 0.25]]
    assert run.table("scores", attach=True)["intent"].tolist() == ["honest", "malicious"]
    assert run.table("scores", attach=True, time=(10, None))["intent"].tolist() == ["malicious"]


def test_a_population_holds_those_who_were_ever_in_it(hijack, replayed):
    ring = hijack.where(population="ring")
    moved = set(replayed["agent"][replayed["value"] == "ring"].dropna())
    assert moved
    assert set(ring.agents["agent"]) == moved | set(
        hijack.agents.query("population == 'ring'")["agent"]
    )
    assert ring.where(population="lazy").events.empty
    assert len(hijack.events) == len(replayed)


def test_chunks_add_up_to_the_table(hijack):
    filters = {"population": "ring", "attach": True}
    pieces = list(hijack.chunks("events", ["time", "answer"], **filters))
    assert len(pieces) > 1
    whole = hijack.table("events", ["time", "answer"], **filters)
    assert pd.concat(pieces).to_csv(index=False) == whole.to_csv(index=False)


def test_a_filter_spares_the_decoding(hijack, monkeypatch):
    decoded, original = [], pq.ParquetFile.read_row_groups

    def spy(file, group, columns, **options):
        decoded.extend(columns)
        return original(file, group, columns, **options)

    monkeypatch.setattr(pq.ParquetFile, "read_row_groups", spy)
    assert len(hijack.table("events", ["item"], time=("5d 23h", None)))
    assert sorted(decoded) == ["item", "time"]


def test_an_agent_goes_by_its_id_or_its_recorded_name(handmade):
    run = handmade(agents=[{"agent": n, "name": name} for n, name in enumerate(["007", "0", "50"])])
    assert run.table("agents", agent=["007", 2])["agent"].tolist() == [0, 2]
    assert [run.find_agent(text) for text in ("0", "007", "50")] == [0, 0, 2]


def test_a_run_that_has_written_nothing_has_empty_tables(handmade):
    run = handmade(info={"status": "running", "time": 0.0})
    assert run.table("events", attach=True, agent=1).empty
    assert run.summary().empty
    assert "had not finished" in run._repr_html_()


def test_a_run_stays_as_it_was_loaded(hijack, tmp_path):
    folder = shutil.copytree(hijack.path, tmp_path / "going")
    earlier = load_run(folder)
    (folder / "events" / ".unfinished").write_bytes(b"half a file")
    shutil.copy(
        max((folder / "events").glob("part-*")), folder / "events" / "part-99999999.parquet"
    )
    assert len(earlier.events) == len(hijack.events) < len(load_run(folder).events)


def test_a_damaged_file_is_named(hijack, tmp_path):
    folder = shutil.copytree(hijack.path, tmp_path / "damaged")
    last = max((folder / "events").iterdir())
    last.write_bytes(last.read_bytes()[:200])
    with pytest.raises(InputError, match=last.name):
        load_run(folder).table("events")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "event"}, "Did you mean 'events'"),
        ({"columns": ["corect"]}, "Did you mean 'correct'"),
        ({"population": "rign"}, "Did you mean 'ring'"),
        ({"component": "voet"}, "Did you mean 'vote'"),
        ({"attach": ["intnet"]}, "Did you mean 'intent'"),
        ({"agent": "nobody"}, "no agent named 'nobody'"),
        ({"time": "3d"}, "a start and an end"),
        ({"time": ("3d", "1d")}, "before it starts"),
        ({"time": ("3", None)}, "not a duration"),
    ],
)
def test_a_mistake_is_named(hijack, arguments, message):
    with pytest.raises(InputError, match=message):
        hijack.table(**{"name": "events"} | arguments)


def test_a_misspelt_filter_is_not_ignored(hijack):
    with pytest.raises(TypeError, match="Did you mean 'agent'"):
        load_run(hijack.path, agents=[1])


def test_a_notebook_shows_the_outcome_with_text_as_text(hijack, nasty):
    assert f"{hijack.summary().loc['ds', 'accuracy']:.3f}" in hijack._repr_html_()
    assert "&lt;img" in nasty._repr_html_()
    assert "<img" not in nasty._repr_html_()
