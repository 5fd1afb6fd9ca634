"""The names that people give their columns. Earlier groups beat later ones."""

import re
from collections.abc import Sequence

from ..tables import column_key

Names = Sequence[Sequence[str]]


def _with(endings: str, words: str) -> tuple[str, ...]:
    return tuple(f"{word}_{ending}" for word in words.split() for ending in endings.split())


_THINGS = (
    "unit instance example sample doc document text sentence tweet post comment review message "
    "image img video audio clip file object record pair prompt stimulus case hit content"
)
_PEOPLE = (
    "coder judge labeler labeller performer contributor turker grader assessor evaluator reviewer "
    "participant respondent voter volunteer user"
)

TASKS: Names = (("task",), ("task_id", "item_id", "question_id"), ("item", "question"))
LIKELY_TASKS: Names = (
    (*_with("id", _THINGS), *_with("no number name idx index", "task item question"), "subject_id"),
    ("id", "uid", "qid", "uuid"),
    (*_THINGS.split(), *_with("name path url", _THINGS), "filename", "url"),
)
"""These are taken only where the rows bear them out."""
ANY_TASKS: Names = (*TASKS, *LIKELY_TASKS)

WORKERS: Names = (
    ("worker",),
    ("worker_id", "annotator_id", "rater_id"),
    ("annotator", "rater"),
    (*_with("id", _PEOPLE), "prolific_pid", "prolific_id"),
    (*_PEOPLE.split(), *_with("name email", f"worker annotator rater {_PEOPLE}")),
    ("completed_by", "annotated_by", "labeled_by", "labelled_by"),
)
LABELS: Names = (("label",), ("answer",))
LIKELY_LABELS = (
    "labels", "annotation", "response", "rating", "score", "stars", "grade", "choice", "vote",
    "judgment", "judgement", "decision", "verdict", "class", "category", "tag", "code", "value",
)  # fmt: skip
TRUTHS: Names = (
    ("truth",),
    ("label", "answer", "gold", "true_label"),
    ("ground_truth", "gold_label", "true", "gt", "correct_answer", "expected", "target"),
    LIKELY_LABELS,
)
COUNTS: Names = (
    ("count", "counts", "n_votes", "num_votes", "vote_count", "votes", "frequency", "freq"),
    tuple(
        f"{number}_{what}"
        for number in ("n", "num", "number_of", "count_of")
        for what in ("votes", "wins", "battles", "comparisons", "games", "matches")
    ),
    ("weight", "n", "num", "times", "wins", "win_count", "tally"),
)
TIMES: Names = (("time",), ("timestamp",))
STAMPS: Names = (
    ("updated_at",),
    ("submitted_at", "submit_time", "created_at", "annotated_at", "answered_at", "completed_at"),
    ("tstamp", "datetime", "date", "created", "submitted", "ts"),
)
REMARKS = re.compile(r"(worker.?|optional.?)?(comment|feedback|suggestion|note|remark)s?(.?box)?")


def words(title: str) -> list[str]:
    """`EndDate_2` has `end`, `date` and `2`."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower())


def flat(*names: Names) -> list[str]:
    return [name for groups in names for group in groups for name in group]


def best(columns: Sequence[str], names: Names) -> list[str]:
    """The columns that have a name of the first group that any has."""
    for group in names:
        keys = set(map(column_key, group))
        if found := [title for title in columns if column_key(title) in keys]:
            return found
    return []


def option(name: str, value: str = "COLUMN") -> str:
    """How to set something, on the command line and in a scenario."""
    return f"{f'--{name} {value}'.strip()} (in a scenario, replay.{name})"
