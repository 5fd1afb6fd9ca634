"""The report in real Chromium. Any console error, dialog or request fails a test."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from crowdproof import inspect
from crowdproof.analysis import write_report
from crowdproof.scenarios import run
from crowdproof.scenarios.studies.explanation import explain

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--disable-quic", "--disable-gpu", "--no-first-run",
]  # fmt: skip

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")]


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path, request):
    page, path, trouble = (
        browser.new_page(offline=True, **getattr(request, "param", {})),
        tmp_path / "report.html",
        [],
    )
    page.set_default_timeout(120_000)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on(
        "request",
        lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url),
    )

    def show(sources, write=write_report):
        page.goto(write(sources, path).as_uri())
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
    assert page.inner_text("#trace-title").startswith(f"Worker {agent}:")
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
    assert [(int(row[2]), row[4]) for row in rows if row[2]] == list(
        zip(answers["item"], answers["answer"], strict=True)
    )
    assert f" {own['time'].max() // 86_400:.0f}d " in rows[-1][0]
    page.check("#quiet")
    assert page.locator("#trace-rows tbody tr").count() == len(own) - len(answers)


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
    assert nasty_text in page.locator(".chart .legendtext").first.text_content()
    assert nasty_text in page.text_content("#trace-steps")
    page.fill("#search", "1")
    assert listed(page) == [1]


def test_back_forward_and_reload_keep_the_place(show, seeds):
    def is_at(run, agent):
        answers = seeds[run].table("events", agent=agent, event="answer")
        page.wait_for_selector(f"#trace-summary:has-text('It gave {len(answers)} answers')")
        assert page.inner_text("#trace-title").startswith(f"Worker {agent}:")
        assert page.input_value("#run") == str(run)

    page = show(seeds)
    page.click("#agents tr[data-agent='5']")
    page.select_option("#run", label="seed-5")
    page.select_option("#population", "crowd")
    page.click("#agents tr[data-agent='2']")
    link = page.get_attribute("#agents tr[data-agent='7'] a", "href")
    page.click("nav a >> nth=0")
    page.reload()
    is_at(2, 2)
    assert page.input_value("#population") == "crowd"
    page.evaluate("history.go(-3)")
    is_at(0, 5)
    page.evaluate("history.go(2)")
    is_at(2, 2)
    page.goto(page.url.split("#")[0] + link)
    is_at(2, 7)


def test_by_keyboard_the_trace_is_next_to_its_row(show, survey):
    page = show(survey)
    page.focus("#agents th button >> nth=-1")
    for key in ("Tab", "Home", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    agent = listed(page)[1]
    assert page.inner_text(":focus").startswith(f"Respondent {agent}:")
    page.keyboard.press("Escape")
    assert page.get_attribute(":focus", "data-agent") == str(agent)
    assert page.locator("#agents [tabindex='0']").count() == 1

    events = survey.table("events", agent=agent)
    rejected = set(events["assignment"][events["event"] == "reject"])
    assert [
        text.split(": ")[-1] for text in page.locator("#trace-rows .turn").all_inner_texts()
    ] == [
        "rejected by checks" if one in rejected else "kept"
        for one in events["assignment"][events["event"] == "answer"].unique()
    ]
    assert survey.items["text"][0] in page.inner_text("#trace-rows")


@pytest.mark.parametrize("show", [PHONE], indirect=True)
def test_on_a_phone_a_swipe_scrolls_and_hidden_columns_have_a_sign(show, museum):
    page = show(museum)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert page.is_visible(".sideways:has(+ div #agents)")
    chart = page.locator(".chart").first
    chart.scroll_into_view_if_needed()
    state = "chart => [scrollY, chart.layout.xaxis.range, chart.layout.yaxis.range]"
    before, box, touch = (
        chart.evaluate(state),
        chart.bounding_box(),
        page.context.new_cdp_session(page),
    )
    for kind, step in [("Start", 0), *(("Move", n) for n in range(1, 6)), ("End", None)]:
        points = [] if step is None else [{"x": 200 + 5 * step, "y": box["y"] + 250 - 30 * step}]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_timeout(300)
    after = chart.evaluate(state)
    assert after[0] > before[0]
    assert after[1:] == before[1:]


def is_on_screen(locator):
    return locator.evaluate("""one => {
        const box = one.getBoundingClientRect();
        const top = document.elementFromPoint(box.left + box.width / 2, box.top + 2);
        return box.right <= innerWidth && one.contains(top);
    }""")


def test_a_link_to_an_account_that_the_page_lacks_shows_no_other(show, museum):
    page = show(museum)
    page.goto(f"{page.url}#agent=99999")
    for _ in range(2):
        page.wait_for_selector("#absent:has-text('Visitor 99999 is not in')")
        assert is_on_screen(page.locator("#absent"))
        assert page.is_hidden("#trace")
        page.reload()


@pytest.mark.parametrize("show", [PHONE], indirect=True)
def test_on_a_phone_a_reader_finds_an_answer_and_comes_back(show, survey):
    page = show(survey)
    widths = page.eval_on_selector_all(".chart", "all => all.map(one => one._fullLayout._size.w)")
    assert min(widths) > 250
    page.keyboard.press("Tab")
    assert is_on_screen(page.get_by_role("link", name="Skip to the findings"))
    page.keyboard.press("Enter")
    assert page.get_attribute(":focus", "id") == "content"

    agent = survey.table("events", event="reject")["agent"].iloc[0]
    page.click(f"#agents tr[data-agent='{agent}']")
    assert is_on_screen(page.locator("#trace-title"))
    assert "submission 1 of " in page.inner_text("#trace-rows")
    answer = page.locator("#trace-rows td[data-heading='Answer']").first
    answer.scroll_into_view_if_needed()
    assert is_on_screen(answer)
    first = survey.table("events", agent=agent, event="answer").iloc[0]
    words = ["strongly disagree", "disagree", "neither", "agree", "strongly agree"]
    assert answer.inner_text() == f"{words[first['answer'] - 1]} ({first['answer']} of 5)"
    answers = page.locator("#trace-rows td[data-heading='Answer']").all_inner_texts()
    checks = survey.table("events", agent=agent, event="answer").merge(survey.items.query("gold"))
    chosen = {json.loads(row.labels)[row.answer - 1] for row in checks.itertuples()}
    assert set() < chosen < set(answers)
    assert page.eval_on_selector("#trace-rows", "one => one.scrollWidth") < 390
    page.go_back()
    page.wait_for_selector("#agents tr:focus")
    assert is_on_screen(page.locator("#agents th").first)


def test_a_rigged_arena_says_who_rose_and_whom_each_vote_was_for(show, tmp_path):
    done = run("arena", tmp_path / "run", {"components.screened": None})
    page = show(done)
    opening = page.inner_text(".findings")
    assert is_on_screen(page.locator(".findings p").first)
    assert opening.startswith("The target of ring was model-25. Under board, model-25 (truly 21st)")
    assert "capped held, and board did not" in opening
    assert "board had not recovered" in opening
    votes = page.locator("#trace-rows .target td[data-heading='Vote']").all_inner_texts()
    assert set(votes) == {"model-25"}

    explain(done.path, "ring", tmp_path / "why", seeds=3)
    page = show(tmp_path / "why/report.html", lambda source, path: source.replace(path))
    first, verdict = page.locator(".findings p").all_inner_texts()[:2]
    assert first.startswith("model-25 went from 24th to 1st.")
    assert verdict.startswith("On its targets, the behaviour of ring did harm under board")


def test_a_bombing_is_one_incident_whose_targets_are_named(show, tmp_path):
    done = run("ratings", tmp_path / "run", {"components.raters": None, "duration": "40d"})
    opening = show(done).inner_text(".findings")
    for item in done.items.dropna(subset="targeted_by")["item"]:
        assert f"task {item}" in opening
    assert opening.count("arrivals_per_day") == 1
    assert "from 20 to 23 days" in opening
    assert "mean and median had not recovered. last_week recovered." in opening


def test_a_sweep_has_curves_and_heat_maps(show, grid):
    page = show(grid)
    kinds = page.eval_on_selector_all(
        ".chart", "charts => charts.map(one => one.data[0].type ?? 'line')"
    )
    assert {"line", "heatmap"} == set(kinds)


@pytest.mark.parametrize("show", [{}, PHONE], indirect=True, ids=["desktop", "phone"])
def test_inspect_shows_first_whom_it_names_and_what_they_changed(show):
    task, worker = np.divmod(np.arange(200 * 14), 14)
    is_wrong = np.random.default_rng(0).random(len(task)) < 0.2
    is_wrong = np.where(worker < 6, task % 5 == 0, is_wrong)
    names = [f"account-{one}" for one in worker]
    answers = pd.DataFrame({"task": task, "worker": names, "label": (task + is_wrong) % 2})

    def write(answers, path):
        inspect(answers, path.parent)
        return path

    page = show(answers, write)
    first = ["Named accounts", "Labels that they changed", "What to do next"]
    assert page.locator("h2").all_inner_texts()[:3] == first
    named = page.locator("table").first.locator("tbody tr > :first-child").all_inner_texts()
    assert sorted(named) == [f"account-{one}" for one in range(6)]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
