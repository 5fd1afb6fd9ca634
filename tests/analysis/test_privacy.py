"""A page that is passed on names no worker, quotes no input and shows no folder."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.analysis.report.private import scrubbed
from crowdproof.scenarios import run
from crowdproof.scenarios.studies.explanation import explain

WORKERS = ["ada@example.org", "A2QWERTYUIOP77", "grace.h"]


@pytest.mark.parametrize(
    ("task", "is_shown"), [("my landlord kept deposit number {}", False), ("kettle-{}", True)]
)
def test_a_replays_pages_hold_no_id_text_or_path(read, tmp_path, task, is_shown):
    (data := tmp_path / "Jane Roe" / "private").mkdir(parents=True)
    tasks = [task.format(n) for n in range(4)]
    rows = "".join(f"{one},{worker},a\n" for one in tasks for worker in WORKERS)
    (data / "a.csv").write_text(f"task,worker,label\n{rows}{tasks[0]},other,b\n")
    (data / "t.csv").write_text("task,truth\n" + "".join(f"{one},a\n" for one in tasks))
    ring = {"intent": "malicious", "size": 9, "workload": 4}
    scenario = {
        "description": f"Ask {WORKERS[0]} about {data / 'a.csv'}",
        "duration": "1d",
        "environment": {"kind": "labeling",
                        "replay": {"answers": str(data / "a.csv"), "truth": str(data / "t.csv")}},
        "populations": {"ring": ring | {"strategy": {"kind": "targeted", "targets": "50%"}}},
        "components": {"vote": "majority_vote"},
    }  # fmt: skip
    done = run(scenario, tmp_path / "run")
    report = str(read(done))
    explain(done.path, "ring", tmp_path / "why", seeds=1)
    assert "a.csv" in report
    for page in (report, (tmp_path / "why/report.html").read_text()):
        assert not [one for one in (*WORKERS, "Jane Roe", str(tmp_path.parent)) if one in page]
        assert (task[:7] in page) == is_shown


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("answers: /home/Jane Roe/a.csv, not /srv/b.csv", "answers: a.csv, not b.csv"),
        ("{answers: ../../home/jane/a.csv}", "{answers: a.csv}"),
        (r"C:\Users\Jane Roe\a.csv", "a.csv"),
        ("by <j.roe+1@mail.example.org>.", "by <(hidden)>."),
        *((one, one) for one in ("yes/no/maybe", "https://a.org/b/c", "<b>1</b> / 2 / 3")),
    ],
)
def test_what_is_taken_out(text, left):
    assert scrubbed(text) == left


@given(st.lists(st.lists(st.sampled_from([*'/\\"<\n a', "C:", "../", "a@b.org"])).map("".join)))
def test_data_stays_whole(texts):
    found = json.loads(scrubbed(json.dumps(texts).replace("<", r"\u003c")))
    assert len(found) == len(texts)
    assert not [text for text in found if "a@b.org" in text]
