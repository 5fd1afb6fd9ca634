"""Shared by the benchmarks. Figures are ratios within one run, so they carry across machines."""

import gc
import time
from collections.abc import Callable, Mapping


def best_seconds(jobs: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """Each job's least processor time. The jobs take turns, so a busy spell hits all alike."""
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(rounds):
        for name, job in jobs.items():
            gc.collect()
            start = time.process_time()
            job()
            best[name] = min(best[name], time.process_time() - start)
    return best


def verdict(name: str, value: float, target: float, *, at_most: bool = False) -> bool:
    met = value <= target if at_most else value >= target
    bound = "at most" if at_most else "at least"
    print(f"{name}: {value:.3g} ({bound} {target:g}: {'met' if met else 'MISSED'})")
    return met
