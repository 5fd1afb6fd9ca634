"""What a stress test found, in plain words."""

import math
from dataclasses import dataclass

import pandas as pd
from markupsafe import Markup

from ....analysis.report.page import sentence
from ....analysis.wording import counted, listed, percent
from .attacks import ATTACKS, TARGETED, TARGETS, UNTARGETED, WHITE_BOX, Setup
from .job import RealJob
from .search import LARGEST_RING, VOTE, Limit

HEADINGS = {UNTARGETED: "Untargeted", TARGETED: "Targeted", WHITE_BOX: "White-box"}
_RINGS = {
    UNTARGETED: "a ring that lies on any task",
    TARGETED: f"a ring that lies only on a chosen {percent(TARGETS)} of the tasks",
    WHITE_BOX: "a ring that sees every answer and knows your method",
}
_GOOD_FIT = 0.04
_WORTH_CHANGING = 1.5
"""Times as many accounts. A smaller lead could come from the seeds or from the fit."""


@dataclass(frozen=True)
class Verdicts:
    job: RealJob
    limits: list[Limit]
    fit: pd.DataFrame
    drop: float
    seeds: int

    @property
    def defences(self) -> list[Setup]:
        return list(dict.fromkeys(limit.defence for limit in self.limits))

    def of(self, defence: Setup) -> list[Limit]:
        return [limit for limit in self.limits if limit.defence == defence]

    def share(self, accounts: int) -> float:
        return accounts / (accounts + self.job.votes.n_workers)

    def opening(self) -> list[Markup]:
        if not self._is_whole(VOTE):
            return [sentence("Runs of the majority vote failed, so there is no verdict.")]
        parts = [self._what_breaks(), self._without_gold(), self._with_gold(), self._meaning()]
        return [part for part in (*parts, *self._doubts()) if part]

    def table(self) -> pd.DataFrame:
        cells = {(limit.defence, limit.attack): self._cell(limit) for limit in self.limits}
        rows = [
            [defence.name, *(cells.get((defence, attack), "not tried") for attack in ATTACKS)]
            for defence in self.defences
        ]
        return pd.DataFrame(rows, columns=["Method", *HEADINGS.values()])

    def _cell(self, limit: Limit) -> str:
        if limit.failed:
            return "a run failed"
        if limit.broke is None:
            worst = min(limit.curve.values())
            return f"held at {limit.held:,}" + (
                f", at worst {percent(worst)} right" if math.isfinite(worst) else ""
            )
        if limit.held is None:
            return "too poor even unattacked"
        disguise = f", disguise {limit.disguise:g}" if limit.disguise else ""
        return f"{limit.broke:,} ({percent(self.share(limit.broke))}{disguise})"

    def _vote(self, column: str) -> float:
        return float(self.fit.set_index("method")[column][VOTE.method])

    def _is_whole(self, defence: Setup) -> bool:
        limits = self.of(defence)
        return len(limits) == len(ATTACKS) and not any(limit.failed for limit in limits)

    def _weakest(self, defence: Setup) -> Limit:
        return min(self.of(defence), key=_strength)

    def _what_breaks(self) -> Markup:
        weakest, workers = self._weakest(VOTE), self.job.votes.n_workers
        if weakest.broke is None:
            return sentence(
                "<b>No attack broke this job</b>, even with {} beside your {} and the labels "
                "decided by majority vote.",
                counted(LARGEST_RING * workers, "hostile account"),
                counted(workers, "worker"),
            )
        return sentence(
            "<b>{} can break this job</b> if its labels are decided by majority vote. That is {} "
            "of all accounts, each as busy as the average of your {}. The cheapest attack is {}.",
            ("About " if weakest.broke > 10 else "") + counted(weakest.broke, "hostile account"),
            percent(self.share(weakest.broke)),
            counted(workers, "worker"),
            _RINGS[weakest.attack],
        )

    def _without_gold(self) -> Markup | None:
        plain = [one for one in self.defences if not one.gold and self._is_whole(one)]
        if len(plain) < 2:
            return None
        best = max(plain, key=lambda defence: _strength(self._weakest(defence)))
        limit, vote = self._weakest(best), self._weakest(VOTE)
        if vote.broke is None:
            return None
        if limit.broke is None:
            return sentence("<b>{} held against every attack</b>, without gold.", best.name)
        if limit.broke < _WORTH_CHANGING * vote.broke:
            return sentence(
                "<b>Changing the method alone does not help much.</b> Without gold, each of the {} "
                "methods tried fell to {} or fewer.",
                len(plain),
                counted(limit.broke, "account"),
            )
        return sentence(
            "<b>Without gold, {} lasts longest</b> of the {} methods tried. It takes {} to break "
            "it.",
            best.name,
            len(plain),
            counted(limit.broke, "account"),
        )

    def _with_gold(self) -> Markup | None:
        defence = self.defences[-1]
        if not self._is_whole(defence):
            return None
        name = sentence("the {} method with {}", defence.method, counted(defence.gold, "gold task"))
        gold = (
            "Gold tasks are ones whose right answer you know; these are "
            f"{percent(defence.gold / self.job.votes.n_tasks)} of the job."
        )
        largest = LARGEST_RING * self.job.votes.n_workers
        most = f"{counted(largest, 'hostile account')} ({percent(self.share(largest))} of all)"
        broken = [limit for limit in self.of(defence) if limit.broke is not None]
        if not broken:
            return sentence(
                "<b>What would hold: {}.</b> It withstood all three attacks with {}, the most "
                "that were tried. {}",
                name,
                most,
                gold,
            )
        weakest = self._weakest(defence)
        if [limit.attack for limit in broken] == [WHITE_BOX]:
            return sentence(
                "<b>What would hold against outsiders: {}.</b> It withstood {}, targeted or not. "
                "Only {} broke it, with {}. {}",
                name,
                most,
                _RINGS[WHITE_BOX],
                counted(weakest.broke or 0, "account"),
                gold,
            )
        whole = [one for one in self.defences if self._is_whole(one)]
        is_best = all(_strength(weakest) > _strength(self._weakest(one)) for one in whole[:-1])
        if is_best and weakest.held:
            return sentence(
                "<b>What would hold longest: {}.</b> It withstood {} under every attack, and fell "
                "to {} in {}. {}",
                name,
                counted(weakest.held, "hostile account"),
                f"{weakest.broke:,}",
                _RINGS[weakest.attack],
                gold,
            )
        return sentence(
            "<b>Gold did not make this job safe.</b> Even {} {}. {}",
            name,
            f"fell to {counted(weakest.broke, 'account')} in {_RINGS[weakest.attack]}"
            if weakest.broke
            else "is too inaccurate here without any attack",
            gold,
        )

    def _meaning(self) -> Markup:
        return sentence(
            "Broken means that the share of right labels falls {} points below the {} that the "
            "vote gets without attackers. For a targeted ring, only its targets count. The figures "
            "come from a simulated crowd that was fitted to yours, and cleverer attacks than these "
            "three are possible.",
            f"{self.drop * 100:g}",
            percent(self._vote("simulated")),
        )

    def _doubts(self) -> list[Markup]:
        doubts = []
        if self.job.inferred:
            doubts.append(
                sentence(
                    "<b>No truth file was given, so all is scored against the inferred labels.</b> "
                    "Mistakes that most of your workers share count as right, so the crowd looks "
                    "better than it is. Give --truth, even for a sample of the tasks, to mend that."
                )
            )
        real, simulated = self._vote("real"), self._vote("simulated")
        if abs(real - simulated) > _GOOD_FIT:
            doubts.append(
                sentence(
                    "<b>The fit is rough</b>: on your real answers the vote gets {}, not {}.",
                    percent(real),
                    percent(simulated),
                )
            )
        if failed := list(dict.fromkeys(one.defence.name for one in self.limits if one.failed)):
            doubts.append(sentence("Runs of {} failed, and are left out.", listed(failed)))
        return doubts


def _strength(limit: Limit) -> float:
    return math.inf if limit.broke is None else limit.broke
