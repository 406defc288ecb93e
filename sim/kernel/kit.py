"""What a system's kernel has, beyond the primitives. `compiled/kernels` gives each its meaning.

Such a kernel is the system's rules once more, in typed Python that is compiled and never run. It has
whole numbers, `Fraction`, texts, records, lists, tables (`dict`, by text or by character),
comprehensions, `any`, `all` and `sum` of them, and `raise Refused(f"...")`.

It has no `None`: what is left out is 0 or "", unless its parameter or field has a default, such as
`MISSING`. A name that is annotated at the top of a module is a setting or a part of the state.
A list may move as it grows, so only the name or field that it is appended through stays true.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, Protocol, TypeAlias, TypeVar, dataclass_transform

T = TypeVar("T")

Who: TypeAlias = int
"""A character's slot, or 0 for nobody."""
Outcome: TypeAlias = int
"""`FAILURE`, `SUCCESS` or `NEITHER`."""
Purpose: TypeAlias = str

ANY: Any
"""The policy that takes any option alike."""


@dataclass_transform(kw_only_default=True)
class Record:
    """It is changed in place, and lasts until the run ends. It keeps a copy of a list."""


class Scratch(Record):
    """One that is gone when the action ends."""


class Refused(Exception):
    """Its words may hold four values: numbers, texts and `step.name(who)`."""


class Step(Protocol):
    """As the engine's. A function that needs one takes it first, under the name `step`."""

    actor: Who
    target: Who

    def name(self, who: Who) -> str: ...

    def emit(self, kind: type, /, **fields: object) -> None:
        """Once the state has changed. The fields are worked out only if a rule is on the event."""

    def roll(self, sides: int, purpose: Purpose, actor: Who = 0, /) -> int: ...

    def chance(self, odds: Fraction, purpose: Purpose, actor: Who = 0, /) -> bool: ...

    def choose(self, purpose: str, actor: Who, options: list[T], policy: T, /, **sees: object) -> T:
        """What it `sees` is one value, or a list with one for each option. Only a strategy has it
        worked out. Among characters, 0 is the one word that the choice also has.
        """

    def decide(self, purpose: str, actor: Who, policy: bool, /) -> bool: ...

    def do(self, action: Callable[..., object], /, **arguments: object) -> Outcome: ...

    def then(self, outcome: Outcome, stage: Callable[..., Outcome], /, **given: object) -> Outcome:
        """Whatever may pause must be returned or come here, since the run may have ended in it."""

    def keep(self, played: Outcome, outcome: Outcome, /) -> Outcome:
        """As `then`, with `keep_outcome`."""


class Script(Protocol):
    """It is false if it is empty."""

    def play(self, step: Step, /, actor: Who = 0, target: Who = 0) -> Outcome: ...


class Formula(Protocol):
    """It is false if it is not set."""

    def work_out(self, /, **names: object) -> int: ...

    def of(self, /, **names: object) -> Fraction: ...

    def value(self, step: Step, purpose: str, /) -> Fraction: ...
