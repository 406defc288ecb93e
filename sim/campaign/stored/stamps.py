"""What stamps hold: the rules' versions, and the state of users' systems, checked on reading.

No event holds a world, and a user's code is not in the log. So only these stamps can tell that an
edit to that code would give another past.
"""

from collections.abc import Callable, Iterator
from hashlib import blake2b
from typing import Any, NoReturn, Self, TypeAlias

from forklore.events.codec import canonical, fields_in, from_plain
from forklore.events.envelope import Event, Record
from forklore.events.errors import ForkloreError
from forklore.events.json_text import from_json
from forklore.events.storage.stamps import Stamp
from forklore.events.values import Frozen
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.engine.core.system import System
from forklore.sim.engine.core.world import View
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.plugins import own_code

RULES, WORLD = "rules", "world"
"""The subjects of stamps."""

Values: TypeAlias = dict[str, dict[str, str]]
"""Of one system: its "state" by field, and its "gauges" by name, where they say something else."""

_SHORT = 24


class Edition(Frozen):
    """Each system's version, and a fingerprint of the `code` of each that is a user's own."""

    versions: dict[str, int]
    code: dict[str, str]

    @classmethod
    def of(cls, rules: Rulebook) -> Self:
        versions = {system.name: system.version for system in rules.systems}
        return cls(versions, {one.name: code for one in rules.systems if (code := own_code(one))})

    @classmethod
    def read(cls, text: str) -> Self:
        return from_plain(from_json(text), cls)

    def agrees_with(self, other: "Edition") -> bool:
        """Whether each system that both name has the same version and code."""
        return all(
            (self.versions[name], self.code.get(name)) == (version, other.code.get(name))
            for name, version in other.versions.items()
            if name in self.versions
        )


class StateReader:
    """Reads systems' values, and a part of a state again only when it has been replaced."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[object, str]] = {}

    def own(self, view: View) -> dict[str, Values]:
        own = filter(own_code, Rulebook.of(view).systems)
        return {system.name: self._stamped(system, view) for system in own}

    def difference(self, stamped: dict[str, Values], view: View) -> str | None:
        """The first value that is not as it was. A new field or gauge changes no past."""
        for system in Rulebook.of(view).systems:
            if not (then := stamped.get(system.name)):
                continue
            state, gauges = self._state(system, view), self._gauges(system, view)
            was = then["state"] | then.get("gauges", {})
            pairs = [(name, old, state.get(name)) for name, old in then["state"].items()]
            pairs += [(name, was[name], new) for name, new in gauges.items() if name in was]
            for name, old, new in pairs:
                if old != new:
                    return f"{name} {_in_words(old, new)}"
        return None

    def _stamped(self, system: System[Any, Any], view: View) -> Values:
        state = self._state(system, view)
        read = self._gauges(system, view).items()
        gauges = {name: value for name, value in read if state.get(name) != value}
        return {"state": state, "gauges": gauges} if gauges else {"state": state}

    def _state(self, system: System[Any, Any], view: View) -> dict[str, str]:
        if system.name not in view.slices:
            return {}
        state = system.state(view)
        if (fields := fields_in(state)) is None:
            return {system.name: self._text(system.name, state)}
        named = ((f"{system.name}.{field}", value) for field, value in fields.items())
        return {name: self._text(name, value) for name, value in named}

    def _gauges(self, system: System[Any, Any], view: View) -> dict[str, str]:
        values = {}
        for gauge in system.gauges.run(view.rules) if system.gauges.is_set else ():
            try:
                values[gauge.name] = str(gauge.read(view))
            except Exception:  # it need have no value where no rule reads it
                values[gauge.name] = "none"
        return values

    def _text(self, name: str, value: object) -> str:
        if name not in self._known or self._known[name][0] is not value:
            try:
                text = canonical(value)
            except TypeError as error:
                raise ForkloreError(f"the state {name} cannot be stored: {error}") from None
            if len(text) > _SHORT:
                text = f"#{blake2b(text.encode(), digest_size=8).hexdigest()}"
            self._known[name] = value, text
        return self._known[name][1]


class CheckedCursor(Cursor):
    """A cursor that checks each world against its stamp, and calls `refuse` with any difference."""

    def __init__(
        self,
        at: Cursor,
        stamps: Iterator[Stamp],
        is_edited: Callable[[int], object],
        refuse: Callable[[int, str | ForkloreError], NoReturn],
    ) -> None:
        super().__init__(at.world, at.progress, at.seq)
        self._stamps, self._is_edited, self._refuse = stamps, is_edited, refuse
        self._reader = StateReader()
        self._stamped: dict[str, Values] = {}
        self._next = next(stamps, None)
        if at.seq:
            self._check()

    def feed(self, record: Record) -> Event | None:
        try:
            event = super().feed(record)
        except ForkloreError as error:
            if not self._is_edited(record.seq):
                raise
            self._refuse(record.seq, error)
        if event is not None:
            self._check()
        return event

    def _check(self) -> None:
        while self._next and self._next.seq <= self.seq:
            self._stamped, self._next = from_json(self._next.data), next(self._stamps, None)
        if difference := self._reader.difference(self._stamped, self):
            self._refuse(self.seq, difference)


def _in_words(old: str, new: str | None) -> str:
    if new is None:
        return "would be gone"
    return "would differ" if "#" in (old[0], new[0]) else f"was {old}, and would be {new}"
