"""Workers who answer with one voice against the rest."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Bools
from ...core.job import Job
from .class_blocs import find_class_blocs
from .detector import Detector, Evidence
from .rating_blocs import find_rating_blocs
from .table import table_of


class Blocs(Detector, kind="blocs"):
    """Finds groups of accounts that give the same answers where the rest give others."""

    def evidence(self, job: Job, aside: Bools) -> Evidence:
        table = table_of(job)
        find = find_class_blocs if table.values is None else find_rating_blocs
        found = find(table, aside if aside.all() else ~aside)
        members = [np.zeros(len(aside)), *(bloc.membership for bloc in found.blocs)]
        return replace(found, suspicion=np.max(members, axis=0))
