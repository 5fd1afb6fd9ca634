"""How the museum environment is put into words."""

from ...core.vocabulary import Column, Metric, Vocabulary

_SOURCES = {"": "", "_head": "common", "_tail": "rare"}
_SETS = {
    "": ("", "outside its curated set"),
    "_simulation": ("asked", "outside its curated set that visitors ask"),
    "_validation": ("unasked", "that no visitor asks"),
}


def _precision(source: str, part: str, which: str) -> Metric:
    sort = ", ".join(filter(None, [source, part]))
    questions = f"{source} questions".strip()
    return Metric(
        name=f"Precision on {sort} questions" if sort else "Precision",
        unit="share of questions",
        meaning=f"How often the guide is right, over the {questions} {which}.",
    )


VOCABULARY = Vocabulary(
    agent="visitor",
    item="question",
    answer="vote",
    turn="visit",
    columns=(Column(name="shown", heading="The guide's answer", texts=("truth", "truth_text")),),
    events={"ask": "asked, no vote", "visit": "reached a kiosk", "give_up": "gave up"},
    verdict="“Right” and “wrong” judge the vote, not the guide: a vote is right if it likes a "
    "right answer or dislikes a wrong one.",
    metrics={
        **{
            f"precision{source}{part}": _precision(_SOURCES[source], *_SETS[part])
            for source in _SOURCES
            for part in _SETS
        },
        "precision_targeted": Metric(
            name="Precision on targets",
            unit="share of questions",
            meaning="Precision on the questions whose answer attackers have chosen.",
            leads=True,
        ),
        "arrivals": Metric(name="Arrivals", unit="visitors", meaning="How many visitors came."),
        "visits": Metric(name="Visits", unit="visitors", meaning="How many reached a kiosk."),
        "gave_up": Metric(
            name="Gave up", unit="visitors", meaning="How many left without reaching a kiosk."
        ),
        "cut_short": Metric(
            name="Visits cut short",
            unit="visitors",
            meaning="How many left early because the guide answered badly.",
        ),
        "longest_queue": Metric(
            name="Longest queue", unit="visitors", meaning="The most who waited at one time."
        ),
        "mean_wait": Metric(
            name="Mean wait", unit="seconds", meaning="How long those who reached a kiosk waited."
        ),
        "kiosk_hours": Metric(
            name="Use of kiosks", unit="hours", meaning="The time in use, summed over the kiosks."
        ),
    },
)
