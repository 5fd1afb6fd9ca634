import pytest

from crowdproof.scenarios import load_scenario
from crowdproof.scenarios.simulation import prepare


@pytest.mark.parametrize("replayed", [False, True])
def test_the_estimate_for_a_batch_is_near_the_count(market, simulate, tmp_path, replayed):
    market["environment"]["tasks"] = {"count": 400}
    market["timeline"] = [{"at": "2d", "population": "ring", "set": {"size": 50}}]
    if replayed:
        rows = "".join(f"{task},{task % 5},{task % 2}\n" for task in range(200))
        (tmp_path / "a.csv").write_text("task,worker,label\n" + rows)
        market["environment"] = {"kind": "labeling", "replay": {"answers": str(tmp_path / "a.csv")}}
    prepared = prepare(load_scenario(market))
    expected = prepared.world.expected_answers(prepared.dry_run.intervals)
    assert expected == pytest.approx(simulate(market).world.answers_given, rel=0.03)
