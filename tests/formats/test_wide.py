"""A column is a worker only where something shows that it is."""

import numpy as np
import pandas as pd
import pytest

from crowdproof import ReadOptions, aggregate, read
from crowdproof.core.errors import InputError

RATERS = ["ann", "bob", "eve"]


@pytest.fixture
def ratings():
    random = np.random.default_rng(0)
    stars = np.clip(random.integers(1, 6, (40, 1)) + random.integers(-1, 2, (40, 3)), 1, 5)
    return pd.DataFrame(stars, columns=RATERS).rename_axis("item")


def workers(table, **options):
    return list(read(table, ReadOptions(type="scale", **options)).workers)


def test_statistics_are_left_out_but_not_from_a_table_said_to_be_wide(ratings):
    table = ratings.assign(MOS=ratings.mean(axis=1).round(2), SD=ratings.std(axis=1))
    assert workers(table) == RATERS
    with pytest.raises(InputError, match=r"'MOS' is not.*--answer ann --answer bob --answer eve$"):
        workers(table, wide=True)
    assert workers(table, wide=True, answer=RATERS) == RATERS
    assert len(workers(table, wide=True, answer="*")) == 5
    assert "SD" in workers(ratings.assign(SD=ratings["ann"]), wide=True)


def test_row_numbers_and_texts_are_no_workers(ratings):
    table = ratings.assign(**{"Unnamed: 0": range(40), "text": [f"Text {n}" for n in range(40)]})
    assert workers(table, wide=True) == RATERS


@pytest.mark.parametrize("wide", [False, True])
def test_the_mean_under_another_name_is_no_rater(ratings, wide):
    mean = ratings.mean(axis=1).round(2)
    with pytest.raises(InputError, match="'Schnitt' is not like"):
        workers(ratings.assign(Schnitt=mean)[["Schnitt", *RATERS]], wide=wide)
    with pytest.raises(InputError, match=r"'Schnitt' is not like.*--answer") as refusal:
        workers(ratings.assign(Schnitt=mean), wide=wide)
    assert ("--wide" in str(refusal.value)) != wide
    assert workers(ratings.assign(Schnitt=mean), wide=True, answer=RATERS) == RATERS


def test_the_ids_may_come_last(ratings):
    clips = [f"clip{n}" for n in ratings.index]
    job = read(ratings.reset_index(drop=True).assign(video_name=clips), ReadOptions(type="scale"))
    assert set(job.tasks) == set(clips)


def test_an_odd_column_is_refused_and_never_dropped(ratings):
    table = ratings.astype(str).assign(zed=["good", "bad"] * 20)
    with pytest.raises(InputError, match="'zed' is not like"):
        read(table)
    assert list(read(table, ReadOptions(wide=True, type="classes")).workers) == [*RATERS, "zed"]
    with pytest.raises(InputError, match="'words' is not like"):
        read(ratings.assign(words=range(100, 140)))


def test_the_majority_under_another_name_is_no_worker(ratings):
    votes = (ratings > 2).assign(zed=ratings["ann"] > 3, kim=ratings["bob"] > 3)
    assert len(read(votes.rename(columns={"kim": "Case"})).workers) == 5
    with pytest.raises(InputError, match="'Mehrheit' is not like"):
        read(votes.assign(Mehrheit=votes.sum(axis=1) > 2))


def test_different_questions_are_no_workers():
    marks = np.random.default_rng(0).choice(["yes", "no"], (60, 3))
    with pytest.raises(InputError, match="no header with a column for the worker"):
        read(pd.DataFrame(marks, columns=["spam", "rude", "long"]).rename_axis("id"))


def test_counts_of_votes_give_a_class():
    random = np.random.default_rng(0)
    votes = [np.roll([random.integers(3, 6), random.integers(2), 0], n) for n in range(30)]
    wide = pd.DataFrame(votes, columns=["cat", "dog", "fox"]).rename_axis("id")
    long = wide.rename_axis(columns="label").stack().rename("count").reset_index()
    total = wide.assign(people=wide.sum(axis=1))
    for table, options in ((total, {}), (long, {}), (wide[:3], {"counts": True})):
        result = aggregate(table, "majority_vote", **options)
        assert result.labels["label"].tolist() == wide.idxmax(axis=1).tolist()[: len(result.labels)]
    assert len(read(wide)) == wide.sum().sum()


@pytest.mark.parametrize(
    "titles",
    [
        ["clarity", "style", "grammar"],
        ["user_trust", "user_effort", "user_joy"],
        ["ann_spam", "bob_spam", "ann_rude", "bob_rude"],
        ["q1", "q2", "q3"],
    ],
)
def test_questions_that_agree_are_no_workers(ratings, titles):
    table = ratings.assign(kim=ratings["bob"]).iloc[:, : len(titles)].set_axis(titles, axis=1)
    for answers in (table, (table > 2).replace({True: "yes", False: "no"})):
        with pytest.raises(InputError, match="--wide"):
            read(answers)
    assert sorted(workers(table, wide=True)) == sorted(titles)


@pytest.mark.parametrize(
    "titles",
    [
        ["Annotator A", "Annotator B", "Annotator C"],
        ["score_1", "score_2", "score_3"],
        ["gpt-4o", "phi", "yi"],
        ["x@example.org", "y@example.org", "z@example.org"],
        ["A2XK9Q1LM", "A1B77ZZQ0P", "AQ83KD01MZ"],
    ],
)
def test_titles_that_name_workers(ratings, titles):
    assert sorted(workers(ratings.set_axis(titles, axis=1))) == sorted(titles)


def test_unknown_names_are_workers_if_their_labels_are_particular_or_have_gaps(ratings):
    table = ratings.set_axis(["Oddný", "Tuyet", "Kwabena"], axis=1)
    assert len(read((table > 2).replace({True: "cat", False: "dog"})).workers) == 3
    assert len(workers(table.mask(np.arange(40)[:, None] % 3 == np.arange(3)))) == 3


def test_counts_of_very_different_totals_are_no_ratings():
    random = np.random.default_rng(0)
    votes = random.multinomial(random.lognormal(3, 1.2, 60).astype(int) + 1, [0.2] * 5)
    with pytest.raises(InputError, match="--counts"):
        read(pd.DataFrame(votes, columns=list("12345")).rename_axis("id"))
