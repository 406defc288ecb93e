"""An action: a named, typed thing that can be done. Its arguments come from its signature."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, Self, TypeAlias, get_type_hints

from forklore.events.errors import ForkloreError
from forklore.events.values import FrozenMap
from forklore.sim.engine.config.kinds import REQUIRED, About, Field, unwrap
from forklore.sim.engine.config.settings import OneOf
from forklore.sim.engine.core.clock import Frame
from forklore.sim.engine.core.facts import Kind
from forklore.sim.engine.core.world import View


class Paused(NamedTuple):
    """An action that goes on in a later step. The first frame is played first."""

    frames: tuple[Frame, ...]

    def __bool__(self) -> bool:
        raise TypeError("this action is not over yet: pass it to step.then() to get its outcome")


Outcome: TypeAlias = bool | Paused | None
"""Success, failure, not over yet, or None for an action that can neither succeed nor fail."""


class Refused(ForkloreError):
    """A rule forbids this action now. Raise it before the action has changed anything.

    A person is told why. The schedule notes the reason in the log, and goes on.
    """


class RuleFailed(ForkloreError):
    """The scenario asked for something impossible, which showed only in play."""


class ScriptFailed(ForkloreError):
    """It names its script and its line already."""


ROLES = ("actor", "target")

CHARACTER = OneOf("character", lambda rules: rules.cast.known(rules))
GROUP = OneOf("character or side", lambda rules: rules.cast.known(rules))

A_CARD = "a card"
"""Marks an argument for which a script gives a card, and a person its name."""


class Taken(NamedTuple):
    """Marks an argument of a scenario's own action, which reads it as this `kind`.

    Given the rules, a text and its place, `meaning` gives the value, or raises a `ForkloreError`.
    """

    kind: Kind
    meaning: Callable[[Any, str, str], str] | None = None


def taken(field: Field) -> Taken | None:
    return next((mark for mark in unwrap(field.kind)[1] if isinstance(mark, Taken)), None)


class Home(NamedTuple):
    """The action that something is written in. `table` is its place, and `part` the key within."""

    table: str
    key: str
    part: str


_HOME = re.compile(r"((?:(?:characters|templates)\.[^.]+\.)?actions\.([^.]+))\.?([^.]*)")


@lru_cache(maxsize=4096)
def home_of(place: str) -> Home | None:
    found = _HOME.match(place)
    return found and Home(*found.groups())


def owner_of_names(place: str) -> str:
    """What puts names at hand at a place: "decks.spells", or "actions.KEY" for all of that key."""
    home = home_of(place)
    return f"actions.{home.key}" if home else ".".join(place.split(".")[:2])


Actor: TypeAlias = Annotated[str, CHARACTER]
"""One character. As an argument, "actor" and "target" stand for the ones at hand."""

Group: TypeAlias = Annotated[str, GROUP]
"""A side, a kind of character, or one character."""

EVERYONE = "everyone"


def _teams(rules: Any) -> Any:
    names = rules.cast.known(rules)
    names.append(EVERYONE)
    return names


Team: TypeAlias = Annotated[str, OneOf("character or side", _teams)]
"""A group, or `EVERYONE`."""


class Action(NamedTuple):
    """A `passive` action is done to its actor, who therefore need not be able to act.

    One `for_people` runs the campaign itself, so no schedule may call it. One that `takes_any`
    keys, by its `**`, is given them as they are. Of each group of scripts in `plays`, it must play one.
    Given the rules and its arguments' names, `returns` tells what it leaves in `step.returned`.
    One that `recruits` adds a character, for whom a compiled game must keep room.
    A scenario's own has `tables`, by place: the scenario's and characters'. The kinds of character
    in `while_down` can do it while they are out of action.
    """

    name: str
    run: Callable[..., Outcome]
    help: str
    parameters: Mapping[str, Field]
    passive: bool = False
    for_people: bool = False
    takes_any: bool = False
    plays: Sequence[Sequence[Any]] = ()
    returns: Callable[[Any, Collection[str]], Kind | None] | None = None
    recruits: bool = False
    tables: Mapping[str, Any] = FrozenMap()
    while_down: Collection[str] = ()

    def unable(self, view: View, actor: str) -> str | None:
        """Why someone cannot do it now, if it is not passive."""
        cast = view.rules.cast
        reason = cast.unable(view, actor)
        is_let = reason and cast.kind(view, actor) in self.while_down and cast.is_out(view, actor)
        return None if is_let else reason

    @classmethod
    def of(cls, name: str, run: Callable[..., Outcome], passive: bool, for_people: bool) -> Self:
        hints: dict[str, Any] = get_type_hints(run, include_extras=True)
        parameters = {}
        _, *declared = inspect.signature(run).parameters.values()
        named = [one for one in declared if one.kind is not one.VAR_KEYWORD]
        for parameter in named:
            if parameter.name not in hints:
                raise TypeError(
                    f"the argument '{parameter.name}' of '{name}' needs a type, such as int"
                )
            kind = hints[parameter.name]
            about = next((mark for mark in unwrap(kind)[1] if isinstance(mark, About)), About(""))
            default = REQUIRED if parameter.default is parameter.empty else parameter.default
            parameters[parameter.name] = Field(kind, default, about)
        summary = " ".join((inspect.getdoc(run) or "").split("\n\n")[0].split())
        return cls(name, run, summary, parameters, passive, for_people, named != declared)
