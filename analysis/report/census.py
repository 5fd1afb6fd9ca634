"""What a report needs to know about a run's agents, from one pass over its events."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..detection import Detection
from ..lives import SUGGESTED
from ..measures import gathered, right_and_wrong
from ..run import Run

COUNTS = (
    "rows",
    "answers",
    "right",
    "wrong",
    "disguised",
    "rejections",
    "suspensions",
    "bans",
    "turns",
    "dropped",
    "shown",
    "followed",
)
"""Of an agent's `turns`, so many were `dropped`: a component rejected them. For so many of its
answers it was `shown` one by the platform, and it `followed` by giving the same."""


@dataclass(frozen=True)
class Census:
    run: Run
    agents: pd.DataFrame
    """As they joined, with the `COUNTS`, what they `earned`, the time of their `last` event,
    and those of the answers with which they `began` and `ended`."""
    stints: pd.DataFrame
    """The same for each agent under each `population` and `intent` that it had."""
    trust: pd.DataFrame
    """Each `component`'s last `score` for each `agent`, and its `time`."""
    dropped: "pd.Series[str]"
    """By assignment, the component that rejected it."""
    detection: Detection

    @classmethod
    def of(cls, run: Run) -> "Census":
        drops = run.table("events", ["assignment", "component"], event="reject").dropna()
        dropped = drops.drop_duplicates("assignment").set_index("assignment")["component"]

        def tally(rows: pd.DataFrame) -> pd.DataFrame:
            answers = (rows["event"] == "answer").to_numpy()
            right, wrong = right_and_wrong(rows)
            # A turn is written whole, so it never spans two pieces.
            turn = rows["assignment"].where(answers)
            opens = (turn.notna() & ~turn.duplicated()).to_numpy()
            shown, followed = _shown_and_followed(rows)
            return rows.assign(
                rows=1,
                answers=answers,
                right=answers & right,
                wrong=answers & wrong,
                disguised=rows["disguised"].to_numpy(bool, na_value=False),
                rejections=rows["event"] == "reject",
                suspensions=rows["event"] == "suspend",
                bans=rows["event"] == "ban",
                turns=opens,
                dropped=opens & turn.isin(dropped.index).to_numpy(bool),
                shown=shown,
                followed=followed,
                earned=rows.get("earned", 0.0),
                last=rows["time"],
                began=rows["time"].where(answers),
                ended=rows["time"].where(answers),
            )

        how = dict.fromkeys([*COUNTS, "earned"], "sum")
        how |= {"last": "max", "began": "min", "ended": "max"}
        columns = ["time", "agent", "event", "correct", "disguised", "assignment"]
        stored = run.table("events", agent=[])
        columns += ["answer", SUGGESTED] * (SUGGESTED in stored) + ["earned"] * ("earned" in stored)
        pieces = map(tally, run.chunks("events", columns, attach=True))
        stints = gathered(pieces, ["agent", "population", "intent"], **how).dropna(subset="agent")
        totals = stints.groupby("agent").agg(how)
        agents = run.agents
        agents = agents.drop(columns=agents.columns.intersection(list(how))).join(
            totals, on="agent"
        )
        scores = run.chunks("scores", ["time", "component", "agent", "score"])
        return cls(
            run,
            agents.fillna(dict.fromkeys([*COUNTS, "earned"], 0)).astype(dict.fromkeys(COUNTS, int)),
            stints,
            gathered(scores, ["component", "agent"], score="last", time="max"),
            dropped,
            Detection.of(run),
        )

    @property
    def accounts(self) -> pd.DataFrame:
        """The agents, without the attackers who only run others."""
        return self.agents[~self.agents["agent"].isin(self.agents["owner"].dropna())]

    def populations(self) -> pd.DataFrame:
        """A row for each population and intent. An agent counts in each that it has had.

        Of its `agents`, the `active` gave an answer, and those who got `through` had a turn kept.
        """
        keys = ["population", "intent"]
        members = pd.concat([self.agents[["agent", *keys]], self.stints[["agent", *keys]]])
        members = members[members["agent"].isin(self.accounts["agent"])].drop_duplicates()
        sizes = members.groupby(keys, sort=False).size().rename("agents").reset_index()
        stints = self.stints.assign(
            active=self.stints["answers"] > 0, through=self.stints["turns"] > self.stints["dropped"]
        )
        counts = stints.groupby(keys)[["active", "through", *COUNTS]].sum()
        sizes = sizes.join(counts, on=keys).join(stints.groupby(keys)["earned"].sum(), on=keys)
        return sizes.fillna(0).astype(dict.fromkeys(counts, int))


def _shown_and_followed(rows: pd.DataFrame) -> tuple[Any, Any]:
    if SUGGESTED not in rows:
        return False, False
    suggested, answers = rows[SUGGESTED].astype(object), rows["answer"].astype(object)
    return suggested.notna(), suggested.notna() & (suggested == answers)
