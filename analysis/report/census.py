"""What a report needs to know about a run's agents, from one pass over its events."""

from dataclasses import dataclass

import pandas as pd

from ..measures import Bins, answers_by_intent, gathered, right_and_wrong
from ..run import Run

COUNTS = ("rows", "answers", "right", "wrong", "disguised", "rejections", "bans")


@dataclass(frozen=True)
class Census:
    run: Run
    agents: pd.DataFrame
    """As they joined, with the `COUNTS` and the time of their `last` event."""
    stints: pd.DataFrame
    """The same for each agent under each `population` and `intent` that it had."""
    trust: pd.DataFrame
    """Each `component`'s last `score` for each `agent`, and its `time`."""
    bins: Bins
    by_intent: pd.DataFrame
    """Answers in each of the bins."""

    @classmethod
    def of(cls, run: Run) -> "Census":
        bins, counts = Bins.over(*run.span, most=120), []

        def tally(rows: pd.DataFrame) -> pd.DataFrame:
            rows = rows.assign(bin=bins.of(rows["time"]), rows=1)
            counts.append(gathered([rows], ["bin", "event", "intent"], rows="sum"))
            answers = (rows["event"] == "answer").to_numpy()
            right, wrong = right_and_wrong(rows)
            return rows.assign(
                answers=answers,
                right=answers & right,
                wrong=answers & wrong,
                disguised=rows["disguised"].to_numpy(bool, na_value=False),
                rejections=rows["event"] == "reject",
                bans=rows["event"] == "ban",
                last=rows["time"],
            )

        how = dict.fromkeys(COUNTS, "sum") | {"last": "max"}
        columns = ["time", "agent", "event", "correct", "disguised", "population", "intent"]
        pieces = map(tally, run.chunks("events", columns))
        stints = gathered(pieces, ["agent", "population", "intent"], **how).dropna(subset="agent")
        totals = stints.groupby("agent").agg(how)
        agents = run.agents.join(totals, on="agent").fillna(dict.fromkeys(COUNTS, 0))
        events = gathered(counts, ["bin", "event", "intent"], rows="sum")
        scores = run.chunks("scores", ["time", "component", "agent", "score"])
        return cls(
            run,
            agents.astype(dict.fromkeys(COUNTS, int)),
            stints,
            gathered(scores, ["component", "agent"], score="last", time="max"),
            bins,
            answers_by_intent(events.rename(columns={"rows": "count"}), bins),
        )

    def populations(self) -> pd.DataFrame:
        """A row for each population and intent. An agent counts in each that it has had."""
        keys = ["population", "intent"]
        members = pd.concat([self.agents[["agent", *keys]], self.stints[["agent", *keys]]])
        members = members[~members["agent"].isin(self.agents["owner"].dropna())].drop_duplicates()
        sizes = members.groupby(keys, sort=False).size().rename("agents").reset_index()
        counts = self.stints.groupby(keys)[list(COUNTS)].sum()
        return sizes.join(counts, on=keys).fillna(0).astype(dict.fromkeys(COUNTS, int))
