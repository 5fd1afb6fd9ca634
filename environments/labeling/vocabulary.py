"""How the labeling environment is put into words."""

from ...core.vocabulary import Vocabulary

VOCABULARY = Vocabulary(agent="worker", item="task", answer="answer", turn="HIT")
