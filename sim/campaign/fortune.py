"""Each actor's luck: the faces that they rolled, against what fair dice would show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import sqrt
from typing import Any

import orjson
from attrs import define

from forklore.events.envelope import Record
from forklore.sim.campaign.results import Luck
from forklore.sim.dice.dice import dice
from forklore.sim.engine.answers import DiceRolled
from forklore.sim.engine.clock import ActionRequested
from forklore.sim.systems.basics import imported


@define
class _Sums:
    rolls: int = 0
    dice: int = 0
    faces: int = 0
    expected: float = 0
    standardised: float = 0

    def add(self, face: int, sides: range) -> None:
        middle = (sides[0] + sides[-1]) / 2
        self.dice += 1
        self.faces += face
        self.expected += middle
        # In its own standard deviations, so that one d100 does not drown fifty d6.
        self.standardised += (face - middle) / sqrt((len(sides) ** 2 - 1) / 12)

    def luck(self) -> Luck:
        if not self.dice:
            return Luck(rolls=self.rolls, dice=0, mean=None, expected=None, z=None)
        mean, expected, z = (
            self.faces / self.dice,
            self.expected / self.dice,
            self.standardised / sqrt(self.dice),
        )
        return Luck(rolls=self.rolls, dice=self.dice, mean=mean, expected=expected, z=z)


def luck_of(records: Iterable[Record]) -> dict[str, Luck]:
    """Every die thrown counts, dropped ones too, so that advantage is not taken for luck."""
    sums: dict[str, _Sums] = defaultdict(_Sums)
    foreign: tuple[int, list[int]] = (0, [])
    for record in records:
        if record.type == ActionRequested.event_type:
            request = orjson.loads(record.data)
            if request["action"] == imported.ACTION:
                foreign = record.step, request["arguments"].get("sides", [])
        elif record.type == DiceRolled.event_type:
            roll = orjson.loads(record.data)
            own = sums[roll["actor"] or ""]
            own.rolls += 1
            sides = (
                [range(1, n + 1) for n in foreign[1]] if foreign[0] == record.step else _sides(roll)
            )
            for face, die in zip(roll["faces"], sides, strict=False):
                if len(die) > 1 and face in die:
                    own.add(face, die)
    return {actor: own.luck() for actor, own in sums.items()}


def _sides(roll: dict[str, Any]) -> list[range]:
    faces: Iterator[int] = iter(roll["faces"])
    sides: list[range] = []

    def throw(die: int, attempt: int, of: range) -> int:
        sides.append(of)
        return next(faces, of[0])

    dice(roll["expression"]).roll(throw)
    return sides
