"""Exact distributions: the unchanged rules are run on every answer, and equal worlds merge."""

from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from functools import partial
from math import inf

from attrs import evolve, field, frozen

from forklore.events.errors import ForkloreError, suggest
from forklore.sim.analysis.batches.options import OnProgress
from forklore.sim.analysis.batches.refusals import MeanRefusals
from forklore.sim.analysis.exact.best.objective import Objective
from forklore.sim.analysis.exact.best.policy import Advice
from forklore.sim.analysis.exact.budget import Budget, TooLarge
from forklore.sim.analysis.exact.markov.graph import Misjudged
from forklore.sim.analysis.exact.markov.trial_runs import TrialRuns
from forklore.sim.analysis.exact.outcomes import Chance, Outcomes, Tallies
from forklore.sim.analysis.exact.slices import Slice
from forklore.sim.analysis.exact.step_by_step import Unrolling
from forklore.sim.analysis.statistics.rates import Pooled, if_quotient, if_unpooled, rate_of
from forklore.sim.analysis.statistics.tally import left_out
from forklore.sim.campaign.refusals import never_done
from forklore.sim.campaign.words import some
from forklore.sim.dice.exact.weights import TooManyOutcomes
from forklore.sim.engine.core.facts import as_number
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.measures.asked import (
    BY,
    MOST_GROUPS,
    Asked,
    GroupValue,
    too_many_groups,
)
from forklore.sim.engine.loading.measures.quotients import parts_of
from forklore.sim.engine.loading.not_played import as_notes, not_played
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario, rules_of
from forklore.sim.engine.play.counts import Count
from forklore.sim.engine.play.game import Game
from forklore.sim.systems.followed import links_of

REMAINDER = 1e-9
BUDGET = 8_000_000
"""States that may be visited. Each event that the rules emit makes one."""

_TRIAL_EVENTS = 3000
_LONG = 12
_ROUNDING = 1e-10
_DOUBTFUL = 1e-4
_SMALL = 50_000
"""A game that unrolls to so few steps is left to do so, which may give fractions."""


@frozen(kw_only=True)
class Distribution:
    """The chance of each value. `mean` is over the `share` of campaigns in which the metric has one.

    A quotient is also `pooled` over them all.
    """

    mean: Chance
    distribution: dict[int | float, Chance]
    share: float = 1.0
    pooled: Pooled | None = if_quotient()
    unpooled: bool = if_unpooled()


@frozen(kw_only=True)
class Share:
    """The chance of some of the endings, and the same as a fraction if it is known exactly."""

    share: float
    exact_share: Fraction | None


@frozen(kw_only=True)
class Group(Share):
    """The endings with one `value`, among those that meet the condition. At most `unresolved` of
    them were not followed.
    """

    value: GroupValue
    unresolved: float
    metrics: dict[str, Distribution | None]


@frozen(kw_only=True)
class Solution:
    """Chances are fractions when `exact`. `unresolved` is the chance of all that was not followed.

    Under best play, `policy` says how each choice that comes up is made. It `goes_by` some
    locals and counters, which are right to read only if players can see them.

    With `given`, the metrics, the `groups` and `unresolved` are among the endings that meet it.
    The `refusals` are by action and reason, and `done` has the actions that are ever done.
    """

    exact: bool
    unresolved: float
    states: int
    metrics: dict[str, Distribution | None]
    notes: tuple[str, ...] = ()
    not_played: tuple[str, ...] = ()
    policy: tuple[Advice, ...] = ()
    goes_by: tuple[str, ...] = ()
    given: Share | None = field(default=None, metadata={"json": "if set"})
    groups: tuple[Group, ...] | None = field(default=None, metadata={"json": "if set"})
    refusals: MeanRefusals = field(repr=False, metadata={"json": False})
    done: frozenset[str] = field(repr=False, metadata={"json": False})


