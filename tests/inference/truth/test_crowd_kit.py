import sys

import numpy as np
import pandas as pd
import pytest

from crowdproof.core.errors import InputError
from crowdproof.inference.truth import CrowdKit, DawidSkene, OneCoin
from crowdproof.scenarios import load_scenario

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:crowdkit")


@pytest.fixture
def peer():
    return pytest.importorskip("crowdkit.aggregation")


@pytest.fixture
def answers():
    rng = np.random.default_rng(0)
    task, worker = np.divmod(np.arange(700), 7)
    label = (task % 2) ^ (rng.random(700) < 0.05 + 0.05 * worker)
    return pd.DataFrame({"task": task, "worker": worker, "label": label})


def test_without_crowd_kit_the_message_says_how_to_get_it(monkeypatch, market):
    monkeypatch.setitem(sys.modules, "crowdkit", None)
    market["components"] = {"glad": {"kind": "crowdkit", "aggregator": "GLAD"}}
    with pytest.raises(InputError, match="pip install crowd-kit"):
        load_scenario(market)


@pytest.mark.slow
class TestWithCrowdKit:
    @pytest.mark.parametrize("name", ["DawidSkene", "GLAD", "KOS", "MACE", "MMSR"])
    def test_the_labels_are_the_aggregators_own(self, peer, answers, name):
        options = {"n_iter": 3} | ({"n_restarts": 1} if name == "MACE" else {})
        theirs = getattr(peer, name)(**options).fit_predict(answers)
        ours = CrowdKit(aggregator=name, settings=options).fit_predict(answers)
        assert ours.to_dict() == theirs.to_dict()

    @pytest.mark.parametrize("name", ["Wawa", "ZeroBasedSkill"])
    def test_aggregators_that_lean_on_scikit_learn_run(self, peer, answers, name):
        labels = CrowdKit(aggregator=name).fit_predict(answers)
        assert (labels == labels.index % 2).mean() > 0.9

    def test_gold_reaches_an_aggregator_that_takes_it(self, peer, answers):
        method = CrowdKit(aggregator="GoldMajorityVote")
        with pytest.raises(InputError, match="needs gold"):
            method.fit(answers)
        labels = method.fit_predict(answers, {task: task % 2 for task in range(20)})
        assert (labels == labels.index % 2).mean() > 0.9

    def test_our_em_gives_crowd_kits_probabilities(self, peer, answers):
        for ours, theirs in ((DawidSkene, peer.DawidSkene), (OneCoin, peer.OneCoinDawidSkene)):
            found = ours(max_iter=5, tol=0, smoothing=1e-10).fit(answers).probabilities_
            expected = theirs(5, -np.inf).fit_predict_proba(answers)
            np.testing.assert_allclose(found, expected.sort_index()[[0, 1]], atol=1e-6)

    def test_it_is_a_component(self, peer, market, simulate, final):
        market["components"]["peer"] = {"kind": "crowdkit", "aggregator": "MajorityVote"}
        model = simulate(market)
        assert final(model, "peer", "accuracy") == pytest.approx(
            final(model, "vote", "accuracy"), abs=0.01
        )

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"aggregator": "Glad"}, "Did you mean 'GLAD'"),
            ({"aggregator": "ROVER"}, "no aggregator of class labels"),
            ({"aggregator": "base"}, "no aggregator of class labels"),
            ({"aggregator": "GLAD", "settings": {"niter": 1}}, "Did you mean 'n_iter'"),
        ],
    )
    def test_mistakes_are_found_before_the_run(self, peer, market, options, message):
        market["components"] = {"peer": {"kind": "crowdkit", **options}}
        with pytest.raises(InputError, match=message):
            load_scenario(market)
