"""How the labeling environment is put into words."""

from ...core.vocabulary import Column, Metric, Vocabulary

VOCABULARY = Vocabulary(
    agent="worker",
    item="task",
    turn="HIT",
    columns=(Column(name="truth", heading="Truth"),),
    metrics={
        "f1": Metric(
            name="F1",
            unit="0 to 1",
            meaning="The harmonic mean of precision and recall: of the positive class, or with "
            "more than two classes their mean.",
        ),
        "recognizability": Metric(
            name="Recognizability",
            unit="0 to 1",
            meaning="How well the method knows the malicious workers: 1 if it takes each to be "
            "right just as often as it really is.",
        ),
    },
)
