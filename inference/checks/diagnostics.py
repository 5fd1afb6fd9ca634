"""What feature reconstruction adds to a network (Pei et al. 2020, section 4.3)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...formats.check import Check
from .neural import NetworkSolver
from .solver import Solver


class PairedTest(NamedTuple):
    """Two measures of the same checks, with a two-sided paired test of their difference."""

    first: Floats
    second: Floats
    p_value: float


def similarity_rank_improvement(solver: NetworkSolver, checks: Sequence[Check]) -> PairedTest:
    """Equation 11 in the question's space and in the answer's, with the paired t-test.

    Before reconstruction, similarity is the cosine of the two max-pooled sentences. Tied options
    share their mean rank, and of several right options the best placed counts.
    """
    import torch
    from scipy.stats import rankdata, ttest_rel

    from .equations import reconstruction_features

    encoder = solver.encoder()
    gains = []
    for check in checks:
        question, *answers = encoder.encode(check.text, check.options).sentences
        pooled = torch.stack([answer.amax(dim=0) for answer in answers])
        before = torch.cosine_similarity(pooled, question.amax(dim=0, keepdim=True))
        after = torch.stack([reconstruction_features(question, answer) for answer in answers])
        similarities = torch.column_stack([before, after]).numpy().round(5)
        ranks = rankdata(-similarities, axis=0)[list(check.correct)].min(axis=0)
        gains.append(ranks[0] - ranks[1:])
    first, second = np.array(gains).T
    varies = np.ptp(first - second) > 0
    return PairedTest(first, second, float(ttest_rel(first, second).pvalue) if varies else math.nan)


def probability_gap(one: Solver, other: Solver, checks: Sequence[Check]) -> PairedTest:
    """Equation 12 on the checks that both solvers get right, with Wilcoxon's signed-rank test.

    Scores are read as logs of probabilities, as those of the networks and language models are.
    """
    from scipy.special import softmax
    from scipy.stats import wilcoxon

    solvers = one, other
    gaps = [
        [np.ptp(np.sort(softmax(solver.scores(check)))[-2:]) for solver in solvers]
        for check in checks
        if not any(solver.chances(check)[list(check.wrong)].any() for solver in solvers)
    ]
    first, second = np.array(gaps).reshape(-1, 2).T
    differs = (first != second).any()
    return PairedTest(first, second, float(wilcoxon(first, second).pvalue) if differs else math.nan)
