"""Plain data to typed settings and back, by cattrs. Its hooks are strict, and convert nothing."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from types import UnionType
from typing import Any, NamedTuple, TypeAlias, get_args

import attrs
from cattrs import ClassValidationError, Converter, IterableValidationError, cols, gen
from cattrs.errors import ForbiddenExtraKeysError

from forklore.events.errors import ForkloreError, suggest
from forklore.events.values import FrozenMap, thaw
from forklore.sim.dice.syntax import MAX_NUMBER
from forklore.sim.engine.config.kinds import (
    About,
    Custom,
    choices_of,
    fields_of,
    is_subtype,
    unwrap,
)
from forklore.sim.engine.config.problems import Problem, join, shown

BAD: Any = object()
"""In place of a value that could not be read. Its problem has been reported."""

_Hook: TypeAlias = Callable[[Any, Any], Any]

_NUMBER = re.compile(
    r"(-?\d{0,18}\.?\d{1,30}(?:e-?\d{1,2})?|-?\d{1,18}/0*[1-9]\d{0,17})\s*(%?)", re.I
)
_WANTED = {int: "a whole number", bool: "true or false", str: "text in quotes"}
_MISFITS = (ValueError, ForkloreError, ExceptionGroup)

_converter = Converter(forbid_extra_keys=True, detailed_validation=True)


def structure(kind: Any, data: Any) -> Any:
    return _converter.structure(data, kind)


def stored(value: Any) -> Any:
    """Settings as plain data, with every default filled in. Fractions become exact text."""
    return value if type(value) in _WANTED else _converter.unstructure(value)


def structure_what_fits(kind: Any, data: Any, place: str) -> tuple[Any, list[Problem]]:
    """A value, or `BAD`, and all its problems.

    Settings that do not fit are left to their defaults, or read as they were meant, so that the
    names in the rest can be checked in the same pass.
    """
    try:
        return structure(kind, data), []
    except _MISFITS as error:
        faults = list(_faults(error, (), 0))
    problems = [Problem(join(place, *map(_counted, at.path)), at.cause) for at in faults]
    data = thaw(data)
    while all(fault.setting for fault in faults):
        meant = {at.path: at.meant for at in faults if at.meant}
        for *parents, key in sorted({at.path[: at.setting] for at in faults}, key=len)[::-1]:
            table = data
            for parent in parents:
                table = table[parent]
            del table[key]
            if (*parents, key) in meant:
                table[key] = meant[*parents, key]
        try:
            return structure(kind, data), problems
        except _MISFITS as error:
            faults = list(_faults(error, (), 0))
    return BAD, problems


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


class _Fault(NamedTuple):
    """So many keys of `path` lead to the nearest `setting` that could be left out."""

    path: tuple[str | int, ...]
    setting: int
    cause: str
    meant: dict[str, int] | None = None


class _OnlyNames(ValueError):
    """A list of names, where each needs its number."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__("expected a table, found a list")
        self.meant = dict.fromkeys(names, 0)


def _faults(error: Exception, path: tuple[str | int, ...], setting: int) -> Iterator[_Fault]:
    if isinstance(error, ForbiddenExtraKeysError):
        for key in sorted(error.extra_fields):
            yield _Fault((*path, key), len(path) + 1, unknown_key(key, fields_of(error.cl)))
    elif isinstance(error, IterableValidationError):
        for inner, item in error.group_exceptions()[0]:
            yield from _faults(inner, (*path, item.index), setting)
    elif isinstance(error, ClassValidationError):
        of_fields, of_whole = error.group_exceptions()
        for inner in of_whole:
            yield from _faults(inner, path, setting)
        for inner, field in of_fields:
            if isinstance(inner, KeyError):
                yield _Fault(path, setting, f"'{field.name}' is missing")
            else:
                yield from _faults(inner, (*path, field.name), len(path) + 1)
    elif isinstance(error, _OnlyNames) and path:
        pairs = ", ".join(f"{name} = 0" for name in error.meant)
        cause = f"{error}; give each name a number, as in {path[-1]} = {{ {pairs} }}"
        yield _Fault(path, setting, cause, error.meant)
    elif isinstance(error, _MISFITS):
        yield _Fault(path, setting, str(error))
    else:
        raise error


def unknown_key(key: str, known: Any) -> str:
    return f"unknown key{suggest(key, known)}"


def _counted(key: str | int) -> str | int:
    return key + 1 if isinstance(key, int) else key


def _only(shape: Any, wanted: str, hook: _Hook) -> _Hook:
    def checked(data: Any, kind: Any) -> Any:
        if not isinstance(data, shape):
            raise ValueError(f"expected {wanted}, found {shown(data)}")
        return hook(data, kind)

    return checked


