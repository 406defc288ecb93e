"""Finding the loop by which a game of one day tells the time, such as a fight's rounds."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from forklore.sim.engine.core.clock import Frame
from forklore.sim.engine.core.world import View
from forklore.sim.engine.language.typed.instructions import Jump
from forklore.sim.engine.play.game import Game

_PAUSED, _REPEATING, _WITHIN_A_PASS = "line", "basics.pass", "basics.passed"


class Loop(NamedTuple):
    """A script's own, by the `pause` that ends each pass, or the `repeat` that plays the script.

    With no script, it is whatever a system that is written in Python plays in several steps.
    """

    script: str | None = None
    pause: int | None = None


def just_passed(view: View) -> Loop | None:
    """The loop of which the last step ended a pass."""
    if not view.clock.under_way or view.clock.ended:
        return None
    top = view.clock.under_way[0]
    if top.stage not in (_PAUSED, _REPEATING):
        return Loop()
    at = top.arguments.get("at")
    return Loop(str(top.arguments["script"]), at if isinstance(at, int) else None)


def main_loop(games: Iterable[Game]) -> Loop | None:
    """Of the outermost loops that come round, the one in which the most happens in these games.

    None if they have no loop, or if one of them goes on for a second day.
    """
    passes, events, depths = Counter[Loop](), Counter[Loop](), dict[Loop, int]()
    played = 0
    for game in games:
        played += 1
        day, so_far, last_pass_at = game.step.day, 0, dict[int, int]()
        while not game.ended:
            if game.step.day > day:
                return None
            so_far += len(game.advance().events)
            if (loop := just_passed(game.step)) is not None:
                depth = sum(_loops_round(frame, game.step) for frame in game.step.clock.under_way)
                began = max((at for one, at in last_pass_at.items() if one <= depth), default=0)
                passes[loop] += 1
                events[loop] += so_far - began
                depths[loop], last_pass_at[depth] = min(depth, depths.get(loop, depth)), so_far
    return min(
        passes, key=lambda one: (passes[one] <= played, depths[one], -events[one]), default=None
    )


def _loops_round(frame: Frame, view: View) -> int:
    """How many loops it stands in."""
    script = view.rules.scripts.get(str(frame.arguments.get("script")))
    if script and script.program and isinstance(at := frame.arguments.get("at"), int):
        later = script.program.instructions[at:]
        return sum(isinstance(one.statement, Jump) and one.goes <= at for one in later)
    return frame.stage == _REPEATING or frame.stage == _WITHIN_A_PASS or not frame.waits
