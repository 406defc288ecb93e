"""A batch's workers, and sharing its runs out among them."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from typing import Any, Protocol, Self, TypeVar

from forklore.events.errors import ForkloreError

T = TypeVar("T", covariant=True)

MAX_WORKERS = 1024
_SECONDS_WORTH_SHARING = 2.0


class Pending(Protocol[T]):
    def result(self) -> T: ...


class Workers:
    """Use it as a context manager: no process outlives it. Nothing starts until it is needed.

    With `count` None it uses every core, once a job has proved long enough to repay the start.
    """

    def __init__(self, count: int | None = None, cluster: str | None = None) -> None:
        if count is not None and not 1 <= count <= MAX_WORKERS:
            raise ForkloreError(f"--workers must be from 1 to {MAX_WORKERS}, not {count}")
        self._count = count
        self._cluster = cluster
        self._submit: Callable[..., Any] | None = None
        self._open = ExitStack()
        self.width = 1

    def __enter__(self) -> Self:
        if self._cluster:
            self._connect(self._cluster)
        elif self._count and self._count > 1:
            self._spawn(self._count)
        return self

    def __exit__(self, *error: object) -> None:
        self._open.close()

    @property
    def are_remote(self) -> bool:
        return self._submit is not None

    def expect_long_job(self) -> None:
        if self._count is None and not self.are_remote:
            from loky import cpu_count

            self._count = cpu_count()
            if self._count > 1:
                self._spawn(self._count)

    def submit(self, function: Callable[..., T], *arguments: object) -> Pending[T]:
        assert self._submit, "work that is not remote is simply called"
        pending: Pending[T] = self._submit(function, *arguments)
        return pending

    def in_parts(self, play: Callable[[int, int], T], runs: int, size: int) -> Iterator[T]:
        """`play(first, last)` for so many runs at a time, in order, shared out if that is worth it."""
        pending = deque[Pending[T]]()
        for first in range(0, runs, size):
            last = min(runs, first + size)
            if self.are_remote:
                pending.append(self.submit(play, first, last))
            else:
                began = time.thread_time()
                yield play(first, last)
                if (time.thread_time() - began) * (runs - last) / size > _SECONDS_WORTH_SHARING:
                    self.expect_long_job()
            if len(pending) > 2 * self.width:
                yield collect(pending.popleft())
        yield from map(collect, pending)

    def _spawn(self, count: int) -> None:
        from forklore.sim.analysis.batches.workers.processes import ProcessPool

        pool = self._open.enter_context(closing(ProcessPool(count)))
        self._submit, self.width = pool.submit, count

    def _connect(self, address: str) -> None:
        try:
            from forklore.sim.analysis.batches.workers.cluster import Cluster
        except ImportError:
            raise ForkloreError(
                "--cluster needs Dask: install Forklore with its extra, as in pip install '.[cluster]'"
            ) from None
        with ExitStack() as connecting:
            cluster = connecting.enter_context(closing(Cluster(address)))
            self._submit, self.width = cluster.submit, cluster.threads()
            self._open = connecting.pop_all()


def collect(pending: Pending[T]) -> T:
    from concurrent.futures import BrokenExecutor, CancelledError

    try:
        return pending.result()
    except (BrokenExecutor, CancelledError, ConnectionError) as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise ForkloreError(f"the workers were lost: {cause}") from None
