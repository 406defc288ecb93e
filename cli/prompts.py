"""The conversation of `forklore play`."""

import shlex
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from forklore import sim
from forklore.cli import output
from forklore.cli.commands.looking import show, tell
from forklore.cli.importers.sheets import faces_in
from forklore.events.errors import ForkloreError, suggest
from forklore.sim.campaign.playing import LivePlay
from forklore.sim.campaign.recording import record_typed, undo_answer
from forklore.sim.campaign.session import key_of
from forklore.sim.campaign.timeline import opened
from forklore.sim.engine.names import CAST
from forklore.sim.engine.requests import (
    Answered,
    ChanceRequest,
    ChoiceRequest,
    DealRequest,
    DrawRequest,
    ImpossibleAnswer,
    Request,
    RollRequest,
)
from forklore.sim.engine.world import View

HELP = (
    "Type the faces that you rolled (3,4), a card (QH) or an option. Enter alone leaves it to Forklore.",
    "At any prompt: quit, undo, show, help, auto WHO, or do ACTION KEY=VALUE... [--dice FACES].",
)


class _Interrupted(Exception):
    """A command that cannot be carried out in the middle of a step."""

    def __init__(self, words: list[str]) -> None:
        self.words = words


class Terminal:
    def __init__(self, db: Path, branch: str, automatic: list[str], roll: bool) -> None:
        self._db = db
        self._branch = branch
        self._automatic = automatic
        self._roll = roll
        self._day = 0
        self._last_asked_on = 0
        self._answered_in_step = False
        self._undo_points: list[int] = []

    def play(self) -> None:
        if sys.stdin.isatty():
            with suppress(ImportError):
                import_module("readline")  # it gives `input` the arrow keys
        greeting: tuple[str, ...] = HELP
        while True:
            try:
                with opened(self._db, self._branch) as timeline:
                    live = LivePlay(timeline, self._ask, self._tell)
                    if greeting:
                        self._automatic = [_known(who, live.game.step) for who in self._automatic]
                    output.notes(() if live.game.ended else greeting)
                    greeting = ()
                    self._play_on(live)
                    output.hint("The campaign is over. Its story", "replay", self._db)
                    return
            except _Interrupted as interrupted:
                if interrupted.words[0] == "quit":
                    output.hint(
                        "Every finished step is saved. To go on",
                        "play",
                        self._db,
                        "--branch",
                        self._branch,
                    )
                    return
                self._carry_out(interrupted.words)

    def _play_on(self, live: LivePlay) -> None:
        self._last_asked_on = live.game.step.day - 1
        while not live.game.ended:
            view, saved, self._answered_in_step = live.game.step, live.saved, False
            # With no end and no questions, the days would run away.
            if (
                live.is_endless
                and not view.clock.begun
                and (view.day > self._last_asked_on + 1 or not view.rules.outline.schedule)
            ):
                while (text := self._prompt("Enter plays the day", view)) != "":
                    output.notes(HELP[1:] if text else ())
                self._answered_in_step = True
            live.play_step()
            if self._answered_in_step:
                self._undo_points.append(saved)

    def _carry_out(self, words: list[str]) -> None:
        try:
            if words[0] == "undo":
                self._undo()
            else:
                given, _, dice = " ".join(map(shlex.quote, words[2:])).partition("--dice")
                first, done = record_typed(
                    self._db, self._branch, words[1], shlex.split(given), faces_in(dice)
                )
                self._undo_points.append(first - 1)
                tell(sim.replay(self._db, branch=self._branch, first=first, last=done.events))
        except ForkloreError as error:
            output.error(str(error))

    def _undo(self) -> None:
        if self._answered_in_step:
            output.notes(["Took back your answers in this step."])
            return
        to = self._undo_points.pop() if self._undo_points else None
        output.notes(undo_answer(self._db, self._branch, to).notes)

    def _ask(self, request: Request, view: View) -> Answered | None:
        while not self._is_automatic(request, view):
            text = self._prompt(_question(request, view), view)
            if text is None:
                continue
            try:
                raw = request.typed(_spelled_out(text, request, view)) if text else None
                answered = None if raw is None else request.given(raw, "person")
            except ImpossibleAnswer as error:
                output.error(str(error))
            else:
                self._answered_in_step = True
                return answered
        return None

    def _is_automatic(self, request: Request, view: View) -> bool:
        if self._roll and not isinstance(request, ChoiceRequest):
            return True
        return any(request.actor in view.rules.cast.members(view, who) for who in self._automatic)

    def _prompt(self, question: str, view: View) -> str | None:
        """What was typed, or None if that was a command, after which the question may be moot."""
        self._turn_to(view.day)
        self._last_asked_on = view.day
        text = _read(question)
        first, *rest = _words(text) or [""]
        match words := [first.lower(), *rest]:
            case ["quit" | "q" | "exit"]:
                raise _Interrupted(["quit"])
            case ["undo"] | ["do", _, *_]:
                raise _Interrupted(words)
            case ["show"]:
                show(self._db, branch=self._branch)
            case ["help" | "?"]:
                output.notes(HELP)
            case ["auto", _, *_]:
                self._leave_to_policy(" ".join(rest), view)
            case _:
                return text
        return None

    def _leave_to_policy(self, who: str, view: View) -> None:
        try:
            self._automatic.append(_known(who, view))
        except ForkloreError as error:
            output.error(str(error))
        else:
            output.notes([f"From here on, {who} is left to the policy."])

    def _tell(self, day: int, text: str) -> None:
        self._turn_to(day)
        output.say(f"  {text}")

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
        return "quit"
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


def _named(option: str, view: View) -> str:
    """The story knows `banker_1` only by name."""
    name = view.name(option) if option in view.slices[CAST] else option
    return name if key_of(name, view) == option else option


def _question(request: Request, view: View) -> str:
    who = f"{view.name(request.actor)}, " if request.actor else ""
    match request:
        case RollRequest():
            what = f"roll {request.dice.text}"
        case DrawRequest():
            what = "draw a card"
        case DealRequest():
            what = f"draw {request.size} cards"
        case ChanceRequest():
            what = " or ".join(
                f"{result} ({float(odds):.0%})" for result, odds in request.lottery.odds.items()
            )
        case ChoiceRequest():
            what = " or ".join(
                f"[{_named(option, view)}]" if option == request.policy else _named(option, view)
                for option in request.options
            )
    return f"{who}{request.purpose}: {what}"


def _spelled_out(text: str, request: Request, view: View) -> str:
    """At a table, a number is what a die shows. An option may be cut short, as y for yes."""
    if isinstance(request, RollRequest):
        return "".join(f"{face}," for face in faces_in(text)) or text
    options = request.options if isinstance(request, ChoiceRequest) else ()
    options = request.lottery.results if isinstance(request, ChanceRequest) else options
    if (key := key_of(text, view)) in options:
        return key
    begun = [
        option
        for option in options
        if any(one.casefold().startswith(text.casefold()) for one in (option, _named(option, view)))
    ]
    return begun[0] if len(begun) == 1 and not text.isdecimal() else text
