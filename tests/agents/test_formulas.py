"""Named traits, `perceives`, and targets by `where`."""

import numpy as np
import pytest

from crowdproof.core.document import dump
from crowdproof.core.errors import InputError
from crowdproof.scenarios import check, load_scenario

NORMAL = {"normal": {"mean": 0, "sd": 1}}


@pytest.fixture
def notes():
    targets = {"where": "slant > 0 and truth == 5"}
    return {
        "duration": "1d",
        "environment": {
            "kind": "labeling",
            "answer_type": "scale",
            "tasks": {"count": 200, "traits": {"slant": NORMAL}},
            "tasks_per_hit": 20,
        },
        "populations": {
            "crowd": {
                "size": 10, "workload": 100, "traits": {"view": NORMAL},
                "perceives": "truth + view * slant",
            },
            "ring": {
                "intent": "malicious", "size": 1, "workload": 200,
                "strategy": {"kind": "targeted", "targets": targets, "to": 1},
            },
        },
    }  # fmt: skip


def joined(model):
    answers = model.table("events").query("event == 'answer'")
    return answers.merge(model.table("agents"), on="agent").merge(model.table("items"), on="item")


def test_answers_follow_from_the_traits_in_the_tables(notes, simulate, assert_same_tables):
    model = simulate(notes)
    rows = joined(model).astype({"truth": int, "answer": int})
    crowd, ring = (rows[rows["population"] == name] for name in ("crowd", "ring"))
    seen = (crowd["truth"] + crowd["view"] * crowd["slant"]).round().clip(1, 5)
    assert (crowd["answer"] == seen).all()
    assert crowd["view"].nunique() == 10
    is_target = (ring["slant"] > 0) & (ring["truth"] == 5)
    assert (ring["answer"] == ring["truth"].mask(is_target, 1)).all()
    assert (ring["targeted_by"].notna() == is_target).all()
    assert_same_tables(model, simulate(model.settings.plain()))


def test_a_share_takes_a_part_of_those_that_meet_the_condition(notes, simulate):
    targets = {"where": "slant > 0", "share": 0.5}
    model = simulate(notes, {"populations.ring.strategy.targets": targets})
    items = model.table("items")
    shares = items["targeted_by"].notna().groupby(items["slant"] > 0).mean()
    assert shares.tolist() == [0, pytest.approx(0.5, abs=0.12)]
    assert model.settings.plain()["populations"]["ring"]["strategy"]["targets"] == targets


@pytest.mark.parametrize(
    ("classes", "formula"),
    [
        (["cat", "dog"], "'dog' if blur else truth"),
        (["7", "3"], "truth - 4 * (blur and truth == 7)"),
    ],
)
def test_classes_go_by_name_or_by_their_own_number(market, simulate, classes, formula):
    market["environment"]["tasks"] |= {
        "classes": classes,
        "traits": {"blur": {"bernoulli": {"p": 0.3}}},
    }
    market["populations"] = {"crowd": {"size": 10, "perceives": formula}}
    rows = joined(simulate(market))
    assert rows["blur"].mean() == pytest.approx(0.3, abs=0.05)
    assert (rows["answer"] == rows["truth"].mask(rows["blur"] == 1, classes[1])).all()


def test_traits_come_from_tables(notes, simulate, tmp_path):
    (tmp_path / "people.csv").write_text("name,view,age\nann,2,30\nbo,,40\n")
    (tmp_path / "tasks.csv").write_text("task,truth,slant,year\na,1,1,0\nb,2,,1\nc,4,-1,1\n")
    notes["environment"]["tasks"] = {"table": tmp_path / "tasks.csv", "traits": {"slant": 0.5}}
    notes["populations"] = {
        "crowd": {
            "table": tmp_path / "people.csv", "workload": 3, "traits": {"view": 0},
            "perceives": "truth + view * slant + year * (age > 35)",
        }
    }  # fmt: skip
    answers = joined(simulate(notes)).pivot(index="name_x", columns="name_y", values="answer")
    assert answers.astype(int).to_numpy().tolist() == [[3, 3, 2], [1, 3, 5]]


def test_a_replay_takes_its_traits_from_a_table(simulate, tmp_path):
    (tmp_path / "answers.csv").write_text("task,worker,label\na,w,x\nb,w,y\nc,w,x\n")
    (tmp_path / "traits.csv").write_text("task,hot\nc,1\nb,0\na,0\n")
    files = {key: tmp_path / f"{key}.csv" for key in ("answers", "traits")}
    ring = {"size": 1, "strategy": {"kind": "targeted", "targets": {"where": "hot == 1"}}}
    environment = {"kind": "labeling", "replay": files}
    model = simulate({"duration": "1d", "environment": environment, "populations": {"ring": ring}})
    assert model.table("items").dropna(subset="targeted_by")["name"].tolist() == ["c"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("view * slant", "veiw * slant", "Did you mean 'view'"),
        ("view * slant", "view *", "not a formula"),
        ("slant > 0 and", "view > 0 and", "no number named 'view'"),
        ("slant > 0 and truth == 5", "slant", "expected a condition"),
    ],
)
def test_check_finds_a_mistake_with_its_line(notes, tmp_path, old, new, message):
    text = dump(notes)
    line = text[: text.index(old)].count("\n") + 1
    (tmp_path / "notes.yaml").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=rf"(?s)notes.yaml\D+{line}\b.*{message}"):
        check(tmp_path / "notes.yaml")


def test_a_formula_that_gives_no_number_stops_the_run(notes, simulate):
    with pytest.raises(InputError, match="gives no number"):
        simulate(notes, {"populations.crowd.perceives": "sqrt(slant)"})


@pytest.mark.parametrize("column", ["falibility", "Fallability", "bais"])
def test_a_misspelt_trait_is_refused(market, tmp_path, column):
    (tmp_path / "people.csv").write_text(f"name,{column}\nann,10%\n")
    market["populations"] = {"crowd": {"table": tmp_path / "people.csv"}}
    with pytest.raises(InputError, match=f"no trait '{column}'. Did you mean"):
        load_scenario(market)
    load_scenario(market, {f"populations.crowd.traits.{column}": 0})


def test_each_agent_draws_its_own_rates(market, simulate):
    uniform = {"uniform": {"low": 0, "high": 1}}
    market["populations"]["crowd"] |= {"quits": uniform, "drift": {"learning": uniform}}
    crowd = simulate(market).world.crowd.groups["crowd"].members.values()
    rates = np.array([(one.quits, one.drift.learning) for one in crowd])
    assert len(np.unique(rates)) == 80
    assert rates.mean(axis=0) == pytest.approx([0.5, 0.5], abs=0.12)
