"""A count that a run did not record is 0. Version 0.1.0 left a count out until it had begun."""

from collections.abc import Sequence

import pandas as pd

_COUNTS = (
    *("rejections", "discarded", "bans", "honest_banned", "audits", "bought", "spent"),
    *("quit", "cut_short"),
)
_BY_POPULATION = ("rejections", "bans")


def with_zero_counts(rows: pd.DataFrame, run: Sequence[str]) -> pd.DataFrame:
    """Rows of metrics, with a 0 wherever a component lacks a count that it has elsewhere.

    `run` names the columns that tell runs apart.
    """
    counts = rows["metric"].isin(_COUNTS)
    counts |= rows["metric"].str.startswith(tuple(f"{name}_" for name in _BY_POPULATION))
    if not counts.any():
        return rows
    rows, reading = rows.reset_index(drop=True), [*run, "time", "component"]
    known = rows[counts.to_numpy()]
    readings = rows.drop_duplicates(reading, keep="last")[reading].reset_index(names="row")
    expected = readings.merge(known[["component", "metric"]].drop_duplicates())
    missing = expected.merge(known, how="left", indicator=True).query("_merge == 'left_only'")
    # A population's part is not recorded in every run, so it is known only if the whole is 0.
    begun = known[known["metric"].isin(_BY_POPULATION) & (known["value"] != 0)]
    wholes = missing[reading].assign(metric=[name.split("_")[0] for name in missing["metric"]])
    missing["unknown"] = pd.MultiIndex.from_frame(wholes).isin(
        pd.MultiIndex.from_frame(begun[[*reading, "metric"]])
    )
    is_unknown = missing.groupby([*run, "component", "metric"])["unknown"].transform("any")
    zeros = missing[~is_unknown.astype(bool)].set_index("row").assign(value=0.0)[rows.columns]
    return pd.concat([rows, zeros]).sort_index(kind="stable").reset_index(drop=True)
