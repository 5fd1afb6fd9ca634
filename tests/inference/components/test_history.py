"""A component that skips the closed items gives what fitting everything would."""

import pandas as pd
import pytest

from crowdproof.inference.components import Inference

HIJACK = {"at": "2d", "for": "1d", "population": "crowd", "move": {"count": 9, "to": "ring"}}
AIM = {"at": "2d", "population": "ring", "set": {"strategy": {"kind": "targeted", "targets": 0.3}}}
REJECT = {"at": "3d", "set": {"components.vote.action": "reject"}}


@pytest.mark.parametrize("timeline", [[], [HIJACK], [AIM], [REJECT]])
def test_the_vote_gives_the_same_tables(market, simulate, monkeypatch, timeline):
    market |= {
        "timeline": timeline,
        "components": {"vote": {"kind": "majority_vote", "every": "5h"}},
    }
    market["environment"] |= {"gold": "10%", "redundancy": 4}
    market["populations"]["crowd"] |= {"arrivals_per_day": 5, "lifetime": "2d"}
    quick = simulate(market)
    if not timeline:
        assert len(quick.operator.scheduled["vote"].history.open) < quick.world.answers_given / 4
    monkeypatch.setattr(Inference, "incremental", False)
    whole = simulate(market)
    for name in ("events", "scores", "estimates", "metrics"):
        pd.testing.assert_frame_equal(quick.table(name), whole.table(name), rtol=1e-12)


def test_the_mean_has_the_same_errors(market, simulate, monkeypatch):
    market["environment"]["answer_type"] = "number"
    market["components"] = {"mean": {"kind": "mean", "every": "5h"}}
    quick = simulate(market)
    assert quick.operator.scheduled["mean"].history.metrics
    monkeypatch.setattr(Inference, "incremental", False)
    pd.testing.assert_frame_equal(quick.table("metrics"), simulate(market).table("metrics"))
