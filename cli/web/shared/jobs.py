"""Background jobs: they run in warm processes, report as they go, and can be cancelled.

They are not threads because pages must stay quick meanwhile, and because a half-typed rule can make
one run last for minutes, which only a kill will end.
"""

import logging
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from queue import Empty, LifoQueue
from secrets import token_hex
from typing import Any, TypeAlias

from forklore import scenarios, sim
from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.workers.processes import ProcessPool
from forklore.sim.engine.config.problems import ScenarioWarning
from forklore.sim.systems.plugins import load_rules, rule_files

Update: TypeAlias = dict[str, Any]
Work: TypeAlias = Callable[["Reporter"], None]
"""It is pickled, with whatever it refers to."""

AT_ONCE = 6
_POLL_SECONDS = 0.02
_PATIENCE_SECONDS = 0.5  # a process whose job was just cancelled is free sooner than a new one
_GRACE_SECONDS = 1.5  # for a cancelled job to stop by itself
_CLEARING_SECONDS = 1.5  # for one that is interrupted to clear its scratch files away

_pipe: Connection
"""In a job's process, its end of the pipe: updates go out, and cancelled jobs' keys come in."""


class Reporter:
    """How work reports from its process. Once its job is cancelled, each method raises."""

    def __init__(self, key: str) -> None:
        self._key = key

    def send(self, **update: object) -> None:
        _pipe.send(update)
        self.stop_if_cancelled()

    def progress(self, done: int, total: int) -> None:
        self.send(share=done / max(1, total))

    def stop_if_cancelled(self, *_: int) -> None:
        while _pipe.poll():
            if _pipe.recv() == self._key:
                raise CancelledError


class Job:
    """A key is never used twice, so a page from an earlier start cannot find another's job."""

    future: Future[None]

    def __init__(self, on_update: Callable[[Update], object]) -> None:
        self.key = token_hex(8)
        self.share = 0.0
        self.error: str | None = None
        self.cancelled = False
        self._on_update = on_update

    def cancel(self) -> None:
        self.cancelled = True

    def wait(self, seconds: float) -> bool:
        """True once it is over."""
        return bool(wait([self.future], seconds).done)

    def receive(self, update: Update) -> None:
        self.share, self.error = update.get("share", self.share), update.get("error")
        self._on_update(update)


class _Process:
    """A pool of one, so that killing it costs no other job its work."""

    def __init__(self) -> None:
        self.pipe, self._their_end = Pipe()
        self.pool = ProcessPool(1, partial(_prepare, self._their_end))
        self.warmed = self.pool.submit(_warm_up)
        self._is_wanted = False

    def skip_warm_up(self) -> None:
        if not self._is_wanted:
            self._is_wanted = True
            self.pipe.send(None)

    def close(self) -> None:
        self.pool.close()
        self._their_end.close()


class Jobs:
    """Each job has a thread here, which waits for a process and passes its updates on."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(AT_ONCE)
        self._processes: list[_Process] = []
        self._idle: LifoQueue[_Process] = LifoQueue()  # the latest has the warmest caches
        self._is_closed = False

    def add_process(self) -> None:
        if not self._is_closed:
            self._processes.append(process := _Process())
            process.warmed.add_done_callback(lambda _: self._idle.put(process))

    def start(self, work: Work, on_update: Callable[[Update], object]) -> Job:
        job = Job(on_update)
        job.future = self._threads.submit(self._run, job, work)
        return job

    def close(self) -> None:
        self._is_closed = True
        self._threads.shutdown()
        while self._processes:
            self._processes.pop().close()

    def _run(self, job: Job, work: Work) -> None:
        if not (process := self._idle_process(job)):
            return
        is_sound = True
        try:
            call = process.pool.submit(_call, work, job.key, rule_files())
            is_sound = self._follow(job, process.pipe, call)
        except (BrokenExecutor, ProcessLookupError):
            is_sound = False
            job.receive({"error": "The work was stopped before its end."})
        except Exception as error:
            logging.getLogger(__name__).exception("A background job failed")
            job.receive({"error": f"It failed unexpectedly: {error!r}"})
        if is_sound:
            self._idle.put(process)
        else:
            self._processes.remove(process)
            process.close()
            self.add_process()

    def _idle_process(self, job: Job) -> _Process | None:
        """None if the job is cancelled while it waits its turn."""
        patience = time.monotonic() + _PATIENCE_SECONDS
        while not (job.cancelled or self._is_closed):
            with suppress(Empty):
                return self._idle.get(timeout=_POLL_SECONDS)
            if starting := [one for one in self._processes if not one.warmed.done()]:
                starting[0].skip_warm_up()
            elif not self._processes or time.monotonic() > patience:
                self.add_process()
        return None

    def _follow(self, job: Job, pipe: Connection, call: Future[None]) -> bool:
        """False if it had to be interrupted, which may have left its process in any state."""
        pid, deadline = None, None
        while not call.done() or pipe.poll():
            match pipe.poll(_POLL_SECONDS) and pipe.recv():
                case {"process id": pid}:
                    pass
                case dict(update):
                    job.receive(update)
            if job.cancelled and not deadline:
                pipe.send(job.key)
                deadline = time.monotonic() + _GRACE_SECONDS
            if pid and (self._is_closed or (deadline and time.monotonic() > deadline)):
                os.kill(pid, signal.SIGTERM)
                wait([call], _CLEARING_SECONDS)
                return False
        call.result()
        return True


JOBS = Jobs()
"""All of this process's pages share them. Nothing starts until it is asked for."""


def _prepare(pipe: Connection) -> None:
    global _pipe
    _pipe = pipe
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    warnings.simplefilter("ignore", ScenarioWarning)  # the editor shows them at their lines


def _warm_up() -> None:
    """Load all that playing needs, unless a job is waiting already."""
    if not _pipe.poll():
        sim.simulate(scenarios.load("heist"), runs=2)


def _call(work: Work, key: str, rules: tuple[Path, ...]) -> None:
    _pipe.send({"process id": os.getpid()})
    try:
        for file in rules:
            load_rules(file)
        work(Reporter(key))
    except CancelledError:
        pass
    except ForkloreError as error:
        _pipe.send({"error": error.cause})
