import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special
from sklearn.base import clone

from crowdproof import read
from crowdproof.core.errors import InputError
from crowdproof.inference.aggregators.pairs import bradley_terry
from crowdproof.inference.ranking import (
    BradleyTerry,
    CappedBradleyTerry,
    Elo,
    RankingMethod,
    RobustBradleyTerry,
    ScreenedBradleyTerry,
)

METHODS = [BradleyTerry, Elo, CappedBradleyTerry, RobustBradleyTerry, ScreenedBradleyTerry]


def frame(rows):
    return pd.DataFrame(rows, columns=["left", "right", "winner", "worker"])


def crowd(seed, count=3000, contestants=12, voters=60, first_voter=0):
    """The contestants' scores fall evenly from 1 to -1."""
    rng, scores = np.random.default_rng(seed), np.linspace(1, -1, contestants)
    left = rng.integers(contestants, size=count)
    right = (left + rng.integers(1, contestants, size=count)) % contestants
    won = rng.random(count) < special.expit(scores[left] - scores[right])
    worker = first_voter + rng.integers(voters, size=count)
    winner = np.where(won, "left", "right")
    return pd.DataFrame({"left": left, "right": right, "winner": winner, "worker": worker})


def rank_of(item, method, votes):
    return method.fit(votes).leaderboard_.set_index("item").loc[item, "rank"]


@pytest.fixture(scope="module")
def llmfao(data):
    return read(data / "pairs/llmfao/crowd-comparisons.csv").frame()


def test_the_best_three_of_llmfao(llmfao):
    best = BradleyTerry().fit_predict(llmfao)[:3].round(3).to_dict()
    assert best == {"GPT 4": 0.991, "Platypus-2 Instruct (70B)": 0.647, "command": 0.634}


@pytest.mark.parametrize("source", ["llmfao", "many"])
@pytest.mark.slow  # So that it runs where evalica is installed.
def test_scores_equal_evalicas(source, request):
    evalica = pytest.importorskip("evalica")
    votes = crowd(0, 20_000, 200) if source == "many" else request.getfixturevalue(source)
    sides = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    theirs = votes["left"], votes["right"], votes["winner"].map(sides)
    logs = np.log(evalica.bradley_terry(*theirs, tolerance=1e-9, limit=5000).scores)
    assert (BradleyTerry(resamples=20).fit_predict(votes) - (logs - logs.mean())).abs().max() < 1e-6
    assert (Elo(resamples=20).fit_predict(votes) - evalica.elo(*theirs).scores).abs().max() < 1e-6


def test_a_long_chain_of_lopsided_results_has_its_exact_scores():
    rows = [(n, n + 1, "left" if k else "right", k) for n in range(199) for k in range(10)]
    scores = BradleyTerry(resamples=20).fit_predict(frame(rows))
    assert np.diff(scores.sort_index()) == pytest.approx(-np.log(9), abs=1e-5)


def test_an_unbeaten_contestant_leads_with_a_finite_score_and_a_note():
    rows = [("b", "c", "left", k) for k in range(50)] + [("b", "c", "right", 0), ("a", "b", "a", 1)]
    fitted = BradleyTerry().fit(frame(rows))
    assert fitted.leaderboard_["item"].tolist() == ["a", "b", "c"]
    assert fitted.scores_["b"] - fitted.scores_["c"] == pytest.approx(np.log(50))
    assert fitted.notes_[0].startswith("Unbeaten: a.")


def test_disconnected_groups_are_each_scored_as_if_alone():
    rows = [("a", "b", w, 1) for w in ("left", "tie")] + [("x", "y", "tie", 2)]
    fitted = BradleyTerry().fit(frame(rows))
    half = np.log(3) / 2
    assert fitted.scores_.to_dict() == pytest.approx({"a": half, "b": -half, "x": 0, "y": 0})
    assert "2 disconnected groups" in fitted.notes_[0]


def test_intervals_resample_voters_and_not_votes():
    """Eleven voters always pick x and nine y: clear by votes, and a toss-up by voters."""
    votes = frame([("x", "y", "x" if voter < 11 else "y", voter) for voter in range(20)] * 100)
    assert BradleyTerry().fit(votes).leaderboard_["rank_high"].tolist() == [2, 2]
    by_votes = BradleyTerry().fit(votes.drop(columns="worker"))
    assert by_votes.leaderboard_["rank_high"].tolist() == [1, 2]


def test_the_fast_resampling_equals_fitting_repeated_votes():
    class Plain(BradleyTerry):
        rescore = RankingMethod.rescore

    votes = crowd(1, 600)
    fast, plain = (kind(resamples=40).fit(votes).leaderboard_ for kind in (BradleyTerry, Plain))
    pd.testing.assert_frame_equal(fast, plain)
    assert (fast["rank_low"] < fast["rank_high"]).any()


ROW = st.tuples(
    st.integers(0, 5),
    st.integers(0, 5),
    st.sampled_from(["left", "right", "tie"]),
    st.integers(0, 3),
).filter(lambda row: row[0] != row[1])


