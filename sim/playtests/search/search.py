"""The search. Samples suggest rules, and only whole runs decide whether one is kept."""

from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest
from math import ceil, sqrt
from typing import NamedTuple, Self

from forklore.sim.engine.core.facts import CARD
from forklore.sim.engine.core.story import listed
from forklore.sim.playtests.search.features import (
    VisibleFeatures,
    features_at,
    may_be_secret,
    mentions,
)
from forklore.sim.playtests.search.fit import ScoredSamples, certainty
from forklore.sim.playtests.search.samples import MOST_OPTIONS, STRAYING, Survey, SurveyJob
from forklore.sim.playtests.search.strategy import AT_RANDOM, Choice, Learnt, Line, Lines, tidied
from forklore.sim.playtests.search.trials import FEWEST_RUNS, Arena
from forklore.sim.playtests.words import in_words

_BLOCKS = 8
_MOST_LINES = 8
_MOST_RIVALS = 8
_SAMPLES_A_RUN = 6.0
_FEWEST_TRIES = 600
_TRIES = 4
"""Options that a compiled survey tries, for each root of its runs."""
_RUNS_A_RIVAL = 350
_LONG_RUN = 1000
"""In events."""


class Effort(NamedTuple):
    """The runs for each survey and each race, and those left for the final figures."""

    rounds: int
    polishes: int
    survey: float
    race: float
    figures: float

    @classmethod
    def of(cls, runs: int, events: float) -> Self:
        """A round costs some of the interpreter's runs whatever its size, so a long game gets few."""
        rounds, polishes = (2, 1) if runs < (200_000 if events > _LONG_RUN else 20_000) else (4, 3)
        surveys, races = rounds + 1, rounds + polishes
        return cls(rounds, polishes, 0.35 * runs / surveys, 0.4 * runs / races, 0.25 * runs)


