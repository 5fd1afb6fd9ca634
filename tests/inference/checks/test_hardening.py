import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdproof.inference.checks import (
    AdversarialSentence,
    Check,
    Typos,
    bank,
    harden,
    looks_like_check,
    vary_answers,
)
from crowdproof.inference.checks.augmentation import keeps_answer
from crowdproof.inference.checks.spelling import correct_spelling

OFTEN = ("Never", "Rarely", "Occasionally", "Almost every time")
CHECK = Check("q", "instructed", "Please answer Rarely to this question.", OFTEN, (1,))


def test_typos_use_the_papers_look_alikes_on_the_answer_alone():
    assert Typos().apply(CHECK).text == "Please answer Rare1y to this question. (forgive the typos)"


def test_typos_leave_a_number_readable():
    check = Check("", "", "Kindly select 4 now.", ("3", "4"), (1,))
    words = Typos(apology="").apply(check).text.split()
    assert [a == b for a, b in zip(words, check.text.split(), strict=True)] == [0, 0, 1, 1]


@given(st.sampled_from(bank()), st.integers(0, 9))
def test_typos_change_at_most_one_letter_of_a_word(check, seed):
    text = Typos(apology="", seed=seed).apply(check).text
    assert text != check.text
    for old, new in zip(
        check.text.replace("-", " ").split(), text.replace("-", " ").split(), strict=True
    ):
        assert sum(a != b for a, b in zip(old, new, strict=True)) <= 1


@given(st.sampled_from(bank()), st.integers(0, 9))
def test_an_adversarial_sentence_names_a_wrong_option_and_removes_nothing(check, seed):
    hardened = AdversarialSentence(seed=seed).apply(check)
    assert any(f'"{check.options[place]}".' in hardened.text for place in check.wrong)
    words = iter(hardened.text.split())
    assert all(word in words for word in check.text.split())
    assert (hardened.options, hardened.correct) == (check.options, check.correct)


def test_an_imc_still_ends_on_its_question():
    check = Check("", "imc", "A long story. Answer Never. How often do you swim?", OFTEN, (0,))
    text = AdversarialSentence(decoys=2).apply(check).text
    assert text.startswith("A long story. Answer Never. ")
    assert text.endswith(". How often do you swim?")
    assert text.count('"') == 4


@given(st.text(max_size=40), st.lists(st.text(max_size=8), min_size=1, max_size=3))
def test_any_check_is_hardened_the_same_way_each_time(text, options):
    check, both = Check("", "imc", text, options, (0,)), [AdversarialSentence(), Typos()]
    assert harden(check, both) == harden(check, both)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("A 9uestion: TRVE or 0ther?", (), "A question: TRUE or other?"),
        ("Pick n0 or 5ad", ("No", "Sad"), "Pick no or sad"),
        (
            "Don't take the 2nd, 15 or Myspace",
            ("Myspace", "1"),
            "Don't take the 2nd, 15 or Myspace",
        ),
    ],
)
def test_spell_checking(text, options, expected):
    assert correct_spelling(text, options) == expected


def test_answer_based_augmentation_gives_the_papers_example():
    varied = vary_answers([CHECK])
    assert [(check.text, check.correct) for check in varied] == [
        (f"Please answer {OFTEN[place]} to this question.", (place,)) for place in (0, 2, 3)
    ]


def test_augmentation_makes_no_check_that_contradicts_itself():
    forbids = Check("", "", "Answer Rarely, and not Never.", OFTEN, (1,))
    unnamed = Check("", "", "How often do you eat gravel?", OFTEN, (0,))
    assert [check.correct for check in vary_answers([forbids, unnamed])] == [(2,), (3,)]


@pytest.mark.parametrize(
    ("paraphrase", "is_kept"),
    [
        ("Kindly choose 'agree'.", True),
        ("Please select consent.", False),
        ("Please select strongly agree.", False),
        ("Please select agree or disagree.", False),
    ],
)
def test_a_paraphrase_must_keep_the_answer(paraphrase, is_kept):
    check = Check("", "", "Please select Agree.", ("Disagree", "Agree", "Strongly agree"), (1,))
    assert keeps_answer(check, paraphrase) is is_kept


@pytest.mark.parametrize(
    ("text", "is_check"),
    [
        ("Please answer Rarely to this question.", True),
        ("This is an attention check.", True),
        ("To show that you have read this, take the first one.", True),
        ("What is 3 + 4?", True),
        ("I rarely check my email.", False),
        ("I choose to rarely go out.", False),
        ("I find it hard to pay attention in meetings.", False),
        ("Select never if it did not happen, and almost every time if it did.", False),
    ],
)
def test_a_check_is_told_from_an_item(text, is_check):
    assert looks_like_check(text, OFTEN) is is_check
