"""The report as a file. `test_browser.py` tries it as a page."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.analysis import figures, report, write_report
from crowdproof.analysis.report import explorer
from crowdproof.analysis.report.traces import spread_over
from crowdproof.core.errors import InputError
from crowdproof.scenarios import run
from crowdproof.scenarios.studies import sweep

DAY = 86_400.0


def findings(soup):
    return [one.text for one in soup.select(".findings p")]


def explored(soup):
    return json.loads(soup.select_one("#explorer script").string)["runs"]


def table_with(soup, heading):
    table = soup.find("th", string=heading).find_parent("table")
    headings, *rows = ([cell.text for cell in row] for row in table.select("tr"))
    return pd.DataFrame(rows, columns=headings)


def readings(name, *values):
    return [
        {"time": day * DAY, "component": name, "metric": "accuracy", "value": value}
        for day, value in enumerate(values, 1)
    ]


def crowd(count, answers):
    """Columns for a run in which agents take turns to answer, wrongly every third time."""
    turns = np.arange(count * answers)
    return {
        "agents": {"agent": np.arange(count), "intent": "honest",
                   "population": ["few"] * 3 + ["many"] * (count - 3)},
        "events": {"time": turns * (DAY / len(turns)), "agent": turns % count, "event": "answer",
                   "item": turns, "correct": (turns // count % 3 > 0).astype(int)},
    }  # fmt: skip


def test_the_outcome_is_told_in_sentences(handmade, read):
    peak = {"name": "raid", "start": DAY, "end": 2 * DAY, "description": ""}
    metrics = readings("frail", 0.9, 0.25, 0.95) + readings("steady", 0.8, 0.8, 0.8)
    one = handmade(info={"components": ["frail", "steady"], "intervals": [peak]}, metrics=metrics)
    assert findings(soup := read(one))[:3] == [
        "Accuracy fell to 0.250 for frail after 2 days. "
        "At the end, it was 0.950 for frail and 0.800 for steady.",
        "Accuracy (share of items): The share of items whose inferred label is right.",
        "“raid”, from 1 to 2 days: accuracy for frail was 0.900 before, 0.250 at its worst and "
        "0.950 after. It held for steady. frail recovered.",
    ]
    assert table_with(soup, "Before")["Worst"].tolist() == ["0.250", "0.800"]


def test_an_attack_that_the_run_never_recovers_from_is_told(handmade, read):
    raid = {"name": "raid", "start": DAY, "end": 2 * DAY, "description": ""}
    one = handmade(info={"intervals": [raid]}, metrics=readings("judge", 0.9, 0.3, 0.3))
    assert "0.300 at its worst and 0.300 after. It had not recovered." in findings(read(one))[2]


def test_a_survey_says_how_many_bots_got_through(survey, read):
    soup, events = read(survey), survey.table("events", population="bots")
    handed_in = events[events["event"] == "answer"].drop_duplicates("assignment")
    rejected = handed_in["assignment"].isin(events["assignment"][events["event"] == "reject"])
    assert 0 < rejected.sum() < len(handed_in)
    row = table_with(soup, "Kept").set_index("Population").loc["bots"]
    assert row[["Submissions handed in", "Kept", "Rejected", "With work kept"]].tolist() == [
        str(count)
        for count in (
            len(handed_in),
            sum(~rejected),
            sum(rejected),
            handed_in["agent"][~rejected].nunique(),
        )
    ]
    told, active = (
        " ".join(findings(soup)),
        survey.table("events", event="answer")["agent"].nunique(),
    )
    assert f"{active} respondents gave" in told
    assert f"Another {len(survey.agents) - active} respondents gave none" in told
    assert (
        "checks rejects the submissions that it distrusts. speeders and careless only watch" in told
    )


def test_work_thrown_out_after_payment_is_not_passed_off_as_kept(handmade, read):
    late = {"time": DAY, "component": "judge", "metric": "discarded", "value": 12}
    assert "12 turns had been paid for" in " ".join(findings(read(handmade(metrics=[late]))))


def test_a_ring_that_is_trusted_is_not_hidden_by_those_who_are_caught(handmade, read):
    groups = [
        ("crowd", "honest", 0.5),
        *[("lazy", "careless", 0.1)] * 9,
        ("ring", "malicious", 0.9),
    ]
    one = handmade(
        agents=[
            {"agent": n, "population": name, "intent": intent}
            for n, (name, intent, _) in enumerate(groups)
        ],
        scores=[
            {"time": DAY, "component": "judge", "agent": n, "score": group[2]}
            for n, group in enumerate(groups)
        ],
    )
    told = " ".join(findings(read(one)))
    assert "lazy (careless) was 100% for judge" in told
    assert "ring (malicious) was 0% for judge" in told


def test_a_sample_keeps_each_populations_busiest_and_most_distrusted(handmade, read, monkeypatch):
    monkeypatch.setattr(explorer, "_AGENTS", 16)
    ids = np.arange(400)
    one = handmade(
        agents={"agent": ids, "intent": "honest", "population": ["a", "b"] * 200},
        events={
            "time": 1.0 * np.arange(410),
            "agent": np.append(ids, [77, 142] * 5),
            "event": "answer",
        },
        scores={
            "agent": ids,
            "time": DAY,
            "component": "judge",
            "score": 1.0 * ~np.isin(ids, [33, 310]),
        },
    )
    (content,) = explored(read(one))
    assert {77, 142, 33, 310} <= {agent["id"] for agent in content["agents"]}
    assert (len(content["agents"]), content["total"]) == (16, 400)


def test_listed_events_span_a_whole_life_in_whole_turns(handmade, read, monkeypatch):
    monkeypatch.setattr(explorer, "_ROWS", 12)
    turns = np.repeat(np.arange(21), 4)
    one = handmade(
        info={"vocabulary": {"by_turn": True}},
        agents=[{"agent": 0, "population": "crowd", "intent": "honest"}],
        events={"time": 100.0 * turns, "agent": 0, "event": "answer", "assignment": turns},
    )
    gaps, _, numbers, *_ = explored(read(one))[0]["agents"][0]["listed"]["columns"]
    assert numbers == [1] * 4 + [11] * 4 + [21] * 4
    assert sum(gaps) == 2000


@given(st.integers(1, 300), st.integers(0, 400))
def test_an_even_spread_has_its_share_and_both_ends(count, share):
    kept = spread_over(np.arange(count), np.full(count, count), np.full(count, share))
    assert kept.sum() == min(count, share)
    assert share < 2 or (kept[0] and kept[-1])


def test_a_dated_run_speaks_in_dates(handmade, read):
    raid = {"name": "raid", "start": DAY, "end": 2.5 * DAY, "description": ""}
    info = {"start_date": "2028-02-28", "intervals": [raid]}
    soup = read(handmade(info=info, metrics=readings("judge", 0.9, 0.3, 0.9)))
    assert "“raid”, from 29 Feb 2028 to 1 Mar 2028 12:00" in findings(soup)[2]
    chart = json.loads(soup.select_one("figure script").string)
    assert chart["data"][0]["x"][0] == "2028-02-29 00:00:00"


def test_where_lower_is_better_the_worst_is_the_highest(handmade, read):
    one = handmade(info={"lower_is_better": ["accuracy"]}, metrics=readings("judge", 0.2, 0.7, 0.1))
    assert findings(read(one))[0].startswith("Accuracy rose to 0.700 for judge after 2 days.")


def test_the_counts_are_those_of_the_tables(hijack, read):
    soup, events = read(hijack), hijack.table("events", attach=True)
    answers, bans = (events[events["event"] == name] for name in ("answer", "ban"))
    told = " ".join(findings(soup))
    assert f"{answers['agent'].nunique()} workers gave {len(answers):,} answers" in told
    assert f"{(answers['intent'] == 'malicious').mean():.0%} came from ring (malicious)" in told
    assert f"Of {len(bans)} bans, {(bans['intent'] == 'honest').sum() or 'none'} fell" in told
    assert "nothing is sampled" in soup.text
    for agent in explored(soup)[0]["agents"]:
        own = events[events["agent"] == agent["id"]]
        assert agent["listed"]["length"] == len(own)
        assert agent["right"] == own["correct"].sum()


def test_it_says_what_it_sampled_and_still_counts_every_answer(handmade, read, monkeypatch):
    monkeypatch.setattr(explorer, "_AGENTS", 20)
    monkeypatch.setattr(explorer, "_ROWS", 100)
    tables = crowd(50, 30)
    soup = read(handmade(**tables))
    assert "a sample of 20 of 50 agents" in soup.text
    assert "100 of these agents' 600 events" in soup.text
    agents = explored(soup)[0]["agents"]
    assert sum(agent["population"] == ["few"] for agent in agents) == 3
    for agent in agents:
        totals = {name: sum(counts) for name, (_, counts) in agent["bars"]["counts"].items()}
        assert totals == {"right": 20, "wrong": 10}


def test_a_ban_is_listed_however_many_answers_came_first(handmade, read, monkeypatch):
    monkeypatch.setattr(explorer, "_ROWS", 4)
    events = [{"time": time, "agent": 0, "event": "answer"} for time in range(50)]
    events.append({"time": DAY, "agent": 0, "event": "ban", "component": "judge"})
    one = handmade(
        agents=[{"agent": 0, "population": "ring", "intent": "malicious"}], events=events
    )
    assert explored(read(one))[0]["agents"][0]["marks"] == {"ban": [1]}


def test_a_page_that_is_too_large_is_made_again_with_less(handmade, read, monkeypatch, tmp_path):
    monkeypatch.setattr(report, "MOST_BYTES", 100_000)
    monkeypatch.setattr(explorer, "_AGENTS", 300)
    assert "a sample of" in read(handmade(**crowd(300, 3))).text
    assert (tmp_path / "report.html").stat().st_size < 100_000


@pytest.mark.slow
def test_a_run_that_is_large_in_every_way_stays_under_15_mb(handmade):
    tables, fits = crowd(1_600, 12), np.arange(160_000)
    texts = [f"{n}{'<' * 120}" for n in range(1_600 * 12)]
    tables["items"] = {"item": np.arange(len(texts)), "name": texts, "gold": False}
    tables["events"]["answer"] = [text[::-1] for text in texts]
    noise, judge = np.random.default_rng(0).random(len(fits)), {"component": "judge"}
    tables["scores"] = {
        "time": fits // 1_600 * 900.0,
        "agent": fits % 1_600,
        "score": noise,
    } | judge
    names = [f"m{n % 50}" for n in fits]
    tables["metrics"] = {"time": fits // 50 * 80.0, "metric": names, "value": noise} | judge
    assert write_report(handmade(**tables)).stat().st_size < 15_000_000


@pytest.mark.slow
def test_seeds_are_averaged(seeds, read):
    mean = np.mean([one.summary().loc["vote", "accuracy"] for one in seeds])
    soup = read(seeds)
    assert findings(soup)[-1] == "The runs' settings differ only in their seed."
    assert findings(soup)[0].startswith("Over 3 seeds")
    assert f"{mean:.3f} for vote" in findings(soup)[0]
    assert [one["name"] for one in explored(soup)] == ["hijack", "seed-4", "seed-5"]


@pytest.mark.slow
def test_different_runs_are_compared_with_what_differs(market, read, tmp_path):
    runs = [
        run(market, tmp_path / name, {"populations.ring.size": size, "duration": "1d"}, seed=seed)
        for name, size, seed in (("calm", 0, 1), ("stormy", 90, 1), ("other", 90, 2))
    ]
    soup = read(runs[:2])
    assert findings(soup)[-1] == "The runs differ in populations.ring.size."
    assert "(calm, vote) to" in findings(soup)[0]
    assert [cell.text for cell in soup.table.select("td")] == ["populations.ring.size", "0", "90"]
    assert "The seed differs too" not in soup.text
    assert "The seed differs too" in read(runs[::2]).text
    colours = {
        (trace["name"].split(",")[0], trace["line"]["color"])
        for chart in soup.select("figure script")
        for trace in json.loads(chart.string)["data"]
    }
    assert len(colours) == len(dict(colours)) == len({colour for _, colour in colours}) == 2


@pytest.mark.slow
def test_a_sweep_leads_with_its_largest_effect(grid, read):
    soup, means = read(grid.path), grid.summary("accuracy").query("component == 'vote'")["mean"]
    assert findings(soup)[0].startswith("The largest effect is that of ring.")
    assert "Its 95% interval over 2 seeds" in findings(soup)[0]
    assert "Too few seeds: with 2" in soup.text
    assert f"to {means.min():.3f} (ring.share = 0.5, ring.strategy = invert)" in findings(soup)[2]
    assert "The explorer holds 6 of 12 traces" in soup.text
    with pytest.raises(InputError, match="one sweep by itself"):
        read([grid, grid])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sample", "measure", "drawn"),
    [
        ("lhs", "rank correlation", ["accuracy"]),
        ("sobol", "total Sobol' index", ["accuracy", "sensitivity"]),
    ],
)
def test_a_sample_leads_with_the_parameter_that_matters(
    market, read, tmp_path, sample, measure, drawn
):
    vary = {"populations.crowd.fallibility": "0..0.6", "environment.reward": "0.01..0.1"}
    result = sweep(
        market,
        tmp_path / "out",
        vary,
        1,
        {"duration": "1d"},
        jobs=1,
        figures=False,
        sample=sample,
        points=8,
    )
    assert f"crowd.fallibility: its {measure} is" in findings(read(result))[0]
    assert [path.stem for path in figures.plot_sweep(result, format="svg")] == drawn


@pytest.mark.parametrize(
    ("info", "warning", "reason"),
    [
        ({"status": "running", "time": 0.0}, "had not finished", "measured it yet"),
        ({"status": "failed", "time": DAY, "error": "Oops"}, "1 day of 3 days: Oops", "yet"),
        ({"components": []}, "", "has no component"),
        ({}, "", "right answers are not known"),
    ],
)  # fmt: skip
def test_a_run_without_an_outcome_says_why(handmade, read, info, warning, reason):
    soup = read(handmade(info=info))
    assert warning in "".join(one.text for one in soup.select("main > .warning"))
    assert reason in findings(soup)[0]


def test_users_text_stays_text(nasty, read, nasty_text):
    soup = read(nasty)
    assert not soup.select("img")
    assert len(soup.select("script:not([type])")) == 2
    assert nasty_text in soup.select_one(".findings").text
    assert "<img" not in nasty._repr_html_()


def test_the_command_guards_its_output_and_names_mistakes(cli, handmade):
    folder = handmade().path
    assert str(folder / "report.html") in cli("report", folder).out
    assert "--force" in cli("report", folder).err
    assert cli("report", folder, "--force").status == 0
    for arguments, message in {
        (folder, "--out", "."): "is a folder",
        ("nowhere",): "not a run folder",
    }.items():
        result = cli("report", *arguments)
        assert result.status == 2
        assert message in result.err
