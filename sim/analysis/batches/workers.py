"""Who plays a batch's runs: this process, others on this machine, or a Dask cluster."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from forklore.events.errors import ForkloreError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T", covariant=True)

MAX_WORKERS = 1024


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
        with _interrupts_held():
            pending: Pending[T] = self._submit(function, *arguments)
        return pending

    def _spawn(self, count: int) -> None:
        # Unlike multiprocessing, loky does not run the caller's script again in each worker.
        from multiprocessing import Pipe

        from loky import ProcessPoolExecutor

        lifeline, _ = map(self._open.enter_context, Pipe(duplex=False))
        one_thread = {"OPENBLAS_NUM_THREADS": "1"}
        with _interrupts_held():
            pool = ProcessPoolExecutor(
                count, initializer=_serve_parent, initargs=(lifeline,), env=one_thread
            )
            self._open.callback(pool.shutdown, kill_workers=True)
        self._submit, self.width = pool.submit, count

    def _connect(self, address: str) -> None:
        try:
            from forklore.sim.analysis.batches.cluster import Cluster
        except ImportError:
            raise ForkloreError(
                "--cluster needs Dask: install Forklore with its extra, as in pip install '.[cluster]'"
            ) from None
        with ExitStack() as connecting:
            cluster = connecting.enter_context(closing(Cluster(address)))
            self._submit, self.width = cluster.submit, cluster.threads()
            self._open = connecting.pop_all()


def _serve_parent(lifeline: "Connection") -> None:
    """Ctrl-C is the parent's to handle. If it is killed outright, its workers end too.

    Only the parent holds the other end of the lifeline, which any system closes when it dies.
    """
    import os
    import threading

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker that starts in here inherits the mask, and so prints no traceback on Ctrl-C."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
