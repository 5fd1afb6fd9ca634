"""Optimal semi-matchings (Harvey, Ladner, Lovász and Tamir 2006), by divide and conquer over
maximum flows (Fakcharoenphol, Laekhanukit and Nanongkai 2014).

A matching is optimal when no chain of hand-overs leads from a worker to one with two jobs fewer.
A round pushes jobs from the workers above a middle load to those below it. The workers that an
overloaded one can still reach then have nothing more to trade with the rest, so each side is a
smaller problem. All such parts are solved in one flow.
"""

import numpy as np
from scipy import sparse

from ....core.arrays import Bools, Ints, compact


def optimal_semi_matching(job: Ints, worker: Ints, rng: np.random.Generator) -> Ints:
    """A worker for each job, along the edges (job, worker), with the least sum of d(d + 1) / 2
    over the workers' loads d. Jobs are numbered without gaps. `rng` chooses among optima."""
    n_workers = int(worker.max()) + 1
    holder = _first_guess(job, worker, rng)
    part = np.zeros(n_workers, dtype=np.int64)
    while True:
        load = np.bincount(holder, minlength=n_workers)
        least, most = np.full(n_workers, len(holder)), np.zeros(n_workers, dtype=np.int64)
        np.minimum.at(least, part, load)
        np.maximum.at(most, part, load)
        uneven = (most - least > 1)[part]
        if not uneven.any():
            return holder
        useful = uneven[worker] & (part[worker] == part[holder[job]])
        job, worker = job[useful], worker[useful]
        excess = np.where(uneven, load - ((least + most) // 2)[part], 0)
        _, part = compact(2 * part + _hand_over(job, worker, holder, excess))


def _first_guess(job: Ints, worker: Ints, rng: np.random.Generator) -> Ints:
    """Each job to a random one of its workers, more likely one with few edges."""
    waits = rng.standard_exponential(len(job)) * np.bincount(worker)[worker]
    shortest = np.full(int(job.max()) + 1, np.inf)
    np.minimum.at(shortest, job, waits)
    first = waits == shortest[job]
    holder = np.empty(len(shortest), dtype=np.int64)
    holder[job[first]] = worker[first]
    return holder


def _hand_over(job: Ints, worker: Ints, holder: Ints, excess: Ints) -> Bools:
    """Move all the jobs that can go from a positive excess to a negative one, in place.
    Returns the workers that can be reached from an excess that is left."""
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    offered = worker != holder[job]
    jobs, node = compact(job[offered])
    n_workers = len(excess)
    source, sink = n_workers + len(jobs), n_workers + len(jobs) + 1
    over, under = np.flatnonzero(excess > 0), np.flatnonzero(excess < 0)
    tails = [holder[jobs], n_workers + node, np.full(len(over), source), under]
    heads = [n_workers + np.arange(len(jobs)), worker[offered], over, np.full(len(under), sink)]
    sizes = [np.ones(len(jobs) + len(node)), excess[over], -excess[under]]
    capacity, tail, head = (np.concatenate(a).astype(np.int32) for a in (sizes, tails, heads))
    network = sparse.csr_array((capacity, (tail, head)), shape=(sink + 1, sink + 1))
    flow = maximum_flow(network, source, sink).flow

    edges = flow.tocoo()
    taken = (edges.data > 0) & (edges.row >= n_workers) & (edges.row < source)
    holder[jobs[edges.row[taken] - n_workers]] = edges.col[taken]
    reached = np.zeros(sink + 1, dtype=bool)
    reached[breadth_first_order(network - flow, source, return_predecessors=False)] = True
    return reached[:n_workers]
