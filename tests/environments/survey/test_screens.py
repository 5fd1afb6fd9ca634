import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.stats import chi2

from crowdproof.core.errors import InputError
from crowdproof.inference.screening import screen


def rejected(model, component=None):
    rows = model.table("events").query("event == 'reject'")
    return set(rows.loc[rows["component"] == component if component else slice(None), "assignment"])


@pytest.fixture
def mixed(poll, add):
    add("panel", 300, fallibility=0.05)
    add("rushers", 60, intent="careless", strategy="speeding")
    add("bots", 90, intent="malicious", strategy={"kind": "push", "solver": "word_overlap"})
    return poll


@pytest.mark.parametrize(("threshold", "passes"), [(1, 2), (0.5, 1)])
def test_attention_checks_reject_those_who_pass_too_few(
    mixed, simulate, answers, threshold, passes
):
    mixed["components"] = {
        "checks": {"kind": "attention_checks", "action": "reject", "threshold": threshold}
    }
    model = simulate(mixed)
    checks = answers(model).query("gold")
    passed = checks.groupby("assignment")["correct"].sum()
    assert rejected(model) == set(passed.index[passed < passes]) != set()
    scores = model.table("scores").set_index("agent")["score"]
    assert list(scores) == list(checks.groupby("agent")["correct"].mean())


def test_any_of_several_right_options_passes(poll, simulate, answers, bank_file):
    poll["environment"]["checks"] = {"bank": bank_file(("I live on the sun.", [0, 1]))}
    checks = answers(simulate(poll, {"populations.panel.strategy": "random"})).query("gold")
    assert list(checks.groupby("answer")["correct"].mean()) == [1, 1, 0, 0, 0]


@pytest.mark.parametrize("usual", [None, "200s"])
def test_speeders_are_those_under_half_the_usual_time(mixed, simulate, answers, usual):
    mixed["components"] = {"fast": {"kind": "speeders", "action": "reject"}}
    model = simulate(mixed, {"components.fast.usual": usual} if usual else {})
    seconds = answers(model).groupby("assignment")["seconds"].sum()
    assert rejected(model) == set(seconds.index[seconds < (100 if usual else seconds.median() / 2)])
    assert len(rejected(model)) > 50


@pytest.mark.parametrize("index", ["longstring", "irv", "evenodd", "mahalanobis"])
def test_careless_objects_past_the_usual_cut_offs(mixed, add, simulate, answers, index):
    add("straight", 10, intent="careless", strategy="constant")
    add("wild", 30, intent="careless", strategy="invert")
    mixed["components"] = {"c": {"kind": "careless", "indices": [index], "action": "reject"}}
    model = simulate(mixed)
    rows = answers(model).query("not gold")
    table = rows.pivot(index="assignment", columns="item", values="answer")
    reverse = [str(item) for item in rows.loc[rows["reverse"], "item"].unique()]
    found, items = screen(table, scales=5, reverse=reverse).table, table.shape[1]
    past = {
        "longstring": found["longstring"] > items / 2,
        "irv": found["irv"] < 0.5,
        "evenodd": found["evenodd"] > 1e-9,
        "mahalanobis": found["mahalanobis"] > chi2.ppf(0.999, items),
    }
    assert rejected(model) == set(table.index[past[index]]) != set()
    assert set(table.index[found["flags"].str.contains(index)]) <= rejected(model)


def test_the_metrics_by_hand(mixed, simulate, answers, final):
    mixed["components"] = {
        "checks": {"kind": "attention_checks", "action": "reject"},
        "fast": {"kind": "speeders", "action": "reject"},
    }
    model = simulate(mixed)
    attentive = answers(simulate(mixed, {"populations.panel.fallibility": 0}), "panel")
    truth = attentive.query("not gold").groupby("item")["answer"].mean()
    rows = answers(model).query("not gold")
    assert not rejected(model, "checks") & rejected(model, "fast")
    for name, gone in (
        ("checks", rejected(model, "checks")),
        ("fast", rejected(model)),
        ("environment", rejected(model)),
    ):
        kept = rows[~rows["assignment"].isin(gone)]
        good, bad = ((kept["population"] == "panel").eq(is_good).sum() / 20 for is_good in (1, 0))
        bias = (kept.groupby("item")["answer"].mean() - truth).abs().mean()
        assert final(model, name, "bias") == approx(bias)
        assert final(model, name, "bad_kept") == approx(bad / 150)
        assert final(model, name, "good_rejected") == approx(1 - good / 300)
        assert final(model, name, "cost_per_good") == approx(1.4 * (good + bad) / good)


