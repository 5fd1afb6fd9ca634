import numpy as np
import pytest

from crowdproof.core.errors import InputError
from crowdproof.scenarios import check, load_scenario, run

DAY = 86_400
SCALE, NUMBER = {"kind": "scale"}, {"kind": "number", "low": -5, "high": 5}
BOTH = pytest.mark.parametrize("answer_type", [SCALE, NUMBER], ids=["scale", "number"])
BATCH, STREAM = {"count": 300}, {"per_day": 75}


def scenario(answer_type, strategy="truthful", tasks=BATCH, components=None, **environment):
    crowd = {"size": 30, "fallibility": 0.1 if answer_type is NUMBER else 0.4}
    ring = {"intent": "malicious", "size": 12, "knowledge": "white_box", "strategy": strategy}
    return {
        "duration": "4d",
        "environment": {
            "kind": "labeling", "answer_type": answer_type, "tasks": tasks, "tasks_per_hit": 5,
            **environment,
        },
        "populations": {"crowd": crowd, "ring": ring},
        "components": components or {"mean": "mean"},
    }  # fmt: skip


def answers_of(model, population):
    agents, events = model.table("agents"), model.table("events").query("event == 'answer'")
    events = events[events["agent"].isin(agents["agent"][agents["population"] == population])]
    truth = model.table("items").set_index("item")["truth"].astype(float)
    return events.assign(answer=events["answer"].astype(float), truth=events["item"].map(truth))


def replay(tmp_path, answers, truth=None, answer_type=SCALE, **keys):
    files = {}
    for name, text in {"answers": answers, "truth": truth}.items():
        if text:
            files[name] = tmp_path / f"{name}.csv"
            files[name].write_text(text)
    environment = {"kind": "labeling", "answer_type": answer_type, "replay": files | keys}
    return {"duration": "1d", "environment": environment, "components": {"mean": "mean"}}


def test_the_error_of_a_mean_falls_with_the_root_of_the_redundancy(simulate, final):
    tasks = {"count": 400, "even": True, "truth": {"uniform": {"low": -1, "high": 1}}}
    changes = {"populations.ring.size": 0, "populations.crowd.size": 400}
    model = simulate(scenario(NUMBER, tasks=tasks, redundancy=4), changes)
    assert final(model, "mean", "rmse") == pytest.approx(0.1 * 10 / 4**0.5, rel=0.1)


@BOTH
@pytest.mark.parametrize("tasks", [BATCH, STREAM], ids=["batch", "stream"])
def test_metrics_can_be_worked_out_from_the_tables(simulate, final, answer_type, tasks):
    bombing = {"kind": "targeted", "targets": 0.2, "to": 5}
    model = simulate(scenario(answer_type, bombing, tasks, gold=0.1))
    items = model.table("items").set_index("item").query("not gold")
    means = model.table("events").dropna(subset="answer").astype({"answer": float})
    gaps = (means.groupby("item")["answer"].mean() - items["truth"].astype(float)).dropna()
    targeted = gaps[items["targeted_by"].notna()]
    assert final(model, "mean", "mae") == pytest.approx(gaps.abs().mean())
    assert final(model, "mean", "rmse_targeted") == pytest.approx((targeted**2).mean() ** 0.5)
    assert final(model, "mean", "rmse_targeted") > 1.5 * final(model, "mean", "mae")


@BOTH
@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("constant", lambda truth, low: low),
        ({"kind": "constant", "label": 2}, lambda truth, low: 2),
        ({"kind": "push", "towards": "high", "by": 2}, lambda truth, low: np.minimum(truth + 2, 5)),
        ("invert", lambda truth, low: np.where(truth > (low + 5) / 2, low, 5)),
    ],
)
def test_simple_strategies(simulate, answer_type, strategy, expected):
    given = answers_of(simulate(scenario(answer_type, strategy)), "ring").query("truth != 3")
    assert np.allclose(given["answer"], expected(given["truth"], answer_type.get("low", 1)))


@BOTH
def test_bans_catch_a_crude_ring_and_miss_one_that_blends_in(simulate, final, answer_type):
    components = {"screen": {"kind": "rater_model", "action": "ban", "audits": 3}}
    crude = simulate(scenario(answer_type, "invert", components=components))
    assert (final(crude, "screen", "bans"), final(crude, "screen", "honest_banned")) == (12, 0)
    assert final(crude, "screen", "audits") == 12

    hidden = simulate(scenario(answer_type, "blend_in", components=components))
    late = answers_of(hidden, "ring").query(f"time > {2 * DAY}")
    assert final(hidden, "screen", "bans") == 0
    assert (late["truth"] - late["answer"]).mean() > 0.4


@BOTH
@pytest.mark.parametrize("tasks", [BATCH, STREAM], ids=["batch", "stream"])
def test_optimize_does_harm_without_being_banned(simulate, final, answer_type, tasks):
    components = {"mean": {"kind": "mean", "action": "ban", "every": "2d"}}
    calm, planned = (
        simulate(scenario(answer_type, strategy, tasks, components))
        for strategy in ("truthful", "optimize")
    )
    assert final(planned, "mean", "rmse") > 1.5 * final(calm, "mean", "rmse")
    assert final(planned, "mean", "bans") <= 1


