"""The rule systems that a scenario may turn on."""

from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import Any

from forklore.sim.engine.core.system import System


class Catalogue:
    """Systems by name, in the order in which what is due of them is played.

    A system given as a module's name is imported when first used, and is the module's `SYSTEM`.
    Those in `always` are on in every scenario. Those `opened_by_people` offer their actions for
    people while they are off, since these turn them on.
    """

    def __init__(
        self,
        systems: Mapping[str, str | System[Any, Any]],
        always: Iterable[str],
        opened_by_people: Iterable[str] = (),
    ) -> None:
        self._systems = dict(systems)
        self.always = tuple(always)
        self.opened_by_people = tuple(opened_by_people)

    def __iter__(self) -> Iterator[str]:
        return iter(self._systems)

    def __getitem__(self, name: str) -> System[Any, Any]:
        found = self._systems[name]
        system: System[Any, Any] = import_module(found).SYSTEM if isinstance(found, str) else found
        return system

    def plus(self, *systems: System[Any, Any]) -> "Catalogue":
        more = self._systems | {system.name: system for system in systems}
        return Catalogue(more, self.always, self.opened_by_people)
