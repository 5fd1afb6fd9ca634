from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from crowdproof.analysis.sweep import load_sweep
from crowdproof.scenarios import load_scenario
from crowdproof.scenarios.studies.poisoning import ATTACKS, EXPERIMENTS, PoisoningStudy

SLOPES = {"steep": 1.6, "flat": 0.0, "mild": 0.4}
METRICS = ("accuracy", "f1", "accuracy_targeted", "recognizability")


@pytest.fixture(scope="module")
def straight_lines():
    """Each method's metrics fall from 1 in a straight line, twice as fast on the targets."""
    rows = [
        (name, data, method, x, seed, metric, 1 - SLOPES[method] * x * (1 + ("targ" in metric)) / 2)
        for name, method, x, seed, metric in product(
            EXPERIMENTS, SLOPES, (0, 0.2, 0.6), (1, 2), METRICS
        )
        for data in (["product", "possent"] if EXPERIMENTS[name].data else ["synthetic"])
    ]
    columns = ["experiment", "data", "method", "x", "seed", "metric", "value"]
    return PoisoningStudy(pd.DataFrame(rows, columns=columns), {})


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_experiment_sweeps_what_its_figure_shows(name):
    grid = load_scenario(f"poisoning-{name}").sweep
    swept = {*grid.vary, *["case"] * bool(grid.cases)}
    assert swept == set(EXPERIMENTS[name]) - {None, "component"}
    if name in ATTACKS:
        assert {0, 0.5} <= set(grid.vary[EXPERIMENTS[name].x])


def test_the_tables_are_areas_under_the_attacked_metric(straight_lines):
    areas = straight_lines.table_4().query("data == 'product'").set_index("up_to")
    assert areas["steep"].to_dict() == pytest.approx({0.3: 0.88, 0.4: 0.84, 0.5: 0.8})
    table = straight_lines.table_5().set_index("experiment")
    assert table["steep"].to_dict() == pytest.approx(
        {"share": 0.2, "targeted": 0.4, "optimize": 0.2, "optimize-targeted": 0.4}
    )
    assert set(table["most_robust"]) == {"flat, mild"}


@pytest.mark.slow
def test_figures_2_to_14_are_drawn(straight_lines, tmp_path):
    from crowdproof.analysis.figures.poisoning import draw_figures

    draw_figures(straight_lines.measurements(), straight_lines.susceptibility(), tmp_path)
    assert sorted(int(path.stem[-2:]) for path in tmp_path.glob("*.png")) == list(range(2, 15))


@pytest.mark.slow
def test_the_command_runs_an_experiment_once(cli):
    arguments = ("study", "poisoning", "--out", "out", "--only", "skew", "--seeds", 1, "--jobs", 1)
    assert cli(*arguments).status == 0
    assert [path.name for path in Path("out/figures").iterdir()] == ["figure-05.png"]
    f1 = (
        pd.read_csv("out/measurements.csv")
        .query("metric == 'f1'")
        .set_index(["method", "x"])["mean"]
    )
    assert f1["majority_vote", 0.9] < f1["majority_vote", 0.5] < f1["dawid_skene", 0.5]
    assert cli(*arguments).status == 0
    assert load_sweep("out/skew").info["runs"]["new"] == 0


def test_mistakes_stop_the_study_before_any_run(cli):
    assert "Did you mean 'share'" in cli("study", "poisoning", "--out", "o", "--only", "shar").err
    Path("mine/figures").mkdir(parents=True)
    Path("mine/figures/figure-02.png").write_text("mine")
    result = cli("study", "poisoning", "--out", "mine", "--force")
    assert (result.status, [path.name for path in Path("mine").iterdir()]) == (2, ["figures"])
