from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.core.arrays import compact
from crowdproof.core.streams import Stream
from crowdproof.inference.aggregators.classes.crowdtruth import qualities
from crowdproof.inference.defences import Feedback, InferredVotes
from crowdproof.inference.defences.crowdtruth import CrowdTruth
from crowdproof.inference.defences.curator import Curator
from crowdproof.inference.defences.filters import Agreement, DropDay
from crowdproof.inference.defences.visitor_mixture import VisitorMixture
from crowdproof.inference.truth import MajorityVote, Votes


def feedback(rows, curated=(), checked=()):
    """From rows of (visitor, pair, like), and known labels by pair."""
    visitors, pairs, like = np.array(rows, dtype=np.int64).T
    (ids, pair), (accounts, visitor) = compact(pairs), compact(visitors)
    curated, checked = (
        np.array([labels.get(one, -1) for one in ids]) for labels in map(dict, (curated, checked))
    )
    fresh, zeros = np.ones(len(like), dtype=bool), np.zeros(len(ids))
    return Feedback(
        visitor, pair, like, fresh, ids, curated, checked, zeros, zeros, len(accounts), Stream(0)
    )


ONE_LIAR = [(v, p, int(v < 3)) for v in range(4) for p in range(2)]


def test_drop_day_is_all_or_nothing():
    votes = feedback(ONE_LIAR, curated={0: 1})
    kept, dropped = DropDay(limit=0.25).review(votes), DropDay(limit=0.2).review(votes)
    assert (list(kept.support), set(kept.trust)) == ([2, 2], {1})
    assert (list(dropped.support), set(dropped.trust)) == ([0, 0], {0})


def test_agreement_sides_with_the_majority_of_all_time():
    votes = feedback(ONE_LIAR)
    support, trust = Agreement().review(votes)
    assert (list(support), list(trust)) == ([3, 3], [0.75, 0.75, 0.75, 0.25])
    assert list(Agreement().review(replace(votes, tally=np.full(2, -9.0))).support) == [-1, -1]


def test_the_curator_checks_what_the_votes_would_overturn():
    rows = [(0, 0, 1), (1, 0, 1), (2, 0, 1), (0, 1, 1), (0, 2, 0), (1, 2, 0)]
    assert list(Curator().choose_audits(feedback(rows, {0: 1, 2: 1}), 9)) == [2, 1]
    support, trust = Curator().review(feedback(rows, {0: 1, 2: 1}, checked={2: 1}))
    assert (list(support), list(trust)) == ([1, 0, 2], [1 / 3, 1 / 3, 0.5])


def test_a_truth_method_with_and_without_gold():
    votes = feedback(ONE_LIAR, curated={0: 0})
    assert list(InferredVotes(method=MajorityVote()).review(votes).support) == [-4, 2]
    assert list(InferredVotes(method=MajorityVote(), gold=False).review(votes).support) == [2, 2]


def test_crowdtruth_matches_the_reference_implementation(data):
    judgments = pd.read_csv(data / "crowdtruth" / "judgments.csv", dtype=str)
    codes, names = zip(*(pd.factorize(judgments[column]) for column in judgments), strict=True)
    found = qualities(Votes.of(*codes, n_classes=2))
    for file, ids, values in zip(("units", "workers", "annotations"), names, found, strict=True):
        expected = pd.read_csv(data / "crowdtruth" / f"expected_{file}.csv", dtype=str, index_col=0)
        assert len(expected) == len(values)
        assert values == pytest.approx(expected.iloc[:, 0][ids].astype(float).to_numpy(), abs=1e-6)


def test_crowdtruth_by_hand():
    votes = feedback([*ONE_LIAR, (4, 2, 1)])
    support, trust = CrowdTruth().review(votes)
    assert trust == pytest.approx([1, 1, 1, 0, 0], abs=1e-3)
    assert list(support) == [3, 3, 0]


def crowd(hostile, error, camouflaged):
    """A night of 300 visitors, each with 7 votes on curated pairs and 3 on 60 new ones."""
    rng = np.random.default_rng(0)
    truth = np.append(np.ones(100, dtype=bool), rng.random(60) < 0.5)
    lies = rng.random(300) < hostile
    rows = [
        (
            visitor,
            pair,
            truth[pair] ^ (rng.random() < error) ^ (liar and (pair >= 100 or not camouflaged)),
        )
        for visitor, liar in enumerate(lies)
        for pair in [*rng.choice(100, 7, replace=False), *(100 + rng.choice(60, 3, replace=False))]
    ]
    return feedback(rows, dict.fromkeys(range(100), 1)), truth, lies


@pytest.mark.parametrize("error", [0.05, 0.18])
@pytest.mark.parametrize(
    ("hostile", "camouflaged"), [(0, False), (0.8, False), (0.2, True), (0.85, True)]
)
def test_anchored_finds_which_way_is_up(hostile, camouflaged, error):
    votes, truth, lies = crowd(hostile, error, camouflaged)
    checked, defence = votes.checked.copy(), VisitorMixture()
    audits = defence.choose_audits(votes, 10)
    checked[audits] = truth[audits]
    support, trust = defence.review(replace(votes, checked=checked))
    assert (support[:100] > 0).all()
    assert np.mean(support[100:] == 2 * truth[100:] - 1) > 0.8
    assert np.mean(support[100:] == 1 - 2 * truth[100:]) < 0.05
    assert np.mean((trust < 0.5) == lies) > 0.85


def test_without_checks_a_camouflaged_majority_wins():
    votes, truth, _ = crowd(0.85, 0.18, camouflaged=True)
    assert np.mean(VisitorMixture().review(votes).support[100:] == 1 - 2 * truth[100:]) > 0.8


@pytest.mark.parametrize("defence", [DropDay, Agreement, CrowdTruth, Curator, VisitorMixture])
@given(
    rows=st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(0, 1)), min_size=1),
    curated=st.dictionaries(st.integers(0, 4), st.integers(0, 1)),
)
def test_any_votes_give_a_sound_review(defence, rows, curated):
    votes = feedback(rows, curated)
    support, trust = defence().review(votes)
    assert (len(support), len(trust)) == (len(votes.pair_ids), votes.n_visitors)
    assert np.isfinite(support).all()
    assert ((trust >= 0) & (trust <= 1 + 1e-9)).all()
    stale = defence().review(replace(votes, fresh=~votes.fresh)).support
    assert not stale[votes.curated < 0].any()
