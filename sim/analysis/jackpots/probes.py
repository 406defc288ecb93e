"""Runs in which rare answers are forced, to see how far a metric can go.

A rule gets all its chance through requests, so this works on rules that cannot be read. A step is
played again with each answer to a request, and what that brings up is tried in its turn.
"""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count, islice, product, starmap
from pathlib import Path
from traceback import walk_stack
from typing import Any, NamedTuple, TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.engine.chance.dealer import Key
from forklore.sim.engine.chance.requests import (
    TOTAL,
    Answered,
    Request,
    RollRequest,
)
from forklore.sim.engine.core.actions import RuleFailed
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.measures.asked import GIVEN
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.every_way import ENUMERATED
from forklore.sim.engine.play.game import Game, Progress

RAREST = 1e-9
"""Nothing more is forced in a run that is less likely than this."""

_PLAIN_RUNS = 20
_IN_A_DAY = 8
"""Requests for one purpose that are told apart."""

_AT_EACH_END = 500
"""Of the answers to a request that has more."""

_Answer: TypeAlias = tuple[Any, float]
"""What the rule sees, and its chance."""


class Ending(NamedTuple):
    """`how` tells what was forced."""

    metrics: Mapping[str, Any]
    how: tuple[str, ...]


class _Streak(NamedTuple):
    """Requests for this purpose, or for any, get their first answer or their last."""

    purpose: str | None
    end: int


class _Probe(NamedTuple):
    """A step's start, the answers to force from there on, and the chance of all that was forced."""

    world: World
    progress: Progress
    forced: Mapping[Key, Any] = {}
    chance: float = 1.0
    how: tuple[str, ...] = ()
    streak: _Streak | None = None


