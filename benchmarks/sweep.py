"""A sweep's throughput with two jobs against one, and a run's memory against its length.

Throughput is wall time, start-up included, so it needs two idle cores.
"""

import argparse
import resource
import sys
import time
from tempfile import TemporaryDirectory

from timing import verdict

from crowdproof.scenarios.studies import sweep


def market(days: int) -> dict:
    """50,000 answers a day."""
    return {
        "duration": f"{days}d",
        "environment": {
            "kind": "labeling",
            "tasks": {"per_day": 10_000},
            "tasks_per_hit": 10,
            "redundancy": 5,
        },
        "populations": {
            "crowd": {"size": 500, "fallibility": {"beta": {"a": 3, "b": 17}}},
            "ring": {"intent": "malicious", "share": 0.1},
        },
        "components": {"ds": {"kind": "dawid_skene", "every": "1d", "window": "1d"}},
    }


def timed(days: int, seeds: int, jobs: int) -> tuple[float, float]:
    """The seconds that a sweep takes, and the median for one of its runs."""
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        result = sweep(market(days), folder, seeds=seeds, jobs=jobs, figures=False)
        seconds = time.perf_counter() - start
        assert result.failures.empty, result.failures["error"].tolist()
        return seconds, result.runs["seconds"].median()


def workers_peak(days: int) -> float:
    """The most memory that any worker so far has taken."""
    timed(days, seeds=1, jobs=1)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=40, help="the length of a run")
    parser.add_argument("--runs", type=int, default=12)
    options = parser.parse_args()
    short, long = workers_peak(options.days), workers_peak(5 * options.days)
    flat = verdict("peak memory of a run five times as long", long / short, 1.2, at_most=True)
    seconds = {}
    for jobs in (1, 2):
        seconds[jobs], each = timed(options.days, options.runs, jobs)
        print(f"--jobs {jobs}: {options.runs} runs of {each:.1f} s in {seconds[jobs]:.1f} s")
    return verdict("throughput of two jobs over one", seconds[1] / seconds[2], 1.7) and flat


if __name__ == "__main__":
    sys.exit(not main())
