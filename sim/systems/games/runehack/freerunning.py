"""A run spends acts, turn by turn, to get from a course's start to its goal."""

from typing import Annotated, Any

from attrs import asdict, define

from forklore.sim.engine.kit import About, Actor, OneOf, Outcome, Step, View
from forklore.sim.systems.blocks.characters.state import is_standing
from forklore.sim.systems.games.runehack import events, policies
from forklore.sim.systems.games.runehack.rules import notice, require_pillar
from forklore.sim.systems.games.runehack.settings import MAX_TURNS, Area, Course
from forklore.sim.systems.games.runehack.sheets import has, turn_of
from forklore.sim.systems.games.runehack.state import runehack

CourseKey = Annotated[
    str, OneOf("course", lambda rules: runehack.settings(rules).freerunning.courses)
]


@define
class _Run:
    """The runner has `chores` acts to spend in `area`, or has made `moves` moves `toward` one."""

    actor: str
    course: str
    area: str
    turns: int
    turn: int = 0
    chores: int = 0
    toward: str | None = None
    moves: int = 0


@define
class _Left:
    """What is left of a turn. A dash is a second move from the act that was just spent."""

    acts: int
    strides: int
    dashes: int
    may_dash: bool = False

    def spend_on_chore(self) -> bool:
        if not self.acts:
            return False
        self.acts, self.may_dash = self.acts - 1, False
        return True

    def spend_on_move(self) -> bool:
        if self.may_dash:
            self.dashes, self.may_dash = self.dashes - 1, False
        elif self.strides:
            self.strides -= 1
        elif self.acts:
            self.acts, self.may_dash = self.acts - 1, self.dashes > 0
        else:
            return False
        return True


@runehack.action("freerun")
def freerun(
    step: Step,
    actor: Actor,
    course: CourseKey,
    turns: Annotated[int | None, About("by default, the course's", 1, MAX_TURNS)] = None,
) -> Outcome:
    """Run a course. It succeeds if the actor reaches the goal in time."""
    require_pillar(step, "freerunning")
    layout = runehack.settings(step).freerunning.courses[course]
    step.emit(events.RunBegan(actor, course))
    return _play_turn(step, _Run(actor, course, layout.start, turns or layout.turns))


@runehack.stage("run-turn")
def _resume(step: Step, **run: Any) -> Outcome:
    return _play_turn(step, _Run(**run))


def _play_turn(step: Step, run: _Run) -> Outcome:
    course = runehack.settings(step).freerunning.courses.get(run.course)
    if not course or not is_standing(step, run.actor):
        return _end(step, run, "stopped")
    ways = _ways(step, run.actor, course)
    distances = policies.distances(ways, course)
    if run.area not in distances:
        return _end(step, run, "blocked")

    run.turn += 1
    left = _Left(*turn_of(step, run.actor))
    while run.chores or run.area != course.goal:
        if run.chores and left.spend_on_chore():
            run.chores -= 1
        elif not run.chores and left.spend_on_move():
            _move(step, run, course, ways[run.area], distances)
        elif run.turn == run.turns:
            return _end(step, run, "late")
        else:
            return step.later(_resume, **asdict(run))
    return _end(step, run, "arrived")


def _move(
    step: Step, run: _Run, course: Course, exits: dict[str, int], distances: dict[str, int]
) -> None:
    """Make one move. A slow passage takes several, which need not fall in one turn."""
    options = [area for area in exits if area in distances]
    if run.toward is None or run.toward not in options:
        habit = policies.shortest_way(options, exits, distances, course)
        run.toward, run.moves = step.choose("runehack.way", run.actor, options, habit), 0
    run.moves += 1
    if run.moves >= exits[run.toward]:
        step.emit(events.AreaReached(run.actor, run.course, run.toward, run.turn, run.moves > 1))
        run.area, run.toward, run.moves = run.toward, None, 0
        area = course.areas[run.area]
        step.part(run.area)
        run.chores = area.acts + _ambush(step, run.actor, area)


def _ambush(step: Step, actor: str, area: Area) -> int:
    """The acts lost to whoever lurks in an area. They are noticed from the one before, or not."""
    if area.lurker is None or step.do(
        notice, actor=actor, difficulty=area.lurker, areas=1, dark=area.dark
    ):
        return 0
    acts = runehack.settings(step).freerunning.ambush_acts
    step.emit(events.Ambushed(actor, acts))
    return acts


def _ways(view: View, actor: str, course: Course) -> policies.Ways:
    """The passages that this character passes, in one move or slowly."""
    rule, scope = runehack.settings(view).freerunning, {"actor": actor}
    sees = has(view, actor, "darkvision")
    ways: policies.Ways = {area: {} for area in course.areas}
    for passage in course.passages:
        terrain = rule.terrains[passage.terrain]
        freely = terrain.passes.of(view, scope)
        if not freely and not terrain.slowly.of(view, scope):
            continue
        first, second = passage.between
        back = [] if passage.one_way else [(second, first)]
        for here, there in [(first, second), *back]:
            moves = 1 if freely and (sees or not course.areas[there].dark) else rule.slow_moves
            ways[here][there] = min(moves, ways[here].get(there, moves))
    return ways


def _end(step: Step, run: _Run, ending: events.RunEnding) -> bool:
    step.emit(events.RunEnded(run.actor, ending, run.turn))
    return ending == "arrived"