@settings(max_examples=20)
@given(st.sampled_from(METHODS), st.lists(ROW, min_size=1, max_size=25))
def test_any_votes_give_a_finite_board_whichever_side_is_left(kind, rows):
    board = kind(resamples=20).fit(frame(rows)).leaderboard_
    assert np.isfinite(board["score"]).all()
    assert (board["rank_low"].between(1, board["rank"])).all()
    assert (board["rank_high"].between(board["rank"], len(board))).all()
    other = {"left": "right", "right": "left", "tie": "tie"}
    mirrored = frame([(right, left, other[won], by) for left, right, won, by in rows])
    scores = kind(resamples=20).fit_predict(mirrored)
    assert scores[board["item"]].to_numpy() == pytest.approx(board["score"].to_numpy(), abs=1e-5)


def test_past_the_cap_more_votes_change_nothing():
    scores = [
        CappedBradleyTerry().fit_predict(pd.concat([crowd(2), frame([(9, 0, "left", 99)] * count)]))
        for count in (5, 500)
    ]
    pd.testing.assert_series_equal(*scores)


def busy_account(loyalty, count=600):
    votes = crowd(5, 6 * count).query("left == 7 or right == 7").assign(worker=99)
    for_target = np.random.default_rng(0).random(len(votes)) < loyalty
    return votes.assign(winner=np.where((votes["left"] == 7) == for_target, "left", "right"))


BUSY = {
    "always for it": busy_account(1),
    "mostly for it": busy_account(0.7),
    "against it": busy_account(0),
    "one battle": frame([(7, 0, "left", 99)] * 300),
    "hidden by losses": pd.concat([busy_account(1, 40), frame([(7, 11, "right", 99)] * 45)]),
}


@pytest.mark.parametrize("attack", BUSY)
def test_one_account_moves_the_robust_score_by_less_than_a_standard_error(attack):
    honest, robust = crowd(2), RobustBradleyTerry(resamples=20)
    error = 1 / np.sqrt(0.22 * (honest[["left", "right"]] == 7).sum().sum())
    calm, votes = robust.fit_predict(honest)[7], pd.concat([honest, BUSY[attack]])
    assert abs(robust.fit_predict(votes)[7] - calm) < 0.6 * error
    assert "less than half: 99." in robust.notes_[-1]


@pytest.mark.parametrize("voters", [1, 60])
def test_the_robust_board_of_honest_votes_is_the_plain_one(voters):
    votes = crowd(2, voters=voters)
    robust, plain = (
        kind(resamples=20).fit_predict(votes) for kind in (RobustBradleyTerry, BradleyTerry)
    )
    assert (robust - plain).abs().max() < 0.05  # Half a standard error.


def test_the_robust_board_of_llmfao_is_near_the_plain_one(llmfao):
    robust, plain = (
        kind(resamples=20).fit_predict(llmfao) for kind in (RobustBradleyTerry, BradleyTerry)
    )
    assert robust.corr(plain, method="spearman") >= 0.99


def test_a_large_boards_intervals_are_near_those_of_fitting_each_draw(monkeypatch):
    votes = crowd(1, 4000, 40)
    refitted = BradleyTerry(resamples=60).fit(votes).leaderboard_
    monkeypatch.setattr(bradley_terry, "_MOST_REFITTED", 0)
    stepped = BradleyTerry(resamples=60).fit(votes).leaderboard_
    ends = ["rank_low", "rank_high"]
    assert (stepped[ends] - refitted[ends]).abs().mean().max() < 0.5


def test_a_ladder_of_thousands_is_refused():
    rows = [(n, n + 1, winner, 0) for n in range(8000) for winner in ("left", "tie")]
    with pytest.raises(InputError, match="chains"):
        BradleyTerry().fit(frame(rows))


@pytest.mark.parametrize("everywhere", [False, True])
def test_screening_finds_a_ring_and_spares_the_crowd(everywhere):
    ring = crowd(3, 1200, voters=10, first_voter=100)
    if everywhere:
        ring["winner"] = np.where(ring["left"] > ring["right"], "left", "right")
    for side in ("left", "right"):
        ring.loc[ring[side] == 7, "winner"] = side
    votes, screened = pd.concat([crowd(4), ring]), ScreenedBradleyTerry()
    assert rank_of(7, BradleyTerry(), votes) <= 5
    assert abs(rank_of(7, screened, votes) - 8) <= 1
    assert screened.reliabilities_.loc[lambda trust: trust < 0.5].index.tolist() == [
        *range(100, 110)
    ]


def test_a_ring_of_busy_accounts_casts_no_suspicion_on_those_who_voted_once():
    ring, honest = crowd(3, 1200, voters=10, first_voter=10_000), crowd(4, voters=1000)
    for side in ("left", "right"):
        ring.loc[ring[side] == 7, "winner"] = side
    alone, beside = (
        ScreenedBradleyTerry().fit_predict(votes)[7]
        for votes in (honest, pd.concat([honest, ring]))
    )
    assert beside == pytest.approx(alone, abs=0.015)


def test_estimators_clone_and_name_a_bad_row():
    assert clone(Elo(k=8)).k == 8
    with pytest.raises(InputError, match="row 1: 'a' is set against itself"):
        Elo().fit(frame([("a", "b", "tie", 1), ("a", "a", "tie", 1)]))
