"""Immutable containers for events and worlds."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar, dataclass_transform

from msgspec import Struct
from msgspec.structs import asdict as asdict

if TYPE_CHECKING:
    from dataclasses import replace as replace  # whose fields mypy knows how to check
else:
    from msgspec.structs import replace as replace

K = TypeVar("K")
V = TypeVar("V")


@dataclass_transform(frozen_default=True)
class Frozen(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """Named fields that cannot be changed. `replace(it, field=value)` gives a changed copy.

    A run makes thousands, and they cost a tenth of what an attrs class or a named tuple does.
    """


class FrozenMap(dict[K, V]):
    """A hashable mapping that cannot be changed.

    Rules walk a map in order, so two maps are equal only if their order is too.
    """

    __slots__ = ("_hash",)
    _hash: int

    def set(self, key: K, value: V) -> Self:
        """A copy in which `key` has `value`. A new key goes last."""
        copy = type(self)(self)
        dict.__setitem__(copy, key, value)
        return copy

    def without(self, key: K) -> Self:
        """A copy that lacks `key`, whether or not this map has it."""
        copy = type(self)(self)
        dict.pop(copy, key, None)
        return copy

    def __hash__(self) -> int:  # type: ignore[override]
        try:
            return self._hash
        except AttributeError:
            self._hash = hash(tuple(self.items()))
            return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, dict) and list(self.items()) == list(other.items())

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("a FrozenMap cannot be changed; use .set() or .without()")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse


def freeze(value: object) -> Any:
    """Plain JSON data, made immutable all the way down."""
    if isinstance(value, Mapping):
        return FrozenMap({key: freeze(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return tuple(freeze(item) for item in value)
    return value


def thaw(value: object) -> Any:
    """A copy of frozen data, as dicts and lists that may be changed."""
    if isinstance(value, Mapping):
        return {key: thaw(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [thaw(item) for item in value]
    return value
