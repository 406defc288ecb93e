"""Playing on from a point, and taking a branch's later inputs again, each at its place in the story."""

from collections import Counter, deque
from collections.abc import Hashable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, cast

from forklore.events.errors import ForkloreError
from forklore.sim.campaign.fork.inputs import Given, Inputs, InputStep, day_root, play_on_trail
from forklore.sim.campaign.play.typed_dice import raw_of
from forklore.sim.campaign.stored.writer import LogWriter
from forklore.sim.campaign.words import whose_answer
from forklore.sim.engine.chance.answers import FORKLORES, RECOMPUTED, Answer
from forklore.sim.engine.chance.dealer import Key
from forklore.sim.engine.chance.requests import Answered, ImpossibleAnswer, Request
from forklore.sim.engine.core.clock import ActionRequested, SeedChanged, SettingsChanged
from forklore.sim.engine.core.trail import Level, Spot, Trail
from forklore.sim.engine.play.game import Game, Played
from forklore.sim.systems.blocks.basics import imported

_MOST_NEW_NOTED = 12


class BadAnswer(ForkloreError):
    """An answer that was typed for this very command cannot be used."""


class _Asked(NamedTuple):
    """A request made in the present step: its answer's index among the events, and the parent's answer."""

    at: int
    given: Given | None
    impossible: str | None = None


