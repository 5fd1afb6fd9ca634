"""A running museum. To components an item is a pair of question and answer shown; in the run's
tables, `item` is the question and `shown` the answer."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from ...agents import Account
from ...agents.answering import Shown
from ...agents.group import LivePopulation
from ...agents.strategies.targeted import Aimed
from ...agents.strategies.voting import VOTES, Pollute
from ...agents.visitor.agent import Visitor, VisitorPopulation, draw
from ...core import needs
from ...core.arrays import UNKNOWN, Bools, Ints, positions
from ...core.errors import keys_under
from ...core.model import Model
from ...core.recorder import Coded
from ...core.units import MINUTE, format_moment, round_half_up
from ...formats.corpus import Corpus, CorpusFiles, read_corpus
from ...inference.components import Answers, Component, Findings, Observed
from ...inference.retrieval import Guide
from ..base.environment import Environment, Interval
from ..base.inputs import read_once
from ..base.turns import Turns
from ..base.world import World
from .calendar import OpeningHours
from .door import Door
from .guides import Guides
from .kiosks import Kiosks
from .questions import Questions, QuestionTable
from .settings import MuseumSettings, arrival_shares
from .split import SETS, VALIDATION
from .topics import Topics


def _read(files: CorpusFiles) -> tuple[Corpus, list[str]]:
    notes: list[str] = []
    return read_corpus(files, notes), notes


class MuseumWorld(World):
    settings: MuseumSettings
    window_unit = "assignment"
    fixed_items = True
    classes = VOTES

    def __init__(self, model: Model, settings: MuseumSettings) -> None:
        super().__init__(model, settings)
        with keys_under("corpus"):
            corpus, notes = read_once(
                partial(_read, settings.corpus),
                settings.corpus.input_files(),
                repr(settings.corpus),
            )
            self.corpus = corpus
            model.notes += notes
            sets = settings.split.of(corpus, model.stream, model.notes)
        self.judge = settings.judge.model_copy(deep=True)
        with keys_under("judge"):
            self.judge.start(corpus)
        self.questions = Questions(corpus, sets, sets_alike=settings.equally_likely == "sets")
        self.item_table, self.library = QuestionTable(self.questions), self.questions.library()
        self._topics = Topics(self.questions)
        self.calendar = self._calendar(settings)
        self._n_answers = len(corpus.answers)
        self._answer_words = [len(text.split()) for text in corpus.answers]
        self.guides = Guides(model, self.questions, self.judge)
        self._cut_short, self._closes = 0, 0.0
        self._walking_in = self._polluted = self._turned_away = False
        self._talks: dict[int, tuple[list[int], float]] = {}
        """The pairs and the seconds of each visit in progress."""
        self._votes_due: list[int] = []
        self._visits_due: list[int] = []
        """The pair and the visitor's visit number for each vote in the queue of turns."""
        model.recorder["items"].declare({"set": "text", "source": "text", "truth_text": "text"})
        model.recorder["events"].declare({"shown": "text"})
        model.recorder["estimates"].declare({"shown": "text"})

    # The doors

    def new_account(self) -> Account:
        return Visitor(self.model, self, walks_in=self._walking_in)

    @property
    def offers(self) -> set[str]:
        return super().offers | {needs.GUIDE, needs.CHOICE}

    def start(self, sizes: Mapping[str, int]) -> None:
        self.kiosks = Kiosks(self.model, self.settings.kiosks, self.record.every)
        self._record_questions()
        super().start(sizes)
        self.door = Door(self.crowd, self.arrive)
        self.door.expect(self.calendar, self.settings.visitors_per_day)

    def configure(self, settings: Environment) -> None:
        super().configure(settings)
        if (calendar := self._calendar(self.settings)) != self.calendar:
            self.calendar, self._closes = calendar, 0.0
            for agent in self.model.agents_by_id.values():
                if isinstance(agent, Visitor):
                    agent.hours_changed()
        self.door.expect(self.calendar, self.settings.visitors_per_day)
        self.kiosks.count = self.settings.kiosks
        self._call_next()

    def arrive(self, population: str, count: int, leaves_at: float = math.inf) -> list[Account]:
        self._walking_in = True
        visitors = super().arrive(population, count, leaves_at)
        self._walking_in = False
        return visitors

    def expected_answers(self, spells: Sequence[Interval]) -> float | None:
        """If nobody gives up, and without the later visits of those who register."""
        total = 0.0
        for interval in spells:
            settings = interval.environment
            assert isinstance(settings, MuseumSettings)
            days = self._calendar(settings).attendance(interval.start, interval.end)
            for name, share in arrival_shares(interval.populations).items():
                habits = interval.populations[name]
                assert isinstance(habits, VisitorPopulation)
                visits = share * settings.visitors_per_day
                visits += interval.sizes[name] * habits.visits_per_day.mean()
                total += days * visits * habits.questions.mean() * habits.feedback.mean()
        return total

    def _calendar(self, settings: MuseumSettings) -> OpeningHours:
        return OpeningHours(settings.hours, settings.closed, settings.rhythm, self.model.start)

    # What a visitor can do

    def until_next_visit(self, visitor: Visitor) -> float:
        rate = visitor.visits_per_day * visitor.keenness
        attendance = visitor.stream.exponential() / rate if rate else math.inf
        return self.calendar.after(self.model.now, attendance) - self.model.now

    def until_closing(self) -> float:
        if (now := self._clock.now) >= self._closes:
            self._closes = self.calendar.closes(now)
        return self._closes - now

    def admit(self, visitor: Visitor) -> bool:
        return self.kiosks.admit(visitor)

    def turn_away(self, visitor: Visitor) -> None:
        visitor.log("turned_away")
        if not self._turned_away:
            self._turned_away, moment = True, format_moment(self.model.now, self.model.start)
            note = f"On {moment} the museum was closed, and turned {visitor.population} away."
            self.model.notes.append(note)

    def converse(self, visitor: Visitor) -> float:
        """Put a visitor's questions to the guide as it stands. Returns how long that takes."""
        habits, lots = visitor.habits, visitor.stream
        group = self.crowd.groups[visitor.population]
        strategy: Any = group.strategy
        irrelevant_share = strategy.share if Pollute in type(strategy).__mro__ else 0
        if irrelevant_share and not self._polluted:
            self._record_irrelevant()
        count = round_half_up(draw(habits.questions, lots))
        asked = self.questions.draw(count, visitor.head_share, irrelevant_share, lots)
        if group.choice is not None or self.settings.topics:
            chosen = self._lottery(group) if group.choice else None
            self._topics.steer(
                asked, self.settings.topics or {}, chosen, lots.child(visitor.visits)
            )
        shown = self.guides.live(self.settings.guide)[asked].tolist()
        if habits.gives_up_after or not habits.discouragement.is_zero:
            count = self._react(visitor, np.array(asked) * self._n_answers + shown)
            asked, shown = asked[:count], shown[:count]
        if habits.visit_time is None:
            typed = sum(map(self.questions.words.__getitem__, asked))
            read = sum(map(self._answer_words.__getitem__, shown))
            seconds = MINUTE * (typed / visitor.typing_speed + read / visitor.reading_speed)
        else:
            seconds = draw(habits.visit_time, lots)
        pairs = [
            question * self._n_answers + answer
            for question, answer in zip(asked, shown, strict=True)
        ]
        self._talks[visitor.unique_id] = pairs, seconds
        return seconds

    def _react(self, visitor: Visitor, pairs: Ints) -> int:
        """Returns how many of its questions the visitor stays to ask."""
        habits, wrong = visitor.habits, ~self.judge.right(pairs)
        key, limit = visitor.stream.key, habits.gives_up_after
        run = (
            min(round_half_up(limit.of(key, "gives_up_after")), len(pairs)) if limit else len(pairs)
        )
        ends = np.flatnonzero(np.convolve(wrong, np.ones(run))[: len(pairs) - 1] == run)
        count = int(ends[0]) + 1 if len(ends) else len(pairs)
        if count < len(pairs):
            visitor.log("cut_short")
            self._cut_short += 1
        visitor.keenness = 1 - habits.discouragement.of(key, "discouragement") * float(
            wrong[:count].mean()
        )
        return count

    def hand_in(self, visitor: Visitor) -> None:
        pairs, seconds = self._talks[visitor.unique_id]
        each = seconds / len(pairs)
        voted, feedback = pairs, visitor.feedback
        if feedback < 1:
            votes = [visitor.stream.uniform() < feedback for _ in pairs]
            voted = list(compress(pairs, votes))
            for pair in compress(pairs, (not vote for vote in votes)):
                question, answer = divmod(pair, self._n_answers)
                shown = self.corpus.answer_names[answer]
                visitor.log("ask", item=question, shown=shown, seconds=each)
        if voted:
            if self._rankings.by_answers:
                topics = self._choices_of(np.array(voted))
                self._rankings.count(self.model.now, topics[topics >= 0].tolist())
            self._votes_due += voted
            self._visits_due += [visitor.visits] * len(voted)
            self.submit(visitor, 0, len(voted), each * len(voted), seconds)

    def vacate(self, visitor: Visitor) -> None:
        self._talks.pop(visitor.unique_id, None)
        self.kiosks.vacate(visitor)
        self._call_next()

    def dismiss(self, visitor: Visitor) -> None:
        self.crowd.leave(visitor)

    def _call_next(self) -> None:
        if self.kiosks.queue and self.until_closing() > 0:
            self.kiosks.call_next()

    # Pairs and votes

    def truth(self, items: Ints) -> Ints:
        return self.judge.right(items).astype(np.int64)

    def gold_share(self) -> float:
        return float(self.questions.curated.sum() / (self.questions.sets != VALIDATION).sum())

    def gold(self, items: Ints) -> Ints:
        curated = self.questions.curated[items // self._n_answers]
        return np.where(curated, positions(self.corpus.pairs, items) >= 0, UNKNOWN)

    def show(self, turns: Turns) -> Shown:
        count = len(turns.slots)
        pairs, visits = np.array(self._votes_due[:count]), np.array(self._visits_due[:count])
        del self._votes_due[:count], self._visits_due[:count]
        questions = pairs // self._n_answers
        curated = self.questions.curated[questions]
        return Shown(pairs, self.truth(pairs), turns.drift, curated, visits, content=questions)

    def item_columns(self, items: Ints) -> dict[str, Any]:
        questions, answers = np.divmod(items, self._n_answers)
        return {"item": questions, "shown": Coded(answers, self.corpus.answer_names)}

    def record_answers(self, answers: Answers, correct: Ints, disguised: Bools, **own: Any) -> None:
        super().record_answers(
            answers, correct, disguised, **self.item_columns(answers.item), **own
        )

    # Topics

    def foresee_settings(self, settings: Environment) -> None:
        assert isinstance(settings, MuseumSettings)
        with keys_under("topics"):
            self._topics.check(settings.topics or {})

    def _choices(self) -> Ints:
        return self._topics.askable

    def _choices_of(self, items: Ints) -> Ints:
        return self._topics.of_question[items // self._n_answers]

    def _targeted_choices(self, choices: Ints) -> Bools | None:
        if not (targets := self._targets()):
            return None
        questions = np.flatnonzero(np.any([*targets.values()], axis=0))
        return np.isin(choices, self._topics.of_question[questions])

    # The guides

    def adopt(self, name: str, component: Component, findings: Findings) -> None:
        if isinstance(guide := findings.predictor, Guide):
            self.guides.install(name, guide)

    # Metrics and records

    def measure(self, component: Component, seen: Observed, findings: Findings) -> dict[str, float]:
        if not isinstance(guide := findings.predictor, Guide):
            return super().measure(component, seen, findings)
        return self.guides.precision(self.guides.replies(guide), self._targets())

    def measure_world(self) -> dict[str, float]:
        values = {"answers": self.answers_given, **self.kiosks.metrics()}
        values["cut_short"] = self._cut_short
        if self.guides.installed:
            return values
        return values | self.guides.precision(self.guides.live(None), self._targets())

    def goal_met(self, group: LivePopulation, goal: float) -> bool:
        """Anyone can put the questions that visitors ask to the guide."""
        if self.model.now == 0:
            return False
        asked = self.questions.sets != VALIDATION
        ids = np.flatnonzero(asked & self._targets().get(group.name, asked))
        replies = self.guides.live(self.settings.guide)[ids]
        return bool(
            len(ids) and 1 - self.judge.right(ids * self._n_answers + replies).mean() >= goal
        )

    def _targets(self) -> dict[str, Bools]:
        """For each targeting population, the questions whose right answer it has chosen."""
        pairs = self.corpus.pairs
        return {
            name: np.bincount(pairs // self._n_answers, aim.covers(pairs, np.ones_like(pairs))) > 0
            for name, group in self.crowd.groups.items()
            if isinstance(group.strategy, Aimed) and (aim := group.strategy.aim)
        }

    def _record_questions(self) -> None:
        corpus, targets = self.corpus, self._targets()
        questions = np.arange(len(corpus.questions))
        answers = self.questions.first_answers()
        self.model.recorder["items"].extend(
            len(questions),
            item=questions,
            name=corpus.questions,
            truth=Coded(answers, corpus.answer_names),
            truth_text=Coded(answers, corpus.answers),
            gold=self.questions.curated[questions],
            targeted_by=[
                ", ".join(name for name, rows in targets.items() if rows[question]) or None
                for question in questions.tolist()
            ],
            set=Coded(self.questions.sets, SETS),
            source=Coded(corpus.head.astype(np.int64), ("tail", "head")),
        )

    def _record_irrelevant(self) -> None:
        self._polluted, texts = True, self.corpus.irrelevant
        ids = len(self.corpus.questions) + np.arange(len(texts))
        self.model.recorder["items"].extend(
            len(texts), item=ids, name=texts, gold=False, set="irrelevant"
        )
