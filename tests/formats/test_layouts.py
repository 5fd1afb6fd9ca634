"""The same few answers, as each tool writes them."""

import json

import pandas as pd
import pytest

from crowdproof.core.errors import InputError
from crowdproof.formats.answers.reader import read_answers
from crowdproof.formats.answers.truth import read_truth
from crowdproof.formats.options import ReadOptions

JOB = {
    "1": {"ann": "a", "bob": "a", "eve": "b"},
    "2": {"ann": "b", "eve": "b"},
    "3": {"bob": "a", "eve": "a"},
}
ROWS = [(task, worker, label) for task, given in JOB.items() for worker, label in given.items()]


@pytest.fixture
def read(tmp_path):
    def read(content, name="job.csv", times=False, **options):
        if not isinstance(content, str):
            content, name = json.dumps(content), "job.json"
        (tmp_path / name).write_text(content, "utf-8")
        return read_answers(tmp_path / name, ReadOptions(**options), times=times)

    return read


def triples(file):
    return sorted(file.answers[["task", "worker", "label"]].itertuples(index=False, name=None))


def long(header, row="{},{},{}"):
    return "\n".join([header, *(row.format(*cells, n=n) for n, cells in enumerate(ROWS))])


@pytest.mark.parametrize(
    "content",
    [
        long("Sentence ID,Coder,Rating"),
        long("id,tweet_id,user,annotation", "{n},{},{},{}"),
        long("question_id,question,annotator_id,label", "{0},Why {0}?,{1},{2}"),
        long("id,text,labeler,category,response", "{0},Text {0},{1},news,{2}"),
        [
            {
                "id": t,
                "text": "x",
                "annotations": [{"id": 9, "user": w, "label": a} for w, a in given.items()],
            }
            for t, given in JOB.items()
        ],
        [
            {"id": t, "label": "a", "annotators": list(given), "labels": list(given.values())}
            for t, given in JOB.items()
        ],
    ],
    ids=range(6),
)
def test_usual_names_need_no_options(read, content):
    assert triples(read(content)) == ROWS


def test_a_refusal_lists_the_columns_and_the_options_that_work(read):
    content = long("Nr,Wer,Urteil")
    with pytest.raises(
        InputError, match=r"(?s)Nr, Wer, Urteil.*--task.*--worker.*--answer.*--wide"
    ):
        read(content)
    assert triples(read(content, task="nr", worker="Wer", answer=["Urteil"])) == ROWS
    with pytest.raises(InputError, match="Did you mean 'Wer'"):
        read(content, task="Nr", worker="Wehr")


def test_an_id_that_numbers_the_rows_is_not_the_task(read):
    with pytest.raises(InputError, match=r"--task.*id, thing, worker, label"):
        read(long("id,thing,worker,label", "{n},{},{},{}"))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("task,ann,bob,eve,zed\n1,a,a,b,\n2,b,,b,\n3,,a,a,\n", {}),
        (",ann,bob,eve\n1,a,a,b\n2,b,,b\n3,,a,a\n", {}),
        ("Round 1;;;\nNr;ann;bob;eve\n1;a;a;b\n2;b;;b\n3;;a;a\n", {}),
        ("id,text,ann,bob,eve,gold,comment\n1,Hi,a,a,b,a,hm\n2,Ho,b,,b,b,\n3,Ha,,a,a,a,\n", {}),
        ("task,ann,bob,eve\n1,a,a,b\n2,b,NA,b\n3,NA,a,a\n", {"missing": ["NA"]}),
        ("task,ann,bob,eve\n1,a,a,b\n2,b,,b\nTask,eve,bob\n3,a,a\n", {"wide": True}),
        ("ann,bob,Nr,eve\na,a,1,b\nb,,2,b\n,a,3,a\n", {"wide": True, "task": "Nr"}),
        ("who,1,2,3\nann,a,b,\nbob,a,,a\neve,b,b,a\n", {"wide": True, "worker": "who"}),
    ],
)
def test_wide_tables(read, content, options):
    assert triples(read(content, **options)) == ROWS


