import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.core.recorder import COLUMNS, Coded, Recorder


def test_empty_tables_are_readable_with_their_columns(tmp_path):
    Recorder().write(tmp_path)
    for name, columns in COLUMNS.items():
        assert list(pd.read_parquet(tmp_path / name).columns) == list(columns)


def test_text_stays_text_and_ids_stay_whole_beside_missing_values(tmp_path):
    recorder = Recorder()
    answers = Coded(np.array([0, 1, -1]), ["007", "NA"])
    recorder["events"].extend(
        3, time=1.0, agent=[2**60, 1, -1], answer=answers, correct=np.array([1, 0, -1])
    )
    recorder.write(tmp_path)
    recorder["events"].add(time=2.0, event="leave", answer="None")
    recorder.write(tmp_path)
    events = pd.read_parquet(tmp_path / "events").astype(object)
    events = events.where(events.notna(), None)
    assert list(events["answer"]) == ["007", "NA", None, "None"]
    assert list(events["agent"]) == [2**60, 1, None, None]
    assert list(events["correct"]) == [True, False, None, None]


@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from([0, 1, 3, 4000])), max_size=8))
def test_rows_come_out_in_time_order_with_single_rows_last(additions):
    events, expected = Recorder()["events"], []
    for number, (time, rows) in enumerate(additions):
        if rows:
            events.extend(rows, time=float(time), agent=number, event=f"batch {number}")
        else:
            events.add(time=float(time), agent=number, event=f"batch {number}")
        expected += [(time, rows == 0, number)] * max(rows, 1)
    assert list(events.frame()["event"]) == [f"batch {number}" for *_, number in sorted(expected)]


def test_an_undeclared_column_is_named():
    with pytest.raises(KeyError, match=r"no column 'agnet'\. Did you mean 'agent'"):
        Recorder()["events"].add(time=0.0, agnet=1)


def test_a_table_of_many_small_batches_pickles_small():
    table = Recorder()["events"]
    for time in range(50):
        table.extend(2, time=time, event=f"kind {time % 3}")
    saved = pickle.dumps(table)
    assert len(saved) < 100_000
    assert pickle.loads(saved).frame().equals(table.frame())
