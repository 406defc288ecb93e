"""Numbers that keep equal worlds apart and make no difference to play: the day, a tally of rolls.

Nothing declares them. The rules are handed a stand-in for such a number, which lets them add to
it, and notes whatever else they do with it. A step played that way holds for every value that
would have given them the same answers.
"""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from math import inf, lcm
from typing import Any

from forklore.sim.engine.core.world import World
from forklore.sim.engine.play import paths
from forklore.sim.engine.play.paths import Path

_LONGEST_PERIOD = 400


class Count:
    """From `floor` up to `horizon`, no rule has yet told apart values that lie `period` apart.

    `usual` has the values that it took in a few runs. `lessons` grows whenever a rule shows that
    it tells more apart, and so that what was worked out before may be wrong.
    """

    def __init__(self, path: Path, usual: Counter[int]) -> None:
        self.path = path
        self.usual = usual
        self.floor = min(usual)
        self.horizon: float = inf
        self.period = 1
        self.lessons = 0

    @property
    def room(self) -> float:
        """The most by which a value can be wound back, if it is surely to lie below the horizon."""
        return self.horizon - self.floor - self.period

    @property
    def is_of_use(self) -> bool:
        return self.room >= self.period

    def excess(self, value: int) -> int:
        """How far a value lies above the lowest that is like it."""
        return max(0, value - self.floor) // self.period * self.period

    def stands_for_others(self, value: object) -> bool:
        return self.is_of_use and type(value) is int and 0 <= value - self.floor < self.period

    def parted_at(self, value: int) -> None:
        """A rule tells this value from the one below it. The busier side is kept."""
        if self.floor < value < self.horizon:
            if self._seen(value, self.horizon) > self._seen(self.floor, value):
                self.floor = value
            else:
                self.horizon = value
            self.lessons += 1

    def divided_by(self, divisor: int) -> None:
        if self.period % divisor:
            self.period = lcm(self.period, divisor)
            self.lessons += 1
            if self.period > _LONGEST_PERIOD:
                self.read()

    def read(self) -> None:
        self.horizon = self.floor
        self.lessons += 1

    def _seen(self, low: float, high: float) -> int:
        return sum(times for value, times in self.usual.items() if low <= value < high)


class StandIn:
    """A count's value, with `added` since the step began. It works as the number would.

    It is no subclass of int, so that not even the interpreter can look at it unnoticed.
    """

    __slots__ = ("added", "count", "value")

    def __init__(self, count: Count, value: int, added: int = 0) -> None:
        self.count = count
        self.value = value
        self.added = added

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`."""
        return int

    def __add__(self, other: Any) -> Any:
        if type(other) in (int, bool):
            return StandIn(self.count, self.value + other, self.added + other)
        return read(self) + read(other)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        if self._is_akin(other):
            return self.added - other.added
        return self + -other

    def __mod__(self, other: Any) -> Any:
        if type(other) is int and other > 0:
            self.count.divided_by(other)
            return self.value % other
        return read(self) % read(other)

    def __abs__(self) -> Any:
        return self if self >= 0 else -read(self)

    def __bool__(self) -> bool:
        return self != 0

    def __eq__(self, other: Any) -> bool:
        return other is not None and self._compare(operator.eq, other, 0, 1)

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __lt__(self, other: Any) -> bool:
        return self._compare(operator.lt, other, 0)

    def __gt__(self, other: Any) -> bool:
        return self._compare(operator.gt, other, 1)

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def __getattr__(self, name: str) -> Any:
        return getattr(read(self), name)

    def _is_akin(self, other: object) -> bool:
        return type(other) is StandIn and other.count is self.count

    def _compare(self, test: Callable[[Any, Any], bool], other: Any, *turns: int) -> bool:
        """`turns` say where the answer changes, counting from `other`."""
        if self._is_akin(other):
            return test(self.added, other.added)
        if type(other) is not int:
            return test(read(self), read(other))
        for turn in turns:
            self.count.parted_at(other + turn - self.added)
        return test(self.value, other)


def wound_back(world: World, counts: Sequence[Count]) -> tuple[World, list[int]]:
    """The world with each count at the lowest value that is like its own, and their excesses."""
    numbers, excesses = {}, []
    for count in counts:
        value = paths.at(world, count.path)
        excess = count.excess(value) if type(value) is int and value < count.horizon else 0
        if excess:
            numbers[count.path] = value - excess
        excesses.append(excess)
    return paths.having(world, numbers), excesses


def wound_on(state: World, counts: Sequence[Count], excesses: Sequence[int]) -> World:
    moved = ((count.path, excess) for count, excess in zip(counts, excesses, strict=True) if excess)
    return paths.having(state, {path: paths.at(state, path) + by for path, by in moved})


def with_stand_ins(world: World, counts: Sequence[Count]) -> World:
    found = ((count, paths.at(world, count.path)) for count in counts)
    return paths.having(
        world, {count.path: StandIn(count, value) for count, value in found if type(value) is int}
    )


def read(number: Any) -> Any:
    """A stand-in's very value, or any other number as it is."""
    if type(number) is not StandIn:
        return number
    # Outside the stretch in which values are alike, each may be read.
    if number.count.floor <= number.value - number.added < number.count.horizon:
        number.count.read()
    return number.value


def _reading(name: str) -> Callable[..., Any]:
    return lambda *numbers: getattr(int, name)(*map(read, numbers))


# Whatever else is done with an int needs its very value.
for _name in vars(int).keys() - vars(StandIn).keys() - {"__new__", "__getattribute__"} | {
    "__hash__"
}:
    if _name.startswith("__"):
        setattr(StandIn, _name, _reading(_name))