@pytest.mark.slow
def test_a_bombing_passes_out_of_the_window(simulate):
    metrics = simulate("ratings", {"duration": "32d"}).table("metrics")
    errors = metrics.query("metric == 'rmse_targeted'").pivot_table("value", "time", "component")
    assert errors.loc[23 * DAY, "last_week"] > 1.5
    assert errors.loc[32 * DAY, "last_week"] < 0.5 < errors.loc[32 * DAY, "mean"]


def test_the_headline_follows_the_answer_type(tmp_path, market):
    rated = run(scenario(NUMBER), tmp_path)
    assert rated.headline == "rmse"
    assert {"rmse", "mae", "rmse_targeted"} <= set(rated.lower_is_better)
    assert load_scenario(market).environment.headline == "accuracy"


def test_a_replay_with_decimal_commas_and_a_truth_between_points(tmp_path, simulate, final):
    answers = "task;worker;label\na;x;3,5\na;y;-1\nb;x;2\n"
    model = simulate(replay(tmp_path, answers, "task;truth\na;-1\n", NUMBER))
    assert final(model, "mean", "rmse") == 2.25
    model = simulate(replay(tmp_path, "task,worker,label\na,x,3\na,y,4\n", "task,truth\na,3.25\n"))
    assert final(model, "mean", "rmse") == 0.25


@pytest.mark.parametrize(
    ("label", "message"),
    [("6", "6 is outside"), ("good", "'good' is not a number"), ("3.5", "3.5 is between two")],
)
def test_a_bad_rating_is_refused_by_line(tmp_path, label, message):
    with pytest.raises(InputError, match=f"line 3: {message}"):
        check(replay(tmp_path, f"task,worker,label\na,x,3\nb,x,{label}\n"))


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("environment.tasks.classes", 3, "sets the answers"),
        ("environment.tasks.prior", [0.5, 0.5], "numbers have no classes"),
        ("environment.tasks.truth", 40, "not between -5 and 5"),
        ("environment.positive", "1", "only classes"),
        ("components.mean", "majority_vote", "needs answers from a list"),
        ("populations.ring.strategy", {"kind": "invert", "shift": 1}, "use push"),
        ("populations.ring.strategy", {"kind": "targeted", "to": 6}, "not between"),
        ("populations.ring.strategy", {"kind": "targeted", "targets": {"class": 1}}, "no classes"),
        ("populations.ring.strategy", {"kind": "optimize", "against": "pm"}, "from a list"),
    ],
)
def test_what_has_no_meaning_for_numbers_is_refused(simulate, path, value, message):
    with pytest.raises(InputError, match=message):
        simulate(scenario(NUMBER), {path: value})


def test_a_wide_file_with_its_own_word_for_missing(tmp_path, simulate):
    keys = {"wide": True, "task": "film", "missing": "NA"}
    model = simulate(replay(tmp_path, "film,ann,bo\na,1,4\nb,NA,5\n", **keys))
    assert model.table("estimates")["label"].tolist() == [2.5, 5]


def test_thinning_keeps_so_many_answers_a_task_by_the_seed(tmp_path, simulate):
    rows = [f"{task},w{worker},1\n" for task in range(30) for worker in range(task % 6 + 1)]

    def kept(thin, seed=0, rows=rows):
        model = simulate(
            replay(tmp_path, "task,worker,label\n" + "".join(rows), thin=thin), seed=seed
        )
        events = model.table("events").query("event == 'answer'")
        names = model.table("agents").set_index("agent")["name"]
        return set(zip(events["item"], events["agent"].map(names), strict=True))

    counts = np.bincount([task for task, _ in kept(3)])
    assert counts.tolist() == [min(task % 6 + 1, 3) for task in range(30)]
    assert kept(2) < kept(3) == kept(3, rows=rows[::-1]) != kept(3, seed=1)


def test_a_redundancy_without_effect_gets_a_note(tmp_path, simulate):
    replayed = replay(tmp_path, "task,worker,label\na,x,3\n", "task,truth\na,3\n")
    assert simulate(replayed, {"environment.redundancy": 5}).notes == []
    assert "replay.thin" in simulate(replayed, {"environment.redundancy": 2}).notes[0]
    fixed = {"populations.crowd.workload": 9, "populations.ring.workload": 9}
    assert "workload" in simulate(scenario(SCALE, redundancy=2), fixed).notes[0]


def test_relative_workloads_follow_the_redundancy(simulate, final):
    changes = {"populations.crowd.relative_workload": 0.5, "populations.ring.size": 0}
    for redundancy in (2, 4):
        model = simulate(scenario(SCALE, redundancy=redundancy), changes)
        assert final(model, "environment", "answers") == 150 * redundancy


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_the_rater_model_holds_under_attack(contract_scenarios, simulate, final, seed):
    def errors(changes):
        quick = {"environment.tasks_per_hit": 50, "components.raters.every": "10d"}
        return simulate(contract_scenarios / "more/ratings-bombing.yaml", quick | changes, seed)

    calm, bombed = errors({"populations.ring.share": 0}), errors({})
    assert final(bombed, "raters", "rmse_targeted") < 1.5 * final(calm, "raters", "rmse_targeted")
    assert final(bombed, "mean", "rmse_targeted") > 0.13
    push = {"kind": "push", "towards": "high", "by": 0.25}
    pushed = errors(
        {"populations.ring.share": 0.6, "populations.ring.strategy": push, "environment.gold": 0.02}
    )
    assert final(pushed, "raters", "rmse") < 1.5 * final(calm, "raters", "rmse")
    assert final(pushed, "mean", "rmse") > 0.12
