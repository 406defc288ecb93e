"""The numbers of a world, by name. They are exact: only statistics use floats."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from attrs import frozen

from forklore.sim.dice.syntax import DivisionByZero
from forklore.sim.engine.core.world import View

Value: TypeAlias = int | bool | Fraction


class Gauge(NamedTuple):
    """A number in the world. A `metric` is also reported for every run.

    One that is `charted` over time tells more of how a run goes than of how it ends.
    A profile says where a whole number rises and falls if it has a `flow`, which is its name there.
    """

    name: str
    read: Callable[[View], Value]
    help: str
    metric: bool = False
    charted: bool = False
    flow: str = ""


@frozen
class Rate:
    """Reads a gauge that is one count over another, so that batches can pool it.

    With nothing to go by it has no value, and `lacking` says why. One that `is_share` lies from 0 to 1.
    """

    counts: Callable[[View], tuple[int, int]]
    lacking: str
    is_share: bool = False

    def __call__(self, view: View) -> Fraction:
        count, out_of = self.counts(view)
        if not out_of:
            raise DivisionByZero(self.lacking)
        return Fraction(count, out_of)


class Trait(NamedTuple):
    """A number that every character has: `actor.NAME`, `target.NAME`, `characters.ana.NAME`."""

    name: str
    read: Callable[[View, str], Value]
    help: str
    flow: str = ""


def as_number(value: Value | None) -> int | float | None:
    """A metric as JSON has it: yes and no are 1 and 0."""
    if value is None:
        return None
    return int(value) if value.denominator == 1 else float(value)
