import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from crowdproof.core.errors import InputError
from crowdproof.inference.checks import (
    BCNN,
    ACEasyPass,
    AdversarialSentence,
    Check,
    Typos,
    bank,
    evaluate,
    neural,
    probability_gap,
    similarity_rank_improvement,
    wikiqa,
)
from crowdproof.inference.checks.material import training_material

CHECK = Check("", "", "Please select No.", ("Yes", "No", "Not sure"), (1,))
FEW = training_material(40)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """An empty cache, and little to train on. Gives a list with an entry for each training."""
    trainings = []
    monkeypatch.setattr(neural, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(neural, "training_material", lambda: trainings.append(1) or FEW)
    neural._network.cache_clear()
    yield trainings
    neural._network.cache_clear()


def fresh_scores(solver):
    neural._network.cache_clear()
    return solver.score(CHECK.text, CHECK.options).tolist()


def test_out_of_the_box_it_passes_the_bank_and_hardening_hurts_it():
    def rate(checks, **settings):
        return evaluate(ACEasyPass(**settings), list(checks)).pass_rate

    plain, misspelt = rate(bank()), rate(map(Typos().apply, bank()))
    assert plain > 0.7
    assert max(misspelt, rate(map(AdversarialSentence().apply, bank()))) < plain - 0.2
    assert rate(map(Typos().apply, bank()), spell_check=True) > (plain + misspelt) / 2
    assert len(pickle.dumps(ACEasyPass())) < 1000


def test_it_trains_once_and_again_if_the_cache_is_damaged(own_cache, tmp_path):
    state = torch.get_rng_state()
    first = fresh_scores(BCNN())
    assert (fresh_scores(BCNN()), len(own_cache)) == (first, 1)
    (path,) = tmp_path.glob("cache/solvers/*.safetensors")
    path.write_bytes(path.read_bytes()[:500])
    assert (fresh_scores(BCNN()), len(own_cache)) == (first, 2)
    assert fresh_scores(BCNN(seed=1)) != first
    assert torch.equal(state, torch.get_rng_state())


def test_it_works_without_a_cache_to_write_to(own_cache, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert np.argmax(fresh_scores(BCNN())) == 1


@pytest.mark.parametrize("kind", [BCNN, ACEasyPass])
@pytest.mark.parametrize("repaired", [True, False])
def test_saved_weights_bring_their_settings_and_read_any_text(tmp_path, kind, repaired):
    trained = kind(repaired=repaired).train(FEW, tmp_path / "w", epochs=1)
    loaded = kind(weights=tmp_path / "w")
    assert loaded.repaired is repaired
    assert fresh_scores(loaded) == fresh_scores(trained)
    assert np.isfinite(loaded.score("", ["", "🙂", "the"])).all()
    assert not repaired or (load_file(tmp_path / "w")["slopes"] >= 0).all()


def test_training_teaches_the_filters_what_word_counts_cannot(tmp_path):
    pairs = {"lamp": "river", "spoon": "tiger", "cloud": "pencil", "drum": "salad"}
    options = tuple(pairs.values())
    checks = [Check("", "", word, options, (place,)) for place, word in enumerate(pairs)]
    done = []
    trained = BCNN().train(checks * 10, tmp_path / "w", epochs=30, progress=done.append)
    assert evaluate(trained, checks).accuracy == 1
    assert (done, done[-1]) == (sorted(done), 1)


def test_an_instruction_at_the_end_of_a_long_text_is_read():
    text = "Here is one more sentence of padding. " * 200 + "Select purple."
    assert ACEasyPass().score(text, ["Orange", "Purple", "Silver"]).argmax() == 1


def test_weights_that_do_not_fit_are_refused(tmp_path):
    path, vectors = tmp_path / "w", tmp_path / "glove.txt"
    vectors.write_text("yes 1 0 0\nno 0 1 0\nselect 0 0 1\n")
    assert np.argmax(fresh_scores(BCNN(vectors=vectors).train(FEW, path, epochs=1))) == 1
    with pytest.raises(InputError, match=r"other word vectors \(glove.txt\)"):
        fresh_scores(BCNN(weights=path))
    with pytest.raises(ValueError, match="is for bcnn"):
        ACEasyPass(weights=path)
    with pytest.raises(ValueError, match="trained with repaired: true"):
        BCNN(weights=path, repaired=False)
    with pytest.raises(ValueError, match="does not hold weights"):
        BCNN(weights=vectors)
    with safe_open(path, "pt") as file:
        save_file({"bias": torch.zeros(1)}, tmp_path / "odd", file.metadata())
    with pytest.raises(InputError, match="damaged"):
        fresh_scores(BCNN(weights=tmp_path / "odd", vectors=vectors))


def test_similarity_rank_improvement_on_vectors_that_can_be_followed_by_hand(tmp_path):
    # The question pools to (1, 1), so "pear" leads at first, and still does in the question's
    # space. In the answer's space any option of one word scores 1, so the two tie at rank 1.5.
    (tmp_path / "v.txt").write_text("lime 1 0\nplum 0 1\npear 1 1\nfig 3 0\n")
    solver = ACEasyPass(repaired=False, vectors=tmp_path / "v.txt")
    checks = [Check("", "", "lime plum", ("pear", "fig"), (right,)) for right in (0, 1, 1)]
    found = similarity_rank_improvement(solver, checks)
    assert (found.first.tolist(), found.second.tolist()) == ([0, 0, 0], [-0.5, 0.5, 0.5])
    assert found.p_value == pytest.approx(2 / 3)  # t = 0.5 on 2 degrees of freedom.


def test_the_probability_gap_counts_checks_that_both_get_right():
    class Sure(neural.Solver):
        power: float

        def score(self, text, options):
            return self.power * np.log([float(text), 1])

    checks = [Check("", "", odds, ("a", "b"), (0,)) for odds in ("2", "3", "4", "5", "9", "0.5")]
    found = probability_gap(Sure(power=1), Sure(power=2), checks)
    assert found.first == pytest.approx([1 / 3, 2 / 4, 3 / 5, 4 / 6, 8 / 10], abs=1e-5)
    assert found.p_value == pytest.approx(2 / 2**5)  # All five differences have one sign.


@pytest.mark.slow
def test_two_processes_share_one_training(tmp_path):
    script = f"""if True:
        import pathlib, time
        from crowdproof.inference.checks import BCNN, material, neural
        neural.cache_folder = lambda: pathlib.Path({str(tmp_path)!r})
        few = material.training_material(40)
        neural.training_material = lambda: print("trained") or time.sleep(2) or few
        print(BCNN().score("Select No.", ["Yes", "No"]).tolist())"""
    command = [sys.executable, "-c", script]
    started = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    trainer, waiter = sorted((one.communicate()[0].splitlines() for one in started), key=len)[::-1]
    assert trainer == ["trained", *waiter]


@pytest.mark.slow
def test_adversarial_training_helps_against_adversarial_sentences():
    hardened = [AdversarialSentence(seed=7).apply(check) for check in training_material(150, 7)]
    usual, tough = (evaluate(BCNN(adversarial_training=flag), hardened) for flag in (False, True))
    assert tough.accuracy > usual.accuracy + 0.1


@pytest.mark.slow
def test_trained_on_wikiqa_it_ranks_the_test_set_well(data, tmp_path):
    assert evaluate(ACEasyPass().train(wikiqa("train"), tmp_path / "w"), wikiqa("test")).map >= 0.67
