import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.core.errors import InputError
from crowdproof.core.formula import Formula

SMALL = st.integers(-3, 3).map(float)
EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "y", "2", "0.5"]),
    lambda part: st.one_of(
        st.tuples(part, st.sampled_from(["+", "-", "*", "<", ">=", "=="]), part).map(
            lambda one: f"({' '.join(one)})"
        ),
        st.tuples(part, part, part).map(lambda one: "({} if {} else {})".format(*one)),
        st.tuples(part, part, part).map(lambda one: "({0} < {1} <= {2} or {0} > 1)".format(*one)),
        st.tuples(part, part).map(lambda one: "(not {} and min({}, 1) > 0)".format(*one)),
    ),
    max_leaves=6,
)


@given(EXPRESSIONS, st.lists(st.tuples(SMALL, SMALL), min_size=1, max_size=4))
def test_each_row_is_what_python_makes_of_it(text, rows):
    columns = dict(zip("xy", np.array(rows).T, strict=True))
    expected = [float(eval(text, {"x": x, "y": y})) for x, y in rows]
    assert Formula.read(text).values(columns.get, len(rows)).tolist() == expected


@pytest.mark.parametrize(
    ("text", "value"),
    [("83% + 0.5%", 0.835), ("9**9**9**9", np.inf), ("round(2.5)", 3), ("a.b + '5%'", 8)],
)
def test_values(text, value):
    assert Formula.read(text).values({"a.b": 1}.get, 1, {"5%": 7}) == pytest.approx([value])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 2", "To compare, write =="),
        ("x ^ 2", r"write \*\*"),
        ("x % 2", "cannot hold"),
        ("sqr(x)", "Did you mean 'sqrt'"),
        ("max(x)", "takes 2"),
        ("slnat", "Did you mean 'slant'"),
        ("x == 'cta'", "Did you mean 'cat'"),
        ("__import__('os').getcwd()", "cannot hold"),
        ("x.__class__", "no number named"),
        ("[x][0]", "cannot hold"),
        ("-" * 300 + "x", "too deeply"),
        ("x + " * 200 + "x", "limited to 500"),
        ("", "not a formula"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(InputError, match=message):
        Formula.read(text).check(["x", "slant"], {"cat": 0})
