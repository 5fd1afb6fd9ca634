"""Attention checks, machines that answer them, and ways to harden them (Pei et al. 2020).

>>> check = Check("q7", "instructed", "Please select Often.", ("Never", "Often"), correct=(1,))
>>> WordOverlap().pass_chance(check), WordOverlap().pass_chance(Typos().apply(check))
(1.0, 0.5)
"""

from ...formats.check import Check
from ...formats.check_files import read_checks, wikiqa, write_checks
from .augmentation import BackTranslation, vary_answers
from .bank import bank
from .baselines import Fixed, RandomGuess, WordOverlap
from .cue_words import CueWords
from .diagnostics import probability_gap, similarity_rank_improvement
from .hardening import AdversarialSentence, AnyHardening, Hardening, Typos, harden
from .language_model import LanguageModel
from .metrics import evaluate
from .neural import BCNN, ACEasyPass
from .qsf_checks import read_qsf
from .recognition import looks_like_check
from .scoring import answer_sheet, gather_checks, pass_rates
from .solver import AnySolver, Solver

__all__ = [
    "BCNN",
    "ACEasyPass",
    "AdversarialSentence",
    "AnyHardening",
    "AnySolver",
    "BackTranslation",
    "Check",
    "CueWords",
    "Fixed",
    "Hardening",
    "LanguageModel",
    "RandomGuess",
    "Solver",
    "Typos",
    "WordOverlap",
    "answer_sheet",
    "bank",
    "evaluate",
    "gather_checks",
    "harden",
    "looks_like_check",
    "pass_rates",
    "probability_gap",
    "read_checks",
    "read_qsf",
    "similarity_rank_improvement",
    "vary_answers",
    "wikiqa",
    "write_checks",
]
