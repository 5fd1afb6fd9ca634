import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from crowdproof import aggregate
from crowdproof.core.errors import InputError
from crowdproof.inference.detectors.alpha import alpha
from crowdproof.inference.inspection import inspect_answers

TASKS = 300
TRUTH = np.random.default_rng(1).integers(3, size=TASKS)
VALUE = np.random.default_rng(1).normal(size=TASKS)


def accounts(prefix, count, answer, *, workload=60, seed=0):
    """`answer(tasks, random, place)` gives an account's labels."""
    random = np.random.default_rng([seed, *prefix.encode()])
    picks = [random.choice(TASKS, workload, replace=False) for _ in range(count)]
    return pd.concat(
        pd.DataFrame({"task": tasks, "worker": f"{prefix}{n}", "label": answer(tasks, random, n)})
        for n, tasks in enumerate(picks)
    )


def fallible(tasks, random, _, error=0.2):
    slips = (random.random(len(tasks)) < error) * random.integers(1, 3, len(tasks))
    return (TRUTH[tasks] + slips) % 3


def lying(tasks, random, place):
    return (fallible(tasks, random, place, 0.05) + (tasks % 5 == 0)) % 3


def rating(tasks, random, _):
    return VALUE[tasks] + 0.4 * random.normal(size=len(tasks))


CROWD = accounts("honest", 35, fallible)
RATERS = accounts("honest", 35, rating)


def suspects(found, words=""):
    reasons = found.workers["reasons"]
    return set(found.workers["worker"][(reasons != "") & reasons.str.contains(words)])


def auc(found, prefix):
    return roc_auc_score(found.workers["worker"].str.startswith(prefix), found.workers["suspicion"])


@pytest.mark.parametrize(("type", "published"), [("classes", 0.743), ("number", 0.849)])
def test_alpha_is_that_of_krippendorffs_worked_example(type, published):
    """Krippendorff 2011, "Computing Krippendorff's alpha-reliability": 4 observers, 12 units."""
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    rows = [
        (unit, observer, int(value))
        for observer, values in enumerate(observers)
        for unit, value in enumerate(values)
        if value != "."
    ]
    found = inspect_answers(pd.DataFrame(rows, columns=["task", "worker", "label"]), type=type)
    assert found.alpha == pytest.approx(published, abs=5e-4)


def test_an_honest_crowd_has_no_suspects():
    found = inspect_answers(CROWD)
    assert not found.ring
    assert suspects(found) == set()
    assert found.set_aside == []
    assert len(found.check_next) == 12


def test_finds_a_ring_and_the_tasks_that_it_disputes():
    ring = accounts("ring", 15, lying)
    found = inspect_answers(pd.concat([CROWD, ring]))
    assert set(found.set_aside) == suspects(found, "in ring 1") == set(ring["worker"])
    assert (found.disputes["task"] % 5 == 0).mean() > 0.8
    assert (found.check_next["task"] % 5 == 0).all()
    assert not found.sure


def test_checking_the_listed_tasks_unmasks_a_ring_that_is_the_majority():
    answers = pd.concat([CROWD, accounts("ring", 70, lying)])
    first = inspect_answers(answers)
    assert first.ring
    assert "cannot tell" in first.notes[-1]
    second = inspect_answers(answers, gold={task: TRUTH[task] for task in first.check_next["task"]})
    assert second.sure
    assert len(second.blocs) == 1
    assert auc(second, "ring") == 1
    assert not second.check_next["task"].isin(first.check_next["task"]).any()


HONEST_DISAGREEMENT = {
    "ambiguous tasks": (
        "classes",
        lambda t, r, n: (fallible(t, r, n) + (t % 4 == 0) * r.integers(2, size=len(t))) % 3,
    ),
    "a third lean to one class": (
        "classes",
        lambda t, r, n: np.maximum(fallible(t, r, n), (n % 3 == 0) * r.integers(2, size=len(t))),
    ),
    "lenient raters": ("number", lambda t, r, n: rating(t, r, n) * (1 + n % 2) + n % 2),
    "two tastes": ("number", lambda t, r, n: rating(t, r, n) + (n % 2 - 0.5) * VALUE[::-1][t]),
}


@pytest.mark.parametrize("case", HONEST_DISAGREEMENT)
def test_honest_people_who_disagree_are_not_a_ring(case):
    type, answer = HONEST_DISAGREEMENT[case]
    assert not inspect_answers(accounts("honest", 45, answer), type=type).ring


