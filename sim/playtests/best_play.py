"""Setting up the search for best play: its goal and its budget."""

from collections.abc import Sequence

from attrs import evolve

from forklore.events.errors import ForkloreError, suggest
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.teams import for_whom, team_named
from forklore.sim.engine.loading.scenario import Scenario, rules_of
from forklore.sim.playtests.goal import Goal
from forklore.sim.playtests.search.features import features_at, mentions
from forklore.sim.playtests.search.search import Search
from forklore.sim.playtests.search.trials import FEWEST_RUNS, Arena

# In events, of which the interpreter plays some 50,000 a second, and compiled rules 20 million.
_INTERPRETED, _MOST_INTERPRETED, _WORTH_SHARING = 1_000_000, 7_000_000, 500_000
_COMPILED, _MOST_COMPILED = 60_000_000, 200_000_000
_FEWEST = 500
_ENOUGH = {False: 9000, True: 150_000}
_MOST_RUNS = {False: 100_000, True: 2_000_000}


def goal_of(
    scenario: Scenario,
    metric: str | None,
    lower_is_better: bool,
    who: str | None,
    choices: Sequence[str] = (),
    hidden: Sequence[str] = (),
) -> Goal:
    rules = rules_of(scenario)
    team = team_named(rules, who)
    for purpose in choices:
        if cause := rules.strategy.lacks(purpose):
            raise ForkloreError(cause)
    metric = StartingPoint.of(scenario).main_metric(metric)
    is_pooled = metric in rules.metrics.quotients
    return Goal(
        metric, lower_is_better, team, tuple(choices), tuple(hidden), team != who, is_pooled
    )


def find_best_play(scenario: Scenario, goal: Goal, options: BatchOptions) -> Search:
    """The options' `runs` are its budget."""
    arena = Arena(scenario, goal, options)
    runs = options.runs or _budget(arena.pace.events, arena.is_compiled)
    if not arena.is_compiled and runs * arena.pace.events > _WORTH_SHARING:
        options.workers.expect_long_job()
    if not all(arena.goal_under({}, FEWEST_RUNS).usual[1::2]):
        # The rules of thumb never try, so there is no pooled rate to do better than.
        arena.goal = evolve(goal, is_pooled=False)
    search = Search(arena, runs)
    sites = [arena.site(choice) for choice in (*arena.written, *search.seen.met)]
    features = [feature for site in sites for feature in features_at(site, ()).features]
    for name in goal.hidden:
        if not any(mentions(feature, name) for feature in features):
            hint = suggest(name, (one.text for one in features if " " not in one.text))
            raise ForkloreError(f"no chooser sees '{name}' anyway{hint}")
    _require_one_side(search)
    search.run()
    _require_one_side(search)  # a rare choice may have come up since
    return search


def _require_one_side(search: Search) -> None:
    goal, sides = search.arena.goal, search.seen.choosers
    if len(sides) > 1 and not (goal.who or goal.is_for_everyone):
        raise ForkloreError(for_whom(sides, goal.metric))


def _budget(events: float, is_compiled: bool) -> int:
    """A small game gets more runs than a large one, which still gets enough to show something."""
    usual = (_COMPILED if is_compiled else _INTERPRETED) / events
    enough = min(
        _ENOUGH[is_compiled], (_MOST_COMPILED if is_compiled else _MOST_INTERPRETED) / events
    )
    return int(min(max(usual, enough, _FEWEST), _MOST_RUNS[is_compiled]))
