import pytest


@pytest.fixture
def busy(market):
    """Uses everything that holds state: churn, drift, gold, audits, actions and each entry."""
    market["environment"] |= {"gold": "10%", "approval_delay": "1d", "hit_lifetime": "1d"}
    market["populations"]["crowd"] |= {
        "arrivals_per_day": 5,
        "lifetime": {"lognormal": {"median": "6d", "sigma": 1}},
        "drift": {"learning": 0.1, "fatigue": 0.5},
        "activity": {"abandons": 0.05, "rhythm": [0, 1, 3, 1]},
    }
    market["timeline"] = [
        {
            "name": "peak",
            "at": "1d",
            "for": "1d",
            "ramp": "6h",
            "population": "ring",
            "set": {"share": 0.5},
        },
        {
            "at": "2d 6h",
            "for": "12h",
            "population": "crowd",
            "move": {"share": "20%", "to": "ring"},
        },
        {"at": "3h", "every": "1d", "for": "2h", "population": "crowd", "arrive": 3},
        {"at": "2d", "set": {"components.ds.action": "ban", "environment.tasks.per_day": 300}},
    ]
    market["components"] = {
        "vote": {"kind": "majority_vote", "every": "1d", "window": "1d", "audits": 3},
        "ds": {
            "kind": "dawid_skene",
            "every": "10h",
            "window": "20h",
            "action": "reject",
            "warm_start": True,
        },
    }
    return market
