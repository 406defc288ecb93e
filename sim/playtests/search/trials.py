"""Playing strategies against each other on the same luck, within a budget of runs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from math import ceil, log2, sqrt
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from forklore.events.json_text import to_json
from forklore.sim.analysis.batches.batch import Batch
from forklore.sim.analysis.batches.interpreted import Values
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.statistics.tally import Column
from forklore.sim.engine.chance import luck
from forklore.sim.engine.core.actions import RuleFailed
from forklore.sim.engine.language.strategy.sites import Site
from forklore.sim.engine.loading.scenario import Scenario, rules_of
from forklore.sim.playtests.goal import Goal
from forklore.sim.playtests.search.samples import Survey, SurveyJob, survey
from forklore.sim.playtests.search.strategy import Choice, Learnt, plans_of, size

FEWEST_RUNS = 24

_PROBES = 8
_LONGER = 10
"""A strategy may drag a run out to so many times the longest that the rules of thumb played."""
_HOPELESS = -4
_MARGINS = {-1: -0.5, 0: 0.75, 1: 1.5}
"""The standard errors by which a strategy must win if it is shorter, as long, or longer."""


class Pace(NamedTuple):
    events: float
    days: int


class Arena:
    """Effort is counted in runs and events, never in seconds, so a seed always gives one result."""

    def __init__(self, scenario: Scenario, goal: Goal, options: BatchOptions) -> None:
        self.rules, self.goal = rules_of(scenario), goal
        self.budget = self.spent = 0
        self._options, self.origin = options, StartingPoint.of(scenario)
        self.batch = Batch([self.origin], options.quiet)
        self.is_compiled, self.first_seed = self.batch.may_compile, self.batch.seed
        self._seeds = (luck.run_seed(self.first_seed, -1 - number) for number in range(luck.SEEDS))
        self._sites = {
            Choice(one.purpose, one.nth): one for one in self.rules.strategy.sites.values()
        }
        purposes = Counter(choice.purpose for choice in self._sites)
        self.shared = {purpose for purpose, count in purposes.items() if count > 1}
        self.pace = _pace(self.origin.scenario, self.origin, _PROBES)
        self.max_days = min(self.rules.top_level.max_days, _LONGER * max(self.pace.days, _LONGER))
        if self.rules.top_level.days:
            self.max_days = self.rules.top_level.max_days

    @property
    def written(self) -> list[Choice]:
        return [choice for choice in self._sites if self.goal.covers(choice.purpose)]

    def site(self, choice: Choice) -> Site:
        site = self._sites.get(choice) or self.rules.strategy.asked(choice.purpose)
        assert site
        return site

    def plans(self, learnt: Learnt) -> list[Any]:
        """Laid over any strategy that the scenario has."""
        return [*plans_of(learnt, self.goal.who, self.shared), *self.rules.data.get("strategy", ())]

    def changes(self, learnt: Learnt) -> dict[str, object]:
        """The settings that play a strategy."""
        is_capped = self.max_days < self.rules.top_level.max_days
        cap = {"max_days": self.max_days} if is_capped else {}
        return {"strategy": self.plans(learnt), **cap} if learnt else {}

    def start(self, learnt: Learnt) -> StartingPoint:
        """A strategy does not change how a campaign starts."""
        return evolve(self.origin, scenario=to_json({**self.rules.data, **self.changes(learnt)}))

    def affordable(self, runs: float, strategies: Iterable[Learnt]) -> int:
        """How many runs of each cost what so many ordinary ones do together."""
        starts = map(self.start, strategies)
        with _blaming_a_strategy():
            events = [_pace(one.scenario, self.origin, 2).events for one in starts]
        # Two runs show only a gross difference.
        return int(runs / sum(max(1, each / self.pace.events / 2) for each in events))

    def seed(self) -> int:
        """One that has not been used."""
        return int(next(self._seeds))

    def spend(self, runs: float) -> None:
        self.spent += int(runs)
        self._options.on_progress(min(self.spent, self.budget), self.budget)

    def survey(self, jobs: Sequence[SurveyJob], runs: float) -> Survey:
        """`runs` is the jobs' share of the budget."""
        whole, workers = Survey(), self._options.workers
        pending = [workers.submit(survey, one) for one in jobs] if workers.are_remote else []
        with _blaming_a_strategy():
            for found in (one.result() for one in pending) if pending else map(survey, jobs):
                whole.add(found)
                self.spend(runs / len(jobs))
        return whole

    def play(
        self,
        strategies: Sequence[Learnt],
        seed: int,
        first: int,
        last: int,
        is_checked: bool = True,
    ) -> list[Values]:
        """Every metric of some runs, for each strategy."""
        self.batch.restart([*map(self.start, strategies)], seed, is_checked)
        chunks = []
        with _blaming_a_strategy():
            for chunk in self.batch.chunks(first, last):
                chunks.append(chunk.values)
                self.spend(len(chunk.values[0]) * len(strategies))
        return [np.concatenate(tables) for tables in zip(*chunks, strict=True)]

    def goal_under(self, learnt: Learnt, runs: int) -> Goal:
        """For scoring single runs. A pooled rate's are held against so many of this strategy."""
        if not self.goal.is_pooled:
            return self.goal
        [values] = self.play([learnt], self.seed(), 0, runs, is_checked=False)
        return evolve(self.goal, usual=self.goal.usual_in(self.origin, values))

    def gains(self, values: Values, others: Values) -> Column:
        """By how much each run scores more than the same run of another strategy."""
        own = self.goal.column(self.origin, values[: len(others)])
        return own - self.goal.column(self.origin, others)

    def race(self, holder: Learnt, rivals: Sequence[Learnt], runs: float) -> Learnt:
        """The holder, unless a rival beats it. At each stage the worse half drops out."""
        seed, own = self.seed(), np.empty((0, len(self.origin.columns)))
        field = [(rival, own) for rival in rivals]

        def lead(rival: Learnt, values: Values, errors: float | None = None) -> float:
            return _lead(self.gains(values, own), errors or _margin(rival, holder))

        stages = ceil(log2(len(rivals) + 1)) if rivals else 0
        for stage in range(stages + 1):
            if not field:
                return holder
            running = [holder, *(rival for rival, _ in field)]
            # A first few runs find the hopeless, which may take very long to play.
            more = FEWEST_RUNS // 2
            if stage:
                more = max(FEWEST_RUNS, self.affordable(runs / stages, running))
            new, *others = self.play(running, seed, len(own), len(own) + more, is_checked=False)
            own = np.concatenate([own, new])
            field = [
                (rival, np.concatenate([so_far, values]))
                for (rival, so_far), values in zip(field, others, strict=True)
            ]
            field = [one for one in field if lead(*one, _HOPELESS) >= 0]
            field.sort(key=lambda one: (-lead(*one), size(one[0])))
            field = field[: ceil(len(field) / 2)] if stage else field
        for rival, values in field:
            ahead = lead(rival, values)
            if ahead > 0 or (ahead == 0 and size(rival) < size(holder)):
                return rival
        return holder


def _margin(rival: Learnt, holder: Learnt) -> float:
    return _MARGINS[int(np.sign(size(rival) - size(holder)))]


def _lead(gains: Column, errors: float) -> float:
    """The mean gain, less so many standard errors."""
    known = gains[~np.isnan(gains)]
    if len(known) < 2:
        return -np.inf
    return float(known.mean() - errors * known.std(ddof=1) / sqrt(len(known)))


@lru_cache(maxsize=256)
def _pace(scenario: str, first: StartingPoint, runs: int) -> Pace:
    start, events, days = evolve(first, scenario=scenario), 1, 0
    for seed in range(runs):
        game = start.unplayed(seed)
        while not game.ended:
            events += len(game.advance().events)
        days = max(days, game.step.day)
    return Pace(events / runs, days)


@contextmanager
def _blaming_a_strategy() -> Iterator[None]:
    try:
        yield
    except RuleFailed as error:
        raise RuleFailed(
            f"{error}, with choices other than the rules of thumb would make"
        ) from None
