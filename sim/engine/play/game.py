"""A campaign in memory: its world, its dealer and its count of steps."""

from collections.abc import Mapping
from typing import Any, Self, TypeAlias

from attrs import frozen

from forklore.events.envelope import Event
from forklore.events.errors import ForkloreError
from forklore.events.json_text import to_json
from forklore.events.values import Frozen
from forklore.sim.dice.syntax import DiceError
from forklore.sim.engine.chance.dealer import Dealer
from forklore.sim.engine.chance.luck import checked_seed
from forklore.sim.engine.config.versions import language_in
from forklore.sim.engine.core.actions import RuleFailed, ScriptFailed
from forklore.sim.engine.core.clock import (
    MAX_EVENTS_A_DAY,
    ActionRequested,
    CampaignStarted,
    SeedChanged,
    SettingsChanged,
)
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.changes import change_again, require_same_shape, settings_change
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.endless import require_an_end
from forklore.sim.engine.play.next_step import end_if_over, play_request, play_step

Input: TypeAlias = CampaignStarted | SettingsChanged | SeedChanged | ActionRequested
"""The events that open a step which came from outside, and not from the schedule."""

INPUTS = (CampaignStarted, SettingsChanged, SeedChanged, ActionRequested)

_LONG_DAY = 5000  # events


@frozen
class Progress:
    """What lives beside the world. All after `day` are counts for that day alone."""

    seed: int
    steps: int = 0
    day: int = 1
    counts: tuple[tuple[str | None, str, int], ...] = ()
    events: int = 0


class Played(Frozen):
    """One whole step, and the day on which it began."""

    number: int
    day: int
    events: list[Event]


class Game:
    """After an error in a step, the game is left half way through it, and must be dropped."""

    def __init__(self, world: World, progress: Progress) -> None:
        counts = {(actor, purpose): count for actor, purpose, count in progress.counts}
        self.dealer = Dealer(progress.seed, progress.day, counts)
        self.step = Step(world, self.dealer)
        self.steps = progress.steps
        self._events = progress.events if progress.day == world.day else 0
        self._next_look = _LONG_DAY

    @classmethod
    def new(cls, rules: Rulebook, seed: int) -> Self:
        """A game before its first event. Call `begin` next."""
        return cls(rules.start, Progress(checked_seed(seed)))

    @property
    def ended(self) -> bool:
        return self.step.clock.ended is not None

    @property
    def rules(self) -> Rulebook:
        return Rulebook.of(self.step)

    @property
    def world(self) -> World:
        return self.step.world

    @property
    def progress(self) -> Progress:
        day = self.step.day
        today = self.dealer.counts if self.dealer.day == day else {}
        counts = tuple((*asker, count) for asker, count in today.items())
        return Progress(self.dealer.seed, self.steps, day, counts, self._events)

    def begin(self, name: str, open_ended: bool = False) -> Played:
        rules = self.rules
        self.step.emit(
            CampaignStarted(name, self.dealer.seed, open_ended, rules.versions, rules.data)
        )
        end_if_over(self.step)
        return self._close(1)

    def advance(self) -> Played:
        """Play the next step of the schedule."""
        clock = self.step.clock
        try:
            play_step(self.step)
            if self._events >= self._next_look:
                self._look_ahead()
        except ForkloreError as error:
            if type(error) in (ForkloreError, ScriptFailed) or isinstance(error, DiceError):
                raise RuleFailed(
                    f"{error} (on day {clock.day} of seed {self.dealer.seed})"
                ) from None
            raise
        return self._close(clock.day)

    def _look_ahead(self) -> None:
        """A long day may be an endless one. Looking takes no more work than has gone into it."""
        self._next_look = 4 * self._events
        if not self.dealer.outside:  # a person may choose what no policy would
            require_an_end(self.world, self._events // 2)

    def play_out(self) -> World:
        """Play to the end, keeping no events."""
        while not self.step.clock.ended:
            self.advance()
        return self.world

    def change_settings(self, changes: Mapping[str, Any]) -> Played:
        return self._change(settings_change(self.rules, changes))

    def _change(self, change: SettingsChanged) -> Played:
        require_same_shape(self.step, change)
        self.step.emit(change)
        end_if_over(self.step)
        return self._close(self.step.day)

    def take(self, given: Input) -> Played:
        """Play a step that came from outside."""
        day = self.step.day
        if isinstance(given, CampaignStarted):
            return self.begin(given.name, given.open_ended)
        if isinstance(given, SettingsChanged):
            return self._change(
                change_again(self.rules, to_json(given.changes), language_in(given.versions))
            )
        if isinstance(given, SeedChanged):
            self.dealer.reseed(checked_seed(given.seed))
            self.step.emit(given)
        else:
            play_request(self.step, given)
        return self._close(day)

    def _close(self, day: int) -> Played:
        events, self.step.events = self.step.events, []
        self.steps += 1
        self._events += len(events)
        if self._events > MAX_EVENTS_A_DAY:
            raise RuleFailed(
                f"day {day} passed the limit of {MAX_EVENTS_A_DAY:,} events in one day"
            )
        if self.step.day != day:
            self._events = 0
        return Played(self.steps, day, events)