@pytest.mark.parametrize("wide", [False, True])
def test_a_matrix_for_mace_has_no_header_and_its_lines_are_the_tasks(read, tmp_path, wide):
    found = triples(read("a,a,b\nb,,b\n\n,a,a\na,a,b\n", wide=wide))
    assert [task + worker + label for task, worker, label in found] == [
        "11a", "12a", "13b", "21b", "23b", "42a", "43a", "51a", "52a", "53b",
    ]  # fmt: skip
    (tmp_path / "controls").write_text("a\n\n\nb\n")
    assert read_truth(tmp_path / "controls").to_dict() == {"1": "a", "4": "b"}


def test_a_row_of_sums_is_no_task(read):
    with pytest.raises(InputError, match="line 4: this row is no task"):
        read("task,ann,bob\nx,1,2\ny,2,2\nTotal,3,4\n", wide=True)
    assert len(read("task,ann,bob\nrun,verb,noun\ntotal,noun,noun\n", wide=True).answers) == 4


def test_wide_ratings_that_never_coincide(read):
    rows = "".join(f"{n},{n * 3.1:.1f},{n * 3.1 + 0.5:.1f}\n" for n in range(20))
    assert len(read("item,ann,bob\n" + rows, type="number", range=(0, 100)).answers) == 40


@pytest.mark.parametrize(
    "content",
    [
        "task,person,mood\n1,a,x\n1,b,y\n",
        "0,0,1\n0,1,1\n1,0,0\n1,1,0\n",
        "task,ann,ann sure,bob,bob sure\n1,a,yes,a,no\n2,b,no,a,yes\n",
    ],
    ids=["long", "long with no header", "two questions"],
)
def test_what_only_resembles_a_wide_table_is_refused(read, content):
    with pytest.raises(InputError, match="--wide"):
        read(content)


VALUES = {
    "choices": {"a": {"choices": ["a"]}, "b": {"choices": ["c", "b"]}},
    "rating": {"a": {"rating": 4}, "b": {"rating": 2}},
    "pairwise": {"a": {"selected": "left"}, "b": {"selected": "right"}},
}
LABELS = {"choices": ("a", "b|c"), "rating": ("4", "2"), "pairwise": ("left", "right")}


def label_studio(kind):
    def annotation(number, worker, label, **more):
        result = [{"from_name": "pick", "to_name": "t", "type": kind, "value": VALUES[kind][label]}]
        created = f"2026-01-05T00:00:{number:02}Z"
        about = {"completed_by": worker, "created_at": created, "lead_time": 2.5}
        return {"id": number, "result": result, **about, **more}

    tasks = [
        {"id": int(task), "data": {"answer": f"Reply {task}"}, "annotations": []} for task in "1234"
    ]
    for number, (task, worker, label) in enumerate(ROWS, start=2):
        tasks[int(task) - 1]["annotations"].append(annotation(number, worker, label))
    tasks[0]["annotations"].append(annotation(1, "ann", "b"))  # Her later one counts.
    tasks[1]["annotations"].append(annotation(20, "bob", "a", was_cancelled=True))
    return tasks


def converted(tasks):
    """As the SDK's converter does: the newest first, a single choice bare, and a list around
    anything but choices."""
    for task in tasks:
        for one in sorted(task["annotations"], key=lambda one: -one["id"]) or [{}]:
            value = one["result"][0]["value"] if one else {"choices": [None]}
            choices = value.get("choices")
            pick = [value] if not choices else choices[0] if len(choices) == 1 else value
            about = {name: one.get(name) for name in ("created_at", "updated_at", "lead_time")}
            if not one.get("was_cancelled"):
                who = {"annotator": one.get("completed_by"), "annotation_id": one.get("id")}
                yield task["data"] | {"id": task["id"], "pick": pick} | who | about


@pytest.mark.parametrize("kind", VALUES)
@pytest.mark.parametrize("form", ["json", "json-min", "csv"])
def test_label_studio(read, kind, form):
    content = label_studio(kind) if form == "json" else list(converted(label_studio(kind)))
    if form == "csv":
        cells = pd.DataFrame(content).map(
            lambda x: json.dumps(x) if isinstance(x, list | dict) else x
        )
        content = cells.to_csv(index=False)
    file = read(content, times=True)
    assert triples(file) == [(t, w, LABELS[kind][label == "b"]) for t, w, label in ROWS]
    assert (file.answers[["time", "seconds"]] % 86_400).to_numpy().tolist() == [
        [n, 2.5] for n in range(2, 9)
    ]


