"""How a rule system declares its settings and the arguments of its actions."""

from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import attrs

from forklore.sim.engine.config.converter import structure
from forklore.sim.engine.config.kinds import REQUIRED, About, Custom, Described, Field, fields_of
from forklore.sim.engine.config.problems import join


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
    return _field(default, about)


def omit_if_default(default: object, help: str, **about: Any) -> Any:
    """One that format 1 lacked. It is stored only if it is given, so that old logs still verify."""
    return _field(default, About(help, default=default, if_given=True, **about))


def _field(default: object, about: About) -> Any:
    @cache
    def kind_in(owner: type) -> Any:
        return next(field.kind for field in fields_of(owner).values() if field.about is about)

    def structured(self: Any) -> object:
        return structure(kind_in(self.__class__), default)

    is_plain = default is None or default is REQUIRED
    own = default if is_plain else attrs.Factory(structured, takes_self=True)
    return attrs.field(default=own, kw_only=True, metadata={"about": about})


class OneOf(NamedTuple):
    """Marks text that names something else in the scenario: `Annotated[str, OneOf(...)]`.

    `names` is given the rules.
    """

    what: str
    names: Callable[[Any], Collection[str]]


def settings_in(value: Any, place: str, field: Field) -> Iterator[tuple[str, Any, Field]]:
    """Each setting under a value: its dotted path, its value, and its type and meaning."""
    if isinstance(value, Described):
        yield place, *value.described()
    elif attrs.has(type(value)) and not isinstance(value, Custom):
        for key, own in fields_of(type(value)).items():
            if field.about.starting:
                own = own._replace(about=own.about._replace(starting=True))
            if own.about.listed:
                yield from settings_in(getattr(value, key), join(place, key), own)
    elif isinstance(value, Mapping) and value:
        each = Field(field.item_kind, REQUIRED, field.about._replace(default=None))
        for key, item in value.items():
            yield from settings_in(item, join(place, key), each)
    else:
        yield place, value, field
