"""Answers a second, against bare SimPy and against the same model written the usual way.

1,000 workers give about 2M answers, with the trace written and no component.
"""

import random
import sys
import tempfile
from collections import deque
from pathlib import Path

import pandas as pd
import simpy
from timing import best_seconds, verdict

from crowdproof.scenarios import run

DAY = 86_400
WORKERS, DAYS, TASKS_PER_DAY, REDUNDANCY = 1000, 10, 42_000, 5
SITTINGS, TASKS_PER_SITTING, TIMEOUTS = 4, 100, 1_000_000


def bare_simpy() -> int:
    def wait(env: simpy.Environment, delay: float):
        while True:
            yield env.timeout(delay)

    env = simpy.Environment()
    for _ in range(WORKERS):
        env.process(wait(env, 1.0))
    env.run(until=TIMEOUTS / WORKERS)
    return TIMEOUTS


def crowdproof(tasks_per_hit: int) -> int:
    activity = {
        "sittings_per_day": SITTINGS,
        "hits_per_sitting": TASKS_PER_SITTING // tasks_per_hit,
        "seconds_per_task": {"lognormal": {"median": 7, "sigma": 0.5}},
    }
    scenario = {
        "duration": f"{DAYS}d",
        "environment": {
            "kind": "labeling",
            "tasks": {"per_day": TASKS_PER_DAY},
            "tasks_per_hit": tasks_per_hit,
            "redundancy": REDUNDANCY,
        },
        "populations": {
            "crowd": {
                "size": 800,
                "fallibility": {"beta": {"a": 3, "b": 17}},
                "activity": activity,
            },
            "ring": {"size": 200, "intent": "malicious", "disguise": 0.2, "activity": activity},
        },
    }
    with tempfile.TemporaryDirectory() as folder:
        metrics = run(scenario, folder).metrics
    return int(metrics.loc[metrics["metric"] == "answers", "value"].iloc[-1])


def usual_way(tasks_per_hit: int) -> int:
    """A generator an agent, a list of rows, and one Parquet file at the end."""
    env, rng = simpy.Environment(), random.Random(0)
    hits, rows = deque(), []

    def requester():
        first = 0
        while True:
            tasks = [(first + n, rng.randrange(2)) for n in range(tasks_per_hit)]
            hits.append((tasks, set()))
            first += tasks_per_hit
            yield env.timeout(DAY * tasks_per_hit / TASKS_PER_DAY)

    def worker(agent: int, malicious: bool):
        error = 0 if malicious else rng.betavariate(3, 17)
        pace = 7 * rng.lognormvariate(0, 0.5)
        while True:
            yield env.timeout(rng.expovariate(SITTINGS / DAY))
            for _ in range(TASKS_PER_SITTING // tasks_per_hit):
                hit = next((hit for hit in hits if agent not in hit[1]), None)
                if hit is None:
                    break
                tasks, takers = hit
                takers.add(agent)
                if len(takers) == REDUNDANCY:
                    hits.remove(hit)
                seconds = pace * rng.lognormvariate(0, 0.73)
                yield env.timeout(seconds * len(tasks))
                for item, truth in tasks:
                    answer = 1 - truth if rng.random() < error else truth
                    disguised = malicious and rng.random() < 0.2
                    if malicious and not disguised:
                        answer = 1 - answer
                    rows.append(
                        (
                            env.now,
                            agent,
                            "answer",
                            item,
                            answer,
                            answer == truth,
                            disguised,
                            seconds,
                        )
                    )

    env.process(requester())
    for agent in range(WORKERS):
        env.process(worker(agent, agent >= 800))
    env.run(until=DAYS * DAY)
    columns = ["time", "agent", "event", "item", "answer", "correct", "disguised", "seconds"]
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(rows, columns=columns).to_parquet(Path(folder, "events.parquet"))
    return len(rows)


def main() -> bool:
    counts = {}
    jobs = {
        "bare SimPy": bare_simpy,
        "20 tasks a HIT": lambda: crowdproof(20),
        "the usual way": lambda: usual_way(20),
        "1 task a HIT": lambda: crowdproof(1),
    }
    seconds = best_seconds(
        {name: lambda name=name: counts.update({name: jobs[name]()}) for name in jobs}
    )
    rate = {name: counts[name] / seconds[name] for name in jobs}
    for name in jobs:
        print(f"{name}: {counts[name]:,} in {seconds[name]:.2f} s, {rate[name]:,.0f} a second")
    ratios = [
        ("20 tasks a HIT", "bare SimPy", 1.5),
        ("20 tasks a HIT", "the usual way", 3),
        ("1 task a HIT", "bare SimPy", 0.1),
    ]
    verdicts = [
        verdict(f"{ours} / {theirs}", rate[ours] / rate[theirs], target)
        for ours, theirs, target in ratios
    ]
    return all(verdicts)


if __name__ == "__main__":
    sys.exit(not main())
