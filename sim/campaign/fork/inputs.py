"""Gathering a branch's inputs (actions, changes of settings, answers) for another to apply again.

The log does not say where in the story an answer was given. Playing its step again does.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import Literal, NamedTuple, cast

from attrs import Factory, define

from forklore.events.envelope import Event, Record
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.steps import by_step
from forklore.sim.engine.chance.answers import (
    ANSWER_TYPES,
    RECOMPUTED,
    Answer,
    DiceRolled,
    Raw,
    Source,
)
from forklore.sim.engine.chance.dealer import Asker, Key
from forklore.sim.engine.chance.requests import Answered, ImpossibleAnswer, Request
from forklore.sim.engine.core.clock import ActionRequested, ScheduleAdvanced
from forklore.sim.engine.core.trail import Level, Spot, Trail
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import INPUTS, Game, Input, Played
from forklore.sim.systems.blocks.basics import imported

_PLACED = (*ANSWER_TYPES, ScheduleAdvanced.event_type)


class Given(NamedTuple):
    """An answer from the log, or else one `typed` just now, which must be used or refused.

    It has no `key` if today's rules no longer ask for it, and an imported roll may have none.
    """

    seq: int
    answer: Answer
    source: Source
    key: Key | None = None
    typed: str | None = None

    @property
    def raw(self) -> Raw:
        return self.answer.raw


class Place(NamedTuple):
    """A step boundary: on a `day`, `after` these steps since the last input.

    It may be `within` a long action.
    """

    day: int = 0
    after: tuple[Hashable, ...] = ()
    within: bool = False


@define
class InputStep:
    """`straight_after` says that the schedule did not move between the last input and this one.

    Its `answers` are those of the whole action, however many steps that took, by their spots within
    it. If it `is_reworded`, it has `renamed` some of those, and may end `more_days`.
    """

    seq: int
    given: Input | None
    place: Place
    straight_after: bool
    answers: dict[Spot, Given] = Factory(dict)
    is_reworded: bool = False
    renamed: dict[Spot, Spot] = Factory(dict)
    more_days: int = 0

    @property
    def root(self) -> Level:
        return Level(("asked", self.seq))


@define
class Inputs:
    """`answers` are those of the schedule's steps, but for the `recomputed` ones that the seed or a
    policy gave. `present` is where the branch stands.
    """

    steps: list[InputStep]
    answers: dict[Spot, Given]
    present: InputStep
    recomputed: dict[Spot, Given] = Factory(dict)

    @property
    def all_answers(self) -> list[dict[Spot, Given]]:
        return [self.answers, *(step.answers for step in self.steps)]

    def retype(self, seq: int, text: str, source: Source) -> None:
        for answers in self.all_answers:
            for spot, given in answers.items():
                if given.seq == seq:
                    answers[spot] = given._replace(source=source, typed=text)


def day_root(day: int) -> Level:
    return Level(("day", day))


def play_on_trail(game: Game, root: Level, given: Input | None = None) -> tuple[Played, Hashable]:
    """Play an input, or else the next step. Also gives a name for it that other branches share."""
    trail = game.step.trail
    assert trail
    trail.start_step(root, len(game.step.clock.under_way))
    played = game.take(given) if given else game.advance()
    name = trail.end_step()
    if game.step.day != played.day and not trail.paused:
        trail.forget()
    return played, name


def gather(
    cursor: Cursor, records: Iterable[Record], keep: Collection[int] = (), every_day: bool = False
) -> Inputs:
    """The inputs among `records`, which follow `cursor`. Answers numbered in `keep` count too.

    Days of a simulation that have none are passed over, unless it is to play `every_day`.
    """
    gatherer = _Gatherer(cursor, keep)
    every_day = every_day or cursor.clock.open_ended
    for _, same_day in groupby(by_step(records), key=lambda step: step[0].day):
        steps = list(same_day)
        if every_day or gatherer.is_in_action or any(map(gatherer.has_input, steps)):
            for step in steps:
                gatherer.play(step)
        else:
            gatherer.pass_over(steps)
    return gatherer.inputs()


def origins(cursor: Cursor, records: Iterable[Record]) -> Iterator[Literal["input", "schedule"]]:
    """Where each step came from, but for the later turns of a long action."""
    for step in by_step(records):
        if cursor.rules.decoder.kind(step[0]) in INPUTS:
            yield "input"
        elif not cursor.clock.under_way:
            yield "schedule"
        for record in step:
            cursor.feed(record)


class _Gatherer:
    def __init__(self, cursor: Cursor, keep: Collection[int]) -> None:
        self._cursor = cursor
        self._keep = keep
        self._trail = Trail()
        self._game: Game | None = None
        self._asked: dict[Level, InputStep] = {}
        self._answers: dict[Spot, Given] = {}
        self._recomputed: dict[Spot, Given] = {}
        self._since: list[Hashable] = []
        self._moved = False
        self._imported_spot: Spot | None = None

    @property
    def is_in_action(self) -> bool:
        return bool(self._trail.paused)

    def has_input(self, step: list[Record]) -> bool:
        answers = (record for record in step if record.type in ANSWER_TYPES)
        return self._cursor.rules.decoder.kind(step[0]) in INPUTS or any(
            one.seq in self._keep or one.plain["source"] not in RECOMPUTED for one in answers
        )

    def inputs(self) -> Inputs:
        present = self._step_here(self._cursor.seq + 1)
        return Inputs([*self._asked.values()], self._answers, present, self._recomputed)

    def pass_over(self, steps: list[list[Record]]) -> None:
        self._game, self._since, self._moved = None, [], True
        for step in steps:
            for record in step:
                self._cursor.feed(record)

    def play(self, records: list[Record]) -> None:
        cursor, opened, root = self._cursor, None, day_root(self._cursor.day)
        if cursor.rules.decoder.kind(records[0]) in INPUTS:
            opened = self._step_here(records[0].seq)
            root, self._since = opened.root, []
            self._asked[root] = opened
        self._moved = not opened and (self._moved or not cursor.clock.under_way)
        # An input that asks nothing and leaves nothing under way has no spots to find.
        is_plain = opened and not any(record.type in _PLACED for record in records)
        is_imported = _is_imported_roll(records, cursor.rules)
        is_known = is_imported and self._imported_spot is not None
        game = None if is_plain or is_known else self._game or cursor.game()
        events = [cursor.decode(record) for record in records]
        if opened and isinstance(events[0], INPUTS):
            opened.given = events[0]
        self._game = None
        if game:
            self._replay(game, root, opened.given if opened else None, records, events)
        if opened and is_imported:
            self._place_imported(opened, records[1].seq, cast(Answer, events[1]))
        if cursor.day != records[0].day:
            self._since = []

    def _place_imported(self, step: InputStep, seq: int, roll: Answer) -> None:
        """Every imported roll is asked at the same spot of its action, so one replay finds it."""
        if self._imported_spot is not None:
            self._trail.start_step(step.root, len(self._cursor.clock.under_way))
            self._trail.here += self._imported_spot
            self._keep_at(
                self._trail.spot_of(roll.actor, roll.purpose), Given(seq, roll, roll.source)
            )
        elif self._game:
            [spot] = step.answers
            self._imported_spot = spot[:-1]

    def _replay(
        self,
        game: Game,
        root: Level,
        opener: Input | None,
        records: list[Record],
        events: list[Event],
    ) -> None:
        """Play a logged step again, to find its answers' spots.

        If changed rules play it otherwise, the next step starts from the log's world.
        """
        logged = _by_asker(records, events)
        game.step.trail, game.dealer.outside = self._trail, partial(self._answer, logged)
        with suppress(ForkloreError):
            played, name = play_on_trail(game, root, opener)
            self._game = game if played.events == events else None
            self._since += [] if opener else [name]
        for left in logged.values():
            for given in left:
                self._keep_at((root, Level(("not asked", given.seq))), given)

    def _step_here(self, seq: int) -> InputStep:
        place = Place(self._cursor.day, tuple(self._since), bool(self._cursor.clock.under_way))
        return InputStep(seq, None, place, not self._moved)

    def _answer(
        self, logged: dict[Asker, deque[Given]], key: Key, request: Request
    ) -> Answered | None:
        spot = self._trail.spot_of(key.actor, key.purpose)
        if left := logged.get((key.actor, key.purpose)):
            self._keep_at(spot, (given := left.popleft())._replace(key=key))
            with suppress(ImpossibleAnswer):
                return request.given(given.raw, given.source)
        return None

    def _keep_at(self, spot: Spot, given: Given) -> None:
        if step := self._asked.get(spot[0]):
            step.answers[spot[1:]] = given
        elif given.source not in RECOMPUTED or given.seq in self._keep:
            self._answers[spot] = given
        else:
            self._recomputed[spot] = given


def _is_imported_roll(step: list[Record], rules: Rulebook) -> bool:
    """Just as an importer makes it: with no role or condition, and no rule reacting to it."""
    if [record.type for record in step] != [ActionRequested.event_type, DiceRolled.event_type]:
        return False
    if (request := step[0].plain)["action"] != imported.ACTION:
        return False
    return set(request["arguments"]).issubset(rules.action(imported.ACTION).parameters)


def _by_asker(records: list[Record], events: list[Event]) -> dict[Asker, deque[Given]]:
    logged: dict[Asker, deque[Given]] = defaultdict(deque)
    for record, event in zip(records, events, strict=True):
        if isinstance(event, Answer):
            logged[event.actor, event.purpose].append(Given(record.seq, event, event.source))
    return logged