class _Total(int):
    """A die's total, which notes the numbers that it is held against."""

    held_against: list[int]

    @staticmethod
    def _noting(test: Callable[[int, Any], bool]) -> Any:
        def compare(total: "_Total", other: object) -> bool:
            if type(other) is int:
                total.held_against.append(other)
            return test(int(total), other)

        return compare

    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(
        _noting, (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
    )
    __hash__ = int.__hash__


class _Asked(NamedTuple):
    """A request that was left to luck. `where` names it for people."""

    key: Key
    request: Request
    where: str
    held_against: list[int]

    @property
    def kind(self) -> tuple[str, str]:
        request = self.request
        return request.purpose, request.dice.text if type(request) is RollRequest else ""

    def forcing(self, probe: _Probe, answers: Iterable[_Answer]) -> Iterator[_Probe]:
        for seen, chance in answers:
            shown = seen[0] if type(self.request) is RollRequest else seen
            yield probe._replace(
                forced={**probe.forced, self.key: seen},
                chance=probe.chance * chance,
                how=(*probe.how, f"{self.where} gives {shown}"),
            )


class Probes:
    """`endings` are those that one plain run and about so many more `events` reach.

    Each lead gets a like share of those, and the one with the rarest answer goes first.
    """

    def __init__(self, start: StartingPoint, events: int) -> None:
        self.endings: list[Ending] = []
        self._files = {str(file) for file in start.files}
        self._leads: list[tuple[int, float, int, Iterator[_Probe]]] = []
        self._order = count()
        self._tried: set[object] = set()
        self._spent = 0
        games = map(start.game, range(_PLAIN_RUNS))
        plain = (_Probe(game.world, game.progress) for game in games)
        with suppress(ForkloreError):
            self._play(next(plain))
        self._follow(plain, 1.0)
        limit = self._spent + events
        while self._leads and self._spent < limit:
            spent, chance, order, lead = heappop(self._leads)
            before = self._spent
            with suppress(ForkloreError):
                if not (probe := next(lead, None)):
                    continue
                self._play(probe)
            heappush(self._leads, (spent + self._spent - before, chance, order, lead))

    def _follow(self, lead: Iterator[_Probe], chance: float) -> None:
        heappush(self._leads, (0, chance, next(self._order), lead))

    def _is_new(self, *what: object) -> bool:
        is_new = what not in self._tried
        self._tried.add(what)
        return is_new

    def _play(self, probe: _Probe) -> None:
        """It stops where an earlier run has been, with the same luck to come."""
        game = Game(probe.world, probe.progress)
        while not game.ended:
            leads, is_forced = len(self._leads), bool(probe.forced)
            probe = self._step(game, probe)
            now = probe.progress
            if not (probe.streak or self._is_new(probe.world, now.seed, now.counts)):
                return
            if is_forced and len(self._leads) > leads and not game.ended:
                # What it has brought up takes a step to try, and the rest of the run may be long.
                self._follow(iter([probe]), 1.0)
                return
        measured = Rulebook.of(probe.world).metrics.of(probe.world, with_parts=True)
        if measured.get(GIVEN, True):
            self.endings.append(Ending(measured, probe.how))

    def _step(self, game: Game, probe: _Probe) -> _Probe:
        """Gives the probe as it stands afterwards."""
        asked: list[_Asked] = []
        forced, how = dict(probe.forced), dict.fromkeys(probe.how)
        chance, streak = probe.chance, probe.streak

        def answer(key: Key, request: Request) -> Answered:
            nonlocal chance
            is_in_streak = streak and streak.purpose in (None, key.purpose) and chance > RAREST
            if streak and is_in_streak and key not in forced and (answers := _answers(request)):
                forced[key], odds = answers[streak.end]
                chance *= odds
                how[f"{self._where(request)} comes out {'high' if streak.end else 'low'}"] = None
            if key in forced and _can_give(request, forced[key]):
                return ENUMERATED, forced[key]
            event, seen = request.by_luck(game.dealer.luck(key))
            asked.append(_Asked(key, request, self._where(request), []))
            if _totals(request):
                seen = (total := _Total(seen[0]),)
                total.held_against = asked[-1].held_against
            return event, seen

        game.dealer.outside = answer
        self._spent += 1
        try:
            self._spent += len(game.advance().events)
        except Exception as error:
            # A rule that fails on so rare a path gives no figure, and no seed could show its fault.
            raise RuleFailed(str(error)) from error
        if chance <= RAREST:
            return _Probe(game.world, game.progress, {}, chance, (*how,))
        self._branch(_Probe(probe.world, probe.progress, forced, chance, (*how,)), asked)
        return _Probe(game.world, game.progress, {}, chance, (*how,), streak)

    def _branch(self, probe: _Probe, asked: list[_Asked]) -> None:
        """A request is known by its kind, its place among the like in its step, and that in its day."""
        alike, so_far = Counter(one.kind for one in asked), Counter[tuple[str, str]]()
        for one in asked:
            so_far[one.kind] += 1
            place = one.kind, so_far[one.kind], alike[one.kind], min(one.key.earlier, _IN_A_DAY)
            if self._is_new(place):
                is_roll = type(one.request) is RollRequest
                rarest = 1 if is_roll else min(odds for _, odds in _answers(one.request))
                self._follow(one.forcing(probe, _ends_first(one.request)), probe.chance * rarest)
            if self._is_new(one.kind):
                streaks = starmap(_Streak, product((one.key.purpose, None), (-1, 0)))
                self._follow((probe._replace(streak=streak) for streak in streaks), 1.0)
            totals = _totals(one.request)
            for number in one.held_against:
                if self._is_new(place, number):
                    near = (total for total in (number, number - 1, number + 1) if total in totals)
                    answers = [((total,), 1 / len(totals)) for total in near]
                    self._follow(one.forcing(probe, answers), probe.chance / len(totals))

    def _where(self, request: Request) -> str:
        """With its line, if a user's own code asks."""
        for frame, line in walk_stack(None) if self._files else ():
            if (file := frame.f_code.co_filename) in self._files:
                return f"'{request.purpose}' ({Path(file).name}, line {line})"
        return f"'{request.purpose}'"


def _totals(request: Request) -> range:
    """Those of a single die, which may be too many to list. Any other request has none."""
    if type(request) is RollRequest and request.dice.one_die and request.readings == TOTAL:
        faces, bonus = request.dice.one_die
        return range(faces.start + bonus, faces.stop + bonus)
    return range(0)


def _answers(request: Request) -> list[_Answer]:
    """From the lowest to the highest. There are none for a roll that can go too many ways."""
    if totals := _totals(request):
        ends = dict.fromkeys([*totals[:_AT_EACH_END], *totals[-_AT_EACH_END:]])
        return [((total,), 1 / len(totals)) for total in ends]
    try:
        outcomes = list(islice(request.outcomes(), 100 * _AT_EACH_END))
    except ForkloreError:
        return []
    del outcomes[_AT_EACH_END:-_AT_EACH_END]
    return [(seen, float(chance)) for seen, chance in outcomes]


def _can_give(request: Request, seen: Any) -> bool:
    """Once an earlier answer is changed, another request may come in the place of a forced one."""
    if totals := _totals(request):
        return type(seen) is tuple and len(seen) == 1 and type(seen[0]) is int and seen[0] in totals
    return any(seen == possible for possible, _ in _answers(request))


def _ends_first(request: Request) -> Iterator[_Answer]:
    """The rarest first, and among equals those furthest from the middle. One alone is no lead."""
    if len(answers := _answers(request)) < 2:
        return
    middle = (len(answers) - 1) / 2
    for at in sorted(range(len(answers)), key=lambda at: (answers[at][1], -abs(at - middle))):
        yield answers[at]