class Reapplier:
    """An answer is used where it was given, or else left out. Forklore gives any that nobody gave.

    When an action is no longer legal, a fork leaves out all that people did after it. One that
    `is_correction`, as for `amend`, leaves out only that, and also keeps what Forklore rolled for a table.
    """

    def __init__(
        self, game: Game, writer: LogWriter | None, inputs: Inputs, is_correction: bool = False
    ) -> None:
        self.game = game
        self.notes: list[str] = []
        self.retyped: dict[int, Answer] = {}
        self.people_stopped = False
        self.own_changes: set[str] = set()
        self._writer = writer
        self._is_correction = is_correction
        self._steps = deque(inputs.steps)
        self._answers = dict(inputs.answers)
        self._present = inputs.present
        self._recomputed = inputs.recomputed
        self._is_table = game.step.clock.open_ended or any(
            given.source == "person" and given.typed is None for given in inputs.answers.values()
        )
        self._typed = {
            g.seq for given in inputs.all_answers for g in given.values() if g.typed is not None
        }
        # People's actions that are under way, each with the answers that have yet to come up.
        self._actions: dict[Level, tuple[InputStep, dict[Spot, Given]]] = {}
        self._asked: dict[Spot, _Asked] = {}
        self._played: Counter[Hashable] = Counter()
        self._plan: tuple[int, int] | None = None
        self._days_later = 0
        self._left_out: list[tuple[Given, str]] = []
        self._new: list[tuple[int, Answer]] = []
        self._follow(game, Trail(), self._asked)

    @property
    def is_pending(self) -> bool:
        return bool(self._steps or self._answers or any(left for _, left in self._actions.values()))

    @property
    def owes_answers(self) -> bool:
        return bool(self._typed)

    @property
    def at_present(self) -> bool:
        return not self._steps and self._is_reached(self._present)

    def play_step(self) -> bool:
        """Take the next input if it is due, or else a step of the schedule. False at the end."""
        if self._steps and self._is_reached(self._steps[0]):
            self._take(self._steps.popleft())
        elif self.game.ended:
            return False
        elif self.is_pending or self._is_correction or self._is_table or self._actions:
            self._advance()
        else:
            self.let_go()
            self._record(self.game.advance())
        return True

    def let_go(self) -> None:
        """From here on, the seed and the policies give every answer."""
        self.game.step.trail = self.game.dealer.outside = None

    def take_settings_here(self) -> None:
        """The parent's own changes at this very boundary go first, so that they undo no new one."""
        while (
            self._steps
            and isinstance(self._steps[0].given, SettingsChanged | SeedChanged)
            and self._is_reached(self._steps[0])
        ):
            self._take(self._steps.popleft())

    def finish(self) -> None:
        """Refuse a typed answer that was never asked for, and note all that was left out or new."""
        self.let_go()
        for seq in sorted(self._typed):
            raise BadAnswer(f"event {seq} no longer comes up, so it cannot take another answer")
        for step in self._steps:
            if step.given:
                self.notes.append(f"Left out {_described(step)}: the campaign ended before it.")
            self._leave_answers(step.answers)
        for left in (self._answers, *(left for _, left in self._actions.values())):
            self._leave_answers(left)
        view = self.game.step
        for given, why in sorted(self._left_out, key=lambda one: one[0].seq):
            what = whose_answer(given.answer, view, f"was event {given.seq}")
            self.notes.append(f"Left out {what}: {why}.")
        for seq, answer in self._new[:_MOST_NEW_NOTED]:
            what = whose_answer(answer, view, f"event {seq}")
            self.notes.append(f"Nobody had made {what}, so it is Forklore's.")
        if more := [seq for seq, _ in self._new[_MOST_NEW_NOTED:]]:
            self.notes.append(f"Forklore made {len(more):,} more, from event {more[0]} on.")

    def _follow(self, game: Game, trail: Trail, asked: dict[Spot, _Asked]) -> None:
        game.step.trail, game.dealer.outside = trail, partial(self._answer, game, trail, asked)

    def _is_reached(self, step: InputStep) -> bool:
        place, game = step.place, self.game
        is_straight = step.straight_after and not self.people_stopped
        if not is_straight and self._day(game) != place.day:
            return self._day(game) > place.day
        under_way = bool(game.step.clock.under_way)
        if under_way and not place.within:
            return False
        if is_straight and not under_way:
            return True
        if not self._plan or self._plan[0] != game.steps:
            self._plan = game.steps, self._steps_before(step, is_straight)
        return not self._plan[1]

    def _steps_before(self, step: InputStep, is_straight: bool) -> int:
        """How many steps lead to the last that the parent had before this input, found by trial.

        Counting the parent's would not do, since turns may have come or gone.
        """
        ahead, trail = Counter(step.place.after) - self._played, self.game.step.trail
        if not ahead or not trail:
            return 0
        game, last = Game(self.game.world, self.game.progress), 0
        asked: dict[Spot, _Asked] = {}
        self._follow(game, trail.fork(), asked)
        while ahead and not game.ended and (game.step.clock.under_way or not is_straight):
            day, number, name = game.step.day, game.steps + 1 - self.game.steps, None
            with suppress(ForkloreError):  # if that step is played for good, it is raised then
                _, name = play_on_trail(game, day_root(self._day(game)))
            if game.step.day != day and not is_straight:
                break
            if name in ahead or any(g and g.seq < step.seq for _, g, _ in asked.values()):
                last = number
            if name is None:
                break
            asked.clear()
            ahead[name] -= 1
            if ahead[name] <= 0:
                del ahead[name]
        return last

    def _day(self, game: Game) -> int:
        """The parent's number for this day, which differs once an `end-day` is amended."""
        return game.step.day - self._days_later

    def _advance(self) -> None:
        plan, steps = self._plan, self.game.steps
        played, name = play_on_trail(self.game, day_root(self._day(self.game)))
        self._settle(played)
        self._played[name] += 1
        self._plan = (steps + 1, plan[1] - 1) if plan and plan[0] == steps and plan[1] else None
        if self.game.step.day != played.day:
            self._played.clear()

    def _take(self, step: InputStep) -> None:
        self._played.clear()
        self._plan = None
        if step.given is None:
            self._leave_answers(step.answers, "its action is dropped")
            return
        # Noting the progress copies the day's counts, and a day may hold 100,000 imported rolls.
        is_sure = getattr(step.given, "action", None) == imported.ACTION and not self.game.ended
        progress = None if is_sure else self.game.progress
        world, trail = self.game.world, cast(Trail, self.game.step.trail)
        self._actions[step.root] = step, dict(step.answers)
        try:
            played, _ = play_on_trail(self.game, step.root, step.given)
        except BadAnswer:
            raise
        except ForkloreError as error:
            if _is_corrected(step):
                change = "change" if step.is_reworded else "answer"
                raise BadAnswer(
                    f"with that {change}, {_described(step)} is not legal: {error.cause}"
                ) from error
            if progress is None:
                raise
            self.game = Game(world, progress)
            self._asked.clear()
            self._follow(self.game, trail, self._asked)
            del self._actions[step.root]
            self._leave_out(step, error)
        else:
            self._days_later += step.more_days
            self._settle(played)
            self._note_if_undone(step)

    def _record(self, played: Played) -> None:
        if self._writer:
            self._writer.add(played, self.game)

    def _settle(self, played: Played) -> None:
        """A step has been played for good, so its answers are used up."""
        self._record(played)
        for spot, (at, given, impossible) in self._asked.items():
            action, answer = self._actions.get(spot[0]), cast(Answer, played.events[at])
            if action:
                action[1].pop(spot[1:], None)
            else:
                self._answers.pop(spot, None)
            if given and given.typed is not None:
                self._typed.remove(given.seq)
                self.retyped[given.seq] = answer
            if given and impossible and given.source not in FORKLORES:
                self._left_out.append((given, impossible))
            is_new = (impossible or not given) and answer.source in RECOMPUTED
            is_noted = (action or self._is_correction or self._is_table) and not self.people_stopped
            if is_new and is_noted and self._writer:
                self._new.append((self._writer.seq - len(played.events) + at + 1, answer))
        self._asked.clear()
        under_way = {spot[0] for spot in cast(Trail, self.game.step.trail).paused}
        for root in self._actions.keys() - under_way:
            self._leave_answers(self._actions.pop(root)[1])

    def _note_if_undone(self, step: InputStep) -> None:
        keys = step.given.changes if isinstance(step.given, SettingsChanged) else {}
        again = self.own_changes & ({"seed"} if isinstance(step.given, SeedChanged) else set(keys))
        if again:
            what = ", ".join(sorted(again))
            self.notes.append(
                f"On day {step.place.day}, the parent's event {step.seq} changes {what} again."
            )

    def _leave_out(self, step: InputStep, why: ForkloreError) -> None:
        note = f"Left out {_described(step)}, which is no longer legal: {why.cause}."
        self._leave_answers(step.answers, "its action is no longer legal")
        if isinstance(step.given, ActionRequested) and not self._is_correction:
            self.people_stopped = True
            self._steps = deque(s for s in self._steps if not isinstance(s.given, ActionRequested))
            self._answers = {
                spot: given
                for spot, given in self._answers.items()
                if given.source == "override" or given.seq < step.seq
            }
            note += " From there, the policies play."
        self.notes.append(note)

    def _leave_answers(self, left: dict[Spot, Given], why: str = "it no longer comes up") -> None:
        self._left_out += [(given, why) for given in left.values() if given.source not in FORKLORES]

    def _answer(
        self, game: Game, trail: Trail, asked: dict[Spot, _Asked], key: Key, request: Request
    ) -> Answered | None:
        """It changes nothing but `asked`, since the step may be a trial, or prove illegal."""
        spot, at = trail.spot_of(key.actor, key.purpose), len(game.step.events)
        if action := self._actions.get(spot[0]):
            step, left = action
            was = (spot[0], *step.renamed.get(spot[1:], ()))
            spot = was if spot[1:] not in left and was[1:] and was not in asked else spot
            given = None if spot in asked else left.get(spot[1:])
        else:
            given = self._answers.get(spot) or self._recomputed.get(spot)
        if spot in asked:  # its die has gone to whoever now has that part
            spot = (*spot, Level("again"))
        asked[spot] = _Asked(at, given)
        if not given:
            return None
        if given.typed is not None:
            try:
                return request.given(raw_of(given.typed, request), given.source)
            except ImpossibleAnswer as error:
                raise BadAnswer(f"event {given.seq} cannot be '{given.typed}': {error}") from error
        source = given.source
        if source in RECOMPUTED:
            # What Forklore rolled for a table has happened too, even if its luck has since shifted.
            stands = self._is_correction and (action or self._is_table)
            if not stands or request.by_luck(game.dealer.luck(key))[0].raw == given.raw:
                return None
            source = "kept"
        try:
            return request.given(given.raw, source)
        except ImpossibleAnswer as error:
            asked[spot] = _Asked(at, given, str(error))
            return None


def _described(step: InputStep) -> str:
    what = step.given.action if isinstance(step.given, ActionRequested) else "a change of settings"
    return f"event {step.seq} ({what}, day {step.place.day})"


def _is_corrected(step: InputStep) -> bool:
    return step.is_reworded or any(given.typed is not None for given in step.answers.values())
