"""How a rule system declares its settings and the arguments of its actions."""

from collections.abc import Callable, Collection
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from forklore.events.errors import ForkloreError

if TYPE_CHECKING:
    from forklore.sim.engine.rules import Rules

REQUIRED: Any = attrs.NOTHING
MAX_DAYS = 1_000_000
MAX_EVENTS_A_DAY = 1_000_000


class About(NamedTuple):
    """What a setting or an argument means, and its limits.

    A `starting` value is used up when a campaign begins, so a fork cannot change it. A
    `lasting` one may shape the start, but goes on mattering afterwards, so a fork can.
    """

    help: str
    min: int | Fraction | None = None
    max: int | Fraction | None = None
    starting: bool = False
    lasting: bool = False
    default: Any = None


def setting(
    default: object,
    help: str,
    *,
    min: int | Fraction | None = None,
    max: int | Fraction | None = None,
    starting: bool = False,
    lasting: bool = False,
) -> Any:
    """A field of a frozen settings class. Write `default` as a scenario file would: "0.8", []."""
    about = About(help, min, max, starting, lasting, None if default is REQUIRED else default)
    return attrs.field(kw_only=True, metadata={"default": default, "about": about})


class OneOf(NamedTuple):
    """Marks text that names something else in the scenario: `Annotated[str, OneOf(...)]`."""

    what: str
    names: Callable[["Rules"], Collection[str]]


class Problem(NamedTuple):
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


class InvalidScenario(ForkloreError):
    """Everything that is wrong with a scenario, a line each."""

    def __init__(self, problems: list[Problem], source: str = "") -> None:
        super().__init__(problems, source)
        self.problems = problems
        self.source = source

    def __str__(self) -> str:
        prefix = f"{self.source}: " if self.source else ""
        return "\n".join(f"{prefix}{problem}" for problem in self.problems)


class Refused(ForkloreError):
    """A rule forbids this action now. Raise it before the action has changed anything.

    A person is told why. The schedule notes the reason in the log, and goes on.
    """


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """How an expression spells a name: letter case is free, and a hyphen would be a minus."""
    return name.casefold().replace("-", "_")


def round_half_up(number: int | Fraction) -> int:
    if type(number) is int:
        return number
    return (2 * number.numerator + number.denominator) // (2 * number.denominator)
