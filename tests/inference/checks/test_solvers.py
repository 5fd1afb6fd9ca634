from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.core.streams import Stream
from crowdproof.inference.checks import (
    Check,
    CueWords,
    Fixed,
    RandomGuess,
    Solver,
    WordOverlap,
    evaluate,
)
from crowdproof.inference.checks.metrics import ranking_metrics

SCALE = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
COLOURS = ("Red", "Green", "Blue", "Other (please specify)")


class Given(Solver):
    values: tuple[float, ...]

    def score(self, text, options):
        return np.array(self.values)


def pick(solver, text, options):
    (place,) = solver.choose(Check("", "", text, options, (0,)), Stream(0))
    return options[place]


def test_the_baselines_match_the_papers_formula_for_guessing():
    check = Check("", "", "Select Neutral.", SCALE, (2,))
    expected = (1 + 1 / 2 + 1 / 3 + 1 / 4 + 1 / 5) / 5  # Equation 10.
    assert evaluate(RandomGuess(), [check]) == pytest.approx((expected, expected, 0.2, 0.2))
    assert evaluate(Fixed(), [check]) == pytest.approx((1 / 3, 1 / 3, 0, 0))
    assert Fixed(position=3).pass_chance(check) == 1
    assert pick(Fixed(position=9), "", SCALE) == "Strongly agree"


@pytest.mark.parametrize("solver", [WordOverlap(), CueWords()])
@pytest.mark.parametrize("wanted", SCALE)
def test_an_option_is_told_from_one_that_contains_it(solver, wanted):
    assert pick(solver, f"Please select {wanted.lower()} here.", SCALE) == wanted


@pytest.mark.parametrize(
    ("text", "options", "wanted"),
    [
        ("Most people like red. Do not pick green: choose blue.", COLOURS, "Blue"),
        ("Rather than choosing red, tick 'other'.", COLOURS, "Other (please specify)"),
        ("Do you agree or disagree? Mark neutral.", SCALE, "Neutral"),
        ("We ask you to disagree strongly.", SCALE, "Strongly disagree"),
        ("Take the last option.", SCALE, "Strongly agree"),
        ("Take the middle option.", SCALE, "Neutral"),
        ("Choose thirty-four.", ("30", "4", "34"), "34"),
        ("Select 7 for this one.", ("1 Never", "4", "7 Always"), "7 Always"),
        ("What is nine minus 2?", ("2", "7", "9"), "7"),
        ("Which is a fruit?", ("Hammer", "Banana", "Bus"), "Banana"),
    ],
)
def test_cue_words_follow_the_instruction(text, options, wanted):
    assert pick(CueWords(), text, options) == wanted


@given(st.text(max_size=60), st.lists(st.text(max_size=8), min_size=1, max_size=4))
def test_any_text_gets_an_answer(text, options):
    check = Check("", "", text, options, (0,))
    for solver in (WordOverlap(spell_check=True), CueWords()):
        assert solver.chances(check).sum() == pytest.approx(1)


@st.composite
def rankings(draw):
    scores = draw(st.lists(st.integers(0, 2), min_size=2, max_size=5))
    return scores, sorted(draw(st.sets(st.sampled_from(range(len(scores))), min_size=1)))


@given(rankings())
def test_metrics_are_the_mean_over_every_order_of_tied_options(ranking):
    scores, correct = ranking
    rows = []
    for order in permutations(range(len(scores))):
        ranked = sorted(order, key=lambda place: -scores[place])
        ranks = np.flatnonzero(np.isin(ranked, correct)) + 1
        rows.append([np.mean(np.arange(1, len(ranks) + 1) / ranks), 1 / ranks[0], ranks[0] == 1])
    assert ranking_metrics(np.array(scores), correct) == pytest.approx(np.mean(rows, axis=0))


@given(rankings(), st.sampled_from(["any", "all"]))
def test_the_chance_of_passing_is_the_share_of_draws_that_pass(ranking, need):
    scores, correct = ranking
    check, solver = Check("", "", "", SCALE[: len(scores)], correct, need), Given(values=scores)
    passed = [check.is_passed_by(solver.choose(check, Stream(key))) for key in range(200)]
    assert np.mean(passed) == pytest.approx(solver.pass_chance(check), abs=0.12)


def test_a_check_that_needs_two_options_is_not_passed_with_one_or_three():
    check = Check("", "", "Tick both red and blue.", COLOURS, (0, 2), need="all")
    assert WordOverlap().choose(check, Stream(0)) == (0, 2)
    assert [check.is_passed_by(chosen) for chosen in ([0], [2, 0], [0, 1, 2])] == [0, 1, 0]


def test_a_wording_is_read_once_and_changed_settings_read_it_again():
    read = []

    class Counting(Solver):
        def score(self, text, options):
            read.append(text)
            return np.zeros(len(options))

    check = Check("", "", "Select b1ue.", COLOURS, (2,))
    for solver in (Counting(), Counting(), Counting().replace(spell_check=True)):
        solver.scores(check)
    assert read == ["Select b1ue.", "Select blue."]


def test_a_solver_that_gives_too_few_scores_is_named():
    with pytest.raises(ValueError, match="Given must give each option one finite score"):
        Given(values=(1,)).scores(Check("", "", "", SCALE, (0,)))
