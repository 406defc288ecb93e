"""The actions and events that a rule can watch, and the values that it reads of each."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, TypeAlias, get_args, get_origin, get_type_hints

from forklore.sim.engine.chance.answers import (
    Answer,
    CardDrawn,
    CardsDealt,
    ChanceTaken,
    ChoiceMade,
    DiceRolled,
)
from forklore.sim.engine.config.kinds import Field, choices_of, unwrap
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.actions import A_CARD, CHARACTER, ROLES, taken
from forklore.sim.engine.core.facts import CARD, NUMBER, PERSON, TEXT, Kind, list_of, member_of
from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import Action, DayReset, Event, ForkloreError, Rulebook, Rules, suggest
from forklore.sim.engine.loading.clock_system import clock_system
from forklore.sim.systems.blocks.actions import house

Trigger: TypeAlias = tuple[str, str]
"""Such as ("before", "actions.hurt"), or ("on", "counter.changed")."""

# The solver tells apart only what rules read, so an answer shows no more than its rule saw of it.
_OF_ANSWERS: dict[type[Event], tuple[str, ...]] = {
    DiceRolled: ("total",),
    ChanceTaken: ("result",),
    ChoiceMade: ("choice",),
    CardDrawn: ("deck", "card"),
    CardsDealt: ("deck",),
}
_INSTEAD = {"campaign.started": "setup", "campaign.ended": "[metrics]"}


class Watched(NamedTuple):
    """An action, under a `name` that no other has. `args` has the kind of each that a rule reads."""

    name: str
    action: Action
    args: dict[str, Kind]
    is_scenarios: bool

    def result(self, rules: Rules) -> Kind | None:
        """The kind that it returns. Otherwise, and for a built-in one, `result` is its success."""
        returns = self.is_scenarios and self.action.returns
        return returns(rules, ()) if returns else None


@kept_with_rules
def action_named(rules: Rules, written: str) -> Watched:
    """As an entry names it, or as a script does."""
    book, (system, dot, short) = Rulebook.of(rules), written.rpartition(".")
    spelt = book.names.action_spellings.get(fold(short), short)
    action = book.action(system + dot + spelt)
    if action.for_people:
        raise ForkloreError(f"'{action.name}' runs the campaign itself, so no rule can reach it")
    system = book.names.system_of(action)
    kinds = {
        name: mark.kind if (mark := taken(field)) else kind_of(field.kind)
        for name, field in action.parameters.items()
    }
    args = {
        name: kind
        for name, kind in kinds.items()
        if kind and not member_of(kind) and name not in ROLES
        if unwrap(action.parameters[name].kind)[0] is not Fraction
    }
    return Watched(f"{system}.{action.name}", action, args, system == house.name)


@kept_with_rules
def event_named(rules: Rules, name: str) -> type[Event]:
    known = _events_of(rules.systems)
    if name in known:
        return known[name]
    if any(one.event_type == name for one in clock_system.events):
        instead = f"; use {_INSTEAD[name]}" if name in _INSTEAD else ""
        raise ForkloreError(f"'{name}' tells of the log, and not of the game{instead}")
    catalogue = Rulebook.of(rules).catalogue
    if homes := [f"[{one}]" for one in catalogue if name in _events_of([catalogue[one]])]:
        raise ForkloreError(f"the event '{name}' needs the table {' or '.join(homes)}")
    if fold(name) in Rulebook.of(rules).names.action_spellings:
        raise ForkloreError(f"'{name}' is an action, and no event; write after = \"{name}\"")
    raise ForkloreError(f"there is no event '{name}'{suggest(name, known)}")


def _events_of(systems: Iterable[Any]) -> dict[str, type[Event]]:
    """Of an event that has several versions, the latest, since no other is made any more."""
    every = (one for system in systems for one in system.events)
    of_the_game = (
        one
        for one in every
        if one not in clock_system.events or one is DayReset or one in _OF_ANSWERS
    )
    return {one.event_type: one for one in sorted(of_the_game, key=lambda e: e.event_version)}


@cache
def fields_of(kind: type[Event]) -> dict[str, Kind]:
    """Those that the language has a kind for. `success` may be a property."""
    hints = get_type_hints(kind, include_extras=True)
    names = kind.__struct_fields__
    if issubclass(kind, Answer):
        names = ("actor", "purpose", *_OF_ANSWERS[kind])
    kinds = {name: PERSON if name == "actor" else kind_of(hints[name]) for name in names}
    kinds |= {"success": NUMBER} if hasattr(kind, "success") else {}
    return {name: one for name, one in kinds.items() if one}


def kind_of(annotation: Any) -> Kind | None:
    kind, marks = unwrap(annotation)
    if own := taken(Field(annotation)):
        return own.kind
    if get_origin(kind) is tuple and get_args(kind)[1:] == (...,):
        member = kind_of(get_args(kind)[0])
        return list_of(member) if member and not member_of(member) else None
    if kind in (int, bool, Fraction):
        return NUMBER
    if kind is str:
        return PERSON if CHARACTER in marks else CARD if A_CARD in marks else TEXT
    if choices := choices_of(kind):
        return TEXT if isinstance(choices[0], str) else NUMBER
    return None


def as_read(kind: Kind, value: Any) -> Any:
    """A number that is left out is 0, a text is empty, and yes and no are 1 and 0."""
    if value is None or (kind == PERSON and not value):
        return 0 if kind == NUMBER else "" if kind == TEXT else () if member_of(kind) else None
    return int(value) if type(value) is bool else value
