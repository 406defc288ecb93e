"""Seeing early that a loop will use up its passes, whatever the dice do.

Every way forward is followed, with a stand-in for each number that only rises. If they all come
round again, and no rule but the loop's own limit could ever notice those numbers, it cannot end.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from forklore.events.errors import ForkloreError
from forklore.sim.dice.syntax import MAX_NUMBER
from forklore.sim.engine.chance.dealer import Dealer
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.story import NoteMade
from forklore.sim.engine.core.world import View, World
from forklore.sim.engine.language.interpret.statements import Program
from forklore.sim.engine.language.typed.form import MAX_PASSES, NEVER_ENDS, Say, has_effects
from forklore.sim.engine.play import paths
from forklore.sim.engine.play.counts import Count, with_stand_ins
from forklore.sim.engine.play.every_way import CERTAIN, every_way
from forklore.sim.engine.play.next_step import play_step

_SCOUTED = 300  # steps


def require_an_end(world: World, steps: int) -> None:
    """Raise the error of the loop's last pass now, if so many steps prove that it is to come."""
    passes = None
    with suppress(Exception):  # play itself will meet an error, and a stand-in may cause one
        passes = _only_limit(world, _rising(_scouted(world)), steps)
    try:
        if passes:
            _scouted(paths.having(world, {passes.path: MAX_PASSES - 1}))
    except ForkloreError as error:
        if NEVER_ENDS in str(error):
            raise


def _is_looping(view: View) -> bool:
    return bool(view.clock.under_way) and not view.clock.ended


def _scouted(world: World) -> list[World]:
    """One way that it could go on. This takes none of the game's own luck."""
    worlds, dealer = [world], Dealer(0)
    while _is_looping(worlds[-1]) and len(worlds) < _SCOUTED:
        play_step(step := Step(worlds[-1], dealer))
        worlds.append(step.world)
    return worlds


def _rising(worlds: list[World]) -> list[Count]:
    counts = []
    for path in paths.risen(worlds[0], worlds[-1]) if _is_looping(worlds[-1]) else ():
        values = [paths.at(world, path) for world in worlds]
        if {*map(type, values)} == {int} and all(a <= b for a, b in pairwise(values)):
            counts.append(Count(path, Counter(values[:1])))
    return counts


def _play_in_silence(step: Step) -> None:
    """To say "Round 7" is to read a count, which changes nothing unless a rule is listening."""

    def unless_said(program: Program, at: int, _: object, play: Callable[[], object]) -> object:
        statement = program.instructions[at].statement
        return None if isinstance(statement, Say) and not has_effects(statement) else play()

    step.witness = None if NoteMade in step.rules.reactions else unless_said
    play_step(step)


def _only_limit(start: World, counts: list[Count], steps: int) -> Count | None:
    """The count of passes, if nothing else can end the loop. Each count stays at its floor."""
    floors, worlds, limited = {count.path: count.floor for count in counts}, [start], []
    seen, most_steps = {start}, MAX_PASSES * steps
    rises = dict.fromkeys(floors, 0)
    for world in worlds if counts else ():
        unfollowed = CERTAIN
        for step, _, chance in every_way(with_stand_ins(world, counts), _play_in_silence):
            steps, unfollowed = steps - 1, unfollowed - chance
            has_fallen = any(paths.at(step, path) < floor for path, floor in floors.items())
            for path in floors:
                rises[path] = max(rises[path], getattr(paths.at(step, path), "added", 0))
            if steps < 0 or has_fallen or not _is_looping(step):
                return None
            if (after := paths.having(step, floors)) not in seen:
                seen.add(after)
                worlds.append(after)
        # Every count is held against `MAX_NUMBER`, which is no end if it lies out of reach.
        reach = {
            path: max(MAX_NUMBER // 2, floors[path] + most_steps * rises[path]) for path in floors
        }
        limited = [one for one in counts if one.horizon < reach[one.path] or one.period > 1]
        if unfollowed or limited[1:] or any(one.horizon < MAX_PASSES for one in limited):
            return None
    return next((one for one in limited if one.horizon == MAX_PASSES), None)
