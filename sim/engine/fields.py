"""The shape of typed settings: their fields, their places, and their form as plain data."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cache
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    NamedTuple,
    Self,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

import attrs

from forklore.sim.engine.settings import About

if TYPE_CHECKING:
    from forklore.sim.engine.reading import Reader


class Custom:
    """A kind of setting that reads itself. `data` is what it is stored as."""

    __slots__ = ()
    data: Any

    @classmethod
    def read(cls, data: Any, place: str, reader: "Reader") -> Self:
        raise NotImplementedError


class Field(NamedTuple):
    kind: Any
    default: Any
    about: About


def fields_of(kind: type) -> dict[str, Field]:
    return _fields_of(kind)


@cache
def _fields_of(kind: type) -> dict[str, Field]:
    hints = get_type_hints(kind, include_extras=True)
    return {
        field.name: Field(
            hints[field.name],
            field.metadata.get("default", field.default),
            field.metadata.get("about", About("")),
        )
        for field in attrs.fields(kind)
        if field.init
    }


def unwrap(kind: Any) -> tuple[Any, list[Any]]:
    """A type without its `| None`, and the marks that `Annotated` gave it."""
    marks: list[Any] = []
    while True:
        if get_origin(kind) is Annotated:
            kind, *more = get_args(kind)
            marks += more
        elif get_origin(kind) in (Union, UnionType) and NoneType in get_args(kind):
            [kind] = (member for member in get_args(kind) if member is not NoneType)
            marks.append(None)
        else:
            return kind, marks


def join(place: str, key: object) -> str:
    return f"{place}.{key}" if place else str(key)


def stored(value: Any) -> Any:
    """Settings as plain data, with every default filled in. Fractions become exact text."""
    if isinstance(value, Custom):
        return stored(value.data)
    if isinstance(value, Fraction | Decimal | float):
        exact = Fraction(str(value))
        decimal = format(Decimal(exact.numerator) / exact.denominator, "f")
        return decimal if Fraction(decimal) == exact else str(exact)
    if attrs.has(type(value)):
        return {key: stored(getattr(value, key)) for key in fields_of(type(value))}
    if isinstance(value, Mapping):
        return {key: stored(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [stored(item) for item in value]
    return value


def settings_in(
    value: Any, place: str, about: About | None = None
) -> Iterator[tuple[str, Any, About]]:
    """Each setting under a value: its dotted path, its value and its meaning."""
    about = about or About("")
    if attrs.has(type(value)) and not isinstance(value, Custom):
        for key, field in fields_of(type(value)).items():
            inherited = field.about._replace(starting=field.about.starting or about.starting)
            yield from settings_in(getattr(value, key), join(place, key), inherited)
    elif isinstance(value, Mapping) and value:
        for key, item in value.items():
            yield from settings_in(item, join(place, key), about._replace(default=None))
    else:
        yield place, value, about
