"""The dice behind a log's rolls."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from math import sqrt
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from forklore.events.envelope import Record
from forklore.events.storage.history import History
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.dice.dice import dice
from forklore.sim.dice.syntax import Faces
from forklore.sim.engine.chance.answers import FORKLORES, DiceRolled
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.systems.blocks.basics import imported
from forklore.sim.systems.blocks.basics.players import LowIsLucky


class Thrown(NamedTuple):
    """A roll, and the die behind each of its faces. An unknown die has no faces.

    If it is `imported`, those are its request's arguments.
    """

    record: Record
    roll: dict[str, Any]
    dice: list[Faces]
    imported: dict[str, Any] | None

    def places(self) -> list[int]:
        """Of the faces that counted."""
        left_out = {*self.roll["dropped"], *self.roll["rerolled"]}
        return [at for at in range(len(self.dice)) if at not in left_out]


def low_dice(history: History) -> list[str]:
    """Those that the table last said it rolls under."""
    said = list(history.of_type(LowIsLucky.event_type))
    return list(said[-1].plain["dice"]) if said else []


@lru_cache(maxsize=256)
def fair(sides: Faces) -> tuple[float, float]:
    """A fair die's mean and standard deviation."""
    if isinstance(sides, range):
        return (sides[0] + sides[-1]) / 2, sqrt((len(sides) ** 2 - 1) / 12)
    return fmean(sides), pstdev(sides)


def throws(records: Iterable[Record]) -> Iterator[Thrown]:
    imported_step, arguments = None, {}
    for record in records:
        if record.type == ActionRequested.event_type:
            request = record.plain
            if request["action"] == imported.ACTION:
                imported_step, arguments = record.step, request["arguments"]
        elif record.type == DiceRolled.event_type:
            roll = record.plain
            faces = tuple(roll["faces"])
            if record.step == imported_step:
                sides = [*arguments.get("sides", ()), *[0] * len(faces)][: len(faces)]
                yield Thrown(record, roll, [range(1, n + 1) for n in sides], arguments)
            else:
                thrown = [*_dice_thrown(roll["expression"], faces), *[range(0)] * len(faces)]
                yield Thrown(record, roll, thrown[: len(faces)], None)


def not_thrown(timeline: Timeline) -> Collection[str]:
    """The sources of the rolls that are nobody's luck: Forklore's, at a table that throws its own."""
    rolls = timeline.history.of_type(DiceRolled.event_type) if timeline.started.open_ended else ()
    return FORKLORES if any(one.plain["source"] in ("person", "import") for one in rolls) else ()


@lru_cache(maxsize=1024)
def _dice_thrown(expression: str, faces: tuple[int, ...]) -> list[Faces]:
    """The sides of the die behind each face, found by rolling the same faces again."""
    left, thrown = iter(faces), []

    def throw(die: int, attempt: int, sides: Faces) -> int:
        thrown.append(sides)
        return next(left, sides[0])

    dice(expression).roll(throw)
    return thrown