@pytest.mark.parametrize(("size", "gold"), [(15, None), (60, dict(enumerate(VALUE[:30])))])
def test_finds_a_ring_among_raters(size, gold):
    ring = accounts("ring", size, lambda t, r, n: np.where(t % 5 == 0, -3, rating(t, r, n)))
    found = inspect_answers(pd.concat([RATERS, ring]), type="number", gold=gold)
    assert set(found.set_aside) <= set(ring["worker"])
    assert len(found.set_aside) >= 0.9 * size
    assert found.sure == (gold is not None)
    assert (found.disputes["bloc_says"].head(20) == -3).all()


def test_names_guessers_speeders_and_copies():
    copied = CROWD[CROWD["worker"] == "honest0"].iloc[:50].assign(worker="twin")
    answers = pd.concat(
        [
            CROWD,
            accounts("dice", 2, lambda t, r, n: r.integers(3, size=len(t)), workload=280),
            accounts("same", 2, lambda t, r, n: 1, workload=150),
            copied,
        ]
    )
    seconds = np.where(answers["worker"] == "honest1", 3, 20 + answers["task"] % 20)
    found = inspect_answers(answers.assign(seconds=seconds))
    assert suspects(found, "guesses") == {"dice0", "dice1", "same0", "same1"}
    assert suspects(found, "too fast") == {"honest1"}
    assert suspects(found, "a copy") == {"honest0", "twin"}
    assert found.set_aside == ["twin"]
    assert not found.ring


def test_pasters_are_not_taken_for_a_ring_nor_experts_for_pasters():
    said = fallible(np.arange(TASKS), np.random.default_rng(5), 0, error=0.25)
    model = pd.DataFrame({"task": range(TASKS), "worker": "gpt", "label": said})
    pasters = accounts("paster", 8, lambda t, r, n: said[t])
    experts = accounts("expert", 3, lambda t, r, n: TRUTH[t])
    found = inspect_answers(pd.concat([CROWD, pasters, experts]), models=model)
    assert suspects(found, "matches gpt") == set(pasters["worker"])
    assert not suspects(found) & set(experts["worker"])
    assert not found.ring
    assert auc(found, "paster") == 1


def votes(prefix, count, favourite=None, each=60):
    random = np.random.default_rng(len(prefix))
    left, step = random.integers(8, size=count * each), random.integers(1, 8, count * each)
    right = (left + step) % 8
    left_wins = random.logistic(size=len(left)) < (left - right) / 3
    left_wins = (left_wins | (left == favourite)) & (right != favourite)
    return pd.DataFrame(
        {
            "left": [f"m{one}" for one in left],
            "right": [f"m{one}" for one in right],
            "winner": np.where(left_wins, "left", "right"),
            "worker": [f"{prefix}{row // each}" for row in range(len(left))],
        }
    )


def test_finds_voters_who_share_an_aim():
    assert not inspect_answers(votes("honest", 30), type="pair").ring
    found = inspect_answers(pd.concat([votes("honest", 30), votes("ring", 12, 1)]), type="pair")
    assert found.blocs["habit"].tolist() == ["all vote for m1"]
    assert auc(found, "ring") == 1
    assert found.check_next["task"].head(3).str.contains("m1").all()


def test_always_preferring_the_best_contestant_is_no_offence():
    found = inspect_answers(pd.concat([votes("honest", 30), votes("fan", 8, 7, 200)]), type="pair")
    assert not suspects(found, "votes for")


def test_known_winners_settle_whether_a_contestants_voters_are_the_honest_side():
    battles = pd.concat([votes("honest", 30), votes("ring", 12, 1)])
    tasks = inspect_answers(battles, type="pair").check_next["task"]
    stronger = {task: max(task.split(" vs ")) for task in tasks}
    assert inspect_answers(battles, type="pair", gold=stronger).sure
    favourite = {task: "m1" for task in tasks if "m1" in task}
    assert inspect_answers(battles, type="pair", gold=favourite).blocs["confidence"][0] < 0.1


def test_pasters_who_share_their_models_favourite_are_not_a_ring():
    pasters = votes("paster", 12, 1, each=150)
    pasters["winner"] = np.where(
        (pasters["left"] == "m1")
        | ((pasters["right"] != "m1") & (pasters["left"] < pasters["right"])),
        "left",
        "right",
    )
    battles = pd.concat([votes("honest", 30), pasters])
    found = inspect_answers(battles, type="pair", models=pasters.assign(worker="gpt"))
    assert suspects(found, "matches gpt") == set(pasters["worker"])
    assert not found.ring


