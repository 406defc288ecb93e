"""Events and states to JSON and back, with no silent conversions."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NoReturn, TypeVar, get_args, get_origin

import cattrs
import orjson
from cattrs.cols import (
    is_namedtuple,
    namedtuple_dict_structure_factory,
    namedtuple_dict_unstructure_factory,
)
from cattrs.errors import CattrsError
from cattrs.fns import identity
from cattrs.strategies import configure_union_passthrough

from forklore.events.envelope import Draft, Event, Record
from forklore.events.errors import DamagedLog, ForkloreError
from forklore.events.values import FrozenMap, freeze

T = TypeVar("T")

MISREAD = (ValueError, TypeError, KeyError, AttributeError, ZeroDivisionError, CattrsError)
"""What reading data of the wrong shape can raise."""


def _exactly(kind: type[T]) -> Callable[[object, object], T]:
    def read(value: object, _: object) -> T:
        if type(value) is not kind:
            raise TypeError(f"expected {kind.__name__}, found {value!r}")
        return value

    return read


def _unstorable(value: object) -> NoReturn:
    # Floats differ between platforms and sets between processes; a log must do neither.
    raise TypeError(f"use whole numbers, fractions and tuples, not {value!r}")


def _is_unstorable(kind: Any) -> bool:
    return kind is float or get_origin(kind) in (set, frozenset)


def _is_map(kind: Any) -> bool:
    return get_origin(kind) is FrozenMap


def _is_sequence(kind: Any) -> bool:
    return get_origin(kind) is tuple and get_args(kind)[-1] is Ellipsis


def _is_plain_sequence(kind: Any) -> bool:
    return _is_sequence(kind) and get_args(kind)[0] in (int, str)


def _sequence_reader(kind: Any, converter: cattrs.Converter) -> Callable[[Any, Any], Any]:
    item = get_args(kind)[0]
    read_item = converter.get_structure_hook(item)

    def read(data: Any, _: Any) -> tuple[Any, ...]:
        if type(data) not in (list, tuple):
            raise TypeError(f"expected a list, found {data!r}")
        return tuple([read_item(one, item) for one in data]) if data else ()

    return read


def _map_reader(kind: Any, converter: cattrs.Converter) -> Callable[[Any, Any], Any]:
    item = get_args(kind)[1]
    read = converter.get_structure_hook(item)
    return lambda data, _: FrozenMap({key: read(value, item) for key, value in data.items()})


def _map_writer(kind: Any, converter: cattrs.Converter) -> Callable[[Any], Any]:
    write = converter.get_unstructure_hook(get_args(kind)[1])
    return lambda items: {key: write(value) for key, value in items.items()}


def _converter() -> cattrs.Converter:
    converter = cattrs.Converter(forbid_extra_keys=True, detailed_validation=False)
    for kind in (int, bool, str):
        converter.register_structure_hook(kind, _exactly(kind))
    configure_union_passthrough(int | bool | str | None, converter)
    converter.register_structure_hook(Fraction, lambda text, _: Fraction(_exactly(str)(text, _)))
    converter.register_unstructure_hook(Fraction, str)
    converter.register_structure_hook_func(
        lambda kind: kind is object, lambda data, _: freeze(data)
    )
    converter.register_structure_hook_factory(is_namedtuple, namedtuple_dict_structure_factory)
    converter.register_unstructure_hook_factory(is_namedtuple, namedtuple_dict_unstructure_factory)
    converter.register_unstructure_hook_func(_is_plain_sequence, identity)
    converter.register_structure_hook_factory(_is_sequence, _sequence_reader)
    converter.register_structure_hook_factory(_is_map, _map_reader)
    converter.register_unstructure_hook_factory(_is_map, _map_writer)
    converter.register_unstructure_hook_func(_is_unstorable, _unstorable)
    return converter


_CONVERTER = _converter()


def to_plain(value: object, kind: Any = None) -> Any:
    """A typed value as JSON-ready data."""
    return _CONVERTER.unstructure(value, kind)


def from_plain(data: object, kind: type[T]) -> T:
    """The inverse of `to_plain`. Data of another shape raises one of `MISREAD`."""
    return _CONVERTER.structure(data, kind)


def encode(event: Event, step: int, day: int) -> Draft:
    try:
        data = orjson.dumps(_CONVERTER.unstructure(event)).decode()
    except orjson.JSONEncodeError as error:
        raise ForkloreError(f"a {event.event_type} event cannot be stored: {error}") from None
    return Draft(step, day, event.event_type, event.event_version, data)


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
            return _CONVERTER.structure(orjson.loads(record.data), kind)
        except MISREAD as error:
            message = f"event {record.seq} is not a valid {record.type}: {error}"
            raise DamagedLog(message, record.seq) from None
