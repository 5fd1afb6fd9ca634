import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from crowdproof.core.errors import InputError
from crowdproof.inference.screening import screen
from crowdproof.scenarios import Simulation, check, load_scenario

OBLIGING = {"kind": "persona", "guesses_hypothesis": 1}


@pytest.fixture
def trial(poll):
    poll["environment"] |= {
        "questionnaire": {"items": 10},
        "arms": {"control": {}, "treatment": {"effect": 0.5}},
    }
    poll["populations"]["panel"]["activity"]["sittings_per_day"] = 8
    poll["components"] = {"study": "compare_arms"}
    return poll


def outcomes(rows):
    """Each submission's mean keyed answer, by arm."""
    rows = rows.query("not gold")
    keyed = rows["answer"].where(~rows["reverse"].astype(bool), 6 - rows["answer"])
    return keyed.groupby([rows["arm"].astype(str), rows["assignment"]]).mean()


def test_the_test_is_welchs_on_the_kept_work(trial, add, simulate, answers, final):
    add("rushers", 100, intent="careless")
    trial["components"] = {"checks": {"kind": "attention_checks", "action": "reject"}}
    model = simulate(trial, {"components.study": "compare_arms"})
    rejected = model.table("events").query("event == 'reject'")["assignment"]
    rows = answers(model)
    kept = outcomes(rows[~rows["assignment"].isin(rejected)])
    assert len(rejected) > 50
    treatment, control = kept["treatment"], kept["control"]
    expected = stats.ttest_ind(treatment, control, equal_var=False).pvalue
    assert final(model, "study", "p_value") == pytest.approx(expected, rel=1e-6)
    d = stats.ttest_ind(treatment, control).statistic * np.sqrt(
        1 / len(treatment) + 1 / len(control)
    )
    assert final(model, "study", "effect") == pytest.approx(d)
    assert final(model, "study", "difference") == pytest.approx(treatment.mean() - control.mean())
    assert final(model, "study", "significant") == 1


@pytest.mark.parametrize(
    ("changes", "effect"),
    [
        ({}, 0.5),
        ({"environment.correlation": 0.9, "environment.questionnaire.scale": 2}, -1.0),
        ({"environment.outcome": ["q4", "topic2"], "environment.correlation": 0}, 0.8),
    ],
)
def test_the_true_effect_is_cohens_d(trial, changes, effect):
    changes = changes | {"environment.arms.treatment.effect": effect}
    catalogue = Simulation(
        load_scenario(trial, changes | {"populations.panel.size": 1})
    ).world.catalogue
    keys = np.random.default_rng(1).integers(2**63, size=40_000).astype(np.uint64)
    means = []
    for shift in catalogue.shifts:
        given = [catalogue.opinions.of(keys, shift, np.array([item])) + 1 for item in range(10)]
        means.append(catalogue.key.keyed(np.column_stack(given))[:, catalogue.outcome].mean(axis=1))
    control, treatment = means
    d = (treatment.mean() - control.mean()) / np.sqrt((treatment.var() + control.var()) / 2)
    assert d == pytest.approx(effect, abs=0.015)


def test_three_arms_by_weight_and_an_outcome(trial, simulate, answers, final):
    arms = {"a": {"weight": 2}, "b": {"effect": 1}, "c": {"effect": -1}}
    trial["environment"] |= {"arms": arms, "outcome": ["topic1"]}
    trial["components"]["third"] = {"kind": "compare_arms", "treatment": "c"}
    model = simulate(trial, {"populations.panel.size": 800})
    rows = answers(model)
    assert rows["arm"].eq("a").mean() == pytest.approx(0.5, abs=0.06)
    assert final(model, "study", "effect") == pytest.approx(1, abs=0.3)
    assert final(model, "third", "effect") == pytest.approx(-1, abs=0.3)
    assert np.ptp(outcomes(rows.query("topic == 'topic2'")).groupby("arm").mean()) < 0.25
    assert final(model, "study", "bias") < 0.03  # A true effect is no bias.
    assert [note for note in model.notes if "b is compared with a" in note]


@pytest.mark.slow
@pytest.mark.parametrize(("effect", "power"), [(0, 0.05), (0.8, 0.69)])
def test_false_positives_and_power(trial, simulate, final, effect, power):
    """By the noncentral t distribution, with 20 people an arm."""
    changes = {"populations.panel.size": 40, "environment.arms.treatment.effect": effect}
    changes["environment.checks.count"] = 0
    hits = sum(final(simulate(trial, changes, seed), "study", "significant") for seed in range(200))
    assert stats.binomtest(int(hits), 200, power).pvalue > 0.005


