"""How the survey environment is put into words."""

from ...core.vocabulary import Metric, Vocabulary

VOCABULARY = Vocabulary(
    agent="respondent",
    item="question",
    turn="submission",
    item_text="text",
    by_turn=True,
    right="passed",
    wrong="failed",
    verdict="Only attention checks are passed or failed: an opinion has no right answer.",
    watching="The metrics of a screen that only watches show what it would do if it acted.",
    metrics={
        "bias": Metric(
            name="Bias",
            unit="scale points",
            meaning="How far a question's mean answer, in the work that was kept, lies from the "
            "mean opinion of all honest respondents.",
        ),
        "bad_kept": Metric(
            name="Bad work kept",
            unit="share of bad submissions",
            meaning="The share of careless and malicious submissions that got through.",
        ),
        "good_rejected": Metric(
            name="Good work rejected",
            unit="share of honest submissions",
            meaning="The share of honest submissions that were thrown out.",
        ),
        "cost_per_good": Metric(
            name="Cost of a good submission",
            unit="money",
            meaning="Rewards and fees paid, for each honest submission that was kept.",
        ),
        "kept": Metric(name="Kept", unit="submissions", meaning="How many submissions were kept."),
        "submissions": Metric(
            name="Submitted", unit="submissions", meaning="How many submissions came in."
        ),
        "effect": Metric(
            name="Estimated effect",
            unit="standard deviations",
            meaning="The treatment's mean less the control's, in the work that was kept.",
            leads=True,
        ),
        "difference": Metric(
            name="Difference between the arms",
            unit="scale points",
            meaning="The treatment's mean less the control's, in the work that was kept.",
        ),
        "p_value": Metric(
            name="p-value",
            unit="probability",
            meaning="How often so large a difference between the arms would arise by chance.",
            leads=True,
        ),
        "significant": Metric(
            name="Significant",
            unit="1 is yes, 0 is no",
            meaning="Whether the p-value is under 5%. Its mean over seeds is the power, or with no "
            "true effect the false-positive rate.",
            leads=True,
        ),
    },
)