def solve(
    scenario: Scenario,
    *,
    metric: str | None = None,
    best: str | None = None,
    lower_is_better: bool = False,
    who: str | None = None,
    against: str | None = None,
    given: str | None = None,
    by: str | None = None,
    remainder: float = REMAINDER,
    budget: int = BUDGET,
    on_progress: OnProgress | None = None,
) -> Solution:
    """Follow every way that a campaign can go, until less than `remainder` of it is left.

    With `best`, choices are made so that the mean of that metric is as high as it can be, or as
    low: by `who` (a character, kind or side, or "everyone"), which choosers of several sides need.
    `against` wants the opposite.

    With `given`, only the endings in which that expression holds are counted. `by` groups them by
    the value of an expression. Neither changes how anyone plays.

    If the whole is too large, it solves only what `metric` depends on. A game is refused if
    it calls for an action that can never be done.

    `on_progress` is told how much of the budget is spent. Most games need only a little of it.
    """
    if not 0 < remainder < 1 or budget < 1:
        raise ForkloreError("--remainder must lie between 0 and 1, and --budget above 0")
    if best is None and (lower_is_better or who is not None or against is not None):
        raise ForkloreError("--lower-is-better, --for and --against need --best METRIC")
    for name in (metric, best):
        if name is not None and name not in (known := rules_of(scenario).metrics.gauges):
            raise ForkloreError(f"there is no metric '{name}'{suggest(name, known)}")
    if (asked := Asked(given, by)).texts:
        scenario = Scenario(scenario.name, rules_of(scenario).asking(asked))
    aim = Objective.of(rules_of(scenario), best, lower_is_better, who, against) if best else None
    solving = partial(solved, aim=aim, remainder=remainder, budget=budget, on_progress=on_progress)
    try:
        found = solving(scenario)
    except TooLarge:
        if aim or not metric or (part := Slice(scenario, metric)).counters is None:
            raise
        found = solving(part.scenario())
        note = f"The whole game is too large, so only what {metric} depends on was solved."
        found = evolve(found, notes=(note, *found.notes))
    require_done([found])
    return found


def require_done(solutions: Collection[Solution]) -> None:
    """An action may be impossible in some variants of a game, but not in them all."""
    done = {action for one in solutions for action in one.done}
    for solution in solutions:
        if faults := never_done(solution.refusals, done):
            raise ForkloreError(" ".join(faults).removesuffix("."))


