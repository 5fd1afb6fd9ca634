"""How a component's findings feed back into the world."""

import numpy as np

from ...core.arrays import Ints
from ...core.model import Model
from .component import Component, Findings, Observed
from .site import Site


def distrusted_work(component: Component, seen: Observed, findings: Findings) -> Ints:
    """The assignments that the component holds against their authors."""
    if findings.flagged is not None:
        return findings.flagged
    suspects = findings.accounts[findings.trust < component.threshold]
    return np.unique(seen.answers.assignment[np.isin(seen.answers.account, suspects)])


def act(
    model: Model, site: Site, name: str, component: Component, seen: Observed, findings: Findings
) -> None:
    site.adopt(name, component, findings)
    if component.action == "none":
        return
    answers = seen.answers[
        np.isin(seen.answers.assignment, distrusted_work(component, seen, findings))
    ]
    assignments, firsts = np.unique(answers.assignment, return_index=True)
    authors = answers.account[firsts]

    def log(event: str, accounts: Ints, **columns: Ints) -> None:
        model.recorder["events"].extend(
            len(accounts), time=model.now, agent=accounts, event=event, component=name, **columns
        )

    if component.action == "flag":
        log("flag", np.unique(authors))
        return
    rejected = np.isin(assignments, site.reject(answers))
    site.log.discard(assignments)
    log("reject", authors[rejected], assignment=assignments[rejected])
    if component.action == "ban":
        log("ban", site.ban(np.unique(authors)))
