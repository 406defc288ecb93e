"""Laying the systems' settings and state out as their kernels' annotations say."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple

from forklore.sim.compiled.kernels.draft import Outline
from forklore.sim.compiled.kernels.source import Field, Kind, Record, Root
from forklore.sim.compiled.lowering.entries import unit_of
from forklore.sim.compiled.lowering.program import NotCompiled, Numbering, Program, packed
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.dice.syntax import walk
from forklore.sim.engine.core.world import World
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.typed import form

_LARGEST = 2**52


class Extended:
    """An object's attributes and some more, for a record that has both."""

    def __init__(self, base: object, /, **more: object) -> None:
        self.__dict__ |= more | {"_base": base}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._base, name)


class Copy(NamedTuple):
    """A record of its own, of a `source` that is laid out once. Its lists must be empty."""

    source: object


class Region:
    """Some of the heap. A record takes each field from the attribute or key of that name, and an
    object that is met twice is one record.

    `held` has the formulas and scripts that each field holds.
    """

    def __init__(self, program: Program, first: str, room: int, is_open: bool) -> None:
        self.cells: list[int] = []
        self.held: dict[str, list[Any]] = defaultdict(list)
        self._program, self._room, self._is_open = program, room, is_open
        self._first = kernel().constants[first]
        self._records: dict[tuple[int, Record], tuple[int, object]] = {}

    def reserve(self, size: int) -> int:
        self.cells += [0] * size
        if len(self.cells) > self._room:
            raise NotCompiled("a system has more to remember than there is room for")
        return self._first + len(self.cells) - size

    def write(self, at: int, values: Sequence[int]) -> int:
        self.cells[at - self._first : at - self._first + len(values)] = values
        return at

    def field(self, field: Field, value: Any) -> int:
        return (field.default or 0) if value is None else self.value(field.kind, value)

    def value(self, kind: Kind, value: Any) -> int:
        if value is None:
            return 0
        if kind.record:
            return self._record(kind.record, value)
        if kind.name == "list":
            return self._list([self.value(kind.parts[0], one) for one in value])
        if kind.name == "dict":
            of_keys, of_values = kind.parts
            by_key = {self.value(of_keys, k): self.value(of_values, v) for k, v in value.items()}
            return self._list([by_key.get(key, 0) for key in range(max(by_key, default=0) + 1)])
        if kind.field:
            return self._played(kind.field, value)
        return self._plain(kind.name, value)

    def _plain(self, kind: str, value: Any) -> int:
        program = self._program
        match kind:
            case "Fraction":
                return packed(Fraction(value))
            case "str" if self._is_open or value in program.texts:
                return program.texts[str(value)]
            case "Who" if value in program.slots:
                return program.slots[value]
            case "str" | "Who":
                raise NotCompiled(f"the scenario never uses '{value}'")
            case "Purpose":
                return program.purposes[value]
        if abs(value) >= _LARGEST:
            raise NotCompiled(f"the number {value} has too many digits")
        return int(value)

    def _played(self, field: str, value: Any) -> int:
        """A formula's number among those of its field, or a script's unit."""
        if isinstance(value, Formula):
            self.held[field].append(value)
            return len(self.held[field])
        if not value.entries:
            return 0
        self.held[field].append(value)
        unit_of(self._program, value)
        return self._program.units[value.place]

    def _list(self, members: list[int]) -> int:
        size = len(members)
        return self.write(self.reserve(size + 2), [size, size, *members]) + 1 if size else 0

    def _record(self, record: Record, source: Any) -> int:
        size = len(record.fields)
        if isinstance(source, Copy):
            at = self._record(record, source.source) - self._first
            return self.write(self.reserve(size), self.cells[at : at + size])
        if (id(source), record) not in self._records:
            at = self.reserve(size)
            self._records[id(source), record] = at, source  # kept, so that its id stays its own
            get = source.__getitem__ if isinstance(source, dict) else partial(getattr, source)
            self.write(at, [self.field(one, get(name)) for name, one in record.fields.items()])
        return self._records[id(source), record][0]


class Records:
    """Those of all of a game's kernels. `roots` has the code of each setting and part of the state."""

    def __init__(self, program: Program) -> None:
        constants = kernel().constants
        self.settings = Region(
            program, "SETTINGS", constants["RECORDS"] - constants["SETTINGS"], is_open=True
        )
        self.roots: dict[Root, str] = {}
        self._program = program
        self._places = Numbering({None: 0})
        self._readers: list[Callable[[World], Mapping[Root, object]]] = []

    @cached_property
    def outline(self) -> Outline:
        """Once all of the systems and rules have been registered."""
        program, held = self._program, self.settings.held
        formulas = ((key, one) for key in held for one in held[key] if isinstance(one, Formula))
        parts = ((field, part) for field, one in formulas for part in walk(one.form))
        return Outline(
            held=frozenset(held),
            read=frozenset(
                (field, one.name) for field, one in parts if isinstance(one, form.AtHand)
            ),
            steers=frozenset(program.rules.strategy.scores),
            heed=frozenset([*program.hearers, *program.reactions]),
        )

    def add_setting(self, root: Root, value: object) -> None:
        """A place goes by the scenario's shape, and so may be in the code."""
        cell = self.settings.value(root.kind, value)
        is_place = root.kind.record or root.kind.parts
        self.roots[root] = str(cell) if is_place else self._program.number(cell)

    def add_state(self, read: Callable[[World], Mapping[Root, object]]) -> None:
        self._readers.append(read)
        learns_the_texts = Region(self._program, "RECORDS", _LARGEST, is_open=True)
        for root, value in read(self._program.rules.start).items():
            learns_the_texts.value(root.kind, value)
            self.roots[root] = f"heap[{kernel().constants['RECORDS'] + self._places[root]}]"

    def state_of(self, world: World) -> list[int]:
        constants = kernel().constants
        room = constants["END_OF_RECORDS"] - constants["FIRST_RECORDS"]
        region = Region(self._program, "RECORDS", room, is_open=False)
        first = region.reserve(len(self._places))
        for read in self._readers:
            for root, value in read(world).items():
                region.write(first + self._places[root], [region.value(root.kind, value)])
        region.write(first, [region.reserve(0)])
        return region.cells
