"""A counter is changed by an action, and by the daily reset."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from forklore.events.register import SMALL
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import NUMBER, PERSON, Fact, Kind
from forklore.sim.engine.kit import (
    About,
    Actor,
    ForkloreError,
    FrozenMap,
    Outcome,
    Problem,
    Refused,
    Rulebook,
    Rules,
    Step,
    View,
    keep_outcome,
)
from forklore.sim.systems.blocks.basics.validation import uses_of
from forklore.sim.systems.blocks.characters.state import characters, for_kind, formula_stats, member
from forklore.sim.systems.blocks.counters.state import (
    CAMPAIGN,
    Counter,
    CounterChanged,
    CounterKey,
    counter_at,
    counters,
    each_counter,
    evaluate,
    index_of,
    owners,
    value,
    value_of,
    within,
)

_BY_OR_TO = "a change needs either 'by' or 'to'"
_WHOSE = "each character has their own '{}', so the change needs an actor"


@counters.action("change", passive=True)
def change(
    step: Step,
    counter: CounterKey,
    by: Annotated[int | None, About("add this much; negative to take away")] = None,
    to: Annotated[int | None, About("set it to this")] = None,
    actor: Actor | None = None,
    of: Annotated[Actor | None, About('whose it is, if not the actor\'s: "target"')] = None,
) -> Outcome:
    """Change a counter, within its bounds. A character's counter is the actor's."""
    if (by is None) == (to is None):
        raise ForkloreError(_BY_OR_TO)
    owner = (of or actor) if counter_at(step, counter).per == "character" else CAMPAIGN
    if owner is None:
        raise Refused(_WHOSE.format(counter))
    if owner != CAMPAIGN:
        member(step, owner)  # a side, or a recruit yet to come, has no counter
    return _set(step, counter, owner, value(step, counter, owner) + (by or 0) if to is None else to)


@counters.at_reset
def _reset(step: Step) -> None:
    for key, counter in each_counter(step).items():
        if counter.reset:
            for owner in _to_reset(step, key, counter):
                step.finish(_set(step, key, owner, evaluate(step, counter.reset, owner, key)))


def _to_reset(view: View, key: str, counter: Counter) -> list[str]:
    """Those whom a reset may change. The dead are reset too, and there may be a great many."""
    rules, roster, values = view.rules, characters.state(view), counters.state(view)[key]
    if len(values) <= SMALL or len(values) < len(roster) or not _goes_by_kind(rules, counter):
        return owners(view, counter)
    assert counter.reset
    wanted = {
        kind: within(view, key, one, evaluate(view, counter.reset, one, key))
        for kind, table in characters.settings(rules).items()
        if (one := kind if table.count is None else f"{kind}_1") in roster
    }
    differing = values.where(_differs, FrozenMap(wanted))
    return sorted(differing, key=lambda owner: roster[owner].places)


def _differs(owner: str, amount: int, wanted: FrozenMap[str, int]) -> bool:
    return amount != for_kind(wanted, owner)


def _goes_by_kind(rules: Rules, counter: Counter) -> bool:
    """Whether its reset and its bounds read only settings, and stats that never change."""
    stats = {
        f"actor.{fold(name)}" for one in characters.settings(rules).values() for name in one.stats
    }
    stats -= {f"actor.{fold(name)}" for name in (*formula_stats(rules), *rules.stat_additions)}
    formulas = filter(None, (counter.reset, counter.min, counter.max))
    read = {fold(name.path) for formula in formulas for name in formula.names} - stats
    return read <= Rulebook.of(rules).numbers().keys() - Rulebook.of(rules).names.gauges.keys()


def _set(step: Step, key: str, owner: str, wanted: int) -> Outcome:
    counter = counter_at(step, key)
    reached = within(step, key, owner, wanted)
    if not (by := reached - value(step, key, owner)):
        return None
    bound, script = (counter.max, counter.on_max) if by > 0 else (counter.min, counter.on_min)
    is_at_limit = script and bound and reached == evaluate(step, bound, owner, key)
    step.emit(CounterChanged(key, owner or None, by, reached))
    if not is_at_limit:
        return None
    at_hand: dict[str, Any] = {"actor": owner, "index": index_of(key)}
    played = script.play(step, **{name: one for name, one in at_hand.items() if one})
    return step.then(played, keep_outcome, outcome=None)


@counters.facts
def _facts(rules: Rules) -> Iterator[Fact]:
    for key, counter in each_counter(rules).items():
        read, write = partial(value_of, key), partial(_write, key)
        if counter.per == "character":
            yield Fact(key, NUMBER, read, "a counter", PERSON, write)
        else:
            yield Fact(f"counters.{key}", NUMBER, read, "its value", None, write)


def _write(key: str, step: Step, owner: str | None, wanted: int) -> Outcome:
    return _set(step, key, owner or CAMPAIGN, wanted)


@counters.locals
def _knows(rules: Rules, name: str, place: str) -> Kind | None:
    if name != "index" or not place.startswith(f"{counters.name}."):
        return None
    counter = counters.settings(rules).get(place.split(".")[1])
    return NUMBER if counter and counter.size else None


@counters.checks
def _check(rules: Rules) -> Iterator[Problem]:
    for key, counter in counters.settings(rules).items():
        is_personal_row = counter.size and counter.per == "character"
        if is_personal_row and Rulebook.of(rules).names.fact(PERSON, fold(key)):
            yield Problem(f"counters.{key}", f"characters already have a '{key}'; rename one")
        given = [formula and formula.data for formula in (counter.min, counter.start, counter.max)]
        if given[1] == 0:
            given[1] = None  # the default start is brought within the bounds
        numbers = [number for number in given if isinstance(number, int)]
        if numbers != sorted(numbers):
            yield Problem(f"counters.{key}", "'min', 'start' and 'max' must be in that order")
    table = each_counter(rules)
    personal = [key for key, counter in table.items() if counter.per == "character"]
    for place, entry, script in uses_of(rules, change):
        if (entry.get("by") is None) == (entry.get("to") is None):
            yield Problem(place, _BY_OR_TO)
        owned = "actor" in script.given or entry.keys() & {"actor", "group", "of"}
        if entry.get("counter") in personal and not owned:
            yield Problem(place, _WHOSE.format(entry["counter"]))
