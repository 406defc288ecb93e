"""Playing an action that a scenario defines."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any

from forklore.sim.dice.dice import Reading
from forklore.sim.dice.syntax import Node, walk
from forklore.sim.engine.config.kinds import Field
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.actions import home_of, taken
from forklore.sim.engine.core.clock import Scalar
from forklore.sim.engine.core.facts import NUMBER, Kind
from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import (
    Action,
    Actor,
    Event,
    Outcome,
    Refused,
    Rulebook,
    Rules,
    Script,
    Step,
    Story,
    event,
    keep_outcome,
)
from forklore.sim.engine.language.typed.form import AtHand
from forklore.sim.systems.blocks.actions.settings import (
    HouseAction,
    action_of,
    house,
    own,
    tables_of,
)

_ROLL_NAME = re.compile(r"roll\.(?:(total|natural|dice)|count\((\d+)\))")


@event("outcome.reached")
class OutcomeReached(Event):
    action: str
    actor: Actor | None
    outcome: str
    text: str


def perform(key: str, defaults: Mapping[str, Any], step: Step, /, **arguments: Scalar) -> Outcome:
    action = action_of(step, step.actor, key)
    if action is None:
        raise Refused(lacking(key, step.actor and step.name(step.actor)))
    at_hand = {
        f"args.{fold(name)}": arguments.get(name, default) for name, default in defaults.items()
    }
    # The entry that called this action puts the scope back.
    step.scope = {**step.scope, **at_hand}
    if action.requires and not action.requires.of(step, step.scope):
        raise Refused(f"'{key}' requires that {action.requires.text}")
    if action.roll:
        readings = readings_of(step.rules, action.place)
        seen = step.read(action.roll, key, step.actor, tuple(readings.values()))
        step.scope = {**step.scope, **dict(zip(readings, seen, strict=True))}
    band = next((b for b in action.outcomes if not b.when or b.when.of(step, step.scope)), None)
    if band is None:
        return action.do.play(step)
    if band.name or band.text:
        step.emit(OutcomeReached(key, step.actor, band.name, band.text.filled(step)))
    played = action.do.play_after(step, band.do.play(step))
    return played if band.success is None else step.then(played, keep_outcome, outcome=band.success)


def lacking(key: str, name: str | None) -> str:
    return (
        f"{name} has no action '{key}'"
        if name
        else f"'{key}' is some characters' own, so it needs an actor"
    )


@house.defines
def _actions(rules: Rules) -> Iterator[Action]:
    by_key = defaultdict[str, dict[str, HouseAction]](dict)
    for key, table in tables_of(rules):
        by_key[key][table.place] = table
    for key, tables in by_key.items():
        shared = house.settings(rules).get(key)
        takes = next((one.takes for one in tables.values() if one.takes), {})
        parameters = {
            name: Field(int, one) if isinstance(one, int) else one.field(rules)
            for name, one in takes.items()
        }
        run = partial(perform, key, {name: one.default for name, one in parameters.items()})
        abouts = (one.about for one in tables.values() if one.about)
        played = {kind: sheet.actions.get(key, shared) for kind, sheet in own.all(rules).items()}
        yield Action(
            key,
            run,
            next(abouts, "One of this scenario's own actions."),
            parameters,
            plays=_sure_to_play(shared) if shared and len(tables) == 1 else [],
            returns=partial(_returns, [*tables.values()]),
            tables=tables,
            while_down={kind for kind, one in played.items() if one and one.while_down},
        )


def _sure_to_play(action: HouseAction) -> list[list[Script]]:
    if action.requires:
        return []
    has_outcome = any(not band.when for band in action.outcomes)
    return [[action.do], [band.do for band in action.outcomes]] if has_outcome else [[action.do]]


@kept_with_rules
def readings_of(rules: Rules, place: str) -> dict[str, Reading]:
    """What an action's expressions read of its roll. The solver tells only these apart."""
    action = table_at(rules, place)
    assert action
    parts = [*(part for band in action.outcomes for part in (band.when, band.do)), action.do]
    forms = (form for part in parts if part for form in _forms_in(rules, part.data, part.place))
    steered = rules.strategy.forms_within(f"{place}.")
    names = (node.name for node in walk(*forms, *steered) if isinstance(node, AtHand))
    found = filter(None, map(_ROLL_NAME.fullmatch, names))
    return {one[0]: "sum" if one[1] == "dice" else one[1] or int(one[2]) for one in found}


def _forms_in(rules: Rules, data: object, place: str) -> Iterator[Node]:
    """In the order in which they were written."""
    if place in rules.formulas:
        yield rules.formulas[place].form
    elif isinstance(data, str) and place in rules.scripts:
        for where, script in rules.scripts.items():
            if f"{where}.".startswith(f"{place}.") and script.program:
                yield from script.program.body
        within = (one for one in rules.formulas if one.startswith(f"{place}."))
        yield from (rules.formulas[one].form for one in within)
    elif isinstance(data, dict | list | tuple):
        for key, part in data.items() if isinstance(data, dict) else enumerate(data, 1):
            yield from _forms_in(rules, part, f"{place}.{key}")


def table_at(rules: Rules, place: str) -> HouseAction | None:
    """That of the action which a place is in."""
    home, action = home_of(place), Rulebook.of(rules).names.action_at(place)
    return action.tables.get(home.table) if home and action else None


def _returns(tables: list[HouseAction], rules: Any, given: Collection[str]) -> Kind | None:
    scripts = (script for table in tables for script in table.endings)
    return next(filter(None, (script.kind_returned(rules) for script in scripts)), None)


@house.lists_locals
def _listed(rules: Rules, place: str) -> list[str]:
    action = Rulebook.of(rules).names.action_at(place)
    return [f"args.{name}" for name in action.parameters] if action else []


@house.locals
def _knows(rules: Rules, name: str, place: str) -> Kind | None:
    home = home_of(place) if name.startswith(("args.", "roll.")) else None
    if (
        not home
        or home.part == "takes"
        or not (action := Rulebook.of(rules).names.action_at(place))
    ):
        return None
    for argument, field in action.parameters.items():
        if name == f"args.{fold(argument)}":
            return mark.kind if (mark := taken(field)) else NUMBER
    table = action.tables.get(home.table)
    is_rolled = table and table.roll and home.part in ("outcomes", "do")
    return NUMBER if is_rolled and _ROLL_NAME.fullmatch(name) else None


@house.tells(OutcomeReached)
def _tell(event: OutcomeReached, story: Story) -> str:
    if event.text:
        return event.text
    action = action_of(story, event.actor, event.action)
    name = (action and action.name) or event.action
    who = f"{story.name(event.actor)} tries to {name}" if event.actor else name.capitalize()
    return f"{who}: {event.outcome}."
