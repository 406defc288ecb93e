"""Compiling a scenario to a WebAssembly module, and laying out its memory."""

from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forklore.sim.compiled.blocks import (
    actions,
    basics,
    characters,
    conditions,
    counters,
    decks,
    tables,
)
from forklore.sim.compiled.blocks import rules as triggers
from forklore.sim.compiled.lock import PREPARING
from forklore.sim.compiled.lowering.days import write_days
from forklore.sim.compiled.lowering.dice import unrolled  # noqa: F401 (it registers its nodes)
from forklore.sim.compiled.lowering.profile import profile
from forklore.sim.compiled.lowering.program import NotCompiled, Program
from forklore.sim.compiled.lowering.samples import Sampling, sample
from forklore.sim.compiled.systems import COMPILED
from forklore.sim.compiled.wasm.module import emitted
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.engine.chance.luck import name_key
from forklore.sim.engine.core.system import System
from forklore.sim.engine.core.world import World, kept_with_rules
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems import BUILT_IN

RUNS = 16384
"""How many there is room for in one call."""

_BLOCKS = (characters, counters, basics, actions, decks, tables, conditions)
_COMPILABLE = {"clock", "rules", *(one.__name__.rpartition(".")[2] for one in _BLOCKS), *COMPILED}
_LONGEST_SOURCE = 2_000_000


class Compiled:
    """`at` gives each array's place. Those of the state lie together, and `initial` has a copy."""

    def __init__(
        self, rules: Rulebook, slots: tuple[str, ...], sampling: Sampling | None, is_profiled: bool
    ) -> None:
        self.program = program = _lowered(rules, slots, sampling, is_profiled)
        self.tables = {name: table() for name, table in program.tables.items()}
        for name, value_for in program.tables_by_text.items():  # now that all texts are known
            self.tables[name] = [*map(value_for, program.texts)]
        self.tables |= {"numbers": program.numbers, "askers": self._askers()}
        self._state_sizes = {name: len(read(rules.start)) for name, read in program.state.items()}
        constants = kernel().constants
        stack = constants["HEAP"] + 2 * constants["PAIRS"]
        room = {
            **dict.fromkeys(("showing", "die_of", "attempts", "kept"), constants["TRAY"]),
            "run_start": 16,
            "progress": 1,
            **program.room,
            "refusals": 2 * len(program.reasons) * program.size,
            "seeds": RUNS,
            "results": RUNS * len(program.are_exact),
            "heap": stack + 2 * constants["STACK_ROOM"] * program.has_rules,
        }
        if program.records:
            room = {"notes": constants["NOTE"] * constants["NOTES"], **room}
            room["heap"] = constants["END_OF_RECORDS"]
        sizes = self._state_sizes | {"initial": sum(self._state_sizes.values())}
        sizes |= {name: len(one) for name, one in self.tables.items()} | room
        self.at = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))
        own = (
            ("SLOTS", program.size),
            ("RUNS", RUNS),
            ("STATE", sizes["initial"]),
            ("HAS_RULES", int(program.has_rules)),
            ("HAS_KERNELS", int(bool(program.records))),
            ("STACK", stack),
            ("FIRST_LED", len(program.purposes) * program.size),
        )
        layout = tuple(self.at.items())
        if program.records:
            self.tables["settings"] = program.records.settings.cells
            self.at["settings"] = self.at["heap"] + constants["SETTINGS"]
            self.at["first_records"] = self.at["heap"] + constants["FIRST_RECORDS"]
        source, units = "\n".join(program.lines), tuple(program.unit_names)
        self.text = _text(source, own, layout, sum(sizes.values()), units)

    def state_of(self, world: World) -> NDArray[np.int64]:
        return np.array([n for read in self.program.state.values() for n in read(world)], np.int64)

    def _askers(self) -> Sequence[int]:
        program = self.program
        keys = np.zeros((len(program.purposes) or 1, program.size, 4), np.uint64)
        for purpose, row in program.purposes.items():
            keys[row, : len(program.slots) + 1, 0] = [
                name_key(one, purpose) for one in (None, *program.slots)
            ]
        led = np.zeros(4 * kernel().constants["LED_ASKERS"] * program.has_rules, np.int64)
        return np.concatenate([keys.view(np.int64).ravel(), led])  # type: ignore[return-value]


def compiled(
    world: World, spare: int, sampling: Sampling | None = None, is_profiled: bool = False
) -> Compiled:
    """For runs from this world, with room for so many recruits of each kind, if it has any."""
    rules = Rulebook.of(world)
    with PREPARING:
        slots = tuple(characters.slots_for(world, spare * may_recruit(rules)))
        try:
            return _compiled(rules, slots, sampling, is_profiled)
        except (RecursionError, MemoryError):
            raise NotCompiled("it nests too deeply") from None


_compiled = lru_cache(maxsize=16)(Compiled)


@kept_with_rules
def may_recruit(rules: Rulebook) -> bool:
    return any(action.recruits for one in rules.scripts.values() for action in one.actions())


def is_compilable(system: System[Any, Any]) -> bool:
    is_built_in = system.name in BUILT_IN and system.actions is BUILT_IN[system.name].actions
    return is_built_in and system.name in _COMPILABLE


def _lowered(
    rules: Rulebook, slots: tuple[str, ...], sampling: Sampling | None, is_profiled: bool
) -> Program:
    program = Program(rules, {actor: slot for slot, actor in enumerate(slots, 1)})
    for system in rules.systems[1:]:
        if not is_compilable(system):
            raise NotCompiled(f"[{system.name}] is written in Python")
    for block in _BLOCKS:
        block.register(program)
    for system in rules.systems:
        if system.name in COMPILED:
            import_module(f"forklore.sim.compiled.systems.{system.name}").register(program)
    if is_profiled:
        profile(program)
    triggers.register(program)
    write_days(program)
    if sampling:
        sample(program, sampling)
    program.write_all()
    return program


@lru_cache(maxsize=64)
def _text(
    source: str,
    constants: tuple[tuple[str, int], ...],
    arrays: tuple[tuple[str, int], ...],
    size: int,
    units: tuple[str, ...],
) -> str:
    if len(source) > _LONGEST_SOURCE:
        raise NotCompiled("it is too long")
    return emitted(source, dict(constants), dict(arrays), size, units)
