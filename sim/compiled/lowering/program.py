"""Kernel code as it is being written, and the arrays that go with it.

Nothing of a scenario reaches the code but its shape: its names become numbers, and its numbers data.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from forklore.events.envelope import Event
from forklore.sim.compiled.lowering.writer import Writer
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.engine.core.actions import owner_of_names
from forklore.sim.engine.core.world import CAST, World
from forklore.sim.engine.loading.rulebook import Rulebook

UNIT = "actor, target, depth, at_hand"
"""What every unit is given. `at_hand` is a list of its action's arguments and readings."""


class NotCompiled(Exception):
    """Why a scenario, or a point of a campaign, is left to the interpreter."""


class Exact(str):
    """Code whose value is a packed fraction."""


class Hole(NamedTuple):
    """Where a refusal's words have a name, a text or a number, and how that is formatted."""

    kind: str
    spec: str = ""


def packed(value: Fraction) -> int:
    below = kernel().constants["BELOW"]
    if value.denominator >> below or abs(value.numerator) >> (62 - below):
        raise NotCompiled(f"the number {float(value)} has too many digits")
    return value.numerator << below | value.denominator


class Numbering(dict[Any, int]):
    """Gives each new thing the next number."""

    def __missing__(self, thing: Hashable) -> int:
        self[thing] = len(self)
        return self[thing]


Reading: TypeAlias = Callable[[str], str]
"""Given the code of a fact's owner, it gives that of its value."""

Heeding: TypeAlias = Callable[[Mapping[str, str]], None]
"""Given the code of an event's fields, it writes what follows from it."""


