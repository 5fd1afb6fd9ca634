"""What choosing, drift and wages cost: processor time against the same run without them."""

import sys
import time

from crowdproof.scenarios import Simulation, load_scenario

CHOICES = {
    "by a component": {"kind": "ranked", "by": "chart"},
    "by answers": {"kind": "ranked", "by": "answers"},
}
MARKETS = {
    "batch, 1 task a turn": ({"tasks": {"count": 1000}}, {"size": 10_000, "workload": 100}),
    "batch, 20 tasks a turn": (
        {"tasks": {"count": 20_000}, "tasks_per_hit": 20},
        {"size": 2000, "workload": 500},
    ),
    "stream that keeps up": (
        {"tasks": {"per_day": 10_000}, "tasks_per_hit": 5},
        {"size": 1000},
    ),
    "stream with a backlog": (
        {"tasks": {"per_day": 20_000}, "tasks_per_hit": 5},
        {"size": 500},
    ),
}


def timed(scenario, changes=None):
    settings = load_scenario(scenario, changes)
    began = time.process_time()
    model = Simulation(settings)
    model.run_to(model.duration)
    return time.process_time() - began, model.world.answers_given


def choosing():
    for name, (environment, crowd) in MARKETS.items():
        scenario = {
            "duration": "20d",
            "environment": {"kind": "labeling", "answer_type": "scale", **environment},
            "populations": {"crowd": crowd | {"fallibility": 0.3}},
            "components": {"chart": {"kind": "mean", "every": "1d"}},
        }
        plain, answers = timed(scenario)
        for way, chooses in CHOICES.items():
            ratio = timed(scenario, {"populations.crowd.chooses": chooses})[0] / plain
            print(f"{name}, {answers:,} answers, {way}: {ratio:.1f} times")


def year():
    still = {
        "duration": "1y",
        "environment": {
            "kind": "labeling",
            "tasks": {"per_day": 1000, "prior": [0.9, 0.1]},
            "tasks_per_hit": 10,
            "redundancy": 3,
            "reward": 0.5,
        },
        "populations": {"crowd": {"size": 200, "fallibility": 0.2}},
        "components": {"vote": {"kind": "majority_vote", "window": "1d"}},
    }
    drift = {"environment.tasks.prior": [0.5, 0.5], "environment.tasks.difficulty": 1}
    moving = {
        "populations.crowd.reservation_wage": {"lognormal": {"median": 4, "sigma": 0.5}},
        "populations.crowd.arrivals_per_day": 4,
        "populations.crowd.lifetime": {"gamma": {"shape": 1, "scale": "50d"}},
        "timeline": [{"at": "10d", "ramp": "300d", "set": drift}],
    }
    (plain, answers), (seconds, moved) = timed(still), timed(still, moving)
    print(f"a year, {answers:,} and {moved:,} answers: {seconds / plain:.2f} times")


if __name__ == "__main__":
    timed("ratings", {"duration": "24d"})  # Imports do not count.
    for part in sys.argv[1:] or ["choosing", "year"]:
        {"choosing": choosing, "year": year}[part]()