def test_a_census_of_attentive_people_has_no_bias(poll, simulate, final):
    model = simulate(poll)
    assert final(model, "environment", "bias") == approx(0, abs=1e-12)
    assert "bad_kept" not in set(model.table("metrics")["metric"])


def test_work_that_was_approved_is_dropped_but_paid(mixed, simulate, final):
    mixed["environment"]["approval_delay"] = "1h"
    mixed["components"] = {"checks": {"kind": "attention_checks", "action": "reject"}}
    model = simulate(mixed)
    good = 300 * (1 - final(model, "checks", "good_rejected"))
    assert good < 300
    for name in ("checks", "environment"):
        assert final(model, name, "cost_per_good") == approx(1.4 * 450 / good)


def test_flagging_measures_what_rejecting_would_do_and_changes_nothing(mixed, simulate, final):
    mixed["components"] = {"checks": {"kind": "attention_checks", "action": "flag"}}
    flagging, rejecting = simulate(mixed), simulate(mixed, {"components.checks.action": "reject"})
    assert "flag" in set(flagging.table("events")["event"])
    assert final(flagging, "environment", "bad_kept") == 1
    for metric in ("bias", "bad_kept", "good_rejected", "cost_per_good"):
        assert final(flagging, "checks", metric) == final(rejecting, "checks", metric)


def test_rejected_work_is_posted_again(mixed, simulate, answers):
    mixed["environment"] |= {"assignments": 100, "hits_per_day": 0.1}
    mixed["components"] = {"checks": {"kind": "attention_checks", "action": "reject"}}
    model = simulate(mixed, {"duration": "7d"})
    rows = answers(model)
    assert len(rejected(model)) > 10
    assert rows["assignment"].nunique() == rows["agent"].nunique() == 100 + len(rejected(model))


def test_an_approval_rate_shuts_out_those_who_fail(poll, add, simulate, answers):
    poll["environment"]["qualifications"] = {"approval_rate": 0.9, "rate_after": 1}
    add("panel", 20)
    add("bots", 20, intent="malicious", strategy="invert")
    poll["components"] = {"checks": {"kind": "attention_checks", "action": "reject"}}
    rows = answers(simulate(poll, {"duration": "2d", "environment.checks.count": 6}))
    assert set(rows.loc[rows["hit"] == 1, "population"]) == {"panel"}


def test_the_window_follows_a_change_of_period(poll, simulate):
    poll |= {"duration": "5d", "components": {"c": "attention_checks"}}
    poll["timeline"] = [{"at": "1d", "set": {"components.c.every": "2d"}}]
    metrics = simulate(poll, {"populations.panel.size": 10}).table("metrics")
    assert list(metrics.query("component == 'c' and metric == 'kept'")["value"]) == [10, 20, 20]


def test_hardening_in_mid_run_brings_new_wordings(poll, add, simulate, answers):
    add("panel", 150, strategy={"kind": "push", "solver": "word_overlap"}, recognizes=1)
    poll["timeline"] = [{"at": "1d", "for": "1d", "set": {"environment.checks.harden": ["typos"]}}]
    checks = answers(simulate(poll, {"duration": "3d"})).query("gold").groupby("hit")
    assert list(checks["hardening"].count()) == [0, 300, 0]
    plain, hardened, again = checks["correct"].mean()
    assert hardened + 0.2 < min(plain, again)


def test_screens_cope_with_nothing_to_screen(poll, simulate):
    poll["environment"] |= {"questionnaire": {"items": 1}, "checks": {"count": 0}}
    kinds = ("attention_checks", "speeders", "careless")
    poll["components"] = {kind: {"kind": kind, "action": "ban", "every": "6h"} for kind in kinds}
    metrics = simulate(poll, {"populations.panel.size": 1}).table("metrics")
    assert np.isfinite(metrics["value"]).all()
    assert set(metrics.query("metric == 'bans'")["value"]) == {0}


def test_a_survey_has_no_truth_to_infer_or_audit(poll, simulate):
    with pytest.raises(InputError, match="majority_vote needs items with a right answer"):
        simulate(poll, {"components.vote": "majority_vote"})
    with pytest.raises(InputError, match="cannot be audited"):
        simulate(poll, {"components.c": {"kind": "speeders", "audits": 3}})
