"""What a scenario's rules watch, and which of them are playing."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from forklore.events.envelope import Event
from forklore.sim.engine.core.clock import Scope

PLAYING = "#rules"
"""In the scope, and so in every frame: the rules that led to this moment, as `written` gives them."""
OWNER = "owner"
VALUE, SOURCE = "value", "source"
"""In a condition's rule: those of the holding that it plays for."""

_IN_A_RULE = re.compile(r"(\w+\.[^.]+\.)?rules\.")


class Watch(NamedTuple):
    """`actions` are by their functions: `around(step, arguments, roles)` is played in place of one.

    `events` are reactions, and `ask(step, request, answers)` puts every request.
    """

    actions: Mapping[Callable[..., Any], Callable[..., Any]] = {}
    events: Mapping[type[Event], Callable[[Any, Any], None]] = {}
    ask: Callable[[Any, Any, Any], Any] | None = None


class Link(NamedTuple):
    """A rule, by its place, as it plays for one owner or for the scenario."""

    rule: str
    owner: str | None


def is_in_a_rule(place: str) -> bool:
    return bool(_IN_A_RULE.match(place))


def chooser_at(place: str) -> str:
    """The name at hand for whoever rolls and chooses in a script, by its place or a purpose in it."""
    found = _IN_A_RULE.match(place)
    return OWNER if found and found[1] else "actor"


def playing(scope: Scope) -> tuple[Link, ...]:
    """The outermost first."""
    return _links(scope[PLAYING]) if PLAYING in scope else ()


def written(links: tuple[Link, ...]) -> str:
    return " ".join([f"{rule}@{owner}" if owner else rule for rule, owner in links])


def is_owner(scope: Scope, who: str | None) -> bool:
    """Whether the rule that is playing is theirs, so that they act even while they are down."""
    links = playing(scope)
    return bool(links) and links[-1].owner == who


def circle_in(scope: Scope) -> str:
    """The end of a message on a limit, which names the rules that led to it."""
    rules = list(dict.fromkeys(link.rule for link in playing(scope)))
    if len(playing(scope)) < 2:
        return f", within {rules[0]}" if rules else ""
    if len(rules) == 1:
        return f", as {rules[0]} sets itself off for one owner after another"
    return f", as these rules set each other off: {', '.join(rules)}"


@lru_cache(maxsize=4096)
def _links(text: str) -> tuple[Link, ...]:
    parts = (one.partition("@") for one in text.split())
    return tuple(Link(rule, owner or None) for rule, _, owner in parts)
