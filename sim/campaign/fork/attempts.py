"""Whether a roll succeeded, and the nearest answer with which it would have gone the other way.

A script logs no verdict, so the action that made the roll is played again with each other answer.
Where none turns how the action ends, a roll goes by whether it reached its target, if it had one.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, TypeAlias

from forklore.events.envelope import Event
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.fork.targets import targets
from forklore.sim.campaign.stored.steps import by_step
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.campaign.verify.rerun import rerun_step
from forklore.sim.campaign.words import as_test
from forklore.sim.dice.neighbours import neighbours
from forklore.sim.engine.chance.answers import (
    RECOMPUTED,
    Answer,
    ChanceTaken,
    DiceRolled,
    Raw,
)
from forklore.sim.engine.chance.dealer import Asker, Dealer, Key
from forklore.sim.engine.chance.requests import (
    Answered,
    ChanceRequest,
    ImpossibleAnswer,
    Request,
    RollRequest,
)
from forklore.sim.engine.core.actions import Outcome
from forklore.sim.engine.core.clock import Frame
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import View
from forklore.sim.systems.blocks.basics import imported

_LONGEST = 500
"""In events. A longer action is no single attempt, and playing it for each of its rolls is slow."""

_LUCK = (DiceRolled.event_type, ChanceTaken.event_type)


class _Action:
    """One action as it was played, with all that it takes to play it again.

    `verdicts` are the events of its own that have a `success`, by their places in `events`, and
    `lines` those of its scripts that were played, each with the number of events before it.
    """

    def __init__(self, step: "_WatchedStep", play: Callable[[Step], Outcome]) -> None:
        self.play, self.world, self.scope = play, step.world, step.scope
        self.seed, self.day, self.counts = step.dealer.seed, step.dealer.day, {**step.dealer.counts}
        self.start = len(step.events)
        self.events: list[Event] = []
        self.verdicts: dict[int, Event] = {}
        self.lines: list[tuple[int, str]] = []
        self.outcome: Outcome = None

    def went_well(self, at: int) -> bool | None:
        """For whoever gave the answer at this place. What is done to them goes well if it fails."""
        if event := next((one for place, one in self.verdicts.items() if place > at), None):
            success, actor, target = (
                getattr(event, name, None) for name in ("success", "actor", "target")
            )
        else:
            success, actor, target = self.outcome, self.scope.get("actor"), self.scope.get("target")
        if not isinstance(success, bool):
            return None
        roller = getattr(self.events[at], "actor", None)
        return success != (roller is not None and roller == target != actor)

    def reached_target(self, at: int) -> bool | None:
        """None if the roll at this place is held against none."""
        roll = self.events[at]
        if not isinstance(roll, DiceRolled):
            return None
        if as_test(roll):
            return bool(roll.total)
        later = enumerate(self.events[at + 1 :], at + 1)
        alike = (n for n, one in later if getattr(one, "purpose", None) == roll.purpose)
        until, says = next(alike, len(self.events)), targets(self.world.rules).get(roll.purpose, {})
        played = ((n, says[line]) for n, line in self.lines if at <= n <= until and line in says)
        # A test begins before its own roll is made, and an arm after it.
        said = {verdict for n, verdict in played if n > at or verdict is False}
        return True if True in said else False if said == {False} else None


_Judge: TypeAlias = Callable[[_Action, int], bool | None]
_JUDGES: tuple[_Judge, ...] = (_Action.went_well, _Action.reached_target)


class _Lines(set[str]):
    """In the place of `Step.reached`, it gives each line to the action that is playing."""

    def __init__(self, step: "_WatchedStep") -> None:
        self._step = step

    def add(self, line: str) -> None:
        for action in self._step.playing[-1:]:
            action.lines.append((len(self._step.events) - action.start, line))


class _WatchedStep(Step):
    """`playing` has the actions that have begun and not ended, the innermost last."""

    def __init__(self, world: View, dealer: Dealer) -> None:
        super().__init__(world, dealer)
        self.dealer = dealer
        self.playing: list[_Action] = []
        self.reached = _Lines(self)

    def watch(self, play: Callable[[Step], Outcome]) -> _Action:
        self.playing.append(action := _Action(self, play))
        try:
            action.outcome = play(self)
        finally:
            action.events = self.events[self.playing.pop().start :]
        return action

    def emit(self, event: Event) -> None:
        if self.playing and hasattr(event, "success"):
            self.playing[-1].verdicts[len(self.events) - self.playing[-1].start] = event
        super().emit(event)

    def do(self, action: Callable[..., Outcome], /, **arguments: Any) -> Outcome:
        return self.watch(lambda step: Step.do(step, action, **arguments)).outcome

    def perform(self, action: Callable[..., Outcome], arguments: dict[str, Any]) -> Outcome:
        return self.watch(lambda step: Step.perform(step, action, arguments)).outcome

    def _call(self, frame: Frame, *outcome: Outcome) -> Outcome:
        return self.watch(lambda step: Step._call(step, frame, *outcome)).outcome


class Attempt:
    """A roll or a chance, as event `seq` has it. Nothing is played again until it is asked for."""

    def __init__(self, seq: int, request: Request, action: _Action, at: int) -> None:
        answer = action.events[at]
        assert isinstance(answer, Answer)
        self.seq, self.request, self.answer = seq, request, answer
        self._action, self._at = action, at
        self._tried: dict[Answer, _Action | None] = {}

    @cached_property
    def success(self) -> bool | None:
        """None if it decides nothing, as damage does not, or if it came out between the two."""
        if self._judge:
            return self._judge(self._action, self._at)
        # One that could not have succeeded has failed all the same.
        is_first = not any(map(_is_luck, self._action.events[: self._at]))
        if is_first and self._action.went_well(self._at) is False:
            return False
        return self._action.reached_target(self._at)

    def came_out(self, success: bool) -> bool:
        """Whether that is its `success`. It is much quicker where it is not."""
        is_likely = any(judge(self._action, self._at) is success for judge in _JUDGES)
        return is_likely and self.success is success

    def nearest(self, success: bool) -> Answer | None:
        """The least different answer that would have turned it to this."""
        if not (judge := self._judge) or self.success is success:
            return None
        return next((one for one in self._others if self._with(one, judge) is success), None)

    @cached_property
    def _judge(self) -> _Judge | None:
        """The first by which it could both succeed and fail."""
        for judge in _JUDGES:
            seen = {judge(self._action, self._at)}
            # Neither, by a target, is a case of its own, such as a critical hit.
            for other in reversed(self._others) if judge is _JUDGES[0] or None not in seen else ():
                seen.add(self._with(other, judge))
                if seen >= {True, False}:
                    return judge
        return None

    def _with(self, other: Answer, judge: _Judge) -> bool | None:
        again = self._played_with(other)
        return judge(again, self._at) if again else None

    @cached_property
    def _others(self) -> list[Answer]:
        """One for each other thing that the rule could have seen, the nearest first."""
        raws = _near(self.request, self.answer)
        distinct: dict[object, Answer] = {}
        for answer, seen in (self.request.given(raw, "override") for raw in raws):
            distinct.setdefault(seen, answer)
        return [*distinct.values()][1:]

    def _played_with(self, other: Answer) -> _Action | None:
        """Later answers are as a fork would have them: people's stand, and the rest are the seed's."""
        if other not in self._tried:
            action, given = self._action, defaultdict[Asker, deque[Answer]](deque)
            for at, event in enumerate(action.events):
                if isinstance(event, Answer):
                    given[event.actor, event.purpose].append(other if at == self._at else event)
            dealer = Dealer(action.seed, action.day, action.counts)
            dealer.outside = partial(_answer_from, given)
            step, self._tried[other] = _WatchedStep(action.world, dealer), None
            step.scope = action.scope
            with suppress(ForkloreError):
                again = step.watch(action.play)
                if again.events[self._at : self._at + 1] == [other]:
                    self._tried[other] = again
        return self._tried[other]


def attempts(timeline: Timeline, first: int, last: int) -> Iterator[Attempt]:
    """Those of events `first` to `last`, but for any that today's rules would play otherwise."""
    history = timeline.history
    start, end = history.step_around(first)[0], history.step_around(min(last, len(history)))[-1]
    cursor = timeline.cursor(start - 1)
    for records in by_step(history.read(start, end)):
        luck = {
            one.seq
            for one in records
            if one.type in _LUCK and first <= one.seq <= last and one.plain["source"] != "import"
        }
        if luck and not imported.opens(records[0]):
            game, asked = cursor.game(), list[tuple[int, Request, _Action]]()
            game.step = step = _WatchedStep(game.world, game.dealer)
            mismatch = rerun_step(game, records, partial(_note, step, asked))
            for seq, request, action in () if mismatch else asked:
                if seq in luck and len(action.events) <= _LONGEST:
                    yield Attempt(seq, request, action, seq - records[0].seq - action.start)
        for record in records:
            cursor.feed(record)


def _note(
    step: _WatchedStep, asked: list[tuple[int, Request, _Action]], seq: int, request: Request
) -> None:
    if step.playing:
        asked.append((seq, request, step.playing[-1]))


def _answer_from(given: dict[Asker, deque[Answer]], key: Key, request: Request) -> Answered | None:
    left = given[key.actor, key.purpose]
    if left and (answer := left.popleft()).source not in RECOMPUTED:
        with suppress(ImpossibleAnswer):
            return request.given(answer.raw, answer.source)
    return None


def _near(request: Request, answer: Answer) -> list[Raw]:
    """The answer itself, and then the others."""
    if isinstance(request, RollRequest) and isinstance(answer, DiceRolled):
        return [answer.faces, *(roll.faces for roll in neighbours(request.dice, answer.faces))]
    assert isinstance(request, ChanceRequest)
    results = request.lottery.results
    was = results.index(answer.raw)
    return [results[at] for at in sorted(range(len(results)), key=lambda at: abs(at - was))]


def _is_luck(event: Event) -> bool:
    return event.event_type in _LUCK