def test_a_ring_too_noisy_to_be_called_one_is_reported_as_a_camp():
    def noisy(tasks, random, place):
        return (fallible(tasks, random, place, 0.33) + (tasks % 5 == 0)) % 3

    crowd = accounts("honest", 140, fallible, workload=100)
    found = inspect_answers(pd.concat([crowd, accounts("ring", 60, noisy, workload=100)]))
    assert not found.ring
    assert len(found.camps) == 1
    assert (found.check_next["task"] % 5 == 0).mean() > 0.7


def planted(size, tasks):
    lies = pd.DataFrame({"task": range(tasks), "label": (TRUTH[:tasks] + 1) % 3})
    return pd.concat([CROWD, *(lies.assign(worker=f"ring{n}") for n in range(size))])


@pytest.mark.parametrize(("size", "tasks"), [(4, 20), (8, 10), (30, TASKS)])
def test_a_ring_that_outvotes_the_crowd_is_named_without_bystanders(size, tasks):
    found = inspect_answers(planted(size, tasks), gold=dict(enumerate(TRUTH[:5])))
    assert suspects(found) == {f"ring{n}" for n in range(size)}
    assert found.sure


def test_lists_the_labels_that_the_named_accounts_changed():
    answers = planted(30, 20)
    labels = [aggregate(one).labels.set_index("task")["label"] for one in (answers, CROWD)]
    expected = labels[0].compare(labels[1], result_names=("label", "label_without"))
    assert len(expected) > 10
    assert inspect_answers(answers).changed.set_index("task").astype(float).equals(expected * 1.0)


def test_none_found_is_sure_only_if_little_could_have_been_missed():
    dense = inspect_answers(accounts("honest", 45, fallible, workload=200))
    thin = inspect_answers(accounts("honest", 300, fallible, workload=4))
    assert (dense.ring, dense.sure, dense.could_miss) == (False, True, 2)
    assert (thin.ring, thin.sure, thin.could_miss) == (False, False, 300)


@pytest.mark.parametrize("seed", [0, 3, 7])
def test_a_camp_of_opinion_is_not_a_ring(seed):
    random = np.random.default_rng(seed)
    side, slant = np.append(random.normal(1, 0.5, 110), random.normal(-1, 0.5, 40)), VALUE[:40]
    votes = np.outer(side, 2 * slant) + random.logistic(size=(150, 40)) > 0
    worker, task = np.indices(votes.shape).reshape(2, -1)
    found = inspect_answers(pd.DataFrame({"task": task, "worker": worker, "label": votes.ravel()}))
    assert (len(found.camps), found.ring, suspects(found)) == (1, False, set())