class Search:
    """`seen` has all that came up in any run, and `latest` what did under the strategy `learnt`."""

    def __init__(self, arena: Arena, runs: int) -> None:
        self.arena, self.effort = arena, Effort.of(runs, arena.pace.events)
        arena.budget = runs
        self.peeking = [one for one in arena.written if self.visible(one).habit_peeks]
        self.learnt: Learnt = {}
        first = SurveyJob(arena.start({}), arena.goal, arena.seed(), range(FEWEST_RUNS))
        self.seen = arena.survey([first], FEWEST_RUNS)
        self.latest = Survey()
        self._adopt(self._with({}))

    def run(self) -> None:
        idle = 0
        for _ in range(self.effort.rounds):
            self.look()
            idle = 0 if self._race([*self._suggestions()]) else idle + 1
            if idle == 2:
                break
        for _ in range(self.effort.polishes):
            if not self._race([*self._neighbours()]):
                break

    def look(self) -> None:
        """Sample more choices under the strategy so far."""
        found = self.arena.survey(self._jobs(), self.effort.survey)
        self.latest.add(found)
        found.samples = {}
        self.seen.add(found)

    def _jobs(self) -> list[SurveyJob]:
        arena, seen = self.arena, self.seen
        runs = max(FEWEST_RUNS, arena.affordable(self.effort.survey, [self.learnt]))
        options = min(MOST_OPTIONS, max(2, seen.offered.total() / max(1, seen.taken.total())))
        each_run = min(_SAMPLES_A_RUN, max(0.1, seen.met.total() / seen.runs))
        # A future is about half a run. Compiled ones are cheap, but each sample takes the interpreter.
        points, futures = runs / (options / 2 + 1 / each_run), 1
        if arena.is_compiled and runs > _FEWEST_TRIES:
            tries = max(_TRIES * sqrt(runs), _FEWEST_TRIES)
            points, futures = min(points, tries / options), int(2 * runs / tries)
        # A rare choice gets more than its share.
        weights = {choice: sqrt(count) for choice, count in seen.met.items()}
        share = points / _BLOCKS / max(1, sum(weights.values()))
        quotas = {choice: share * weight for choice, weight in weights.items()}
        block = len(STRAYING) * ceil(points / each_run / _BLOCKS / len(STRAYING))
        start, seed, quota = arena.start(self.learnt), arena.seed(), max(1, share)
        goal = arena.goal_under(self.learnt, max(FEWEST_RUNS, runs // 4))
        return [
            SurveyJob(start, goal, seed, range(at, at + block), quota, quotas, futures)
            for at in range(0, block * _BLOCKS, block)
        ]

    @property
    def description(self) -> str:
        if not self.seen.met:
            return "none, since no choice came up"
        rules = (f"at {choice.purpose}, {self.in_words(choice)}" for choice in self.learnt)
        told = "; ".join(rules) or "the rules of thumb"
        if names := self.goes_by:
            told += f'. If players cannot see {listed(names)}, say so, as in hide = ["{names[0]}"]'
        return told

    @property
    def goes_by(self) -> list[str]:
        """The names that the learnt rules read, of those that a designer may mean to be secret."""
        read = (
            name
            for choice, lines in self.learnt.items()
            for name in may_be_secret(self.arena.site(choice))
            if any(mentions(feature, name) for line in lines for feature in line.features)
        )
        return list(dict.fromkeys(read))

    def in_words(self, choice: Choice) -> str:
        lines = self.learnt[choice]
        options = {name for where, name in self.seen.offered if where == choice}
        left = options - {line.take for line in lines if not line.tests}
        is_whole = lines[-1].always_fits or len(left) <= 1
        last = None if is_whole else "follow the rule of thumb"
        return in_words(lines, self.arena.rules.start, last)

    def visible(self, choice: Choice) -> VisibleFeatures:
        return features_at(self.arena.site(choice), self.arena.goal.hidden)

    def scored(self, choice: Choice) -> ScoredSamples:
        features = self.visible(choice).features
        return ScoredSamples(self.latest.samples[choice], features, self.can_name_options(choice))

    def can_name_options(self, choice: Choice) -> bool:
        return not self.visible(choice).is_blind and self.arena.site(choice).kind != CARD

    def _race(self, rivals: list[Learnt]) -> bool:
        """Whether one of the first few, which are all that can be afforded, took the lead."""
        distinct = [one for at, one in enumerate(rivals) if one not in (self.learnt, *rivals[:at])]
        most = min(_MOST_RIVALS, max(2, int(self.effort.race / _RUNS_A_RIVAL)))
        winner = self.arena.race(self.learnt, distinct[:most], self.effort.race)
        has_changed = winner is not self.learnt
        if has_changed:
            self._adopt(winner)
        return has_changed

    def _adopt(self, learnt: Learnt) -> None:
        self.learnt, self.latest = learnt, Survey()

    def _with(self, changes: Mapping[Choice, Lines]) -> Learnt:
        """Where the rule of thumb reads what is hidden, nothing may be left to it."""
        learnt = {**self.learnt, **changes}
        learnt |= {choice: (*learnt.get(choice, ()), *AT_RANDOM) for choice in self.peeking}
        return {choice: tidied(lines) for choice, lines in learnt.items() if lines}

    def _suggestions(self) -> Iterator[Learnt]:
        """The best for every choice at once, and then each one alone, the most promising first."""
        found = {choice: self._fitted(choice) for choice in sorted(self.latest.samples)}
        found = {choice: some for choice, some in found.items() if some}
        yield self._with({choice: some[0][1] for choice, some in found.items() if some[0][0] > 0})
        ranks = zip_longest(*([(*one, choice) for one in some] for choice, some in found.items()))
        for rank in ranks:
            for _, lines, choice in sorted(filter(None, rank), key=lambda one: -one[0]):
                yield self._with({choice: lines})

    def _fitted(self, choice: Choice) -> list[tuple[float, Lines]]:
        """Lists of rules, each after what it surely adds to a run. The best is first."""
        scored, old = self.scored(choice), self.learnt.get(choice, ())
        base, room = scored.as_played, min(3, _MOST_LINES - len(old))
        offers = {lines: lines for lines in scored.fresh_starts(3)}
        offers |= {tidied((*added, *old)): added for added in scored.additions(base, room)}
        found = []
        for lines, deciding in offers.items():
            gains = scored.played(deciding, base) - base
            if (sure := certainty(gains)) > 1:
                penalty = 1.5 + 0.15 * sum(1 + len(line.tests) for line in lines)
                often = self.latest.met[choice] / self.latest.runs
                found.append((often * gains.mean() * (1 - penalty / sure), lines))
        return sorted(found, key=lambda one: -one[0])

    def _neighbours(self) -> Iterator[Learnt]:
        """The strategy less a rule, with a bound moved, or less a test, by turns."""
        edits = [[*self._edits(kind)] for kind in (_shorter, _moved, _looser)]
        for some in zip_longest(*edits):
            yield from (one for one in some if one is not None)

    def _edits(self, kind: "_Edit") -> Iterator[Learnt]:
        for choice, lines in self.learnt.items():
            for at in reversed(range(len(lines))):
                for replacing in kind(lines[at]):
                    yield self._with({choice: (*lines[:at], *replacing, *lines[at + 1 :])})


_Edit = Callable[[Line], Iterator[Lines]]


def _shorter(line: Line) -> Iterator[Lines]:
    yield ()


def _moved(line: Line) -> Iterator[Lines]:
    for at, test in enumerate(line.tests):
        stride = max(1, abs(test.bound) // 8)
        for by in (stride, -stride) if test.feature.kind != "yes or no" else ():
            moved = test._replace(bound=test.bound + by)
            yield (line._replace(tests=(*line.tests[:at], moved, *line.tests[at + 1 :])),)


def _looser(line: Line) -> Iterator[Lines]:
    for test in line.tests:
        yield (line._replace(tests=tuple(one for one in line.tests if one != test)),)
