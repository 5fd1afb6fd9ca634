import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.core.errors import InputError
from crowdproof.core.pair import item_of, sides_of
from crowdproof.core.units import DAY
from crowdproof.inference.ranking import BradleyTerry
from crowdproof.scenarios import Simulation, check

STRATEGY = "populations.ring.strategy"


@pytest.fixture
def arena():
    return {
        "duration": "4d",
        "environment": {"kind": "arena", "contestants": 8},
        "populations": {
            "crowd": {"size": 40, "battles_per_day": 15},
            "ring": {
                "intent": "malicious",
                "size": 5,
                "battles_per_day": 80,
                "strategy": {"kind": "promote", "target": {"rank": 5}},
            },
        },
        "components": {"board": "bradley_terry"},
    }


def votes_of(model, population=None):
    votes = model.table("events").query("event == 'answer'")
    votes = votes.merge(model.table("items")[["item", "left", "right"]])
    votes = votes.merge(model.table("agents")[["agent", "population", "name"]])
    votes = votes.rename(columns={"answer": "winner", "agent": "worker"})
    return votes[votes["population"] == population] if population else votes


def share_for_target(model):
    target = model.table("items").dropna(subset="targeted_by")["name"].item()
    votes = votes_of(model, "ring").query("left == @target or right == @target")
    return (votes["winner"] == np.where(votes["left"] == target, "left", "right")).mean()


@given(st.integers(0, 999), st.integers(0, 999))
def test_a_pair_has_one_id_whatever_the_number_of_contestants(left, right):
    item = item_of(left, right)
    assert item < (max(left, right) + 1) ** 2
    assert [side.item() for side in sides_of(np.array([item]))] == [left, right]


def test_honest_votes_follow_the_bradley_terry_model_with_ties(simulate, arena):
    model = simulate(arena, {"populations.ring": None, "populations.crowd.battles_per_day": 150})
    true = model.table("items").dropna(subset="strength").set_index("name")["strength"]
    votes = votes_of(model)
    assert len(votes) == pytest.approx(40 * 150 * 4, rel=0.03)
    assert (BradleyTerry().fit_predict(votes) - (true - true.mean())).abs().max() < 0.07
    gaps = true[votes["left"]].to_numpy() - true[votes["right"]].to_numpy()
    ties = votes["winner"] == "tie"
    assert ties.mean() == pytest.approx(np.mean(0.6 / (1 + np.exp(np.abs(gaps)))), abs=0.01)
    assert votes["correct"][ties].isna().all()


def test_promote_and_demote_move_the_target(simulate, final, arena):
    arena["populations"]["ring"]["battles_per_day"] = 200
    assert final(simulate(arena), "board", "target_rank") <= 2
    assert final(simulate(arena, {f"{STRATEGY}.kind": "demote"}), "board", "target_rank") >= 7


def test_a_ring_knows_its_target_with_the_probability_recognizes(simulate, arena):
    shares = [
        share_for_target(simulate(arena, {"populations.ring.recognizes": chance}))
        for chance in (0, 0.5, None)
    ]
    assert shares[0] < 0.5
    assert shares[2] == 1
    assert shares[1] == pytest.approx((shares[0] + 1) / 2, abs=0.06)


def test_accounts_can_skip_other_battles_and_stop_after_one_vote(simulate, arena):
    model = simulate(arena, {f"{STRATEGY}.skip_others": True, "populations.ring.max_votes": 1})
    assert votes_of(model, "ring")["worker"].value_counts().tolist() == [1] * 5
    assert share_for_target(model) == 1


def test_the_crowds_votes_do_not_depend_on_the_ring(simulate, arena):
    one, other = (
        votes_of(simulate(arena, {"populations.ring.size": size}), "crowd") for size in (0, 5)
    )
    columns = ["time", "item", "winner"]
    assert one[columns].values.tolist() == other[columns].values.tolist()


