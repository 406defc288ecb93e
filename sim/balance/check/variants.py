"""The variants of a scenario that a check needs, and their runs so far."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np
from attrs import evolve

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.batch import Batch
from forklore.sim.analysis.batches.default_runs import compiled_cost
from forklore.sim.analysis.batches.interpreted import Values, measure_runs
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint, batch_seed
from forklore.sim.analysis.exact.budget import TooLarge
from forklore.sim.analysis.exact.slices import Slice
from forklore.sim.analysis.exact.solve import Solution, solved
from forklore.sim.analysis.explanations.profile.cells import What
from forklore.sim.analysis.explanations.profile.playing import Plan, totalled
from forklore.sim.analysis.jackpots.jackpots import Jackpots
from forklore.sim.analysis.same_luck import notes_on, spelled
from forklore.sim.analysis.statistics.limits import yes_or_no
from forklore.sim.analysis.statistics.tally import Column
from forklore.sim.engine.loading.scenario import Scenario, rules_of
from forklore.sim.engine.loading.top_level import Band
from forklore.sim.playtests.best_play import find_best_play, goal_of
from forklore.sim.systems.followed import links_of

_CHEAP = 60_000
"""States that an exact solution may take, which is about a second."""

_CHEAPER_THAN_RUNS = 15_000
"""The same, where the runs are compiled."""


_EVENTS_AFFORDED = 200_000_000
"""Compiled ones, for a check that is still undecided. They take about ten seconds."""

_VALUES_KEPT = 25_000_000
_RUNS_TO_PROBE_FOR = 40_000


class Variant:
    """One scenario on one batch seed. `changes` are how it differs from the one being checked."""

    def __init__(self, scenario: Scenario, changes: Mapping[str, object], batch: Batch) -> None:
        self.scenario = scenario
        self.changes = changes
        self.batch = batch
        [self.start] = batch.starts
        self.metrics, self.quotients = self.start.metrics, self.start.quotients
        self.yes_or_no = yes_or_no(rules_of(scenario).start)
        self._solved: dict[tuple[frozenset[str] | None, int], Solution | None] = {}
        self._slices: dict[str, Slice] = {}
        self._values: Values = np.empty((0, len(self.start.columns)))

    @property
    def runs(self) -> int:
        return len(self._values)

    def column(self, metric: str, runs: int) -> Column:
        """A metric's values in the first so many runs, which are played if they have not been."""
        if metric not in self.metrics:
            changed = f" with {spelled(self.changes)}" if self.changes else ""
            raise ForkloreError(f"{self.scenario.name} has no metric '{metric}'{changed}")
        if runs > self.runs:
            more = (chunk.values[0] for chunk in self.batch.chunks(self.runs, runs))
            self._values = np.concatenate([self._values, *more])
        return self._values[:runs, self.metrics.index(metric)]

    def parts(self, quotient: str, runs: int) -> Values:
        """Its top and its bottom in each of those runs."""
        self.column(quotient, runs)
        return self.start.parts_in(self._values[:runs], quotient)

    def row(self, run: int, metrics: Iterable[str]) -> list[float]:
        """One run's metrics, without playing those before it."""
        if run < self.runs:
            values = self._values[run]
        else:
            [values], _ = measure_runs(self.start, self.batch.seed, run, run + 1)
        return [values[self.metrics.index(metric)] for metric in metrics]

    @cached_property
    def jackpots(self) -> Jackpots:
        return Jackpots(self.start, self.batch.seed, self.batch.options.runs or _RUNS_TO_PROBE_FOR)

    @cached_property
    def cost(self) -> float:
        """The share that one run takes of the time, or of the memory, that a check can afford."""
        events = self.batch.may_compile and compiled_cost(self.start, "auto")
        return max(events / _EVENTS_AFFORDED, self._values.shape[1] / _VALUES_KEPT) if events else 1

    def solution(self, metric: str, tries_hard: bool) -> Solution | None:
        """The exact distributions, if they are cheap, or else those of all that the metric depends
        on. Unless it `tries_hard`, they must be about as cheap as the runs.
        """
        for found in filter(None, self._solved.values()):
            if metric in found.metrics:
                return found
        budget = _CHEAP if tries_hard or not self.batch.may_compile else _CHEAPER_THAN_RUNS
        if whole := self._solve(None, budget):
            return whole
        if metric not in self._slices:
            self._slices[metric] = Slice(self.scenario, metric)
        part = self._slices[metric]
        return None if part.counters is None else self._solve(part, budget)

    @property
    def refusals(self) -> Mapping[tuple[str, str], float]:
        """In a solution, or else in the runs so far."""
        solution = next(filter(None, self._solved.values()), None)
        return solution.refusals if solution else self.batch.incidents[0].refusals

    def done_among(self, actions: set[str], runs: int) -> set[str]:
        """Runs count only refusals, so up to so many are played again until each of these is seen done."""
        if solution := next(filter(None, self._solved.values()), None):
            return actions & solution.done
        options, is_compiled = self.batch.options, self.batch.engine == "compiled"
        play = partial(totalled, Plan(self.start, self.batch.seed, None), is_compiled)
        parts = options.workers.in_parts(play, max(self.runs, runs), 1000 if is_compiled else 10)
        done = actions - {*links_of(rules_of(self.scenario)).values()}  # the rest are statements
        while not actions <= done and (part := next(parts, None)):
            done |= {chain[-1].name for chain in part.sums if chain[-1].what == What.CALL}
        return actions & done

    def _solve(self, part: Slice | None, budget: int) -> Solution | None:
        if (key := (part.counters if part else None, budget)) not in self._solved:
            try:
                self._solved[key] = solved(
                    part.scenario() if part else self.scenario, budget=budget
                )
            except TooLarge:
                self._solved[key] = None
        return self._solved[key]


