"""How the survey environment is put into words."""

from ...core.vocabulary import Vocabulary

VOCABULARY = Vocabulary(agent="respondent", item="question", answer="answer", turn="submission")
