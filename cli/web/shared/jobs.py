"""Long work in the background, with progress, which can be cancelled."""

import logging
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor, wait
from secrets import token_hex
from typing import TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.options import OnProgress

Work: TypeAlias = Callable[[OnProgress], None]

AT_ONCE = 4
KEPT = 20
"""How many of the latest jobs are remembered once they are over, for pages that still wait."""


class Job:
    """`then` is the page that shows its result, and `back` the one that it was started from."""

    def __init__(self, doing: str, work: Work, then: str, back: str, pool: Executor) -> None:
        self.doing = doing
        self.then = then
        self.back = back
        self.share = 0.0
        self.error: str | None = None
        self.cancelled = False
        self._future = pool.submit(self._run, work)

    def wait(self, seconds: float) -> bool:
        """True once it is over."""
        return bool(wait([self._future], seconds).done)

    def _run(self, work: Work) -> None:
        try:
            self._progress(0, 1)  # it may have been cancelled while it waited its turn
            work(self._progress)
        except CancelledError:
            pass
        except ForkloreError as error:
            self.error = str(error)
        except Exception as error:
            self.error = f"It failed unexpectedly: {error!r}"
            logging.getLogger(__name__).exception(self.doing)

    def _progress(self, done: int, total: int) -> None:
        if self.cancelled:
            raise CancelledError
        self.share = done / max(1, total)


class Jobs:
    """A key is never used twice, so a page from an earlier start cannot find another's job."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(AT_ONCE)
        self._jobs: dict[str, Job] = {}

    def __getitem__(self, key: str) -> Job:
        if job := self._jobs.get(key):
            return job
        raise ForkloreError("that piece of work is long over, or from before the explorer started")

    def start(self, doing: str, work: Work, then: str, back: str) -> str:
        self._jobs[key := token_hex(8)] = Job(doing, work, then, back, self._pool)
        for old, job in list(self._jobs.copy().items())[:-KEPT]:
            if job.wait(0):
                self._jobs.pop(old, None)
        return key

    def cancel_all(self) -> None:
        for job in self._jobs.copy().values():
            job.cancelled = True
