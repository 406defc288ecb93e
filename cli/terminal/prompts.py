"""The conversation of `forklore play`."""

import shlex
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from forklore import sim
from forklore.cli import options
from forklore.cli.commands.campaign.replay_why import tell
from forklore.cli.commands.campaign.show import print_state, show
from forklore.cli.importers.sheets.typed_text import dice_in
from forklore.cli.summaries import questions
from forklore.cli.terminal import output
from forklore.events.errors import ForkloreError, StaleWriter, suggest
from forklore.sim.campaign.play.live import LivePlay
from forklore.sim.campaign.play.record import record_typed
from forklore.sim.campaign.play.session import key_of
from forklore.sim.campaign.play.undo import undo_answer
from forklore.sim.campaign.read.show import state_of
from forklore.sim.campaign.stored.timeline import opened
from forklore.sim.engine.chance.requests import Answered, ChoiceRequest, ImpossibleAnswer, Request
from forklore.sim.engine.core.world import CAST, View, seen_by, sees_all
from forklore.sim.engine.loading.rulebook import Rulebook

_ANSWERS = (
    "Type the faces you rolled (3,4), a card (QH) or an option.",
    "Enter alone leaves it to Forklore, which takes the option in [brackets] if there is one.",
)
_COMMANDS = (
    "At any prompt: quit, undo, show, help, auto WHO, or do ACTION KEY=VALUE... [--dice FACES]."
)


class _Quit(Exception):
    pass


class _Interrupted(Exception):
    """A command that cannot be carried out in the middle of a step."""

    def __init__(self, words: list[str]) -> None:
        self.words = words


