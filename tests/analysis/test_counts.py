import json

import pytest

from crowdproof.analysis import load_sweep


@pytest.fixture
def older(tmp_path):
    """As 0.1.0 wrote it: of 12 seeds in three cases, one has a ban, and only in its last day."""
    rows = ["case,seed,time,component,metric,value"]
    for case in ("lax", "strict", "unrecorded"):
        for seed in range(12):
            for time in (1, 2):
                values = {"accuracy": 0.9}
                if (seed, time) == (3, 2) and case != "lax":
                    values |= {"bans": 1, "bans_crowd": 1} if case == "strict" else {"bans": 1}
                rows += [f"{case},{seed},{time},ds,{name},{n}" for name, n in values.items()]
    rows.append("lax,0,2,ds,time_to_detection,60")
    (tmp_path / "results.csv").write_text("\n".join(rows))
    about = {"headline": "accuracy", "lower_is_better": [], "components": ["ds"]}
    values = {"case": ["lax", "strict", "unrecorded"]}
    (tmp_path / "sweep.json").write_text(json.dumps({"format": 1, "values": values} | about))
    return load_sweep(tmp_path)


def test_a_count_that_is_absent_is_zero(older):
    bans = older.summary("bans_crowd").set_index("case")
    assert bans["mean"].tolist() == pytest.approx([0, 1 / 12, 0])
    assert older.summary("bans", by="mean")["mean"].tolist() == pytest.approx([0, 1 / 24, 1 / 24])
    gap = older.difference("case", "lax", "bans_crowd").set_index("case").loc["strict"]
    assert (gap["mean"], gap["seeds"]) == (pytest.approx(1 / 12), 12)


def test_what_is_unknown_stays_absent(older):
    assert older.summary("bans_crowd")["seeds"].tolist() == [12, 12, 11]
    assert older.summary("time_to_detection")["seeds"].tolist() == [1]


def test_a_runs_summary_ends_with_the_environments_metrics(hijack):
    summary = hijack.summary()
    assert summary.index[-1] == "environment"
    assert summary.loc["environment", "answers"] == len(hijack.table("events", event="answer"))
