"""Plain data to typed settings, exactly, with every problem found and placed."""

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    get_args,
    get_origin,
)

from forklore.events.errors import ForkloreError, suggest
from forklore.events.values import FrozenMap
from forklore.sim.dice.syntax import MAX_NUMBER
from forklore.sim.engine.fields import Custom, Field, fields_of, join, stored, unwrap
from forklore.sim.engine.settings import REQUIRED, About, OneOf, Problem, fold

if TYPE_CHECKING:
    from forklore.sim.engine.rules import Rules

BAD: Any = object()
"""Stands for a value that could not be read. Its problem has been noted."""

_IDENTIFIER = re.compile(r"[^\W\d][\w-]{0,99}")
_NUMBER = re.compile(
    r"(-?\d{0,18}\.?\d{1,30}(?:e-?\d{1,2})?|-?\d{1,18}/0*[1-9]\d{0,17})\s*(%?)", re.I
)
_WANTED = {int: "a whole number", bool: "true or false", str: "text in quotes"}


def shown(data: object) -> str:
    """A value as a scenario file would have it."""
    if isinstance(data, Mapping):
        return "a table"
    if isinstance(data, list | tuple):
        return "a list"
    if isinstance(data, str):
        return f'"{data[:60]}"'
    return "nothing" if data is None else str(data).lower()[:60]


class Reader:
    """Collects `problems`, and the checks that must wait until all settings have been read."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._waiting: list[Callable[[Rules], None]] = []

    def problem(self, place: str, cause: str) -> Any:
        self.problems.append(Problem(place, cause))
        return BAD

    def later(self, check: Callable[["Rules"], None]) -> None:
        self._waiting.append(check)

    def finish(self, rules: "Rules") -> None:
        for check in self._waiting:  # a check may add more
            check(rules)
        self._waiting.clear()

    def read(self, kind: Any, data: Any, place: str, about: About | None = None) -> Any:
        kind, marks = unwrap(kind)
        if data is None and None in marks:
            return None
        value = self._read(kind, data, place)
        if value is BAD:
            return BAD
        for mark in (about, *marks):
            if isinstance(mark, About) and (cause := out_of_range(value, mark)):
                return self.problem(place, cause)
            if isinstance(mark, OneOf):
                self._refer(value, mark, place)
        return value

    def table(self, fields: Mapping[str, Field], data: Any, place: str, also: Any = ()) -> Any:
        """The fields' values. Keys in `also` belong to someone else; any other is a mistake."""
        if not isinstance(data, Mapping):
            return self.problem(place, f"expected a table, found {shown(data)}")
        for key in data:
            if key not in fields and key not in also:
                self.problem(join(place, key), f"unknown key{suggest(key, [*fields, *also])}")
        values = {}
        for key, (kind, default, about) in fields.items():
            given = data.get(key, default)
            if given is REQUIRED:
                values[key] = self.problem(place, f"'{key}' is missing")
            else:
                values[key] = self.read(kind, given, join(place, key), about)
                # Going on with the default lets one pass find the other problems too.
                if values[key] is BAD and default is not REQUIRED:
                    values[key] = Reader().read(kind, default, join(place, key))
        return BAD if any(value is BAD for value in values.values()) else values

    def instance(self, kind: Any, data: Any, place: str, also: Any = ()) -> Any:
        known = len(self.problems)
        values = self.table(fields_of(kind), data, place, also)
        if values is BAD:
            return BAD
        try:
            return kind(**values)
        except (ValueError, ForkloreError) as error:
            return self.problem(place, str(error)) if len(self.problems) == known else BAD

    def _read(self, kind: Any, data: Any, place: str) -> Any:
        origin, arguments = get_origin(kind), get_args(kind)
        if kind in _WANTED:
            return self._scalar(kind, data, place)
        if kind is Fraction:
            return self._fraction(data, place)
        if origin is Literal:
            if any(data == option and type(data) is type(option) for option in arguments):
                return data
            hint = suggest(str(data), map(str, arguments))
            return self.problem(place, f"{shown(data)} is not an option{hint}")
        if origin is tuple:
            return self._list(arguments[0], data, place)
        if origin in (dict, FrozenMap):
            return self._things(arguments[1], data, place)
        if issubclass(kind, Custom):
            return kind.read(data, place, self)
        return self.instance(kind, data, place)

    def _scalar(self, kind: type, data: Any, place: str) -> Any:
        if type(data) is not kind:
            return self.problem(place, f"expected {_WANTED[kind]}, found {shown(data)}")
        if isinstance(data, int) and abs(data) > MAX_NUMBER:
            return self.problem(place, f"numbers are limited to {MAX_NUMBER:,}")
        return data

    def _fraction(self, data: Any, place: str) -> Any:
        numeric = type(data) in (int, float, str, Decimal, Fraction)
        if not (found := numeric and _NUMBER.fullmatch(str(data).strip())):
            return self.problem(
                place, f'expected a number such as 0.8 or "1/3", found {shown(data)}'
            )
        return Fraction(found[1]) / (100 if found[2] else 1)

    def _list(self, kind: Any, data: Any, place: str) -> Any:
        if not isinstance(data, list | tuple):
            return self.problem(place, f"expected a list in [ ], found {shown(data)}")
        items = [self.read(kind, item, join(place, at)) for at, item in enumerate(data, 1)]
        return BAD if any(item is BAD for item in items) else tuple(items)

    def _things(self, kind: Any, data: Any, place: str) -> Any:
        if not isinstance(data, Mapping):
            return self.problem(place, f"expected a table, found {shown(data)}")
        things = {
            key: self.read(kind, data[key], join(place, key)) for key in self.keys(data, place)
        }
        return BAD if any(thing is BAD for thing in things.values()) else FrozenMap(things)

    def keys(self, data: Mapping[str, Any], place: str) -> Iterator[str]:
        """The identifiers of a table of things."""
        seen: dict[str, str] = {}
        for key in data:
            if not _IDENTIFIER.fullmatch(key):
                cause = "a key is a letter, then letters, digits, _ or -; other text goes in 'name'"
                self.problem(join(place, key), cause)
            elif seen.setdefault(fold(key), key) != key:
                self.problem(join(place, key), f"too like '{seen[fold(key)]}' to be told apart")
            yield key

    def _refer(self, value: str, mark: OneOf, place: str) -> None:
        def check(rules: "Rules") -> None:
            if value not in (names := mark.names(rules)):
                self.problem(place, f"there is no {mark.what} '{value}'{suggest(value, names)}")

        self.later(check)


def out_of_range(value: object, about: About) -> str | None:
    low, high = about.min, about.max
    if not isinstance(value, int | Fraction):
        return None
    if (low is None or value >= low) and (high is None or value <= high):
        return None
    if low is not None and high is not None:
        return f"must be from {stored(low)} to {stored(high)}, not {stored(value)}"
    bound = f"at least {stored(low)}" if low is not None else f"at most {stored(high)}"
    return f"must be {bound}, not {stored(value)}"
