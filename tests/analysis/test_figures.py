from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from crowdproof.analysis import figures, flips, load_run
from crowdproof.analysis.chart import Axis, Chart, Series
from crowdproof.analysis.figures.charts import draw
from crowdproof.analysis.report.charts import plotly
from crowdproof.core.errors import InputError
from crowdproof.scenarios import run

DAY = 86_400.0
SHORT = {"duration": "2d", "timeline": []}


@pytest.fixture
def ax():
    return figures.new_figure().subplots()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def ticks(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_a_metric_is_drawn_in_days_with_its_peak_shaded(hijack, ax):
    assert figures.metric_over_time(hijack, ax=ax) is ax
    assert legend(ax) == ["vote", "ds", "hijack"]
    rows = hijack.metrics.query("component == 'vote' and metric == 'accuracy'")
    assert ax.lines[0].get_xydata().tolist() == [
        [day + 1, value] for day, value in enumerate(rows["value"])
    ]
    (peak,) = ax.patches
    assert (peak.get_x(), peak.get_width()) == (2, 2)


def test_seeds_share_a_line_and_a_band(seeds, ax):
    figures.metric_over_time(seeds, where={"component": "vote"}, ax=ax)
    last = np.array([one.summary().loc["vote", "accuracy"] for one in seeds])
    margin = 4.3027 * last.std(ddof=1) / 3**0.5  # Student's t with two degrees of freedom
    (line,) = ax.lines
    assert line.get_ydata()[-1] == pytest.approx(last.mean())
    outline = ax.collections[0].get_paths()[0].vertices
    assert np.ptp(outline[outline[:, 0] == 6, 1]) == pytest.approx(2 * margin, rel=1e-3)


def test_the_same_run_twice_is_not_two_seeds(hijack, ax):
    figures.metric_over_time([hijack, hijack], where={"component": "vote"}, ax=ax)
    assert len(ax.lines) == 2


def test_an_agents_life_accounts_for_every_event(hijack, ax):
    agent = hijack.table("events", event="ban", population="ring")["agent"].min()
    events = hijack.table("events", agent=agent)
    assert figures.agent_life(hijack, agent, ax=ax) is ax
    open_answers = events[(events["event"] == "answer") & ~events["disguised"].fillna(False)]
    assert f"right ({open_answers['correct'].sum()})" in ticks(ax)
    assert f"wrong ({(~open_answers['correct']).sum()})" in ticks(ax)
    assert f"disguised ({events['disguised'].sum()})" in ticks(ax)
    assert {"ban (1)", f"reject ({(events['event'] == 'reject').sum()})"} <= set(ticks(ax))
    assert (
        ax.lines[0].get_ydata().tolist()
        == hijack.table("scores", agent=agent, component="vote")["score"].tolist()
    )


def test_a_hijacked_agent_shows_both_intents(hijack, ax):
    changes = hijack.table("events", event="change")
    agent = changes["agent"][changes["value"] == "crowd"].min()
    figures.agent_life(hijack, agent, ax=ax)
    assert ax.get_title("left") == f"Worker {agent}: crowd, then ring, then crowd"
    assert {"honest", "malicious"} <= set(legend(ax))


def test_the_raster_takes_the_colour_of_the_intent_at_the_time(handmade, ax):
    turned = {"event": "change", "field": "intent", "value": "malicious"}
    one = handmade(
        agents=[{"agent": 1, "population": "crowd", "intent": "honest"}],
        events=[
            {"time": 0, "agent": 1, "event": "answer", "correct": False},
            {"time": DAY, "agent": 1, **turned},
            {"time": 2 * DAY, "agent": 1, "event": "answer", "correct": False},
        ],
    )
    assert figures.agent_raster(one, ax=ax) is ax
    (row,) = ax.images[0].get_array()
    colours = [to_hex(cell[:3]).upper() for cell in row if cell[3]]
    assert colours == [figures.INTENT_COLOURS["honest"], figures.INTENT_COLOURS["malicious"]]
    assert ticks(ax) == ["crowd"]


def test_trust_shows_each_intents_median(hijack, ax):
    assert figures.trust_by_intent(hijack, "vote", ax=ax) is ax
    scores = hijack.table("scores", component="vote", attach=True)
    for line, (intent, colour) in zip(ax.lines, figures.INTENT_COLOURS.items(), strict=True):
        medians = scores[scores["intent"] == intent].groupby("time")["score"].median()
        assert pd.Series(line.get_ydata()).dropna().tolist() == pytest.approx(medians.tolist())
        assert line.get_color() == colour


def test_the_roc_runs_from_corner_to_corner(hijack, ax):
    assert figures.detection_roc(hijack, ax=ax) is ax
    points = ax.lines[0].get_xydata()
    assert points[[0, -1]].tolist() == [[0, 0], [1, 1]]
    assert (np.diff(points, axis=0) >= 0).all()


def test_wrong_items_are_counted(hijack, ax):
    assert figures.flipped_items(hijack, ax=ax) is ax
    items = flips(hijack, "vote")
    assert items["flipped"].any()
    assert f"wrong ({items['wrong'].sum()})" in legend(ax)
    assert sum(len(line.get_xdata()) for line in ax.lines) == len(items)


def test_a_harmless_ring_is_blamed_for_nothing(museum, ax):
    items = flips(museum, "guide")
    assert (items["wrong"] & (items["malicious"] > 0)).any()
    assert not items["flipped"].any()
    figures.flipped_items(museum, ax=ax)
    assert "flipped" not in " ".join([ax.get_title("left"), *legend(ax)])


def test_one_visit_is_drawn_as_its_events_in_order(museum):
    visitor = museum.table("events", event="answer", population="public")["agent"].iloc[0]
    votes = museum.table("events", agent=visitor, event="answer")
    ax = figures.agent_life(museum, visitor, ax=figures.new_figure((30, 9)).subplots())
    texts = [text.get_text().replace("\n", " ") for text in ax.texts]
    items = museum.items
    assert [text for text in texts if text in ("like", "dislike")] == votes["answer"].tolist()
    assert f"{votes['item'][0]}: {items['name'][votes['item'][0]]}" in texts
    shown = items["truth_text"][items["truth"] == votes["shown"][0]].iloc[0]
    assert any(text.startswith(shown[:40]) for text in texts)
    assert "judge the vote" in texts[-1]


def test_a_year_has_dates_no_comb_and_its_long_entry_shaded(handmade, ax):
    days = np.arange(1, 366)
    intervals = [
        {"name": "school", "start": day * DAY, "end": (day + 0.1) * DAY, "description": ""}
        for day in range(300)
    ] + [{"name": "summer", "start": 150 * DAY, "end": 240 * DAY, "description": ""}]
    year = handmade(
        info={"time": 365 * DAY, "start_date": "2027-01-01", "intervals": intervals},
        metrics={"time": days * DAY, "component": "judge", "metric": "accuracy",
                 "value": 0.7 * (days % 7 != 1)},
    )  # fmt: skip
    figures.metric_over_time(year, ax=ax)
    assert ax.lines[0].get_ydata()[:-1] == pytest.approx([0.6] * 51)
    assert [(patch.get_x(), patch.get_width()) for patch in ax.patches] == [(150, 90)]
    assert legend(ax) == ["judge", "summer", "school"]
    labels = [label.get_text() for label in ax.get_xticklabels()]
    assert ax.get_xticks()[labels.index("1 Mar")] == 31 + 28


def test_a_metric_that_never_moves_gets_no_panel(handmade):
    rows = [
        {"time": day * DAY, "component": "judge", "metric": metric, "value": value}
        for day in (1, 2, 3)
        for metric, value in {"accuracy": 0.5, "flat": 7, "moving": day}.items()
    ]
    written = figures.plot_run(handmade(metrics=rows), format="svg", titles=False)
    assert [path.stem for path in written] == ["accuracy", "metrics-moving"]


@pytest.mark.parametrize("size", ["3x2.5", "76.2x63.5mm", "7.62cm x 6.35cm"])
def test_a_figure_for_a_journal_has_its_size_and_no_title(cli, handmade, size):
    rows = [{"time": DAY, "component": "judge", "metric": "accuracy", "value": 0.5}]
    result = cli(
        "plot", handmade(metrics=rows).path, "--size", size, "--no-titles", "--format", "svg"
    )
    root = ElementTree.parse(result.out.strip()).getroot()
    assert (root.get("width"), root.get("height")) == ("216pt", "180pt")
    text = " ".join(root.itertext())
    assert "(share of items)" in text
    assert "over time" not in text
    assert "inferred label" not in text


@pytest.mark.parametrize("size", ["big", "3", "0x3", "85x60", "-3x2", "nanxnan"])
def test_a_size_that_cannot_be_drawn_is_refused(cli, hijack, size):
    result = cli("plot", hijack.path, f"--size={size}")
    assert result.status == 2
    assert "inches" in result.err


def test_the_load_adds_up_to_the_answers(hijack, ax):
    assert figures.load_over_time(hijack, ax=ax) is ax
    outlines = [band.get_paths()[0].vertices.T for band in ax.collections]
    area = sum(abs(np.trapezoid(y, x)) for x, y in outlines)
    assert ax.get_ylabel() == "Answers per 3 hours"
    assert area * 8 == pytest.approx(len(hijack.table("events", event="answer")))


def test_a_time_filter_zooms_a_figure(hijack, ax):
    figures.metric_over_time(hijack.where(time=("5d", None)), ax=ax)
    assert ax.get_xlim() == pytest.approx((5, 6), abs=0.05)
    assert "hijack" not in legend(ax)


@pytest.mark.slow
def test_sweep_curves_run_in_the_parameters_order(grid, ax):
    where = {"populations.ring.strategy": "invert"}
    assert figures.sweep_curves(grid, where=where, ax=ax) is ax
    rows = grid.summary("accuracy").query(
        "component == 'vote' and `populations.ring.strategy` == 'invert'"
    )
    expected = rows.sort_values("populations.ring.share")[["populations.ring.share", "mean"]]
    assert ax.lines[0].get_xydata() == pytest.approx(expected.to_numpy(float))


@pytest.mark.slow
def test_a_numbers_values_are_lines_in_their_order(grid, ax):
    where = {"populations.ring.strategy": "invert", "component": "vote"}
    figures.metric_over_time(grid, where=where, ax=ax)
    assert list(map(float, legend(ax))) == [0, 0.25, 0.5]


@pytest.mark.slow
def test_a_heat_map_has_each_mean_in_its_cell(grid, ax):
    x, y = grid.parameters
    with pytest.raises(InputError, match="Choose the component"):
        figures.sweep_heat_map(grid, x, y, ax=ax)
    assert figures.sweep_heat_map(grid, x, y, where={"component": "vote"}, ax=ax) is ax
    means = grid.summary("accuracy").set_index(["component", y, x])["mean"]
    assert ticks(ax) == ["random", "invert"]
    assert ax.collections[0].get_array()[1, 2] == means["vote", "invert", 0.5]


def test_the_susceptibility_plot_joins_those_that_none_beats(ax):
    def side(*means):
        return pd.DataFrame({"component": list("abcd"), "mean": means, "high": np.nan})

    first, second = side(0.1, 0.2, 0.3, 0.4), side(0.6, 0.7, 0.2, 0.2)
    assert figures.susceptibility_plot(first, second, ax=ax) is ax
    assert ax.lines[-1].get_xydata().tolist() == [[0.1, 0.6], [0.3, 0.2]]


@pytest.mark.parametrize("sideways", [False, True])
def test_a_figure_and_a_page_draw_one_chart_alike(ax, sideways):
    series = [Series("one", ["a", "b"], [3, 5], low=[2, 4], high=[4, 7]), Series("two", ["b"], [1])]
    chart = Chart("Title", Axis(), Axis("Height", limits=(0, 8)), series, sideways=sideways)
    page, value = plotly(chart), "x" if sideways else "y"
    draw(chart, ax)
    for line, trace in zip(ax.lines, page["data"], strict=True):
        assert pytest.approx(np.array([trace["x"], trace["y"]])) == line.get_xydata().T
    assert [trace[value] for trace in page["data"]] == [[3, 5], [1]]
    assert page["data"][0][f"error_{value}"]["array"] == [1, 2]
    assert getattr(ax, f"get_{value}lim")() == (*page["layout"][f"{value}axis"]["range"],) == (0, 8)


def test_users_text_stays_text(nasty, nasty_text):
    written = figures.plot_run(nasty, format="svg") + figures.plot_run(
        nasty, agents=[1], format="svg"
    )
    assert len(written) == 7
    texts = {path.stem: list(ElementTree.parse(path).getroot().itertext()) for path in written}
    assert all(path.parent == nasty.path / "figures" for path in written)
    assert all(any("$x^$" in text for text in found) for found in texts.values())
    assert {nasty_text[:18], "_quiet"} <= {text[:18] for text in texts[written[0].stem]}


@pytest.mark.parametrize(
    ("format", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")]
)
def test_plot_draws_an_agent_in_each_format(cli, hijack, tmp_path, format, start):
    result = cli("plot", hijack.path, "--agent", 3, "--format", format, "--out", "drawn")
    assert (result.status, result.out) == (0, f"drawn/agent-3.{format}\n")
    assert (tmp_path / "drawn" / f"agent-3.{format}").read_bytes().startswith(start)


def test_plot_replaces_only_its_own_files_and_only_when_forced(cli, hijack, tmp_path):
    (earlier := tmp_path / "agent-3.svg").write_text("mine")
    command = "plot", hijack.path, "--agent", 3, "--format", "svg", "--out", "."
    assert cli(*command, "--force").status == 2
    assert earlier.read_text() == "mine"
    earlier.unlink()
    assert cli(*command).status == 0
    assert "--force" in cli(*command).err
    assert cli(*command, "--force").status == 0


@pytest.mark.slow
def test_plot_names_what_is_wrong(cli, hijack, grid, handmade):
    for arguments, message in {
        (hijack.path, "--agent", 999): "no agent '999'. Ids run from",
        (hijack.path, "--format", "gif"): "Choose from: png, svg, pdf",
        (grid.path, "--agent", 1): "is a sweep",
        ("nowhere",): "not a run folder",
        (handmade(info={"status": "running", "time": 0}).path,): "nothing to draw",
    }.items():
        result = cli("plot", *arguments)
        assert result.status == 2
        assert message in result.err


@pytest.mark.slow
def test_plot_draws_a_sweep(cli, grid):
    result = cli("plot", grid.path, "--out", ".", "--format", "svg")
    assert {"accuracy.svg", "accuracy-heat-map.svg", "accuracy-over-time.svg"} <= set(
        result.out.split()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "changes", "names"),
    [
        ("museum", {"duration": "4d"}, "precision metrics load agents trust detection flipped"),
        ("survey", {"duration": "8d"}, "bias metrics load agents trust detection"),
        ("ratings", {}, "rmse metrics load agents trust detection estimates"),
        ("demo", SHORT | {"components": None}, "load agents"),
        ("demo", SHORT | {"populations.ring": None}, "accuracy metrics load agents trust"),
        ("demo", SHORT | {"record.answers": 0}, "accuracy metrics load trust detection"),
    ],
    ids=["museum", "survey", "ratings", "no component", "no attacker", "no answers recorded"],
)  # fmt: skip
def test_each_sort_of_run_gets_its_figures_and_a_report(cli, scenario, changes, names):
    run(scenario, "out", changes)
    drawn = [path.stem for path in figures.plot_run(load_run("out"), format="svg")]
    assert [name for name in drawn if name != "populations"] == names.split()
    assert cli("report", "out").status == 0


def test_the_first_panel_of_a_grid_keeps_its_legend_to_itself(hijack):
    figure = figures.new_figure((10, 4))
    ax = figures.metric_over_time(hijack, ax=figure.add_subplot(1, 2, 1))
    assert ax.get_legend()
    assert not figure.legends
