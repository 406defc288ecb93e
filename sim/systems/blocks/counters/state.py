"""A counter is one number for the campaign, or one for each character, kept within bounds."""

from typing import Annotated, Literal, TypeAlias

from attrs import frozen

from forklore.sim.dice.syntax import bounded
from forklore.sim.engine.core.facts import cell_name
from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import (
    Actor,
    Event,
    FrozenMap,
    OneOf,
    PlainFormula,
    Register,
    Rules,
    Script,
    System,
    View,
    event,
    omit_if_default,
    round_half_up,
    setting,
)
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.blocks.narration import require_known_blanks

MAX_ROW = 100


@frozen
class CounterWords:
    up: str = setting("", "for a rise, with {by}, the new {value} and its owner, {actor}")
    down: str = setting("", "for a fall, with the same")


@frozen
class Counter:
    name: str = setting("", "what the story calls it; by default, its key")
    per: Literal["campaign", "character"] = setting(
        "campaign", "one for the campaign, or one for each character", starting=True
    )
    size: int | None = omit_if_default(
        None, "makes it a row of so many, KEY[1] and on", min=1, max=MAX_ROW, starting=True
    )
    start: PlainFormula = setting(0, "its first value; it may read actor.*", starting=True)
    min: PlainFormula | None = setting(None, "it never goes below this", lasting=True)
    max: PlainFormula | None = setting(None, "it never goes above this", lasting=True)
    reset: PlainFormula | None = setting(None, "what it becomes at each daily reset")
    quiet: bool = setting(False, "keep its changes out of the story and the metrics")
    says: CounterWords | None = omit_if_default(None, "how the story tells its changes")
    on_min: Script = omit_if_default([], "played by its owner, when a change brings it to `min`")
    on_max: Script = omit_if_default([], "played by its owner, when a change brings it to `max`")

    def __attrs_post_init__(self) -> None:
        if self.says:
            known = ["actor"] * (self.per == "character") + ["by", "value"]
            require_known_blanks((self.says.up, self.says.down), known)
        for limit in ("min", "max"):
            if getattr(self, f"on_{limit}") and not getattr(self, limit):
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


def keys_of(key: str, counter: Counter) -> list[str]:
    """Each of a row is a counter like any other, under a key such as `slots[1]`."""
    return [cell_name(key, at) for at in range(1, counter.size + 1)] if counter.size else [key]


def each_counter(view: View | Rules) -> dict[str, Counter]:
    """With one for each place of a row."""
    return _each_counter(view.rules)


@kept_with_rules
def _each_counter(rules: Rules) -> dict[str, Counter]:
    table = counters.settings(rules)
    return {key: counter for row, counter in table.items() for key in keys_of(row, counter)}


def counter_at(view: View | Rules, key: str) -> Counter:
    return counters.settings(view)[key.partition("[")[0]]


def index_of(key: str) -> int:
    """0 for one that is in no row."""
    return int(key[key.index("[") + 1 : -1]) if key[-1:] == "]" else 0


def spoken(view: View | Rules, key: str) -> str:
    row, index = key.partition("[")[0], index_of(key)
    name = counter_at(view, key).name or row.replace("_", " ")
    return cell_name(name, index) if index else name


CounterKey = Annotated[str, OneOf("counter", each_counter)]


def value(view: View, counter: str, owner: str = CAMPAIGN) -> int:
    return counters.state(view)[counter].get(owner, 0)


def value_of(counter: str, view: View, owner: str = CAMPAIGN) -> int:
    """`value`, for binding to one counter."""
    return counters.state(view)[counter].get(owner, 0)


def within(view: View, key: str, owner: str, wanted: int) -> int:
    counter = counter_at(view, key)
    if counter.max:
        wanted = min(wanted, evaluate(view, counter.max, owner, key))
    if counter.min:
        wanted = max(wanted, evaluate(view, counter.min, owner, key))
    bounded(wanted)
    return wanted


def evaluate(view: View, formula: PlainFormula, owner: str, key: str) -> int:
    """One of the formulas of the counter `key`."""
    if type(formula.data) is int:  # as most limits are
        return formula.data
    return round_half_up(formula.of(view, {"actor": owner or None, "index": index_of(key)}))


def owners(view: View, counter: Counter) -> list[str]:
    return list(characters.state(view)) if counter.per == "character" else [CAMPAIGN]


def _set(values: Values, event: CounterChanged | CounterStarted) -> Values:
    owner = event.actor or CAMPAIGN
    return values.set(event.counter, values[event.counter].set(owner, event.value))


counters.on(CounterChanged)(_set)
counters.on(CounterStarted)(_set)
