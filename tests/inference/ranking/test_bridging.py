"""`bridging`, against Community Notes' own code and on camps whose views are known."""

import numpy as np
import pandas as pd
import pytest

from crowdproof.core.errors import InputError
from crowdproof.inference.ranking import Bridging


def two_camps(seed=0):
    """Items 0 to 9 please all, 10 to 19 the larger camp, 20 to 29 the smaller, the rest nobody."""
    rng = np.random.default_rng(seed)
    task, worker = np.nonzero(rng.random((40, 100)) < 0.6)
    likes = np.choose(task // 10, [True, worker < 80, worker >= 80, False])
    return pd.DataFrame({"task": task, "worker": worker, "label": 1 + 4 * likes})


@pytest.mark.parametrize("name", ["brexit", "seattle"])
def test_it_matches_community_notes_on_polis_votes(data, name):
    expected = pd.read_csv(data / "opinions" / name / "expected.csv", index_col="task")
    items, _ = Bridging().fit(pd.read_csv(data / "opinions" / name / "label.csv")).tables()
    items = items.set_index("task").reindex(expected.index)
    assert (items["label"] - expected["intercept"]).abs().max() < 0.03
    assert abs(items["factor"].corr(expected["factor"])) > 0.99


@pytest.mark.parametrize("seed", range(3))
def test_only_what_both_camps_like_is_shown(seed):
    items, raters = Bridging().fit(two_camps(seed)).tables()
    assert list(items) == ["task", "label", "confidence", "factor", "shown"]
    assert items["task"][items["shown"]].tolist() == list(range(10))
    assert ((raters["factor"] < 0) == (raters["worker"] < 80)).all()


def test_the_scale_and_the_order_of_rows_change_nothing():
    frame = two_camps()
    other = frame.assign(label=frame["label"] * 10 - 7).sample(frac=1, random_state=0)
    assert np.allclose(Bridging().fit_predict(frame), Bridging().fit_predict(other))


def test_an_item_with_few_ratings_is_not_shown():
    frame = two_camps()
    items, _ = Bridging(min_ratings=60).fit(frame).tables()
    enough = [task for task in range(10) if (frame["task"] == task).sum() >= 60]
    assert 0 < len(enough) < 10
    assert items["task"][items["shown"]].tolist() == enough


def test_what_it_cannot_use_is_refused():
    with pytest.raises(InputError, match="gold has no effect"):
        Bridging().fit(two_camps(), gold={0: 5})
    with pytest.raises(InputError, match="--range"):
        Bridging().fit(two_camps().assign(label=1))