def test_label_studio_can_be_told_the_task_and_has_ground_truth(read, tmp_path):
    tasks = label_studio("rating")
    tasks[1]["annotations"][0]["ground_truth"] = True
    assert triples(read(tasks, task="answer"))[0] == ("Reply 1", "ann", "4")
    assert read_truth(tmp_path / "job.json").to_dict() == {"2": "2"}


def test_spans_are_refused(read):
    tasks = label_studio("choices")
    for task in tasks:
        for one in task["annotations"]:
            one["result"][0]["value"] = {"start": 0, "end": 3, "text": "Rep", "labels": ["X"]}
    with pytest.raises(InputError, match="spans"):
        read(tasks)


def test_argilla(read, tmp_path):
    nested = [
        {
            "id": task,
            "fields": {"text": "Hello"},
            "suggestions": {"topic": {"value": "c"}},
            "responses": {"topic": [{"value": a, "user_id": w} for w, a in given.items()]},
            "status": "completed",
        }
        for task, given in JOB.items()
    ]
    flat = pd.DataFrame(
        {
            "id": task,
            "topic.suggestion": "c",
            "topic.responses": [*given.values(), "c"],
            "topic.responses.users": [*given, "zed"],
            "topic.responses.status": ["submitted"] * len(given) + ["draft"],
        }
        for task, given in JOB.items()
    )
    flat.to_parquet(tmp_path / "train.parquet")
    files = [read(nested), read(flat.to_dict("list")), read(flat.to_csv(index=False))]
    for file in [*files, read_answers(tmp_path / "train.parquet")]:
        assert triples(file) == ROWS
    assert files[1].notes == ["job.json: left out 3 rows with the status draft."]


def test_a_ranking_keeps_its_order(read):
    given = [{"value": list(order), "user_id": order} for order in ("abc", "cab", "bca")]
    file = read([{"id": 1, "fields": {"text": "x"}, "responses": {"best": given}}])
    assert file.answers["label"].tolist() == ["a > b > c", "b > c > a", "c > a > b"]


def test_prodigy(read):
    def lines(answer):
        rows = [*ROWS, ("2", "bob", None)]
        records = [
            {"_input_hash": int(t), "_task_hash": int(t), "_annotator_id": w, "_timestamp": 86_400}
            | answer(t, label)
            | ({} if label else {"answer": "ignore"})
            for t, w, label in rows
        ]
        return "\n".join(map(json.dumps, records))

    def choice(task, label):  # Shuffled options change the task's hash.
        options = [{"id": name} for name in ("ab" if label == "a" else "ba")]
        hashed = task + "0" * (label != "a" and task == "1")
        return {
            "options": options,
            "accept": [label],
            "answer": "accept",
            "_task_hash": int(hashed),
        }

    assert triples(read(lines(choice), "a.jsonl", times=True)) == ROWS
    words = {"a": "accept", "b": "reject", None: ""}
    file = read(lines(lambda _, label: {"label": "SPAM", "answer": words[label]}), "a.jsonl")
    assert triples(file) == [(t, w, words[label]) for t, w, label in ROWS]
    assert file.notes == ["a.jsonl: left out 1 row that the annotator ignored."]


def test_data_that_reads_like_a_header_is_data(read):
    file = read("task,worker,label\n1,user,question\n2,user,comment\n")
    assert triples(file) == [("1", "user", "question"), ("2", "user", "comment")]
    assert len(read("id,ann,bob\n1,question,comment\n2,comment,question\n", wide=True).answers) == 4
    assert len(read("question,comment\ncomment,question\nquestion,\n", wide=True).answers) == 5


@pytest.mark.parametrize("top", ["Round 1\n\nann,bob,eve\n", "Round 1\n\n"])
def test_tasks_without_ids_are_numbered_from_one(read, top):
    assert {task for task, *_ in triples(read(top + "a,a,b\nb,,b\n,a,a\n"))} == set("123")
