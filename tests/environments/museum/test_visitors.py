import pytest

from crowdproof.core.errors import InputError
from crowdproof.core.units import DAY


def test_visitors_ask_as_in_the_thesis(museum, simulate, votes):
    model = simulate(museum, {"environment.visitors_per_day": 300, "environment.kiosks": 9})
    asked = votes(model)
    counts = asked.groupby("agent").size()
    assert (counts.mean(), counts.std()) == pytest.approx((10, 2), abs=0.25)
    assert not asked.duplicated(["agent", "item"]).any()
    assert (asked["source"] == "head").mean() == pytest.approx(0.8, abs=0.02)
    assert (asked["set"] == "initial").mean() == pytest.approx(0.75, abs=0.02)
    assert set(asked["set"]) == {"initial", "simulation"}
    right = asked["shown"] == asked["truth"]
    assert (asked["correct"] == ((asked["answer"] == "like") == right)).all()
    accuracy = asked.groupby("population")["correct"].mean()
    assert dict(accuracy) == pytest.approx({"public": 0.82, "vandals": 0.18}, abs=0.025)

    corpus = model.world.corpus
    read = asked["shown"].map(dict(zip(corpus.answer_names, corpus.answers, strict=True)))
    minutes = asked["name"].str.split().map(len) / 32 + read.str.split().map(len) / 250
    assert asked["seconds"].sum() == pytest.approx(60 * minutes.sum())


def test_the_two_sets_can_be_equally_likely(museum, simulate, votes):
    asked = votes(simulate(museum, {"environment.equally_likely": "sets"}))
    assert (asked["set"] == "initial").mean() == pytest.approx(0.5, abs=0.035)


def test_a_tiny_corpus_runs_out_of_questions(museum, simulate, votes, tmp_path):
    rows = [f"{word} {number},{word}" for word in ("red", "blue") for number in range(5)]
    (tmp_path / "faq.csv").write_text("\n".join(["question,answer", *rows]))
    changes = {"environment.corpus": str(tmp_path / "faq.csv"), "populations.public.questions": 50}
    asked = votes(simulate(museum, changes)).query("population == 'public'")
    assert (
        set(asked.groupby("agent")["item"].nunique()) == set(asked.groupby("agent").size()) == {8}
    )


def test_some_answers_get_no_vote(museum, simulate):
    museum["populations"] = {"public": {"feedback": 0.25, "visit_time": "5m", "questions": 10}}
    events = simulate(museum).table("events").query("event in ('ask', 'answer')")
    assert (events["event"] == "answer").mean() == pytest.approx(0.25, abs=0.03)
    assert set(events.groupby("agent").size()) == {10}
    assert set(events["seconds"]) == {30}


@pytest.fixture
def vandals(museum, simulate, votes):
    def vandals(**settings):
        museum["duration"] = "1d"
        museum["populations"]["vandals"] |= {"fallibility": 0, "share": 0.9, **settings}
        model = simulate(museum)
        return votes(model).query("population == 'vandals'"), model

    return vandals


@pytest.mark.parametrize(
    ("name", "likes"), [("always_like", 1), ("always_dislike", 0), ("random", 0.5)]
)
def test_blind_strategies(vandals, name, likes):
    cast, _ = vandals(strategy=name)
    assert (cast["answer"] == "like").mean() == pytest.approx(likes, abs=0.05 * (name == "random"))


def test_a_camouflaged_visitor_lies_on_new_questions_only(vandals):
    cast, _ = vandals(recognizes=1)
    assert dict(cast.groupby("set")["correct"].mean()) == {"initial": 1, "simulation": 0}
    assert (cast["disguised"] == cast["gold"]).all()


def test_disguise_is_a_share_of_honest_votes(vandals):
    assert vandals(disguise=0.4)[0]["correct"].mean() == pytest.approx(0.4, abs=0.05)


def test_a_targeted_ring_lies_about_its_answers_only(vandals, series):
    cast, model = vandals(strategy={"kind": "targeted", "answers": ["painter", "hat"]})
    assert (cast["correct"] != cast["shown"].isin(["painter", "hat"])).all()
    assert set(model.table("items").query("targeted_by == 'vandals'")["truth"]) == {
        "painter",
        "hat",
    }
    assert len(series(model, metric="precision_targeted")) == 2


def test_targets_can_be_a_share_and_must_exist(vandals):
    _, model = vandals(strategy="targeted")
    assert model.table("items").query("targeted_by == 'vandals'")["truth"].nunique() == 9
    with pytest.raises(InputError, match=r"strategy\.answers\.0.*Did you mean 'painter'"):
        vandals(strategy={"kind": "targeted", "answers": ["paynter"]})


def test_polluters_like_answers_to_irrelevant_questions(vandals):
    cast, _ = vandals(strategy={"kind": "pollute", "share": 0.5})
    irrelevant = cast["set"] == "irrelevant"
    assert irrelevant.mean() == pytest.approx(0.5, abs=0.05)
    assert set(cast["answer"][irrelevant]) == {"like"}
    assert (cast["correct"] != irrelevant).all()


def test_visits_are_anonymous_unless_visitors_register(museum, simulate):
    museum["populations"]["public"] |= {"registers": 1, "visits_per_day": 1}
    model = simulate(museum)
    visits = model.table("events").query("event == 'visit'").groupby("agent").size()
    most = visits.groupby(model.table("agents").set_index("agent")["population"]).max()
    assert most["vandals"] == 1 < most["public"]
    assert {visitor.population for visitor in model.agents} == {"public"}


def test_account_holders_come_at_their_rate_and_judge_afresh(museum, simulate, votes):
    museum |= {"duration": "4d", "components": {}}
    museum["populations"] = {"members": {"size": 10, "visits_per_day": 10, "fallibility": 0.5}}
    model = simulate(museum, {"populations.members.visit_time": "1s"})
    cast = votes(model)
    assert len(model.table("agents")) == 10
    assert cast["assignment"].nunique() == pytest.approx(400, rel=0.15)
    assert cast.groupby(["agent", "item"])["answer"].nunique().max() == 2


def test_an_attacker_replaces_banned_accounts_until_its_money_is_gone(simulate, final, votes):
    changes = {"duration": "4d", "populations.ring.attacker.budget": 100}
    model = simulate("museum-accounts", changes)
    ring = model.table("agents").query("population == 'ring'")
    bans = model.table("events").query("event == 'ban'").set_index("agent")["time"]
    cast = votes(model)
    assert len(ring) == 100
    assert len(bans) > 80
    assert final(model, "guide", "honest_banned") <= 2
    assert not (cast["time"] > cast["agent"].map(bans)).any()
    assert cast["agent"].isin(ring.query("joined > 0")["agent"]).any()
    assert model.notes == []


def test_an_alarm_rings_on_the_day_of_a_peak(museum, simulate, final):
    museum |= {"duration": "5d"}
    museum["populations"]["vandals"]["share"] = 0.1
    museum["timeline"] = [{"at": "3d", "for": "1d", "population": "vandals", "set": {"share": 0.6}}]
    model = simulate(museum, {"components.watch": "alarm"})
    assert list(model.table("events").query("event == 'alarm'")["time"]) == [4 * DAY]
    assert final(model, "watch", "peaks_detected") == 1