Solver: TypeAlias = Callable[[Variant, str], Solution | None]


class Variants:
    """Variants that come to the same settings share their runs."""

    def __init__(self, scenario: Scenario, options: BatchOptions) -> None:
        self.scenario = scenario
        self._options = evolve(options, seed=batch_seed(scenario, options.seed))
        self._variants: dict[object, Variant] = {}
        self._best: dict[object, Variant] = {}
        self.notes: list[str] = []

    def get(self, changes: Mapping[str, object] | None = None, seed: int | None = None) -> Variant:
        """On the batch's own seed, unless another is given."""
        changed = self.scenario.changed(changes or {})
        seed = self._options.seed if seed is None else seed
        if (key := (seed, rules_of(changed).data)) not in self._variants:
            self._variants[key] = self.of(changed, seed, changes)
        return self._variants[key]

    def best(self, changes: Mapping[str, object], metric: str, band: Band) -> Variant:
        """A variant, playing the best strategy found for it. The search has seeds of its own."""
        changed = self.scenario.changed(changes)
        goal = goal_of(changed, metric, band.lower_is_better, band.who, hidden=band.hide)
        goal = goal if band.stat == "pooled" else evolve(goal, is_pooled=False)
        if (key := (rules_of(changed).data, goal, band.search_runs)) not in self._best:
            found = find_best_play(changed, goal, evolve(self._options, runs=band.search_runs))
            self._best[key] = self.get({**changes, **found.arena.changes(found.learnt)})
            note = f"The best play found for {metric}: {found.description}."
            self.notes += notes_on(changes, [note])
        return self._best[key]

    def of(
        self, scenario: Scenario, seed: int | None, changes: Mapping[str, object] | None = None
    ) -> Variant:
        """A variant that shares no runs, and is not among `all`."""
        batch = Batch([StartingPoint.of(scenario)], evolve(self._options, seed=seed))
        return Variant(scenario, changes or {}, batch)

    def all(self) -> Iterable[Variant]:
        return self._variants.values()
