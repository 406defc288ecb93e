"""The options that every batch takes, as one value that is passed down to the engines."""

from collections.abc import Callable
from typing import Self, TypeAlias, TypedDict

from attrs import evolve, frozen

from forklore.events.errors import ForkloreError, suggest
from forklore.sim.analysis.batches.workers.workers import Workers

MAX_RUNS = 10**9
ENGINES = ("auto", "compiled", "python")

OnProgress: TypeAlias = Callable[[int, int], None]
"""Is told how much is done, and how much there is. To cancel the work, it raises."""


class BatchKeywords(TypedDict, total=False):
    """The options as a caller of `simulate`, `check` and the others writes them."""

    runs: int | None
    seed: int | None
    workers: int | None
    cluster: str | None
    engine: str
    on_progress: OnProgress | None


@frozen
class BatchOptions:
    """With no `runs` or `seed`, each command has its own default. Play inside `with workers`."""

    runs: int | None
    seed: int | None
    workers: Workers
    engine: str
    on_progress: OnProgress

    def __attrs_post_init__(self) -> None:
        if self.runs is not None and not 1 <= self.runs <= MAX_RUNS:
            raise ForkloreError(f"--runs must be from 1 to {MAX_RUNS:,}, not {self.runs}")
        if self.engine not in ENGINES:
            raise ForkloreError(
                f"there is no engine '{self.engine}'{suggest(self.engine, ENGINES)}"
            )

    @classmethod
    def of(
        cls,
        *,
        runs: int | None = None,
        seed: int | None = None,
        workers: int | None = None,
        cluster: str | None = None,
        engine: str = "auto",
        on_progress: OnProgress | None = None,
    ) -> Self:
        return cls(runs, seed, Workers(workers, cluster), engine, on_progress or _ignore)

    @property
    def quiet(self) -> Self:
        """For one part of a job that counts its own progress."""
        return evolve(self, on_progress=_ignore)


def _ignore(done: int, total: int) -> None:
    pass
