"""Long work in the background, with progress, which can be cancelled."""

import threading
from collections.abc import Callable
from typing import TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batch import OnProgress

Work: TypeAlias = Callable[[OnProgress], None]


class _Cancelled(Exception):
    pass


class Job:
    """`then` is the page that shows its result, and `back` the one that it was started from."""

    def __init__(self, doing: str, work: Work, then: str, back: str) -> None:
        self.doing = doing
        self.then = then
        self.back = back
        self.share = 0.0
        self.error: str | None = None
        self.cancelled = False
        self._thread = threading.Thread(target=self._run, args=(work,))
        self._thread.start()

    def wait(self, seconds: float | None) -> bool:
        """True once it is over."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _run(self, work: Work) -> None:
        try:
            work(self._progress)
        except _Cancelled:
            pass
        except ForkloreError as error:
            self.error = str(error)
        except Exception as error:
            self.error = f"It failed unexpectedly: {error!r}"
            raise

    def _progress(self, done: int, total: int) -> None:
        if self.cancelled:
            raise _Cancelled
        self.share = done / max(1, total)
