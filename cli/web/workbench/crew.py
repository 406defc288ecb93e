"""The processes that play for the workbench.

They are no threads because typing must stay quick meanwhile, and because a half-typed rule can make
one run last for minutes, which only a kill will end.
"""

import asyncio
import logging
import os
import signal
import sys
import time
import warnings
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import TypeAlias

from loky.backend import get_context

from forklore import scenarios, sim
from forklore.cli.web.shared.words import without_advice
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.folder import Folder
from forklore.events.errors import ForkloreError
from forklore.sim.engine.config.problems import ScenarioWarning
from forklore.sim.systems.plugins import load_rules, rule_files

Update: TypeAlias = dict[str, object]
Task: TypeAlias = Callable[[Folder, Draft, "Screen"], None]
_Order: TypeAlias = tuple[Task, Draft] | None
"""None says to stop."""

_READY, _MOST = 2, 6
_TICK_SECONDS = 0.02
_HIRING_SECONDS = 0.5
_GRACE_SECONDS = 1.5


class Screen:
    """The page that waits for a task. Once it has gone, telling it anything ends the task."""

    def __init__(self, pipe: Connection, orders: "SimpleQueue[_Order]") -> None:
        self._pipe = pipe
        self._orders = orders

    def show(self, **update: object) -> None:
        self.heed()
        self._pipe.send(update)

    def progress(self, done: int, total: int) -> None:
        self.show(share=done / max(1, total))

    def heed(self, *_: int) -> None:
        if not self._orders.empty():
            raise CancelledError


class _Hand:
    def __init__(self, folder: Folder) -> None:
        context = get_context("loky")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, folder, rule_files()))
        self.process.start()
        theirs.close()

    def stop(self) -> bool:
        """False if it does not in time."""
        deadline = time.monotonic() + _GRACE_SECONDS
        with suppress(EOFError, OSError):
            self.pipe.send(None)
            while self.pipe.poll(max(0, deadline - time.monotonic())):
                if self.pipe.recv() is None:
                    return True
        return False

    def kill(self) -> None:
        self.process.terminate()
        self.process.join(_GRACE_SECONDS)
        self.pipe.close()  # which ends it, if that did not


class Crew:
    def __init__(self, folder: Folder) -> None:
        # Python would look for each new process's modules in the current folder first.
        os.environ["PYTHONSAFEPATH"] = "1"
        self._folder = folder
        self._all: list[_Hand] = []
        self._idle: list[_Hand] = []
        self._is_dismissed = False
        for _ in range(_READY):
            self._hire()

    async def work(self, task: Task, draft: Draft) -> AsyncGenerator[Update, None]:
        """Leaving off cancels the task."""
        # One that was just cancelled is free sooner than a new one would be.
        patience = time.monotonic() + _HIRING_SECONDS
        while not self._idle:
            if self._is_dismissed:
                return
            if time.monotonic() > patience and len(self._all) < _MOST:
                self._hire()
            else:
                await asyncio.sleep(_TICK_SECONDS)
        hand, is_done = self._idle.pop(), False
        try:
            await asyncio.to_thread(hand.pipe.send, (task, draft))
            while not is_done:
                if not hand.pipe.poll():
                    await asyncio.sleep(_TICK_SECONDS)
                elif not (is_done := (update := hand.pipe.recv()) is None):
                    yield update
        except (EOFError, OSError):
            yield {"error": "The work was stopped before its end."}
        finally:
            Thread(target=self._release, args=(hand, is_done), daemon=True).start()

    def dismiss(self) -> None:
        self._is_dismissed = True
        self._idle.clear()
        while self._all:
            self._all.pop().kill()

    def _hire(self) -> None:
        self._all.append(hand := _Hand(self._folder))
        self._idle.insert(0, hand)

    def _release(self, hand: _Hand, is_done: bool) -> None:
        if is_done or hand.stop():
            self._idle.append(hand)
        elif not self._is_dismissed:
            self._all.remove(hand)
            hand.kill()
            self._hire()


def _serve(pipe: Connection, folder: Folder, rules: tuple[Path, ...]) -> None:
    orders: SimpleQueue[_Order] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                orders.put(pipe.recv())
        finally:
            os._exit(1)  # the server has gone

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that scratch files are cleared away
    warnings.simplefilter("ignore", ScenarioWarning)  # the editor has them at their lines
    Thread(target=listen, daemon=True).start()
    for file in rules:
        load_rules(file)
    os.chdir(folder.path)
    screen = Screen(pipe, orders)
    if orders.empty():
        sim.simulate(scenarios.load("heist"), runs=2)  # load what playing needs, while nobody waits
    while True:
        if not (order := orders.get()):
            continue
        task, draft = order
        try:
            screen.progress(0, 1)  # it may have been cancelled while it waited its turn
            task(folder, draft, screen)
        except CancelledError:
            pass
        except ForkloreError as error:
            pipe.send({"error": without_advice(str(error))})
        except Exception as error:
            logging.getLogger(__name__).exception(task.__name__)
            pipe.send({"error": f"It failed unexpectedly: {error!r}"})
        pipe.send(None)
