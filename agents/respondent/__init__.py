"""A worker who fills in questionnaires."""

from . import inattentive as inattentive
from . import persona as persona
from .agent import Respondent as Respondent
from .agent import RespondentPopulation as RespondentPopulation