def _scalar(data: Any, kind: type) -> Any:
    if type(data) is not kind:
        raise ValueError(f"expected {_WANTED[kind]}, found {shown(data)}")
    if isinstance(data, int) and abs(data) > MAX_NUMBER:
        raise ValueError(f"numbers are limited to {MAX_NUMBER:,}")
    return data


def _fraction(data: Any, kind: type) -> Fraction:
    numeric = type(data) in (int, float, str, Decimal, Fraction)
    if not (found := numeric and _NUMBER.fullmatch(str(data).strip())):
        raise ValueError(f'expected a number such as 0.8 or "1/3", found {shown(data)}')
    return Fraction(found[1]) / (100 if found[2] else 1)


def _option(data: Any, kind: Any) -> Any:
    if any(data == option and type(data) is type(option) for option in choices_of(kind)):
        return data
    raise ValueError(
        f"{shown(data)} is not an option{suggest(str(data), map(str, choices_of(kind)))}"
    )


def _within(annotated: Any, about: About | None = None) -> _Hook:
    kind, marks = unwrap(annotated)
    limits = [mark for mark in (about, *marks) if isinstance(mark, About)]

    def checked(data: Any, _: Any) -> Any:
        if data is None and None in marks:
            return None
        value = structure(kind, data)
        for limit in limits:
            if cause := out_of_range(value, limit):
                raise ValueError(cause)
        return value

    return checked


def _number_or_else(data: Any, kind: Any) -> Any:
    """For `int | Other`, which may end with a type for lists."""
    _, *others = get_args(kind)
    shaped = (one for one in others if is_subtype(one, tuple) == isinstance(data, list | tuple))
    return structure(int if type(data) is int else next(shaped, others[0]), data)


def _table(kind: Any) -> _Hook:
    hooks: dict[str, Any] = {
        name: gen.override(struct_hook=_within(field.kind, field.about))
        for name, field in fields_of(kind).items()
    }
    return _only(Mapping, "a table", gen.make_dict_structure_fn(kind, _converter, **hooks))


def _things(kind: Any) -> _Hook:
    hook = _only(Mapping, "a table", cols.mapping_structure_factory(kind, _converter, FrozenMap))

    def of_numbers(data: Any, kind: Any) -> Any:
        is_list = isinstance(data, list | tuple) and data
        if is_list and all(isinstance(name, str) and name.isidentifier() for name in data):
            raise _OnlyNames(data)
        return hook(data, kind)

    each = get_args(kind)[-1]
    return of_numbers if int in (get_args(each) if type(each) is UnionType else [each]) else hook


def _list(kind: Any) -> _Hook:
    hook = cols.homogenous_tuple_structure_factory(kind, _converter)
    return _only(list | tuple, "a list in [ ]", hook)


def _exact_text(number: Fraction | Decimal | float) -> str:
    exact = Fraction(str(number))
    decimal = format(Decimal(exact.numerator) / exact.denominator, "f")
    return decimal if Fraction(decimal) == exact else str(exact)


def _stored_table(kind: Any) -> Callable[[Any], Any]:
    hooks: dict[str, Any] = {name: gen.override(unstruct_hook=stored) for name in fields_of(kind)}
    whole = gen.make_dict_unstructure_fn(kind, _converter, **hooks)
    usual = {name: one.about.default for name, one in fields_of(kind).items() if one.about.if_given}
    if not usual:
        return whole
    return lambda table: {
        key: value for key, value in whole(table).items() if key not in usual or value != usual[key]
    }


def _is(*bases: type) -> Callable[[Any], bool]:
    return lambda kind: is_subtype(kind, bases)


# Where two apply, the later wins.
_converter.register_structure_hook_factory(attrs.has, _table)
_converter.register_structure_hook_factory(_is(dict), _things)
_converter.register_structure_hook_factory(_is(tuple), _list)
_converter.register_structure_hook_func(_is(Custom), lambda data, kind: kind.of_data(data))
_converter.register_structure_hook_func(lambda kind: type(kind) is UnionType, _number_or_else)
_converter.register_structure_hook_func(lambda kind: bool(choices_of(kind)), _option)
_converter.register_structure_hook_factory(lambda kind: bool(unwrap(kind)[1]), lambda k: _within(k))
_converter.register_structure_hook(Fraction, _fraction)
for _kind in _WANTED:
    _converter.register_structure_hook(_kind, _scalar)

_converter.register_unstructure_hook_factory(attrs.has, _stored_table)
_converter.register_unstructure_hook_func(
    _is(Mapping), lambda table: {key: stored(value) for key, value in table.items()}
)
_converter.register_unstructure_hook_func(_is(list, tuple), lambda items: [*map(stored, items)])
_converter.register_unstructure_hook_func(_is(Custom), lambda custom: stored(custom.data))
for _kind in (Fraction, Decimal, float):
    _converter.register_unstructure_hook(_kind, _exact_text)
