"""How well labels were inferred."""

from functools import partial

import numpy as np

from ...core.arrays import UNKNOWN, Floats, Ints, positions
from ...core.summed import Summed
from ...inference.components import Answers, Findings


def f1(truth: Ints, labels: Ints, n_classes: int, positive: int) -> float:
    """Of the positive class if there are two; otherwise the mean over the classes that occur."""
    hits = np.bincount(truth[truth == labels], minlength=n_classes)
    mentions = np.bincount(truth, minlength=n_classes) + np.bincount(
        labels[labels >= 0], minlength=n_classes
    )
    return Summed([hits, mentions], partial(_f1, positive))


def _f1(positive: int, sums: Floats) -> float:
    hits, mentions = sums
    scores = 2 * hits / np.maximum(mentions, 1)
    return float(scores[positive] if len(scores) == 2 else scores[mentions > 0].mean())


def recognizability(answers: Answers, truth: Ints, findings: Findings) -> float:
    """One less the mean gap between the authors' real reliability and the inferred one."""
    confusion = findings.confusion
    if confusion is None:
        labels = np.append(findings.labels, UNKNOWN)[positions(findings.items, answers.item)]
        inferred = labels == answers.answer
    else:
        inferred = confusion[positions(findings.accounts, answers.account), truth, truth]
    gaps = np.bincount(answers.account, (answers.answer == truth).astype(np.float64) - inferred)
    return Summed([gaps, np.bincount(answers.account)], _one_less_the_gap)


def _one_less_the_gap(sums: Floats) -> float:
    gaps, answers = sums[:, sums[1] > 0]
    return float(1 - np.mean(np.abs(gaps) / answers))
