"""The dice behind a log's rolls, and whether a high or a low face was the lucky one."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from math import sqrt
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from attrs import define

from forklore.events.envelope import Record
from forklore.events.storage.history import History
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.dice.dice import dice
from forklore.sim.dice.syntax import Faces
from forklore.sim.engine.chance.answers import FORKLORES, DiceRolled
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.systems.blocks.basics import imported
from forklore.sim.systems.blocks.basics.players import LowIsLucky

_LABEL = re.compile(r"\[[^\[\]]*\]")
_TOKEN = re.compile(
    r"(?P<count>\d*)d(?P<sides>\d+|%|f|\{[^{}]*\}|(?=\())(?P<rules>(?:[a-z!]+[<>=]*\d*)*)"
    r"|[\w.]+|[<>!=]=?|\S"
)
_COUNTS_LOW = re.compile(r"(cs|ms)<")
_CLAUSES = {",", "and", "or", "if", "then", "else"}


class Thrown(NamedTuple):
    """A roll, and the die behind each of its faces. An unknown die has no faces.

    If it is `imported`, those are its request's arguments.
    """

    record: Record
    roll: dict[str, Any]
    dice: list[Faces]
    imported: dict[str, Any] | None

    def places(self) -> list[int]:
        """The indexes of the faces that counted."""
        left_out = {*self.roll["dropped"], *self.roll["rerolled"]}
        return [at for at in range(len(self.dice)) if at not in left_out]


def low_dice(history: History) -> list[str]:
    """The dice that the table last said it rolls under."""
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


@define
class _Pool:
    """`size` is how many sides its dice have, or 0 if the text does not say."""

    count: int
    size: int
    explodes: bool
    sign: int


@define
class _Level:
    """Inside one pair of brackets. `clause` and `product` are where those began among the pools."""

    outer: int
    clause: int
    product: int
    side: int = 1
    term: int = 1
    factor: int = 1

    @property
    def sign(self) -> int:
        return self.outer * self.side * self.term * self.factor


class _Parsed(NamedTuple):
    pools: Sequence[_Pool]
    is_test: bool


def signs(thrown: Thrown, low: Collection[str]) -> list[int]:
    """For each die: 1 if high is lucky, -1 if low is, and 0 if nobody can tell.

    It reads the roll's text, which may be in another tool's dialect. `low` are the dice, such as d100
    or 3d6, that the table rolls under; a test, or a roll that subtracts its first die, ignores them.
    """
    pools, is_test = _read(thrown.roll["expression"])
    found = [1] * len(thrown.dice)
    if any(pool.sign < 0 for pool in pools):
        found = _by_face(pools, thrown)
    if found and found[0] > 0 and not is_test and (low or thrown.imported):
        size = len(thrown.dice[0])
        dice = sum(thrown.dice[at] == thrown.dice[0] for at in thrown.places())
        if (thrown.imported or {}).get("under") or f"d{size}" in low or f"{dice}d{size}" in low:
            return [-sign for sign in found]
    return found


def _by_face(pools: Sequence[_Pool], thrown: Thrown) -> list[int]:
    found = [0] * len(thrown.dice)
    for die in set(thrown.dice):
        places = [at for at, other in enumerate(thrown.dice) if other == die]
        own = [one for one in pools if one.size == len(die)] or [p for p in pools if not p.size]
        for at, sign in zip(places, _shared_out(own, places, die, thrown), strict=True):
            found[at] = sign
    return found


def _shared_out(pools: Sequence[_Pool], places: list[int], die: Faces, thrown: Thrown) -> list[int]:
    """Among pools of one die, as in 1d6 - 1d6, the faces come in the pools' order."""
    if len(ways := {pool.sign for pool in pools}) == 1:
        return [*ways] * len(places)
    found: list[int] = []
    for pool in pools:
        due = pool.count
        while due and len(found) < len(places):
            at = places[len(found)]
            is_top = pool.explodes and bool(die) and thrown.roll["faces"][at] == die[-1]
            due -= not (is_top or at in thrown.roll["rerolled"])
            found.append(pool.sign)
        if due:
            return [0] * len(places)
    return found if len(found) == len(places) else [0] * len(places)


@lru_cache(maxsize=1024)
def _read(expression: str) -> _Parsed:
    pools: list[_Pool] = []
    levels, is_test, after_value = [_Level(1, 0, 0)], False, False

    def turn(start: int) -> None:
        for pool in pools[start:]:
            pool.sign = -pool.sign

    for token in _TOKEN.finditer(_LABEL.sub("", expression).lower()):
        text, level = token[0], levels[-1]
        if (sides := token["sides"]) is not None:
            size = int(sides[:9]) if sides.isdecimal() else 100 * (sides == "%")
            counts_low = bool(_COUNTS_LOW.search(token["rules"]))
            is_test |= counts_low
            explodes = bool(re.search(r"!|(?<!ma)x", token["rules"]))
            sign = -level.sign if counts_low else level.sign
            pools.append(_Pool(int(token["count"][:9] or 1), size, explodes, sign))
        elif text in "({":
            levels.append(_Level(level.sign, len(pools), len(pools)))
        elif text in ")}":
            levels = levels[:-1] or levels
        elif text in _CLAUSES:
            levels[-1] = _Level(level.outer, len(pools), len(pools))
        elif text[0] in "<>":
            is_test = True
            turn(level.clause if text[0] == "<" else len(pools))
            side = 1 if text[0] == "<" else -1
            levels[-1] = _Level(level.outer, level.clause, len(pools), side)
        elif text in "+-" and after_value:
            level.product, level.term, level.factor = len(pools), -1 if text == "-" else 1, 1
        elif text == "-":
            turn(level.product)
            level.term = -level.term
        elif text in "*/":
            level.factor = -1 if text == "/" else 1
        after_value = text not in _CLAUSES and text[0] not in "+-*/({<>=!"
    return _Parsed(pools, is_test)
