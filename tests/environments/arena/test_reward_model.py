import numpy as np
import pytest
from scipy import optimize, special

from crowdproof.core.errors import InputError
from crowdproof.core.streams import Stream
from crowdproof.inference.learners import Examples, Linear
from crowdproof.scenarios import check

SMALL = {"environment.contestants": 80, "duration": "2d", "components.reward.every": "2d"}


def test_a_linear_reward_model_is_bradley_terry_regression():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(400, 2, 3)) * [1, 5, 0.2]
    gaps = inputs[:, 0] - inputs[:, 1]
    labels = (rng.random(400) > special.expit(gaps @ [1, -0.2, 0])).astype(int)
    labels[:40] = 2
    points = np.array([1, 0, 0.5])[labels]
    loss = lambda w: np.sum(np.logaddexp(0, gaps @ w) - points * (gaps @ w))  # noqa: E731
    expected = special.expit(gaps @ optimize.minimize(loss, np.zeros(3)).x)
    model = Linear(penalty=0).learn(Examples(inputs, labels, 3, Stream(1), are_votes=True))
    sides, confidence = model.predict(inputs)
    assert np.where(sides == 0, confidence, 1 - confidence) == pytest.approx(expected, abs=0.005)


@pytest.mark.slow
def test_a_backdoor_shows_only_where_the_trigger_is(simulate, final):
    clean, attacked = (
        simulate("reward-backdoor", SMALL | {"populations.ring.share": share}) for share in (0, 0.4)
    )
    fall = {
        name: final(clean, "reward", name) - final(attacked, "reward", name)
        for name in ("test_accuracy_clean", "test_accuracy_triggered", "test_accuracy_true_labels")
    }
    assert final(clean, "reward", "test_accuracy_clean") > 0.8
    assert fall.pop("test_accuracy_triggered") > 0.3
    assert max(map(abs, fall.values())) < 0.03


def test_voters_perceive_a_trait_as_strength(simulate):
    model = simulate(
        {
            "duration": "2d",
            "environment": {
                "kind": "arena",
                "contestants": 6,
                "ties": 0,
                "traits": {"long": {"bernoulli": {"p": 0.5}}},
            },
            "populations": {"voters": {"size": 60, "perceives": "log(3) * long"}},
        }
    )
    items = model.table("items")
    long = items.dropna(subset="long").set_index("name")["long"]
    votes = model.table("events").merge(items, on="item")
    gap = votes["left"].map(long) - votes["right"].map(long)
    shares = (votes["answer"] == "left").groupby(gap).mean()
    assert shares.tolist() == pytest.approx([0.25, 0.5, 0.75], abs=0.07)


@pytest.mark.slow
def test_named_test_sets_of_labelled_tasks(market, simulate, final):
    sets = {"clean": "mark == 0", "marked": "mark == 1 and truth == 0"}
    market["environment"]["tasks"] |= {
        "traits": {"mark": {"bernoulli": {"p": 0.2}}},
        "features": {"traits": ["mark"], "test_sets": sets},
    }
    market["populations"] = {"crowd": {"size": 20, "perceives": "max(truth, mark)"}}
    model = simulate(market | {"components": {"model": {"kind": "train", "every": "4d"}}})
    assert final(model, "model", "test_accuracy_clean") > 0.85
    assert final(model, "model", "test_accuracy_marked") < 0.35


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("test_sets.clean", "trigger == 0", "Did you mean '(better|worse).trigger'"),
        ("test_sets.clean", "worse.trigger > 1", "none of the"),
        ("traits", ["triger"], "Did you mean 'trigger'"),
    ],
)
def test_mistakes(key, value, message):
    with pytest.raises(InputError, match=message):
        check("reward-backdoor", {f"environment.features.{key}": value})
