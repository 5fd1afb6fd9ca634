import numpy as np
import pandas as pd
import pytest

from crowdproof.analysis.advice.matrix_findings import matrix_findings, worst_cases


@pytest.mark.parametrize(
    ("lower_is_better", "rows"),
    [
        (False, [["even", "b", 0.7], ["brittle", "a", 0.2]]),
        (True, [["even", "a", 0.8], ["brittle", "b", 0.9]]),
    ],
)
def test_defences_rank_by_their_worst_attack(lower_is_better, rows):
    scores = np.array([0.2, 0.9, 0.8, 0.7, 0.75, np.nan])
    names = {"defence": np.repeat(["brittle", "even", "crashed"], 2), "attack": ["a", "b"] * 3}
    table = pd.DataFrame(names | {"score": scores, "low": scores - 0.1, "high": scores + 0.1})
    worst = worst_cases(table, "score", lower_is_better=lower_is_better)
    assert worst.iloc[:, :3].to_numpy().tolist() == rows
    last = matrix_findings(worst, "score")[-1]
    assert "is “even”" in last
    assert ("cannot tell it from “brittle”" in last) == lower_is_better
