"""The fight that a table is in the middle of: how it stands, and the party's chance from here."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from attrs import evolve

from forklore.events.envelope import Event
from forklore.sim.engine.chance.answers import Answer
from forklore.sim.engine.chance.dealer import Key
from forklore.sim.engine.chance.requests import Answered, Request
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.fight import Fight, Fighter
from forklore.sim.engine.core.world import View, World
from forklore.sim.engine.language.interpret.statements import Program
from forklore.sim.engine.play.game import Game, Progress
from forklore.sim.systems.blocks.basics.stop_fight import is_party_ours, system_fight
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.blocks.counters.state import counters, each_counter, spoken, value
from forklore.sim.systems.blocks.rules.conditions.state import (
    conditions_in,
    every_holding,
    longest,
)
from forklore.sim.systems.blocks.script_fights import (
    Place,
    ScriptFight,
    fighter,
    place_of,
    script_fight,
    shown,
)


class Onlooker:
    """As a step's `witness`, it knows the `places` of the scripts that are playing, outermost first."""

    def __init__(self) -> None:
        self.places: list[Place] = []

    def __call__(self, program: Program, at: int, env: Any, play: Callable[[], Any]) -> Any:
        self.places.append(Place(program, at, env))
        try:
            return play()
        finally:
            self.places.pop()


class HalfStep(NamedTuple):
    """The `events` so far of a step that began in this `world`, and the scripts that it is in."""

    world: World
    progress: Progress
    events: Sequence[Event] = ()
    places: Sequence[Place] = ()


def fight_in(view: View, playing: Sequence[Place] = ()) -> Fight | None:
    """`playing` is an onlooker's places, if the view is from the middle of a step."""
    if own := system_fight(view):
        fight = own[2]
    elif found := _script_fight(view, playing):
        fight = shown(view, found)
    else:
        return None
    fighters = [
        one._replace(conditions=[*one.conditions, *_marks(view, one, fight)])
        for one in fight.fighters
    ]
    return fight._replace(fighters=fighters)


def futures(now: HalfStep, view: View) -> Iterator[bool]:
    """Whether the party wins, in one future after another. `view` is the world after the half step.

    The answers given so far stand. The campaign's own seed is passed over, so it tells no secret.
    """
    return (_Future(now, view, seed).is_won() for seed in count() if seed != now.progress.seed)


class _LoopLeft(Exception):
    pass


class _Future:
    def __init__(self, now: HalfStep, view: View, seed: int) -> None:
        self._now, self._view = now, view
        self._game = Game(now.world, evolve(now.progress, seed=seed))
        self._given = deque(event for event in now.events if isinstance(event, Answer))
        self._game.dealer.outside = self._answer

    def is_won(self) -> bool:
        game, view = self._game, self._view
        if own := system_fight(view):
            _, fights, fight = own
            self._finish_step()
            while fights.under_way(game.step) and not game.ended:
                game.advance()
            return fights.result(game.step) == ("won" if is_party_ours(view, fight) else "lost")
        found = _script_fight(view, self._now.places)
        assert found
        self._play_loop(found)
        keys = {one.key for one in shown(view, found).fighters}
        keys |= characters.state(game.step).keys() - characters.state(view).keys()
        left = (fighter(game.step, key) for key in keys)
        return {one.ours for one in left if one.is_up} == {True}

    def _play_loop(self, found: ScriptFight) -> None:
        """Up to the moment that the rounds end, since what follows may heal the beaten."""
        game, is_in = self._game, False

        def witness(program: Program, at: int, env: Any, play: Callable[[], Any]) -> Any:
            nonlocal is_in
            if program is found.place.program and not self._given:
                if is_in and not found.rounds.start <= at <= found.rounds.end:
                    raise _LoopLeft
                is_in = is_in or found.rounds.holds(at)
            return play()

        game.step.witness = witness
        try:
            self._finish_step()
            while _is_paused_in(game.step, found) and not game.ended:
                is_in = True
                game.advance()
        except _LoopLeft:
            pass

    def _finish_step(self) -> None:
        opener = self._now.events[0] if self._now.events else None
        if isinstance(opener, ActionRequested):
            self._game.take(opener)
        else:
            self._game.advance()

    def _answer(self, key: Key, request: Request) -> Answered | None:
        if not self._given:
            return None
        return request.given(self._given.popleft().raw, "person")


def _is_paused_in(view: View, found: ScriptFight) -> bool:
    places = (place_of(frame, view.rules) for frame in view.clock.under_way)
    return any(
        one and one.program is found.place.program and found.rounds.holds(one.at) for one in places
    )


def _script_fight(view: View, playing: Sequence[Place]) -> ScriptFight | None:
    """The clock still has the frames that this step began with. Those above its script are over."""
    paused = [place_of(frame, view.rules) for frame in view.clock.under_way]
    programs = [one and one.program for one in paused]
    if playing and playing[0].program in programs:
        paused = paused[programs.index(playing[0].program) + 1 :]
    return script_fight(view, [*reversed(playing), *paused])


def _marks(view: View, one: Fighter, fight: Fight) -> list[str]:
    """Their status, their conditions with what is left of each, and their other counters."""
    roster, table = characters.state(view), conditions_in(view.rules)
    status = roster[one.key].status if one.key in roster else "standing"
    marks: list[str] = [status] if status in ("dead", "retired") else [] if one.is_up else ["down"]
    holdings = every_holding(view) if table else ()
    for key in dict.fromkeys(held.condition for held in holdings if held.holder == one.key):
        held = longest(view, one.key, key)
        left = f" ({held.left} left)" if held and held.left else ""
        marks.append((table[key].name or key.replace("_", " ")) + left)
    for key, counter in each_counter(view).items():
        is_told = not counter.quiet and spoken(view, key) != fight.health
        if is_told and one.key in counters.state(view)[key] and (now := value(view, key, one.key)):
            marks.append(f"{spoken(view, key)} {now}")
    return marks
