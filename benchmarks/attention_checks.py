"""Measures the solvers of attention checks, with the figures of Pei et al. 2020 beside them.

    python benchmarks/attention_checks.py [CHECKS ...] [--paraphrases FILE] [--language-model]

The package's bank is always measured, and so is each file of checks that is named.
`--paraphrases` names a file for the back-translated instructed items, which is made if it is not
there. Both options need the `llm` extra. WikiQA is downloaded, unless it is under CROWDPROOF_DATA.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from timing import verdict

from crowdproof.cli.output import print_table
from crowdproof.inference.checks import (
    BCNN,
    ACEasyPass,
    AdversarialSentence,
    BackTranslation,
    CueWords,
    Fixed,
    LanguageModel,
    RandomGuess,
    Typos,
    WordOverlap,
    bank,
    evaluate,
    probability_gap,
    read_checks,
    similarity_rank_improvement,
    vary_answers,
    wikiqa,
    write_checks,
)
from crowdproof.inference.checks.spelling import correct_spelling

RANKING = ["MAP", "MRR", "accuracy"]
TRANSLATOR = "google/flan-t5-base"


def show(title, header, rows):
    print(f"\n{title}")
    print_table(header, rows)


def hardened(checks, hardening):
    return [hardening.apply(check) for check in checks]


def pass_rates(title, checks, solvers):
    adversarial, misspelt = hardened(checks, AdversarialSentence()), hardened(checks, Typos())
    rates = {
        name: [
            *(evaluate(solver, own).pass_rate for own in (checks, adversarial, misspelt)),
            evaluate(solver.replace(spell_check=True), misspelt).pass_rate,
        ]
        for name, solver in solvers.items()
    }
    header = ["solver", "plain", "adversarial", "typos", "spell check"]
    show(f"{title}: {len(checks)} checks", header, [(name, *row) for name, row in rates.items()])
    plain, decoyed, typos, corrected = rates["ac_easypass"]
    verdict("ac_easypass passes", plain, 0.7)
    verdict("an adversarial sentence costs it", plain - decoyed, 0.2)
    verdict("typos cost it", plain - typos, 0.2)
    verdict("spell checking wins back", (corrected - typos) / max(plain - typos, 1e-9), 0.5)
    verdict("the best solver passes", max(row[0] for row in rates.values()), 0.85)


def table_1(sets, solvers):
    for title, checks in sets.items():
        rows = [(name, *evaluate(solver, checks)[:3]) for name, solver in solvers.items()]
        show(f"Table 1, {title}: {len(checks)} checks", ["solver", *RANKING], rows)


def table_3(original, solvers):
    sets = {
        "original": original,
        "adversarial": hardened(original, AdversarialSentence()),
        "typos": hardened(original, Typos()),
    }
    rows = [
        (name, title, *evaluate(solver, checks)[:3])
        for name, solver in solvers.items()
        for title, checks in sets.items()
    ]
    show("Table 3 and section 5.4", ["solver", "checks", *RANKING], rows)
    restored = [
        correct_spelling(Typos(apology="").apply(check).text, check.options).lower()
        == check.text.lower()
        for check in original
    ]
    print(f"Spell checking restores the whole text of {np.mean(restored):.3f} (paper: 0.597)")


def section_4_3(original, title, bcnn, ac_easypass):
    gains = similarity_rank_improvement(ac_easypass, original)
    gaps = probability_gap(bcnn, ac_easypass, original)
    rows = [
        (name, float(found.first.mean()), float(found.second.mean()), f"{found.p_value:.2g}")
        for name, found in (("SRI: question, answer", gains), ("gap: bcnn, ac_easypass", gaps))
    ]
    show(f"Section 4.3, {title}", ["measure", "first", "second", "p"], rows)


def as_in_the_paper(arguments, folder):
    material, test = wikiqa("train"), wikiqa("test")
    original = [check for check in bank() if check.kind in ("imc", "instructed")]
    sets = {"original": original, "answer-based": vary_answers(original)}
    if arguments.paraphrases:
        if not arguments.paraphrases.exists():
            translation = BackTranslation(there=TRANSLATOR, back=TRANSLATOR, most_words=40)
            write_checks(translation.paraphrase(original), arguments.paraphrases)
        sets["question-based"] = read_checks(arguments.paraphrases)
    trained = {
        f"{kind.registered_as}, {title}": kind(repaired=title == "repaired").train(
            material, folder / f"{kind.registered_as}-{title}"
        )
        for title in ("published", "repaired")
        for kind in (BCNN, ACEasyPass)
    }
    ranking = {name: evaluate(solver, test) for name, solver in trained.items()}
    show("WikiQA's test set", ["solver", *RANKING], [(n, *row[:3]) for n, row in ranking.items()])
    verdict("MAP of ac_easypass, repaired", ranking["ac_easypass, repaired"].map, 0.67)

    table_1(sets, {"fixed": Fixed(), "random": RandomGuess(), **trained})
    networks = {name: solver for name, solver in trained.items() if "easypass" in name}
    if arguments.paraphrases:
        # As in the paper, these are paraphrases of the very checks that are then tested.
        extra = hardened(sets["question-based"], AdversarialSentence())
        for title in ("published", "repaired"):
            solver = ACEasyPass(repaired=title == "repaired")
            networks[f"{title}, with hardened paraphrases"] = solver.train(
                material + extra, folder / title
            )
    tough = {"ac_easypass, adversarial training": ACEasyPass(adversarial_training=True)}
    table_3(original, networks | {"out of the box": ACEasyPass()} | tough)
    for title in ("published", "repaired"):
        section_4_3(original, title, trained[f"bcnn, {title}"], trained[f"ac_easypass, {title}"])


def out_of_the_box(arguments):
    solvers = {kind.registered_as: kind() for kind in (Fixed, RandomGuess, WordOverlap, CueWords)}
    solvers |= {
        "bcnn": BCNN(),
        "ac_easypass": ACEasyPass(),
        "ac_easypass, adversarial training": ACEasyPass(adversarial_training=True),
        "ac_easypass, published": ACEasyPass(repaired=False),
    }
    pass_rates("The bank", bank(), solvers)
    if arguments.language_model:
        solvers["language_model"] = LanguageModel()
    for path in arguments.checks:
        pass_rates(path.name, read_checks(path), solvers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", type=Path)
    parser.add_argument("--paraphrases", type=Path)
    parser.add_argument("--language-model", action="store_true", help="on the named files")
    arguments = parser.parse_args()
    out_of_the_box(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        as_in_the_paper(arguments, Path(scratch))