class Terminal:
    _live: LivePlay

    def __init__(self, db: Path, branch: str, automatic: list[str], roll: bool) -> None:
        self._db = db
        self._branch = branch
        self._automatic = automatic
        self._roll = roll
        self._day = 0
        self._last_asked_on = 0
        self._saved = 0
        self._answered_in_step = False
        self._undo_points: list[int] = []
        # The last question and what was typed to it: until it is saved, and if that failed.
        self._unsaved: tuple[str, str] | None = None
        self._held: tuple[str, str] | None = None

    def play(self) -> None:
        self._greet()
        campaign = (self._db, *options.again(branch=self._branch))
        while True:
            try:
                with opened(self._db, self._branch) as timeline:
                    self._live = LivePlay(timeline, self)
                    self._play_on(self._live)
                self._say_unused()
                return output.hint("The campaign is over. Its story", "replay", *campaign)
            except _Quit:
                return output.hint("Every answer is saved. To go on", "play", *campaign)
            except _Interrupted as interrupted:
                self._carry_out(interrupted.words)
            except StaleWriter:
                self._catch_up()

    def _greet(self) -> None:
        if sys.stdin.isatty():
            with suppress(ImportError):
                import_module("readline")  # it gives `input` the arrow keys
        with opened(self._db, self._branch) as timeline:
            present = timeline.end()
        self._automatic = [_known(who, present) for who in self._automatic]
        if not present.clock.ended:
            output.notes([*_ANSWERS, _COMMANDS])

    def _play_on(self, live: LivePlay) -> None:
        self._last_asked_on = live.game.step.day - 1
        while not live.game.ended:
            view, self._saved, self._answered_in_step = live.game.step, live.seq, False
            # With no end and no questions, the days would run away.
            is_idle = view.day > self._last_asked_on + 1 or not Rulebook.of(view).top_level.schedule
            is_begun = view.clock.begun or live.unfinished.replies_of(None, view)
            if live.is_endless and is_idle and not is_begun:
                while (text := self._prompt("Enter plays the day", view)) != "":
                    output.notes([_COMMANDS] if text else [])
                self._answered_in_step = True
            live.play_step()
            self._save()
            if self._answered_in_step or live.has_answers:
                self._undo_points.append(self._saved)

    def _save(self) -> None:
        self._live.save()
        self._unsaved = None

    def _say_unused(self) -> None:
        unused = self._live.unfinished.unused
        typed = [f"'{self._held[1]}'"] if self._held and self._held[1] else []
        if unused or typed:
            output.notes([questions.unused([*unused, *typed])])
        self._held = None
        unused.clear()

    def _catch_up(self) -> None:
        output.notes(["Someone else wrote to the campaign meanwhile. Going on from there."])
        self._held, self._unsaved = self._unsaved or self._held, None
        self._undo_points.clear()
        with opened(self._db, self._branch) as timeline:
            has_grown = len(timeline.history) > self._saved
        if has_grown:
            self._retell(self._saved + 1)

    def _carry_out(self, words: list[str]) -> None:
        try:
            if words[0] == "undo":
                self._undo()
            else:
                self._record(words[1], words[2:])
        except ForkloreError as error:
            output.error(str(error))

    def _undo(self) -> None:
        if self._answered_in_step:
            output.notes(["Took back your answers in this step."])
            return
        to = self._undo_points.pop() if self._undo_points else None
        output.notes(undo_answer(self._db, self._branch, to).notes)

    def _record(self, action: str, words: list[str]) -> None:
        flag = next((at for at, word in enumerate(words) if word.startswith("--dice")), len(words))
        dice = dice_in(" ".join(words[flag:]).removeprefix("--dice").removeprefix("="))
        first, done = record_typed(self._db, self._branch, action, words[:flag], dice)
        self._undo_points.append(first - 1)
        self._retell(first, done.events)
        output.notes(done.notes)

    def ask(self, request: Request, view: View, question: str) -> Answered | None:
        self._answered_in_step |= self._live.has_answers
        self._save()
        text = None
        if self._held and self._held[0] == question:
            text, self._held = self._held[1], None
        self._say_unused()
        while not self.is_automatic(request, view):
            if text is None:
                text = self._prompt(str(questions.question(request, view)), view, request.actor)
                continue
            try:
                answered = questions.answer(text, request, view) if text else None
            except ImpossibleAnswer as error:
                output.error(str(error))
                text = None
            else:
                self._unsaved = question, text
                return answered
        return None

    def is_automatic(self, request: Request, view: View) -> bool:
        if self._roll and not isinstance(request, ChoiceRequest):
            return True
        return any(request.actor in view.rules.cast.members(view, who) for who in self._automatic)

    def _prompt(self, question: str, view: View, asked: str | None = None) -> str | None:
        """What was typed, or None if that was a command, after which the question may be moot."""
        self._turn_to(view.day)
        self._last_asked_on = view.day
        text = _read(question)
        first, *rest = _words(text) or [""]
        match words := [first.lower(), *rest]:
            case ["quit" | "q" | "exit"]:
                raise _Quit
            case ["undo"] if self._answered_in_step:
                self._live.drop_answers()
                self._save()
                raise _Interrupted(words)
            case ["undo"] | ["do", _, *_]:
                raise _Interrupted(words)
            case ["show"]:
                self._show(view, asked)
            case ["help" | "?"]:
                output.notes([*_ANSWERS, _COMMANDS])
            case ["auto", _, *_]:
                self._leave_to_policy(" ".join(rest), view)
            case _:
                return text
        return None

    def _show(self, view: View, asked: str | None) -> None:
        """The world at this prompt, which is ahead of the log's in the middle of a step.

        Where there are secrets, the metrics are left out too, since they may read them.
        """
        with opened(self._db, self._branch) as timeline:
            logged = timeline.end()
            is_logged = sees_all(logged, asked) and state_of(logged) == state_of(view)
        if is_logged and sees_all(view, asked):
            return show(self._db, branch=self._branch)
        output.heading(f"Day {view.day}, as {view.name(asked) if asked else 'the table'} sees it")
        return print_state(state_of(seen_by(view, asked)))

    def _leave_to_policy(self, who: str, view: View) -> None:
        try:
            self._automatic.append(_known(who, view))
        except ForkloreError as error:
            output.error(str(error))
        else:
            output.notes([f"From here on, {who} is left to the policy."])

    def _retell(self, first: int, last: int | None = None) -> None:
        tell(sim.replay(self._db, branch=self._branch, first=first, last=last))

    def tell(self, day: int, text: str) -> None:
        self._turn_to(day)
        output.say(f"  {text}")

    def recall(self, day: int, answer: str) -> None:
        self._turn_to(day)
        output.say(f"{answer} (answered earlier)")

    def _turn_to(self, day: int) -> None:
        if day != self._day:
            self._day = day
            output.say()
            output.heading(f"Day {day}")


def _read(question: str) -> str:
    try:
        text = input(output.safe(f"{question}: ")).strip()
    except EOFError:
        output.say()
        raise _Quit from None
    if not sys.stdin.isatty():
        output.say(text)  # no terminal echoes it, or ends the line
    return text


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


def _known(who: str, view: View) -> str:
    known = [*view.rules.cast.known(view.rules), *view.slices[CAST]]
    for key in (key_of(who, view), who.lower()):
        if key in known:
            return key
    raise ForkloreError(f"there is no character or side '{who}'{suggest(who, known)}")
