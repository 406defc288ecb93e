"""Running a compiled game on wasmtime."""

import atexit
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forklore.sim.compiled.blocks.characters import name_of
from forklore.sim.compiled.compile import RUNS, Compiled
from forklore.sim.compiled.lock import PREPARING
from forklore.sim.compiled.lowering.profile import CELLS_A_CALL
from forklore.sim.compiled.lowering.program import NotCompiled
from forklore.sim.compiled.lowering.samples import SAMPLED_RUNS
from forklore.sim.compiled.start import RunStart
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.engine.core.world import World
from forklore.sim.engine.play.game import Progress

_FIRST_CELLS, _CELLS_IN_CACHE, _RUNS_WORTH_A_CALL = 4, 2**16, 512


def _addresses_are_limited() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


@cache
def _wasmtime() -> tuple[Any, Any]:
    try:
        import wasmtime

        config = wasmtime.Config()
        if _addresses_are_limited():
            # It would reserve 4 GB for each memory, so that the processor checks bounds for free.
            config.memory_reservation = config.memory_guard_size = 32 * 2**20
        config.memory_reservation_for_growth = 0
        config.memory_may_move = False
        # Bounds are still checked. No code but ours runs here, to read memory by its timing.
        for kind in ("heap", "table"):
            config.cranelift_flag_set(f"enable_{kind}_access_spectre_mitigation", "false")
        config.parallel_compilation = False
        # Left until Python shuts down, each would fail to close, and print that.
        atexit.register(_wasmtime.cache_clear)
        atexit.register(_module_of.cache_clear)
        return wasmtime, wasmtime.Engine(config)
    except (ImportError, OSError, RuntimeError) as error:
        raise NotCompiled(f"wasmtime cannot be loaded ({error})") from None


def module_of(text: str) -> Any:
    with PREPARING:
        return _module_of(text)


@lru_cache(maxsize=32)
def _module_of(text: str) -> Any:
    wasmtime, engine = _wasmtime()
    try:
        return wasmtime.Module(engine, text)
    except wasmtime.WasmtimeError as error:
        raise NotCompiled(f"wasmtime refuses it ({str(error).partition(chr(10))[0]})") from None


class Instance:
    """A module's functions, and its memory as an array."""

    def __init__(self, text: str) -> None:
        module = module_of(text)
        wasmtime, engine = _wasmtime()
        self._store = store = wasmtime.Store(engine)
        self._exports = wasmtime.Instance(store, module, []).exports(store)
        self._trap = wasmtime.Trap
        memory = self._exports["memory"]
        self.memory: NDArray[np.int64] = np.frombuffer(memory.get_buffer_ptr(store), np.int64)

    def call(self, name: str, *arguments: int) -> int | None:
        """None if it handed over."""
        try:
            return int(self._exports[name](self._store, *arguments))
        except self._trap:
            return None


class Played(NamedTuple):
    """`values` has a row for each run. Those that were `handed_over` are yet to be played."""

    values: NDArray[np.float64]
    handed_over: list[int]
    refusals: Counter[tuple[str, str]]


class Sampled(NamedTuple):
    """`values` are by gauge, moment and run, with the runs' ends as a moment before the others.

    At moments beyond those that a run has `taken`, it has the values of its end.
    """

    values: NDArray[np.float64]
    taken: NDArray[np.int64]
    ticks: NDArray[np.int64]
    is_played: NDArray[np.bool_]


class Profiled(NamedTuple):
    """`amounts` are by run, cell and amount. A cell's key is its parent's number, what it is, its
    name, and a kind of character or a row's number.
    """

    played: Played
    keys: list[tuple[int, int, str, str]]
    amounts: NDArray[np.int64]


