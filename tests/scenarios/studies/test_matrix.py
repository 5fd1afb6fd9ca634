import pandas as pd
import pytest

from crowdproof.core.document import dump
from crowdproof.core.errors import InputError
from crowdproof.scenarios import load_scenario
from crowdproof.scenarios.simulation import prepare
from crowdproof.scenarios.studies.matrix import run_matrix

CASES = {
    "attack/=none": {"populations.ring.size": 0},
    "attack/$invert$": {"populations.ring.attacker": {"account_cost": 3}},
    "defence/vote": {},
    "defence/bans": {"components.vote.action": "ban", "components.vote.audits": 2},
}


@pytest.mark.slow
def test_each_cell_is_the_mean_of_its_own_runs(market, cli, simulate, final, tmp_path):
    market["duration"] = "2d"
    (tmp_path / "market.yaml").write_text(dump(market | {"sweep": {"seeds": 2, "cases": CASES}}))
    result = cli("matrix", "market.yaml", "--out", "out", "--jobs", 1)
    assert result.status == 0, result.err
    assert (tmp_path / "out/figures/matrix.png").stat().st_size > 10_000
    table = pd.read_csv("out/matrix.csv").set_index(["attack", "defence"])
    assert list(table.index) == [(a, d) for a in ("'=none", "$invert$") for d in ("vote", "bans")]
    assert "The worst attack on “vote” is “$invert$”" in result.out
    best = table["accuracy"].groupby("defence").min().idxmax()
    assert f"The best defence, by its worst case, is “{best}”" in result.out
    assert list(table["attacker_spent"][:3]) == [0, 0, 30]

    changes = CASES["attack/$invert$"] | CASES["defence/bans"]
    runs = [simulate(market, changes, seed) for seed in (1, 2)]
    for column, (component, metric) in {
        "accuracy": ("vote", "accuracy"),
        "operator_spent": ("environment", "spent"),
        "attacker_spent": ("environment", "attacker_spent"),
        "honest_banned": ("vote", "honest_banned"),
    }.items():
        expected = sum(final(one, component, metric) for one in runs) / 2
        assert table.loc[("$invert$", "bans"), column] == pytest.approx(expected)
    assert "8 of them earlier" in cli("matrix", "market.yaml", "--out", "out", "--jobs", 1).out


@pytest.mark.slow
def test_a_scenario_without_attacks_gets_the_librarys(market, tmp_path):
    market["environment"]["tasks"] = {"count": 50}
    market["duration"] = "2h"
    found = run_matrix(market, tmp_path, defences={"as it is": {}}, jobs=1, figure=False)
    assert len(found.table.dropna(subset="accuracy")) == 10
    assert found.sweep.failures.empty


def test_changes_that_clash_are_refused(market, tmp_path):
    size = {"populations.ring.size": 1}
    with pytest.raises(InputError, match=r"attack/a and defence/d both set populations\.ring"):
        run_matrix(market, tmp_path, attacks={"a": size}, defences={"d": size})
    with pytest.raises(InputError, match="sets this itself"):
        run_matrix(market, tmp_path, overrides=size)
    del market["populations"]["ring"]
    with pytest.raises(InputError, match="no sweep cases named attack/NAME"):
        run_matrix(market, tmp_path)


@pytest.mark.parametrize("name", ["matrix", "banning"])
def test_every_library_case_is_valid(name):
    for changes in load_scenario(name).sweep.cases.values():
        assert prepare(load_scenario(name, changes)).sizes["crowd"] > 0


def test_bans_breed_accounts_but_no_more_are_present_at_once(simulate, final):
    model = simulate("banning", {"duration": "6d"})
    accounts = model.table("metrics").query("metric == 'accounts'")["value"]
    assert final(model, "environment", "attacker_registered") > 2.5 * 24
    assert accounts.max() == 56 + 24


def test_the_librarys_cases_are_tried_on_any_environment(cli, toy):
    done = cli("matrix", toy, "--out", "out")
    assert done.status == 2
    assert "the library's attack/" in done.err
    assert "does not fit it (populations.ring" in done.err