def test_a_newcomer_is_dealt_from_when_it_joins(simulate, arena):
    newcomers = [{"name": "new", "at": "2d", "strength": 3}]
    model = simulate(arena, {"environment.newcomers": newcomers, f"{STRATEGY}.target": "new"})
    times = votes_of(model).query("left == 'new' or right == 'new'")["time"]
    assert 2 * DAY <= times.min() < 2.1 * DAY
    ranks = model.table("metrics").query("metric == 'target_rank'")
    assert ranks[["time", "value"]].values.tolist() == [[3 * DAY, 1], [4 * DAY, 1]]


def test_an_attacker_stops_once_the_public_board_shows_its_goal(simulate, arena):
    changes = {"populations.ring.attacker.stop_at_goal": True, f"{STRATEGY}.goal": 3}
    assert votes_of(simulate(arena, changes), "ring")["time"].max() <= 2 * DAY


def test_a_ban_ends_a_rings_votes(simulate, final, arena):
    board = {"kind": "screened_bradley_terry", "action": "ban", "threshold": 0.01}
    model = simulate(arena, {"components.board": board, "populations.ring.battles_per_day": 200})
    assert final(model, "board", "bans") == 5
    assert final(model, "board", "honest_banned") == 0


def test_stepping_and_pickling_change_no_row(simulate, assert_same_tables, arena):
    changes = {f"{STRATEGY}.votes": "everywhere", "populations.ring.recognizes": 0.8}
    model = Simulation(arena, **changes)
    for _ in range(40):
        model.step()
    model = pickle.loads(pickle.dumps(model))
    model.run_to(model.duration)
    assert_same_tables(model, simulate(arena, changes))


def test_a_replay_gives_each_recorded_vote_once(simulate, final, tmp_path):
    rows = [["a", "b", "left", "u"], ["b", "a", "tie", "v"], ["c", "a", "right", "u"]] * 5
    path = tmp_path / "votes.csv"
    path.write_text("left,right,winner,worker\n" + "\n".join(map(",".join, rows)))
    scenario = {"duration": "2d", "components": {"board": "bradley_terry"}}
    for order, arranged in (("file", list), ("random", sorted)):
        environment = {"kind": "arena", "replay": {"answers": str(path), "order": order}}
        model = simulate(scenario | {"environment": environment})
        given = votes_of(model)[["left", "right", "winner", "name"]].values.tolist()
        assert arranged(given) == arranged(rows)
        assert final(model, "board", "rank_correlation") == pytest.approx(1)


def test_voting_everywhere_does_more_than_voting_in_own_battles(
    simulate, final, contract_scenarios
):
    path = contract_scenarios / "more/arena-rigging.yaml"
    everywhere, own, nobody = (
        final(simulate(path, changes), "board", "target_rank")
        for changes in ({}, {f"{STRATEGY}.votes": "own_battles"}, {"timeline.peak.set.size": 0})
    )
    assert everywhere <= 5 < own < nobody == 30


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({f"{STRATEGY}.target": "modl-3"}, "Did you mean 'model-3'"),
        ({f"{STRATEGY}.target.rank": 9}, "only 8 contestants"),
        ({f"{STRATEGY}.votes": "everywhere", "components.board": None}, "needs a public board"),
        ({"environment.leaderboard": "bord"}, "Did you mean 'board'"),
        ({"environment.newcomers": [{"at": "1d", "name": "model-1"}]}, "already competes"),
        ({"environment.replay.dataset": "llmfao"}, "either contestants"),
        ({"components.board": "dawid_skene"}, "needs answers from a list"),
        ({"components.board": {"kind": "elo", "audits": 3}}, "no use of audits"),
    ],
)
def test_mistakes_are_refused(arena, changes, problem):
    with pytest.raises(InputError, match=problem):
        check(arena, changes)


def test_pairs_are_refused_elsewhere(market):
    with pytest.raises(InputError, match="needs votes between two contestants"):
        check(market, {"components.vote": "elo"})
