"""How the arena is put into words."""

from ...core.vocabulary import Metric, Vocabulary

VOCABULARY = Vocabulary(
    agent="voter",
    item="pair",
    answer="vote",
    turn="battle",
    ranks=True,
    right="for the stronger",
    wrong="for the weaker",
    verdict="The stronger contestant is the one that is higher in the true order. An honest voter "
    "often prefers the weaker one, and a tie counts as neither.",
    metrics={
        "rank_correlation": Metric(
            name="Rank correlation",
            unit="-1 to 1",
            meaning="How closely the leaderboard follows the true order, by Spearman's rho. In a "
            "replay, the true order is that of all recorded votes.",
        ),
        "target_rank": Metric(
            name="Target's rank",
            unit="place, from 1 at the top",
            meaning="Where the contestant that a ring promotes or demotes stands on the board.",
        ),
        "target_shift": Metric(
            name="Target's shift",
            unit="places",
            meaning="How far that contestant stands from its true rank, up or down.",
            leads=True,
        ),
        "contestants": Metric(
            name="Contestants", unit="contestants", meaning="How many have joined the arena."
        ),
    },
)
