"""A house list, which a scenario can add to or alter without restating it."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeVar

from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import structure
from forklore.sim.engine.config.kinds import Custom

T = TypeVar("T")


class HouseList(dict[str, T], Custom):
    """`house` is written as a scenario would have it, and `table` is the type that it reads as."""

    house: ClassVar[Mapping[str, Mapping[str, object]]]
    table: ClassVar[object]

    @classmethod
    def of_data(cls, data: Any) -> Self:
        if isinstance(data, Mapping):
            data = {**cls.house} | {
                key: {**cls.house.get(key, {}), **own} if isinstance(own, Mapping) else own
                for key, own in data.items()
            }
        found = cls(structure(cls.table, data))
        found.data = dict(found)
        return found

    def settle(self, place: str, binder: Binder) -> None:
        binder.settle(self.table, self.data, place)
