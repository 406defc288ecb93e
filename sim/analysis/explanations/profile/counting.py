"""A step that counts what it plays, as `kernel/profile.py` does in a compiled game."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

from forklore.events.envelope import Event
from forklore.sim.analysis.explanations.profile.cells import AMOUNTS, Counted, Key, What
from forklore.sim.engine.core.actions import ROLES, Action, Outcome, Paused, Refused
from forklore.sim.engine.core.clock import Frame, SettingsChanged
from forklore.sim.engine.core.step import Answers, Step
from forklore.sim.engine.core.world import CAST, World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.blocks.counters.state import CounterChanged, CounterStarted
from forklore.sim.systems.blocks.tables.events import TableRead
from forklore.sim.systems.followed import CHECKS, RESET, Quantity, links_of, quantities_of

T = TypeVar("T")

_Call: TypeAlias = tuple[int, bool]
"""Its cell, and whether it was counted."""

_ROOT: _Call = 0, False


class Cells(dict[Key, int]):
    """Numbers each new one. A call that is twice in its path already counts as the inner of those."""

    def __init__(self) -> None:
        self.in_order: list[Key] = [(0, 0, "", "")]

    def __missing__(self, key: Key) -> int:
        above, alike = key[0], []
        while above:
            alike += [above] * (self.in_order[above][1:] == key[1:])
            above = self.in_order[above][0]
        if len(alike) < 2:
            alike = [len(self.in_order)]
            self.in_order.append(key)
        self[key] = alike[0]
        return alike[0]

    def counted(self, steps: Sequence["CountingStep"]) -> Counted:
        amounts = np.zeros((len(steps), len(self.in_order) * AMOUNTS))
        for row, step in zip(amounts, steps, strict=True):
            row[list(step.amounts)] = list(step.amounts.values())
        return Counted.of(self.in_order, amounts.reshape(len(steps), -1, AMOUNTS))


class CountingStep(Step):
    """It counts nothing until it has made the `past` events, which are a log's.

    What is under way when it starts is no part of any path, since no frame says what called it.
    """

    def __init__(self, world: World, answers: Answers, cells: Cells, past: int = 0) -> None:
        super().__init__(world, answers)
        self.amounts: dict[int, int] = defaultdict(int)
        self._cells = cells
        self._past, self._first_events = past, self.events
        self._now = _ROOT
        # By the identity of its scope, which outlasts the log's rewriting of a frame: the scope
        # itself, the call that it is in, and the calls whose outcome it gives.
        self._paused: dict[int, tuple[object, _Call, list[_Call]]] = {}
        self._follow(Rulebook.of(world))

    def _follow(self, rules: Rulebook) -> None:
        self._links = links_of(rules)
        self._last_read: dict[tuple[str, str], int] = defaultdict(int)
        self._counters: dict[type[Event], list[Callable[[Any], None]]] = defaultdict(list)
        self._counters[CounterChanged].append(partial(self._count_counter, "by"))
        self._counters[CounterStarted].append(partial(self._count_counter, "value"))
        self._counters[TableRead].append(self._count_row)
        for kind, tried in CHECKS.items():
            self._counters[kind].append(partial(self._count_check, tried))
        for one in quantities_of(rules):
            for who in self.slices[CAST] if one.is_personal else [""]:
                self._last_read[one.name, who] = self._reading(one, who)
            for kind in one.moved_by:
                self._counters[kind].append(partial(self._read_again, one))

    def apply(self, event: Event) -> None:
        super().apply(event)
        if type(event) is SettingsChanged:
            self._follow(Rulebook.of(self))
        for count in self._counters.get(type(event), ()):
            count(event)

    def do(self, action: Callable[..., Outcome], /, **arguments: Any) -> Outcome:
        play = partial(super().do, action, **arguments)
        return self._action(action, arguments.get("actor"), play)

    def perform(self, action: Callable[..., Outcome], arguments: dict[str, Any]) -> Outcome:
        return self._action(action, self.actor, partial(super().perform, action, arguments))

    def give_up(self, action: Action, refusal: Refused) -> None:
        if action.run in self._links:
            self._take_back()
        super().give_up(action, refusal)

    def within(self, link: str, who: str | None, play: Callable[[Step], T]) -> T:
        return self._in(self._begun(link, who, is_counted=link != RESET), play, self)

    def wait(self, play: Callable[[Step], None]) -> None:
        super().wait(partial(self._in, self._now, play))

    def took(self, option: str) -> None:
        if self._to_come <= 0:
            self.amounts[self._cells[0, What.OPTION, option, ""] * AMOUNTS] += 1

    def _action(
        self, action: Callable[..., Outcome], who: str | None, play: Callable[[], Outcome]
    ) -> Outcome:
        if action not in self._links:
            return play()
        outer = self._now
        self._now = call = self._begun(self._links[action], who)
        try:
            outcome = play()
        except Refused:
            self._take_back()
            raise
        finally:
            self._now = outer
        self._ended([call], outcome)
        return outcome

    def _begun(self, link: str, who: str | None, is_counted: bool = True) -> _Call:
        cell = self._cells[self._now[0], What.CALL, link, self._kind(who)]
        is_counted = is_counted and self._to_come <= 0
        self.amounts[cell * AMOUNTS] += is_counted
        return cell, is_counted

    def _take_back(self) -> None:
        cell, is_counted = self._now
        self.amounts[cell * AMOUNTS] -= is_counted

    def _ended(self, calls: list[_Call], outcome: Outcome) -> None:
        if isinstance(outcome, Paused):
            self._paused[id(outcome.frames[-1].scope)][2].extend(calls)
        elif outcome is not None:
            for cell, is_counted in calls:
                self.amounts[cell * AMOUNTS + (1 if outcome else 2)] += is_counted

    def _in(self, call: _Call, play: Callable[..., T], *given: object) -> T:
        outer, self._now = self._now, call
        try:
            return play(*given)
        finally:
            self._now = outer

    def _frame(self, *given: Any, **named: Any) -> Frame:
        frame = super()._frame(*given, **named)
        self._paused[id(frame.scope)] = frame.scope, self._now, []
        return frame

    def _call(self, frame: Frame, *outcome: Outcome) -> Outcome:
        _, call, ending = self._paused.pop(id(frame.scope), (None, _ROOT, []))
        result = self._in(call, super()._call, frame, *outcome)
        self._ended(ending, result)
        return result

    @property
    def _to_come(self) -> int:
        """How many of the past events have yet to be made. Each step has a new list of events."""
        return self._past - len(self.events) if self.events is self._first_events else -1

    def _kind(self, who: str | None) -> str:
        return self.rules.cast.kind(self, who) if who and who in self.slices[CAST] else ""

    def _count_event(self, cell: Key, which: int, amount: int = 1) -> None:
        if amount and self._to_come < 0:
            self.amounts[self._cells[cell] * AMOUNTS + which] += amount

    def _count_flow(self, name: str, whose: str | None, by: int) -> None:
        self._count_event((self._now[0], What.FLOW, name, self._kind(whose)), by < 0, abs(by))

    def _count_counter(self, amount: str, event: CounterChanged | CounterStarted) -> None:
        self._count_flow(event.counter, event.actor, getattr(event, amount))

    def _count_row(self, event: TableRead) -> None:
        self._count_event((0, What.ROW, event.table, str(event.entry)), 0)

    def _count_check(self, tried: str, event: Any) -> None:
        for which in (0, 1 if event.success else 2):
            self._count_event(
                (0, What.CHECK, getattr(event, tried), self._kind(event.actor)), which
            )

    def _read_again(self, one: Quantity, event: Event) -> None:
        roles, cast = (
            [getattr(event, one) for one in ROLES if hasattr(event, one)],
            self.slices[CAST],
        )
        named = (who for who in roles or cast if who in cast)  # a recruit is read on joining
        for who in named if one.is_personal else [""]:
            now = self._reading(one, who)
            self._count_flow(one.name, who, now - self._last_read[one.name, who])
            self._last_read[one.name, who] = now

    def _reading(self, one: Quantity, who: str) -> int:
        return int(one.read(self, who) if one.is_personal else one.read(self))