class Machine:
    def __init__(self, game: Compiled) -> None:
        self._game = game
        self._instance = Instance(game.text)
        self._notes = Counter[tuple[int, ...]]()
        self._keys: list[tuple[int, int, str, str]] = []
        for name, table in game.tables.items():
            self._write(name, table)

    def play(self, world: World, progress: Progress, seeds: NDArray[np.uint64]) -> Played:
        """From a step boundary at which the campaign has not ended."""
        game, run_start = self._game, RunStart(self._game.program, world, progress)
        self._write("initial", game.state_of(world))
        if records := game.program.records:
            self._write("first_records", records.state_of(world))
        self._write("run_start", run_start.values)
        self._write("heap", run_start.heap)
        values = np.empty((len(seeds), len(game.program.are_exact)), order="F")
        handed_over: list[int] = []
        for first in range(0, len(seeds), RUNS):
            some = seeds[first : first + RUNS]
            self._write("seeds", some.view(np.int64))
            handed_over += (first + run for run in self._play(len(some)))
            self._read_metrics(values[first : first + RUNS])
        return Played(values, handed_over, self._refusals(world))

    def sample(
        self, world: World, progress: Progress, seeds: NDArray[np.uint64], moments: Sequence[int]
    ) -> Sampled:
        """As `play`, of a game that was compiled for it, and of at most `SAMPLED_RUNS`."""
        runs, rows = len(seeds), len(moments) + 1
        self._write("moments", [*moments, sys.maxsize])
        taken, ticks = self._array("taken", runs), self._array("ticks", runs)
        taken[:] = ticks[:] = 0
        is_played = np.ones(runs, np.bool_)
        is_played[self.play(world, progress, seeds).handed_over] = False
        table = np.empty((rows * SAMPLED_RUNS, len(self._game.program.are_exact)), order="F")
        self._read_metrics(table)
        values = table.T.reshape(-1, rows, SAMPLED_RUNS)[:, :, :runs]
        is_reached = np.arange(rows)[:, np.newaxis] <= taken
        values = np.where(is_reached, values, values[:, :1])
        return Sampled(values, taken.copy(), ticks.copy(), is_played)

    def profile(self, world: World, progress: Progress, seeds: NDArray[np.uint64]) -> Profiled:
        """As `play`, of a game that was compiled for it, and of as many of the first as it has room for."""
        room, constants = self._array("cell_room", 2), kernel().constants
        room[:] = np.maximum(room, (1, _FIRST_CELLS))
        while True:
            allowed = int(room[1])
            cached = max(_CELLS_IN_CACHE // allowed, _RUNS_WORTH_A_CALL)
            some = seeds[: min(cached, CELLS_A_CALL // allowed, RUNS)]
            amounts = self._array("amounts", len(some) * allowed * constants["AMOUNTS"])
            amounts[:] = 0
            played = self.play(world, progress, some)
            if not self._needs_more_cells:
                break
            room[1] *= 2
        self._keys += map(self._key, self._array("cell_keys", room[0])[len(self._keys) :].tolist())
        return Profiled(
            played, self._keys[:], amounts.reshape(len(some), allowed, -1)[:, : room[0]]
        )

    @property
    def _needs_more_cells(self) -> bool:
        if not self._game.program.is_profiled:
            return False
        used, allowed = self._array("cell_room", 2).tolist()
        return bool(used == allowed < kernel().constants["MOST_CELLS"])

    def _key(self, packed: int) -> tuple[int, int, str, str]:
        constants, texts = kernel().constants, list(self._game.program.texts)
        rest, whose = divmod(packed, 1 << constants["PART_BITS"])
        rest, name = divmod(rest, 1 << constants["PART_BITS"])
        parent, what = divmod(rest, 1 << constants["WHAT_BITS"])
        return parent, what, texts[name], str(whose) if what == constants["ROW"] else texts[whose]

    def _array(self, name: str, size: int) -> NDArray[np.int64]:
        return self._instance.memory[self._game.at[name] :][:size]

    def _write(self, name: str, values: Any) -> None:
        self._array(name, len(values))[:] = values

    def _play(self, runs: int) -> Iterator[int]:
        """Yields those that are handed over."""
        run = 0
        while run < runs and not self._needs_more_cells:  # or else all are played again
            reached = self._instance.call("play_runs", run, runs, len(self._game.program.reasons))
            if reached is None:
                yield (run := int(self._array("progress", 1)[0]))
            run = run + 1 if reached is None else reached
            if self._game.program.records:
                self._take_notes()

    def _take_notes(self) -> None:
        filled = self._array("notes", 1)
        numbers = iter(self._array("notes", filled[0] + 1)[1:].tolist())
        self._notes.update(zip(*[numbers] * kernel().constants["NOTE"], strict=True))
        filled[0] = 0

    def _read_metrics(self, values: NDArray[np.float64]) -> None:
        missing, below = (kernel().constants[name] for name in ("MISSING", "BELOW"))
        results = self._array("results", RUNS * values.shape[1]).reshape(-1, RUNS)
        for column, row, is_exact in zip(
            values.T, results, self._game.program.are_exact, strict=True
        ):
            row = row[: len(column)]
            column[:] = (row >> below) / np.maximum(row & (2**below - 1), 1) if is_exact else row
            if row.min() == missing:
                column[row == missing] = np.nan

    def _refusals(self, world: World) -> Counter[tuple[str, str]]:
        program, refusals = self._game.program, Counter[tuple[str, str]]()
        counts = self._array("refusals", 2 * len(program.reasons) * program.size)[1::2]
        actors = ["", *program.slots]
        for at in np.flatnonzero(counts).tolist():
            reason, slot = divmod(at, program.size)
            name = name_of(world, actors[slot]) if slot else ""
            refusals[program.reasons[reason](name)] += int(counts[at])
        counts[:] = 0
        texts, wordings = list(program.texts), list(program.wordings)
        spell: dict[str, Callable[[int], object]] = {
            "name": lambda slot: name_of(world, actors[slot]),
            "text": texts.__getitem__,
            "number": int,
        }
        for (action, wording, *values), count in self._notes.items():
            words = (
                part
                if isinstance(part, str)
                else format(spell[part.kind](values.pop(0)), part.spec)
                for part in wordings[wording]
            )
            refusals[texts[action], "".join(words)] += count
        self._notes.clear()
        return refusals
