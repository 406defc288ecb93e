"""The kinds of value in scripts, and the facts, gauges and traits by which they read the world.

Numbers are exact: only statistics use floats.
"""

from collections.abc import Callable, Collection
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from attrs import frozen

from forklore.sim.dice.syntax import DivisionByZero
from forklore.sim.engine.core.world import View

Kind: TypeAlias = str

NUMBER = "number"
TEXT = "text"
PERSON = "character"
"""Their key, or None for nobody."""
CARD = "card"
"""Its deck and its id, as "spells/Bolt-2", or None for no card."""
FOUND = "number that may be missing"
"""What `first()` gives from a list of numbers."""
ROLL = "roll"
"""A number, whose dice can be read too."""
DICE = "dice"
"""Dice that are yet to be rolled, as their text: "2d6 + 3". With no dice in it, it is a number."""

_LIST = "list of "


def list_of(kind: Kind) -> Kind:
    return f"{_LIST}{kind}"


def member_of(kind: Kind) -> Kind | None:
    """None if it is no list."""
    return kind.removeprefix(_LIST) if kind.startswith(_LIST) else None


def a(kind: Kind) -> str:
    """A kind as a message names it."""
    if member := member_of(kind):
        return f"a list of {'lists' if member_of(member) else member + 's' * (member != TEXT)}"
    return {TEXT: "text", DICE: "dice", FOUND: "a number"}.get(kind, f"a {kind}")


def cell_name(row: str, index: int) -> str:
    """One of a row of counters."""
    return f"{row}[{index}]"


def former(name: str, language: int) -> str:
    """What a fact is called in the meaning that it had in an earlier language. Nobody can type it."""
    return f"{name}@{language}"


class Fact(NamedTuple):
    """Something about the world, `read(view)`, or `of` a character or a card, `read(view, it)`.

    A `ROLL` is read as a number or as a formula to roll. A counter has a `change(step, owner,
    wanted)`, and text may list its `choices`. Only its owner sees what is `private`.
    """

    name: str
    kind: Kind
    read: Callable[..., Any]
    help: str
    of: Kind | None = None
    change: Callable[..., Any] | None = None
    choices: Collection[str] = ()
    private: bool = False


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
