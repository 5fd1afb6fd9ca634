"""Attention checks, machines that answer them, and ways to harden them (Pei et al. 2020).

>>> check = Check("q7", "instructed", "Please select Often.", ("Never", "Often"), correct=(1,))
>>> WordOverlap().pass_chance(check), WordOverlap().pass_chance(Typos().apply(check))
(1.0, 0.5)
"""

from .bank import bank
from .baselines import Fixed, Random, WordOverlap
from .check import Check
from .hardening import AdversarialSentence, AnyHardening, Hardening, Typos, harden
from .recognition import looks_like_check
from .solver import AnySolver, Solver

__all__ = [
    "AdversarialSentence",
    "AnyHardening",
    "AnySolver",
    "Check",
    "Fixed",
    "Hardening",
    "Random",
    "Solver",
    "Typos",
    "WordOverlap",
    "bank",
    "harden",
    "looks_like_check",
]
