"""An event, and the envelope in which it is stored."""

from collections.abc import Callable
from hashlib import blake2b
from typing import Any, ClassVar, NamedTuple, TypeVar

from forklore.events.json_text import from_json
from forklore.events.values import Frozen


class Event(Frozen):
    """Something that happened. Subclass it, under the `@event` decorator.

    One that tells how an attempt went has `success`, as a field or a property: True or False, or
    None for neither. A search for failed rolls goes by that.
    """

    event_type: ClassVar[str]
    event_version: ClassVar[int]


E = TypeVar("E", bound=Event)


def event(name: str, version: int = 1) -> Callable[[type[E]], type[E]]:
    """Give an event its past-tense `name`, which is stored, and so can never change."""

    def define(cls: type[E]) -> type[E]:
        cls.event_type = name
        cls.event_version = version
        return cls

    return define


class Draft(NamedTuple):
    """An encoded event that has no place in a log yet."""

    step: int
    day: int
    type: str
    version: int
    data: str


class Record(NamedTuple):
    """A stored event. `data` is the JSON text exactly as it was hashed."""

    seq: int
    step: int
    day: int
    type: str
    version: int
    data: str
    hash: bytes

    @property
    def draft(self) -> Draft:
        return Draft(self.step, self.day, self.type, self.version, self.data)

    @property
    def plain(self) -> dict[str, Any]:
        """Its data as dicts and lists, which needs no rule system."""
        data: dict[str, Any] = from_json(self.data)
        return data


def link(
    previous: bytes, seq: int, step: int, day: int, type: str, version: int, data: str
) -> bytes:
    """An event's hash, over its predecessor's hash and all of its own stored fields."""
    stored = f"{seq} {step} {day} {type} {version} {data}".encode()
    return blake2b(previous + stored, digest_size=16).digest()