def test_too_little_work_is_not_significant(trial, simulate, final):
    model = simulate(trial, {"populations.panel.size": 2})
    assert final(model, "study", "significant") == 0
    assert "effect" not in set(model.table("metrics")["metric"])
    assert "too little" in " ".join(model.notes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"environment.arms": None}, "needs a survey with arms"),
        ({"environment.outcome": ["topic9"]}, "no item or topic named 'topic9'"),
        ({"environment.arms.treatment.effect": 5}, "end of the scale"),
        ({"components.study": {"kind": "compare_arms", "control": "contrl"}}, "Did you mean"),
        ({"components.study": {"kind": "compare_arms", "action": "reject"}}, "action"),
        ({"populations.panel.strategy": {"kind": "persona", "personas": ["a cook"]}}, "no effect"),
    ],
)
def test_bad_settings(trial, changes, message):
    with pytest.raises(InputError, match=message):
        check(trial, changes)


def test_settings_that_would_mislead_are_noted(trial):
    late = {"components.checks": {"kind": "attention_checks", "action": "reject"}}
    assert "Put the screens first" in " ".join(check(trial, late).notes)
    del trial["components"], trial["environment"]["arms"]
    assert "has no arms" in " ".join(check(trial, {"populations.panel.strategy": OBLIGING}).notes)


def test_a_persona_passes_for_a_person(trial, add, simulate, answers):
    add("machines", intent="malicious", strategy="persona")
    trial["environment"]["checks"] = {"harden": "typos", "confuses": 0.5}
    rows = answers(simulate(trial))
    passed = rows.query("gold").groupby("population")["correct"].mean()
    assert passed["machines"] > 0.99 > 0.6 > passed["panel"]
    table = rows.query("not gold").pivot(index="agent", columns="item", values="answer")
    table["seconds"] = rows.groupby("agent")["seconds"].sum()
    is_machine = rows.groupby("agent")["population"].first() == "machines"
    assert roc_auc_score(is_machine, screen(table).table["score"]) == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize(("guesses", "by"), [(1, 1), (0.5, 1), (1, -0.5)])
def test_a_persona_that_guesses_moves_its_answers(trial, simulate, answers, guesses, by):
    def given(strategy):
        return answers(simulate(trial, {"populations.panel.strategy": strategy})).query("not gold")

    own, moved = given("persona"), given(OBLIGING | {"guesses_hypothesis": guesses, "by": by})
    direction = np.where(own["reverse"].astype(bool) == own["arm"].eq("control"), 1, -1)
    steps = ((moved["answer"] - own["answer"]) * direction)[own["answer"].between(2, 4)]
    assert set(steps) <= {0, np.sign(by)}
    assert steps.mean() == pytest.approx(guesses * by, abs=0.07)


def test_an_experiment_resumes_row_for_row(trial, add, simulate, assert_same_tables):
    add("panel", 40)
    add("machines", 15, intent="malicious", strategy=OBLIGING)
    add("skimmers", 15, intent="careless", strategy="inattentive")
    trial["components"] = {
        "fit": {"kind": "pace_and_fit", "action": "reject"},
        "study": "compare_arms",
    }
    model = Simulation(load_scenario(trial))
    while model.running:
        model.run_to(model.now + 3000 + 3 * model.now)
        model = pickle.loads(pickle.dumps(model))
    assert_same_tables(model, simulate(trial))


def test_the_shared_experiment_runs_as_written(contract_scenarios, simulate, final):
    model = simulate(contract_scenarios / "more" / "survey-experiment.yaml")
    assert final(model, "checks", "bad_kept") > 0.9
    assert final(model, "study", "effect") > 0.1


@pytest.mark.slow
def test_a_real_model_answers_the_text(poll, simulate, answers, flan):
    poll["environment"]["questionnaire"] = {
        "scale": ["No", "Yes"],
        "items": [
            "Do you have a dog?",
            {"text": "Please select No.", "correct": "No"},
        ],
    }

    def given(persona):
        strategy = {"kind": "persona", "model": flan, "personas": [persona]}
        strategy["prompt"] = "I am {persona}. {text}"
        return answers(simulate(poll, {"populations.panel.strategy": strategy}))

    owners, others = given("the owner of a dog"), given("someone who has no dog and never will")
    assert owners.query("gold")["correct"].all()
    said_yes = [rows.query("not gold")["answer"].eq(2).mean() for rows in (owners, others)]
    assert said_yes[0] > said_yes[1] + 0.1


@pytest.mark.slow
def test_inattentive_respondents_are_as_hard_to_catch_as_real_ones(poll, add, simulate, answers):
    add("panel", 1500, activity={"sittings_per_day": 6})
    add("bad", 1500, strategy="inattentive", activity={"sittings_per_day": 6})
    rows = answers(simulate(poll, {"environment.questionnaire": {"items": 40}})).query("not gold")
    table = rows.pivot(index="agent", columns="item", values="answer")
    table["seconds"] = rows.groupby("agent")["seconds"].sum()
    found, is_bad = (
        screen(table, scales=5).table,
        rows.groupby("agent")["population"].first() == "bad",
    )
    real = {"longstring": 0.58, "irv": 0.41, "evenodd": 0.61, "mahalanobis": 0.53, "pace": 0.33}
    for name, auc in (real | {"misfit": 0.65, "score": 0.7}).items():
        assert roc_auc_score(is_bad, found[name].fillna(0)) == pytest.approx(auc, abs=0.05), name
