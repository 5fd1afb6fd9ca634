from hypothesis import example, given
from hypothesis import strategies as st

from crowdproof.formats.spreadsheet import as_text, from_text


@given(st.text("'=+-@ \t1a", max_size=5))
@example("'=a")
@example("'-1")
def test_any_text_reads_back_the_same(text):
    assert from_text(as_text(text)) == text
