import json

import pytest

from crowdproof import load_scenario

SCENARIO = """\
extends: museum
environment: {kind: museum}
components: {guide: {defence: {kind: anchored, audits: 5}}}
"""


@pytest.mark.parametrize(
    ("manifest", "content", "kind"),
    [
        ("run.json", {"versions": {"crowdproof": "0.1.0"}}, "visitor_mixture"),
        ("sweep.json", {"version": "0.1.0"}, "visitor_mixture"),
        ("run.json", {"versions": {"crowdproof": "0.2.0"}}, "anchored"),
        ("other.json", {}, "anchored"),
    ],
)
def test_a_stored_museum_keeps_its_defence(tmp_path, manifest, content, kind):
    (tmp_path / "scenario.yaml").write_text(SCENARIO)
    (tmp_path / manifest).write_text(json.dumps(content))
    assert load_scenario(tmp_path / "scenario.yaml").components["guide"].defence.kind_name == kind
