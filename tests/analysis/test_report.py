"""The report as a file. `test_browser.py` tries it as a page."""

import json

import numpy as np
import pytest
from bs4 import BeautifulSoup

from crowdproof.analysis import report, write_report
from crowdproof.analysis.report import explorer, page
from crowdproof.core.errors import InputError
from crowdproof.scenarios import run

DAY = 86_400.0


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Writes a report without plotly's 5 MB, and parses it."""
    monkeypatch.setattr("plotly.offline.get_plotlyjs", str)

    def read(sources):
        path = write_report(sources, tmp_path / "report.html", force=True)
        return BeautifulSoup(path.read_text("utf-8"), "html.parser")

    return read


def findings(soup):
    return [one.text for one in soup.select(".findings p")]


def explored(soup):
    return json.loads(soup.select_one("#explorer script").string)["runs"]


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
    assert findings(read(one))[:2] == [
        "Accuracy fell to 0.250 for frail during “raid”, 1 to 2 days into the run. "
        "At the end, it was 0.950 for frail and 0.800 for steady.",
        "frail began at 0.900, fell to 0.250 after 2 days, and ended at 0.950.",
    ]


def test_where_lower_is_better_the_worst_is_the_highest(handmade, read):
    one = handmade(info={"lower_is_better": ["accuracy"]}, metrics=readings("judge", 0.2, 0.7, 0.1))
    assert findings(read(one))[0].startswith("Accuracy rose to 0.700 for judge after 2 days.")


def test_the_counts_are_those_of_the_tables(hijack, read):
    soup, events = read(hijack), hijack.table("events", attach=True)
    answers, bans = (events[events["event"] == name] for name in ("answer", "ban"))
    told = " ".join(findings(soup))
    assert f"{len(hijack.agents)} agents gave {len(answers):,} answers" in told
    assert f"{(answers['intent'] == 'malicious').mean():.0%} came from malicious" in told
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
    assert findings(soup)[0].startswith("Over 3 seeds")
    assert f"{mean:.3f} for vote" in findings(soup)[0]
    assert [one["name"] for one in explored(soup)] == ["hijack", "seed-4", "seed-5"]


@pytest.mark.slow
def test_different_runs_are_compared_with_what_differs(market, read, tmp_path):
    runs = [
        run(market, tmp_path / name, {"populations.ring.size": size, "duration": "1d"})
        for name, size in (("calm", 0), ("stormy", 90))
    ]
    soup = read(runs)
    assert "(calm, vote) to" in findings(soup)[0]
    cells = [cell.text for cell in soup.find("h2", string="Scenario").parent.select("td")]
    assert cells == ["populations.ring.size", "0", "90"]


@pytest.mark.slow
def test_a_sweep_is_told_by_its_best_and_worst_setting(grid, read):
    soup, means = read(grid.path), grid.summary("accuracy").query("component == 'vote'")["mean"]
    assert f"to {means.min():.3f} (ring.share = 0.5, ring.strategy = invert)" in findings(soup)[1]
    assert "The explorer holds 6 of 12 traces" in soup.text
    with pytest.raises(InputError, match="one sweep by itself"):
        read([grid, grid])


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


def test_every_piece_keeps_text_as_text(nasty_text):
    pieces = [
        page.findings([nasty_text, page.sentence("<b>{}</b>", nasty_text)]),
        page.section(nasty_text, nasty_text, page.note(nasty_text), page.warning(nasty_text)),
        page.folded(nasty_text, page.listing(nasty_text)),
        page.grid([nasty_text, page.chart({"data": [nasty_text]}, nasty_text, nasty_text)]),
    ]
    assert not [piece for piece in pieces if "<img" in piece]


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
