"""`view`: its sliders without a browser, and its page in real Chromium."""

import http.client
import os
import re
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from crowdproof.core.errors import InputError
from crowdproof.core.units import DAY, HOUR
from crowdproof.scenarios import load_scenario
from crowdproof.scenarios.live import panels
from crowdproof.scenarios.live.watched import Viewing, Watched

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SIZE, DISGUISE = "populations.ring.size", "populations.ring.disguise"


@pytest.fixture
def viewing(market, tmp_path):
    market["timeline"] = [{"at": "2d", "for": "1d", "population": "ring", "set": {"size": 20}}]
    return Viewing(load_scenario(market), "market", 6 * HOUR, tmp_path / "saved.yaml")


def control(viewing, path):
    return next((one for one in viewing.controls if one.path == path), None)


def test_sliders_are_for_what_can_change_within_its_range(viewing):
    disguise, size = control(viewing, DISGUISE), control(viewing, SIZE)
    assert (disguise.low, disguise.high, disguise.step) == (0, 1, 0.01)
    assert (size.low, size.high, size.step) == (0, 40, 1)
    assert control(viewing, "environment.redundancy").low == 1
    assert control(viewing, "environment.tasks.classes") is None
    assert control(viewing, "populations.ring.bias") is None


def test_what_was_watched_runs_again_to_the_same_tables(viewing, simulate, assert_same_tables):
    run = viewing.run
    for moves in ([(SIZE, 30), (SIZE, 25)], [], [(DISGUISE, 0.5), ("environment.redundancy", 5)]):
        for path, value in moves:
            run.move(control(viewing, path), value)
            assert run.value(control(viewing, path)) == value
        run.step()
    assert run.headcounts[18 * HOUR]["ring"] == 25
    while run.running:
        run.step()
    assert [entry.at for entry in run.settings.timeline] == [2 * DAY, 0, 12 * HOUR]
    assert_same_tables(run, simulate(run.save()))


def test_the_figure_shows_metrics_and_populations(viewing):
    viewing.run.step_seconds = 1.5 * DAY
    viewing.run.step()
    metrics = viewing.run.table("metrics")
    metric, sizes, accounts = panels.draw(viewing.run, metrics, "accuracy").axes
    assert (
        list(metric.lines[0].get_ydata()) == metrics.query("metric == 'accuracy'")["value"].tolist()
    )
    assert [text.get_text() for text in sizes.get_legend().texts] == ["ring: 10", "crowd: 40"]
    assert accounts.get_ylabel() == "Trust, by vote"


def test_visitors_who_have_gone_by_midnight_are_shown(tmp_path):
    museum = {
        "duration": "2d",
        "environment": {"kind": "museum", "visitors_per_day": 20},
        "populations": {"public": {"fallibility": 0.2}},
    }
    run = Viewing(load_scenario(museum), "museum", DAY, tmp_path / "saved.yaml").run
    run.step()
    run.step()
    visitors = (run.table("agents")["joined"] > DAY).sum()
    assert run.headcounts[2 * DAY] == {"public": visitors}
    dots = panels.draw(run, run.table("metrics"), "arrivals").axes[2].lines[0]
    assert dots.get_ydata().tolist() == [0.2] * visitors != []


def test_a_move_that_the_timeline_forbids_changes_nothing(viewing):
    viewing.run.run_to(2.5 * DAY)
    with pytest.raises(InputError):
        viewing.run.move(control(viewing, SIZE), 5)
    assert viewing.run.value(control(viewing, SIZE)) == 20
    assert len(viewing.run.settings.timeline) == 1


def test_saving_replaces_only_what_the_same_run_saved(viewing):
    viewing.run.move(control(viewing, SIZE), 30)
    assert viewing.run.save() == viewing.run.save() == viewing.out
    earlier = viewing.out.read_text()
    assert Watched(viewing).save().name == "saved-2.yaml"
    assert viewing.out.read_text() == earlier


@pytest.mark.slow
def test_a_port_in_use_is_refused(cli):
    pytest.importorskip("uvicorn")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("view", "arena", "--port", taken.getsockname()[1])
    assert "cannot listen on port" in done.err


@pytest.fixture
def port(market, tmp_path):
    pytest.importorskip("solara")
    market["populations"]["ring"]["disguise"] = 0.123  # Between its slider's ticks.
    market["timeline"] = [{"at": "3d", "population": "crowd", "set": {"size": 41}}]
    (tmp_path / "market.yaml").write_text(load_scenario(market).to_yaml())
    command = ["view", "market.yaml", "--port", "0", "--step", "6h"]
    with subprocess.Popen(
        [sys.executable, "-m", "crowdproof.cli", *command],
        cwd=tmp_path,
        env=os.environ | {"SOLARA_ASSETS_CDN": "offline:"},  # A missing script fails at once.
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            if (line := server.stdout.readline()).startswith("Note: Solara's scripts"):
                pytest.skip("Solara's scripts are not on this machine")
            yield int(re.search(r"http://127\.0\.0\.1:(\d+)", line)[1])
        finally:
            server.send_signal(signal.SIGINT)
            server.wait(60)


def status(port, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    connection.request("GET", "/", headers=headers)
    with connection.getresponse() as response:
        return response.status


@pytest.mark.slow
@pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")
def test_the_page_plays_pauses_steps_and_saves(port, tmp_path):
    api = pytest.importorskip("playwright.sync_api")
    assert status(port) == 200
    assert status(port, Host="other.test") == status(port, Origin="http://other.test") == 403
    address, outside = f"http://127.0.0.1:{port}/", []
    with api.sync_playwright() as playwright:
        offline = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=offline)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(120_000)
        page.route(
            lambda url: not url.startswith(address),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        page.goto(address)
        page.get_by_role("button", name="Step").click()
        page.get_by_text("(6h of 4d)").wait_for()
        page.get_by_role("group", name=SIZE).get_by_role("slider").press("End")
        page.get_by_text(f"{SIZE} = 40").wait_for()
        chart = page.locator("img[src^='data:image/png']")
        assert chart.bounding_box()["height"] > 400
        for part in (chart, page.get_by_role("group", name=SIZE)):
            api.expect(part).to_be_in_viewport(ratio=0.99)
        timeline = page.locator(".v-card", has_text="Timeline").inner_text()
        assert timeline.index(f"{SIZE} = 40") < timeline.index("crowd: size = 41")
        for step in range(2, 6):  # Past the first reading.
            page.get_by_role("button", name="Step").click()
            page.get_by_text(f"Step: {step}").wait_for()
        page.get_by_text("Accuracy (share of tasks)").click()
        page.get_by_role("option", name="Accounts (workers present)").click()
        page.get_by_text("How many workers have an account.").wait_for()
        page.get_by_role("button", name="▶").click()
        page.get_by_text("Step: 5", exact=True).wait_for(state="detached")
        page.get_by_role("button", name="❚❚").click()
        page.get_by_role("button", name="▶").wait_for()
        page.get_by_role("button", name="Save scenario").click()
        page.get_by_text("Saved at").wait_for()
        page.reload()
        page.get_by_text(f"{SIZE} = 40").wait_for()
        page.get_by_role("button", name="Reset").click()
        page.get_by_text("Number of accounts: 10").wait_for()
        page.get_by_role("button", name="Save scenario").click()
        page.get_by_text("market-watched-2.yaml").wait_for()
    [_, entry] = load_scenario(tmp_path / "market-watched.yaml").timeline
    assert (entry.at, entry.changes) == (6 * HOUR, {SIZE: 40})
    assert outside == []
