"""A playtest: the search, and then its figures, from seeds that the search never saw."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, Unpack

import numpy as np
from attrs import field, frozen

from forklore.events.errors import ForkloreError, Hinted
from forklore.events.values import thaw
from forklore.sim.analysis.batches.interpreted import Values
from forklore.sim.analysis.batches.options import BatchKeywords, BatchOptions
from forklore.sim.analysis.batches.refusals import Incidents
from forklore.sim.analysis.groups import Totals
from forklore.sim.analysis.same_luck import Pairs
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import ALPHA
from forklore.sim.analysis.statistics.rates import Average, if_quotient
from forklore.sim.analysis.statistics.tally import left_out
from forklore.sim.engine.core.story import listed
from forklore.sim.engine.loading.not_played import as_notes, not_played
from forklore.sim.engine.loading.scenario import Scenario
from forklore.sim.playtests.best_play import find_best_play, goal_of
from forklore.sim.playtests.coverage import Unreached, unreached
from forklore.sim.playtests.search.fit import certainty
from forklore.sim.playtests.search.search import Search
from forklore.sim.playtests.search.strategy import AT_RANDOM, Choice, Learnt, Line
from forklore.sim.playtests.search.trials import FEWEST_RUNS
from forklore.sim.playtests.verdicts import SURE, OptionFound, is_at_random, judged, likeness
from forklore.sim.playtests.words import in_words

_MOST_TRIED = 4
_CAVEAT = "A better strategy may exist: this is the best that a search among short rules found."


@frozen(kw_only=True)
class Level:
    """Over the `share` of the runs in which the metric had a value."""

    mean: float
    ci: tuple[float, float]
    share: float = 1.0
    is_constant: bool = field(default=False, metadata={"json": False})


@frozen(kw_only=True)
class Gap:
    """A difference in the metric, between two ways of playing on the same luck."""

    delta: float
    ci: tuple[float, float]


@frozen(kw_only=True)
class ChoiceFound:
    """`nth` is given where choices share a purpose. `times` is how often it comes up in a run.

    `worth` is the metric with this rule, less the metric with the choice made `otherwise`.
    """

    purpose: str
    nth: int | None
    times: float
    rule: str
    is_learnt: bool
    worth: Gap | None
    otherwise: Literal["habit", "random"]
    options: tuple[OptionFound, ...]


@frozen(kw_only=True)
class Playtest:
    """`gain` is `best` less `habit`, so it is below 0 where lower is better.

    `scenario.changed({"strategy": found.strategy})` plays the best strategy found. The figures are
    from `runs` runs each, and what is `unreached` was looked for in `watched` runs. The strategy
    `goes_by` some locals and counters, which are right to read only if players can see them.
    For a rate, `average` says which one all the figures are.
    """

    metric: str
    lower_is_better: bool
    who: str | None
    seed: int
    runs: int
    random: Level
    habit: Level
    best: Level
    gain: Gap
    is_better: bool
    choices: tuple[ChoiceFound, ...]
    strategy: tuple[dict[str, Any], ...]
    unreached: Unreached
    watched: int
    notes: tuple[str, ...]
    not_played: tuple[str, ...] = ()
    goes_by: tuple[str, ...] = ()
    average: Average | None = if_quotient()


def playtest(
    scenario: Scenario,
    metric: str | None = None,
    *,
    lower_is_better: bool = False,
    who: str | None = None,
    choices: Sequence[str] = (),
    hidden: Sequence[str] = (),
    **keywords: Unpack[BatchKeywords],
) -> Playtest:
    """Look for the strategy that does best on a metric, for `who`: a character, kind or side, or
    "everyone". It may be left out if all the choosers are on one side.

    `choices` narrows it to some purposes, and `hidden` has names that choosers may not read.
    `runs` is the budget, which by default suits the size of the game.
    """
    options = BatchOptions.of(**keywords)
    goal = goal_of(scenario, metric, lower_is_better, who, choices, hidden)
    with options.workers:
        search = find_best_play(scenario, goal, options)
        if not search.seen.met:
            who = f"'{goal.who}'" if goal.who else "anyone"
            raise ForkloreError(
                f"in {search.seen.runs:,} runs, no choice came up for {who} that a strategy could make"
            )
        if not search.latest.runs:
            search.look()
        return _Report(search).whole()


class _Played(NamedTuple):
    way: Learnt
    values: Values
    incidents: Incidents


class _Report:
    def __init__(self, search: Search) -> None:
        self._search, self._arena, self._goal = search, search.arena, search.arena.goal
        self._choices = sorted(search.seen.met, key=lambda one: -search.seen.met[one])
        self._scored = {one: search.scored(one) for one in search.latest.samples}
        self._overdone: dict[Choice, set[str]] = defaultdict(set)
        self._seed = self._arena.seed()
        self._played: list[_Played] = []

    def whole(self) -> Playtest:
        search, arena, goal = self._search, self._arena, self._goal
        ways = [search.learnt, {}, dict.fromkeys([*arena.written, *self._choices], AT_RANDOM)]
        runs = self._play(ways, search.effort.figures * 2 / 3)
        without = {one: self._without(one) for one in self._choices}
        self._play(
            [one for one in without.values() if one is not None], search.effort.figures / 3, runs
        )
        self._try_doubtful_options(runs)
        best, habit, random = (self._level(way) for way in ways)
        gain = self._gap({})
        if not gain:
            raise ForkloreError(f"the metric '{goal.metric}' had nothing to divide by in any run")
        return Playtest(
            metric=goal.metric,
            lower_is_better=goal.lower_is_better,
            who=goal.who,
            seed=arena.first_seed,
            runs=runs,
            random=random,
            habit=habit,
            best=best,
            gain=gain,
            is_better=min(goal.sign * end for end in gain.ci) > 0,
            choices=tuple(self._choice(one, without[one]) for one in self._choices),
            strategy=tuple(thaw(arena.plans(search.learnt))),
            unreached=unreached(arena.rules, search.seen.reached),
            watched=search.seen.runs,
            notes=(
                *_on_secrets(search.goes_by),
                *arena.batch.faults[:1],
                *self._notes(ways, [best, habit, random]),
                *as_notes(not_played(arena.rules)),
                _CAVEAT,
            ),
            not_played=not_played(arena.rules),
            goes_by=tuple(search.goes_by),
            average=self._average(),
        )

    def _average(self) -> Average | None:
        if self._goal.is_pooled:
            return "pooled"
        return "mean run" if self._arena.origin.average_of(self._goal.metric) else None

    def _play(self, ways: list[Learnt], budget: float, most: int | None = None) -> int:
        old = [one.way for one in self._played]
        new = [way for at, way in enumerate(ways) if way not in (*old, *ways[:at])]
        if not new:
            return 0
        runs = max(FEWEST_RUNS, self._arena.affordable(budget, new))
        runs = min(runs, most or runs)
        tables = self._arena.play(new, self._seed, 0, runs)
        self._played += map(_Played, new, tables, self._arena.batch.incidents)
        return runs

    def _try_doubtful_options(self, most: int) -> None:
        """Where runs are cheap, they settle what the samples could not: is it wrong to insist?"""
        search, learnt = self._search, self._search.learnt
        insisting = [
            (choice, one.name, {**learnt, choice: (Line(one.name), *learnt.get(choice, ()))})
            for choice in filter(search.can_name_options, self._choices)
            if self._arena.is_compiled and len(options := self._options(choice)) < _MOST_TRIED
            for one in options
            if one.verdict == "unknown" and one.share < 1
        ][:_MOST_TRIED]
        self._play([way for *_, way in insisting], search.effort.figures / 3, most)
        for choice, name, way in insisting:
            losses = self._arena.gains(self._runs_of(learnt).values, self._runs_of(way).values)
            if certainty(np.nan_to_num(losses)) > SURE:
                self._overdone[choice].add(name)

    def _options(self, choice: Choice) -> tuple[OptionFound, ...]:
        scored, lines = self._scored.get(choice), self._search.learnt.get(choice, ())
        return tuple(judged(choice, lines, self._search.latest, scored, self._overdone[choice]))

    def _runs_of(self, way: Learnt) -> _Played:
        return next(one for one in self._played if one.way == way)

    def _level(self, way: Learnt) -> Level:
        totals, metric = Totals(self._arena.origin), self._goal.metric
        totals.add(self._runs_of(way).values, 0)
        if not (tally := totals.tallies[metric]).runs:
            raise ForkloreError(f"the metric '{metric}' had no value in any run")
        if self._goal.is_pooled and (rate := totals.rates[metric].pooled()):
            is_constant = tally.is_constant and rate.mean == tally.mean
            return Level(mean=rate.mean, ci=rate.ci, is_constant=is_constant)
        mean = intervals.mean(tally, ALPHA)
        return Level(mean=mean.value, ci=mean.ci, share=tally.share, is_constant=tally.is_constant)

    def _gap(self, other: Learnt) -> Gap | None:
        if other == self._search.learnt:
            return Gap(delta=0.0, ci=(0.0, 0.0))
        before, origin = self._runs_of(other).values, self._arena.origin
        pairs = Pairs(self._goal.metric, origin, origin)
        pairs.add(before, self._runs_of(self._search.learnt).values[: len(before)])
        rates = pairs.rates if self._goal.is_pooled else None
        gap = rates.difference(ALPHA) if rates else pairs.difference()
        return gap and Gap(delta=gap.value, ci=gap.ci)

    def _without(self, choice: Choice) -> Learnt | None:
        """A learnt rule gives way to the rule of thumb, and that to chance."""
        learnt = self._search.learnt
        if choice in learnt:
            return {other: lines for other, lines in learnt.items() if other != choice}
        scored = self._scored.get(choice)
        return {**learnt, choice: AT_RANDOM} if scored and not is_at_random(scored) else None

    def _choice(self, choice: Choice, without: Learnt | None) -> ChoiceFound:
        latest, is_learnt = self._search.latest, choice in self._search.learnt
        options = self._options(choice)
        return ChoiceFound(
            purpose=choice.purpose,
            nth=choice.nth if choice.purpose in self._arena.shared else None,
            times=sum(latest.taken[choice, one.name] for one in options) / latest.faithful,
            rule=self._rule(choice),
            is_learnt=is_learnt,
            worth=None if without is None else self._gap(without),
            otherwise="habit" if is_learnt else "random",
            options=options,
        )

    def _rule(self, choice: Choice) -> str:
        start, scored = self._arena.rules.start, self._scored.get(choice)
        if choice in self._search.learnt:
            return self._search.in_words(choice)
        if scored and is_at_random(scored):
            return "pick at random, as now: nothing clearly better was found"
        like = likeness(scored) if scored else None
        return "keep the rule of thumb" + (
            f", which is roughly: {in_words(like, start, None)}" if like else ""
        )

    def _notes(self, ways: list[Learnt], levels: list[Level]) -> Iterator[str]:
        search, goal, seen = self._search, self._goal, self._search.seen
        if peeking := [one.purpose for one in search.peeking if one in seen.met]:
            yield f"The rule of thumb for {listed(peeking)} reads what is hidden; the strategy does not."
        if blind := [one.purpose for one in self._choices if search.visible(one).is_blind]:
            yield f"{listed(blind)} picks from a hand that is not the chooser's, and so picks blind."
        if seen.unowned:
            purposes = listed(sorted(seen.unowned))
            yield Hinted(
                f"No one character chooses at {purposes}.", "Only --for everyone looks there."
            )
        if seen.unsteered:
            purposes = listed(sorted(seen.unsteered))
            yield f"Left to the policy, since no system lists them with asks(): {purposes}."
        names = ("With the best strategy", "With the rules of thumb", "At random")
        for name, way, level in zip(names, ways, levels, strict=True):
            notes = self._runs_of(way).incidents.notes()
            notes += left_out({goal.metric: level.share})
            if way or name != names[0]:  # or else it is the rules of thumb
                yield from (f"{name}: {note}" for note in notes)


def _on_secrets(names: list[str]) -> Iterator[str]:
    if names:
        it = "them" if names[1:] else "it"
        yield Hinted(
            f"The strategy goes by {listed(names)}, as if players could see {it} when they choose.",
            f"Hide what they cannot see, as in --hide {names[0]}.",
        )
