"""A worker who fills in questionnaires."""

from .agent import Respondent as Respondent
from .agent import RespondentPopulation as RespondentPopulation
