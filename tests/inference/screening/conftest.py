import csv
import json

import numpy as np
import pandas as pd
import pytest

from crowdproof.inference.screening import screen

ITEMS = [f"{scale}_{n}" for scale in ("calm", "kind", "tidy") for n in (1, 2, 3, 4)]


@pytest.fixture
def clean():
    return three_scales()


@pytest.fixture(scope="session")
def screened():
    """The result for the clean table."""
    return screen(three_scales()).table


def three_scales():
    """Three scales, on which `kind_2` is reverse-keyed, and two missing answers."""
    random = np.random.default_rng(1)
    traits = random.normal(size=(60, 3)).repeat(4, axis=1) + random.normal(0, 0.6, (60, 12))
    table = pd.DataFrame(np.clip(np.rint(3 + traits), 1, 5), columns=ITEMS).astype("Int64")
    table["kind_2"] = 6 - table["kind_2"]
    table.iloc[[3, 7], 2] = None
    return table


@pytest.fixture
def assert_clean(screened):
    """That a result is the one for the clean table."""
    columns = ["longstring", "irv", "evenodd", "mahalanobis", "flags", "misfit"]

    def assert_clean(result):
        assert result.items == ITEMS
        pd.testing.assert_frame_equal(result.table[columns], screened[columns])

    return assert_clean


@pytest.fixture
def export(tmp_path):
    """Writes a table as Qualtrics does, with columns that look like ratings and are not."""

    def export(table, header_rows=3, statuses=None):
        extra = {"StartDate": "startDate", "Status": "status", "Finished": "finished"}
        extra |= {"ResponseId": "_recordId", "Q8": "QID8_TEXT"}
        extra |= {"Q9_Click Count": "QID9_CLICK_COUNT"}
        ids = [*extra.values(), *(f"QID{n}" for n in range(table.shape[1]))]
        headers = [
            [*extra, *table],
            ["Start Date", *["How much,\nroughly?"] * (len(ids) - 1)],
            [json.dumps({"ImportId": name}) for name in ids],
        ]
        rows = [
            ["2024-01-01", statuses[n] if statuses else 0, 1, f"R_{n}", "none", n % 4, *row]
            for n, row in enumerate(table.astype(object).fillna("").to_numpy())
        ]
        with (tmp_path / "q.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(headers[:header_rows] + rows)
        return tmp_path / "q.csv"

    return export
