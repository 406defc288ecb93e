"""Folding stored events into a world, and into the progress that goes beside it."""

from collections import Counter
from typing import cast

from forklore.events.envelope import Event, Record
from forklore.sim.engine.chance.answers import Answer
from forklore.sim.engine.core.clock import SeedChanged
from forklore.sim.engine.core.world import Projection, World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import Game, Progress


class Cursor(Projection):
    """The campaign as it was just after event `seq`."""

    rules: Rulebook

    def __init__(self, world: World, progress: Progress, seq: int) -> None:
        super().__init__(world.rules, world.slices)
        self.seq = seq
        self.seed = progress.seed
        self.steps = progress.steps
        self._day = progress.day
        self._events = progress.events
        self._counts = Counter({(actor, purpose): n for actor, purpose, n in progress.counts})
        # Answers change no world, so they are decoded only if someone asks for the counts.
        self._uncounted: list[Record] = []

    @property
    def progress(self) -> Progress:
        for record in self._uncounted:
            answer = cast(Answer, self.rules.decoder.decode(record))
            self._counts[answer.actor, answer.purpose] += 1
        self._uncounted.clear()
        if self._day != self.day:
            return Progress(self.seed, self.steps, self.day)
        counts = tuple((*asker, count) for asker, count in self._counts.items())
        return Progress(self.seed, self.steps, self._day, counts, self._events)

    def game(self) -> Game:
        """A game that plays on from here, which must be between two steps."""
        return Game(self.world, self.progress)

    def feed(self, record: Record) -> Event | None:
        """Move past the next event. Returns it, unless it was an answer."""
        decoder = self.rules.decoder
        kind = decoder.kind(record)
        if record.day != self._day:
            self._day, self._events = record.day, 0
            self._counts.clear()
            self._uncounted.clear()
        self.seq, self.steps = record.seq, record.step
        self._events += 1
        if issubclass(kind, Answer):
            self._uncounted.append(record)
            return None
        event = decoder.decode(record)
        self.apply(event)
        if type(event) is SeedChanged:
            self.seed = event.seed
        return event

    def decode(self, record: Record) -> Event:
        """Move past the next event, and return it whatever it is."""
        return self.feed(record) or self.rules.decoder.decode(record)
