import subprocess
import sys

import pytest

from crowdproof.core.compiled import compiled


def test_a_function_that_cannot_be_cached_still_runs():
    pytest.importorskip("numba")
    assert compiled(eval("lambda x: 2 * x"))(21) == 42  # It has no file to keep a cache beside.


def test_numba_is_loaded_only_by_the_first_fit_that_needs_it():
    code = "import sys, crowdproof.inference.truth; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
