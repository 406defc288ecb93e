"""Playing step by step, and asking people for each answer as it comes up."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, cast

from forklore.events.envelope import Event
from forklore.events.errors import StaleWriter
from forklore.events.storage.unfinished import read_unfinished
from forklore.events.values import freeze, thaw
from forklore.sim.campaign.play.fight import HalfStep, Onlooker
from forklore.sim.campaign.play.run import has_horizon
from forklore.sim.campaign.play.session import is_setting_up, take_typed, typed_arguments
from forklore.sim.campaign.play.unfinished import Reply, Task, Unfinished, digest
from forklore.sim.campaign.read.replay import sentence
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.campaign.stored.writer import LogWriter
from forklore.sim.campaign.words import answer_in_words, purpose_in_words
from forklore.sim.engine.chance.answers import Answer, DiceRolled, MadeUp, Raw
from forklore.sim.engine.chance.dealer import Key
from forklore.sim.engine.chance.requests import Answered, ImpossibleAnswer, Request, RollRequest
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.world import Projection, View
from forklore.sim.engine.play.game import Played


class People(Protocol):
    """Those who answer, at a terminal or in a browser."""

    def is_automatic(self, request: Request, view: View) -> bool:
        """Whether they have left such questions to Forklore."""

    def ask(self, request: Request, view: View, question: str) -> Answered | None:
        """None leaves it to the seed or the policy. To stop, it raises.

        `question` is the same whenever this very question is asked, and for no other.
        """

    def tell(self, day: int, text: str) -> None: ...

    def recall(self, day: int, answer: str) -> None:
        """An answer that they gave earlier has been used."""


class LivePlay:
    """It goes on from the answers that were saved of a half-played step, where they still fit."""

    def __init__(self, timeline: Timeline, people: People) -> None:
        history = timeline.history
        self.game = timeline.game(len(history))
        self._timeline = timeline
        self._people = people
        self._writer = LogWriter.at_end(timeline)
        self._head = history.head
        self._stored = read_unfinished(timeline.store, history.branch)
        self.unfinished = Unfinished.of(timeline, self.game.step)
        self._told = Projection(self.game.world.rules, self.game.world.slices)
        self._events: list[Event] = self.game.step.events
        self._events_told = 0
        self._task: Task | None = None
        self._place: str | None = None
        self._saved_replies: list[Reply] = []
        self._earlier: deque[Reply] = deque()
        self._replies: list[Reply] = []
        self._begun = HalfStep(self.game.world, self.game.progress)
        self.game.step.witness = self._onlooker = Onlooker()
        self.game.dealer.outside = self._answer

    @property
    def half_step(self) -> HalfStep:
        """The step being played, as far as it has got."""
        places = [one._replace(locals=dict(one.locals)) for one in self._onlooker.places]
        return self._begun._replace(events=[*self.game.step.events], places=places)

    @property
    def is_endless(self) -> bool:
        return not has_horizon(self.game.step)

    @property
    def seq(self) -> int:
        """The number of the last event of a finished step."""
        return self._writer.seq

    @property
    def has_answers(self) -> bool:
        """Whether people have answered in the step being played, or the one just finished."""
        return any(one.was_asked for one in self._replies)

    def play_step(self) -> None:
        """Play the campaign's next step."""
        game, replies = self.game, self.unfinished.replies
        clock, depth = game.step.clock, len(game.step.clock.under_way)
        for deeper in [one for one in replies if one > depth]:
            self._leave_unused(replies.pop(deeper))
        frames = [(one.stage, thaw(one.arguments), thaw(one.scope)) for one in clock.under_way]
        self._place = digest(clock.day, clock.script, clock.entry, clock.member, frames)
        self._play(game.advance, replies.setdefault(depth, []))
        self.unfinished.drop_finished(game.step)

    def play(self, name: str) -> None:
        """Play one of the unfinished tasks to its end."""
        game, task = self.game, self.unfinished.tasks[name]
        self._task = task
        if task.is_waiting:
            while is_setting_up(game.step):
                self.play_step()
            arguments = typed_arguments(game.step, task.action, task.arguments)
            request = ActionRequested(task.action, freeze(stored(arguments)))
            depth, self._place = len(game.step.clock.under_way), None
            self._play(lambda: take_typed(game, request), task.replies)
            task.depth = depth
        self.unfinished.drop_finished(game.step)
        while name in self.unfinished.tasks:
            self.play_step()

    def drop_answers(self) -> None:
        """Forget those of the step being played."""
        self._saved_replies.clear()

    def save(self) -> None:
        """Store the finished steps, and the answers that led to the question now being asked."""
        store, branch = self._timeline.store, self._timeline.history.branch
        with store.transaction():
            if (store.head(branch), read_unfinished(store, branch)) != (self._head, self._stored):
                raise StaleWriter(f"{store.path}: someone else played on '{branch}' meanwhile")
            if self.seq > self._head.seq:
                self._writer.commit()
                self._head = store.head(branch)
            if self._task:
                self._task.head = self._head.hash.hex()
            if (text := self.unfinished.text) != self._stored:
                self.unfinished.write(self._timeline)
                self._stored = text

    def _play(self, step: Callable[[], Played], saved: list[Reply]) -> None:
        self._saved_replies, self._earlier, self._replies = saved, deque(saved), []
        before, self._begun = self.seq, HalfStep(self.game.world, self.game.progress)
        self._writer.add(step(), self.game)
        self._leave_unused(self._earlier)
        saved.clear()
        if self._task and self.has_answers:
            self._task.steps.append((before, self._replies))
        self._catch_up()
        self._events, self._events_told = self.game.step.events, 0

    def _answer(self, key: Key, request: Request) -> Answered | None:
        self._catch_up()
        view = self.game.step
        roll = (request.dice.text, request.reason) if isinstance(request, RollRequest) else None
        asked = (request.actor, request.purpose, type(request).__name__, roll)
        place = digest(self._place, len(self._replies), asked)
        reply = Reply(place, digest(place, key), (self._head.seq, self._head.hash.hex()))
        if self._earlier and self._belongs(earlier := self._earlier[0], reply):
            with suppress(ImpossibleAnswer):
                answered = None if earlier.raw is None else request.given(_raw(earlier), "person")
                self._replies.append(self._earlier.popleft())
                if answered:
                    self._people.recall(view.day, earlier.words)
                return answered
        self._leave_unused(self._earlier)
        answered = None
        if not self._people.is_automatic(request, view):
            self._saved_replies[:] = self._replies
            answered = self._people.ask(request, view, reply.question)
            reply.was_asked, self.unfinished.unused = True, []
        if answered:
            raw, reply.words = answered[0].raw, _in_words(answered[0], view)
            reply.raw = raw if isinstance(raw, str) else tuple(raw)
            reply.total_only = isinstance(raw, MadeUp)
        self._replies.append(reply)
        return answered

    def _belongs(self, earlier: Reply, now: Reply) -> bool:
        """Two passes of a loop can look alike. It is the same one if it is the same roll of the
        day, or if nothing has been taken back since.
        """
        if earlier.place != now.place:
            return False
        history, (seq, last) = self._timeline.history, earlier.after
        if earlier.question == now.question or self._place is None:
            return True
        return self.seq == len(history) >= seq and history[seq].hash.hex() == last

    def _leave_unused(self, replies: list[Reply] | deque[Reply]) -> None:
        self.unfinished.unused += [one.words for one in replies if one.words]
        replies.clear()

    def _catch_up(self) -> None:
        """People should know what has happened so far in a step before they answer in it."""
        for event in self._events[self._events_told :]:
            before = self._told.world
            self._told.apply(event)
            if isinstance(event, DiceRolled) and event.source == "seed" and event.reason is None:
                self._people.tell(before.day, f"Rolled {event}.")
            elif text := sentence(event, before, self._told):
                day = before.clock.days_played if self._told.clock.ended else before.day
                self._people.tell(day, text)
        self._events_told = len(self._events)


def _raw(reply: Reply) -> Raw:
    return MadeUp(cast(tuple[int, ...], reply.raw)) if reply.total_only else cast(Raw, reply.raw)


def _in_words(answer: Answer, view: View) -> str:
    who = f"{view.name(answer.actor)}, " if answer.actor else ""
    purpose = purpose_in_words(answer.purpose, view)
    if not isinstance(answer, DiceRolled):
        given = answer_in_words(answer, view, by_name=True).removeprefix(f"{purpose}: ")
        return f"{who}{purpose}: {given}"
    faces = ", ".join(map(str, answer.faces))
    given = f"total {answer.total}" if answer.total_only else faces
    return f"{who}{answer.reason or purpose} ({answer.expression}): {given}"
