"""What agents' traits were at any time: those they joined with, and then their `change` events."""

from typing import Any

import numpy as np
import pandas as pd

TRAITS = ("population", "intent", "strategy", "knowledge", "fallibility", "disguise")
_NUMBERS = ("fallibility", "disguise")


class History:
    def __init__(self, agents: pd.DataFrame, changes: pd.DataFrame) -> None:
        self._agents = agents.set_index("agent")
        self._changes = changes.dropna(subset="agent").astype({"agent": "int64"})
        self._changes = self._changes.sort_values("time", kind="stable")
        self._traits: dict[str, tuple[Any, pd.DataFrame]] = {}

    def ever_in(self, populations: frozenset[str]) -> frozenset[int]:
        joined = self._agents.index[self._agents["population"].isin(populations)]
        moves = self._changes[self._changes["field"] == "population"]
        return frozenset([*joined, *moves["agent"][moves["value"].isin(populations)]])

    def at(self, rows: pd.DataFrame, trait: str) -> pd.Series:
        """The trait of each row's agent at the row's time. Text comes as categories."""
        values, changes = self._values(trait)
        agents = rows["agent"].to_numpy("int64", na_value=-1)
        places = self._agents.index.get_indexer(pd.Index(agents))
        changed = np.flatnonzero(np.isin(agents, changes["agent"]))
        if len(changed):
            times = rows["time"].to_numpy()[changed]
            # At one instant, components act before the timeline does, and agents after it.
            early = rows["component"].notna().to_numpy()[changed]
            times = np.where(early, np.nextafter(times, -np.inf), times)
            asked = pd.DataFrame({"time": times, "agent": agents[changed], "row": changed})
            found = pd.merge_asof(asked.sort_values("time"), changes, "time", by="agent").dropna()
            places[found["row"]] = found["place"]
        return pd.Series(values.take(places, allow_fill=True), rows.index, name=trait)

    def _values(self, trait: str) -> tuple[Any, pd.DataFrame]:
        """Each agent's first value and then each later one; and the later ones' places in that."""
        if trait not in self._traits:
            joined, changes = self._agents[trait], self._changes[self._changes["field"] == trait]
            values = pd.concat([joined.astype(object), changes["value"].astype(object)])
            self._traits[trait] = (
                values.astype("float64" if trait in _NUMBERS else "category").array,
                changes[["time", "agent"]].assign(place=len(joined) + np.arange(len(changes))),
            )
        return self._traits[trait]
