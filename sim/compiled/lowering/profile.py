"""Counting calls, flows and options as runs play. A game that is not profiled has none of this code."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from forklore.events.envelope import Event
from forklore.sim.compiled.lowering.program import Heeding, NotCompiled, Program
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.actions import ROLES
from forklore.sim.engine.core.facts import PERSON
from forklore.sim.engine.core.world import CAST, World
from forklore.sim.systems.blocks.counters.state import CounterChanged, CounterStarted
from forklore.sim.systems.blocks.tables.events import TableRead
from forklore.sim.systems.followed import CHECKS, RESET, Quantity, quantities_of

CELLS_A_CALL = 2**19
"""For all of its runs together."""

HEARD_IN = "#call"
"""At hand in a rule on an event: the call that made the event."""


def profile(program: Program) -> None:
    program.is_profiled = True
    constants, quantities = kernel().constants, list(quantities_of(program.rules))
    program.room |= {
        "cell_room": 3,
        "cell_keys": constants["MOST_CELLS"],
        "cell_index": 2 << constants["INDEX_BITS"],
        "amounts": CELLS_A_CALL * constants["AMOUNTS"],
    }
    program.state["call_now"] = lambda _: [0]
    program.state["last_read"] = partial(_readings, program, quantities)
    counted: list[tuple[type[Event], Heeding]] = [
        (CounterChanged, partial(_count_counter, program, "by")),
        (CounterStarted, partial(_count_counter, program, "value")),
        (TableRead, partial(_count_row, program)),
        *((kind, partial(_count_check, program, tried)) for kind, tried in CHECKS.items()),
        *(
            (kind, partial(_read_again, program, one, row))
            for row, one in enumerate(quantities)
            for kind in one.moved_by
        ),
    ]
    for kind, count in counted:  # before any reaction, whose events are later
        program.reactions[kind].insert(0, count)


@contextmanager
def within(program: Program, link: str, who: str, outcome: str = "") -> Iterator[None]:
    """What is written inside belongs to this call, which leaves its outcome in that variable."""
    with going_back(program):
        if program.is_profiled:
            program.line(f"begin_call({program.texts[link]}, kind_of[{who}])")
        yield
        if program.is_profiled and outcome:
            program.line(f"count_outcome(call_now[0], {outcome})")


@contextmanager
def going_back(program: Program, first: str = "") -> Iterator[None]:
    """To the call that is being played, after going `first` to another."""
    if not program.is_profiled:
        yield
        return
    outer = program.let("call_now[0]")
    program.line(*[f"call_now[0] = {first}"] * bool(first))
    yield
    program.line(f"call_now[0] = {outer}")


@contextmanager
def in_reset(program: Program) -> Iterator[None]:
    cell = f"cell_of(0, CALL, {program.texts[RESET]}, 0)" if program.is_profiled else ""
    with going_back(program, cell):
        yield


def count_option(program: Program, name: str, when: str = "1") -> None:
    if program.is_profiled:
        program.line(f"if {when}: count_once(OPTION, {program.texts[name]}, 0, NEITHER)")


def _readings(program: Program, quantities: Sequence[Quantity], world: World) -> Sequence[int]:
    values = [0] * (program.size * len(quantities))
    for row, one in enumerate(quantities):
        if one.is_personal:
            for actor in world.slices[CAST]:
                values[row * program.size + program.slots[actor]] = one.read(world, actor)
        else:
            values[row * program.size] = one.read(world)
    return values


def _count_counter(program: Program, amount: str, fields: Mapping[str, str]) -> None:
    program.line(f"count_flow({fields['counter']}, kind_of[{fields['actor']}], {fields[amount]})")


def _count_row(program: Program, fields: Mapping[str, str]) -> None:
    program.line(f"count_once(ROW, {fields['table']}, {fields['entry']}, NEITHER)")


def _count_check(program: Program, tried: str, fields: Mapping[str, str]) -> None:
    whose = f"kind_of[{fields['actor']}]"
    program.line(f"count_once(CHECK, {fields[tried]}, {whose}, {fields['success']})")


def _read_again(program: Program, one: Quantity, row: int, fields: Mapping[str, str]) -> None:
    read = program.facts.get((PERSON if one.is_personal else None, fold(one.name)))
    if read is None or (one.is_personal and fields.keys().isdisjoint(ROLES)):
        raise NotCompiled(f"only the interpreter can follow {one.name}")
    for who in [fields[role] for role in ROLES if role in fields] if one.is_personal else ["0"]:
        at = f"{row * program.size} + {who}"
        program.line(f"count_change({program.texts[one.name]}, kind_of[{who}], {at}, {read(who)})")
