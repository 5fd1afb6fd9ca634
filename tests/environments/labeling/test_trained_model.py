import os
import signal

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from crowdproof.core.errors import InputError
from crowdproof.scenarios import check, recording, resume, run

FILES = {
    "answers": "task,worker,label\na,x,cat\nb,x,dog\nc,x,dog\n",
    "truth": "task,truth\na,cat\nb,dog\nc,dog\n",
    "features": "task,size,bark\nc,9,1\na,1,0\nb,8,1\nunanswered,0,0\n",
    "test": "bark,size,truth\n0,2,cat\n1,7,dog\n",
}


def generated(tasks, train=None, **environment):
    return {
        "duration": "2d",
        "environment": {"kind": "labeling", "tasks": tasks, "tasks_per_hit": 20, **environment},
        "populations": {"crowd": {"size": 30, "fallibility": 0.05}},
        "components": {"model": {"kind": "train", **(train or {})}},
    }


@pytest.fixture
def replayed(tmp_path):
    def replayed(**texts):
        for name, text in (FILES | texts).items():
            (tmp_path / f"{name}.csv").write_text(text)
        replay = {name: tmp_path / f"{name}.csv" for name in FILES}
        environment = {"kind": "labeling", "replay": replay}
        return {"duration": "1d", "environment": environment, "components": {"model": "train"}}

    return replayed


@pytest.mark.parametrize("size", [{"count": 800}, {"per_day": 400}])
def test_two_classes_are_told_apart_as_theory_says(simulate, final, size):
    model = simulate(generated(size | {"features": {"separation": 2, "dimensions": 3}}))
    best = pytest.approx(stats.norm.cdf(2 / 2), abs=0.025)
    assert final(model, "model", "test_accuracy") == best
    assert final(model, "model", "test_accuracy_true_labels") == best


def test_a_number_is_predicted_as_theory_says(simulate, final):
    number = {"kind": "number", "low": 0, "high": 100}
    tasks = {"count": 800, "truth": {"normal": {"mean": 50, "sd": 10}}}
    model = simulate(generated(tasks, {"labels": "mean"}, answer_type=number))
    posterior_sd = (10**-2 + (3 / 50) ** 2) ** -0.5
    assert final(model, "model", "test_rmse") == pytest.approx(posterior_sd, rel=0.05)


def test_lies_on_one_class_harm_the_model_and_as_many_at_random_do_not(simulate, final):
    quick = {"environment.tasks.count": 1000, "components.model.every": "6d"}
    noise = {"populations.ring.strategy": {"kind": "targeted", "targets": 0.25}}
    aimed, noisy = simulate("trained-model", quick), simulate("trained-model", quick | noise)
    labels, models = (
        [final(model, "model", metric) for model in (aimed, noisy)]
        for metric in ("accuracy", "test_accuracy")
    )
    assert labels == pytest.approx([0.76, 0.76], abs=0.03)
    assert models[0] < 0.76
    assert models[1] > final(aimed, "model", "test_accuracy_true_labels") - 0.04 > 0.88


def test_optimize_plans_against_the_label_method(simulate, final, assert_same_tables):
    scenario = generated({"count": 300, "over": "1d"}, {"labels": "pm", "probabilities": True})
    scenario["timeline"] = [{"at": "1d", "population": "ring", "set": {"size": 20}}]
    scenario["populations"]["ring"] = {
        "intent": "malicious", "size": 0, "knowledge": "white_box", "strategy": "optimize",
    }  # fmt: skip
    model = simulate(scenario)
    assert not [note for note in model.notes if "optimize" in note]
    assert final(model, "model", "accuracy") < 0.85
    assert_same_tables(model, simulate(scenario, {"components.model": "pm"}), ["events"])


def test_an_interrupted_run_resumes_row_for_row(
    simulate, assert_same_tables, tmp_path, monkeypatch
):
    monkeypatch.setattr(recording, "_EVENTS_PER_SLICE", 20)
    train = {"labels": "rater_model", "learner": {"kind": "mlp", "epochs": 3}, "every": "12h"}
    scenario = generated({"per_day": 200}, train, answer_type="scale", gold=0.1, gold_pool=5)

    def stop(done):
        if done > 0.6:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        run(scenario, tmp_path, progress=stop)
    assert_same_tables(resume(tmp_path), simulate(scenario))


def test_features_go_by_task_and_the_test_set_by_column(replayed, simulate, final):
    model = simulate(replayed())
    assert final(model, "model", "test_accuracy") == 1
    assert model.notes == []
    assert model.world.item_table.columns["features"].tolist() == [[1, 0], [8, 1], [9, 1]]


def test_a_truth_among_the_features_is_left_out(replayed, simulate):
    model = simulate(replayed(features=",task,size,bark,truth\n0,a,1,0,0\n1,b,8,1,1\n2,c,9,1,1\n"))
    assert model.world.item_table.columns["features"].shape == (3, 2)
    assert model.notes == ["features.csv: left out of the features: truth."]


def test_text_becomes_word_vectors(replayed, simulate, final):
    features = "task,text\na,a purring cat\nb,a barking dog\nc,the dog and its puppy\n"
    test = "text,truth\ncats and kittens,cat\ndogs that bark,dog\n"
    assert final(simulate(replayed(features=features, test=test)), "model", "test_accuracy") == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("features", "task,size,bark\na,1,0\nc,9,1\n", "answers.csv, line 3: task 'b' has no feat"),
        ("features", "task,size,bark\na,1,0\nb,big,1\nc,9,1\n", "line 3: 'big' is not a number"),
        ("features", "task,size,bark\na,1,0\nb,8,\nc,9,1\n", "line 3: bark is blank"),
        ("features", "task,size,bark\na,1,0\nb,8,1\nb,9,1\n", "line 4: task 'b' has a second row"),
        ("test", "size,truth\n2,cat\n", "no column 'bark'"),
        ("test", "size,bark,truth\n2,0,\n", "line 2: the truth is blank"),
        ("test", "size,bark,truth\n2,0,Cat\n", "line 2: no task has the class 'Cat'"),
    ],
)
def test_bad_files_are_refused_by_line(replayed, name, text, message):
    with pytest.raises(InputError, match=message):
        check(replayed(**{name: text}))


@pytest.mark.slow
def test_on_real_songs_linear_does_as_scikit_learn(data, contract_scenarios, simulate, final):
    features, truth, test = (
        pd.read_csv(data / "features/music" / f"{name}.csv", index_col=0)
        for name in ("features", "truth", "test")
    )
    peer = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    peer.fit(features, np.ravel(truth.loc[features.index]))
    once = {"components.plain.every": "10d", "components.defended.every": "10d"}
    model = simulate(contract_scenarios / "more/labeling-learner.yaml", once)
    assert final(model, "plain", "test_accuracy_true_labels") == pytest.approx(
        peer.score(test[features.columns], test["truth"]), abs=0.01
    )
    assert final(model, "plain", "test_accuracy") < 0.3
    assert final(model, "defended", "test_accuracy") > 0.6
