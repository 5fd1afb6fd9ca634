"""The report in real Chromium. Any console error, dialog or request fails a test."""

import shutil

import pytest

from crowdproof.analysis import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--disable-quic", "--disable-gpu", "--no-first-run",
]  # fmt: skip

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    page, path, trouble = browser.new_page(offline=True), tmp_path / "report.html", []
    page.set_default_timeout(120_000)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))

    def show(sources):
        page.goto(write_report(sources, path).as_uri())
        assert page.locator(".chart").count() == page.locator(".chart .plot-container").count() > 0
        return page

    yield show
    page.close()
    assert trouble == []


def listed(page):
    return page.eval_on_selector_all(
        "#agents tbody tr", "rows => rows.map(row => +row.dataset.agent)"
    )


def traces(page):
    return page.eval_on_selector(
        "#trace-chart", "chart => Object.fromEntries(chart.data.map(one => [one.name, one.y]))"
    )


def test_agents_can_be_sorted_filtered_and_clicked(show, hijack):
    page, events = show(hijack), hijack.events
    shown = int(page.get_attribute("#agents [aria-current]", "data-agent"))
    right = events.groupby("agent")["correct"].mean()
    page.click("#agents th:has-text('Right')")
    assert right[listed(page)].is_monotonic_increasing
    page.click("#agents th:has-text('Right')")
    assert right[listed(page)].is_monotonic_decreasing

    page.select_option("#population", "ring")
    ring = set(hijack.table("agents", population="ring")["agent"])
    assert set(listed(page)) == ring
    page.check("#banned")
    assert set(listed(page)) == ring & set(events["agent"][events["event"] == "ban"])

    agent = min(set(listed(page)) - {shown})
    page.click(f"#agents tr[data-agent='{agent}']")
    own, drawn = events[events["agent"] == agent], traces(page)
    assert page.inner_text("#trace-title").startswith(f"Agent {agent}:")
    assert sum(drawn["wrong"]) == (~own["correct"] & ~own["disguised"]).sum()
    assert drawn["ban"] == ["ban"]
    scores = hijack.table("scores", agent=agent, component="ds")["score"]
    assert drawn["ds's trust"] == pytest.approx(scores.tolist(), abs=1e-3)

    while page.is_visible("#more"):
        page.click("#more")
    rows = page.eval_on_selector_all(
        "#trace-rows tbody tr",
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))",
    )
    assert [row[1] for row in rows] == own["event"].tolist()
    answers = own[own["event"] == "answer"]
    assert [(int(row[2]), row[3]) for row in rows if row[2]] == list(
        zip(answers["item"], answers["answer"], strict=True)
    )
    assert rows[-1][0].startswith(f"day {own['time'].max() // 86_400 + 1:.0f},")
    page.check("#quiet")
    assert page.locator("#trace-rows tbody tr").count() == len(own) - len(answers)


@pytest.mark.slow
def test_users_text_stays_text(show, nasty, nasty_text):
    page = show(nasty)
    assert page.locator("img").count() == 0
    for place in (
        ".about",
        ".findings",
        "#trace-title",
        "#agents",
        "#trace-rows",
        "#population",
        "pre",
    ):
        assert nasty_text in page.text_content(place)
    for chart in (".chart", "#trace-chart"):
        assert nasty_text in page.locator(f"{chart} .legendtext").first.text_content()
    page.fill("#search", "<img")
    assert listed(page) == [1]


@pytest.mark.slow
def test_the_explorer_switches_between_runs(show, seeds):
    page = show(seeds)
    page.select_option("#run", label="seed-5")
    page.click("#agents tr[data-agent='2']")
    answers = seeds[2].table("events", agent=2, event="answer")
    assert f"It gave {len(answers)} answers" in page.inner_text("#trace-summary")


@pytest.mark.slow
def test_a_sweep_has_curves_and_heat_maps(show, grid):
    page = show(grid)
    kinds = page.eval_on_selector_all(
        ".chart", "charts => charts.map(one => one.data[0].type ?? 'line')"
    )
    assert {"line", "heatmap"} == set(kinds)
