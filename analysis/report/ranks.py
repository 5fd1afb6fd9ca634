"""A leaderboard's last ranks, beside the true ones."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from ..run import Run
from ..wording import listed, ordinal
from . import page
from .page import sentence
from .story import TOLD


class Ranks:
    """It says nothing of a run whose labels are not ranks."""

    def __init__(self, run: Run) -> None:
        columns = ["component", "item", "label"]
        estimates = run.table("estimates", columns, item=None if run.words.ranks else []).dropna()
        last = estimates.astype({"label": float}).groupby(["item", "component"], sort=False).last()
        self.last = pd.DataFrame(last["label"].unstack(sort=False)).round().astype("Int64")
        items = run.table("items", item=self.last.index).drop_duplicates("item", keep="last")
        self.items = items.set_index("item").reindex(self.last.index)

    def sentences(self) -> Iterator[Markup]:
        for item, row in self.items.dropna(subset=["targeted_by", "truth"]).head(TOLD).iterrows():
            places = self.last[self.last.index == item].iloc[0].dropna().head(TOLD)
            ended = [sentence("<b>{}</b> for {}", ordinal(at), name) for name, at in places.items()]
            yield sentence(
                "“{}”, the target of {}, is truly <b>{}</b> of {}. It ended {}.", row["name"],
                row["targeted_by"], ordinal(float(row["truth"])), f"{len(self.last):,}",
                Markup(listed(ended)),
            )  # fmt: skip

    def table(self) -> Markup:
        """In the order of the first component's ranks."""
        if self.last.empty:
            return Markup("")
        ranks = self.last.sort_values(self.last.columns[0], kind="stable")
        truth = self.items["truth"].astype(float).round().astype("Int64")
        ranks.insert(0, "True rank", truth, allow_duplicates=True)
        ranks.insert(0, "Name", self.items["name"], allow_duplicates=True)
        if (targeted := self.items["targeted_by"]).notna().any():
            ranks.insert(ranks.shape[1], "Target of", targeted.fillna(""), allow_duplicates=True)
        return page.table(ranks) + page.note(
            f"Each component's last ranks, from 1 at the top to {len(ranks):,}."
        )
