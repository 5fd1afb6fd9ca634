import json

import numpy as np
import pandas as pd
import pytest

import crowdproof
from crowdproof.core.document import dump
from crowdproof.scenarios import load_scenario
from crowdproof.scenarios.search import attack, race
from crowdproof.scenarios.search.defences import bystanders
from crowdproof.scenarios.search.optimizer import Search
from crowdproof.scenarios.search.ring import Ring

pytestmark = pytest.mark.usefixtures("inline", "few_seeds")
RING = {"population": "ring", "seeds": 2}
PLUG_IN = """
import numpy as np
from crowdproof.agents.strategies import Between, Strategy
class Band(Strategy):
    rowwise = True
    middle: float = 0.0
    @classmethod
    def ranges(cls, brief):
        return {"middle": Between(0.0, 10.0)}
    def answer(self, turn):
        lies = turn.uniform("band") > abs(self.middle - 7) / 7
        return np.where(lies, 1 - turn.perceived, turn.perceived)
"""


@pytest.fixture
def few_seeds(monkeypatch):
    sizes = {"_SHARED_SEEDS": 1, "_LEADERS_SEEDS": 2, "_LEADERS": 1, "_FINALISTS": 1}
    for name, value in sizes.items():
        monkeypatch.setattr(race, name, value)


@pytest.fixture
def flawless():
    """Three workers answer each of 40 tasks rightly, so a label falls to four lies."""
    return {
        "duration": "2d",
        "environment": {
            "kind": "labeling",
            "tasks": {"count": 40, "over": "1d"},
            "tasks_per_hit": 40,
        },
        "populations": {
            "crowd": {"size": 3, "workload": 40},
            "ring": {"intent": "malicious", "size": 0},
        },
        "components": {"vote": {"kind": "majority_vote", "every": "2d"}},
    }


def spent(model, population):
    agents, events = model.table("agents"), model.table("events")
    own = agents["agent"][agents["population"] == population]
    return len(own), events.query("event == 'answer'")["agent"].isin(own).sum()


def test_it_finds_the_most_that_the_answers_can_buy(flawless, tmp_path):
    # 80 answers flip 20 tasks for sure, or tie 26 of which about 13 fall. Spread evenly they
    # flip hardly any.
    found = attack(flawless, tmp_path, against="vote", accounts=4, answers=80, trials=20, **RING)
    assert (found.value, found.unattacked) == (0.5, 1)
    assert found.trials["value"].iloc[0] > 0.75
    assert "a ring of 4 accounts takes accuracy from 1.000 to 0.500" in found.findings[0]
    assert "gives at most 80 answers" in found.findings[0]


def test_an_attack_that_does_nothing_is_not_called_harm(flawless, tmp_path):
    found = attack(flawless, tmp_path, against="vote", accounts=2, answers=80, trials=1, **RING)
    assert found.findings[0].startswith("No attack that was found does clear harm to vote")


def test_a_smaller_ring_is_tried_from_the_start(flawless):
    ring = Ring(load_scenario(flawless), "ring", "vote", "accuracy", 10, 400)
    leader = ring.example | {"disguise": 0.123}
    tried = [
        ring.population(one) for one in ring.starts(lambda: leader) if leader.keys() <= one.keys()
    ]
    sizes = {(one["size"], one["workload"]) for one in tried if one["disguise"] == 0.123}
    assert sizes == {(5, 40), (2, 40), (10, 20), (10, 10)}


def test_the_files_agree_and_rank_the_defences(cli, flawless, tmp_path, simulate, final):
    flawless["components"]["checked"] = {"kind": "majority_vote", "every": "2d", "audits": 10}
    flawless["populations"]["crowd"]["fallibility"] = 0.1
    (tmp_path / "job.yaml").write_text(dump(flawless))
    command = ["attack", tmp_path / "job.yaml", "--population", "ring", "--out", tmp_path / "out"]
    command += ["--against", "vote", "--against", "checked", "--accounts", 5, "--answers", 150]
    result = cli(*command, "--trials", 4, "--seeds", 3)
    assert result.status == 0, result.err
    assert "The best defence is checked (majority_vote)." in result.out
    defences = pd.read_csv("out/defences.csv")
    assert defences.columns[:4].tolist() == ["component", "worst", "low", "high"]
    assert defences["component"].tolist() == ["checked", "vote"]

    content = json.loads((tmp_path / "out/attack.json").read_text())
    runs = [simulate("out/worst.yaml", seed=seed) for seed in range(3)]
    again = np.mean([final(run, "checked", "accuracy") for run in runs])
    assert content["value"] == pytest.approx(again) == defences["worst"][0]
    assert content["low"] <= content["value"] <= content["high"] < content["unattacked"]
    assert all(np.less_equal(spent(run, "ring"), (5, 150)).all() for run in runs)
    assert len(pd.read_csv("out/trials.csv")) == 8
    assert str(tmp_path) not in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_search_goes_on_where_it_stopped(flawless, tmp_path, inline):
    options = {"against": "vote", "accounts": 4, "answers": 80, "trials": 5, **RING}
    first = attack(flawless, tmp_path, **options)
    for path in [tmp_path / "report.html", next((tmp_path / "runs/cells").iterdir())]:
        path.unlink()
    inline.clear()
    assert attack(flawless, tmp_path, **options).trials.equals(first.trials)
    assert len(inline) == 1


