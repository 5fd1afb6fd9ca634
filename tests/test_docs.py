"""Runs every fenced block of the README and the manual, page by page, in an empty folder.

A block with `title="name"` is saved as that file. `sh` and `python` blocks are run, and `yaml`
blocks are checked as scenarios. A comment on the line before a block can say `<!-- needs data -->`,
`<!-- slow -->`, or `<!-- not run: the reason -->`.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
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


def as_test(page):
    is_slow = "<!-- slow -->" in page.read_text("utf-8")
    return pytest.param(page, id=page.stem, marks=[pytest.mark.slow] if is_slow else [])


@pytest.mark.parametrize(
    "page", [as_test(page) for page in PAGES if "```" in page.read_text("utf-8")]
)
def test_every_block_runs(page, cli):
    if (ROOT / "examples").is_dir():
        shutil.copytree(ROOT / "examples", "examples")
    namespace, lacked_data = {"__name__": "manual"}, False
    for block in BLOCK.finditer(page.read_text("utf-8")):
        note, language, title, body = (
            block[part] or "" for part in ("note", "language", "title", "body")
        )
        if note.startswith("not run: "):
            continue
        if note == "needs data" and not os.environ.get("CROWDPROOF_DATA"):
            lacked_data = True
            continue
        if title:
            Path(title).write_text(body, "utf-8")
        if language == "yaml" and re.search("^(duration|extends):", body, re.MULTILINE):
            Path(title or "snippet.yaml").write_text(body, "utf-8")
            result = cli("check", title or "snippet.yaml")
            assert result.status == 0, f"{body}\n{result.err}"
        elif language == "sh":
            for line in body.replace("\\\n", " ").splitlines():
                if words := shlex.split(line, comments=True):
                    assert words[0] == "crowdproof", f"only crowdproof can be run here: {line}"
                    result = cli(*words[1:])
                    assert result.status == 0, f"{line}\n{result.err}"
        elif language == "python" and not title:
            exec(compile(body, str(page), "exec"), namespace)
        else:
            assert title or language == "text", f"nothing runs this block:\n{body}"
    if lacked_data:
        pytest.skip("some blocks need CROWDPROOF_DATA")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_current(tmp_path):
    """In a process of its own, where no test has registered a kind."""
    script = shutil.copy(ROOT / "docs/generate_reference.py", tmp_path)
    subprocess.run([sys.executable, script], check=True)
    generated, kept = (folder / "reference.md" for folder in (tmp_path, ROOT / "docs"))
    assert generated.read_text("utf-8") == kept.read_text("utf-8"), "run: make reference"


def test_every_limit_and_column_is_documented():
    stated = (ROOT / "docs/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper():
            assert (f"{value // 10**6:,} MB" if "BYTES" in name else f"{value:,}") in stated, name
    folder = (ROOT / "docs/run-folder.md").read_text("utf-8")
    assert [
        name for columns in COLUMNS.values() for name in columns if f"`{name}`" not in folder
    ] == []


def test_examples_in_the_manual_are_those_in_the_folder():
    blocks = BLOCK.finditer((ROOT / "docs/extending.md").read_text("utf-8"))
    shown = {
        block["title"]: block["body"]
        for block in blocks
        if block["language"] in ("python", "yaml") and block["title"]
    }
    assert shown == {
        name: (ROOT / "examples" / name).read_text("utf-8")
        for name in ("nudge.py", "gold_weighted.py", "plugins.yaml")
    }
