"""A house list, which a scenario can add to or alter without restating it."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeVar

from forklore.sim.engine.fields import Custom
from forklore.sim.engine.reading import BAD, Reader

T = TypeVar("T")


class HouseList(dict[str, T], Custom):
    """`house` is written as a scenario would have it, and `table` is the type that it reads as."""

    house: ClassVar[Mapping[str, Mapping[str, object]]]
    table: ClassVar[object]

    @classmethod
    def read(cls, data: Any, place: str, reader: Reader) -> Self:
        if isinstance(data, Mapping):
            data = {**cls.house} | {
                key: {**cls.house.get(key, {}), **own} if isinstance(own, Mapping) else own
                for key, own in data.items()
            }
        things = reader.read(cls.table, data, place)
        found = cls({} if things is BAD else things)
        found.data = dict(found)
        return found
