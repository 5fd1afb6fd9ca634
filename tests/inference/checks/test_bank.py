from collections import Counter

import numpy as np

from crowdproof.inference.checks import bank
from crowdproof.inference.checks.material import training_material
from crowdproof.inference.word_vectors import split_words


def runs_of_words(checks, length):
    for check in checks:
        words = split_words(check.text)
        yield from set(zip(*(words[start:] for start in range(length)), strict=False))


def test_the_bank_has_the_papers_mix():
    kinds = Counter(check.kind for check in bank())
    assert (kinds["imc"], kinds["instructed"]) == (34, 81)
    assert min(kinds["bogus"], kinds["arithmetic"]) >= 5
    assert 95 < np.mean([len(c.text.split()) for c in bank() if c.kind == "imc"]) < 105
    assert all(check.wrong and not check.needs_several for check in bank())


def test_the_bank_is_not_made_from_templates():
    assert max(Counter(runs_of_words(bank(), 7)).values()) == 1


def test_the_training_material_is_kept_apart_from_the_bank():
    assert not set(runs_of_words(bank(), 8)) & set(runs_of_words(training_material(), 8))
    assert not {check.text for check in bank()} & {check.text for check in training_material()}
