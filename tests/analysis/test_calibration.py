import numpy as np
import pandas as pd
import pytest

from crowdproof.analysis.calibration import calibrate
from crowdproof.core.errors import InputError


def noisy_line(lots, runs):
    slope = lots.uniform(0, 1, runs)
    return pd.DataFrame({"slope": slope}), np.outer(slope, [1, 2, 2]) + lots.normal(
        0, 0.1, (runs, 3)
    )


def test_the_interval_is_as_wide_as_theory_says():
    """Least squares has the standard error 0.1 / |(1, 2, 2)|."""
    found = calibrate(*noisy_line(np.random.default_rng(0), 200), [0.5, 1, 1]).loc["slope"]
    assert found["estimate"] == pytest.approx(0.5, abs=0.01)
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * 0.1 / 3, rel=0.15)


@pytest.mark.parametrize(
    ("runs", "observed", "message"),
    [
        (19, [0.5, 1, 1], "at least 20 runs"),
        (30, [0.5, 1], "a curve of 2 numbers"),
        (30, [0.5, 1, np.nan], "missing value"),
        (30, [2, 0, 2], "unlike every run"),
    ],
)
def test_what_cannot_be_fitted_is_refused(runs, observed, message):
    with pytest.raises(InputError, match=message):
        calibrate(*noisy_line(np.random.default_rng(0), runs), observed)