def test_a_plug_in_is_searched_over_its_own_range(flawless, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(PLUG_IN)
    flawless["populations"]["ring"]["strategy"] = f"{tmp_path}/mine.py:Band"
    monkeypatch.setattr(Ring, "_suits", lambda self, kind: False)
    options = {"against": "vote", "accounts": 5, "answers": 200, "trials": 24, **RING}
    found = attack(flawless, tmp_path / "out", **options)
    assert found.trials["value"].iloc[0] == 1
    assert found.value < 0.5
    assert 5 < load_scenario(found.path / "worst.yaml").populations["ring"].strategy.middle < 9
    assert set(found.trials["strategy"]) == {"mine.py:Band"}
    for name in ("report.html", "trials.csv", "defences.csv", "attack.json"):
        assert str(tmp_path) not in (found.path / name).read_text("utf-8")


def test_a_plug_in_with_harmless_defaults_is_not_passed_over(flawless, tmp_path):
    (tmp_path / "mine.py").write_text(PLUG_IN)
    flawless["populations"]["ring"]["strategy"] = f"{tmp_path}/mine.py:Band"
    ring = Ring(load_scenario(flawless), "ring", "vote", "accuracy", 5, 200)
    search = Search(ring.space, ring.starts(lambda: None), 40, ring.written, 0)
    for batch in search:
        search.tell([-1 if one["strategy"].endswith("Band") else 0 for one in batch])
    assert len({one.behaviour.get("strategy.middle") for one in search.ranked()}) > 8


@pytest.mark.slow
def test_getting_the_honest_banned_is_an_aim(flawless, tmp_path):
    flawless["duration"] = "3d"
    flawless["components"] = {
        "bans": {"kind": "majority_vote", "every": "2d", "action": "ban"},
        "other": {"kind": "majority_vote", "every": "12h", "action": "ban"},
    }
    options = {"accounts": 5, "answers": 200, "trials": 2, "metric": "honest_banned", **RING}
    found = attack(flawless, tmp_path, against=["bans", "other"], **options)
    assert found.defences.set_index("component").loc["bans", "worst"] == 3
    assert found.unattacked == 0
    assert list(load_scenario(found.path / "worst.yaml").components) == [found.component]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "population", "against"),
    [
        ("matrix", "ring", "operator"),
        ("survey", "bots", "checks"),
        ("arena", "ring", "board"),
        ("museum", "vandals", "guide"),
    ],
)
def test_every_world_is_harmed_within_the_budget(name, population, against, tmp_path, simulate):
    shorter = {"duration": "2d", "timeline": []}
    options = {"accounts": 20, "answers": 900, "trials": 2, "seeds": 2, "overrides": shorter}
    found = attack(name, tmp_path, population=population, against=against, **options)
    assert np.sign(found.value - found.unattacked) == (1 if name == "survey" else -1)
    accounts, answers = spent(simulate(found.path / "worst.yaml"), population)
    assert accounts <= 20
    assert 0 < answers <= 900


@pytest.mark.parametrize(("shown", "idle"), [(None, ["defended"]), ("defended", [])])
def test_only_a_guide_that_nobody_meets_is_left_out(shown, idle):
    assert bystanders(load_scenario("museum", {"environment.guide": shown})) == idle


def test_a_guide_out_of_sight_changes_nothing(simulate, final):
    short = {"duration": "2d", "timeline": [], "environment.visitors_per_day": 50}
    runs = [simulate("museum", short | less) for less in ({}, {"components.defended": None})]
    assert len({final(run, "guide", "precision") for run in runs}) == 1


def test_each_option_of_the_best_start_is_tried():
    ring = Ring(load_scenario("survey"), "bots", "careless", "bias", 60, 1400)
    leader = ring.space.completed({"strategy": "push", "strategy.keyed": True, "start": 0.9})
    tried = [ring.population(ring.space.completed(one)) for one in ring.starts(lambda: leader)]
    wanted = {"keyed": True, "by": 4, "pace": 1}.items()
    assert any(wanted <= one["strategy"].items() and one["start"] == "9d" for one in tried)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--population", "crowd"], "crowd is honest"),
        (["--population", "rign"], "Did you mean 'ring'?"),
        (["--against", "vot"], "Did you mean 'vote'?"),
        (["--metric", "acuracy"], "Did you mean 'accuracy'?"),
        (["--accounts", 0], "--accounts"),
        (["--goal", "down"], "lowest or highest"),
    ],
)
def test_mistakes(cli, flawless, tmp_path, flags, message):
    (tmp_path / "job.yaml").write_text(dump(flawless))
    usual = ["--population", "ring", "--against", "vote", "--accounts", 1, "--answers", 9]
    result = cli("attack", "job.yaml", *usual, *flags, "--out", "out")
    assert (result.status, message in result.err) == (2, True), result.err
    assert not (tmp_path / "out").exists()


def test_a_users_file_is_not_replaced(flawless, tmp_path):
    (tmp_path / "worst.yaml").write_text("mine")
    with pytest.raises(crowdproof.core.errors.InputError, match=r"worst\.yaml"):
        attack(flawless, tmp_path, against="vote", accounts=1, answers=9, **RING)
    assert (tmp_path / "worst.yaml").read_text() == "mine"