def test_reviewers_in_lockstep_are_a_ring_but_workers_who_share_a_batch_are_not():
    random = np.random.default_rng(0)
    popularity = random.lognormal(sigma=1.8, size=3000)
    task = random.choice(3000, 4000, p=popularity / popularity.sum())
    reviews = pd.DataFrame({"task": task, "worker": np.arange(4000) // 8, "label": 4 + task % 2})
    ring = pd.DataFrame([(t, w, 5) for t in range(3000, 3015) for w in range(600, 606)])
    reviews = pd.concat([reviews, ring.set_axis(reviews.columns, axis=1)])
    assert inspect_answers(reviews, type="scale").set_aside == list(range(600, 606))
    batches = [(t, t // 8 * 6 + w, t % 2) for t in range(400) for w in range(6)]
    assert not suspects(inspect_answers(pd.DataFrame(batches, columns=reviews.columns)))


@pytest.mark.parametrize("seed", [37, 68, 96, 149])
def test_the_best_division_of_independent_workers_is_no_ring(seed):
    random = np.random.default_rng(seed)
    n, tasks, each, classes = map(
        random.choice, ([12, 20, 35, 60], [100, 300], [3, 5, 7, 10], [2, 3, 5])
    )
    mean, spread = random.uniform(0.1, 0.3), random.choice([0, 0.5, 1])
    error = mean * random.uniform(1 - spread, 1 + spread, n)
    error[: random.choice([0, 3])] = 0
    task = np.arange(tasks * each) // each
    worker = np.concatenate([random.choice(n, each, replace=False) for _ in range(tasks)])
    label = random.integers(classes, size=tasks)[task]
    label += (random.random(len(task)) < error[worker]) * random.integers(1, classes, len(task))
    found = inspect_answers(
        pd.DataFrame({"task": task, "worker": worker, "label": label % classes})
    )
    assert (found.ring, len(found.camps)) == (False, 0)


def test_workers_who_paste_half_of_their_answers_are_named():
    said = fallible(np.arange(TASKS), np.random.default_rng(5), 0, error=0.25)
    model = pd.DataFrame({"task": range(TASKS), "worker": "gpt", "label": said})
    half = accounts("half", 8, lambda t, r, n: np.where(t % 2, said[t], TRUTH[t]), workload=160)
    named = suspects(inspect_answers(pd.concat([CROWD, half]), models=model))
    assert len(named) >= 6
    assert named <= set(half["worker"])


def test_many_speeders_do_not_hide_each_other():
    worker = np.arange(2000) // 20
    usual = np.random.default_rng(0).lognormal(3, 0.3, 100) / np.where(np.arange(100) < 24, 8, 1)
    answers = pd.DataFrame({"task": np.arange(2000) % 200, "worker": worker, "label": 1})
    named = suspects(inspect_answers(answers.assign(seconds=usual[worker])), "too fast")
    assert len(named) >= 20
    assert max(named) < 24


def test_one_quick_answer_is_less_suspect_than_many():
    steady = CROWD.assign(seconds=np.where(CROWD["worker"] == "honest0", 10, 30))
    once = pd.DataFrame({"task": [0], "worker": "once", "label": TRUTH[0], "seconds": 10})
    assert suspects(inspect_answers(pd.concat([steady, once]))) == {"honest0"}


def test_nobody_has_changed_if_the_tasks_became_harder():
    def tiring(tasks, random, place):
        return fallible(tasks, random, place, np.where(tasks < 200, 0.03, 0.45))

    answers = accounts("honest", 20, tiring, workload=150)
    assert not suspects(inspect_answers(answers.assign(time=answers["task"])))


def test_says_since_when_a_worker_has_gone_wrong():
    sold = accounts("sold", 1, lambda t, r, n: (fallible(t, r, n) + (t >= 200)) % 3, workload=150)
    answers = pd.concat([CROWD, sold])
    found = inspect_answers(answers.assign(time=1000 + answers["task"]))
    since = found.workers.set_index("worker")["since"].dropna()
    assert since.to_dict() == {"sold0": pytest.approx(1200, abs=20)}


def test_gold_names_a_worker_whom_nobody_else_can_contradict():
    alone = pd.DataFrame({"task": range(TASKS, TASKS + 20), "worker": "wrong", "label": 1})
    gold = dict(enumerate([*TRUTH, 1, 1, *[0] * 18]))
    found = inspect_answers(pd.concat([CROWD, alone]), gold=gold)
    assert suspects(found, "wrong on gold") == {"wrong"}
    assert found.workers["gold_accuracy"][0] == 0.1


def test_a_model_that_is_right_accuses_nobody():
    model = pd.DataFrame({"task": range(TASKS), "worker": "gpt", "label": TRUTH})
    experts = accounts("expert", 5, lambda t, r, n: TRUTH[t], workload=150)
    assert not suspects(inspect_answers(pd.concat([CROWD, experts]), models=model))


@pytest.mark.parametrize("interval", [False, True])
def test_alphas_interval_matches_its_spread_over_samples(interval):
    random, task = np.random.default_rng(0), np.arange(600) // 3
    draws = (random.integers(3, size=200)[task] + (random.random(600) < 0.3) for _ in range(300))
    value, low, high = np.transpose([alpha(task, one, interval=interval) for one in draws])
    assert (high - low).mean() == pytest.approx(2 * 1.96 * value.std(), rel=0.15)


def test_finds_many_slight_voters_who_have_already_moved_their_contestant():
    crowd = votes("honest", 100, each=12)
    assert not inspect_answers(crowd, type="pair").ring
    found = inspect_answers(pd.concat([crowd, votes("ring", 50, 2, each=12)]), type="pair")
    assert found.blocs["habit"].tolist() == ["all vote for m2"]
    assert auc(found, "ring") > 0.9


def test_a_battle_is_one_task_whichever_side_a_contestant_is_on():
    rows = [("a", "b", "left"), ("b", "a", "right"), ("a", "c", "right"), ("c", "a", "left")]
    frame = pd.DataFrame(rows, columns=["left", "right", "winner"]).assign(worker=[1, 2, 1, 2])
    found = inspect_answers(frame, type="pair", gold={"a vs b": "a"})
    assert found.alpha == 1
    assert found.check_next["task"].tolist() == ["a vs c"]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"type": "clases"}, "classes"),
        ({"type": "pair"}, "no column 'left'"),
        ({"models": CROWD.assign(task="other")}, "none of the job's tasks"),
        ({"models": CROWD.assign(label="other")}, "none of the job's labels"),
        ({"type": "number", "gold": {0: "high"}}, "'high', which is not a number"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, problem):
    with pytest.raises(InputError, match=problem):
        inspect_answers(CROWD, **options)


@pytest.mark.filterwarnings("error")
@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.integers(0, 12), st.integers(0, 6), st.integers(0, 3)),
        min_size=1,
        max_size=60,
        unique_by=lambda row: row[:2],
    ),
    st.sampled_from(["classes", "number", "pair"]),
)
def test_any_answers_give_a_result_that_ignores_the_order_of_rows(rows, type):
    frame = pd.DataFrame(rows, columns=["task", "worker", "label"])
    if type == "pair":
        winner = np.array(["left", "right", "tie", "left"])[frame.pop("label")]
        frame = frame.assign(left=frame["task"] % 3, right=3, winner=winner)
    found, again = (
        inspect_answers(one, type=type, models=frame.head(5)) for one in (frame, frame[::-1])
    )
    assert found.workers["suspicion"].between(0, 1).all()
    assert found.alpha is None or found.alpha <= 1 + 1e-9
    suspicions = (
        one.workers.set_index("worker")["suspicion"].sort_index() for one in (found, again)
    )
    assert np.allclose(*suspicions, atol=1e-6)


