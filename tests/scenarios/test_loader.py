import re
from pathlib import Path

import numpy as np
import pytest

from crowdproof.core.errors import InputError
from crowdproof.scenarios import check, load_scenario
from crowdproof.scenarios.loader import parse_setting

FILE = """\
format: 1
duration: 10d
environment:
  kind: labeling
  tasks: {per_day: 100}
populations:
  crowd:
    size: 20
    fallibility: {beta: {a: 3, b: 17}}
  ring:
    intent: malicious
    strategy: invert
    share: 0.2
timeline:
  - {name: peak, at: 2d, for: 1d, population: ring, set: {share: 0.6}}
components:
  vote: {kind: majority_vote, every: 1d}
"""
ENTRY = "components:"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text=FILE, name="s.yaml"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return write


MISTAKES = [
    ("duration", "duraton", 2, "duraton: unknown key. Did you mean 'duration'?"),
    ("duration: 10d\n", "", 1, "duration: this key is required"),
    ("10d", "10", 2, "duration: '10' is not a duration"),
    ("10d", "5000y", 2, "past the limit of 1,000 years"),
    ("format: 1", "format: 2", 1, "format: must be 1"),
    ("format: 1", "start: Tusday", 1, "Did you mean 'tuesday'?"),
    (
        "labeling",
        "labelling",
        4,
        "environment.kind: there is no environment named 'labelling'. Did you mean 'labeling'?",
    ),
    ("kind: labeling", "knd: labeling", 4, "Did you mean 'kind'?"),
    ("per_day", "perday", 5, "environment.tasks.perday: unknown key. Did you mean 'per_day'?"),
    ("per_day: 100", "per_day: 90000000", 3, "HITs alive at once are past the limit"),
    ("per_day: 100", "per_day: 100, count: 5", 5, "either count"),
    ("per_day: 100", "per_day: 100, prior: [0.5, 0.6]", 5, "prior: must add up to 1"),
    ("tasks: {per_day: 100}", "replay: {dataset: posent}", 5, "Did you mean 'possent'?"),
    ("tasks: {per_day: 100}", "replay: {answers: gone.csv}", 5, "replay.answers: there is no file"),
    ("size: 20", "size: many", 8, "populations.crowd.size: expected a whole number, not 'many'"),
    ("size: 20", "lifetime: {lognormal: {median: 12, sigma: 1}}", 8, "'12' is not a duration"),
    ("kind: majority_vote", "kind: retrain", 17, "museum"),
    ("size: 20", "size: true", 8, "expected a number, not true"),
    ("size: 20", "size: -1", 8, "must be greater than or equal to 0"),
    ("size: 20", "size: 99999999999", 8, "less than or equal to 10000000"),
    ("size: 20", "share: 0.8", 13, "the shares add up to 100%"),
    ("size: 20", "share: 0.5", 8, "needs another population"),
    ("    size: 20\n", "", 7, "give it a size or a share"),
    ("size: 20", "size: 20\n    size: 30", 9, "the key 'size' appears twice"),
    ("    size", "\tsize", 8, "Indent with spaces"),
    ("beta", "betta", 9, "fallibility.betta: unknown distribution. Did you mean 'beta'?"),
    ("b: 17", "b: 0", 9, "fallibility.beta.b: must be greater than 0"),
    ("{beta: {a: 3, b: 17}}", "18", 9, "write 18%"),
    ("{beta: {a: 3, b: 17}}", ".nan", 9, "expected a number"),
    ("{beta: {a: 3, b: 17}}", "{perclass: 0.1}", 9, "Did you mean 'per_class'?"),
    (
        "{beta: {a: 3, b: 17}}",
        "{confusion: [[1, 0], [0.5, 0.4]]}",
        9,
        "confusion.1: each row must add up to 1",
    ),
    (
        "{beta: {a: 3, b: 17}}",
        "{per_class: [0.1, 0.2, 0.3]}",
        9,
        "has 3 entries, but there are 2 classes",
    ),
    ("malicious", "malicous", 11, "Did you mean 'malicious'?"),
    (
        "invert",
        "invret",
        12,
        "populations.ring.strategy: there is no strategy named 'invret'. Did you mean 'invert'?",
    ),
    ("invert", "{kind: invert, shfit: 1}", 12, "Did you mean 'shift'?"),
    ("invert", "{kind: constant, label: cat}", 12, "strategy.label: there is no class 'cat'"),
    ("invert", "gone.py:Mine", 12, "there is no file"),
    ("strategy: invert", "knowledge: whitebox", 12, "Did you mean 'white_box'?"),
    ("strategy: invert", "size: 3", 13, "a size or a share, not both"),
    ("share: 0.2", "share: 0.9999999", 10, "past the limit of 10,000,000"),
    ("at: 2d", "at: 12d", 15, "timeline.0.at: 12d is not before the run's end, at 10d"),
    ("for: 1d", "for: 1d, every: 0", 15, "every: must be longer than zero"),
    ("for: 1d", "for: 2d, every: 1d", 15, "begin again before it is over"),
    ("for: 1d", "every: 1s", 15, "past the limit of 100,000 steps"),
    ("population: ring", "population: rign", 15, "Did you mean 'ring'?"),
    ("share: 0.6", "shar: 0.6", 15, "timeline.0.set.shar: unknown key. Did you mean 'share'?"),
    ("share: 0.6", "share: 100%", 15, "leaves no room"),
    ("set: {share: 0.6}", "ramp: 1h, set: {strategy: random}", 15, "only numbers can ramp"),
    ("set: {share: 0.6}", "move: {share: 1, to: crwd}", 15, "Did you mean 'crowd'?"),
    (
        ENTRY,
        "  - {at: 2d 1h, population: ring, set: {size: 1}}\n" + ENTRY,
        16,
        "at 2d 1h, timeline.peak holds this too",
    ),
    (
        ENTRY,
        "  - {at: 5d, set: {components.vote.window: 1d}}\n" + ENTRY,
        16,
        "cannot change in the middle of a run",
    ),
    (
        ENTRY,
        "  - {at: 5d, set: {components.vote.action: bann}}\n" + ENTRY,
        16,
        "Did you mean 'ban'?",
    ),
    (
        ENTRY,
        "  - {at: 5d, population: ring, set: {strategy: {kind: constant, label: x}}}\n" + ENTRY,
        16,
        "no class 'x'",
    ),
    ("majority_vote", "majority", 17, "Did you mean 'majority_vote'?"),
    ("every: 1d", "evry: 1d", 17, "components.vote.evry: unknown key. Did you mean 'every'?"),
    ("every: 1d", "every: 0s", 17, "components.vote.every: must be longer than zero"),
    ("every: 1d", "every: 0.1s", 17, "past the limit of 1,000,000"),
    ("every: 1d}", "every: 1d", 18, "not valid YAML"),
    ("every: 1d", "every: !!python/object/apply:os.getcwd x", 17, "is not supported"),
]


