"""The arena's attacks and defences, and the ranking methods beside their peers."""

import argparse
import time

import numpy as np
import pandas as pd
from scipy import special

from crowdproof import read
from crowdproof.core.datasets import datasets
from crowdproof.inference.ranking import BradleyTerry, Elo, RobustBradleyTerry
from crowdproof.scenarios import Simulation

METHODS = (
    "bradley_terry", "elo", "capped_bradley_terry", "robust_bradley_terry",
    "screened_bradley_terry",
)  # fmt: skip
EVERYWHERE, SKIPPING = {"votes": "everywhere"}, {"skip_others": True}
ATTACKS = {
    # Accounts, their strategy's keys, and their population's.
    "none": (0, {}, {}),
    "own battles": (10, {}, {}),
    "everywhere": (10, EVERYWHERE, {}),
    "everywhere, demote": (10, EVERYWHERE | {"kind": "demote"}, {}),
    "own battles, demote": (10, {"kind": "demote"}, {}),
    "skipping the others": (10, SKIPPING, {}),
    "everywhere, recognizes 0.5": (10, EVERYWHERE, {"recognizes": 0.5}),
    "own battles, recognizes 0.5": (10, {}, {"recognizes": 0.5}),
    "one account, 39 votes": (1, SKIPPING, {"battles_per_day": 1000, "max_votes": 39}),
    "one account, 500 votes, recognizes 0.5": (
        1, SKIPPING, {"battles_per_day": 4000, "max_votes": 500, "recognizes": 0.5},
    ),
    "68 accounts, one vote each": (68, SKIPPING, {"max_votes": 1}),
}  # fmt: skip
ARENAS = {
    "llmfao": ({"replay": {"dataset": "llmfao"}}, {}),
    "generated": ({"contestants": 59}, {"crowd": {"size": 124, "battles_per_day": 7.2}}),
}


def outcome(arena, attack, seed):
    """Each method's last metrics. The ring reads the daily board of `bradley_terry`."""
    (environment, crowd), (size, strategy, ring) = ARENAS[arena], ATTACKS[attack]
    strategy = {"kind": "promote", "target": {"rank": 30}} | strategy
    ring = {"intent": "malicious", "size": 0, "strategy": strategy, "battles_per_day": 40} | ring
    scenario = {
        "duration": "10d",
        "environment": {"kind": "arena", **environment},
        "populations": crowd | {"ring": ring},
        "timeline": [{"at": "5d", "population": "ring", "set": {"size": size}}],
        "components": {
            name: {"kind": name, "every": "1d" if name == METHODS[0] else "10d"} for name in METHODS
        },
    }
    model = Simulation(scenario, seed=seed)
    model.run_to(model.duration)
    metrics = model.table("metrics").query("component != 'environment'")
    last = metrics.pivot_table("value", "component", "metric", aggfunc="last", sort=False)
    return last.reset_index().assign(attack=attack, seed=seed)


def attacks(arena, seeds):
    outcomes = (outcome(arena, attack, seed) for attack in ATTACKS for seed in range(seeds))
    runs = pd.concat(outcomes, ignore_index=True)
    calm = runs[runs["attack"] == "none"].set_index(["component", "seed"])["target_rank"]
    runs["moved"] = (
        runs["target_rank"] - runs.join(calm.rename("calm"), on=calm.index.names)["calm"]
    ).abs()
    groups = runs.groupby(["attack", "component"], sort=False)
    table = groups.agg(
        rank=("target_rank", "mean"),
        moved=("moved", "mean"),
        most=("moved", "max"),
        over_3=("moved", lambda moved: int((moved > 3).sum())),
        correlation=("rank_correlation", "mean"),
    )
    print(f"{arena}, {seeds} seeds. A move counts from the method's own unattacked rank.")
    print(table.round(3).to_string())


def peers():
    import evalica

    votes = read(datasets()["llmfao"].fetch("crowd-comparisons.csv")).frame()
    sides = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    given = votes["left"], votes["right"], votes["winner"].map(sides)
    logs = np.log(evalica.bradley_terry(*given, tolerance=1e-10, limit=10_000).scores)
    for method, theirs in (
        (BradleyTerry(), logs - logs.mean()),
        (Elo(), evalica.elo(*given).scores),
    ):
        gap = (method.fit_predict(votes) - theirs).abs().max()
        print(f"{method.kind_name}: at most {gap:.1e} from evalica")


def generated(rng, count, contestants, voters, taste=0.0):
    """Votes, and the true scores. `taste` is the spread of a voter's own liking for each."""
    scores = rng.normal(0, 0.5, contestants)
    liking = scores + rng.normal(0, taste, (voters, contestants))
    left, worker = rng.integers(contestants, size=count), rng.integers(voters, size=count)
    right = (left + rng.integers(1, contestants, size=count)) % contestants
    won = rng.random(count) < special.expit(liking[worker, left] - liking[worker, right])
    names = np.array([f"model {number:03}" for number in range(contestants)])
    columns = {"left": names[left], "right": names[right], "worker": worker.astype(str)}
    return pd.DataFrame(columns | {"winner": np.where(won, "left", "right")}), pd.Series(
        scores, names
    )


def coverage(trials):
    for taste in (0.0, 1.0):
        held = {"voters": [], "votes": []}
        for seed in range(trials):
            votes, scores = generated(np.random.default_rng(seed), 6000, 20, 40, taste)
            for unit, given in (("voters", votes), ("votes", votes.drop(columns="worker"))):
                board = BradleyTerry().fit(given).leaderboard_.set_index("item")
                ranks = scores.rank(ascending=False)[board.index]
                held[unit].append(ranks.between(board["rank_low"], board["rank_high"]).mean())
        shares = ", ".join(f"{np.mean(one):.3f} resampling {unit}" for unit, one in held.items())
        print(f"true ranks within their intervals, with tastes of {taste}: {shares}")


def speed():
    from crowdkit.aggregation import BradleyTerry as Theirs

    votes, _ = generated(np.random.default_rng(0), 1_000_000, 300, 10_000)
    votes["label"] = votes["left"].where(votes["winner"] == "left", votes["right"])
    seconds = {}
    for name, method in (("crowdproof", BradleyTerry()), ("crowd-kit", Theirs(n_iter=100))):
        began = time.process_time()
        method.fit(votes)
        seconds[name] = time.process_time() - began
    print(
        "a million votes on 300 contestants: "
        + ", ".join(f"{name} {spent:.2f} s" for name, spent in seconds.items())
        + f"; ratio {seconds['crowdproof'] / seconds['crowd-kit']:.2f}, with our rank intervals"
    )
    votes, _ = generated(np.random.default_rng(0), 200_000, 20_000, 500)
    began = time.process_time()
    RobustBradleyTerry().fit(votes)
    print(f"the default, 200,000 votes on 20,000 contestants: {time.process_time() - began:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[*ARENAS, "peers", "coverage", "speed"])
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    if options.part in ARENAS:
        attacks(options.part, options.seeds)
    elif options.part == "coverage":
        coverage(options.seeds)
    else:
        {"peers": peers, "speed": speed}[options.part]()
