"""Events and states to JSON and back, with no silent conversions."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import attrs
import msgspec

from forklore.events.envelope import Draft, Event, Record
from forklore.events.errors import DamagedLog, ForkloreError
from forklore.events.register import Register
from forklore.events.values import FrozenMap, freeze

T = TypeVar("T")

MISREAD = (ValueError, TypeError, KeyError, AttributeError, ZeroDivisionError, RecursionError)
"""What reading data of the wrong shape can raise."""


def _write_own(value: object) -> object:
    if isinstance(value, Register):
        return dict(value.items())
    if isinstance(value, Fraction):
        return str(value)
    raise TypeError(f"{value!r} has no form in JSON")


def _read_own(kind: Any, data: Any) -> Any:
    if kind is object:
        return freeze(data)
    if kind is Fraction and type(data) in (int, str):
        return Fraction(data)
    if get_origin(kind) is FrozenMap:
        return FrozenMap(from_plain(data, _as_dict(kind)))
    if get_origin(kind) is Register:
        return Register.of(from_plain(data, _as_dict(kind)))
    raise TypeError(f"expected {kind}, found {data!r}")


@cache
def _as_dict(kind: Any) -> Any:
    return dict.__class_getitem__(get_args(kind))


_write = msgspec.json.Encoder(enc_hook=_write_own).encode


@cache
def _reader(kind: Any) -> Callable[[str | bytes], Event]:
    _require_storable(kind, set())
    return msgspec.json.Decoder(kind, dec_hook=_read_own).decode


def _require_storable(kind: Any, seen: set[type]) -> None:
    # Floats differ between platforms and sets between processes; a log must do neither.
    if (get_origin(kind) or kind) in (float, set, frozenset):
        raise TypeError(f"use whole numbers, fractions and tuples, not {kind.__name__}")
    parts = get_args(kind)
    if isinstance(kind, type) and kind not in seen:
        seen.add(kind)
        parts = tuple(get_type_hints(kind).values())
    for part in parts:
        _require_storable(part, seen)


def to_text(value: object) -> str:
    """A typed value as JSON, with no plain copy of it made on the way."""
    return _write(value).decode()


def to_plain(value: object) -> Any:
    """A typed value as JSON-ready data."""
    return msgspec.to_builtins(value, enc_hook=_write_own, str_keys=True)


def canonical(value: object) -> str:
    """Text that is the same for equal values, in any process."""
    plain = msgspec.to_builtins(value, enc_hook=_write_own, order="deterministic")
    return ascii(plain)


def fields_in(value: Any) -> dict[str, Any] | None:
    """A value's fields by name, or None if it has none."""
    if attrs.has(type(value)):
        return attrs.asdict(value, recurse=False)
    fields = getattr(type(value), "__match_args__", None)
    return {field: getattr(value, field) for field in fields} if fields else None


def labelled(value: Any) -> Any:
    """Plain data for people to read, in which a named tuple has its names too."""
    if (fields := fields_in(value)) is not None:
        value = fields
    if isinstance(value, dict | Register):
        return {key: labelled(item) for key, item in value.items()}
    return [*map(labelled, value)] if isinstance(value, tuple) else to_plain(value)


def from_plain(data: object, kind: type[T]) -> T:
    """The inverse of `to_plain`. Data of another shape raises one of `MISREAD`."""
    return msgspec.convert(data, kind, dec_hook=_read_own, str_keys=True)


def encode(event: Event, step: int, day: int) -> Draft:
    """An event that would not read back as it is now is refused, since it could never be replayed."""
    try:
        data = _write(event)
        if (back := _reader(type(event))(data)) != event:
            raise ValueError(f"{event} would be read back as {back}")
    except MISREAD as error:
        raise ForkloreError(f"a {event.event_type} event cannot be stored: {error}") from None
    return Draft(step, day, event.event_type, event.event_version, data.decode())


class Decoder:
    """Reads the given kinds of event. Any other kind is an error, never skipped."""

    def __init__(self, kinds: Iterable[type[Event]]) -> None:
        self._kinds = {(kind.event_type, kind.event_version): kind for kind in kinds}

    def kind(self, record: Record) -> type[Event]:
        try:
            return self._kinds[record.type, record.version]
        except KeyError:
            raise ForkloreError(
                f"event {record.seq} is a '{record.type}' (version {record.version}), which "
                "none of the campaign's rule systems knows; a newer Forklore may have written it"
            ) from None

    def decode(self, record: Record) -> Event:
        kind = self.kind(record)
        try:
            return _reader(kind)(record.data)
        except MISREAD as error:
            message = f"event {record.seq} is not a valid {record.type}: {error}"
            raise DamagedLog(message, record.seq) from None
