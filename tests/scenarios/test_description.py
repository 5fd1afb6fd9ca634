import re
from pathlib import Path

import pytest

from crowdproof import load_scenario
from crowdproof.scenarios.description import describe

EXAMPLES = Path(__file__).parents[2] / "examples"
ELEMENTS = [
    "Purpose and patterns", "Entities, state variables and scales",
    "Process overview and scheduling", "Design concepts", "Initialization", "Input data",
    "Submodels",
]  # fmt: skip


def leaves(values):
    for key, value in values.items():
        yield from leaves(value) if isinstance(value, dict) else [key]


@pytest.mark.parametrize(
    "name", ["demo", pytest.param("survey", marks=pytest.mark.slow), EXAMPLES / "traffic.yaml"]
)
def test_it_has_the_seven_elements_and_every_key(name):
    text, values = describe(name), load_scenario(name).plain()
    assert re.findall(r"^## \d\. (.*)", text, re.M) == ELEMENTS
    sections = {key: values[key] for key in ("environment", "populations", "components", "record")}
    assert not [
        key for key in {*leaves(sections)} - {"kind"} if not re.search(rf"\b{key}[`:]", text)
    ]
    assert "**For the author to write.** The scenario does not say what the study's purpose" in text


def test_a_plug_in_speaks_for_itself_and_its_folder_is_not_named(cli):
    text = cli("describe", EXAMPLES / "plugins.yaml", "--set", "populations.crowd.size=77").out
    assert "### `nudge.py:Nudge` (strategy)\n\nAnswers `to` on a share of the items" in text
    assert "| `size` | `77` | The number of accounts. |" in text
    assert "| `approval_delay` | `30d` |" in text
    assert str(EXAMPLES) not in text


def test_a_strategy_that_only_the_timeline_brings_is_described(market):
    market["timeline"] = [{"at": "1d", "population": "ring", "set": {"strategy": "constant"}}]
    assert "### `constant` (strategy)" in describe(market)


def test_a_users_words_stay_text(market):
    market["description"] = "<script>\n## 9. *x*"
    market["populations"]["a|`b"] = {"size": 3}
    text = describe(market)
    assert r"\<script\> ## 9. \*x\*" in text
    assert r"| `` a\|`b `` | 3 |" in text
