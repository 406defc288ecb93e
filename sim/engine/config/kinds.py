"""Inspecting a setting's type: its fields, help, range and choices."""

from fractions import Fraction
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Self,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

import attrs

REQUIRED: Any = attrs.NOTHING


class About(NamedTuple):
    """What a setting or an argument means, and its limits.

    A `starting` value is used up when a campaign begins, so a fork cannot change it. A
    `lasting` one may shape the start, but goes on mattering afterwards, so a fork can. One that
    is stored only `if_given` leaves the scenarios that were stored before it as they were. One that is
    not `listed` bears on no play, so it is no lever and has no slider.
    """

    help: str
    min: int | Fraction | None = None
    max: int | Fraction | None = None
    starting: bool = False
    lasting: bool = False
    default: Any = None
    if_given: bool = False
    listed: bool = True


class Custom:
    """A kind of setting with a notation of its own. `data` is what it is stored as."""

    data: Any

    def __init__(self, data: Any) -> None:
        self.data = data

    @classmethod
    def of_data(cls, data: Any) -> Self:
        """Raises a `ValueError` or a `ForkloreError` that names what is wrong."""
        return cls(data)

    def settle(self, place: str, binder: Any) -> None:
        """Learn its place in the scenario, and ask the `Binder` for any names that it needs."""


class Expression(Custom):
    """A setting that is written in the language of scripts."""


class Described(Custom):
    """A setting whose limits and meaning the scenario itself gives."""

    def described(self) -> tuple[Any, "Field"]:
        """Its plain value, and its type and meaning."""
        raise NotImplementedError


class Field(NamedTuple):
    kind: Any
    default: Any = REQUIRED
    about: About = About("")

    @property
    def item_kind(self) -> Any:
        """The type of the values in a table of things."""
        return (Any, *get_args(unwrap(self.kind)[0]))[-1]


@cache
def _fields_of(kind: type) -> dict[str, Field]:
    hints = get_type_hints(kind, include_extras=True)
    return {
        field.name: Field(hints[field.name], field.default, field.metadata.get("about", About("")))
        for field in attrs.fields(kind)
        if field.init
    }


def fields_of(kind: type) -> dict[str, Field]:
    return _fields_of(kind)


@cache
def unwrap(kind: Any) -> tuple[Any, tuple[Any, ...]]:
    """A type without its `| None`, and the marks that `Annotated` gave it. None is one of them."""
    if get_origin(kind) is Annotated:
        inner, *marks = get_args(kind)
    elif get_origin(kind) in (Union, UnionType) and NoneType in get_args(kind):
        [inner], marks = (member for member in get_args(kind) if member is not NoneType), [None]
    else:
        return kind, ()
    inner, more = unwrap(inner)
    return inner, (*marks, *more)


def choices_of(kind: Any) -> tuple[Any, ...]:
    """The values of a `Literal`."""
    origin: Any = get_origin(kind)
    return get_args(kind) if origin is Literal else ()


def is_subtype(kind: Any, bases: type | tuple[type, ...]) -> bool:
    """As `issubclass`, for any annotation: `dict[str, int]` is a `dict`."""
    return isinstance(own := get_origin(kind) or kind, type) and issubclass(own, bases)
