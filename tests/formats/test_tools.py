"""Zooniverse, Potato, doccano, Polis and Community Notes, and what other tools leave unsaid."""

import json
import zipfile

import pandas as pd
import pytest

from crowdproof import ReadOptions, aggregate, read
from crowdproof.core.errors import InputError


def rows(job):
    return sorted(map(tuple, job.frame()[["task", "worker", "label"]].astype(str).to_numpy()))


def saved(folder, records, name="a.jsonl"):
    (folder / name).write_text("\n".join(map(json.dumps, records)))
    return folder / name


def test_zooniverse():
    def steps(bird, kinds):
        page = [{"task": "T1", "value": kinds}, {"task": "T2", "value": [{"x": 1, "y": 2}]}]
        return json.dumps([{"task": "T0", "value": bird}, {"task": "T3", "value": page}])

    answers = [steps("Yes", ["tit", "owl"]), steps("No", []), steps("Yes", [])]
    export = pd.DataFrame({"classification_id": [1, 2, 3], "user_name": list("aab")}).assign(
        workflow_id=7, annotations=answers, subject_ids=[5, 6, 6]
    )
    assert rows(read(export, ReadOptions(answer="T0")))[:2] == [("5", "a", "Yes"), ("6", "a", "No")]
    assert list(read(export, ReadOptions(answer="T1")).classes) == ["(none)", "owl|tit"]
    with pytest.raises(InputError, match="regions"):
        read(export, ReadOptions(answer="T2"))


def test_potato(tmp_path):
    marks = [{"mood": {"good": "true"}}, {"mood": {"bad": "2"}}]
    about = [{"user_id": name, "instance_id": 1, "displayed_text": "x"} for name in "ab"]
    nested = [one | {"label_annotations": m} for one, m in zip(about, marks, strict=True)]
    flat = pd.DataFrame(about).assign(**{"mood:::good": ["true", ""], "mood:::bad": ["", "2"]})
    for answers in (saved(tmp_path, nested), flat):
        assert rows(read(answers)) == [("1", "a", "good"), ("1", "b", "bad")]


def test_doccano(tmp_path):
    def export(**given):
        with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
            for name, labels in given.items():
                records = [{"id": n, "text": "t", "label": one} for n, one in enumerate(labels)]
                archive.writestr(f"{name}.jsonl", "\n".join(map(json.dumps, records)))
        return tmp_path / "a.zip"

    single = export(ann=[["x"], ["y"]], bob=[["x"], []])
    assert rows(read(single)) == [("0", "ann", "x"), ("0", "bob", "x"), ("1", "ann", "y")]
    several = export(ann=[["y", "x"], []], bob=[["x"], []])
    with pytest.raises(InputError, match=r"--missing '\(none\)'.*--keep '\(none\)'"):
        read(several)
    assert len(read(several, ReadOptions(missing="(none)"))) == 2
    assert list(read(several, ReadOptions(keep="(none)")).classes) == ["(none)", "x", "x|y"]


def test_polis_and_community_notes_are_the_same_ratings():
    polis = pd.DataFrame(
        [
            (1500000009000, 0, 0, 1),
            (1500000001000, 0, 0, -1),
            (1500000002000, 0, 1, 0),
            (1500000003000, 1, 1, 1),
        ],
        columns=["timestamp", "comment-id", "voter-id", "vote"],
    )
    titles = ["createdAtMillis", "noteId", "raterParticipantId", "helpfulnessLevel"]
    notes = polis.set_axis(titles, axis=1).assign(
        helpfulnessLevel=["HELPFUL", "NOT_HELPFUL", "SOMEWHAT_HELPFUL", ""], helpful=[0, 0, 0, 1]
    )
    assert (read(polis).answer.tolist(), read(polis).range) == ([1, 0, 1], (-1, 1))
    assert (read(notes).answer.tolist(), read(notes).range) == ([1, 0.5, 1], (0, 1))
    one, other = (aggregate(table, "bridging").labels for table in (polis, notes))
    assert {"label", "factor", "shown"} <= set(one)
    pd.testing.assert_frame_equal(one, other)


def label_studio(*annotations):
    listed = [{"completed_by": n, "result": result} for n, result in enumerate(annotations)]
    return [{"id": 1, "data": {"text": "t"}, "annotations": listed}]


def choice(*choices, **more):
    return {"from_name": "c", "type": "choices", "value": {"choices": list(choices)}, **more}


def test_label_studio_has_a_task_for_each_item(tmp_path):
    pages = [choice("a", item_index=0), choice("b", item_index=1)]
    found = rows(read(saved(tmp_path, [label_studio(pages)])))
    assert found == [("1:0", "0", "a"), ("1:1", "0", "b")]


def test_a_form_that_is_sent_empty_ticks_nothing(tmp_path):
    prodigy = [
        {"_task_hash": 1, "_annotator_id": n, "options": ["a"], "accept": one, "answer": "accept"}
        for n, one in enumerate([["a"], []])
    ]
    responses = [{"user_id": n, "value": one} for n, one in enumerate([["a"], []])]
    argilla = [{"id": 1, "fields": {"text": "t"}, "responses": {"c": responses}}]
    for records in (prodigy, [argilla], [label_studio([choice("a")], [])]):
        assert rows(read(saved(tmp_path, records))) == [("1", "0", "a"), ("1", "1", "(none)")]


def test_prodigy_spans_in_blocks_are_refused(tmp_path):
    record = {"_task_hash": 1, "_annotator_id": "a", "answer": "accept", "spans": [{"start": 0}]}
    with pytest.raises(InputError, match="spans"):
        read(saved(tmp_path, [record | {"_view_id": "blocks"}] * 2))
    assert len(read(saved(tmp_path, [record | {"_view_id": "ner"}] * 2))) == 1
