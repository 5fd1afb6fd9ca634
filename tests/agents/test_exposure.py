"""Agents who see each other's answers, against theory and against a replay by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from crowdproof.agents import Strategy
from crowdproof.core.errors import InputError
from crowdproof.scenarios import check, resume, run


@pytest.fixture
def herd():
    return {
        "duration": "3d",
        "environment": {
            "kind": "labeling",
            "tasks": {"per_day": 1000},
            "tasks_per_hit": 10,
            "redundancy": 7,
        },
        "populations": {"crowd": {"size": 100, "fallibility": 0.3, "sees": "tally"}},
        "components": {"vote": "majority_vote"},
    }


def answers_of(model):
    return model.table("events").query("event == 'answer'").reset_index(drop=True)


def test_full_conformity_makes_seven_votes_one_and_none_changes_nothing(herd, simulate, final):
    followers = simulate(herd, {"populations.crowd.conformity": 1})
    assert (answers_of(followers).groupby("item")["answer"].nunique() == 1).all()
    assert final(followers, "vote", "accuracy") == pytest.approx(0.7, abs=0.025)
    looking, blind = simulate(herd), simulate(herd, {"populations.crowd.sees": None})
    pd.testing.assert_frame_equal(answers_of(looking).drop(columns="suggested"), answers_of(blind))
    assert final(blind, "vote", "accuracy") == pytest.approx(binom.sf(3, 7, 0.7), abs=0.025)
    assert "has no effect" in looking.notes[0]


def test_half_conformity_matches_the_exact_chain(herd, simulate, final):
    leads = {0: 1.0}
    for _ in range(7):
        later = dict.fromkeys(range(-7, 8), 0.0)
        for lead, chance in ((lead, chance) for lead, chance in leads.items() if chance):
            right = 0.7 if lead == 0 else 0.35 + 0.5 * (lead > 0)
            later[lead + 1] += chance * right
            later[lead - 1] += chance * (1 - right)
        leads = later
    model = simulate(herd, {"populations.crowd.conformity": 0.5})
    expected = sum(chance for lead, chance in leads.items() if lead > 0)
    assert final(model, "vote", "accuracy") == pytest.approx(expected, abs=0.025)


@pytest.mark.parametrize(
    "kind", ["classes", {"kind": "scale"}, {"kind": "number", "low": -5, "high": 5}]
)
def test_an_agent_is_shown_what_its_neighbours_said(herd, kind, simulate, tmp_path):
    edges = [(one, (one + step) % 12) for one in range(12) for step in (1, 5)]
    (tmp_path / "edges.csv").write_text("source,target\n" + "".join(f"{a},{b}\n" for a, b in edges))
    herd["environment"] |= {"answer_type": kind, "tasks": {"per_day": 40}}
    herd["components"] = {}
    herd["populations"]["crowd"] |= {
        "size": 12,
        "conformity": 0.5,
        "sees": {"kind": "neighbours", "network": tmp_path / "edges.csv"},
    }
    rows = answers_of(simulate(herd)).astype({"answer": float, "suggested": float})
    expected = []
    item, agent, answer = (rows[name].to_numpy(float) for name in ("item", "agent", "answer"))
    for place in range(len(rows)):
        is_neighbour = np.isin((agent[:place] - agent[place]) % 12, [1, 5, 7, 11])
        said = answer[:place][is_neighbour & (item[:place] == item[place])]
        if len(said) == 0:
            expected.append(np.nan)
        elif kind == "classes":
            expected.append(np.nan if said.mean() == 0.5 else np.round(said.mean()))
        else:
            expected.append(np.floor(said.mean() + 0.5) if kind["kind"] == "scale" else said.mean())
    assert rows["suggested"].notna().mean() > 0.3
    np.testing.assert_allclose(rows["suggested"], expected)


class Contrarian(Strategy, kind="test_contrarian"):
    """Gives the least popular answer."""

    def answer(self, turn):
        assert (turn.view.tally.sum(axis=1) == turn.view.count).all()
        return turn.view.tally.argmin(axis=1)


def test_a_strategy_of_ones_own_gets_the_view(herd, simulate):
    changes = {"populations.crowd.strategy": "test_contrarian", "environment.tasks.per_day": 50}
    given = answers_of(simulate(herd, changes)).groupby("item")["answer"].sum()
    assert all("0101010".startswith(answers) for answers in given)


def test_a_suggestion_is_the_components_label_at_the_time(herd, simulate):
    herd["environment"]["tasks"] = {"count": 200}
    sees = {"kind": "suggestion", "from": "vote"}
    model = simulate(herd, {"populations.crowd.sees": sees, "populations.crowd.conformity": 1})
    rows = answers_of(model).astype({"item": int})
    labels = pd.merge_asof(rows, model.table("estimates"), on="time", by="item")["label"]
    assert labels.notna().mean() > 0.5
    assert labels.fillna("").equals(rows["suggested"].fillna("").rename("label"))
    assert (rows["answer"] == labels)[labels.notna()].all()


@pytest.mark.parametrize(
    "network",
    [
        "small_world",
        {"kind": "scale_free", "degree": 4},
        {"kind": "networkx", "generator": "complete_graph"},
    ],
)
def test_it_resumes_row_for_row_whatever_the_batches(
    herd, network, tmp_path, simulate, assert_same_tables, monkeypatch
):
    herd["environment"]["tasks"] = {"per_day": 100}
    herd["populations"]["crowd"] |= {"size": 30, "conformity": 0.6, "arrivals_per_day": 3}
    herd["populations"]["ring"] = {"size": 3, "intent": "malicious"}
    sees = {"kind": "neighbours", "network": network}
    herd["timeline"] = [{"at": "12h", "population": "crowd", "set": {"sees": sees}}]
    whole = simulate(herd)
    monkeypatch.setattr("crowdproof.environments.base.answering._WAITING_ANSWERS", 30)
    run(herd, tmp_path, {"duration": "1d"}, checkpoint_every="0s")
    assert_same_tables(resume(tmp_path, extend="2d"), whole)


@pytest.mark.parametrize(
    ("environment", "amount"),
    [({"kind": "survey", "assignments": 30}, {"size": 40}), ({"kind": "museum"}, {})],
)
def test_other_environments_show_a_tally_too(environment, amount, simulate):
    crowd = {"sees": "tally", "conformity": 1, "fallibility": 0.3} | amount
    rows = answers_of(
        simulate({"duration": "1d", "environment": environment, "populations": {"crowd": crowd}})
    )
    assert rows["suggested"].notna().any()
    assert (rows.groupby("item")["answer"].nunique() == 1).all()


@pytest.mark.parametrize(
    ("sees", "message"),
    [
        ("{kind: suggestion, from: vot}", r"herd\.yaml, line 4: .*from: no component.*'vote'"),
        ("{kind: neighbours, network: edges.csv}", r"edges\.csv, line 3: no account .* '9'"),
        ("{kind: neighbours, network: {kind: small_world, degree: 10}}", "only 9 accounts"),
    ],
)
def test_check_finds_mistakes_with_file_and_line(sees, message, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\n0,1\n1,9\n")
    (tmp_path / "herd.yaml").write_text(
        "duration: 1d\nenvironment: {kind: labeling, tasks: {per_day: 9}}\npopulations:\n"
        f"  crowd: {{size: 9, sees: {sees}}}\ncomponents: {{vote: majority_vote}}\n"
    )
    with pytest.raises(InputError, match=message):
        check(tmp_path / "herd.yaml")


def test_the_contract_runs(contract_scenarios, simulate, final):
    model = simulate(contract_scenarios / "more/labeling-herding.yaml")
    assert 0.7 < final(model, "vote", "accuracy") < binom.sf(3, 7, 0.7)
