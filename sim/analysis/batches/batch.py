"""The runs of a batch, in order and a chunk at a time, whoever plays them."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from forklore.sim.analysis.batches.engines import (
    CHECKED_RUNS,
    compiles,
    disagreement,
    measure_compiled,
    why_not_compiled,
)
from forklore.sim.analysis.batches.interpreted import Values, measure_runs
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.refusals import Incidents, Refusals
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.batches.workers.workers import Pending, collect
from forklore.sim.engine.chance import luck

_CHUNK_SECONDS = 1.0
_GROWTH = 8
_FIRST, _FIRST_COMPILED = 2, 256
_CHUNK_VALUES = 1_500_000
_SECONDS_WORTH_SHARING = 2.0


class Chunk(NamedTuple):
    """`values` has a table for each starting point, all for the same runs, from run `first` on."""

    first: int
    values: Sequence[Values]
    seconds: float
    refusals: Sequence[Refusals]


class Batch:
    """Plays each start on the same seeds. Chunks are sized by the clock, which is safe because
    a run's values depend on its seed alone.
    """

    def __init__(self, starts: Sequence[StartingPoint], options: BatchOptions) -> None:
        self.options = options
        self._size = _FIRST
        self._was_compiled = False
        self._restarts = -1
        self._fault_of: dict[StartingPoint, str] = {}
        self._largest = max(1, _CHUNK_VALUES // sum(len(start.columns) for start in starts))
        self.restart(starts, options.seed)

    def restart(
        self, starts: Sequence[StartingPoint], seed: int | None, is_checked: bool = True
    ) -> None:
        """Go on to other runs of a like cost, keeping what has been learnt of their pace.

        Unless it `is_checked`, none is played on both engines: that can take a search longer than its runs.
        """
        self._is_checked = is_checked
        self.starts = tuple(starts)
        self.seed = luck.checked_seed(starts[0].seed if seed is None else seed)
        self.incidents = [Incidents() for _ in starts]
        self._are_compiled: list[bool] = []
        self._restarts += 1

    def notes(self, side: int = 0) -> list[str]:
        """On the runs so far from one starting point, with any fault of the compiler's."""
        fault = self._fault_of.get(self.starts[side])
        return [*filter(None, [fault]), *self.incidents[side].notes()]

    @property
    def faults(self) -> list[str]:
        """The compiler's, in all that has been played, across restarts."""
        return list(self._fault_of.values())

    @property
    def engine(self) -> Literal["compiled", "python"]:
        """The one that has played."""
        return "compiled" if any(self._are_compiled) else "python"

    @property
    def may_compile(self) -> bool:
        """It can be asked before anything is played."""
        worlds = (start.world for start in self.starts)
        return self.options.engine != "python" and not any(map(why_not_compiled, worlds))

    def seed_of(self, run: int) -> int:
        return int(luck.run_seed(self.seed, run))

    def chunks(self, first: int, last: int) -> Iterator[Chunk]:
        workers, asked = self.options.workers, first
        if not self._are_compiled:
            self._are_compiled = [self._compiles(start, last) for start in self.starts]
            if all(self._are_compiled):
                self._size = max(self._size, _FIRST_COMPILED)
            elif self._was_compiled:
                self._size = _FIRST
            self._was_compiled = all(self._are_compiled)
        sides = tuple(zip(self.starts, self._are_compiled, strict=True))
        pending: deque[Pending[Chunk]] = deque()
        while pending or asked < last:
            while workers.are_remote and asked < last and len(pending) < 2 * workers.width:
                # Smaller chunks near the end keep every worker busy to the last.
                size = min(
                    self._size, max(self._size // 8, (last - asked) // (2 * workers.width), 1)
                )
                stop = min(last, asked + size)
                pending.append(workers.submit(_play, sides, self.seed, asked, stop))
                asked = stop
            if pending:
                chunk = collect(pending.popleft())
            else:
                chunk = _play(sides, self.seed, asked, min(last, asked + self._size))
                asked += len(chunk.values[0])
            self._learn_from(chunk, last - asked)
            for side, start in enumerate(self.starts):
                finished = start.column_in(chunk.values[side], "finished")
                self.incidents[side].add(finished, chunk.refusals[side])
            self.options.on_progress(chunk.first + len(chunk.values[0]), last)
            yield chunk

    def _compiles(self, start: StartingPoint, runs: int) -> bool:
        if not compiles(self.options.engine, start.world):
            return False
        if not (self._is_checked or self._fault_of):
            return True
        # A long series of like batches replays one run of each, and another one each time.
        first = self._restarts % runs
        checked = CHECKED_RUNS if self._fault_of or not self._restarts else 1
        if fault := disagreement(start, self.seed, first, min(runs, first + checked)):
            self._fault_of[start] = fault
        return not fault

    def _learn_from(self, chunk: Chunk, left: int) -> None:
        runs, seconds = len(chunk.values[0]), max(chunk.seconds, 1e-6)
        growth = min(_CHUNK_SECONDS / seconds, _GROWTH)
        self._size = min(max(self._size, int(runs * growth)), self._largest)
        is_long = left * seconds / runs > _SECONDS_WORTH_SHARING
        if is_long and seconds > 0.15:
            self.options.workers.expect_long_job()


def _play(sides: tuple[tuple[StartingPoint, bool], ...], seed: int, first: int, last: int) -> Chunk:
    for start, is_compiled in sides:  # loading the rules is no part of a run's time
        world = start.world
        if is_compiled:
            why_not_compiled(world)
    began = time.thread_time()
    values, refusals = zip(
        *(
            (measure_compiled if is_compiled else measure_runs)(start, seed, first, last)
            for start, is_compiled in sides
        ),
        strict=True,
    )
    return Chunk(first, values, time.thread_time() - began, refusals)