@pytest.mark.parametrize(
    ("old", "new", "line", "message"), MISTAKES, ids=[new for _, new, *_ in MISTAKES]
)
def test_a_mistake_is_named_at_its_line(write, old, new, line, message):
    with pytest.raises(InputError, match=f"^s.yaml, line {line}: .*{re.escape(message)}"):
        check(write(FILE.replace(old, new, 1)))


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a scenario has keys such as"),
        ("- a\n", "a scenario has keys such as"),
        (BOMB, "past the limit of 200,000 values"),
        ("a: " + "[" * 5000, "past the limit of 32 levels"),
        ("a: &a [*a]", "past the limit of 32 levels"),
        ("#" * 1_000_001, "past the limit of 1 MB"),
        ("extends: demo\ncomponents: {voet: null}", "line 2: .*Did you mean 'vote'"),
        ("extends: s.yaml", "ends up extending itself"),
        ("extends: demmo", "line 1: extends: .*Did you mean 'demo'"),
    ],
    ids=range(9),
)
def test_a_file_that_is_no_scenario(write, text, message):
    with pytest.raises(InputError, match=message):
        load_scenario(write(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(write, encoding):
    text = FILE + "description: café\n"
    assert (
        load_scenario(write(text.replace("\n", "\r\n").encode(encoding))).plain()
        == load_scenario(write(text)).plain()
    )


def test_yaml_words_stay_text(write):
    scenario = load_scenario(
        write(
            FILE.replace("per_day: 100", "per_day: 1_000, classes: [no, 007, 10:00, 2024-01-31, 5]")
        )
    )
    assert scenario.environment.tasks.classes == ["no", "007", "10:00", "2024-01-31", "5"]
    assert load_scenario(write(scenario.to_yaml())).plain() == scenario.plain()


def test_anchors_and_merge_keys(write):
    text = FILE.replace("  ring:", "  ring: &ring").replace(
        "timeline:", "  other: {<<: *ring, share: 0.1}\ntimeline:"
    )
    other = load_scenario(write(text)).populations["other"]
    assert (other.intent, other.share) == ("malicious", 0.1)


def test_extends_merges_mappings_replaces_lists_and_deletes_on_null(write):
    write("task,worker,label\n1,2,3\n", "base/answers.csv")
    write(FILE.replace("tasks: {per_day: 100}", "replay: {answers: answers.csv}"), "base/s.yaml")
    child = """\
extends: ../base/s.yaml
populations:
  crowd: {fallibility: {uniform: {low: 0, high: 0.1}}}
  ring: {share: null, size: 4, strategy: {shift: 1}}
timeline: []
components: {vote: null, ds: dawid_skene}
"""
    scenario = load_scenario(write(child, "mine/child.yaml"))
    ring = scenario.populations["ring"]
    assert (ring.intent, ring.size, ring.strategy.plain()) == (
        "malicious",
        4,
        {"kind": "invert", "shift": 1},
    )
    assert scenario.populations["crowd"].plain()["fallibility"] == {
        "uniform": {"low": 0, "high": 0.1}
    }
    assert (scenario.timeline, list(scenario.components)) == ([], ["ds"])
    assert scenario.environment.replay.answers == Path("base/answers.csv").resolve()


def test_a_mistake_in_the_extended_file_is_placed_there(write):
    write(FILE.replace("size", "sise"), "base.yaml")
    with pytest.raises(InputError, match=r"^base\.yaml, line 8"):
        load_scenario(write("extends: base.yaml\npopulations: {crowd: {disguise: 0}}"))


def test_overrides(write):
    texts = [
        "timeline.peak.at=3d",
        "timeline.0.set.share=30%",
        "populations.ring.strategy.shift=1",
        "components.vote=null",
    ]
    scenario = load_scenario(
        write(), dict(map(parse_setting, texts)) | {"populations.ring.size": np.int64(3)}, seed=9
    )
    ring, [peak] = scenario.populations["ring"], scenario.timeline
    assert (peak.at, peak.changes) == (3 * 86_400, {"share": "30%"})
    assert (ring.size, ring.share, ring.strategy.shift) == (3, None, 1)
    assert (scenario.seed, scenario.components) == (9, {})
    assert load_scenario(scenario, seed=1).plain() == scenario.plain() | {"seed": 1}


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("populations.rign.share", "Did you mean 'ring'"),
        ("populations.ring.shar", "Did you mean 'share'"),
        ("timeline.peek.at", "Did you mean 'peak'"),
        ("populations.ring.share.x", "has no key 'x'"),
        ("populations..share", "is not a path"),
        ("enviroment.gold", "Did you mean 'environment'"),
    ],
)
def test_a_mistaken_override_names_its_flag(write, path, message):
    with pytest.raises(InputError, match=f"^--set {path}: .*{message}"):
        load_scenario(write(), {path: 0.1})


def test_a_constant_respondent_must_be_on_the_scale():
    off_scale = {"size": 1, "strategy": {"kind": "constant", "label": 9}}
    with pytest.raises(InputError, match="a scale point from 1 to 5, not '9'"):
        check({"duration": "1d", "environment": "survey", "populations": {"bots": off_scale}})
