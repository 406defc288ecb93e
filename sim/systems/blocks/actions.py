"""Actions that a scenario defines for itself: a roll, and bands of outcomes with their effects."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache, partial
from typing import Any

from attrs import frozen

from forklore.sim.dice.dice import Reading
from forklore.sim.dice.syntax import Node, walk
from forklore.sim.engine.config.kinds import Field
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.clock import Scalar
from forklore.sim.engine.core.facts import NUMBER, Kind, a
from forklore.sim.engine.core.watch import is_owner
from forklore.sim.engine.kit import (
    About,
    Action,
    Actor,
    Event,
    Formula,
    Outcome,
    PlainFormula,
    Problem,
    Refused,
    Rules,
    Script,
    Step,
    Story,
    System,
    event,
    keep_outcome,
    omit_if_default,
    setting,
)
from forklore.sim.engine.language.typed.form import AtHand
from forklore.sim.systems.blocks.basics import Text
from forklore.sim.systems.blocks.characters.state import require_present

_ROLL_NAME = re.compile(r"roll\.(?:(total|natural|dice)|count\((\d+)\))")


@frozen
class Band:
    when: PlainFormula | None = setting(
        None, "this outcome applies if this holds, and no earlier one did"
    )
    name: str = setting("", "what this outcome is called: miss, partial, hit")
    text: Text = setting("", "what the story says")
    success: bool | None = setting(None, "whether the action counts as a success")
    do: Script = setting([], "what follows")


@frozen
class HouseAction:
    name: str = setting("", "what the story calls it; by default, its key")
    about: str = setting("", "what it is, in a sentence")
    takes: dict[str, int] = setting({}, "an argument's default; expressions read it as args.NAME")
    requires: PlainFormula | None = setting(None, "it is refused unless this holds")
    while_down: bool = omit_if_default(False, "someone who is out of action can do it")
    roll: Formula | None = setting(
        None, "the dice; outcomes read roll.total, .natural and .count(N)"
    )
    outcomes: tuple[Band, ...] = setting([], "the first that holds is played")
    do: Script = setting([], "what follows, whatever the outcome")


@event("outcome.reached")
class OutcomeReached(Event):
    action: str
    actor: Actor | None
    outcome: str
    text: str


house: System[dict[str, HouseAction], None] = System(
    "actions", "The scenario's own actions", settings=dict[str, HouseAction]
)
SYSTEM = house


def perform(key: str, step: Step, /, **arguments: int) -> Outcome:
    action = house.settings(step)[key]
    if action.while_down and step.actor and not is_owner(step.scope, step.actor):
        require_present(step, step.actor)
    at_hand: dict[str, Scalar] = {
        f"args.{fold(name)}": arguments.get(name, default) for name, default in action.takes.items()
    }
    # The entry that called this action puts the scope back.
    step.scope = {**step.scope, **at_hand}
    if action.requires and not action.requires.of(step, step.scope):
        raise Refused(f"'{key}' requires that {action.requires.text}")
    if action.roll:
        readings = readings_of(step.rules, key)
        seen = step.read(action.roll, key, step.actor, tuple(readings.values()))
        step.scope = {**step.scope, **dict(zip(readings, seen, strict=True))}
    band = next((b for b in action.outcomes if not b.when or b.when.of(step, step.scope)), None)
    if band is None:
        return action.do.play(step)
    if band.name or band.text:
        step.emit(OutcomeReached(key, step.actor, band.name, band.text.filled(step)))
    played = action.do.play_after(step, band.do.play(step))
    return played if band.success is None else step.then(played, keep_outcome, outcome=band.success)


@house.defines
def _actions(rules: Rules) -> Iterator[Action]:
    for key, action in house.settings(rules).items():
        parameters = {
            name: Field(int, default, About("")) for name, default in action.takes.items()
        }
        run = partial(perform, key)
        about = action.about or "One of this scenario's own actions."
        plays, returns = _sure_to_play(action), partial(_returns, action)
        yield Action(key, run, about, parameters, action.while_down, plays=plays, returns=returns)


def _sure_to_play(action: HouseAction) -> list[list[Script]]:
    if action.requires:
        return []
    has_outcome = any(not band.when for band in action.outcomes)
    return [[action.do], [band.do for band in action.outcomes]] if has_outcome else [[action.do]]


@lru_cache(maxsize=1024)
def readings_of(rules: Rules, key: str) -> dict[str, Reading]:
    """What an action's expressions read of its roll. The solver tells only these apart."""
    action = house.settings(rules)[key]
    parts = [*(part for band in action.outcomes for part in (band.when, band.do)), action.do]
    forms = (form for part in parts if part for form in _forms_in(rules, part.data, part.place))
    steered = rules.strategy.forms_within(f"{house.name}.{key}.")
    names = (
        node.name for form in (*forms, *steered) for node in walk(form) if isinstance(node, AtHand)
    )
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


def _returns(action: HouseAction, rules: Any, given: Collection[str]) -> Kind | None:
    return next(filter(None, (script.kind_returned(rules) for script in _endings(action))), None)


def _endings(action: HouseAction) -> list[Script]:
    """The scripts that it can end with."""
    return [action.do] if action.do else [band.do for band in action.outcomes]


@house.locals
def _knows(rules: Rules, name: str, place: str) -> Kind | None:
    table, key, part = [*place.split("."), "", ""][:3]
    action = house.settings(rules).get(key) if table == house.name else None
    if action is None:
        return None
    if name.startswith("args."):
        return NUMBER if name.removeprefix("args.") in map(fold, action.takes) else None
    is_rolled = action.roll and part in ("outcomes", "do")
    return NUMBER if is_rolled and _ROLL_NAME.fullmatch(name) else None


@house.checks
def _check(rules: Rules) -> Iterator[Problem]:
    for key, action in house.settings(rules).items():
        for name in sorted(action.takes.keys() & {"action", "actor", "target"}):
            yield Problem(f"actions.{key}.takes.{name}", "every entry has this key; choose another")
        if len(kinds := dict.fromkeys(one.returns for one in _endings(action) if one.returns)) > 1:
            cause = f"they return {' and '.join(map(a, kinds))}, but must all return one kind"
            yield Problem(f"actions.{key}.outcomes", cause)
        for at, band in enumerate(action.outcomes[:-1], 1):
            if not band.when:
                yield Problem(
                    f"actions.{key}.outcomes.{at}", "it has no 'when', so it must come last"
                )


@house.tells(OutcomeReached)
def _tell(event: OutcomeReached, story: Story) -> str:
    if event.text:
        return event.text
    name = house.settings(story)[event.action].name or event.action
    who = f"{story.name(event.actor)} tries to {name}" if event.actor else name.capitalize()
    return f"{who}: {event.outcome}."
