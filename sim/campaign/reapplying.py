"""Playing on from a point, and taking a branch's later inputs again while they stay legal."""

from collections import Counter, deque
from collections.abc import Callable

from forklore.events.errors import ForkloreError
from forklore.sim.campaign.inputs import Given, Inputs, InputStep
from forklore.sim.campaign.recorder import Recorder
from forklore.sim.engine.answers import RECOMPUTED
from forklore.sim.engine.clock import ActionRequested, SeedChanged, SettingsChanged
from forklore.sim.engine.dealer import Asker, Key
from forklore.sim.engine.game import Game, Played
from forklore.sim.engine.requests import Answered, ImpossibleAnswer, Request

_PEOPLE = ("person", "import")


class BadAnswer(ForkloreError):
    """An answer that was typed for this very command cannot be used."""


class Reapplier:
    """When something that people did is no longer legal, a fork leaves out all that they did after
    it. A `faithful` replay, as for `amend`, leaves out only that, and rolls no die anew for them.
    """

    def __init__(
        self, game: Game, recorder: Recorder, inputs: Inputs, faithful: bool = False
    ) -> None:
        self.game = game
        self.notes: list[str] = []
        self.people_stopped = False
        self.own_changes: set[str] = set()
        self._recorder = recorder
        self._faithful = faithful
        self._steps = deque(inputs.steps)
        self._answers = dict(inputs.answers)
        self._present = inputs.present
        self._typed = {
            g.seq: g for given in inputs.all_answers for g in given.values() if g.typed is not None
        }
        game.dealer.outside = self._answer_schedule

    @property
    def is_pending(self) -> bool:
        return bool(self._steps or self._answers)

    @property
    def owes_answers(self) -> bool:
        return bool(self._typed)

    @property
    def at_present(self) -> bool:
        straight_after = self._present.straight_after and not self.people_stopped
        return not self._steps and self._present.place.reached_by(self.game, straight_after)

    def play_step(self) -> bool:
        """Take the next input if it is due, or else a step of the schedule. False at the end."""
        if self._due():
            self._take(self._steps.popleft())
        elif self.game.ended:
            return False
        else:
            self.record(self.game.advance())
        return True

    def take_settings_here(self) -> None:
        """The parent's own changes at this very boundary go first, so that they undo no new one."""
        while self._due() and isinstance(self._steps[0].given, SettingsChanged | SeedChanged):
            self._take(self._steps.popleft())

    def record(self, played: Played) -> None:
        self._recorder.add(played, self.game)

    def finish(self) -> None:
        """Refuse a typed answer that was never asked for, and note the inputs that never came up."""
        for seq in self._typed:
            raise BadAnswer(f"event {seq} no longer comes up, so it cannot take another answer")
        for step in self._steps:
            if step.given:
                self.notes.append(f"Left out {_described(step)}: the campaign ended before it.")
        if unused := sorted(given.seq for given in self._answers.values()):
            numbers = ", ".join(map(str, unused[:8])) + (", ..." if len(unused) > 8 else "")
            self.notes.append(
                f"These answers never came up again, and were left out: event {numbers}."
            )

    def _due(self) -> bool:
        if not self._steps:
            return False
        step = self._steps[0]
        return step.place.reached_by(self.game, step.straight_after and not self.people_stopped)

    def _take(self, step: InputStep) -> None:
        if step.given is None or (self.people_stopped and isinstance(step.given, ActionRequested)):
            return
        world, progress, typed = self.game.world, self.game.progress, dict(self._typed)
        self.game.dealer.outside = self._answer_within(step)
        try:
            played = self.game.take(step.given)
        except BadAnswer:
            raise
        except ForkloreError as error:
            self.game, self._typed = Game(world, progress), typed
            self._leave_out(_described(step), error, isinstance(step.given, ActionRequested))
        else:
            self.record(played)
            self._note_if_undone(step)
        self.game.dealer.outside = self._answer_schedule

    def _note_if_undone(self, step: InputStep) -> None:
        keys = step.given.changes if isinstance(step.given, SettingsChanged) else {}
        again = self.own_changes & ({"seed"} if isinstance(step.given, SeedChanged) else set(keys))
        if again:
            what = ", ".join(sorted(again))
            self.notes.append(
                f"On day {step.place.day}, the parent's event {step.seq} changes {what} again."
            )

    def _leave_out(self, what: str, why: ForkloreError, by_people: bool) -> None:
        note = f"Left out {what}, which is no longer legal: {why}."
        if by_people and not self._faithful:
            self.people_stopped = True
            self._steps = deque(s for s in self._steps if not isinstance(s.given, ActionRequested))
            self._answers = {k: g for k, g in self._answers.items() if g.source not in _PEOPLE}
            note += " From there, the policies play."
        self.notes.append(note)

    def _answer_schedule(self, key: Key, request: Request) -> Answered | None:
        given = self._answers.pop(key, None)
        if given is None:
            return None
        try:
            return self._use(given, request)
        except ImpossibleAnswer as error:
            self._leave_out(f"the answer of event {given.seq}", error, given.source in _PEOPLE)
            return None

    def _answer_within(self, step: InputStep) -> Callable[[Key, Request], Answered | None]:
        asked: Counter[Asker] = Counter()

        def answer(key: Key, request: Request) -> Answered | None:
            asker = (key.actor, key.purpose)
            given = step.answers.get((asker, asked[asker]))
            asked[asker] += 1
            if given and (given.typed is not None or given.source not in RECOMPUTED):
                return self._use(given, request)
            if not self._faithful:
                return None
            return self._keep_rolled(step, given, key, request)

        return answer

    def _keep_rolled(
        self, step: InputStep, given: Given | None, key: Key, request: Request
    ) -> Answered | None:
        """What Forklore rolled for the table has happened too, even if its luck has since shifted."""
        if given:
            same = request.by_luck(self.game.dealer.luck(key))[0].raw == given.raw
            return None if same else request.given(given.raw, "person")
        if isinstance(step.given, ActionRequested) and step.given.action != "end-day":
            raise ImpossibleAnswer(f"it now needs an answer for {key.purpose}, which nobody gave")
        self.notes.append(
            f"On day {key.day}, {key.purpose} now falls due, and was rolled by the seed."
        )
        return None

    def _use(self, given: Given, request: Request) -> Answered:
        if given.typed is None:
            return request.given(given.raw, given.source)
        try:
            answered = request.given(request.typed(given.typed), given.source)
        except ImpossibleAnswer as error:
            raise BadAnswer(f"event {given.seq} cannot be '{given.typed}': {error}") from None
        del self._typed[given.seq]
        return answered


def _described(step: InputStep) -> str:
    what = step.given.action if isinstance(step.given, ActionRequested) else "a change of settings"
    return f"event {step.seq} ({what}, day {step.place.day})"
