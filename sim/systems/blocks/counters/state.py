"""A counter is one number for the campaign, or one for each character, kept within bounds."""

from typing import Annotated, Literal, TypeAlias

from attrs import frozen

from forklore.sim.dice.syntax import bounded
from forklore.sim.engine.kit import (
    Actor,
    Event,
    FrozenMap,
    OneOf,
    PlainFormula,
    Register,
    Script,
    System,
    View,
    event,
    omit_if_default,
    round_half_up,
    setting,
)
from forklore.sim.systems.blocks.characters.state import characters


@frozen
class Counter:
    name: str = setting("", "what the story calls it; by default, its key")
    per: Literal["campaign", "character"] = setting(
        "campaign", "one for the campaign, or one for each character", starting=True
    )
    start: PlainFormula = setting(0, "its first value; it may read actor.*", starting=True)
    min: PlainFormula | None = setting(None, "it never goes below this", lasting=True)
    max: PlainFormula | None = setting(None, "it never goes above this", lasting=True)
    reset: PlainFormula | None = setting(None, "what it becomes at each daily reset")
    quiet: bool = setting(False, "keep its changes out of the story and the metrics")
    on_min: Script = omit_if_default([], "played by its owner, when a change brings it to `min`")
    on_max: Script = omit_if_default([], "played by its owner, when a change brings it to `max`")

    def __attrs_post_init__(self) -> None:
        for limit, bound, script in (
            ("min", self.min, self.on_min),
            ("max", self.max, self.on_max),
        ):
            if script and not bound:
                raise ValueError(f"'on_{limit}' needs '{limit}'")


@event("counter.changed")
class CounterChanged(Event):
    counter: str
    actor: Actor | None
    by: int
    value: int


@event("counter.started")
class CounterStarted(Event):
    """A recruit's counter has its first value."""

    counter: str
    actor: Actor
    value: int


Values: TypeAlias = FrozenMap[str, Register[str, int]]
"""By counter, and then by owner: a character, or the campaign."""

CAMPAIGN = ""

counters = System(
    "counters",
    "Numbers that the scenario keeps",
    settings=dict[str, Counter],
    state=FrozenMap[str, Register[str, int]],
    version=2,
)

CounterKey = Annotated[str, OneOf("counter", counters.settings)]


def value(view: View, counter: str, owner: str = CAMPAIGN) -> int:
    return counters.state(view)[counter].get(owner, 0)


def value_of(counter: str, view: View, owner: str = CAMPAIGN) -> int:
    """`value`, for binding to one counter."""
    return value(view, counter, owner)


def within(view: View, counter: Counter, owner: str, wanted: int) -> int:
    if counter.max:
        wanted = min(wanted, evaluate(view, counter.max, owner))
    if counter.min:
        wanted = max(wanted, evaluate(view, counter.min, owner))
    bounded(wanted)
    return wanted


def evaluate(view: View, formula: PlainFormula, owner: str) -> int:
    return round_half_up(formula.of(view, {"actor": owner or None}))


def owners(view: View, counter: Counter) -> list[str]:
    return list(characters.state(view)) if counter.per == "character" else [CAMPAIGN]


def _set(values: Values, event: CounterChanged | CounterStarted) -> Values:
    owner = event.actor or CAMPAIGN
    return values.set(event.counter, values[event.counter].set(owner, event.value))


counters.on(CounterChanged)(_set)
counters.on(CounterStarted)(_set)
