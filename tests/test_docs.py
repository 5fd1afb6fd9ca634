"""Runs every fenced block of the README and the manual, page by page, in an empty folder.

A block with `title="name"` is saved as that file. `sh` and `python` blocks are run, and `yaml`
blocks are checked as scenarios. A comment on the line before a block can say `not run: the reason`,
or any of `slow`, `needs data`, `needs a job` (the reader's own answers) and `needs MODULE`.
"""

import os
import random
import re
import shlex
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from crowdproof.core import limits
from crowdproof.core.recorder import COLUMNS

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(
    r"^(?:<!-- (?P<note>[^\n]*?) -->\n)?```(?P<language>\w*)"
    r'(?: title="(?P<title>[^"]+)")?\n(?P<body>.*?)^```$',
    re.MULTILINE | re.DOTALL,
)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks_to_run(page, *, slow):
    for block in BLOCK.finditer(page.read_text("utf-8")):
        note, language, title, body = (
            block[part] or "" for part in ("note", "language", "title", "body")
        )
        if not note.startswith("not run: ") and (slow or not note.startswith("slow")):
            yield re.findall("needs ([^,]+)", note), language, title, body


def name_of(page):
    return page.relative_to(ROOT).with_suffix("").as_posix().removeprefix("docs/")


def cases():
    """A page with slow blocks is run twice: without them, and whole."""
    for page in PAGES:
        if any(blocks_to_run(page, slow=False)):
            yield pytest.param(page, False, id=name_of(page))
        if "<!-- slow" in page.read_text("utf-8"):
            yield pytest.param(page, True, id=f"{name_of(page)}-whole", marks=pytest.mark.slow)


def write_a_job():
    lots = random.Random(0)
    rows = [
        f"{task},w{worker},{(task + (lots.random() < 0.15)) % 2}\n"
        for task in range(200)
        for worker in lots.sample(range(20), 5)
    ]
    Path("my_batch.csv").write_text("task,worker,label\n" + "".join(rows))
    Path("my_truth.csv").write_text("task,truth\n" + "".join(f"{t},{t % 2}\n" for t in range(200)))


def provide(need):
    if need == "a job":
        write_a_job()
        return True
    return os.environ.get("CROWDPROOF_DATA") if need == "data" else find_spec(need)


@pytest.fixture
def start_dask():
    started = []

    def start_dask(arguments):
        if arguments[0] == "scheduler":
            # Fails if the port is taken, lest the page's sweep go to somebody's own scheduler.
            socket.create_server(("127.0.0.1", 8786)).close()
        started.append(subprocess.Popen([sys.executable, "-m", "dask", *arguments]))

    yield start_dask
    for process in reversed(started):
        process.terminate()
        process.wait()


@pytest.mark.parametrize(("page", "slow"), list(cases()))
def test_every_block_runs(page, slow, cli, start_dask):
    shutil.copytree(ROOT / "examples", "examples")
    namespace, lacked = {"__name__": "manual"}, []
    for needs, language, title, body in blocks_to_run(page, slow=slow):
        if lacking := [need for need in needs if not provide(need)]:
            lacked += lacking
            continue
        if title:
            Path(title).write_text(body, "utf-8")
        if language == "yaml" and re.search("^(duration|extends):", body, re.MULTILINE):
            Path(title or "snippet.yaml").write_text(body, "utf-8")
            result = cli("check", title or "snippet.yaml")
            assert result.status == 0, f"{body}\n{result.err}"
        elif language == "sh":
            for line in body.replace("\\\n", " ").splitlines():
                match shlex.split(line, comments=True):
                    case ["crowdproof", *arguments]:
                        result = cli(*arguments)
                        assert result.status == 0, f"{line}\n{result.err}"
                    case ["dask", *arguments, "&"]:
                        start_dask(arguments)
                    case words:
                        assert not words, f"nothing runs this line: {line}"
        elif language == "python" and not title:
            exec(compile(body, str(page), "exec"), namespace)
        else:
            assert title or language == "text", f"nothing runs this block:\n{body}"
    if lacked:
        pytest.skip(f"some blocks need: {', '.join(sorted(set(lacked)))}")


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_current(tmp_path):
    """In a process of its own, where no test has registered a kind."""
    subprocess.run([sys.executable, ROOT / "docs/generate_reference.py", tmp_path], check=True)
    pages = list(tmp_path.iterdir())
    assert len(pages) == 4
    for page in pages:
        kept = ROOT / "docs/reference" / page.name
        assert page.read_text("utf-8") == kept.read_text("utf-8"), "run: make reference"


def test_every_limit_and_column_is_documented():
    stated = (ROOT / "docs/reference/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper():
            assert (f"{value // 10**6:,} MB" if "BYTES" in name else f"{value:,}") in stated, name
    folder = (ROOT / "docs/reference/run-folder.md").read_text("utf-8")
    assert [
        name for columns in COLUMNS.values() for name in columns if f"`{name}`" not in folder
    ] == []


def test_examples_in_the_manual_are_those_in_the_folder():
    blocks = BLOCK.finditer((ROOT / "docs/guides/extending.md").read_text("utf-8"))
    shown = {
        block["title"]: block["body"]
        for block in blocks
        if block["language"] in ("python", "yaml") and block["title"]
    }
    assert shown == {
        name: (ROOT / "examples" / name).read_text("utf-8")
        for name in ("nudge.py", "gold_weighted.py", "plugins.yaml")
    }
