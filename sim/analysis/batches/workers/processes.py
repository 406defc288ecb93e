"""The one way that Forklore starts other processes: for a batch's runs, and for pages' jobs."""

import gc
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import Thread
from typing import TypeVar

from loky import ProcessPoolExecutor

T = TypeVar("T")


class ProcessPool:
    """Its processes end when it is closed, or when this process dies. Each calls `prepare` first.

    Unlike multiprocessing, loky does not run the caller's script again in each of them.
    """

    def __init__(self, count: int, prepare: Callable[[], None] | None = None) -> None:
        self._lifeline = Pipe(duplex=False)
        with _interrupts_held():
            self._pool = ProcessPoolExecutor(
                count,
                initializer=_begin,
                initargs=(self._lifeline[0], prepare),
                env={"OPENBLAS_NUM_THREADS": "1"},
            )

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        with _interrupts_held():
            future: Future[T] = self._pool.submit(function, *arguments)
        return future

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()


def _begin(lifeline: Connection, prepare: Callable[[], None] | None) -> None:
    """Only the parent holds the other end of the lifeline, which any system closes when it dies."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    Thread(target=watch, daemon=True).start()
    gc.set_threshold(20_000)  # as the command line has it: reading rules makes many small objects
    if prepare:
        prepare()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process that starts in here inherits the mask, and so prints no traceback on Ctrl-C."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