class Program(Writer):
    """`tables` never change, and `state` has the arrays that each run starts with a copy of.
    `slots` has each character's, from 1, and `kinds` the kind in each of those.

    `facts`, `changes` and `actions` are what the rule systems have registered. Each of the
    `resets` writes its part of the daily reset, and gives the code of whether it may act tomorrow.
    """

    def __init__(self, rules: Rulebook, slots: dict[str, int]) -> None:
        super().__init__()
        self.rules = rules
        self.slots = slots
        self.kinds = [
            one if one in rules.settings[CAST] else one.rpartition("_")[0] for one in slots
        ]
        self.size = max(16, 1 << len(slots).bit_length())
        self.numbers = [0]
        self.texts = Numbering({"": 0})
        self.purposes = Numbering()
        self.reasons: list[Callable[[str], tuple[str, str]]] = []
        self.units: dict[Hashable, int] = {}
        self.tables: dict[str, Callable[[], Sequence[int]]] = {}
        self.tables_by_text: dict[str, Callable[[str], int]] = {}
        self.room: dict[str, int] = {}  # the sizes of further arrays, which start as zeros
        self.state: dict[str, Callable[[World], Sequence[int]]] = {}
        self.facts: dict[tuple[str | None, str], Reading] = {}
        self.changes: dict[tuple[str | None, str], Callable[..., None]] = {}
        self.actions: dict[tuple[str, str], Callable[..., object]] = {}
        # By `SYSTEM.NAME`, the arguments that a kernel takes as they are, whatever their values.
        self.plain_arguments: set[tuple[str, str]] = set()
        self.events: dict[type[Event], tuple[str, ...]] = {}
        # What the scenario's rules add: to events, to actions by `SYSTEM.NAME`, and to a run's start.
        self.has_rules = False
        self.hearers: dict[type[Event], Heeding] = {}
        self.arounds: dict[str, Any] = {}
        self.rule_frames: Any = None
        # What the systems' kernels add. A refusal's wording is its texts and holes.
        self.records: Any = None
        self.go_by_the_day: set[str] = set()
        self.wordings = Numbering({(): 0})
        self.stages: dict[str, Callable[[Mapping[str, Any]], list[int]]] = {}
        self.reactions: dict[type[Event], list[Heeding]] = defaultdict(list)
        self.resets: list[Callable[[], str]] = []
        self.on_joining: list[Callable[[str], None]] = []
        self.throws = Numbering()
        self.stacks: dict[str, Any] = {}
        self._tables = Numbering()
        self.cards: dict[str, int] = {}
        self.layouts: dict[str, dict[str, int]] = {}
        self.are_exact: list[bool] = []  # which of a run's results are packed fractions
        # If runs are sampled: the gauges, and the schedule, script or pause that tells the time.
        self.sampled: tuple[str, ...] = ()
        self.timed: object = None
        self.is_profiled = False
        self._functions: dict[Hashable, str] = {}
        self._waiting: deque[tuple[str, Callable[[], object]]] = deque()

    def number(self, value: int | Fraction) -> str:
        if not isinstance(value, Fraction):
            return f"numbers[{self.data([value])}]"
        return Exact(self.number(packed(value)))

    def data(self, values: Iterable[int]) -> int:
        """Where these stand among the numbers."""
        at = len(self.numbers)
        self.numbers += map(int, values)
        return at

    def table(self, key: Hashable, values: Callable[[], Sequence[int]]) -> str:
        """The name of an array whose values can be known only when all has been written."""
        self.tables[name := f"table{self._tables[key]}"] = values
        return name

    def group(self, name: str) -> str:
        """A side, a kind or one character, as the kernel numbers groups. One with no slot is nobody."""
        table = self.rules.settings[CAST]
        if name in table or any(one.side == name for one in table.values()):
            return str(self.texts[name])
        return self.number(-self.slots.get(name, self.size))

    def by_kind(self, values: Callable[[str], int], who: str) -> str:
        """The code of what a table has for someone's kind. It has 0 for nobody."""
        return f"numbers[{self.column(values)} + {who}]"

    def column(self, values: Callable[[str], int]) -> int:
        """Where `by_slot` of these stands among the numbers."""
        return self.data(self.by_slot(values))

    def by_slot(self, values: Callable[[str], int]) -> list[int]:
        """A value for each slot, given one for each kind."""
        known = {kind: values(kind) for kind in dict.fromkeys(self.kinds)}
        return [0, *map(known.__getitem__, self.kinds), *[0] * (self.size - len(self.kinds) - 1)]

    def by_text(
        self, values: Mapping[str, int], text: str, spelt: Callable[[str], str] = str
    ) -> str:
        """The code of what a table has for a text, as it is `spelt` there, or else of 0."""
        name = f"table{self._tables[spelt, *values.items()]}"
        self.tables_by_text[name] = lambda one: values.get(spelt(one), 0)
        return f"{name}[{text}]"

    def layout_at(self, place: str) -> dict[str, int]:
        """Where each name is in the list `at_hand`, for what is written at this place."""
        parts = place.split(".")
        homes = (".".join(parts[:4]), owner_of_names(place))  # an owned rule's has four parts
        return next((self.layouts[home] for home in homes if home in self.layouts), {})

    def refusal(self, action: str, reason: Callable[[str], str] | str, who: str = "0") -> str:
        """The outcome of a refused action. A `reason` may need the name of `who`."""
        self.reasons.append(lambda name: (action, reason(name) if callable(reason) else reason))
        return f"refuse({len(self.reasons) - 1}, {who})"

    def function(
        self,
        key: Hashable,
        parameters: str,
        write: Callable[[], object],
        inline: bool = False,
        name: str = "",
    ) -> str:
        """Its name. It is written once for each key, when those before it are done."""
        if key not in self._functions:
            self._functions[key] = name or f"f{len(self._functions)}"
            heading = "@inline\n" * inline + f"def {self._functions[key]}({parameters})"
            self._waiting.append((heading, write))
        return self._functions[key]

    def unit(self, key: Hashable, write: Callable[[], object], inline: bool = False) -> str:
        """A function that can also be played by its number in `units`."""
        self.units.setdefault(key, len(self.units) + 1)
        return self.function(key, UNIT, write, inline=inline)

    @property
    def unit_names(self) -> list[str]:
        return [self._functions[key] for key in self.units]

    def write_all(self) -> None:
        while self._waiting:
            heading, write = self._waiting.popleft()
            with self.block(heading):
                write()

    def tick(self, ended: object) -> None:
        """Where a day of the schedule has ended, or a pass of a loop."""
        if ended is self.timed:
            self.line("tick()")

    def leave_if_ended(self) -> None:
        """After anything in which a step may have ended."""
        if self.rules.top_level.until:
            self.line("if ended: return 0")
