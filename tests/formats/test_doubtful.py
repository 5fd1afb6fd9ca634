"""Files that are easily misread get the right value, or a refusal whose advice works."""

import json

import numpy as np
import pandas as pd
import pytest

from crowdproof import ReadOptions, read
from crowdproof.core.errors import InputError


def long(labels, name="label"):
    rows = [(t, f"w{w}", one) for t, row in enumerate(labels) for w, one in enumerate(row)]
    return pd.DataFrame(rows, columns=["task", "worker", name])


@pytest.mark.parametrize("seed", range(3))
def test_numbered_classes_need_workers_who_coincide(seed):
    random = np.random.default_rng(seed)
    truth, noise = random.integers(1, 5, (40, 1)), random.integers(1, 5, (40, 3))
    assert read(long(np.where(random.random((40, 3)) < 0.85, truth, noise))).type == "classes"
    mostly_zero = random.integers(1, 101, (100, 5)) * (random.random((100, 1)) < 0.3)
    for ratings in (mostly_zero, random.choice(5, (300, 5), p=[0.1, 0.05, 0.1, 0.2, 0.55]) + 1):
        with pytest.raises(InputError, match="--type classes"):
            read(long(ratings))


@pytest.mark.parametrize(("points", "code"), [(range(1, 6), 8), (range(2), 9), (range(40), -1)])
def test_a_code_beside_the_scale(points, code):
    table = long([[n, n] for n in [*points] * 6] + [[code, 1]], "score")
    with pytest.raises(InputError, match=f"--missing {code}"):
        read(table)
    assert len(read(table, ReadOptions(missing=[str(code)]))) == len(table) - 1


def test_minus_one_in_a_small_file_of_stars():
    with pytest.raises(InputError, match="--missing -1"):
        read(long([[5, 4, -1], [2, 2, 1]]), ReadOptions(type="scale"))


def test_errors_of_spreadsheets_in_other_languages():
    job = read(long([["#BEZUG!", "#NV", "#¡VALOR!", "Err:502", "#CALC!", "#metoo", "#OK"]]))
    assert set(job.classes) == {"#metoo", "#OK"}


def test_an_id_rounded_without_a_plus():
    with pytest.raises(InputError, match="rounded"):
        read(long([["a", "b"]]).assign(task="1.23E18"))


@pytest.mark.parametrize(
    ("title", "times"),
    [
        ("labeled", ["10/20/2024 10:00", "9/1/2024 10:00"]),
        ("created_ms", [1_700_000_900_000, 1_700_000_000_000]),
    ],
)
def test_the_newest_by_a_time_under_any_name(title, times):
    table = pd.DataFrame({"task": 1, "worker": "w", "label": ["new", "old"], title: times})
    assert list(read(table).classes) == ["new"]


def test_times_do_not_hide_that_repeats_are_different_tasks():
    job = long([["a", "b", "a"]] * 10)
    both = pd.concat([job.assign(candidate=name) for name in "xy"]).assign(time=range(60))
    assert len(read(both).tasks) == 20
    parts = [job.assign(model=n).sample(frac=0.6, random_state=n) for n in range(4)]
    sparse = pd.concat(parts).assign(time=range(72))
    with pytest.raises(InputError, match=r"TASK\+model.*--newest"):
        read(sparse)
    assert len(read(sparse, ReadOptions(task="task+model"))) == 72
    assert len(read(sparse, ReadOptions(newest=True)).tasks) == 10


def test_lists():
    with pytest.raises(InputError, match="--lists rankings"):
        read(long([["a|b|c", "b|a|c"], ["a|b|c|d", "d|c|b|a"]]))
    table = long([["a|b", "b|a", "a"]], "disorder")
    assert set(read(table, ReadOptions(answer=["disorder"])).classes) == {"a", "a|b"}
    assert set(read(long([[{"b", "a"}, {"a"}, set()]])).classes) == {"a|b", "a", "(none)"}


def test_winners_and_losers_with_ties_and_counts():
    table = pd.DataFrame(
        {"winner_id": ["a", "b"], "loser_id": "c", "result": ["win", "Draw"], "n_games": [3, 2]}
    )
    assert read(table).frame()["winner"].value_counts().to_dict() == {"left": 3, "tie": 2}


def test_a_menu_in_zooniverse():
    menu = [{"select_label": "Animal", "option": True, "value": "f3a", "label": "Fox"}]
    row = {"classification_id": 1, "workflow_id": 7, "user_name": "ann", "subject_ids": 5}
    row["annotations"] = json.dumps([{"task": "T0", "value": menu}])
    assert list(read(pd.DataFrame([row])).classes) == ["Fox"]


@pytest.mark.parametrize(("word", "encoding"), [("průměrný", "cp1250"), ("doğru", "cp1254")])
def test_czech_and_turkish_are_not_taken_for_western(tmp_path, word, encoding):
    (path := tmp_path / "a.csv").write_text(f"task,worker,label\n1,a,{word}\n", encoding)
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert list(read(path, ReadOptions(encoding=encoding)).classes) == [word]