def solved(
    scenario: Scenario,
    aim: Objective | None = None,
    remainder: float = REMAINDER,
    budget: int = BUDGET,
    on_progress: OnProgress | None = None,
) -> Solution:
    """The whole game, whatever it refuses."""
    game = Game.new(rules_of(scenario), 0)
    game.begin(scenario.name)
    start, work = game.world, Budget(budget, on_progress)
    trials = TrialRuns(start, min(_TRIAL_EVENTS, budget // 100), wander=aim is not None)
    policy: tuple[Advice, ...] = ()
    caveats: list[str] = []
    goes_by: list[str] = []
    try:
        if aim is None:
            found = _as_chain(start, trials, remainder, work)
            found = found or Unrolling(start, trials.counts, remainder, work).solve()
        else:
            from forklore.sim.analysis.exact.best.play import best_play

            work.instead = "playtest"
            found, policy, caveats, goes_by = best_play(start, aim, trials.counts, remainder, work)
    except TooManyOutcomes:
        work.give_up()
    exact = isinstance(found.resolved, Fraction) and found.resolved == 1
    unresolved = max(0.0, float(1 - found.resolved), float(found.failing))
    metrics = _distributions(found, game.rules, exact)
    solution = Solution(
        exact=exact,
        refusals=found.refusals,
        done=_done(game.rules, found, work),
        unresolved=unresolved,
        states=work.spent,
        metrics=metrics,
        notes=(*caveats, *_notes(found, metrics, unresolved), *as_notes(not_played(start))),
        not_played=not_played(start),
        policy=policy,
        goes_by=tuple(goes_by),
    )
    if game.rules.asked.texts:
        return _as_asked(solution, found, game.rules)
    return evolve(solution, notes=(*solution.notes, *_left_out(metrics)))


def _done(rules: Rulebook, found: Outcomes, work: Budget) -> frozenset[str]:
    """Statements such as `repeat` count as done, as they do for a batch's runs."""
    links = links_of(rules)
    statements = {action for action, _ in found.refusals} - {*links.values()}
    return frozenset(statements | {name for run, name in links.items() if run in work.done})


def _left_out(metrics: dict[str, Distribution | None]) -> list[str]:
    return left_out({name: one.share if one else 0 for name, one in metrics.items()})


def _as_asked(whole: Solution, found: Outcomes, rules: Rulebook) -> Solution:
    asked, exact = rules.metrics.asked, whole.exact
    if len(found.groups) > MOST_GROUPS:
        raise too_many_groups()
    chances = {key: sum(one["finished"].values()) for key, one in found.groups.items()}
    met = sum(chances.values())

    def among(tallies: Collection[Tallies]) -> dict[str, Distribution | None]:
        part = Outcomes.within(tallies)
        return _distributions(part, rules, exact)

    def unresolved(chance: Chance) -> float:
        """At worst, all that was not followed belongs here."""
        return whole.unresolved / (float(chance) + whole.unresolved) if chance else whole.unresolved

    groups = [
        Group(
            value=asked[BY].value_of(as_number(key)),
            share=float(chances[key] / met),
            exact_share=Fraction(chances[key] / met) if exact else None,
            unresolved=unresolved(chances[key]),
            metrics=among([found.groups[key]]),
        )
        for key in sorted(chances, key=lambda key: inf if key is None else key)
        if BY in asked and chances[key]
    ]
    metrics = among(found.groups.values())
    notes = [*whole.notes, *(said for one in asked.values() for said in one.warnings)]
    if not met:
        none = "No ending" if exact else "No ending that was followed"
        notes.append(f"{none} has {rules.asked.given}, so there are no figures.")
    elif rare := [str(one.value) for one in groups if one.unresolved > _DOUBTFUL]:
        notes.append(
            f"Some groups are so rare that what is unresolved may change their figures: {some(rare)}. "
            "A smaller --remainder follows them further."
        )
    given = Share(share=float(met / found.resolved), exact_share=Fraction(met) if exact else None)
    return evolve(
        whole,
        unresolved=unresolved(met),
        metrics=metrics,
        notes=(*notes, *(_left_out(metrics) if met else ())),
        given=None if rules.asked.given is None else given,
        groups=tuple(groups) if BY in asked else None,
    )


def _as_chain(start: World, trials: TrialRuns, remainder: float, budget: Budget) -> Outcomes | None:
    """None if it is better unrolled: its worlds do not repeat, or a limit soon stops them."""
    counts = [count for count in trials.counts if max(count.usual) < count.horizon]
    while length := _length(trials, counts := [count for count in counts if count.is_of_use]):
        from forklore.sim.analysis.exact.markov.chain import Chain, NoChain
        from forklore.sim.analysis.exact.markov.distributions import Measuring

        try:
            chain = Chain(start, counts, remainder / (len(counts) + 3), budget)
            if chain.size * length < _SMALL:
                return None
            Measuring(chain, budget).into(found := Outcomes(remainder))
        except Misjudged:
            continue
        except NoChain as error:
            counts = [count for count in counts if count is not error.count]
            if error.count is None or not trials.came_round(counts):
                return None
        else:
            return found
    return None


def _length(trials: TrialRuns, counts: list[Count]) -> float:
    """About how many times unrolling would meet each state. 0 if too few to matter."""
    if trials.came_round(counts):
        return min((count.room for count in counts), default=inf)
    # With no loop, the same world is still reached sooner in one run and later in another.
    longest = trials.longest(counts)
    return longest if longest >= _LONG and not trials.ran_out_of_days else 0


def _notes(found: Outcomes, metrics: Iterable[str], unresolved: float) -> Iterator[str]:
    if capped := float(found.tallies["finished"].get(False, 0)):
        yield f"A cap cuts runs short, with a chance of {capped:.3g}."
    yield from found.refusals.notes()
    if found.failure:
        chance = float(found.failing)
        yield f"A rule fails with a chance of {chance:.1e}, which counts as unresolved: {found.failure}"
    for name in metrics:
        sizes = [(abs(float(one)), float(chance)) for one, chance in found.tallies[name].items()]
        usual = sum(size * chance for size, chance in sizes)
        if sizes and max(sizes)[0] * unresolved > max(usual, 1) / 1000:
            yield f"The mean of {name} rests on outcomes so rare that the unresolved ones may change it."


def _distributions(found: Outcomes, rules: Rulebook, exact: bool) -> dict[str, Distribution | None]:
    return {name: _distribution(found, name, rules, exact) for name in rules.metrics.gauges}


def _distribution(
    found: Outcomes, metric: str, rules: Rulebook, exact: bool
) -> Distribution | None:
    if not (tally := found.tallies[metric]):
        return None
    chances = {value: chance if exact else float(chance) for value, chance in sorted(tally.items())}
    mean = sum(value * chance for value, chance in chances.items()) / sum(chances.values())
    share = float(sum(chances.values()) / found.resolved)
    rate = rate_of(
        [
            sum(value * chance for value, chance in found.tallies.get(part, {}).items())
            for part in parts_of(metric, len(rules.metrics.quotients.get(metric, ())))
        ]
    )
    return Distribution(
        mean=mean,
        distribution={as_number(value) or 0: chance for value, chance in chances.items()},
        share=share if exact or share < 1 - _ROUNDING else 1.0,
        pooled=None if rate is None else Pooled(mean=rate, ci=(rate, rate)),
        unpooled=metric in rules.metrics.unpooled,
    )
