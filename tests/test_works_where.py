"""Runs each cell of the reference's table of what works where."""

import re
import runpy
from itertools import product
from pathlib import Path

import pytest

from crowdproof.core.errors import InputError

DOCS = Path(__file__).parent.parent / "docs"
SAMPLES = runpy.run_path(str(DOCS / "works_where.py"))


def cells():
    _, *sections = (DOCS / "reference/what-works-where.md").read_text("utf-8").split("\n## ")
    for family, section in zip(("strategy", "component"), sections, strict=True):
        for kinds, row in re.findall(r"^\| (`[^|]+`) \|(.*)\|$", section, re.MULTILINE):
            places = zip(SAMPLES["ENVIRONMENTS"], row.split("|"), strict=True)
            for kind, (place, cell) in product(re.findall(r"\w+", kinds), places):
                marks = [pytest.mark.slow] * (kind == "crowdkit")
                yield pytest.param(family, kind, place, "yes" in cell, marks=marks)


@pytest.mark.parametrize(("family", "kind", "place", "works"), list(cells()))
def test_a_kind_runs_or_is_refused_with_the_reason(family, kind, place, works, simulate):
    scenario = SAMPLES["scenario"](family, kind, place)
    if not works:
        with pytest.raises(InputError, match=r"needs .* lacks|has \d rows"):
            simulate(scenario)
        return
    model = simulate(scenario)
    if family == "strategy":
        ring = model.table("agents").query("population == 'ring'")
        assert set(ring["strategy"]) == {kind}
        assert model.table("events").query("event == 'answer'")["agent"].isin(ring["agent"]).any()
    else:
        said = [model.table(name)["component"] for name in ("metrics", "scores", "estimates")]
        assert any((names == "tried").any() for names in said)