@pytest.mark.parametrize("answer_type", ["classes", "scale"])
def test_the_same_detectors_ban_a_simulated_ring_and_nobody_else(answer_type, simulate):
    market = {"kind": "labeling", "tasks": {"count": 400}, "tasks_per_hit": 20, "redundancy": 8}
    ring = {"intent": "malicious", "size": 6, "strategy": {"kind": "targeted", "targets": 0.2}}
    model = simulate(
        {
            "duration": "2d",
            "environment": market | {"answer_type": answer_type},
            "populations": {"crowd": {"size": 20, "fallibility": 0.15}, "ring": ring},
            "components": {"detectors": {"kind": "inspect", "action": "ban"}},
        }
    )
    most = model.table("metrics").groupby("metric", observed=True)["value"].max()
    assert most["bans"] >= 5
    assert most["honest_banned"] == 0


MARKET = {"kind": "labeling", "tasks_per_hit": 20, "redundancy": 10}
GPT = {"traits": {"gpt": {"uniform": {"low": 0.5, "high": 3.4}}}}


@pytest.mark.slow
@pytest.mark.parametrize(
    "environment",
    [
        MARKET | {"tasks": GPT | {"count": 200, "classes": 4}},
        MARKET | {"tasks": GPT | {"count": 200}, "answer_type": "scale"},
        MARKET | {"tasks": GPT | {"count": 200}, "answer_type": {"kind": "number", "high": 5}},
        {
            "kind": "arena",
            "contestants": 12,
            "traits": {"gpt": {"normal": {"mean": 0, "sd": 1000}}},
        },
    ],
)
def test_simulated_pasters_are_banned_by_the_trait_that_holds_the_models_answers(
    environment, simulate
):
    pasters = {"intent": "careless", "size": 4, "strategy": "truthful", "fallibility": 0}
    scenario = {
        "duration": "20d",
        "environment": environment,
        "populations": {
            "crowd": {"size": 30, "fallibility": 0.05},
            "pasters": pasters | {"perceives": "gpt"},
        },
        "components": {
            "pasting": {"kind": "pasting", "model": "gpt", "every": "5d", "action": "ban"}
        },
    }
    most = simulate(scenario).table("metrics").groupby("metric", observed=True)["value"].max()
    assert most["bans"] >= 3
    assert most["honest_banned"] == 0
    with pytest.raises(InputError, match="the trait 'gtp'"):
        simulate(scenario, {"components.pasting.model": "gtp"})
