"""How the museum environment is put into words."""

from ...core.vocabulary import Vocabulary

VOCABULARY = Vocabulary(agent="visitor", item="question", answer="vote", turn="visit")
