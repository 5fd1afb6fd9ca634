"""The report in Firefox, which Playwright cannot drive unpatched. This speaks Marionette to it."""

import json
import shutil
import socket
import subprocess
import time

import pytest

from crowdproof.analysis import write_report

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
ENTER, ARROW_DOWN = "\ue007", "\ue015"
PREFERENCES = """
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
"""

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not FIREFOX, reason="no firefox on PATH")]


def eventually(find):
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.fixture
def firefox(tmp_path):
    """Sends a WebDriver command, and returns its value."""
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text(PREFERENCES)
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def receive():
        length = b"".join(iter(lambda: replies.read(1) or b":", b":"))
        return json.loads(replies.read(int(length)))

    def send(name, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{name}", arguments]).encode()
        connection.sendall(b"%d:%s" % (len(message), message))
        *_, error, result = receive()
        assert error is None, error["message"]
        return result.get("value")

    try:
        named = profile / "MarionetteActivePort"
        port = int(eventually(lambda: named.exists() and named.read_text()))
        with (
            socket.create_connection(("127.0.0.1", port), 120) as connection,
            connection.makefile("rb") as replies,
        ):
            receive()
            send("NewSession")
            yield send
    finally:
        process.terminate()
        process.wait()


def test_charts_keys_and_history_work(firefox, seeds, tmp_path):
    def value(expression):
        return firefox("ExecuteScript", script=f"return {expression}", args=[])

    def find(selector):
        return next(iter(firefox("FindElement", using="css selector", value=selector).values()))

    def is_at(run, agent):
        answers = len(seeds[run].table("events", agent=agent, event="answer"))
        trace = "document.getElementById('trace').innerText"
        eventually(lambda: value(trace).startswith(f"Worker {agent}:"))
        assert f"It gave {answers} answers" in value(trace)
        assert value("document.getElementById('run').value") == str(run)

    address = write_report(seeds, tmp_path / "report.html").as_uri()
    firefox("Navigate", url=f"{address}#agent=5")
    charts = value("document.querySelectorAll('.chart').length")
    assert value("document.querySelectorAll('.chart .plot-container').length") == charts > 0
    is_at(0, 5)
    firefox("ElementClick", id=find("#run option[value='2']"))
    firefox("ElementSendKeys", id=find("#agents tbody tr"), text=ARROW_DOWN + ENTER)
    second = int(value("document.querySelectorAll('#agents tbody tr')[1].dataset.agent"))
    is_at(2, second)
    assert value("document.activeElement.id") == "trace-title"
    firefox("Refresh")
    is_at(2, second)
    for step, place in ((-2, (0, 5)), (2, (2, second))):
        value(f"history.go({step})")
        is_at(*place)
