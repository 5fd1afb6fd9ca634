import math
from collections import Counter

import numpy as np

from crowdproof.scenarios.search.race import Race


def raced(*batches, **harms):
    """Each keyword is a behaviour, with its harm for each seed's place."""
    runs = Counter()

    def measure(behaviours, places):
        runs.update({one["name"]: len(places) for one in behaviours})
        return [[harms[one["name"]](place) for place in places] for one in behaviours]

    race = Race(measure)
    for names in batches or [harms]:
        race.enter([{"name": name} for name in names])
        race.check_leaders()
    return (race.winner() or {}).get("name"), runs


def test_luck_on_the_first_seeds_does_not_win():
    lucky = {f"lucky{n}": lambda seed, n=n: (seed < 3) * (1 + n / 100) for n in range(6)}
    assert raced(steady=lambda seed: 0.5, **lucky)[0] == "steady"


def test_hard_first_seeds_do_not_keep_a_newcomer_out():
    early = {name: lambda seed: 0.1 if seed < 3 else 0.5 for name in "abcde"}
    winner, _ = raced("abcde", "z", **early, z=lambda seed: 0.2 if seed < 3 else 0.9)
    assert winner == "z"


def test_only_close_rivals_get_many_seeds():
    noise = np.random.default_rng(0).normal(size=(3, 100))
    _, runs = raced(a=noise[0].item, b=noise[1].item, c=lambda seed: noise[2, seed] - 3)
    assert runs["a"] == runs["b"] > 30 > runs["c"]


def test_a_repeat_is_not_measured_again_unless_it_may_be_chance():
    winner, runs = raced(first=float, same=float)
    assert (winner, runs["same"]) == ("first", 3)
    assert raced(often=lambda seed: float(seed < 6), always=lambda seed: 1.0)[0] == "always"


def test_one_failed_run_rules_a_behaviour_out():
    def fails(seed):
        return math.nan if seed == 7 else 9.0

    assert raced(fails=fails, mild=float)[0] == "mild"
    assert raced(fails=fails)[0] is None
